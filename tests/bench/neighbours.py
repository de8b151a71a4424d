"""characters_near among 100,000 present characters, beside a scan of the table. Times include the round trip."""

import random
import statistics
import time
from pathlib import Path

from measure import Row, print_rows, require
from population import Tile, populate

from harness import BINARY, Cluster, Database, Server, field

CHARACTERS = 100_000
SIDE = 1024
RADIUS = 16
WINDOWS = 3

NEAR = f"SELECT character_id FROM waystone.characters_near('main', %s, %s, {RADIUS})"
SCAN = f"""SELECT character_id FROM waystone.map_presence
           WHERE world = 'main' AND greatest(abs(world_tile_x - %s), abs(world_tile_y - %s)) <= {RADIUS}"""


def times_ms(database: Database, query: str, centres: list[Tile]) -> list[float]:
    times = []
    for centre in centres:
        start = time.perf_counter()
        database.rows(query, *centre)
        times.append(1000 * (time.perf_counter() - start))
    return times


def run(build_dir: Path) -> list[Row]:
    chance = random.Random(1)
    tiles = [(chance.randrange(SIDE), chance.randrange(SIDE)) for _ in range(CHARACTERS)]
    near, scan = [], []
    with Cluster() as cluster, cluster.create_database() as database:
        database.import_grid(field(SIDE, SIDE), tick_ms=600)
        populate(database, tiles)
        # After the statistics were taken, as when a crowd logs in. A server gives them one grace time.
        database.execute("UPDATE waystone.characters SET present = true")
        with Server(database, grace_seconds=600):
            database.command("stop('c1')")
            require(len(database.present()) == CHARACTERS, "not everyone is present")
            for centre in tiles[:5]:
                found = sorted(database.rows(NEAR, *centre))
                require(found and found == sorted(database.rows(SCAN, *centre)), "the query and the scan disagree")
            for _ in range(WINDOWS):
                near.append(times_ms(database, NEAR, chance.sample(tiles, 500)))
                scan.append(statistics.median(times_ms(database, SCAN, chance.sample(tiles, 20))))
    work = f"Neighbours within {RADIUS} tiles among {CHARACTERS:,}"
    return [
        Row(work, "median, ms", [statistics.median(times) for times in near], "a scan of map_presence", scan),
        Row(work, "99th percentile, ms", [statistics.quantiles(times, n=100)[98] for times in near], at_most=5),
    ]


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
