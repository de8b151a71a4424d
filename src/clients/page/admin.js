// Requests with the admin key.
import { SERVER_URL } from "./dom.js";
import { request } from "./waystone.js";

/** @param {string} key @returns {import("./waystone.js").Fetcher} It follows a 421. */
export const withKey = (key) => (path, options) => {
  // Such a key would make fetch throw, which reads as a server that is down.
  if (!/^[ -~]+$/.test(key)) return Promise.reject(Object.assign(new Error("that is not a key"), { status: 401 }));
  const send = (/** @type {string} */ url) => request(url, path, { secret: key, ...options });
  return send(SERVER_URL).catch((error) => (error.status === 421 ? send(error.url) : Promise.reject(error)));
};

export const WRONG_KEY = "That is not this server's admin key.";
