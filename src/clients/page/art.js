// Draws a world as its editor does, from the art that import stored. The manual's page on art gives the format.
import { loadPictures, Pictures } from "./art_pictures.js";

/**
 * @typedef {{x: number, y: number, width: number, height: number}} Rect In world tiles, unless it says otherwise.
 * @typedef {Rect & {cells: number[], unpacked?: Uint32Array}} Chunk
 * @typedef {{opacity: number, above: boolean, offset_x: number, offset_y: number, chunks: Chunk[], tint?: string,
 *   render_order?: string, sprites?: number[][], repeat?: {x: boolean, y: boolean, within: number[]}}} Layer
 * @typedef {{tile_width: number, tile_height: number, tilesets: import("./art_pictures.js").Tileset[], layers: Layer[],
 *   isometric?: boolean, backgrounds?: (Rect & {color: string})[], animations?: Record<number, number[][]>}} Layout
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box In the art's pixels.
 * @typedef {{context: CanvasRenderingContext2D, view: Box, scale: number, ms: number, painted: boolean,
 *   untilMs: number}} Painting view: what the canvas shows, in the pixels of the layer in hand.
 */

const LAYOUT_NAMES = ["art.json", "art-extended.json"];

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

/** The box around a rectangle at 0,0, once a canvas's kind of matrix has moved it. @param {number} width @param {number} height @param {number[]} matrix @returns {Box} */
function boxAround(width, height, [a, b, c, d, e, f]) {
  const [left, top] = [
    e + Math.min(0, a * width) + Math.min(0, c * height),
    f + Math.min(0, b * width) + Math.min(0, d * height),
  ];
  const [across, down] = [Math.abs(a * width) + Math.abs(c * height), Math.abs(b * width) + Math.abs(d * height)];
  return { left, top, right: left + across, bottom: top + down };
}

/** @param {Box} a @param {Box} b */
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** A box in whole pixels of the canvas, so that no seam shows between two. @param {Painting} painting @param {Box} box */
function onCanvas({ view, scale }, box) {
  const [left, right] = [box.left, box.right].map((x) => Math.round((x - view.left) * scale));
  const [top, bottom] = [box.top, box.bottom].map((y) => Math.round((y - view.top) * scale));
  return /** @type {[number, number, number, number]} */ ([left, top, right - left, bottom - top]);
}

export class Art {
  #layout;
  #pictures;
  /** A tile's step east and its step south, in the art's pixels. */
  #steps;
  /** How many pixels a large or shifted picture may reach beyond its cell. */
  #reach = 0;
  /** @type {Map<Layer, Box[]>} Those of its sprites. */
  #boxes = new Map();

  /** @param {Layout} layout */
  constructor(layout) {
    const { tile_width: width, tile_height: height, isometric } = layout;
    this.#layout = layout;
    this.#pictures = new Pictures(layout.tilesets, layout.animations);
    this.#steps = isometric ? [width / 2, height / 2, -width / 2, height / 2] : [width, 0, 0, height];
    this.isIsometric = Boolean(isometric);
    /** How many of the art's pixels a step east goes across. */
    this.pixelsPerStep = this.#steps[0];
    /** The two steps, in that unit. */
    this.axes = this.#steps.map((pixels) => pixels / this.pixelsPerStep);

    const tiles = new Set(
      layout.layers
        .flatMap(({ chunks }) => chunks.flatMap(({ cells }) => [...new Set(cells)]))
        .filter((cell) => cell > 0)
        .map((cell) => cell >>> 3),
    );
    for (const tile of tiles) for (const [frame] of layout.animations?.[tile] ?? []) tiles.add(frame);
    for (const tile of tiles) {
      const { tile_width, tile_height, offset_x, offset_y, grid_scale = [1] } = this.#pictures.tilesetOf(tile);
      const extent = Math.max(tile_width, tile_height) + Math.max(Math.abs(offset_x), Math.abs(offset_y));
      this.#reach = Math.max(this.#reach, extent * Math.max(...grid_scale) - Math.min(width, height));
    }
  }

  /** Null for a world with no art. Rejects if a fetch fails. @param {import("./waystone.js").World} world */
  static async load(world) {
    const name = LAYOUT_NAMES.find((one) => world.description.assets.includes(one));
    if (!name) return null;
    /** @type {Layout} */
    const layout = JSON.parse(await (await world.asset(name)).text());
    await loadPictures(layout.tilesets, (image) => world.asset(image));
    return new Art(layout);
  }

