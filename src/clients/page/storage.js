// What the browser remembers: the guests that were played in it, and each tab's character.
import { SERVER_URL } from "./dom.js";

/** @typedef {{token: string, id: string, name: string, home: string, world: string}} Guest Home is where it began. */

const MAX_GUESTS = 50;

/** A browser may forbid storage. The page then remembers until it is closed. @param {() => Storage} storage */
function openStore(storage) {
  const held = new Map();
  return {
    /** @param {string} name @returns {any} */
    get(name) {
      try {
        return JSON.parse(storage().getItem(SERVER_URL + name) ?? "null") ?? held.get(name);
      } catch {
        return held.get(name);
      }
    },
    /** @param {string} name @param {unknown} value */
    set(name, value) {
      try {
        storage().setItem(SERVER_URL + name, JSON.stringify(value));
      } catch {
        held.set(name, value);
      }
    },
  };
}

export const tabStore = openStore(() => sessionStorage);
const browserStore = openStore(() => localStorage);

/** @returns {Guest[]} The one that was played last comes first. */
export const savedGuests = () => browserStore.get("guests") ?? [];

/** @param {string} token */
const allBut = (token) => savedGuests().filter((guest) => guest.token !== token);

/** @param {Guest} guest */
export const saveGuest = (guest) => browserStore.set("guests", [guest, ...allBut(guest.token)].slice(0, MAX_GUESTS));

/** @param {string} token */
export const forgetGuest = (token) => browserStore.set("guests", allBut(token));

/** Tells other tabs that this one plays the guest. Browsers have locks only on HTTPS and localhost. @param {Guest} guest @param {AbortSignal} signal */
export function claimGuest({ id }, signal) {
  const untilAborted = new Promise((resolve) => signal.addEventListener("abort", resolve));
  void navigator.locks?.request(id, { mode: "shared" }, () => untilAborted).catch(() => {});
}

/** The saved guests that no tab is playing. */
export async function idleGuests() {
  const locks = await navigator.locks?.query().catch(() => undefined);
  return savedGuests().filter(({ id }) => !locks?.held?.some(({ name }) => name === id));
}
