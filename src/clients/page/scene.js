// Draws the world around the player, once a frame.
import { fitCanvas } from "./dom.js";
import { Ground } from "./ground.js";
import { drawObject, Flock } from "./props.js";
import { drawTags, Sprites } from "./sprites.js";

/**
 * @typedef {import("./waystone.js").Client} Client
 * @typedef {import("./waystone.js").Body} Body
 * @typedef {import("./art.js").Rect} Rect
 * @typedef {import("./sprites.js").Figure} Figure
 * @typedef {{left: number, top: number, tilePx: number}} Camera The canvas's corner, in canvas pixels from tile 0,0.
 * @typedef {{body: Body, x: number, y: number, figure: Figure}} Placed x and y: its middle and top.
 */

const MAX_NAMES = 24; // More would hide the people who bear them.
const BUBBLE_SECONDS = 6;

export class Scene {
  /** Draws map borders and areas. */
  inspecting = false;
  /** @type {{x: number, y: number} | null} The tile that the player is walking to. */
  target = null;
  /** @type {{x: number, y: number} | null} In CSS pixels. */
  pointer = null;
  /** @type {Camera} */
  camera = { left: 0, top: 0, tilePx: 48 };
  /** @type {Placed[]} Who was on the screen in the last frame, back to front. */
  placed = [];
  flock = new Flock();

  #zoom = 0;
  /** @type {{x: number, y: number, time: number} | null} */
  #focus = null;
  /** @type {Map<string, {text: string, until: number}>} */
  #bubbles = new Map();
  /** @type {Ground | null} */
  #ground = null;
  #sprites = new Sprites(48, 1);
  #client;
  #context;