  /**
   * Paints the layers below the characters, or those above them, over the whole of a canvas.
   * @param {CanvasRenderingContext2D} context
   * @param {{left: number, top: number, tilePx: number}} camera The canvas's corner, in its own pixels from tile 0,0.
   * @param {boolean} above @param {number} [ms] The animations' clock.
   * @returns {{painted: boolean, untilMs: number}} Whether there was anything to paint, and until when it looks so.
   */
  paint(context, { left, top, tilePx }, above, ms = 0) {
    const scale = tilePx / this.pixelsPerStep;
    const viewOf = (x = 0, y = 0) =>
      boxAround(context.canvas.width, context.canvas.height, [
        1 / scale,
        0,
        0,
        1 / scale,
        left / scale - x,
        top / scale - y,
      ]);
    const painting = { context, view: viewOf(), scale, ms, painted: false, untilMs: Infinity };
    context.save();
    context.imageSmoothingEnabled = scale < 1;
    if (!above) this.#paintBackgrounds(painting);
    for (const layer of this.#layout.layers.filter((one) => one.above === above)) {
      painting.view = viewOf(layer.offset_x, layer.offset_y);
      context.globalAlpha = layer.opacity;
      for (const [x, y, cell] of this.#cellsIn(painting.view, layer)) this.#paintCell(painting, layer, x, y, cell);
      if (layer.repeat) this.#paintRepeated(painting, layer, layer.repeat);
      else if (layer.sprites) this.#paintSprites(painting, layer, layer.sprites);
    }
    context.restore();
    return { painted: painting.painted, untilMs: painting.untilMs };
  }

  /** @param {Rect} rect */
  #boxOf({ x, y, width, height }) {
    const [ax, ay, bx, by] = this.#steps;
    return boxAround(width, height, [ax, ay, bx, by, x * ax + y * bx, x * ay + y * by]);
  }

