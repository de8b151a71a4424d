"""characters_near among 100,000 present characters, beside a scan of the table and an empty round trip."""

import json
import random
import statistics
import time
from pathlib import Path
from typing import Any

from harness import BINARY, Cluster, Database, Server, wait_until

CHARACTERS = 100_000
SIDE = 1024
RADIUS = 16

Row = dict[str, Any]

# Straight into the table, as a crash would have left them: a server gives them one grace time.
POPULATE = """
INSERT INTO waystone.characters
    (character_id, display_name, world, map_id, local_tile_x, local_tile_y, world_tile_x, world_tile_y, present)
SELECT 'c' || n, 'c' || n, world, map_id, x - origin_x, y - origin_y, x, y, true
FROM unnest(%s::integer[], %s::integer[]) WITH ORDINALITY AS tile (x, y, n)
JOIN waystone.maps ON origin_x = x / 32 * 32 AND origin_y = y / 32 * 32
"""
QUERIES = {
    "characters_near": f"SELECT character_id FROM waystone.characters_near('main', %s, %s, {RADIUS})",
    "a scan of map_presence": f"""SELECT character_id FROM waystone.map_presence WHERE world = 'main'
                                  AND greatest(abs(world_tile_x - %s), abs(world_tile_y - %s)) <= {RADIUS}""",
    "floor: a round trip": "SELECT %s::integer, %s::integer WHERE false",
}


def measure(database: Database, name: str, centres: list[tuple[int, int]]) -> Row:
    times, found = [], []
    for centre in centres:
        start = time.perf_counter()
        found.append(len(database.rows(QUERIES[name], *centre)))
        times.append(1000 * (time.perf_counter() - start))
    return {
        "query": name,
        "median_ms": statistics.median(times),
        "p99_ms": statistics.quantiles(times, n=100)[98],
        "rows": statistics.mean(found),
    }


def run(build_dir: Path) -> list[Row]:
    chance = random.Random(1)
    xs, ys = ([chance.randrange(SIDE) for _ in range(CHARACTERS)] for _ in "xy")
    centres = list(zip(xs, ys))[:300]
    with Cluster() as cluster, cluster.create_database() as database:
        database.import_grid("\n".join(["." * SIDE] * SIDE), tick_ms=600)
        database.execute("SET waystone.writer = on")
        database.execute(POPULATE, xs, ys)
        with Server(database, grace_seconds=600):
            present = "SELECT count(*) FROM waystone.map_presence"
            wait_until(lambda: bool(database.value(present) == CHARACTERS), "everyone to be present")
            database.command("stop('c1')")
            near, scan, _ = (sorted(database.rows(query, *centres[0])) for query in QUERIES.values())
            if near != scan:
                raise SystemExit("characters_near and the scan disagree")
            rows = [measure(database, name, centres) for name in QUERIES]
    return [row | {"times_the_floor": row["median_ms"] / rows[-1]["median_ms"]} for row in rows]


if __name__ == "__main__":
    print(json.dumps(run(BINARY.parent), indent=2))
