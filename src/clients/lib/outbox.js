// Numbers the messages that the client sends, and keeps them until they are answered.
import { WaystoneError } from "./errors.js";
import { checkMessageLimits } from "./message_limits.js";

/** @import { Message } from "./types.js" */

export const MOVEMENT_TYPES = ["movement_intent", "movement_input", "stop", "follow"];
const OUTBOX_LIMIT = 256;

/**
 * @typedef {object} PendingMessage
 * @property {{type: string, payload: any, sequence?: number}} message
 * @property {boolean} inFlight
 * @property {boolean} mayBeApplied An earlier try's outcome is unknown.
 * @property {boolean} [needsHttp] A socket refused a message without saying which, and it may have been this one.
 * @property {(answer: Message | Promise<Message>) => void} resolve
 * @property {(error: WaystoneError) => void} reject
 */

/** Messages that have no answer yet. Each keeps its sequence through retries, so none is applied twice. */
export class Outbox {
  /** @type {PendingMessage[]} */
  unanswered = [];
  lastSequence = 0;
  /** @type {object | null} */
  #newestMove = null;

  /** @param {string} type @param {unknown} payload @returns {Promise<Message>} */
  add(type, payload) {
    const last = this.unanswered.at(-1);
    // Only the newest of the movement messages that are still waiting matters.
    const isStale = last && !last.inFlight && [type, last.message.type].every((one) => MOVEMENT_TYPES.includes(one));
    /** @type {Promise<Message>} */
    const answer = new Promise((resolve, reject) => {
      const message = { type, payload: JSON.parse(JSON.stringify(payload)) };
      checkMessageLimits({ ...message, sequence: this.lastSequence + this.unanswered.length + 1 });
      if (isStale) this.unanswered.pop();
      if (this.unanswered.length >= OUTBOX_LIMIT) {
        throw new WaystoneError("outbox_full", `cannot send ${type}: ${OUTBOX_LIMIT} messages are unanswered`);
      }
      this.unanswered.push({ message, inFlight: false, mayBeApplied: false, resolve, reject });
      if (MOVEMENT_TYPES.includes(type)) this.#newestMove = message;
      if (isStale) queueMicrotask(() => last.resolve(answer));
    });
    return answer;
  }

  /** The message that take would return. */
  get next() {
    return this.unanswered.find((one) => !one.inFlight);
  }

  /** Numbers the first message that waits, and marks it as sent. */
  take() {
    const pending = this.next;
    if (pending) {
      pending.inFlight = true;
      pending.message.sequence ??= ++this.lastSequence;
    }
    return pending;
  }

  /** @param {PendingMessage} pending @param {Message | WaystoneError} outcome */
  settle(pending, outcome) {
    pending.inFlight = false;
    const isStale = MOVEMENT_TYPES.includes(pending.message.type) && pending.message !== this.#newestMove;
    if (outcome instanceof WaystoneError && (outcome.passing || outcome.code === "token_expired")) {
      pending.mayBeApplied ||= outcome.code !== "rate_limited";
    } else if (
      !(outcome instanceof WaystoneError) &&
      outcome.type === "duplicate" &&
      !pending.mayBeApplied &&
      !isStale
    ) {
      // Another holder of the token, or a later message of ours, used the number.
      this.lastSequence = Math.max(this.lastSequence, outcome.payload.last_sequence);
      delete pending.message.sequence;
    } else {
      this.unanswered = this.unanswered.filter((one) => one !== pending);
      if (outcome instanceof WaystoneError) pending.reject(outcome);
      else pending.resolve(outcome);
    }
  }
}
