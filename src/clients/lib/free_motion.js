// The free-motion rule, which must give the same positions as the server's.

/** @import { FreeMotion } from "./types.js" */

/**
 * One tick of the free-motion rule.
 * @param {number[]} from x and y, in thousandths of a pixel.
 * @param {number} d A record's last number.
 * @param {FreeMotion} motion
 * @param {{isSolid(x: number, y: number): boolean | undefined,
 *   costAt?: (x: number, y: number) => number | null | undefined}} tiles Without costAt, every tile costs 1.
 * @returns {number[]}
 */
export function advance(from, d, motion, tiles, speed = 1) {
  const direction = [((d >> 2) & 3) - 1, ((d >> 4) & 3) - 1];
  const tile = motion.tile_px * 1000;
  const size = [motion.hitbox_width, motion.hitbox_height];
  const before = size.map((px) => Math.floor(px / 2) * 1000);
  const after = size.map((px, axis) => px * 1000 - before[axis]);
  const position = [...from];

  /** @param {number} axis @param {number} line */
  const isWall = (axis, line) => {
    const other = 1 - axis;
    const last = Math.floor((position[other] + after[other] - 1) / tile);
    for (let at = Math.floor((position[other] - before[other]) / tile); at <= last; at++) {
      if (axis === 0 ? tiles.isSolid(line, at) : tiles.isSolid(at, line)) return true;
    }
    return false;
  };

  const diagonal = direction[0] !== 0 && direction[1] !== 0;
  const cost = tiles.costAt?.(Math.floor(from[0] / tile), Math.floor(from[1] / tile)) ?? 1;
  const distance = motion.steps[2 * ((d >> 6) & 1) + Number(diagonal)];
  for (
    let left = Math.max(1, Math.floor((distance * Math.round(speed * 1000)) / (1000 * cost)));
    left > 0;
    left -= 4000
  ) {
    for (let axis = 0; axis < 2; axis++) {
      const by = direction[axis] * Math.min(left, 4000);
      const edge = position[axis] + (by > 0 ? after[axis] - 1 : -before[axis]);
      const line = Math.floor((edge + by) / tile);
      if (line === Math.floor(edge / tile) || !isWall(axis, line)) position[axis] += by;
      else position[axis] = by > 0 ? line * tile - after[axis] : (line + 1) * tile + before[axis];
    }
  }
  return position;
}
