// Reads the keys of docs/screen.md from what a game sends, which may be any JSON at all.

/**
 * @typedef {{value: number, max: number, color: string}} Bar
 * @typedef {{name: string, data?: unknown, label: string, glyph: string, repeat: boolean, target?: string}} Offer
 * @typedef {{glyph: string, color?: string, size?: number, label: string, texture: string, bars: Bar[],
 *   offers?: Offer[]}} Look Offers are undefined where the game has not listed any.
 */

const MAX_BARS = 4;
const MAX_OFFERS = 50;
const MAX_GLYPH_LENGTH = 16;
const BAR_COLORS = ["#e5484d", "#4ea5ff", "#6fdc8c", "#ffc857"];
const TARGETS = ["tile", "npc", "character", "prop"];

/** @param {unknown} value */
export const textOf = (value) => (["string", "number", "boolean"].includes(typeof value) ? String(value) : "");

/** "gold_coins" becomes "Gold coins". @param {string} name */
export const labelFor = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** @param {unknown} value */
const colorIn = (value) => (typeof value === "string" && /^#[\da-f]{6}$/i.test(value) ? value : undefined);

/** @param {unknown} value */
const glyphIn = (value) => [...textOf(value)].slice(0, MAX_GLYPH_LENGTH).join("");

/** @param {any} bar @returns {Bar | undefined} */
export function readBar(bar, index = 0) {
  if (typeof bar?.value !== "number" || typeof bar.max !== "number" || bar.max <= 0) return undefined;
  return { value: bar.value, max: bar.max, color: colorIn(bar.color) ?? BAR_COLORS[index] };
}

/** @param {unknown} list @returns {Offer[] | undefined} */
export function readOffers(list) {
  if (!Array.isArray(list)) return undefined;
  return list.slice(0, MAX_OFFERS).flatMap((given) => {
    const { name, data, label, glyph, repeat, target } = typeof given === "string" ? { name: given } : (given ?? {});
    if (typeof name !== "string" || name === "") return [];
    const shown = { label: textOf(label) || labelFor(name), glyph: glyphIn(glyph) };
    return { name, data, ...shown, repeat: repeat === true, target: TARGETS.includes(target) ? target : undefined };
  });
}

/** @type {WeakMap<object, Look>} */
const looks = new WeakMap();
const NO_METADATA = {};

/** @param {any} given @returns {Look} */
export function lookOf(given) {
  const metadata = typeof given === "object" && given !== null ? given : NO_METADATA;
  let look = looks.get(metadata);
  if (!look) {
    const { glyph, color, size, label, texture, bars, actions } = metadata;
    look = {
      glyph: glyphIn(glyph),
      color: colorIn(color),
      size: typeof size === "number" ? Math.max(0.25, Math.min(3, size)) : undefined,
      label: textOf(label),
      texture: textOf(texture),
      bars: (Array.isArray(bars) ? bars : []).slice(0, MAX_BARS).flatMap((bar, index) => readBar(bar, index) ?? []),
      offers: readOffers(actions),
    };
    looks.set(metadata, look);
  }
  return look;
}
