// Works out why the player did not get somewhere. The server says only that there was no way.
import { covers } from "./things.js";

/** @import { MapObject, View } from "./waystone.js" */

const MAX_SEARCHED_TILES = 20000;
/** @type {Record<string, string>} */
const REASONS = {
  frozen: "You cannot move just now.",
  occupied: "Someone is in the way.",
  refused: "The game does not let you go there.",
};

/** @param {View} view */
const closedGates = (view) =>
  (view.world?.description.objects ?? []).filter(
    ({ kind, name }) => ["door", "area"].includes(kind) && view.isClosed(name),
  );

/** @param {MapObject | undefined} gate */
const describe = (gate) => gate && (gate.kind === "door" ? "The door is locked." : "That area is closed to you.");

/** @param {View} view @param {number} x @param {number} y */
export const whyClosed = (view, x, y) => describe(closedGates(view).find((gate) => covers(gate, x, y)));

/**
 * @param {View} view @param {{x: number, y: number}} goal @param {string} [reason] The server's.
 * @returns {string | undefined} Undefined if only walls are in the way, which the player can see.
 */
export function whyStopped(view, goal, reason = "") {
  const { me, world } = view;
  const gates = closedGates(view);
  if (reason in REASONS) return REASONS[reason];
  if (!me || !world || gates.length === 0 || reason === "stopped") return undefined;
  // If there is a way with every gate open, then a gate on it is the cause.
  /** @type {{x: number, y: number, gate?: MapObject}[]} */
  const queue = [{ x: me.world_tile_x, y: me.world_tile_y }];
  const seen = new Set([`${me.world_tile_x},${me.world_tile_y}`]);
  for (const { x, y, gate } of queue) {
    if (Math.abs(x - goal.x) + Math.abs(y - goal.y) <= Number(world.isSolid(goal.x, goal.y, me.movement) ?? 0)) {
      return describe(gate);
    }
    if (queue.length > MAX_SEARCHED_TILES) break;
    for (const next of [-1, 1].flatMap((by) => [
      { x: x + by, y },
      { x, y: y + by },
    ])) {
      const key = `${next.x},${next.y}`;
      if (seen.has(key) || !view.maps.has(world.mapAt(next.x, next.y)?.map_id ?? "")) continue;
      seen.add(key);
      if (world.isSolid(next.x, next.y, me.movement)) continue;
      queue.push({ ...next, gate: gate ?? gates.find((one) => covers(one, next.x, next.y)) });
    }
  }
  return undefined;
}
