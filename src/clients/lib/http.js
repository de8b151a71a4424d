// Single HTTP requests, and logging in.
import { WaystoneError } from "./errors.js";

/** @import { RequestOptions } from "./types.js" */

export const ANSWER_SECONDS = 10;

/**
 * Sends one request, and throws any failure as a WaystoneError.
 * @param {string} url @param {string} path @param {RequestOptions} [options] @returns {Promise<any>}
 */
export async function request(url, path, options = {}) {
  const {
    secret,
    body,
    headers,
    as = "json",
    seconds = ANSWER_SECONDS,
    firstByteSeconds = seconds,
    keepalive,
    signal,
  } = options;
  const controller = new AbortController();
  const abort = () => controller.abort();
  const timer = setTimeout(abort, seconds * 1000);
  const firstByteTimer = setTimeout(abort, firstByteSeconds * 1000);
  signal?.addEventListener("abort", abort);
  try {
    signal?.throwIfAborted();
    const response = await fetch(url.replace(/\/+$/, "") + path, {
      method: body === undefined ? "GET" : "POST",
      headers: secret ? { ...headers, Authorization: `Bearer ${secret}` } : headers,
      body: body === undefined ? undefined : JSON.stringify(body),
      keepalive,
      signal: controller.signal,
    });
    clearTimeout(firstByteTimer);
    if (!response.ok) throw await errorFromResponse(response);
    return await response[as]();
  } catch (error) {
    if (error instanceof WaystoneError) throw error;
    if (error instanceof SyntaxError) throw new WaystoneError("bad_answer", `${url} did not answer with JSON`);
    const cause = controller.signal.aborted ? "no answer in time" : /** @type {Error} */ (error).message;
    throw new WaystoneError("unreachable", `could not reach ${url}: ${cause}`);
  } finally {
    clearTimeout(timer);
    clearTimeout(firstByteTimer);
    signal?.removeEventListener("abort", abort);
  }
}

/** @param {Response} response */
async function errorFromResponse(response) {
  const { status } = response;
  const error = (await response.json().catch(() => null))?.error;
  const retryAfter = error?.retry_after_ms / 1000 || Number(response.headers.get("Retry-After")) || 0;
  if (typeof error?.code !== "string") {
    if (status === 413) return new WaystoneError("too_large", "a proxy refused the request as too large", { status });
    return new WaystoneError("bad_answer", `something other than Waystone answered ${status}`, { status });
  }
  return new WaystoneError(error.code, error.message, { status, url: error.url, retryAfter });
}

/**
 * Logs in as a new guest, as the character that a JWT names or, on a trusted machine, as any character.
 * @param {string} url
 * @param {{world?: string, display_name?: string, character_id?: string, world_tile_x?: number,
 *   world_tile_y?: number}} [fields]
 * @param {string} [secret] The JWT, or the admin key.
 * @returns {Promise<{token: string, character_id: string, world: string, url: string}>}
 */
export function login(url, fields = {}, secret = undefined) {
  return request(url, "/v1/login", { body: fields, secret });
}
