// The rule for records in a tile world, which must give the same tiles as the server's.

/**
 * One tick of the rule.
 * @param {number[]} from x and y in world tiles, and the thousandths gained so far, which are 0 at a record.
 * @param {number} d A record's last number.
 * @param {{costAt(x: number, y: number): number | null | undefined}} tiles Null for a tile that cannot be entered.
 * @returns {number[]}
 */
export function advanceOnTiles([x, y, gained = 0], d, tiles, speed = 1) {
  const [dx, dy] = [((d >> 2) & 3) - 1, ((d >> 4) & 3) - 1];
  if (dx === 0 && dy === 0) return [x, y, gained];
  for (gained += Math.round(speed * 1000); ; [x, y] = [x + dx, y + dy]) {
    const cost = tiles.costAt(x + dx, y + dy);
    if (cost === null) return [x, y, 0];
    if (gained < 1000 * (cost ?? 1)) return [x, y, gained];
    gained -= 1000 * (cost ?? 1);
  }
}
