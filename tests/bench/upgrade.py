"""How long worlds stand still when a new server upgrades a database that the first release is serving.

The pause is the longest time between two of a walker's steps, less the tick. It is set beside the pause of a plain
restart on the same database.
"""

import os
from pathlib import Path

from harness import BINARY, Cluster, Database, Server, field, wait_until
from harness.first_release import BINARY_VARIABLE, FirstReleaseDatabase, FirstReleaseServer, find_or_build
from measure import Row, print_rows, require
from population import populate

TICK_MS = 100
LENGTH = 4000
WALKERS = 1000
ABSENT = """
INSERT INTO waystone.characters (character_id, display_name, world, map_id, local_tile_x, local_tile_y,
    world_tile_x, world_tile_y)
SELECT 'absent' || n, 'absent' || n, 'main', (SELECT map_id FROM waystone.maps WHERE origin_x = 0), 0, 0, 0, 0
FROM generate_series(1, %s) n"""
EVENTS = """INSERT INTO waystone.events (world, tick, committed_at, type, character_id, data, part)
            SELECT 'main', 0, now(), 'left', 'absent' || n, '{}', 0 FROM generate_series(1, %s) n"""
STEPS = "SELECT world_tile_x, committed_at FROM waystone.steps WHERE character_id = 'c1' ORDER BY tick"


def walk_on(database: Database) -> None:
    goal = database.tile_of("c1")[0] + 5
    wait_until(lambda: bool(database.tile_of("c1")[0] >= goal), "the walk to go on", 120)


def longest_pause(database: Database, from_x: int) -> float:
    steps = database.rows(STEPS)
    require([x for x, _ in steps] == list(range(1, len(steps) + 1)), "a step was lost or doubled")
    times = [time.timestamp() for x, time in steps if x >= from_x]
    return float(max(later - earlier for earlier, later in zip(times, times[1:]))) - TICK_MS / 1000


def measure(count: int) -> Row:
    with Cluster() as cluster, cluster.create_database() as database:
        with FirstReleaseDatabase(database.url, database.name) as old_database:
            old_database.import_grid(field(LENGTH), tick_ms=TICK_MS)
        populate(database, [(0, 0)] * WALKERS, [(LENGTH - 1, 0)] * WALKERS)
        database.execute(ABSENT, count - WALKERS)
        database.execute(EVENTS, count)
        database.execute("VACUUM ANALYZE waystone.characters, waystone.events")
        cluster.execute("CHECKPOINT")
        with FirstReleaseServer(database):
            walk_on(database)
            from_x = database.tile_of("c1")[0]
            with Server(database) as server:
                walk_on(database)
                upgrade, from_x = longest_pause(database, from_x), database.tile_of("c1")[0]
                server.restart()
                walk_on(database)
        require(database.value("SELECT count(*) FROM waystone.characters") == count, "a character was lost")
        work = f"An upgrade with {count:,} characters and as many events"
        return Row(work, "pause, s", [upgrade], "a restart", [longest_pause(database, from_x)])


def run(build_dir: Path) -> list[Row]:
    os.environ[BINARY_VARIABLE] = str(find_or_build("-O2"))
    return [measure(100_000), measure(1_000_000)]


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
