// Matches the results of actions to those who wait for them. A result may come before its action's answer, or twice.
import { WaystoneError } from "./errors.js";

/** @import { ActionResult } from "./types.js" */

const REMEMBERED_RESULTS = 4096;
/** The server repeats a result for 60 seconds, so one that takes much longer was missed. */
const RESULT_SECONDS = 90;

export class ActionResults {
  /** @type {Map<number, ActionResult>} */
  #received = new Map();
  /** @type {Map<number, (outcome: ActionResult | WaystoneError) => void>} */
  #waiting = new Map();

  /** @param {ActionResult} result @returns {boolean} Whether it is new. */
  add(result) {
    const { sequence } = result;
    if (sequence === null) return true;
    if (this.#received.has(sequence)) return false;
    this.#received.set(sequence, result);
    for (const oldest of this.#received.keys()) {
      if (this.#received.size <= REMEMBERED_RESULTS) break;
      this.#received.delete(oldest);
    }
    this.#waiting.get(sequence)?.(result);
    return true;
  }

  /** @param {number} sequence @returns {Promise<any>} What the handler returned. */
  waitFor(sequence) {
    return new Promise((resolve, reject) => {
      /** @param {ActionResult | WaystoneError} outcome */
      const settle = (outcome) => {
        clearTimeout(timer);
        this.#waiting.delete(sequence);
        if (outcome instanceof WaystoneError) reject(outcome);
        else if (outcome.error) reject(new WaystoneError(outcome.error.code, outcome.error.message, { refused: true }));
        else resolve(outcome.result);
      };
      const cause = `the action was committed, but its result did not arrive within ${RESULT_SECONDS} seconds`;
      const timer = setTimeout(() => settle(new WaystoneError("result_missed", cause)), RESULT_SECONDS * 1000);
      this.#waiting.set(sequence, settle);
      const received = this.#received.get(sequence);
      if (received) settle(received);
    });
  }

  /** @param {WaystoneError} error */
  rejectAll(error) {
    for (const settle of this.#waiting.values()) settle(error);
  }
}
