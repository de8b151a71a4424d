// What does not move: a world's art, or flat colours. It is painted in squares that are kept while they are near.
import { Art } from "./art.js";
import { newCanvas } from "./dom.js";

/** @typedef {import("./art.js").Rect} Rect @typedef {import("./waystone.js").World} World */

export const COLORS = { void: "#10151f", floor: "#86b97c", wall: "#4d5b76" };
const SQUARE_TILES = 8;

/**
 * @param {CanvasRenderingContext2D} context @param {World} world @param {Rect} rect @param {number} tilePx
 * @returns {boolean} Whether all the tiles had arrived.
 */
function paintFlat(context, world, rect, tilePx) {
  let complete = true;
  const isSolid = (/** @type {number} */ x, /** @type {number} */ y) =>
    world.catalog.isSolid(x, y) ?? !(complete = false);
  const lip = Math.max(1, Math.round(tilePx / 16));
  for (let y = rect.y; y < rect.y + rect.height; y++) {
    for (let x = rect.x; x < rect.x + rect.width; x++) {
      if (!world.mapAt(x, y)) continue;
      const fill = (/** @type {string} */ color, left = 0, top = 0, width = tilePx, height = tilePx) => {
        context.fillStyle = color;
        context.fillRect((x - rect.x) * tilePx + left, (y - rect.y) * tilePx + top, width, height);
      };
      if (isSolid(x, y)) {
        fill(COLORS.wall);
        if (!isSolid(x, y - 1)) fill("#6b7b99", 0, 0, tilePx, lip);
        if (!isSolid(x - 1, y)) fill("#6b7b99", 0, 0, lip, tilePx);
        if (!isSolid(x + 1, y)) fill("#3f4b63", tilePx - lip, 0, lip, tilePx);
        if (!isSolid(x, y + 1)) fill("#323c52", 0, tilePx - 5 * lip, tilePx, 5 * lip);
      } else {
        fill((x + y) & 1 ? COLORS.floor : "#8cbe81");
        if (isSolid(x, y - 1)) fill("#1c332a30", 0, 0, tilePx, 3 * lip);
        if (isSolid(x - 1, y)) fill("#1c332a20", 0, 0, 2 * lip, tilePx);
      }
    }
  }
  return complete;
}

export class Ground {
  /** @type {Art | null | undefined} Undefined while it loads. */
  #art;
  /** @type {Map<string, {below: HTMLCanvasElement, above: HTMLCanvasElement | null, incompleteAtVersion: number | null}>} */
  #squares = new Map();
  #tilePx = 0;

  /** @param {World} world */
  constructor(world) {
    this.world = world;
    this.ready = Art.load(world)
      .catch((error) => (console.warn("could not load the world's art:", error), null))
      .then((art) => void (this.#art = art));
  }

  /** @param {Rect} rect @param {number} tilePx */
  paint(rect, tilePx) {
    const [below, above] = [false, true].map((alpha) =>
      newCanvas(rect.width * tilePx, rect.height * tilePx, { alpha }),
    );
    below.fillStyle = COLORS.void;
    below.fillRect(0, 0, below.canvas.width, below.canvas.height);
    this.#art?.paint(below, rect, tilePx, false);
    const complete = this.#art || paintFlat(below, this.world, rect, tilePx);
    return {
      below: below.canvas,
      above: this.#art?.paint(above, rect, tilePx, true) ? above.canvas : null,
      incompleteAtVersion: complete ? null : performance.now() + 100,
    };
  }

  /** @param {CanvasRenderingContext2D} context @param {import("./camera.js").Camera} camera @param {"below" | "above"} part */
  draw(context, { left, top, tilePx }, part) {
    if (this.#art === undefined) return;
    if (tilePx !== this.#tilePx) this.#squares.clear();
    this.#tilePx = tilePx;
    const size = SQUARE_TILES * tilePx;
    let count = 0;
    for (let row = Math.floor(top / size); row * size < top + context.canvas.height; row++) {
      for (let column = Math.floor(left / size); column * size < left + context.canvas.width; column++, count++) {
        const picture = this.#square(column, row)[part];
        if (picture) context.drawImage(picture, column * size - left, row * size - top);
      }
    }
    for (const key of this.#squares.keys()) if (this.#squares.size > 2 * count) this.#squares.delete(key);
  }

  /** The map's order is that of last use. @param {number} column @param {number} row */
  #square(column, row) {
    const key = `${column},${row}`;
    let square = this.#squares.get(key);
    if (!square || (square.incompleteAtVersion ?? Infinity) < performance.now()) {
      const rect = { x: column * SQUARE_TILES, y: row * SQUARE_TILES, width: SQUARE_TILES, height: SQUARE_TILES };
      square = this.paint(rect, this.#tilePx);
    }
    this.#squares.delete(key);
    this.#squares.set(key, square);
    return square;
  }
}
