// Works out where to draw a body between its movement records.
import { advance } from "./free_motion.js";

/** @import { Facing, Pose } from "./types.js" */
/** @import { World } from "./world.js" */

/** @type {Facing[]} */
export const FACINGS = ["south", "west", "east", "north"];
const BLEND_SECONDS = 0.08;
const SNAP_PX = 24;
const TILE_WORLD_PX = 16; // A tile world has no pixels, so SNAP_PX is taken against this.
const RECORD_LIFE_MS = 2500; // A free mover's record is renewed each second, unless its world is paused.

/** Where one record puts its body at the record's tick and at each later one. */
export class Trajectory {
  /** @type {number[][]} */
  #path = [];
  #tilesVersion = -1;

  /** @param {number[]} record @param {number} tick @param {World} world */
  constructor([, x, y, d], tick, world) {
    this.x = x;
    this.y = y;
    this.d = d;
    this.tick = tick;
    this.world = world;
  }

  /** @param {number} tick @returns {number[]} x and y in world tiles. */
  at(tick) {
    const { x, y, d, world } = this;
    const { free_motion: motion, tick_ms } = world.description;
    const age = Math.max(0, tick - this.tick);
    if (!motion) return [x + 0.5 + age * (((d >> 2) & 3) - 1), y + 0.5 + age * (((d >> 4) & 3) - 1)];
    if (this.#tilesVersion !== world.tilesVersion) this.#path = [[x * 1000, y * 1000]];
    this.#tilesVersion = world.tilesVersion;
    const path = this.#path;
    const index = (d & 60) === 20 ? 0 : Math.min(age, Math.ceil(RECORD_LIFE_MS / tick_ms));
    while (path.length <= index) path.push(advance(path[path.length - 1], d, motion, world));
    return [path[index][0] / (motion.tile_px * 1000), path[index][1] / (motion.tile_px * 1000)];
  }
}

/** Follows one body's records, and blends each into the next. */
export class DeadReckoning {
  /** @type {Trajectory[]} Oldest first. The tick being drawn may still lie on an earlier one. */
  #trajectories = [];
  /** @type {{x: number, y: number, time: number}[]} Each fades by itself, so a later record prolongs none. */
  #corrections = [];
  /** @type {{whole: number, next: Trajectory, tilesVersion: number, from: number[], to: number[]} | undefined} */
  #lastDrawn;

  /**
   * @param {Trajectory} trajectory @param {number} tick The one being drawn.
   * @param {number} time @param {boolean} snap
   */
  add(trajectory, tick, time, snap) {
    const trajectories = this.#trajectories;
    const snapDistance = SNAP_PX / (trajectory.world.description.free_motion?.tile_px ?? TILE_WORLD_PX);
    // Blending runs both trajectories up to now, which would slow a client that has fallen behind still further.
    const isStale = (tick - trajectory.tick) * trajectory.world.description.tick_ms > 500;
    const expected = snap || isStale ? undefined : trajectories.at(-1)?.at(trajectory.tick);
    const [x, y] = trajectory.at(trajectory.tick);
    if (
      expected &&
      Math.hypot(expected[0] - x, expected[1] - y) <= snapDistance &&
      trajectory.tick >= trajectories[0].tick
    ) {
      const shown = this.pose(tick, Infinity);
      trajectories.push(trajectory);
      while (trajectories.length > 1 && (trajectories[1].tick <= tick || trajectories.length > 64))
        trajectories.shift();
      const target = this.pose(tick, Infinity);
      const correction = { x: shown.x - target.x, y: shown.y - target.y, time };
      this.#corrections = [...this.#corrections.filter((one) => one.time > time - BLEND_SECONDS), correction];
      if (Math.hypot(correction.x, correction.y) <= snapDistance) return;
    }
    this.#trajectories = [trajectory];
    this.#corrections = [];
  }

  /** @param {number} tick */
  #trajectoryAt(tick) {
    let index = this.#trajectories.length - 1;
    while (index > 0 && this.#trajectories[index].tick > tick) index--;
    return this.#trajectories[index];
  }

  /** @param {number} tick With a fraction. @param {number} time @returns {Pose} */
  pose(tick, time) {
    const whole = Math.floor(tick);
    const trajectory = this.#trajectoryAt(whole);
    const next = this.#trajectoryAt(whole + 1);
    const { tilesVersion } = trajectory.world;
    let span = this.#lastDrawn;
    if (span?.whole !== whole || span.next !== next || span.tilesVersion !== tilesVersion) {
      span = this.#lastDrawn = { whole, next, tilesVersion, from: trajectory.at(whole), to: next.at(whole + 1) };
    }
    const { from, to } = span;
    let x = from[0] + (to[0] - from[0]) * (tick - whole);
    let y = from[1] + (to[1] - from[1]) * (tick - whole);
    for (const correction of this.#corrections) {
      const left = Math.max(0, Math.min(1, 1 - (time - correction.time) / BLEND_SECONDS));
      x += correction.x * left;
      y += correction.y * left;
    }
    return { x, y, facing: FACINGS[trajectory.d & 3], moving: from[0] !== to[0] || from[1] !== to[1] };
  }
}
