// Draws named terrains and changed tiles over the ground.
import { newCanvas } from "./dom.js";
import { COLORS } from "./ground.js";
import { lookOf } from "./looks.js";
import { hash } from "./sprites.js";

/** @import { Rect } from "./art.js" */
/** @import { Look } from "./looks.js" */
/** @typedef {{x: number, y: number, picture?: HTMLCanvasElement, look: Look}} DrawnTile */

const DOTS = 16;
const VARIANTS = 4;
const [LIGHT, DARK] = ["#ffffff26", "#00000030"];
const BARE_EARTH = "#b59b6e";

/** @type {Record<string, (dot: (color: string, ...rect: number[]) => void, variant: number) => void>} */
const TEXTURES = {
  speckles(dot, variant) {
    for (let count = 0; count < 7; count++) {
      const place = hash(`${variant} ${count}`);
      dot(count % 3 ? DARK : LIGHT, place % 14, (place >>> 8) % 15, 1 + (count % 3), 1);
    }
  },
  bricks(dot) {
    for (let y = 0; y < DOTS; y += 4) {
      dot(DARK, 0, y + 3, DOTS, 1);
      for (const x of y & 4 ? [3, 11] : [7, 15]) dot(DARK, x, y, 1, 3);
    }
  },
  planks(dot, variant) {
    for (let y = 0; y < DOTS; y += 4) {
      dot(DARK, 0, y + 3, DOTS, 1);
      dot(DARK, (5 * variant + 7 * y) % 15, y, 1, 3);
    }
  },
  flagstones(dot, variant) {
    dot("#00000022", 0, 15, DOTS, 1);
    dot("#00000022", 15, 0, 1, 15);
    dot("#ffffff12", 0, 0, 15, 1);
    if (variant > 1) dot("#00000018", 3 * variant - 3, 14 - 3 * variant, 3, 1);
  },
  waves(dot, variant) {
    dot("#ffffff48", (2 + 3 * variant) % 11, 4, 4, 1);
    dot("#ffffff30", (8 + 5 * variant) % 12, 11, 4, 1);
  },
};

/** @param {string} color @param {string} texture @param {number} variant @param {boolean[]} edges North and south. */
function paintTile(color, texture, variant, [hasTop, hasFace]) {
  const context = newCanvas(DOTS, DOTS);
  /** @param {string} fillStyle @param {number[]} rect */
  const dot = (fillStyle, ...[x, y, width, height]) =>
    Object.assign(context, { fillStyle }).fillRect(x, y, width, height);
  dot(color, 0, 0, DOTS, DOTS);
  if (Object.hasOwn(TEXTURES, texture)) TEXTURES[texture](dot, variant);
  if (hasTop) dot(LIGHT, 0, 0, DOTS, 1);
  if (hasFace) dot("#00000055", 0, DOTS - 5, DOTS, 5);
  return context.canvas;
}

export class TerrainLayer {
  /** @type {DrawnTile[]} What was on the screen in the last frame. */
  tiles = [];
  #listedFor = "";
  /** @type {Map<string, HTMLCanvasElement>} */
  #pictures = new Map();
  #world;

  /** @param {import("./waystone.js").World} world */
  constructor(world) {
    this.#world = world;
  }

  /** @param {CanvasRenderingContext2D} context Counting in tiles. @param {Rect} visible @param {boolean} hasArt */
  draw(context, visible, hasArt) {
    const key = JSON.stringify([visible, hasArt, this.#world.tilesVersion]);
    if (key !== this.#listedFor) {
      this.#listedFor = key;
      this.tiles = [];
      for (let y = visible.y; y < visible.y + visible.height; y++) {
        for (let x = visible.x; x < visible.x + visible.width; x++) this.#list(x, y, hasArt);
      }
    }
    context.imageSmoothingEnabled = false;
    for (const { x, y, picture } of this.tiles) {
      if (picture) context.drawImage(picture, x - visible.x, y - visible.y, 1, 1);
    }
    context.imageSmoothingEnabled = true;
  }

  /** @param {number} x @param {number} y @param {boolean} hasArt */
  #list(x, y, hasArt) {
    const world = this.#world;
    const map = world.mapAt(x, y);
    const imported = map && world.catalog.terrainIn(map, x, y);
    const terrain = imported ? world.terrains.get(world.terrainAt(x, y) ?? "") : undefined;
    if (!imported || !terrain) return;
    const [name, look] = [terrain.terrain, lookOf(terrain.metadata)];
    const isBuiltIn = name === "open" || name === "solid";
    if (name === imported && !look.glyph && (hasArt || (isBuiltIn && !look.color))) return;

    // Art shows through a terrain with a glyph, unless it would show a wall where one can now walk.
    // Flat ground has a wall wherever the import was solid.
    const before = world.terrains.get(imported);
    const isOnGround = !before?.solid || (hasArt && (terrain.solid || lookOf(before.metadata).glyph !== ""));
    const isFloor = !look.color && (look.glyph !== "" || name === "open");
    if (isFloor && isOnGround && (look.glyph || lookOf(before?.metadata).glyph))
      return void this.tiles.push({ x, y, look });
    const floor = hasArt ? BARE_EARTH : COLORS.floor;
    const named = name === "solid" ? COLORS.wall : `hsl(${hash(name) % 360} 30% ${terrain.solid ? 38 : 58}%)`;
    const color = look.color ?? (isFloor ? floor : named);
    const isRaised = terrain.solid && !isFloor && look.texture !== "waves";
    const edges = [-1, 1].map((by) => isRaised && world.terrainAt(x, y + by) !== name);
    const variant = hash(`${x},${y}`) % VARIANTS;
    const key = [color, look.texture, variant, edges].join();
    const picture = this.#pictures.get(key) ?? paintTile(color, look.texture, variant, edges);
    this.#pictures.set(key, picture);
    this.tiles.push({ x, y, picture, look });
  }
}
