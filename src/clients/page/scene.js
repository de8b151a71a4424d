// Draws the world around the player, once a frame.
import { Camera } from "./camera.js";
import { byId, fitCanvas } from "./dom.js";
import { Effects } from "./effects.js";
import { Ground } from "./ground.js";
import { lookOf } from "./looks.js";
import { drawObject, Flock } from "./objects.js";
import { drawBars, drawTags, Sprites } from "./sprites.js";
import { TerrainLayer } from "./terrain.js";
import { bodyThing, thingsOnTile } from "./things.js";

/** @import { Rect } from "./art.js" */
/** @import { Point } from "./camera.js" */
/** @import { Figure, Tag } from "./sprites.js" */
/** @import { Thing } from "./things.js" */
/** @import { Body, Client } from "./waystone.js" */
/** @typedef {{body: Body, x: number, y: number, figure: Figure}} Placed x and y: its middle and top. */

const MAX_NAMES = 24; // More would hide the people who bear them.
const BUBBLE_SECONDS = 6;
const KEPT_GROUNDS = 3;
const NPC_COLOR = "#a5e8d0";

export class Scene {
  /** Draws map borders and areas. */
  inspecting = false;
  /** @type {Point | null} The tile that the player is walking to. */
  target = null;
  /** @type {Thing | null} What the player is acting on. */
  selected = null;
  /** @type {Point | null} In CSS pixels. */
  pointer = null;
  /** @type {(things: Thing[]) => Thing | undefined} Which of the things under the pointer a click would be for. */
  pick = () => undefined;
  camera = new Camera();
  /** @type {Placed[]} Who was on the screen in the last frame, back to front. */
  placed = [];
  /** @type {Tag[]} The names, labels and bubbles of the last frame, where they were drawn. */
  tags = [];
  flock = new Flock();
  /** @type {TerrainLayer | null} */
  terrain = null;

  #zoom = 0;
  /** @type {{x: number, y: number, time: number} | null} */
  #focus = null;
  /** @type {Map<string, {text: string, until: number}>} */
  #bubbles = new Map();
  /** @type {Map<unknown, Ground>} By catalog, in the order of their last use. */
  #grounds = new Map();
  /** @type {Ground | null} */
  #ground = null;
  #sprites = new Sprites(48, 1);
  #client;
  #context;

