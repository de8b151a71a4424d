// The WebSocket transport.
import { decodeBatch } from "./binary_batch.js";
import { WaystoneError } from "./errors.js";

/** @import { ServerClock } from "./server_clock.js" */
/** @import { Batch } from "./types.js" */

const CLOSE_TOO_LARGE = 1009;

/** A WebSocket that is read frame by frame, with parts joined and a close turned into an error. */
export class Socket {
  opened = false;
  /** The other end closed it because of a message's size. */
  refusedMessage = false;
  /** @type {(Batch | ArrayBuffer | WaystoneError)[]} */
  #inbox = [];
  #wake = () => {};
  #parts = "";
  #socket;

  /** @param {typeof WebSocket} Type @param {string} url @param {ServerClock} clock @param {() => void} onOpen */
  constructor(Type, url, clock, onOpen) {
    const socket = (this.#socket = new Type(url));
    socket.binaryType = "arraybuffer";
    socket.onerror = () => this.close(); // Node's sockets may fail with no close event.
    socket.onopen = () => {
      this.opened = true;
      onOpen();
    };
    socket.onclose = ({ code, reason }) => {
      if (code === CLOSE_TOO_LARGE) this.refusedMessage = true;
      if (code < 4000) return this.close();
      this.#push(new WaystoneError(reason, `the server closed the socket: ${reason}`, { status: code - 4000 }));
    };
    socket.onmessage = ({ data }) => {
      try {
        const frame = this.#decode(data);
        if (frame && !(frame instanceof ArrayBuffer)) clock.addSample(frame.server_time);
        if (frame) this.#push(frame);
      } catch (error) {
        this.#push(new WaystoneError("bad_answer", `could not read a frame: ${/** @type {Error} */ (error).message}`));
      }
    };
  }

  /** @param {string | ArrayBuffer} data @returns {Batch | ArrayBuffer | null} */
  #decode(data) {
    if (typeof data !== "string") return new DataView(data).getUint8(0) === 255 ? decodeBatch(data) : data;
    const frame = JSON.parse(data);
    if (frame.part === undefined) return frame;
    const text = this.#parts + frame.part;
    this.#parts = frame.more ? text : "";
    return frame.more ? null : JSON.parse(text);
  }

  /** @param {Batch | ArrayBuffer | WaystoneError} item */
  #push(item) {
    this.#inbox.push(item);
    this.#wake();
  }

  /** @param {number} seconds @returns {Promise<Batch | ArrayBuffer | undefined>} Undefined after that long a silence. */
  async next(seconds) {
    if (this.#inbox.length === 0) {
      let timer;
      await new Promise((resolve) => {
        this.#wake = () => resolve(null);
        timer = setTimeout(this.#wake, seconds * 1000);
      });
      clearTimeout(timer);
    }
    const item = this.#inbox.shift();
    if (item instanceof WaystoneError) throw item;
    return item;
  }

  /** @param {unknown} message */
  send(message) {
    this.#socket.send(JSON.stringify(message));
  }

  close() {
    const socket = this.#socket;
    socket.onopen = socket.onmessage = socket.onclose = null;
    socket.onerror = () => {};
    socket.close();
    this.#push(new WaystoneError("unreachable", "the connection was lost"));
  }
}
