// What the page tells the player, in a player's words.
import { byId } from "./dom.js";

const NOTICE_MS = 4000;

/** @type {Record<string, string>} Any other code comes with a message that names its cause. */
const SENTENCES = {
  unreachable: "The server is not answering.",
  bad_answer: "The server is not answering.",
  unavailable: "The world is not available just now.",
  wrong_server: "The world is moving to another server.",
  rate_limited: "Too much at once. Wait a moment.",
  outbox_full: "Too much at once. Wait a moment.",
  too_large: "That is too long to send.",
  invalid_json: "That holds a character that cannot be sent.",
  token_expired: "You were away too long, and have been signed out.",
  token_replaced: "This character has joined from somewhere else.",
  token_revoked: "You have been signed out.",
  unauthorized: "The server does not know this sign-in.",
  wrong_world: "You have just left that world.",
  conflict: "You cannot get there.",
  not_found: "That is no longer there.",
  cooling_down: "Not ready yet.",
  muted: "You are muted.",
  failed: "The game could not do that.",
  result_missed: "The game's answer did not arrive.",
};

/** The error's own message, for an operator. @param {any} error */
export function errorSentence(error) {
  const text = String(error?.message ?? error);
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.!?…]$/.test(text) ? "" : "."}`;
}

/** @param {any} error */
export function explain(error) {
  const isGames = error?.refused && error.code !== "failed";
  return !isGames && Object.hasOwn(SENTENCES, error?.code) ? SENTENCES[error.code] : errorSentence(error);
}

let lastingText = "";
let timer = 0;

/** @param {string} text @param {string} kind */
function show(text, kind) {
  clearTimeout(timer);
  Object.assign(byId("notice"), { textContent: text, hidden: !text }).dataset.kind = kind;
}

/** Shows a text for a few seconds. @param {string} text @param {"news" | "error"} [kind] */
export function notify(text, kind = "news") {
  show(text, kind);
  timer = setTimeout(() => show(lastingText, "news"), NOTICE_MS + 20 * text.length);
}

/** Shows a text until the next such call. @param {string} text Empty to take it away. */
export function notifyLasting(text) {
  if (text !== lastingText) show((lastingText = text), "news");
}

/** @param {any} error */
export function showError(error) {
  if (error?.code !== "closed") notify(explain(error), "error");
}