  /** @param {HTMLCanvasElement} canvas @param {Client} client */
  constructor(canvas, client) {
    this.#client = client;
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    client.on("world", (world) => {
      this.#ground = new Ground(world);
      this.#focus = this.target = null;
    });
    client.on("step", (step) => {
      if (step.movement_status !== "stepping") this.target = null;
    });
    client.on("chat", ({ character_id, text }) => {
      this.#bubbles.set(character_id, { text, until: client.serverTime() + BUBBLE_SECONDS });
    });
    client.on("leave", (body) => this.#bubbles.delete(body.id));
    client.onStream("birds", (state, time) => this.flock.addState(state, time));
  }

  /** @param {number} by Steps closer. */
  zoom(by) {
    this.#zoom = Math.max(-2, Math.min(3, this.#zoom + by));
  }

  /** @param {{x: number, y: number}} point In CSS pixels. */
  tileAt({ x, y }) {
    const { left, top, tilePx } = this.camera;
    const { ratio } = this.#sprites;
    return { x: Math.floor((left + x * ratio) / tilePx), y: Math.floor((top + y * ratio) / tilePx) };
  }

  /** The NPC under a point, or a thing there such as a chest. @param {{x: number, y: number}} point */
  usableAt(point) {
    const [pointX, pointY] = [point.x * this.#sprites.ratio, point.y * this.#sprites.ratio];
    const npc = this.placed.findLast(
      ({ body, x, y, figure }) =>
        body.isNpc && Math.abs(pointX - x) < figure.width / 2 && pointY >= y && pointY < y + figure.height,
    );
    const { x, y } = this.tileAt(point);
    if (npc) return npc.body;
    // Maps are full of markers and zones, where a click means to walk.
    const object = this.#objectsIn({ x, y, width: 1, height: 1 }).find(
      ({ kind, width, height, properties }) =>
        kind === "other" && width * height <= 4 && Object.keys(properties).length > 0,
    );
    return object && { object: object.name };
  }

  draw() {
    const context = this.#context;
    const { view } = this.#client;
    const time = this.#client.serverTime();
    const ratio = fitCanvas(context.canvas);
    context.clearRect(0, 0, context.canvas.width, context.canvas.height);
    if (!this.#ground || !view.me) return;
    this.#aimCamera(view.poseOf(view.me, time), ratio, time);
    this.#ground.draw(context, this.camera, "below");
    this.#inTiles((visible) => {
      for (const object of this.#objectsIn(visible))
        drawObject(context, object, visible, view.isClosed(object.name), time);
      this.#drawMarks(visible, time);
    });
    this.#drawBodies(time);
    this.#ground.draw(context, this.camera, "above");
    this.#drawBirds(time);
    if (this.inspecting) this.#drawBorders();
    this.#drawNames(time);
  }

  /** @param {{x: number, y: number}} me @param {number} ratio @param {number} time */
  #aimCamera(me, ratio, time) {
    const { width, height } = this.#context.canvas;
    // Whole multiples of 16 keep pixel art even. Some 30 tiles across stay within the view distance.
    const fitting = Math.max(Math.round(2 * ratio), Math.ceil(Math.max(width, height) / 32 / 16));
    const tilePx = 16 * Math.max(1, fitting + this.#zoom);
    if (tilePx !== this.#sprites.tilePx || ratio !== this.#sprites.ratio) this.#sprites = new Sprites(tilePx, ratio);
    const last = this.#focus;
    const kept = last && Math.hypot(me.x - last.x, me.y - last.y) < 8 ? Math.exp(-8 * Math.abs(time - last.time)) : 0;
    const [x, y] = [me.x + ((last ?? me).x - me.x) * kept, me.y + ((last ?? me).y - me.y) * kept];
    this.#focus = { x, y, time };
    this.camera = { left: Math.round(x * tilePx - width / 2), top: Math.round(y * tilePx - height / 2), tilePx };
  }

  /** @returns {Rect} */
  #visibleTiles() {
    const { left, top, tilePx } = this.camera;
    const [width, height] = [this.#context.canvas.width, this.#context.canvas.height];
    const [x, y] = [Math.floor(left / tilePx), Math.floor(top / tilePx)];
    return { x, y, width: Math.ceil(width / tilePx) + 1, height: Math.ceil(height / tilePx) + 1 };
  }

  /** Counts from the screen's first tile: a canvas's own floats are too coarse far from 0,0. @param {(visible: Rect) => void} draw */
  #inTiles(draw) {
    const { left, top, tilePx } = this.camera;
    const visible = this.#visibleTiles();
    this.#context.setTransform(tilePx, 0, 0, tilePx, visible.x * tilePx - left, visible.y * tilePx - top);
    draw(visible);
    this.#context.resetTransform();
  }

  /** @param {Rect} visible */
  #objectsIn(visible) {
    return (this.#client.view.world?.description.objects ?? []).filter(
      ({ world_tile_x: x, world_tile_y: y, width, height }) =>
        x < visible.x + visible.width &&
        y < visible.y + visible.height &&
        x + width > visible.x &&
        y + height > visible.y,
    );
  }

