// Brief animations: numbers that rise from a bar that changed, and an action's glyph on its way to the target.
import { lookOf } from "./looks.js";

/** @import { Point } from "./camera.js" */

const RISE_SECONDS = 1;
const THROW_SECONDS = 0.25;
const MAX_EFFECTS = 100;

export class Effects {
  /** @type {{text: string, color?: string, from: Point, to?: Point, time: number}[]} */
  active = [];
  /** @type {WeakMap<object, number | undefined>} */
  #barValues = new WeakMap();
  #client;

  /** @param {import("./waystone.js").Client} client */
  constructor(client) {
    this.#client = client;
    client.on("enter", (body) => this.#watchBar(body, () => client.poseOf(body)));
    client.on("change", (body) => this.#watchBar(body, () => client.poseOf(body)));
    client.on("prop", (prop) =>
      this.#watchBar(prop, () => ({ x: prop.world_tile_x + 0.5, y: prop.world_tile_y + 0.5 })),
    );
    client.on("world", () => (this.active = []));
  }

  /** @param {{metadata: unknown}} thing @param {() => Point} place */
  #watchBar(thing, place) {
    const [before, value] = [this.#barValues.get(thing), lookOf(thing.metadata).bars[0]?.value];
    if (before === value) return;
    this.#barValues.set(thing, value);
    if (before === undefined || value === undefined) return;
    const text = (value > before ? "+" : "−") + Number(Math.abs(value - before).toPrecision(6));
    this.#add({ text, color: value > before ? "#6fdc8c" : "#ff8a80", from: place() });
  }

  /** @param {string} glyph @param {Point} to */
  throwGlyph(glyph, to) {
    const { me } = this.#client.view;
    if (me) this.#add({ text: glyph, from: this.#client.poseOf(me), to });
  }

  /** @param {{text: string, color?: string, from: Point, to?: Point}} effect */
  #add(effect) {
    this.active = [...this.active.slice(1 - MAX_EFFECTS), { ...effect, time: this.#client.serverTime() }];
  }

  /**
   * @param {CanvasRenderingContext2D} context @param {import("./camera.js").Camera} camera
   * @param {import("./sprites.js").Sprites} sprites @param {number} time
   */
  draw(context, camera, sprites, time) {
    this.active = this.active.filter((one) => time - one.time < (one.to ? THROW_SECONDS : RISE_SECONDS));
    for (const { text, color = "", from, to, time: start } of this.active) {
      const part = Math.max(0, time - start) / (to ? THROW_SECONDS : RISE_SECONDS);
      const [a, b] = [from, to ?? from].map(({ x, y }) => camera.toCanvas(x, y));
      const lift = camera.tilePx * (to ? 0.4 * Math.sin(Math.PI * part) : 0.1 + 0.8 * Math.sqrt(part));
      const image = to ? sprites.glyph(text, 0.55).image : sprites.tag(text, color, "#10151f");
      const [x, y] = [a.x + (b.x - a.x) * part + (to ? 0 : 0.5 * camera.tilePx), a.y + (b.y - a.y) * part - lift];
      context.globalAlpha = Math.min(1, 4 * (1 - part));
      context.drawImage(image, Math.round(x - image.width / 2), Math.round(y - image.height / 2));
    }
    context.globalAlpha = 1;
  }
}
