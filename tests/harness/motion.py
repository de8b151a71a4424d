"""The movement rules of docs/motion.md, as a client computes them."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote

from .web import Http, Json

Costs = Mapping[tuple[int, int], int | None]


def direction_of(d: int) -> tuple[int, int]:
    return (d >> 2 & 3) - 1, (d >> 4 & 3) - 1


@dataclass
class Terrain:
    free_motion: Json  # As in a world's description; None in a tile world.
    open_tiles: set[tuple[int, int]]

    @classmethod
    def fetch(cls, http: Http, world: str = "main") -> "Terrain":
        path = f"/v1/worlds/{quote(world, safe='')}"
        description = http.get(path).ok()
        terrain = cls(description["free_motion"], set())
        for entry in description["maps"]:
            rows = http.get(f"{path}/maps/{quote(entry['map_id'], safe='')}").ok()["solid"]
            terrain.add_rows(rows, entry["origin_x"], entry["origin_y"])
        return terrain

    def add_rows(self, rows: list[str], origin_x: int = 0, origin_y: int = 0) -> None:
        for y, row in enumerate(rows, origin_y):
            self.open_tiles |= {(x, y) for x, tile in enumerate(row, origin_x) if tile != "#"}

    def run(self, record: list[int], ticks: int) -> tuple[float, float]:
        """Where a record puts its owner that many ticks later, by the rule of the first release: in tiles, or in
        pixels with free motion."""
        _, x, y, d = record
        dx, dy = direction_of(d)
        return self._glide(record, ticks, 1000, {}) if self.free_motion else (x + dx * ticks, y + dy * ticks)

    def run_with_costs(self, record: list[int], ticks: int, speed: float, costs: Costs) -> tuple[float, float]:
        """The same by the whole rule. `costs` has the tiles that differ from the map; None cannot be entered."""
        closed = {tile for tile, cost in costs.items() if not cost}
        changed = Terrain(self.free_motion, (self.open_tiles | costs.keys()) - closed)
        move = changed._glide if self.free_motion else changed._step
        return move(record, ticks, round(speed * 1000), costs)

    def _step(self, record: list[int], ticks: int, speed: int, costs: Costs) -> tuple[float, float]:
        _, x, y, d = record
        dx, dy = direction_of(d)
        gained = speed * ticks
        while (dx or dy) and (x + dx, y + dy) in self.open_tiles:
            gained -= 1000 * (costs.get((x + dx, y + dy)) or 1)
            if gained < 0:
                break
            x, y = x + dx, y + dy
        return x, y

    def _glide(self, record: list[int], ticks: int, speed: int, costs: Costs) -> tuple[float, float]:
        _, x, y, d = record
        dx, dy = direction_of(d)
        position, tile = [x * 1000, y * 1000], self.free_motion["tile_px"] * 1000
        step = self.free_motion["steps"][2 * (d >> 6 & 1) + (dx != 0 and dy != 0)]
        for _ in range(ticks if dx or dy else 0):
            cost = costs.get((position[0] // tile, position[1] // tile)) or 1
            for left in range(max(1, step * speed // (1000 * cost)), 0, -4000):
                self._slide(position, 0, dx * min(left, 4000))
                self._slide(position, 1, dy * min(left, 4000))
        return position[0] / 1000, position[1] / 1000

    def _slide(self, position: list[int], a: int, by: int) -> None:
        tile, b = self.free_motion["tile_px"] * 1000, 1 - a
        hitbox = self.free_motion["hitbox_width"], self.free_motion["hitbox_height"]
        before = [side // 2 * 1000 for side in hitbox]
        after = [(side - side // 2) * 1000 for side in hitbox]
        edge = after[a] - 1 if by > 0 else -before[a]
        line = (position[a] + by + edge) // tile
        across = range((position[b] - before[b]) // tile, (position[b] + after[b] - 1) // tile + 1)
        entered = {(other, line) if a else (line, other) for other in across}
        if line != (position[a] + edge) // tile and not entered <= self.open_tiles:
            position[a] = line * tile - after[a] if by > 0 else (line + 1) * tile + before[a]
        else:
            position[a] += by