  /** @param {HTMLCanvasElement} canvas @param {Client} client */
  constructor(canvas, client) {
    this.#client = client;
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.effects = new Effects(client);
    client.on("world", (world) => {
      this.#ground = this.#grounds.get(world.catalog) ?? new Ground(world);
      this.#grounds.delete(world.catalog);
      this.#grounds.set(world.catalog, this.#ground);
      if (this.#grounds.size > KEPT_GROUNDS) this.#grounds.delete(this.#grounds.keys().next().value);
      this.terrain = new TerrainLayer(world);
      this.#focus = null;
    });
    client.on("chat", ({ character_id, text }) => {
      this.#bubbles.set(character_id, { text, until: client.serverTime() + BUBBLE_SECONDS });
    });
    client.on("leave", (body) => body.isNpc || this.#bubbles.delete(body.id));
    client.onStream("birds", (state, time) => this.flock.addState(state, time));
  }

  /** @param {number} by Steps closer. */
  zoom(by) {
    this.#zoom = Math.max(-2, Math.min(3, this.#zoom + by));
  }

  /** @param {Point} point In CSS pixels. */
  tileAt({ x, y }) {
    return this.camera.tileAt(x * this.#sprites.ratio, y * this.#sprites.ratio);
  }

  /** All that is under a point, front to back. @param {Point} point In CSS pixels. @returns {Thing[]} */
  thingsAt(point) {
    const { view } = this.#client;
    const [pointX, pointY] = [point.x * this.#sprites.ratio, point.y * this.#sprites.ratio];
    const bodies = this.placed
      .filter(({ body, x, figure }) => body !== view.me && Math.abs(pointX - x) < figure.width / 2)
      .filter(({ y, figure }) => pointY >= y && pointY < y + figure.height)
      .reverse()
      .map(({ body }) => bodyThing(view, body, () => this.#client.serverTime()));
    const { x, y } = this.tileAt(point);
    // In a fight, other players stand in front of what one wants to hit.
    const ofKind = (/** @type {string} */ kind) => bodies.filter((thing) => thing.kind === kind);
    return [...ofKind("npc"), ...thingsOnTile(view, x, y), ...ofKind("character")];
  }

  draw() {
    const [context, camera, ground] = [this.#context, this.camera, this.#ground];
    const { view } = this.#client;
    const time = this.#client.serverTime();
    const ratio = fitCanvas(context.canvas);
    context.clearRect(0, 0, context.canvas.width, context.canvas.height);
    if (!ground || !view.me) return;
    camera.axes = ground.axes;
    this.#aimCamera(view.poseOf(view.me, time), ratio, time);
    const visible = camera.visibleTiles(context.canvas);
    const hovered = this.pointer ? this.pick(this.thingsAt(this.pointer)) : undefined;
    ground.draw(context, camera, "below", time);
    camera.countInTiles(context, visible);
    this.terrain?.draw(context, visible, ground.hasArt);
    for (const object of this.#objectsIn(visible))
      drawObject(context, object, visible, view.isClosed(object.name), time);
    this.#drawMarks(visible, hovered, time);
    context.resetTransform();
    const labels = this.#drawTerrainAndProps(visible);
    this.#drawBodies(time);
    ground.draw(context, camera, "above", time);
    this.#drawBirds(time);
    if (this.inspecting) this.#drawBorders(visible);
    this.#drawNames(labels, hovered, time);
    this.effects.draw(context, camera, this.#sprites, time);
  }

  /** @param {Point} me @param {number} ratio @param {number} time */
  #aimCamera(me, ratio, time) {
    const { canvas } = this.#context;
    // Whole multiples of 16 keep pixel art even. Some 30 tiles across stay within the view distance.
    const fitting = Math.max(Math.round(2 * ratio), Math.ceil(Math.max(canvas.width, canvas.height) / 32 / 16));
    const tilePx = (this.camera.tilePx = 16 * Math.max(1, fitting + this.#zoom));
    if (tilePx !== this.#sprites.tilePx || ratio !== this.#sprites.ratio) this.#sprites = new Sprites(tilePx, ratio);
    const last = this.#focus;
    const kept = last && Math.hypot(me.x - last.x, me.y - last.y) < 8 ? Math.exp(-8 * Math.abs(time - last.time)) : 0;
    this.#focus = { x: me.x + ((last ?? me).x - me.x) * kept, y: me.y + ((last ?? me).y - me.y) * kept, time };
    this.camera.centerOn(this.#focus, canvas);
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

  /** @param {Rect} visible @param {Thing | undefined} hovered @param {number} time */
  #drawMarks(visible, hovered, time) {
    const context = this.#context;
    /** @param {Point} corner @param {string} color @param {number} inset */
    const mark = ({ x, y }, color, inset) => {
      Object.assign(context, { strokeStyle: color, lineWidth: 1 / 16 });
      context.beginPath();
      context.roundRect(x - visible.x + inset, y - visible.y + inset, 1 - 2 * inset, 1 - 2 * inset, 0.18);
      context.stroke();
    };
    const cornerOf = (/** @type {Thing} */ thing) => ({ x: thing.place().x - 0.5, y: thing.place().y - 0.5 });
    const pulse = 0.05 * Math.sin(time * 6);
    if (hovered) mark(cornerOf(hovered), NPC_COLOR, 0.02);
    else if (this.pointer) mark(this.tileAt(this.pointer), "#ffffff70", 0.05);
    if (this.target) mark(this.target, "#ffc857", 0.14 + pulse);
    if (this.selected) mark(cornerOf(this.selected), "#ffc857", pulse);
  }

  /** @param {Rect} visible @returns {Tag[]} The props' labels. */
  #drawTerrainAndProps(visible) {
    const [context, sprites] = [this.#context, this.#sprites];
    /** @param {Figure} figure @param {number} tileX @param {number} tileY */
    const stand = ({ image, width, height }, tileX, tileY) => {
      const middle = this.camera.toCanvas(tileX + 0.5, tileY + 0.5);
      const top = middle.y + Math.round(Math.min(height, sprites.tilePx) / 2) - height;
      context.drawImage(image, middle.x - Math.round(width / 2), top);
      return { x: middle.x, y: top };
    };
    for (const { x, y, look } of this.terrain?.tiles ?? []) {
      if (look.glyph) stand(sprites.glyph(look.glyph, look.size ?? 0.85), x, y);
    }
    const labels = [];
    for (const { prop_id, type, world_tile_x: x, world_tile_y: y, metadata } of this.#client.view.props.values()) {
      if (x < visible.x || y < visible.y || x >= visible.x + visible.width || y > visible.y + visible.height) continue;
      const { glyph, size = 0.7, color, bars, label } = lookOf(metadata);
      const top = stand(glyph ? sprites.glyph(glyph, size) : sprites.marker(type || prop_id, color), x, y);
      const above = drawBars(context, bars, top, sprites);
      if (label) labels.push({ x: top.x, y: above, text: label, tag: sprites.tag(label, "#ffe9b8") });
    }
    return labels;
  }

  /** @param {number} time */
  #drawBodies(time) {
    const [context, sprites] = [this.#context, this.#sprites];
    const { view } = this.#client;
    const { width, height } = context.canvas;
    const margin = 2 * sprites.tilePx;
    // In a tile world the feet look best low in their tile. In a free-motion one they are the hitbox.
    const drop = (view.world?.description.free_motion ? 5 : 8) * sprites.dot;
    this.placed = [];
    for (const bodies of [view.npcs, view.characters]) {
      for (const body of bodies.values()) {
        const pose = view.poseOf(body, time);
        const { x, y } = this.camera.toCanvas(pose.x, pose.y);
        if (x < -margin || y < -sprites.tilePx || x > width + margin || y > height + margin) continue;
        const figure = sprites.figure(body, pose, time);
        const hop = pose.moving && body.isNpc && lookOf(body.metadata).glyph ? Math.floor(time * 6) & 1 : 0;
        this.placed.push({ body, x, y: y + drop - figure.height - hop * sprites.dot, figure });
      }
    }
    this.placed.sort((a, b) => a.y + a.figure.height - b.y - b.figure.height);
    for (const { body, x, y, figure } of this.placed) {
      if (body.hidden) context.globalAlpha = 0.5;
      context.drawImage(figure.image, x - Math.round(figure.width / 2), y);
      const { glyph, size = 1 } = lookOf(body.metadata);
      if (glyph && !body.isNpc) {
        const { image, width, height } = sprites.glyph(glyph, size);
        context.drawImage(image, x - Math.round(width / 2), y + figure.height - Math.round(0.7 * height));
      }
      if (body.hidden) context.globalAlpha = 1;
    }
  }

  /** @param {number} time */
  #drawBirds(time) {
    for (const bird of this.flock.at(time)) {
      const figure = this.#sprites.bird(bird, time);
      const { x, y } = this.camera.toCanvas(...bird.At);
      this.#context.drawImage(figure.image, x - figure.width / 2, y);
    }
  }

  /** @param {Tag[]} labels @param {Thing | undefined} hovered @param {number} time */
  #drawNames(labels, hovered, time) {
    const [context, sprites] = [this.#context, this.#sprites];
    const { me } = this.#client.view;
    const [middleX, middleY] = [context.canvas.width / 2, context.canvas.height / 2];
    const distanceTo = (/** @type {Point} */ { x, y }) => (x - middleX) ** 2 + (y - middleY) ** 2;
    for (const [id, { until }] of this.#bubbles) if (until < time) this.#bubbles.delete(id);
    const bubbleOf = (/** @type {Body} */ body) => (body.isNpc ? undefined : this.#bubbles.get(body.id));
    // Whoever speaks is named, however far into a crowd they stand.
    const nearest = this.placed
      .map(({ body, x, y }) => ({
        body,
        x,
        y: drawBars(context, lookOf(body.metadata).bars, { x, y }, sprites),
        rank: body === me ? -2 : bubbleOf(body) ? -1 : distanceTo({ x, y }),
      }))
      .sort((a, b) => a.rank - b.rank)
      .slice(0, MAX_NAMES);
    const names = nearest.flatMap(({ body, x, y }) => {
      const text = [body.display_name, lookOf(body.metadata).label].filter(Boolean).join(" · ");
      const color = body === me ? "#ffc857" : body.isNpc ? NPC_COLOR : "#ffffff";
      const said = bubbleOf(body)?.text;
      const bubble = said ? { text: said, tag: sprites.tag(said, "#1b1e2e", "#ffffff", 3) } : undefined;
      return text || bubble ? { x, y, text, tag: sprites.tag(text, color), bubble } : [];
    });
    labels.sort((a, b) => distanceTo(a) - distanceTo(b));
    const { right, bottom } = byId("state").getBoundingClientRect();
    const panel = { right: right * sprites.ratio, bottom: bottom * sprites.ratio };
    this.tags = drawTags(context, [...names, ...labels.slice(0, MAX_NAMES)], 56 * sprites.ratio, panel);
    if (hovered?.offers.length && this.pointer) {
      const tag = sprites.tag(hovered.offers.map(({ label }) => label).join(" · "), "#241a02", "#ffc857");
      context.drawImage(tag, (this.pointer.x + 14) * sprites.ratio, (this.pointer.y + 14) * sprites.ratio);
    }
  }

  /** @param {Rect} visible */
  #drawBorders(visible) {
    const context = this.#context;
    const { ratio } = this.#sprites;
    /** @param {number[]} tiles @param {string} label @param {string} color @param {boolean} atFoot */
    const outline = ([x, y, width, height], label, color, atFoot) => {
      const corners = [0, 1, 3, 2].map((at) => this.camera.toCanvas(x + (at & 1) * width, y + (at >> 1) * height));
      Object.assign(context, { strokeStyle: color, lineWidth: 2 * ratio });
      context.beginPath();
      for (const corner of corners) context.lineTo(corner.x, corner.y);
      context.closePath();
      context.stroke();
      const [first, , last] = corners;
      const tag = this.#sprites.tag(label, color, "#10151fe0", 2);
      // The label stays on the screen for as long as its rectangle does.
      const labelX = Math.min(Math.max(first.x, 0) + 6 * ratio, last.x - tag.width);
      const labelY = Math.min(Math.max(first.y, 60 * ratio) + 6 * ratio, last.y - tag.height);
      context.drawImage(tag, Math.round(Math.max(first.x, labelX)), Math.round(atFoot ? last.y + 2 * ratio : labelY));
    };
    for (const map of this.#client.view.maps.values()) {
      const label = `${map.map_id} · revision ${map.map_revision}`;
      outline([map.origin_x, map.origin_y, map.width, map.height], label, "#8fd3ff", false);
    }
    context.setLineDash([4 * ratio, 4 * ratio]);
    for (const { kind, name, world_tile_x, world_tile_y, width, height } of this.#objectsIn(visible)) {
      if (kind === "area" || kind === "door" || kind === "portal") {
        outline([world_tile_x, world_tile_y, width, height], `${kind} ${name}`, "#ffb3dc", true);
      }
    }
    context.setLineDash([]);
  }
}
