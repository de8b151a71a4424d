// Estimates the server's time from the batches that arrive.

const localTime = () => performance.now() / 1000;

/** Server time. The batch that was least delayed gives the best estimate, so the highest recent one is kept. */
export class ServerClock {
  #current = -Infinity;
  #earlier = -Infinity;
  #since = -Infinity;

  /** @param {number} serverTime */
  addSample(serverTime) {
    const now = localTime();
    if (now - this.#since > 15) [this.#earlier, this.#current, this.#since] = [this.#current, -Infinity, now];
    this.#current = Math.max(this.#current, serverTime - now);
  }

  now() {
    return this.#since === -Infinity ? Date.now() / 1000 : localTime() + Math.max(this.#current, this.#earlier);
  }
}
