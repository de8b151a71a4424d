// Doors, portals and closed areas, which are drawn in world tiles, and the demo's birds.
import { covers } from "./things.js";

/**
 * @typedef {import("./waystone.js").MapObject} MapObject
 * @typedef {{Id: number, At: [number, number], Back: boolean}} Bird
 */

const BIRD_DELAY_SECONDS = 0.15; // A send and a half, so that there is nearly always a later state to fly towards.

/** @param {CanvasRenderingContext2D} context @param {boolean} closed */
function drawDoor(context, closed) {
  context.fillStyle = "#4a2f1f";
  context.fillRect(0, 0, 2 / 16, 1);
  context.fillRect(14 / 16, 0, 2 / 16, 1);
  if (!closed) return;
  context.fillRect(0, 1 / 16, 1, 15 / 16);
  context.fillStyle = "#a86f3d";
  for (const left of [2, 6.25, 10.5]) context.fillRect(left / 16, 2 / 16, 3.5 / 16, 13 / 16);
  context.fillStyle = "#ffc857";
  context.fillRect(5.5 / 16, 6 / 16, 5 / 16, 5 / 16);
  context.fillStyle = "#241a02";
  context.fillRect(7.5 / 16, 7.5 / 16, 1 / 16, 2 / 16);
}

/** @param {CanvasRenderingContext2D} context @param {number} time */
function drawPortal(context, time) {
  context.fillStyle = "#7b5cff50";
  context.beginPath();
  context.arc(0.5, 0.5, 0.44, 0, 2 * Math.PI);
  context.fill();
  context.lineWidth = 1 / 16;
  for (const ring of [0, 1, 2]) {
    const age = (time / 2 + ring / 3) % 1;
    context.strokeStyle = `rgb(205 240 255 / ${Math.sin(age * Math.PI)})`;
    context.beginPath();
    context.arc(0.5, 0.5, 0.46 * (1 - age), 0, 2 * Math.PI);
    context.stroke();
  }
}

/**
 * @param {CanvasRenderingContext2D} context @param {MapObject} object @param {import("./art.js").Rect} visible
 * @param {boolean} closed @param {number} time
 */
export function drawObject(context, object, visible, closed, time) {
  const { kind, world_tile_x: left, world_tile_y: top, width, height } = object;
  if (kind !== "door" && kind !== "portal" && !(kind === "area" && closed)) return;
  for (let y = Math.max(top, visible.y); y < Math.min(top + height, visible.y + visible.height); y++) {
    for (let x = Math.max(left, visible.x); x < Math.min(left + width, visible.x + visible.width); x++) {
      if (!covers(object, x, y)) continue;
      context.translate(x - visible.x, y - visible.y);
      context.fillStyle = "#ef646140";
      if (kind === "door") drawDoor(context, closed);
      else if (kind === "portal") drawPortal(context, time);
      else context.fillRect(0, 0, 1, 1);
      context.translate(visible.x - x, visible.y - y);
    }
  }
}

/** The stream `birds`, drawn between its last states. */
export class Flock {
  /** @type {{birds: Bird[], time: number}[]} */
  #states = [];

  /** @param {unknown} state @param {number} time */
  addState(state, time) {
    if (!Array.isArray(state)) this.#states = [];
    else this.#states = [...this.#states.slice(-5), { birds: state.filter((bird) => Array.isArray(bird?.At)), time }];
  }

  /** @param {number} time @returns {Bird[]} */
  at(time) {
    const drawn = time - BIRD_DELAY_SECONDS;
    const index = this.#states.findLastIndex((state) => state.time <= drawn);
    const [from, to] = [this.#states[index], this.#states[index + 1]];
    if (!from || !to) return (from ?? to)?.birds ?? [];
    const part = (drawn - from.time) / (to.time - from.time);
    return to.birds.map((bird) => {
      const [x, y] = (from.birds.find((earlier) => earlier.Id === bird.Id) ?? bird).At;
      return { ...bird, At: [x + (bird.At[0] - x) * part, y + (bird.At[1] - y) * part] };
    });
  }
}
