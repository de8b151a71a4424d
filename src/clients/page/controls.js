// Turns clicks, taps, pinches, keys and the wheel into what the player does.
import { pressChoice } from "./menu.js";
import { notify } from "./notices.js";
import { whyClosed } from "./obstacles.js";
import { DOUBLE_CLICK_MS } from "./player.js";

const DOUBLE_CLICK_PX = 12;
const PINCH_STEP = 1.3;
const BUMP_CHECK_MS = 200;

/** @type {Record<string, [number, number]>} By a key's place, so that WASD lies alike on every layout. */
const DIRECTIONS = {
  ArrowUp: [0, -1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, 1],
  ArrowRight: [1, 0],
  KeyW: [0, -1],
  KeyA: [-1, 0],
  KeyS: [0, 1],
  KeyD: [1, 0],
};

/**
 * @param {HTMLCanvasElement} canvas @param {import("./scene.js").Scene} scene
 * @param {import("./player.js").Player} player @param {AbortSignal} signal
 */
export function usePointer(canvas, scene, player, signal) {
  /** @type {Map<number, {x: number, y: number}>} */
  const fingers = new Map();
  /** How far apart two fingers were at the last step of zoom. Null unless this touch is a pinch. @type {number | null} */
  let pinchSpan = null;
  let lastClick = { x: 0, y: 0, timeStamp: -Infinity };

  /** @param {PointerEvent} event */
  function click({ x, y, timeStamp }) {
    const isDouble =
      timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MS &&
      Math.hypot(x - lastClick.x, y - lastClick.y) < DOUBLE_CLICK_PX;
    if (isDouble) return;
    lastClick = { x, y, timeStamp };
    player.click({ x, y });
  }

  /** @param {PointerEvent} event */
  function press(event) {
    if (event.pointerType === "touch") trackFinger(event);
    else if (event.button === 0) click(event);
  }

  /** @param {PointerEvent} event */
  function trackFinger({ pointerId, x, y }) {
    const [first, second] = fingers.set(pointerId, { x, y }).values();
    if (!second) return;
    const span = Math.hypot(first.x - second.x, first.y - second.y) + 1;
    pinchSpan ??= span;
    const steps = Math.trunc(Math.log(span / pinchSpan) / Math.log(PINCH_STEP));
    pinchSpan *= PINCH_STEP ** steps;
    scene.zoom(steps);
  }

  /** @param {PointerEvent} event */
  function move(event) {
    scene.pointer = event.pointerType === "mouse" ? event : null;
    if (fingers.has(event.pointerId)) trackFinger(event);
  }

  /** A finger counts when it is lifted, since until then it may become a pinch. @param {PointerEvent} event */
  function lift(event) {
    if (fingers.delete(event.pointerId) && pinchSpan === null && event.type === "pointerup") click(event);
    if (fingers.size === 0) pinchSpan = null;
  }

  let wheelRestsAt = 0;
  /** @param {WheelEvent} event */
  function zoom({ timeStamp, deltaY, ctrlKey }) {
    if (timeStamp < wheelRestsAt || ctrlKey) return;
    wheelRestsAt = timeStamp + 200; // A touchpad sends dozens of events for one gesture.
    scene.zoom(-Math.sign(deltaY));
  }

  canvas.addEventListener("pointerdown", press, { signal });
  canvas.addEventListener("pointermove", move, { signal });
  canvas.addEventListener("pointerup", lift, { signal });
  canvas.addEventListener("pointercancel", lift, { signal });
  canvas.addEventListener("pointerleave", () => (scene.pointer = null), { signal });
  canvas.addEventListener("wheel", zoom, { signal, passive: true });
}

/**
 * @param {import("./waystone.js").Client} client @param {import("./player.js").Player} player
 * @param {(event: KeyboardEvent) => boolean} isForPlay @param {AbortSignal} signal
 */
export function useKeys(client, player, isForPlay, signal) {
  /** @type {Set<string>} In the order that they were pressed. */
  const held = new Set();
  let sent = { dx: 0, dy: 0, run: false };

  /** The server says nothing to one who holds a key against a locked door. */
  function checkForBump() {
    const { me } = client.view;
    const pose = me && (sent.dx || sent.dy) && client.poseOf(me);
    if (!pose || pose.moving) return;
    const why = whyClosed(client.view, Math.floor(pose.x) + sent.dx, Math.floor(pose.y) + sent.dy);
    if (why) notify(why, "error");
  }

  /** @param {boolean} shift */
  function steer(shift) {
    const isFree = Boolean(client.view.world?.description.free_motion);
    // A tile world has no diagonals, so there the newest key wins.
    const directions = [...held].map((code) => DIRECTIONS[code]).slice(isFree ? 0 : -1);
    const [dx, dy] = [0, 1].map((axis) => Math.sign(directions.reduce((sum, one) => sum + one[axis], 0)));
    const run = shift && isFree && (dx !== 0 || dy !== 0);
    if (sent.dx === dx && sent.dy === dy && sent.run === run) return;
    sent = { dx, dy, run };
    if (dx || dy) player.interrupt();
    void client.steer(dx, dy, run);
    checkForBump();
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.type === "keyup") held.delete(event.code);
    else if (!isForPlay(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    else if (event.code in DIRECTIONS) held.add(event.code);
    else if (event.repeat) return;
    else if (event.code === "Escape") player.cancel();
    else if (event.code === "KeyE" || (event.code === "Space" && event.target === document.body)) player.useNearest();
    else if (/^Digit[1-9]$/.test(event.code)) pressChoice(Number(event.code.at(-1)) - 1);
    steer(event.shiftKey);
  }

  function releaseAll() {
    held.clear();
    steer(false);
  }

  const timer = setInterval(checkForBump, BUMP_CHECK_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  addEventListener("keydown", onKey, { signal });
  addEventListener("keyup", onKey, { signal });
  addEventListener("blur", releaseAll, { signal });
}
