// Draws a Tiled world's own tiles, from the art.json that import stored.
import { newCanvas } from "./dom.js";

/**
 * @typedef {{x: number, y: number, width: number, height: number}} Rect In world tiles.
 * @typedef {Rect & {cells: number[], unpacked?: Uint32Array}} Chunk
 * @typedef {{first_tile: number, tile_count: number, image: string, columns: number, tile_width: number,
 *   tile_height: number, margin: number, spacing: number, offset_x: number, offset_y: number,
 *   transparent_color: string | null, picture?: CanvasImageSource}} Tileset
 * @typedef {{opacity: number, above: boolean, offset_x: number, offset_y: number, chunks: Chunk[]}} Layer
 * @typedef {{tile_width: number, tile_height: number, tilesets: Tileset[], layers: Layer[]}} Layout
 */

/** @param {Chunk} chunk */
function unpack({ width, height, cells }) {
  const unpacked = new Uint32Array(width * height);
  let at = 0;
  for (const cell of cells) {
    if (cell < 0) unpacked.fill(unpacked[at - 1], at, (at -= cell));
    else unpacked[at++] = cell;
  }
  return unpacked;
}

/** @param {Blob} file @param {string | null} transparentColor */
async function loadPicture(file, transparentColor) {
  const bitmap = await createImageBitmap(file);
  if (!transparentColor) return bitmap;
  const context = newCanvas(bitmap.width, bitmap.height);
  context.drawImage(bitmap, 0, 0);
  const image = context.getImageData(0, 0, bitmap.width, bitmap.height);
  const pixels = new DataView(image.data.buffer);
  const color = parseInt(transparentColor.slice(1), 16);
  for (let at = 0; at < pixels.byteLength; at += 4) if (pixels.getUint32(at) >>> 8 === color) pixels.setUint32(at, 0);
  context.putImageData(image, 0, 0);
  return context.canvas;
}

export class Art {
  #layout;
  /** How many tiles a large or shifted picture may reach beyond its cell. */
  #reach;

  /** @param {Layout} layout */
  constructor(layout) {
    this.#layout = layout;
    const shift = (/** @type {Tileset | Layer} */ one) => Math.max(Math.abs(one.offset_x), Math.abs(one.offset_y));
    const widest = layout.tilesets.reduce(
      (most, set) => Math.max(most, Math.max(set.tile_width, set.tile_height) + shift(set)),
      0,
    );
    const furthest = layout.layers.reduce((most, layer) => Math.max(most, shift(layer)), 0);
    this.#reach = Math.ceil((widest + furthest) / Math.min(layout.tile_width, layout.tile_height)) - 1;
  }

  /** Null for a world with no art. @param {import("./waystone.js").World} world */
  static async load(world) {
    if (!world.description.assets.includes("art.json")) return null;
    /** @type {Layout} */
    const layout = JSON.parse(await (await world.asset("art.json")).text());
    const files = new Map(layout.tilesets.map(({ image }) => [image, /** @type {Promise<Blob> | null} */ (null)]));
    const loads = layout.tilesets.map(async (set) => {
      const file = files.get(set.image) ?? world.asset(set.image);
      files.set(set.image, file);
      // An image that this browser cannot decode leaves only its own tiles out.
      set.picture = await loadPicture(await file, set.transparent_color).catch(() => undefined);
    });
    await Promise.all(loads);
    return new Art(layout);
  }

  /**
   * @param {CanvasRenderingContext2D} context Its top left is that of rect.
   * @param {Rect} rect @param {number} tilePx @param {boolean} above
   * @returns {boolean} Whether there was anything to draw.
   */
  paint(context, rect, tilePx, above) {
    const { tile_width, tile_height, layers } = this.#layout;
    const reach = this.#reach;
    let painted = false;
    context.save();
    context.imageSmoothingEnabled = tilePx < tile_width;
    context.scale(tilePx / tile_width, tilePx / tile_height);
    for (const layer of layers.filter((one) => one.above === above)) {
      context.globalAlpha = layer.opacity;
      for (const chunk of layer.chunks) {
        const right = Math.min(chunk.x + chunk.width, rect.x + rect.width + reach);
        const bottom = Math.min(chunk.y + chunk.height, rect.y + rect.height + reach);
        for (let y = Math.max(chunk.y, rect.y - reach); y < bottom; y++) {
          for (let x = Math.max(chunk.x, rect.x - reach); x < right; x++) {
            const cell = (chunk.unpacked ??= unpack(chunk))[(y - chunk.y) * chunk.width + x - chunk.x];
            if (cell === 0) continue;
            const left = (x - rect.x) * tile_width + layer.offset_x;
            this.#paintCell(context, cell, left, (y - rect.y + 1) * tile_height + layer.offset_y);
            painted = true;
          }
        }
      }
    }
    context.restore();
    return painted;
  }

  /** @param {CanvasRenderingContext2D} context @param {number} cell @param {number} left @param {number} bottom */
  #paintCell(context, cell, left, bottom) {
    const tile = cell >>> 3;
    const set = this.#layout.tilesets.findLast((one) => one.first_tile <= tile);
    if (!set?.picture || tile >= set.first_tile + set.tile_count) return;
    const { tile_width: width, tile_height: height, columns, margin, spacing } = set;
    const sourceX = margin + ((tile - set.first_tile) % columns) * (width + spacing);
    const sourceY = margin + Math.floor((tile - set.first_tile) / columns) * (height + spacing);
    const [across, down] = cell & 1 ? [height, width] : [width, height];
    context.save();
    context.translate(left + set.offset_x + across / 2, bottom + set.offset_y - down / 2);
    context.scale(cell & 4 ? -1 : 1, cell & 2 ? -1 : 1);
    if (cell & 1) context.transform(0, 1, 1, 0, 0, 0);
    context.drawImage(set.picture, sourceX, sourceY, width, height, -width / 2, -height / 2, width, height);
    context.restore();
  }
}
