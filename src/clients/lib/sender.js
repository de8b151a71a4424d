// Sends what the outbox holds, by socket or over HTTP, and backs off after a failure.
import { WaystoneError } from "./errors.js";
import { ANSWER_SECONDS } from "./http.js";
import { backOffSeconds, sleep } from "./retry.js";

/** @import { Outbox, PendingMessage } from "./outbox.js" */
/** @import { Socket } from "./socket.js" */
/** @import { Message } from "./types.js" */

const TARGETED_ACTION_SECONDS = 600;

export class Sender {
  #outbox;
  #route;
  #postMessage;
  #closing;
  #failures = 0;
  #pauses = 0;

  /**
   * @param {Outbox} outbox
   * @param {() => Socket | "http" | null} route How a message can be sent now.
   * @param {(message: PendingMessage["message"], seconds: number) => Promise<Message>} postMessage
   * @param {AbortSignal} closing
   */
  constructor(outbox, route, postMessage, closing) {
    this.#outbox = outbox;
    this.#route = route;
    this.#postMessage = postMessage;
    this.#closing = closing;
  }

  flush() {
    const route = this.#route();
    if (!route || this.#pauses > 0) return;
    while (route !== "http" && this.#outbox.next && !this.#outbox.next.needsHttp) {
      route.send(this.#outbox.take()?.message);
    }
    const pending = this.#outbox.take();
    if (pending) void this.#pause(this.#post(pending));
  }

  /** @param {PendingMessage} pending @param {Message | WaystoneError} outcome */
  settle(pending, outcome) {
    this.#outbox.settle(pending, outcome);
    if (outcome instanceof WaystoneError && this.#outbox.unanswered.includes(pending)) {
      void this.#pause(sleep(outcome.retryAfter + backOffSeconds(this.#failures++), this.#closing));
    } else {
      this.#failures = 0;
      this.flush();
    }
  }

  /**
   * Queues again what the socket has not answered.
   * @param {boolean} needsHttp One of them was refused. Over HTTP, each gets an answer that is surely its own.
   */
  takeBackSent(needsHttp) {
    const lost = new WaystoneError("unreachable", "the connection was lost");
    for (const pending of this.#outbox.unanswered) {
      if (!pending.inFlight || pending.needsHttp) continue;
      pending.needsHttp = needsHttp;
      this.#outbox.settle(pending, lost);
    }
  }

  /** @param {Promise<unknown>} until */
  async #pause(until) {
    this.#pauses++;
    await until;
    this.#pauses--;
    this.flush();
  }

  /** Ends when the next message may follow. @param {PendingMessage} pending */
  async #post(pending) {
    const { message } = pending;
    // Such an action is answered only after its walk, which the player must be able to cancel.
    const walks = message.type === "action" && message.payload?.target;
    const settled = this.#postMessage(message, walks ? TARGETED_ACTION_SECONDS : ANSWER_SECONDS)
      .catch((error) => error)
      .then((outcome) => this.settle(pending, outcome));
    await (walks ? Promise.race([settled, sleep(0.5, this.#closing)]) : settled);
  }
}