  /** @param {Painting} painting */
  #paintBackgrounds(painting) {
    for (const background of this.#layout.backgrounds ?? []) {
      const box = this.#boxOf(background);
      if (!overlap(box, painting.view)) continue;
      painting.context.fillStyle = background.color;
      painting.context.fillRect(...onCanvas(painting, box));
      painting.painted = true;
    }
  }

  /** The cells whose pictures may show, as [x, y, cell], in the order of drawing. @param {Box} view @param {Layer} layer */
  #cellsIn(view, { chunks, render_order = "right-down" }) {
    const [ax, ay, bx, by] = this.#steps;
    const [area, reach] = [ax * by - ay * bx, this.#reach + (this.isIsometric ? Math.max(ax, ay) : 0)];
    const [a, b, c, d] = [by, -ay, -bx, ax].map((part) => part / area);
    const [x0, y0] = [view.left - reach, view.top - reach];
    const [width, height] = [view.right + reach - x0, view.bottom + reach - y0];
    const near = boxAround(width, height, [a, b, c, d, a * x0 + c * y0, b * x0 + d * y0]);
    const found = [];
    for (const chunk of chunks) {
      const [right, bottom] = [
        Math.min(chunk.x + chunk.width, near.right),
        Math.min(chunk.y + chunk.height, near.bottom),
      ];
      for (let y = Math.max(chunk.y, Math.floor(near.top)); y < bottom; y++) {
        for (let x = Math.max(chunk.x, Math.floor(near.left)); x < right; x++) {
          const cell = (chunk.unpacked ??= unpack(chunk))[(y - chunk.y) * chunk.width + x - chunk.x];
          if (cell) found.push([x, y, cell]);
        }
      }
    }
    if (this.isIsometric) return found.sort((p, q) => p[0] + p[1] - q[0] - q[1] || p[0] - q[0]);
    const [across, down] = [render_order.startsWith("left") ? -1 : 1, render_order.endsWith("up") ? -1 : 1];
    return found.sort((p, q) => down * (p[1] - q[1]) || across * (p[0] - q[0]));
  }

  /** The picture that a tile shows now. Notes that it is painted. @param {Painting} painting @param {Layer} layer @param {number} tile */
  #pictureNow(painting, layer, tile) {
    const { shown, untilMs } = this.#pictures.frameOf(tile, painting.ms);
    painting.untilMs = Math.min(painting.untilMs, untilMs);
    painting.painted = true;
    return this.#pictures.find(shown, layer.tint);
  }

  /** @param {Painting} painting @param {Layer} layer @param {number} x @param {number} y @param {number} cell */
  #paintCell(painting, layer, x, y, cell) {
    const picture = this.#pictureNow(painting, layer, cell >>> 3);
    if (!picture) return;
    const { tile_width: width, tile_height: height, offset_x, offset_y, grid_scale } = picture.set;
    const [scaleX, scaleY] = grid_scale ?? [1, 1];
    const turn = (/** @type {number[]} */ size) => (cell & 1 ? size.reverse() : size);
    const [across, down] = turn([width * scaleX, height * scaleY]);
    // A picture that is fitted to the grid is centred in the room of a cell.
    const [roomX, roomY] = grid_scale ? turn([this.#layout.tile_width, this.#layout.tile_height]) : [across, down];
    const own = this.#boxOf({ x, y, width: 1, height: 1 });
    const left = own.left + (roomX - across) / 2 + offset_x * scaleX;
    const bottom = own.bottom - (roomY - down) / 2 + offset_y * scaleY;
    const [canvasX, canvasY, wide, high] = onCanvas(painting, {
      left,
      top: bottom - down,
      right: left + across,
      bottom,
    });
    const [flipX, flipY] = [cell & 4 ? -1 : 1, cell & 2 ? -1 : 1];
    const [a, b, c, d] = cell & 1 ? [0, flipY, flipX, 0] : [flipX, 0, 0, flipY];
    const [sideX, sideY] = turn([wide, high]);
    const { context } = painting;
    context.setTransform(a, b, c, d, canvasX + (cell & 4 ? wide : 0), canvasY + (cell & 2 ? high : 0));
    context.drawImage(picture.image, picture.x, picture.y, width, height, 0, 0, sideX, sideY);
  }

  /** @param {Painting} painting @param {Layer} layer @param {number[][]} sprites */
  #paintSprites(painting, layer, sprites) {
    const { context, view, scale } = painting;
    const boxes =
      this.#boxes.get(layer) ??
      sprites.map(([tile, ...matrix]) => {
        const { tile_width, tile_height } = this.#pictures.tilesetOf(tile);
        return boxAround(tile_width, tile_height, matrix);
      });
    this.#boxes.set(layer, boxes);
    for (let index = 0; index < boxes.length; index++) {
      if (!overlap(boxes[index], view)) continue;
      const [tile, a, b, c, d, e, f, opacity] = sprites[index];
      const picture = this.#pictureNow(painting, layer, tile);
      if (!picture) continue;
      const { tile_width: width, tile_height: height } = this.#pictures.tilesetOf(tile);
      const { image, x, y, set } = picture;
      context.globalAlpha = layer.opacity * opacity;
      if (b || c) {
        context.setTransform(
          a * scale,
          b * scale,
          c * scale,
          d * scale,
          (e - view.left) * scale,
          (f - view.top) * scale,
        );
      } else {
        const [left, top, wide, high] = onCanvas(painting, boxes[index]);
        context.setTransform(
          (Math.sign(a) * wide) / width,
          0,
          0,
          (Math.sign(d) * high) / height,
          left + (a < 0 ? wide : 0),
          top + (d < 0 ? high : 0),
        );
      }
      context.drawImage(image, x, y, set.tile_width, set.tile_height, 0, 0, width, height);
    }
  }

  /** An image layer that repeats. @param {Painting} painting @param {Layer} layer @param {NonNullable<Layer["repeat"]>} repeat */
  #paintRepeated(painting, layer, { x: across, y: down, within: [mapX, mapY, mapWidth, mapHeight] }) {
    const { context, view, scale } = painting;
    const [tile, , , , , x, y] = layer.sprites?.[0] ?? [];
    const { tile_width: width, tile_height: height } = this.#pictures.tilesetOf(tile);
    const [left, top] = [across ? mapX - layer.offset_x : x, down ? mapY - layer.offset_y : y];
    const box = { left, top, right: left + (across ? mapWidth : width), bottom: top + (down ? mapHeight : height) };
    const picture = overlap(box, view) && this.#pictureNow(painting, layer, tile);
    const pattern = picture && context.createPattern(picture.image, "repeat");
    if (!pattern) return;
    const [shiftX, shiftY] = [((x - view.left) % width) * scale, ((y - view.top) % height) * scale];
    pattern.setTransform(new DOMMatrix([scale, 0, 0, scale, shiftX, shiftY]));
    context.resetTransform();
    context.fillStyle = pattern;
    context.fillRect(...onCanvas(painting, box));
  }
}
