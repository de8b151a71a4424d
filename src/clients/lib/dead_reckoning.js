// Works out where to draw a body between its movement records.
import { advance } from "./free_motion.js";
import { advanceOnTiles } from "./tile_motion.js";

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

  /** @type {{x: number, y: number, ticks: number} | undefined} Where a slow step began, and how long it takes. */
  #slowStep;
  #tiles;

  /**
   * @param {number[]} record @param {number} tick @param {World} world
   * @param {{speed: number, movement: string}} body
   */
  constructor([, x, y, d], tick, world, { speed, movement }) {
    this.x = x;
    this.y = y;
    this.d = d;
    this.tick = tick;
    this.world = world;
    this.speed = speed;
    this.#tiles = {
      isSolid: (/** @type {number} */ x, /** @type {number} */ y) => world.isSolid(x, y, movement),
      costAt: (/** @type {number} */ x, /** @type {number} */ y) => world.costAt(x, y, movement),
    };
  }

  get #isStill() {
    return (this.d & 60) === 20;
  }

  /** In a tile world, a body that needs several ticks for a step has a still record after each. @param {Trajectory} earlier */
  continueFrom(earlier) {
    const { free_motion, terrains } = this.world.description;
    if (free_motion || !this.#isStill) return;
    const ticks = ((terrains && this.#tiles.costAt(this.x, this.y)) ?? 1) / this.speed;
    const [x, y] = earlier.at(this.tick - 1);
    if (ticks > 1 && Math.hypot(this.x + 0.5 - x, this.y + 0.5 - y) < 2) this.#slowStep = { x, y, ticks };
  }

  /** @param {number} tick @returns {number[]} x and y in world tiles. */
  at(tick) {
    const { x, y, d, world, speed } = this;
    const { free_motion: motion, tick_ms, terrains } = world.description;
    const age = Math.max(0, tick - this.tick);
    if (this.#slowStep) {
      const left = Math.max(0, 1 - (age + 1) / this.#slowStep.ticks);
      return [x + 0.5 + (this.#slowStep.x - x - 0.5) * left, y + 0.5 + (this.#slowStep.y - y - 0.5) * left];
    }
    // This needs no map, and a record comes wherever it would be wrong.
    if (!motion && speed === 1 && !terrains) {
      return [x + 0.5 + age * (((d >> 2) & 3) - 1), y + 0.5 + age * (((d >> 4) & 3) - 1)];
    }
    if (this.#tilesVersion !== world.tilesVersion) this.#path = [motion ? [x * 1000, y * 1000] : [x, y]];
    this.#tilesVersion = world.tilesVersion;
    const path = this.#path;
    const index = this.#isStill ? 0 : motion ? Math.min(age, Math.ceil(RECORD_LIFE_MS / tick_ms)) : age;
    while (path.length <= index) {
      const last = path[path.length - 1];
      path.push(motion ? advance(last, d, motion, this.#tiles, speed) : advanceOnTiles(last, d, this.#tiles, speed));
    }
    const [atX, atY] = path[index];
    return motion ? [atX / (motion.tile_px * 1000), atY / (motion.tile_px * 1000)] : [atX + 0.5, atY + 0.5];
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
    const tilePx = trajectory.world.description.free_motion?.tile_px ?? TILE_WORLD_PX;
    const snapDistance = (SNAP_PX * Math.max(1, trajectory.speed)) / tilePx;
    if (!snap && trajectories.length > 0) trajectory.continueFrom(trajectories[trajectories.length - 1]);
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
