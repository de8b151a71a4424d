"""Fills a world with many characters at once, and watches its ticks."""

import random
import tempfile
import time
from pathlib import Path

from harness import SHARED_MAPS, Database, Server, waystone

Tile = tuple[int, int]

POPULATE = """
INSERT INTO waystone.characters (character_id, display_name, world, map_id, local_tile_x, local_tile_y,
    world_tile_x, world_tile_y, destination_tile_x, destination_tile_y, present)
SELECT 'c' || n, 'c' || n, 'main', map_id, x - origin_x, y - origin_y, x, y, to_x, to_y, %s
FROM unnest(%s::int[], %s::int[], %s::int[], %s::int[]) WITH ORDINALITY AS each (x, y, to_x, to_y, n)
JOIN waystone.maps ON world = 'main' AND origin_x = x / 32 * 32 AND origin_y = y / 32 * 32
ORDER BY n"""


def import_map(database: Database, name: str, side: int, tick_ms: int = 600) -> list[Tile]:
    """A Moving AI map if the shared maps are there, else rooms of that side. Returns its open tiles."""
    with tempfile.TemporaryDirectory() as folder:
        path = SHARED_MAPS / "movingai" / f"{name}.map"
        if not path.exists():
            print(f"{name}.map is absent: using a grid of rooms instead")
            path = Path(folder, "rooms.txt")
            walls = [[(x % 16 == 0 or y % 16 == 0) and (x + y) % 16 != 8 for x in range(side)] for y in range(side)]
            path.write_text("".join("".join(".#"[wall] for wall in row) + "\n" for row in walls))
        database.import_file(path, tick_ms=tick_ms)
        grid = waystone("map", path).stdout.split()
    return [(x, y) for y, row in enumerate(grid) for x, tile in enumerate(row) if tile == "."]


def far_pairs(tiles: list[Tile], count: int, distance: int) -> list[tuple[Tile, Tile]]:
    chance = random.Random(1)
    pairs: list[tuple[Tile, Tile]] = []
    while len(pairs) < count:
        start, goal = chance.choice(tiles), chance.choice(tiles)
        if abs(start[0] - goal[0]) + abs(start[1] - goal[1]) >= distance:
            pairs.append((start, goal))
    return pairs


def populate(database: Database, starts: list[Tile], goals: list[Tile] | None = None) -> None:
    """Characters c1, c2 and so on. With goals they are present and walking, as after a restart."""
    columns = [[tile[axis] for tile in tiles] for tiles in (starts, goals or []) for axis in (0, 1)]
    database.execute("SET waystone.writer = on")
    database.execute(POPULATE, goals is not None, *columns)
    database.execute("VACUUM ANALYZE waystone.characters")


def metric(metrics: dict[str, float], name: str, labels: str = "") -> float:
    return metrics[f'waystone_{name}{{world="main"{labels}}}']


def tick_seconds(server: Server, count: int) -> list[float]:
    """Of each of the next ticks, from when it was due until it was committed."""
    times: list[float] = []
    last = server.metrics()
    while len(times) < count:
        time.sleep(0.05)
        now = server.metrics()
        if ticks := int(metric(now, "tick_seconds_count") - metric(last, "tick_seconds_count")):
            times += [(metric(now, "tick_seconds_sum") - metric(last, "tick_seconds_sum")) / ticks] * ticks
        last = now
    return times
