// Where everyone was: positions_at for one moment, run forward by the steps that followed it.

/**
 * @typedef {{character_id: string, display_name: string, world_tile_x: number, world_tile_y: number}} Position
 * @typedef {Position & {committed_at: number}} Step
 * @typedef {(name: string, fields: object) => Promise<any[]>} Query Calls a SQL function on the world.
 */

const STRETCH_SECONDS = 30;
const MOST_STEPS = 20000;

export class Replay {
  /** @type {{from: number, to: number, start: Position[], steps: Step[]} | null} */
  #stretch = null;
  #loading = false;
  #query;
  #report;
  #now;

  /** @param {Query} query @param {() => number} now Server time. @param {(error: unknown) => void} report */
  constructor(query, now, report) {
    this.#now = now;
    this.#query = query;
    this.#report = report;
  }

  /** @param {number} time Unix seconds. @returns {Position[] | null} Null while that moment is being fetched. */
  at(time) {
    const stretch = this.#stretch;
    if (!stretch || time < stretch.from || time > stretch.to) {
      if (!this.#loading) void this.#load(time);
      return null;
    }
    const positions = new Map(stretch.start.map((position) => [position.character_id, position]));
    for (const step of stretch.steps) {
      if (step.committed_at > time) break;
      const display_name = positions.get(step.character_id)?.display_name ?? "";
      positions.set(step.character_id, { ...step, display_name });
    }
    return [...positions.values()];
  }

  /** @param {number} from */
  async #load(from) {
    this.#loading = true;
    try {
      const to = Math.max(from, Math.min(from + STRETCH_SECONDS, this.#now()));
      const [start, steps] = await Promise.all([
        this.#query("positions_at", { time: from }),
        this.#query("steps_between", { from, to, max_count: MOST_STEPS }),
      ]);
      this.#stretch = { from, to: steps.length < MOST_STEPS ? to : steps.at(-1).committed_at, start, steps };
    } catch (error) {
      this.#report(error);
      this.#stretch = { from, to: from + 1, start: [], steps: [] };
    }
    this.#loading = false;
  }
}
