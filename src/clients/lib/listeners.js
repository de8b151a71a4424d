// A game's listeners, by the type of event.

/** @import { Events } from "./types.js" */

export class Listeners {
  /** @type {Map<string, Set<Function>>} */
  #byType = new Map();

  /** @param {keyof Events} type @param {Function} listener @returns {() => void} Removes it. */
  add(type, listener) {
    const listeners = this.#byType.get(type) ?? new Set();
    this.#byType.set(type, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /** @template {keyof Events} K @param {K} type @param {Events[K]} values */
  emit(type, ...values) {
    for (const listener of this.#byType.get(type) ?? []) {
      try {
        listener(...values);
      } catch (error) {
        // Reported as uncaught, but the rest of the batch is still applied.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
