// Turns clicks, taps, keys and the wheel into what the client sends.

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
 * @param {HTMLCanvasElement} canvas @param {import("./waystone.js").Client} client
 * @param {import("./scene.js").Scene} scene @param {(error: unknown) => void} showError @param {AbortSignal} signal
 */
export function usePointer(canvas, client, scene, showError, signal) {
  /** @param {import("./waystone.js").Body | {object: string}} thing @param {object} marked */
  async function use(thing, marked) {
    try {
      await client.act("use", undefined, thing);
    } catch (error) {
      if (scene.target === marked) throw error; // Otherwise the walk was replaced, or was seen to end.
    } finally {
      if (scene.target === marked) scene.target = null;
    }
  }

  /** @param {PointerEvent} event */
  async function walk(event) {
    if (event.button !== 0 || !client.view.me) return;
    const clicked = (scene.target = scene.tileAt(event));
    const thing = scene.usableAt(event);
    if (thing) return use(thing, clicked);
    const { payload } = await client.walkTo(clicked.x, clicked.y, { nearest: true });
    if (scene.target !== clicked || !payload?.movement_status) return;
    const resolved = { x: payload.resolved_target_tile_x, y: payload.resolved_target_tile_y };
    scene.target = payload.movement_status === "started" ? resolved : null;
  }

  let wheelRestsAt = 0;
  /** @param {WheelEvent} event */
  function zoom({ timeStamp, deltaY, ctrlKey }) {
    if (timeStamp < wheelRestsAt || ctrlKey) return;
    wheelRestsAt = timeStamp + 200; // A touchpad sends dozens of events for one gesture.
    scene.zoom(-Math.sign(deltaY));
  }

  const hover = (/** @type {PointerEvent} */ event) => (scene.pointer = event.pointerType === "mouse" ? event : null);
  canvas.addEventListener("pointerdown", (event) => walk(event).catch(showError), { signal });
  canvas.addEventListener("pointermove", hover, { signal });
  canvas.addEventListener("pointerleave", () => (scene.pointer = null), { signal });
  canvas.addEventListener("wheel", zoom, { signal, passive: true });
}

/**
 * @param {import("./waystone.js").Client} client @param {import("./scene.js").Scene} scene
 * @param {(event: KeyboardEvent) => boolean} isForPlay @param {AbortSignal} signal
 */
export function useKeys(client, scene, isForPlay, signal) {
  /** @type {Set<string>} In the order that they were pressed. */
  const held = new Set();
  let sent = "0,0,false";

  /** @param {boolean} shift */
  function steer(shift) {
    const isFree = Boolean(client.view.world?.description.free_motion);
    // A tile world has no diagonals, so there the newest key wins.
    const directions = [...held].map((code) => DIRECTIONS[code]).slice(isFree ? 0 : -1);
    const [dx, dy] = [0, 1].map((axis) => Math.sign(directions.reduce((sum, one) => sum + one[axis], 0)));
    const run = shift && isFree && (dx !== 0 || dy !== 0);
    if (sent === String([dx, dy, run])) return;
    sent = String([dx, dy, run]);
    scene.target = null;
    void client.steer(dx, dy, run);
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.type === "keyup") held.delete(event.code);
    else if (!isForPlay(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    else if (event.code in DIRECTIONS) held.add(event.code);
    steer(event.shiftKey);
  }

  function releaseAll() {
    held.clear();
    steer(false);
  }

  addEventListener("keydown", onKey, { signal });
  addEventListener("keyup", onKey, { signal });
  addEventListener("blur", releaseAll, { signal });
}
