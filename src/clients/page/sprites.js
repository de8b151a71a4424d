// Figures and name tags, each painted once at the size in use and then copied.
import { newCanvas } from "./dom.js";
import { lookOf } from "./looks.js";

/** @typedef {import("./waystone.js").Body} Body @typedef {import("./waystone.js").Pose} Pose */

/**
 * @typedef {{image: ImageBitmap | HTMLCanvasElement, width: number, height: number}} Figure Its size is quicker to read here.
 * @typedef {{x: number, y: number, text: string, tag: HTMLCanvasElement}} Tag Centred on x, and ending at y.
 */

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

const MARKER = picture("....cc.... ...cwcc... ..cwcccc.. ..cccccd.. ...ccdd... ....dd....");

const CLOTHES = ["#ef6461", "#4ea5ff", "#ffb03a", "#b084f5", "#2ec4b6", "#ff8fc7", "#f4f1de", "#8c98ff"];
const HAIR = ["#4a2f24", "#e8c15a", "#23232f", "#b4502c", "#c9ced9"];
const SKIN = ["#f6cfa8", "#d9a273", "#9a6644"];
const OUTLINE = "#1b1e2e";
const MAX_CACHED = 2000;
const TAG_LINE_LENGTH = 32;
const MAX_STACKED_TAGS = 4;

