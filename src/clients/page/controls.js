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
 * @param {import("./scene.js").Scene} scene @param {(error: unknown) => void} report @param {AbortSignal} signal
 */
export function usePointer(canvas, client, scene, report, signal) {
  /** @param {PointerEvent} event */
  async function walk(event) {
    if (event.button !== 0 || !client.view.me) return;
    const clicked = (scene.target = scene.tileAt(event));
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
  canvas.addEventListener("pointerdown", (event) => walk(event).catch(report), { signal });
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
  let sent = [0, 0, false];
  let stepsSincePress = 0;
  client.on("step", (step) => (stepsSincePress += Number(step.movement_status === "stepping")));

  /** @param {boolean} run */
  function steer(run) {
    const isFree = Boolean(client.view.world?.description.free_motion);
    const directions = [...held].map((code) => DIRECTIONS[code]).slice(isFree ? 0 : -1);
    const [dx, dy] = [0, 1].map((axis) => Math.sign(directions.reduce((sum, one) => sum + one[axis], 0)));
    const input = [dx, dy, run && isFree && (dx !== 0 || dy !== 0)];
    if (String(input) === String(sent)) return;
    const [lastDx, lastDy] = sent.map(Number);
    const { me } = client.view;
    sent = input;
    scene.target = null;
    // A tap may begin and end between two ticks of a tile world, and still means a step.
    if (
      !isFree &&
      me &&
      held.size === 0 &&
      stepsSincePress === 0 &&
      !isWall(me.world_tile_x + lastDx, me.world_tile_y + lastDy)
    ) {
      void client.walkTo(me.world_tile_x + lastDx, me.world_tile_y + lastDy);
    } else void client.steer(dx, dy, Boolean(input[2]));
    stepsSincePress = 0;
  }

  /** @param {number} x @param {number} y */
  const isWall = (x, y) => client.view.world?.isSolid(x, y);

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
