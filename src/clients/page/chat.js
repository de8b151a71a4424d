// The chat box and its log.
import { byId, element } from "./dom.js";
import { textOf } from "./looks.js";
import { notify, showError } from "./notices.js";
import { colorOf } from "./sprites.js";

const MAX_LINES = 200;
const MAX_CHAT_BYTES = 1000;
const MAX_JSON_LENGTH = 300;
const QUIET_MS = 20000;

let quietTimer = 0;

/** @param {string} text @param {string} [speaker] None for the game. @param {string} [color] */
export function addToLog(text, speaker, color = "") {
  const log = byId("chat-log");
  const isAtEnd = log.scrollTop + log.clientHeight >= log.scrollHeight - 8;
  const line = log.appendChild(element("li", text));
  if (speaker === undefined) line.className = "game";
  else line.insertBefore(element("b", speaker), line.firstChild).style.color = color;
  while (log.children.length > MAX_LINES) log.firstElementChild?.remove();
  log.classList.remove("quiet");
  if (isAtEnd) log.scrollTop = log.scrollHeight;
  clearTimeout(quietTimer);
  quietTimer = setTimeout(() => log.classList.add("quiet"), QUIET_MS);
}

/** @param {import("./waystone.js").Client} client @param {AbortSignal} signal */
export function useChat(client, signal) {
  const [box, log] = [byId("chat-text", HTMLInputElement), byId("chat-log")];
  client.on("chat", ({ character_id, display_name, text }) => addToLog(text, display_name, colorOf(character_id)));
  client.on("game_message", (data) => {
    addToLog(textOf(data?.text ?? data) || JSON.stringify(data).slice(0, MAX_JSON_LENGTH));
  });

  /** @param {Event} event */
  function say(event) {
    event.preventDefault();
    const text = box.value.trim();
    if (new TextEncoder().encode(text).length > MAX_CHAT_BYTES) return notify("That is too long to send.", "error");
    box.value = "";
    /** @type {HTMLElement} */ (document.activeElement).blur();
    log.scrollTop = log.scrollHeight;
    if (!text) return;
    client.say(text).catch((error) => {
      box.value ||= text;
      if (error.code === "forbidden") notify("Chat is off in this world.", "error");
      else showError(error);
    });
  }

  /** @param {KeyboardEvent} event */
  function moveFocus(event) {
    if (event.key === "Escape") box.blur();
    if (event.key !== "Enter" || event.target !== document.body) return;
    event.preventDefault();
    box.focus();
  }

  // The log is taller while the box has the focus.
  box.addEventListener("blur", (event) => event.relatedTarget !== log && (log.scrollTop = log.scrollHeight), {
    signal,
  });
  byId("chat-form").addEventListener("submit", say, { signal });
  addEventListener("keydown", moveFocus, { signal });
}