/** @param {string} text */
export function hash(text) {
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
 * Draws tags so that none covers another or leaves the canvas. One that finds no room a little higher up is left out.
 * A bubble goes above its name, and always finds room.
 * @param {CanvasRenderingContext2D} context @param {(Tag & {bubble?: {text: string, tag: HTMLCanvasElement}})[]} tags
 * @param {number} [top] How much of the canvas's top is hidden.
 * @param {{right: number, bottom: number}} [panel] What hides the top left corner. Whoever speaks is kept clear of it.
 * @returns {Tag[]} Where they were drawn.
 */
export function drawTags(context, tags, top = 0, panel = { right: 0, bottom: 0 }) {
  /** @type {Tag[]} */
  const shown = [];
  /** @param {Tag} wanted @param {boolean} isSpeech */
  function place({ x, y, text, tag }, isSpeech) {
    let tries = isSpeech ? Infinity : MAX_STACKED_TAGS;
    const fitsBeside = panel.right + tag.width <= context.canvas.width;
    const left = isSpeech && fitsBeside && y - tag.height < panel.bottom ? panel.right : 0;
    x = Math.max(left + tag.width / 2, Math.min(context.canvas.width - tag.width / 2, x));
    const highest = Math.max(top, isSpeech && x - tag.width / 2 < panel.right - 1 ? panel.bottom : 0) + tag.height;
    y = Math.max(highest, Math.min(context.canvas.height, y));
    const covers = (/** @type {Tag} */ other) =>
      Math.abs(other.x - x) < (other.tag.width + tag.width) / 2 &&
      y > other.y - other.tag.height &&
      y - tag.height < other.y;
    let isRising = true;
    for (let other; (other = shown.find(covers));) {
      if (tries-- === 0) return undefined;
      isRising &&= other.y - other.tag.height - 1 >= highest;
      y = isRising ? other.y - other.tag.height - 1 : other.y + tag.height + 1;
    }
    context.drawImage(tag, Math.round(x - tag.width / 2), Math.round(y - tag.height));
    return shown[shown.push({ x, y, text, tag }) - 1];
  }
  const onCanvas = tags.filter(({ x, y }) => x >= 0 && x <= context.canvas.width && y < context.canvas.height);
  const names = onCanvas.map((one) => place(one, Boolean(one.bubble)));
  onCanvas.forEach(({ x, bubble }, index) => bubble && place({ ...bubble, x, y: names[index]?.y ?? 0 }, true));
  return shown;
}

/**
 * @param {CanvasRenderingContext2D} context @param {import("./looks.js").Bar[]} bars
 * @param {{x: number, y: number}} over The top of the figure. @param {Sprites} sprites
 * @returns {number} The y above them.
 */
export function drawBars(context, bars, { x, y }, { dot, ratio }) {
  const [width, height, edge] = [14 * dot, Math.round(Math.max(3 * ratio, 1.5 * dot)), Math.round(ratio)];
  const top = y - dot - bars.length * (height + edge);
  bars.forEach(({ value, max, color }, index) => {
    const barTop = top + index * (height + edge);
    context.fillStyle = OUTLINE;
    context.fillRect(x - width / 2 - edge, barTop - edge, width + 2 * edge, height + 2 * edge);
    context.fillStyle = color;
    context.fillRect(x - width / 2, barTop, Math.ceil(width * Math.max(0, Math.min(1, value / max))), height);
  });
  return bars.length > 0 ? top - 2 * edge : top;
}

/** Breaks at spaces where it can, and ends with "…" if there is more. @param {string} text @param {number} maxLines */
function wrap(text, maxLines) {
  const line = new RegExp(`\\S.{0,${TAG_LINE_LENGTH - 1}}(?= |$)|\\S{${TAG_LINE_LENGTH}}`, "gu");
  const lines = text.replace(/\s+/g, " ").match(line) ?? [""];
  return lines.length > maxLines ? [...lines.slice(0, maxLines - 1), `${lines[maxLines - 1]}…`] : lines;
}

export class Sprites {
  /** @type {Map<number | string, Figure>} */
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
    const { glyph, size = 0.9, color } = lookOf(body.metadata);
    if (glyph && body.isNpc) return this.glyph(glyph, size);
    const look = this.#looks.get(body) ?? hash(body.id) % (CLOTHES.length * HAIR.length);
    this.#looks.set(body, look);
    const isBlob = body.isNpc && /slime|blob|monster|enemy/i.test(`${body.definition_id} ${body.id}`);
    const beat = Math.floor(time * (isBlob ? 3 : 7) + look) % 4;
    const frame = isBlob ? beat % 2 : moving ? [1, 0, 2, 0][beat] : 0;
    const side = isBlob ? 4 : ["south", "west", "east", "north"].indexOf(facing);
    const number = (look * 5 + side) * 3 + frame;
    const key = color ? color + number : number;
    let figure = this.#figures.get(key);
    if (!figure) {
      const c = color ?? (isBlob ? "#c56cf0" : CLOTHES[look % CLOTHES.length]);
      const [h, s] = [HAIR[look % HAIR.length], SKIN[look % SKIN.length]];
      const colors = { c, d: shade(c), h, s, e: OUTLINE, p: "#3a4466", b: "#6b4630", w: "#fff" };
      const legs = (side === 1 || side === 2 ? SIDE_LEGS : LEGS)[frame];
      const rows = isBlob ? picture(BLOB[frame]) : [...[FRONT, SIDE, SIDE, BACK][side], ...picture(legs)];
      figure = this.#keep(key, paintFigure(rows, colors, this.dot, side === 1));
    }
    return figure;
  }

  /** @param {number | string} key @param {Figure} figure */
  #keep(key, figure) {
    if (this.#figures.size >= MAX_CACHED) this.#figures.clear();
    this.#figures.set(key, figure);
    return figure;
  }

  /** For a prop with no glyph. @param {string} type */
  marker(type, c = colorOf(type)) {
    return this.#figures.get(c) ?? this.#keep(c, paintFigure(MARKER, { c, d: shade(c), w: "#fff" }, this.dot, false));
  }

  /** @param {string} text @param {number} size In tiles. @returns {Figure} */
  glyph(text, size) {
    const key = `${size} ${text}`;
    const kept = this.#figures.get(key);
    if (kept) return kept;
    const side = Math.ceil(1.15 * size * this.tilePx);
    const context = newCanvas(side, side);
    context.font = `bold ${0.85 * size * this.tilePx}px system-ui, sans-serif`;
    const { actualBoundingBoxAscent: up, actualBoundingBoxDescent: down } = context.measureText(text);
    Object.assign(context, { textAlign: "center", fillStyle: "#fff", shadowColor: "#000a", shadowBlur: this.dot });
    context.fillText(text, side / 2, (side + up - down) / 2, side);
    return this.#keep(key, { image: context.canvas, width: side, height: side });
  }

  /** @param {import("./objects.js").Bird} bird @param {number} time */
  bird({ Id, Back }, time) {
    const frame = Math.floor(time * 4 + Id / 3) & 1;
    const key = -1 - frame - 2 * Number(Back);
    const colors = { w: "#fff", g: "#b8c7dd", y: "#ffb03a" };
    const figure = this.#figures.get(key) ?? paintFigure(picture(BIRD[frame]), colors, this.dot, Back, 18);
    this.#figures.set(key, figure);
    return figure;
  }

  /** @param {string} text @param {string} color @param {string} background */
  tag(text, color, background = "#10151fb8", maxLines = 1) {
    const key = color + background + text;
    let tag = this.#tags.get(key);
    if (!tag) {
      if (this.#tags.size >= MAX_CACHED) this.#tags.clear();
      this.#tags.set(key, (tag = this.#paintTag(wrap(text, maxLines), color, background)));
    }
    return tag;
  }

  /** @param {string[]} lines @param {string} color @param {string} background */
  #paintTag(lines, color, background) {
    const { ratio } = this;
    const font = `600 ${12 * ratio}px system-ui, sans-serif`;
    const context = Object.assign(newCanvas(1, 1), { font });
    const width = Math.ceil(Math.max(...lines.map((line) => context.measureText(line).width)) + 12 * ratio);
    const height = Math.ceil((4 + 15 * lines.length) * ratio);
    Object.assign(context.canvas, { width, height });
    Object.assign(context, { font, fillStyle: background, textAlign: "center", textBaseline: "middle" });
    context.roundRect(0, 0, width, height, 9.5 * ratio);
    context.fill();
    context.fillStyle = color;
    lines.forEach((line, index) => context.fillText(line, width / 2, (10 + 15 * index) * ratio));
    return context.canvas;
  }
}
