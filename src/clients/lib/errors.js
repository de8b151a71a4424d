// The one kind of error that the client throws for a failure of the server or the network.

export class WaystoneError extends Error {
  /**
   * @param {string} code The server's, or "unreachable", "bad_answer", "closed" or "outbox_full".
   * @param {string} message
   * @param {{status?: number, url?: string, retryAfter?: number}} [details]
   */
  constructor(code, message, { status = 0, url, retryAfter = 0 } = {}) {
    super(message);
    this.name = "WaystoneError";
    this.code = code;
    this.status = status;
    this.url = url;
    this.retryAfter = retryAfter;
  }

  /** Whether trying again may help. */
  get passing() {
    return ["unreachable", "bad_answer", "unavailable", "rate_limited", "wrong_server"].includes(this.code);
  }
}
