// The one kind of error that the client throws for a failure of the server or the network.

export class WaystoneError extends Error {
  /**
   * @param {string} code The server's, the game's, or "unreachable", "bad_answer", "closed", "outbox_full" or
   *   "result_missed".
   * @param {string} message
   * @param {{status?: number, url?: string, retryAfter?: number, refused?: boolean}} [details]
   */
  constructor(code, message, { status = 0, url, retryAfter = 0, refused = false } = {}) {
    super(message);
    this.name = "WaystoneError";
    this.code = code;
    this.status = status;
    this.url = url;
    /** In seconds. */
    this.retryAfter = retryAfter;
    /** It is an action's result: the game's handler refused, or failed. */
    this.refused = refused;
  }

  /** Whether trying again may help. */
  get passing() {
    const codes = ["unreachable", "bad_answer", "unavailable", "rate_limited", "wrong_server"];
    return !this.refused && codes.includes(this.code);
  }
}
