// Figures and name tags, each painted once at the size in use and then copied.
import { newCanvas } from "./dom.js";

/** @typedef {import("./waystone.js").Body} Body @typedef {import("./waystone.js").Pose} Pose */

/** @typedef {{image: ImageBitmap, width: number, height: number}} Figure Its size is quicker to read here. */

// h hair, s skin, e eye, c clothes, d their shade, p trousers, b boots, w white.
const picture = (/** @type {string} */ rows) => rows.trim().split(/\s+/);
const FRONT = picture(`..hhhhhh.. .hhhhhhhh. .hhhhhhhh. .hhsssshh. .hsessesh. .ssessess. ..ssssss..
  ..cccccc.. .dccccccd. .dccccccd. .sdddddds.`);
const BACK = picture(`..hhhhhh.. .hhhhhhhh. .hhhhhhhh. .hhhhhhhh. .hhhhhhhh. .shhhhhhs. ..ssssss..
  ..cccccc.. .dccccccd. .dccccccd. .sdddddds.`);
const SIDE = picture(`..hhhhhh.. .hhhhhhhh. .hhhhhhhh. .hhhhssss. .hhhssses. .hhsssses. ..ssssss..
  ...cccc... ..ccdccc.. ..ccdccc.. ..ddsddd..`);
const LEGS = [
  "..pppppp.. ..pp..pp.. ..bb..bb..",
  "..pppppp.. ..pp..bb.. ..bb......",
  "..pppppp.. ..bb..pp.. ......bb..",
];
const SIDE_LEGS = [
  "...pppp... ...pppp... ...bbbbb..",
  "...pppp... ..pp..pp.. .bb....bb.",
  "...pppp... ...ppp.... ...bbbb...",
];
const BLOB = [
  "....cc.... ..cccccc.. .cwcccccc. .cceccecc. cccecceccc cccccccccc dccccccccd .dddddddd.",
  ".......... .......... ..cccccc.. .cwcccccc. cccecceccc cccecceccc dccccccccd dddddddddd",
];

const BIRD = [
  "..gg...... ..ggg..... ...ggg.ww. gwwwwwwwwy .wwwwwww.. ...www.... ..........",
  ".......... .......... .......ww. gwwwwwwwwy .wwgggww.. ..ggg..... ..gg......",
];

const CLOTHES = ["#ef6461", "#4ea5ff", "#ffb03a", "#b084f5", "#2ec4b6", "#ff8fc7", "#f4f1de", "#8c98ff"];
const HAIR = ["#4a2f24", "#e8c15a", "#23232f", "#b4502c", "#c9ced9"];
const SKIN = ["#f6cfa8", "#d9a273", "#9a6644"];
const OUTLINE = "#1b1e2e";
const MAX_CACHED_TAGS = 2000;

/** @param {string} text */
function hash(text) {
  let value = 2166136261;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 16777619);
  return (value ^ (value >>> 15)) >>> 0;
}

/** The same in every tab. @param {string} id */
export const colorOf = (id) => CLOTHES[hash(id) % CLOTHES.length];

/** @param {string} color */
function shade(color) {
  const channels = [1, 3, 5].map((at) => Math.round(parseInt(color.slice(at, at + 2), 16) * 0.74));
  return `rgb(${channels.join()})`;
}

/** @param {string[]} rows @param {Record<string, string>} colors @param {number} dot @param {boolean} mirrored */
function paintFigure(rows, colors, dot, mirrored, heightAboveShadow = 0) {
  const ground = rows.length + heightAboveShadow;
  const [width, height] = [12 * dot, (ground + 3) * dot];
  const canvas = new OffscreenCanvas(width, height);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.fillStyle = "#10151f38";
  context.fillRect(dot, ground * dot, 10 * dot, 2 * dot);
  context.fillRect(2 * dot, (ground + 2) * dot, 8 * dot, dot);
  // A rectangle for each run of dots, not for each dot: a crowd needs hundreds of figures at once.
  const drawn = mirrored ? rows.map((row) => [...row].reverse().join("")) : rows;
  context.scale(dot, dot);
  context.fillStyle = OUTLINE;
  drawn.forEach((row, y) => {
    for (const { 0: run, index: x = 0 } of row.matchAll(/\w+/g)) {
      context.fillRect(x, y + 1, run.length + 2, 1);
      context.fillRect(x + 1, y, run.length, 3);
    }
  });
  drawn.forEach((row, y) => {
    for (const { 0: run, index: x = 0 } of row.matchAll(/(\w)\1*/g)) {
      context.fillStyle = colors[run[0]];
      context.fillRect(x + 1, y + 1, run.length, 1);
    }
  });
  return { image: canvas.transferToImageBitmap(), width, height };
}

