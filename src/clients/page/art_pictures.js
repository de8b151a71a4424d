// The pictures of a world's tiles: where each lies in which image, its tints, and its animation.
import { newCanvas } from "./dom.js";

/**
 * @typedef {ImageBitmap | HTMLCanvasElement} Image
 * @typedef {{first_tile: number, tile_count: number, image: string, columns: number, tile_width: number,
 *   tile_height: number, margin: number, spacing: number, offset_x: number, offset_y: number,
 *   transparent_color: string | null, source?: number[], grid_scale?: number[], picture?: Image}} Tileset
 * @typedef {{set: Tileset, image: Image, x: number, y: number}} Picture x and y: its corner in the image.
 */

/** @param {Image} image @param {(bytes: Uint8ClampedArray, at: number) => void} change Of one pixel. */
function withPixelsChanged(image, change) {
  const context = newCanvas(image.width, image.height);
  context.drawImage(image, 0, 0);
  const pixels = context.getImageData(0, 0, image.width, image.height);
  for (let at = 0; at < pixels.data.length; at += 4) change(pixels.data, at);
  context.putImageData(pixels, 0, 0);
  return context.canvas;
}

/** @param {string} color As #rrggbb. */
const channelsOf = (color) => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));

/** Undefined if this browser cannot decode it, which leaves only its own tiles out. @param {Blob} file @param {string | null} transparentColor */
async function decode(file, transparentColor) {
  const bitmap = await createImageBitmap(file).catch(() => undefined);
  if (!bitmap || !transparentColor) return bitmap;
  const [red, green, blue] = channelsOf(transparentColor);
  return withPixelsChanged(bitmap, (bytes, at) => {
    if (bytes[at] === red && bytes[at + 1] === green && bytes[at + 2] === blue) bytes[at + 3] = 0;
  });
}

/** Gives each tileset its picture. Rejects if a fetch fails. @param {Tileset[]} tilesets @param {(name: string) => Promise<Blob>} fetchFile */
export async function loadPictures(tilesets, fetchFile) {
  /** @type {Map<string, Promise<Image | undefined>>} */
  const images = new Map();
  const loads = tilesets.map(async (set) => {
    const key = set.image + set.transparent_color;
    const image = images.get(key) ?? fetchFile(set.image).then((file) => decode(file, set.transparent_color));
    images.set(key, image);
    set.picture = await image;
  });
  await Promise.all(loads);
}

export class Pictures {
  #tilesets;
  #animations;
  /** @type {Map<Image, Map<string, Image>>} */
  #tinted = new Map();

  /** @param {Tileset[]} tilesets @param {Record<number, number[][]>} animations */
  constructor(tilesets, animations = {}) {
    this.#tilesets = tilesets;
    this.#animations = animations;
  }

  /** @param {number} tile */
  tilesetOf(tile) {
    let [low, high] = [0, this.#tilesets.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (this.#tilesets[middle].first_tile <= tile) low = middle;
      else high = middle;
    }
    return this.#tilesets[low];
  }

  /** @param {number} tile @param {string} [tint] @returns {Picture | undefined} */
  find(tile, tint) {
    const set = this.tilesetOf(tile);
    if (!set?.picture) return undefined;
    const { first_tile, columns, margin, spacing, source: [left, top] = [0, 0] } = set;
    return {
      set,
      image: tint ? this.#tint(set.picture, tint) : set.picture,
      x: left + margin + ((tile - first_tile) % columns) * (set.tile_width + spacing),
      y: top + margin + Math.floor((tile - first_tile) / columns) * (set.tile_height + spacing),
    };
  }

  /** The tile that shows in a tile's place, and until when. @param {number} tile @param {number} ms */
  frameOf(tile, ms) {
    const frames = this.#animations[tile];
    const period = frames?.reduce((sum, [, duration]) => sum + duration, 0);
    let untilMs = ms - (ms % period);
    for (const [shown, duration] of period ? frames : []) if ((untilMs += duration) > ms) return { shown, untilMs };
    return { shown: frames?.[0][0] ?? tile, untilMs: Infinity };
  }

  /** @param {Image} image @param {string} tint */
  #tint(image, tint) {
    const byTint = this.#tinted.get(image) ?? new Map();
    if (!byTint.has(tint)) {
      const channels = channelsOf(tint);
      const multiply = (/** @type {Uint8ClampedArray} */ bytes, /** @type {number} */ at) => {
        for (let channel = 0; channel < 3; channel++) bytes[at + channel] *= channels[channel] / 255;
      };
      this.#tinted.set(image, byTint.set(tint, withPixelsChanged(image, multiply)));
    }
    return byTint.get(tint);
  }
}
