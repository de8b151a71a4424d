// Where everyone was: positions_at for one moment, run forward by the steps that followed it.

/**
 * @typedef {{character_id: string, display_name: string, world_tile_x: number, world_tile_y: number}} Position
 * @typedef {Position & {committed_at: number}} Step
 * @typedef {(name: string, fields: object) => Promise<any[]>} Query Calls a SQL function on the world.
 */

const RANGE_SECONDS = 30;
const MAX_STEPS = 20000;

export class Replay {
  /** @type {{from: number, to: number, start: Position[], steps: Step[]} | null} */
  #loadedRange = null;
  #loading = false;
  #query;
  #showError;
  #now;

  /** @param {Query} query @param {() => number} now Server time. @param {(error: unknown) => void} showError */
  constructor(query, now, showError) {
    this.#now = now;
    this.#query = query;
    this.#showError = showError;
  }

  /** @param {number} time Unix seconds. @returns {Position[] | null} Null while that moment is being fetched. */
  at(time) {
    const loadedRange = this.#loadedRange;
    if (!loadedRange || time < loadedRange.from || time > loadedRange.to) {
      if (!this.#loading) void this.#load(time);
      return null;
    }
    const positions = new Map(loadedRange.start.map((position) => [position.character_id, position]));
    for (const step of loadedRange.steps) {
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
      const to = Math.max(from, Math.min(from + RANGE_SECONDS, this.#now()));
      const [start, steps] = await Promise.all([
        this.#query("positions_at", { time: from }),
        this.#query("steps_between", { from, to, max_count: MAX_STEPS }),
      ]);
      this.#loadedRange = { from, to: steps.length < MAX_STEPS ? to : steps.at(-1).committed_at, start, steps };
    } catch (error) {
      this.#showError(error);
      this.#loadedRange = { from, to: from + 1, start: [], steps: [] };
    }
    this.#loading = false;
  }
}
