// What no server can read. It is refused before it is sent: on a socket, the server could not say which message it was.
import { WaystoneError } from "./errors.js";

const MESSAGE_MAX_BYTES = 16384;
const MESSAGE_MAX_DEPTH = 64;

/** @param {unknown} value Plain JSON. @param {number} depth @returns {string | undefined} */
function findUnreadable(value, depth) {
  if (typeof value === "string") {
    if (value.includes("\0")) return "a NUL character";
    if (/\p{Surrogate}/u.test(value)) return "half of a surrogate pair";
  } else if (typeof value === "number") {
    // From 1e21 up, JSON.stringify writes an exponent, and the server reads a float.
    if (Math.abs(value) >= 2 ** 63 && Math.abs(value) < 1e21) return `${value}, a whole number of more than 64 bits`;
  } else if (typeof value === "object" && value !== null) {
    if (depth === MESSAGE_MAX_DEPTH) return `more than ${MESSAGE_MAX_DEPTH} levels of nesting`;
    for (const part of Object.entries(value).flat()) {
      const found = findUnreadable(part, depth + 1);
      if (found) return found;
    }
  }
  return undefined;
}

/** Throws the error that the server would answer with. @param {{type: string, payload: unknown, sequence: number}} message */
export function checkMessageLimits(message) {
  const bytes = new TextEncoder().encode(JSON.stringify(message)).length;
  if (bytes > MESSAGE_MAX_BYTES) {
    const cause = `it has ${bytes} bytes, over the limit of ${MESSAGE_MAX_BYTES}`;
    throw new WaystoneError("too_large", `cannot send ${message.type}: ${cause}`, { status: 413 });
  }
  const found = findUnreadable(message, 0);
  if (found) throw new WaystoneError("invalid_json", `cannot send ${message.type}: it holds ${found}`, { status: 400 });
}
