// What lies under and over everyone: a world's art, or flat colours. It is painted in squares of the screen, which are
// kept while they are near and none of their tiles changes its frame.
import { Art } from "./art.js";
import { newCanvas } from "./dom.js";

/**
 * @typedef {import("./art.js").Rect} Rect @typedef {import("./waystone.js").World} World
 * @typedef {{left: number, top: number, tilePx: number}} Camera
 * @typedef {{context: CanvasRenderingContext2D | null, fromMs: number, untilMs: number}} Square Null if it is empty.
 */

export const COLORS = { void: "#10151f", floor: "#86b97c", wall: "#4d5b76" };
const SQUARE_TILES = 8;
const [FIRST_RETRY_MS, LAST_RETRY_MS] = [500, 30000];
const WAIT_FOR_TILES_MS = 100;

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

/** @param {CanvasRenderingContext2D} context */
function fillWithVoid(context) {
  context.fillStyle = COLORS.void;
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
}

export class Ground {
  /** @type {Art | null | undefined} Undefined until the first try to load it has ended. */
  #art;
  /** @type {Record<"below" | "above", Map<string, Square>>} Each in the order of last use. */
  #squares = { below: new Map(), above: new Map() };
  #tilePx = 0;
  #retryAt = Infinity;
  #retryMs = FIRST_RETRY_MS;

  /** @param {World} world */
  constructor(world) {
    this.world = world;
    /** Settles when the latest try to load the art has ended, and never rejects. */
    this.ready = this.#load();
  }

  get hasArt() {
    return Boolean(this.#art);
  }

  /** Where a step east and a step south lead on the screen, as [x, y, x, y] in units of tilePx. */
  get axes() {
    return this.#art?.axes ?? [1, 0, 0, 1];
  }

  async #load() {
    this.#retryAt = Infinity;
    try {
      this.#art = await Art.load(this.world);
      this.#tilePx = 0;
    } catch (error) {
      console.warn("could not load the world's art:", error);
      this.#art = null;
      this.#retryAt = performance.now() + this.#retryMs;
      this.#retryMs = Math.min(2 * this.#retryMs, LAST_RETRY_MS);
    }
  }

  /** Tries a failed load again when that is due. No timer does it, so a Ground that is not shown asks for nothing. */
  retryIfDue() {
    if (performance.now() < this.#retryAt) return false;
    this.ready = this.#load();
    return true;
  }

  /** A part of the world from straight above, in art if that is not isometric. @param {Rect} rect @param {number} tilePx */
  picture(rect, tilePx) {
    const art = this.#art?.isIsometric ? null : this.#art;
    const rowPx = tilePx * (art?.axes[3] ?? 1);
    const context = newCanvas(rect.width * tilePx, rect.height * rowPx, { alpha: false });
    fillWithVoid(context);
    const camera = { left: rect.x * tilePx, top: rect.y * rowPx, tilePx };
    if (art) for (const above of [false, true]) art.paint(context, camera, above);
    else paintFlat(context, this.world, rect, tilePx);
    return context.canvas;
  }

  /** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {"below" | "above"} part @param {number} [time] In seconds. */
  draw(context, { left, top, tilePx }, part, time = performance.now() / 1000) {
    this.retryIfDue();
    if (this.#art === undefined || (part === "above" && !this.#art)) return;
    if (tilePx !== this.#tilePx) for (const squares of Object.values(this.#squares)) squares.clear();
    this.#tilePx = tilePx;
    const [size, squares] = [SQUARE_TILES * tilePx, this.#squares[part]];
    let count = 0;
    for (let row = Math.floor(top / size); row * size < top + context.canvas.height; row++) {
      for (let column = Math.floor(left / size); column * size < left + context.canvas.width; column++, count++) {
        const picture = this.#square(part, column, row, time * 1000).context?.canvas;
        if (picture) context.drawImage(picture, column * size - left, row * size - top);
      }
    }
    for (const key of squares.keys()) if (squares.size > 2 * count) squares.delete(key);
  }

  /** @param {"below" | "above"} part @param {number} column @param {number} row @param {number} ms */
  #square(part, column, row, ms) {
    const [key, squares] = [`${column},${row}`, this.#squares[part]];
    let square = squares.get(key);
    // The server's clock, as a client estimates it, may jump back.
    if (!square || ms >= square.untilMs || (ms < square.fromMs && square.untilMs < Infinity)) {
      const size = SQUARE_TILES * this.#tilePx;
      const context = square?.context ?? newCanvas(size, size, { alpha: part === "above" });
      square = this.#paintSquare(context, part, column, row, ms);
    }
    squares.delete(key);
    squares.set(key, square);
    return square;
  }

  /**
   * @param {CanvasRenderingContext2D} context @param {"below" | "above"} part
   * @param {number} column @param {number} row @param {number} ms @returns {Square}
   */
  #paintSquare(context, part, column, row, ms) {
    const [tilePx, size] = [this.#tilePx, context.canvas.width];
    if (part === "above") context.clearRect(0, 0, size, size);
    else fillWithVoid(context);
    if (!this.#art) {
      const rect = { x: column * SQUARE_TILES, y: row * SQUARE_TILES, width: SQUARE_TILES, height: SQUARE_TILES };
      return {
        context,
        fromMs: ms,
        untilMs: paintFlat(context, this.world, rect, tilePx) ? Infinity : ms + WAIT_FOR_TILES_MS,
      };
    }
    const { painted, untilMs } = this.#art.paint(
      context,
      { left: column * size, top: row * size, tilePx },
      part === "above",
      ms,
    );
    return { context: painted || part === "below" ? context : null, fromMs: ms, untilMs };
  }
}
