// The chat box and its log.
import { byId, element } from "./dom.js";
import { colorOf } from "./sprites.js";

const MAX_LINES = 6;
const LINE_MS = 30000;

/** @param {string} speaker @param {string} color @param {string} text */
function addLine(speaker, color, text) {
  const log = byId("chat-log");
  const name = element("b", speaker);
  name.style.color = color;
  const line = log.appendChild(element("li", name, text));
  while (log.children.length > MAX_LINES) log.firstElementChild?.remove();
  setTimeout(() => line.remove(), LINE_MS);
}

/**
 * @param {import("./waystone.js").Client} client @param {(error: unknown) => void} showError
 * @param {AbortSignal} signal
 */
export function useChat(client, showError, signal) {
  const box = byId("chat-text", HTMLInputElement);
  client.on("chat", ({ character_id, display_name, text }) => addLine(display_name, colorOf(character_id), text));
  client.on("game_message", (data) => {
    const text = data?.text ?? data;
    addLine("Game", "#a5e8d0", (typeof text === "string" ? text : JSON.stringify(data)).slice(0, 300));
  });

  /** @param {Event} event */
  function say(event) {
    event.preventDefault();
    const text = box.value.trim();
    box.value = "";
    box.blur();
    if (!text) return;
    client.say(text).catch((error) => {
      box.value ||= text;
      showError(error);
    });
  }

  /** @param {KeyboardEvent} event */
  function moveFocus(event) {
    if (event.key === "Escape") box.blur();
    if (event.key !== "Enter" || event.target !== document.body) return;
    event.preventDefault();
    box.focus();
  }

  byId("chat-form").addEventListener("submit", say, { signal });
  addEventListener("keydown", moveFocus, { signal });
}