  /** @param {Rect} visible @param {number} time */
  #drawMarks(visible, time) {
    const context = this.#context;
    /** @param {{x: number, y: number}} tile @param {string} color @param {number} inset */
    const mark = ({ x, y }, color, inset) => {
      Object.assign(context, { strokeStyle: color, lineWidth: 1 / 16 });
      context.beginPath();
      context.roundRect(x - visible.x + inset, y - visible.y + inset, 1 - 2 * inset, 1 - 2 * inset, 0.18);
      context.stroke();
    };
    if (this.pointer) mark(this.tileAt(this.pointer), this.usableAt(this.pointer) ? "#a5e8d0" : "#ffffff70", 0.05);
    if (this.target) mark(this.target, "#ffc857", 0.14 + 0.05 * Math.sin(time * 6));
  }

  /** @param {number} time */
  #drawBodies(time) {
    const { view } = this.#client;
    const { left, top, tilePx } = this.camera;
    const { width, height } = this.#context.canvas;
    // In a tile world the feet look best low in their tile. In a free-motion one they are the hitbox.
    const drop = (view.world?.description.free_motion ? 5 : 8) * this.#sprites.dot;
    this.placed = [];
    for (const bodies of [view.npcs, view.characters]) {
      for (const body of bodies.values()) {
        const pose = view.poseOf(body, time);
        const [x, y] = [Math.round(pose.x * tilePx - left), Math.round(pose.y * tilePx - top)];
        if (x < -tilePx || y < -tilePx || x > width + tilePx || y > height + tilePx) continue;
        const figure = this.#sprites.figure(body, pose, time);
        this.placed.push({ body, x, y: y + drop - figure.height, figure });
      }
    }
    this.placed.sort((a, b) => a.y + a.figure.height - b.y - b.figure.height);
    for (const { x, y, figure } of this.placed) this.#context.drawImage(figure.image, x - figure.width / 2, y);
  }

  /** @param {number} time */
  #drawBirds(time) {
    const { left, top, tilePx } = this.camera;
    for (const bird of this.flock.at(time)) {
      const figure = this.#sprites.bird(bird, time);
      const [x, y] = [bird.At[0] * tilePx - left - figure.width / 2, bird.At[1] * tilePx - top];
      this.#context.drawImage(figure.image, Math.round(x), Math.round(y));
    }
  }

  /** @param {number} time */
  #drawNames(time) {
    const context = this.#context;
    const { me } = this.#client.view;
    const [middleX, middleY] = [context.canvas.width / 2, context.canvas.height / 2];
    const nearest = this.placed
      .map(({ body, x, y }) => ({ body, x, y, distance: body === me ? -1 : (x - middleX) ** 2 + (y - middleY) ** 2 }))
      .sort((a, b) => a.distance - b.distance)
      .slice(0, MAX_NAMES);
    const names = nearest.map(({ body, x, y }) => {
      const color = body === me ? "#ffc857" : body.isNpc ? "#a5e8d0" : "#ffffff";
      return { body, x, y: y - this.#sprites.dot, tag: this.#sprites.tag(body.display_name, color) };
    });
    const bubbles = names.flatMap(({ body, x, y, tag }) => {
      const bubble = body.isNpc ? undefined : this.#bubbles.get(body.id);
      if (!bubble || bubble.until < time) return [];
      return { x, y: y - tag.height - 2, tag: this.#sprites.tag(bubble.text, "#1b1e2e", "#ffffff", 48) };
    });
    drawTags(context, names);
    drawTags(context, bubbles);
  }

  #drawBorders() {
    const context = this.#context;
    const { left, top, tilePx } = this.camera;
    const { ratio } = this.#sprites;
    /** @param {number[]} tiles @param {string} label @param {string} color @param {boolean} atFoot */
    const outline = (tiles, label, color, atFoot) => {
      const [x, y, width, height] = tiles.map((size, index) => size * tilePx - ([left, top][index] ?? 0));
      Object.assign(context, { strokeStyle: color, lineWidth: 2 * ratio });
      context.strokeRect(x, y, width, height);
      const tag = this.#sprites.tag(label, color, "#10151fe0", 48);
      // The label stays on the screen for as long as its rectangle does.
      const labelX = Math.min(Math.max(x, 0) + 6 * ratio, x + width - tag.width);
      const labelY = Math.min(Math.max(y, 60 * ratio) + 6 * ratio, y + height - tag.height);
      context.drawImage(tag, Math.round(Math.max(x, labelX)), Math.round(atFoot ? y + height + 2 * ratio : labelY));
    };
    for (const map of this.#client.view.maps.values()) {
      const label = `${map.map_id} · revision ${map.map_revision}`;
      outline([map.origin_x, map.origin_y, map.width, map.height], label, "#8fd3ff", false);
    }
    context.setLineDash([4 * ratio, 4 * ratio]);
    for (const { kind, name, world_tile_x, world_tile_y, width, height } of this.#objectsIn(this.#visibleTiles())) {
      if (kind === "area" || kind === "door" || kind === "portal") {
        outline([world_tile_x, world_tile_y, width, height], `${kind} ${name}`, "#ffb3dc", true);
      }
    }
    context.setLineDash([]);
  }
}
