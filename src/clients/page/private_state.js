// Shows the player's private state: a panel of bars, values and lists, and a row of buttons for their own actions.
import { button, byId, element, span } from "./dom.js";
import { labelFor, lookOf, readBar, readOffers, textOf } from "./looks.js";
import { choiceButton, closeMenu, openMenu } from "./menu.js";

/** @import { Player } from "./player.js" */

const MAX_ROWS = 200;
const [BAR, VALUE, LIST] = [0, 1, 2];

/** @param {any} value */
const isItem = (value) => ["glyph", "label", "count"].some((key) => textOf(value?.[key]) !== "");

/** @param {string} name @param {any} value @param {Player} player */
function rowFor(name, value, player) {
  const bar = readBar(value);
  if (bar) {
    const fill = span("fill");
    fill.style.width = `${100 * Math.max(0, Math.min(1, bar.value / bar.max))}%`;
    fill.style.background = bar.color;
    const label = span("label", textOf(value.label) || name);
    return span("row bar", fill, label, span("count", `${bar.value} / ${bar.max}`));
  }
  if (!isItem(value)) {
    const text = typeof value === "object" ? JSON.stringify(value) : textOf(value);
    return span("row plain", name && span("label", name), span(typeof value === "number" ? "count" : "text", text));
  }
  const { glyph, label, offers = [] } = lookOf(value);
  const parts = [glyph && span("glyph", glyph), span("label", label || name), span("count", textOf(value.count))];
  if (offers.length === 0) return span("row", ...parts);
  const choices = offers.map((offer) => ({ ...offer, press: () => (closeMenu(), player.press(offer)) }));
  const press = () => (offers.length === 1 ? player.press(offers[0]) : openMenu(label || name, "", choices));
  return Object.assign(button(parts, press), { className: "row", title: offers.map((one) => one.label).join(", ") });
}

/** @param {string} key @param {any} value @param {Player} player */
function entryFor(key, value, player) {
  const name = labelFor(key);
  if (readBar(value)) return { rank: BAR, node: rowFor(name, value, player) };
  if (typeof value !== "object" || isItem(value)) return { rank: VALUE, node: rowFor(name, value, player) };
  const rows = Object.entries(value)
    .slice(0, MAX_ROWS)
    .map(([member, part]) => rowFor(Array.isArray(value) ? "" : labelFor(member), part, player));
  return {
    rank: LIST,
    node: element("section", element("h2", name), ...(rows.length ? rows : [element("small", "Empty")])),
  };
}

/** @param {import("./waystone.js").Client} client @param {Player} player */
export function usePrivateState(client, player) {
  const [panel, toolbar] = [byId("state-entries"), byId("toolbar")];
  /** @type {Map<string, {rank: number, node: HTMLElement}>} */
  const entries = new Map();

  /** @param {unknown} value */
  function showToolbar(value) {
    const offers = readOffers(value) ?? [];
    const buttons = offers.map((offer, index) => choiceButton({ ...offer, press: () => player.press(offer) }, index));
    toolbar.replaceChildren(...buttons);
    player.onAim = () => {
      buttons.forEach((one, index) => one.classList.toggle("aiming", offers[index] === player.aiming));
    };
  }

  /** Leaves the other entries in place, so that a change of hit points does not swallow a click on the bag. */
  client.on("private_state", (key, value) => {
    if (key === "actions") return showToolbar(value);
    entries.get(key)?.node.remove();
    entries.delete(key);
    if (value !== null && !key.startsWith("_")) {
      const entry = entryFor(key, value, player);
      entries.set(key, entry);
      const sorted = [...entries].sort(([a, one], [b, other]) => one.rank - other.rank || a.localeCompare(b));
      panel.insertBefore(entry.node, sorted[sorted.findIndex(([name]) => name === key) + 1]?.[1].node ?? null);
    }
    byId("state").hidden = entries.size === 0;
  });
  panel.replaceChildren();
  byId("state").hidden = true;
  showToolbar([]);
}
