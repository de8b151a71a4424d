// Small helpers for the document. Text from the server only ever becomes a text node.

export const SERVER_URL = new URL(".", location.href).href;

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} id @param {new () => T} [type] @returns {T}
 */
export function byId(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new TypeError(`the page has no fitting #${id}`);
  return /** @type {T} */ (/** @type {unknown} */ (found));
}

/** @template {keyof HTMLElementTagNameMap} K @param {K} tag @param {(string | Node)[]} children */
export function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Fills a <dl>. @param {string} id @param {[string, unknown][]} entries */
export function fillDefinitionList(id, entries) {
  const items = entries.flatMap(([name, value]) => [element("dt", name), element("dd", String(value))]);
  const list = byId(id);
  // Left alone when nothing changed, so that its text can be selected.
  if (list.textContent !== items.map((item) => item.textContent).join("")) list.replaceChildren(...items);
}

/** After a click with the mouse it gives the keys back to the game. @param {(string | Node)[]} children @param {() => void} press */
export function button(children, press) {
  const made = Object.assign(element("button", ...children), { type: "button" });
  made.addEventListener("click", ({ detail }) => {
    if (detail > 0) made.blur();
    press();
  });
  return made;
}

/** @param {string} className @param {(string | Node)[]} children */
export const span = (className, ...children) => Object.assign(element("span", ...children), { className });

/** @param {number} width @param {number} height @param {CanvasRenderingContext2DSettings} [settings] */
export function newCanvas(width, height, settings) {
  const canvas = Object.assign(element("canvas"), { width: Math.ceil(width), height: Math.ceil(height) });
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", settings));
}

/** Gives a canvas as many pixels as it covers. @param {HTMLCanvasElement} canvas @returns {number} Per CSS pixel. */
export function fitCanvas(canvas) {
  const ratio = Math.min(2, devicePixelRatio);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * ratio) || 1);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return ratio;
}