/**
 * Draws each tag centred on x and ending at y, but for those that an earlier one would cover.
 * @param {CanvasRenderingContext2D} context @param {{x: number, y: number, tag: HTMLCanvasElement}[]} tags
 */
export function drawTags(context, tags) {
  /** @type {typeof tags} */
  const shown = [];
  for (const { x, y, tag } of tags) {
    const covers = (/** @type {(typeof tags)[0]} */ other) =>
      Math.abs(other.x - x) < (other.tag.width + tag.width) / 2 && Math.abs(other.y - y) < tag.height;
    if (shown.some(covers)) continue;
    shown.push({ x, y, tag });
    context.drawImage(tag, Math.round(x - tag.width / 2), Math.round(y - tag.height));
  }
}

export class Sprites {
  /** @type {Map<number, Figure>} */
  #figures = new Map();
  /** @type {Map<string, HTMLCanvasElement>} */
  #tags = new Map();
  /** @type {WeakMap<Body, number>} */
  #looks = new WeakMap();

  /** @param {number} tilePx @param {number} ratio Canvas pixels per CSS pixel. */
  constructor(tilePx, ratio) {
    this.tilePx = tilePx;
    this.ratio = ratio;
    this.dot = Math.max(1, Math.round(tilePx / 16));
  }

  /** Its feet are 3 dots above its bottom edge. @param {Body} body @param {Pose} pose @param {number} time */
  figure(body, { facing, moving }, time) {
    const look = this.#looks.get(body) ?? hash(body.id) % (CLOTHES.length * HAIR.length);
    this.#looks.set(body, look);
    const isBlob = body.isNpc && /slime|blob|monster|enemy/i.test(`${body.definition_id} ${body.id}`);
    const beat = Math.floor(time * (isBlob ? 3 : 7) + look) % 4;
    const frame = isBlob ? beat % 2 : moving ? [1, 0, 2, 0][beat] : 0;
    const side = isBlob ? 4 : ["south", "west", "east", "north"].indexOf(facing);
    const key = (look * 5 + side) * 3 + frame;
    let figure = this.#figures.get(key);
    if (!figure) {
      const c = isBlob ? "#c56cf0" : CLOTHES[look % CLOTHES.length];
      const [h, s] = [HAIR[look % HAIR.length], SKIN[look % SKIN.length]];
      const colors = { c, d: shade(c), h, s, e: OUTLINE, p: "#3a4466", b: "#6b4630", w: "#fff" };
      const legs = (side === 1 || side === 2 ? SIDE_LEGS : LEGS)[frame];
      const rows = isBlob ? picture(BLOB[frame]) : [...[FRONT, SIDE, SIDE, BACK][side], ...picture(legs)];
      this.#figures.set(key, (figure = paintFigure(rows, colors, this.dot, side === 1)));
    }
    return figure;
  }

  /** @param {import("./props.js").Bird} bird @param {number} time */
  bird({ Id, Back }, time) {
    const frame = Math.floor(time * 4 + Id / 3) & 1;
    const key = -1 - frame - 2 * Number(Back);
    const colors = { w: "#fff", g: "#b8c7dd", y: "#ffb03a" };
    const figure = this.#figures.get(key) ?? paintFigure(picture(BIRD[frame]), colors, this.dot, Back, 18);
    this.#figures.set(key, figure);
    return figure;
  }

  /** @param {string} text @param {string} color @param {string} background @param {number} [maxLength] Characters. */
  tag(text, color, background = "#10151fb8", maxLength = 24) {
    const key = color + background + text;
    let tag = this.#tags.get(key);
    if (!tag) {
      if (this.#tags.size >= MAX_CACHED_TAGS) this.#tags.clear();
      const letters = [...text];
      const shown = letters.length > maxLength ? `${letters.slice(0, maxLength - 1).join("")}…` : text;
      this.#tags.set(key, (tag = this.#paintTag(shown, color, background)));
    }
    return tag;
  }

  /** @param {string} text @param {string} color @param {string} background */
  #paintTag(text, color, background) {
    const font = `600 ${12 * this.ratio}px system-ui, sans-serif`;
    const context = Object.assign(newCanvas(1, 1), { font });
    const [width, height] = [Math.ceil(context.measureText(text).width + 12 * this.ratio), Math.ceil(19 * this.ratio)];
    Object.assign(context.canvas, { width, height });
    Object.assign(context, { font, fillStyle: background, textAlign: "center", textBaseline: "middle" });
    context.roundRect(0, 0, width, height, height / 2);
    context.fill();
    context.fillStyle = color;
    context.fillText(text, width / 2, height / 2 + this.ratio / 2);
    return context.canvas;
  }
}
