// The menu of a thing's offers, or of a result such as a shop's wares.
import { button, byId, element, span } from "./dom.js";

/** @typedef {{glyph: string, label: string, press: () => void}} Choice */

/** A button that the key of its number also presses. @param {Choice} choice @param {number} index */
export function choiceButton({ glyph, label, press }, index) {
  const key = index < 9 ? element("kbd", String(index + 1)) : "";
  const made = button([glyph && span("glyph", glyph), span("label", label), key], press);
  made.setAttribute("aria-label", label);
  return made;
}

/** @param {string} title @param {string} text @param {Choice[]} choices */
export function openMenu(title, text, choices) {
  byId("menu-title").textContent = title;
  byId("menu-text").textContent = text;
  byId("menu-choices").replaceChildren(...choices.map(choiceButton));
  byId("menu").hidden = false;
}

export function closeMenu() {
  byId("menu").hidden = true;
}

/** Presses a button of the open menu, or else of the player's own actions. @param {number} index */
export function pressChoice(index) {
  const buttons = byId(byId("menu").hidden ? "toolbar" : "menu-choices").querySelectorAll("button");
  buttons[index]?.click();
}

byId("menu-close").addEventListener("click", closeMenu);
