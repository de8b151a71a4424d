// Where everyone was: positions_at for the two ends of a few seconds, and the steps between them.

/**
 * @typedef {{character_id: string, display_name: string, world_tile_x: number, world_tile_y: number,
 *   isIdle?: boolean}} Position An idle one took no step around that time, and is not present now.
 * @typedef {Position & {committed_at: number}} Step
 * @typedef {(name: string, fields: object) => Promise<any[]>} Query Calls a SQL function on the world.
 * @typedef {{from: number, to: number, start: Position[], end: Position[], steps: Step[]}} Range
 */

const RANGE_SECONDS = 5;
const MAX_STEPS = 20000;
const RETRY_MS = 1000;

export class Replay {
  /** @type {unknown} Why the last fetch failed, if it did. */
  error = null;
  /** @type {Range[]} The one being shown, and the one after it. */
  #ranges = [];
  /** @type {Set<string>} Who has taken a step since the last seek. */
  #active = new Set();
  #loading = false;
  #query;
  #now;

  /** @param {Query} query @param {() => number} now Server time. */
  constructor(query, now) {
    this.#now = now;
    this.#query = query;
  }

  /** A moment that was asked for is fetched, so that it is exact. */
  seek() {
    [this.#ranges, this.#active, this.error] = [[], new Set(), null];
  }

  /**
   * @param {number} time Unix seconds. @param {Position[]} present Who is present now. @param {boolean} isPlaying
   * @returns {Position[] | null} Null while that moment is being fetched.
   */
  at(time, present, isPlaying) {
    this.#ranges = this.#ranges.filter(({ to }, index) => time <= to && index < 2);
    const [range, next] = this.#ranges;
    if (!range || time < range.from) {
      void this.#load(time);
      return null;
    }
    if (isPlaying && !next && range.to + RANGE_SECONDS < this.#now()) void this.#load(range.to, range.end);

    const byId = (/** @type {Position[]} */ list) => new Map(list.map((one) => [one.character_id, one]));
    const [positions, staying, here] = [byId(range.start), byId(range.end), byId(present)];
    for (const step of range.steps) {
      if (step.committed_at > time) break;
      const id = step.character_id;
      const display_name = (positions.get(id) ?? staying.get(id) ?? here.get(id))?.display_name ?? id;
      positions.set(id, { ...step, display_name });
    }
    // Leaving the world is not among the steps, but it follows the last one of whoever is gone at the range's end.
    const lastSteps = new Map(range.steps.map((step) => [step.character_id, step.committed_at]));
    return [...positions.values()]
      .filter(({ character_id: id }) => staying.has(id) || time <= (lastSteps.get(id) ?? (range.from + range.to) / 2))
      .map((one) => ({ ...one, isIdle: !this.#active.has(one.character_id) && !here.has(one.character_id) }));
  }

  /** @param {number} from @param {Position[]} [known] The positions at that time. */
  async #load(from, known) {
    if (this.#loading) return;
    this.#loading = true;
    const active = this.#active;
    try {
      let to = Math.max(from, Math.min(from + RANGE_SECONDS, this.#now()));
      const [start, steps] = await Promise.all([
        known ?? this.#query("positions_at", { time: from }),
        this.#query("steps_between", { from, to, max_count: MAX_STEPS }),
      ]);
      if (steps.length >= MAX_STEPS) to = steps.at(-1).committed_at;
      const end = await this.#query("positions_at", { time: to });
      if (active === this.#active) {
        for (const step of steps) active.add(step.character_id);
        this.#ranges = [...(known ? this.#ranges : []), { from, to, start, end, steps }];
        this.error = null;
      }
    } catch (error) {
      if (active === this.#active) this.error = error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#loading = false;
  }
}
