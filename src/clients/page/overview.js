// A whole world from above, with a dot for each character.
import { fitCanvas, newCanvas } from "./dom.js";
import { COLORS, Ground } from "./ground.js";
import { colorOf, drawTags, Sprites } from "./sprites.js";

/** @typedef {import("./replay.js").Position} Position */

const PICTURE_PX = 1536;
const MAX_MAPS = 4096; // Each is a request. Those of a larger world are shown by their extent alone.
const MAX_NAMES = 30;

export class Overview {
  /** @type {HTMLCanvasElement | null} */
  #picture = null;
  /** @type {Map<string, {x: number, y: number}>} Where each dot was drawn, so that it glides to its next place. */
  #dots = new Map();
  #sprites = new Sprites(16, 1);
  #drawnAt = 0;
  #retryArt = () => {};
  #world;

  /** @param {import("./waystone.js").World} world */
  constructor(world) {
    this.#world = world;
    void this.#paint();
  }

  async #paint() {
    const world = this.#world;
    const { maps, origin_x: x, origin_y: y, width, height } = world.description;
    const scale = Math.min(32, PICTURE_PX / Math.max(width, height));
    const context = newCanvas(width * scale, height * scale);
    context.setTransform(scale, 0, 0, scale, 0, 0);
    context.fillStyle = COLORS.wall;
    for (const map of maps) context.fillRect(map.origin_x - x, map.origin_y - y, map.width, map.height);
    this.#picture = context.canvas;
    if (maps.length > MAX_MAPS) return;

    const waiting = maps.values();
    const loadEach = async () => {
      for (const map of waiting) {
        await world.loadMap(map.map_id);
        this.#paintOpenTiles(context, map);
      }
    };
    await Promise.all([loadEach(), loadEach(), loadEach(), loadEach()]);
    if (scale < 4) return;
    const ground = new Ground(world);
    const paintGround = async () => {
      await ground.ready;
      this.#picture = ground.picture({ x, y, width, height }, 2 ** Math.floor(Math.log2(scale)));
    };
    this.#retryArt = () => void (ground.retryIfDue() && paintGround());
    await paintGround();
  }

  /** @param {CanvasRenderingContext2D} context @param {import("./waystone.js").MapExtent} map */
  #paintOpenTiles(context, { origin_x: left, origin_y: top, width, height }) {
    const { origin_x, origin_y } = this.#world.description;
    const tiles = newCanvas(width, height);
    tiles.fillStyle = COLORS.floor;
    for (let y = 0; y < height; y++) {
      for (let x = 0, start = 0; x <= width; x++) {
        if (x < width && this.#world.isSolid(left + x, top + y) === false) continue;
        if (x > start) tiles.fillRect(start, y, x - start, 1);
        start = x + 1;
      }
    }
    context.imageSmoothingEnabled = context.getTransform().a < 1;
    context.drawImage(tiles.canvas, left - origin_x, top - origin_y);
  }

  /** @param {HTMLCanvasElement} canvas @param {Position[]} positions */
  draw(canvas, positions) {
    this.#retryArt();
    const ratio = fitCanvas(canvas);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const { origin_x, origin_y, width, height } = this.#world.description;
    const scale = Math.min((canvas.width - 24 * ratio) / width, (canvas.height - 24 * ratio) / height);
    const [left, top] = [(canvas.width - width * scale) / 2, (canvas.height - height * scale) / 2];
    context.reset();
    if (this.#picture) context.drawImage(this.#picture, left, top, width * scale, height * scale);
    if (ratio !== this.#sprites.ratio) this.#sprites = new Sprites(16, ratio);

    const kept = Math.exp((this.#drawnAt - performance.now()) / 200);
    const earlier = this.#dots;
    const radius = ratio * (positions.length > 2000 ? 1 : positions.length > 200 ? 2.5 : 5);
    this.#drawnAt = performance.now();
    this.#dots = new Map();
    Object.assign(context, { strokeStyle: COLORS.void, lineWidth: radius / 2.5 });
    const names = [];
    // Those who were away are faint, lie underneath, and have no name unless there is room for all.
    const active = positions.filter(({ isIdle }) => !isIdle);
    const named = new Set(positions.length <= MAX_NAMES ? positions : active.length <= MAX_NAMES ? active : []);
    for (const position of [...positions.filter(({ isIdle }) => isIdle), ...active]) {
      const { character_id, display_name, world_tile_x, world_tile_y, isIdle } = position;
      context.globalAlpha = isIdle ? 0.35 : 1;
      const from = earlier.get(character_id) ?? { x: world_tile_x, y: world_tile_y };
      const dot = {
        x: world_tile_x + (from.x - world_tile_x) * kept,
        y: world_tile_y + (from.y - world_tile_y) * kept,
      };
      this.#dots.set(character_id, dot);
      const [x, y] = [left + (dot.x + 0.5 - origin_x) * scale, top + (dot.y + 0.5 - origin_y) * scale];
      context.fillStyle = colorOf(character_id);
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
      if (positions.length <= 2000) context.stroke();
      if (!named.has(position) || !display_name) continue;
      const tag = this.#sprites.tag(display_name, isIdle ? "#9aa7bd" : "#ffffff");
      names.push({ x, y: y - 1.6 * radius, text: display_name, tag });
    }
    context.globalAlpha = 1;
    return drawTags(context, names.reverse());
  }
}
