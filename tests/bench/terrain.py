"""What changed tiles, props, bodies that block and chasing NPCs cost a running server.

Give the names of some parts to run only those.
"""

import json
import random
import statistics
import sys
import time
from pathlib import Path

from harness import BINARY, Cluster, Database, Server, wait_until
from measure import Row, cpu_seconds, print_rows, require
from population import far_pairs, import_map, metric, populate, tick_seconds
from ticks import work_seconds

WINDOWS = 3
WALKERS = 10_000
SHORT_TICK_MS = 200
SEARCH = ',phase="search"'


def rooms(side: int) -> str:
    """Rooms of 15 by 15 tiles, with a door in each wall."""
    wall, room = "#" * 8 + "." + "#" * 7, "#" + "." * 15
    return "\n".join((wall if y % 16 == 0 else "." * 16 if y % 16 == 8 else room) * (side // 16) for y in range(side))


def delays_ms(cluster: Cluster, side: int) -> list[float]:
    """The p95 of each window, from the call to the message. Each change shuts or opens the watcher's door."""
    with cluster.create_database() as database:
        database.import_grid(rooms(side), tick_ms=600)
        with Server(database) as server, server.join("ada", at=(8, 8)).socket() as ada:
            times = []
            for turn in range(60 * WINDOWS):
                time.sleep(0.025)
                began = time.monotonic()
                database.execute("SELECT waystone.set_tiles('main', 16, 8, %s)", None if turn % 2 else "solid")
                ada.expect("tiles_changed")
                times.append(1000 * (time.monotonic() - began))
    return [statistics.quantiles(times[window::WINDOWS], n=20)[18] for window in range(WINDOWS)]


def delay(cluster: Cluster) -> list[Row]:
    small, large = delays_ms(cluster, 256), delays_ms(cluster, 4096)
    work = "A changed tile reaches a watcher, in a world of 4,096²"
    return [Row(work, "p95, ms", large, at_most=25), Row(work, "the same", large, "256²", small, at_most=2)]


def set_walking(database: Database, tick_ms: int) -> list[tuple[int, int]]:
    """Each walker has a start and a goal of its own. Returns the open tiles."""
    tiles = import_map(database, "Paris_1_1024", 1024, tick_ms)
    starts = dict(far_pairs(tiles, 2 * WALKERS, 400))
    goals = list({goal: start for start, goal in starts.items()}.items())[:WALKERS]
    populate(database, [start for _, start in goals], [goal for goal, _ in goals])
    return tiles


def wait_for_walkers(server: Server, count: int) -> None:
    wait_until(lambda: metric(server.metrics(), "movers") > 0.9 * count, "everyone to walk", 60)


def churn(cluster: Cluster) -> list[Row]:
    """Every 10 ms, a transaction builds five walls anywhere and removes those of a second before."""
    change = """SELECT sum(waystone.set_tiles('main', x, y, CASE WHEN n <= 5 THEN 'solid' END))
                FROM unnest(%s::int[], %s::int[]) WITH ORDINALITY AS each (x, y, n)"""
    seconds = 8
    with cluster.create_database() as database:
        # With the walkers' own seed, the walls would be built on their starts and goals.
        walls = random.Random(2).sample(set_walking(database, 600), 5 * 100 * (seconds + 1))
        with Server(database) as server:
            wait_for_walkers(server, WALKERS)
            tick_seconds(server, 2)
            movers = metric(server.metrics(), "movers")
            for x, y in walls[:500]:
                database.execute("SELECT waystone.set_tiles('main', %s, %s, 'solid')", x, y)
            tick_seconds(server, 2)
            before, began, changed = server.metrics(), time.monotonic(), 0
            for turn in range(100 * seconds):
                time.sleep(max(0, began + turn / 100 - time.monotonic()))
                tiles = walls[500 + 5 * turn :][:5] + walls[5 * turn :][:5]
                changed += database.value(change, [x for x, _ in tiles], [y for _, y in tiles])
            spent, after = time.monotonic() - began, server.metrics()

    def rise(name: str, labels: str = "") -> float:
        return metric(after, name, labels) - metric(before, name, labels)

    work = f"Tile changes among {WALKERS:,} walkers"
    return [
        Row(work, "changes a second", [changed / spent]),
        Row(work, "late ticks", [rise("tick_overruns_total")], at_most=0),
        Row(work, "steps a tick", [rise("steps_total") / rise("tick_seconds_count")], "before the changes", [movers]),
        Row(work, "share of a core spent planning again", [rise("tick_phase_seconds_total", SEARCH) / spent]),
    ]


def tick_cpu_ms(cluster: Cluster, bodies_block: bool) -> tuple[list[float], list[float]]:
    """The server's own, and the same with PostgreSQL's."""
    assert cluster.process
    with cluster.create_database() as database:
        set_walking(database, SHORT_TICK_MS)
        database.execute("UPDATE waystone.worlds SET bodies_block = %s", bodies_block)
        with Server(database) as server:
            wait_for_walkers(server, WALKERS)
            tick_seconds(server, 4)
            own, whole = [], []
            for _ in range(WINDOWS):
                before, cpu, database_cpu = server.metrics(), cpu_seconds(server.pid), cpu_seconds(cluster.process.pid)
                ticks = len(tick_seconds(server, 10))
                own.append(1000 * (cpu_seconds(server.pid) - cpu) / ticks)
                whole.append(own[-1] + 1000 * (cpu_seconds(cluster.process.pid) - database_cpu) / ticks)
                steps = metric(server.metrics(), "steps_total") - metric(before, "steps_total")
                require(steps > 0.85 * WALKERS * ticks, f"only {steps / ticks:.0f} walked in a tick")
    return own, whole


def bodies(cluster: Cluster) -> list[Row]:
    (own, whole), (plain_own, plain_whole) = tick_cpu_ms(cluster, True), tick_cpu_ms(cluster, False)
    work = f"{WALKERS:,} walkers with `bodies_block`"
    return [
        Row(work, "CPU a tick with PostgreSQL, ms", whole, "without it", plain_whole, at_most=1.5),
        Row(work, "the server's own, ms", own, "without it", plain_own),
    ]


def restart(cluster: Cluster) -> list[Row]:
    """The rows are stored directly, as if a server had long since applied their commands."""
    fill = """
        SELECT waystone.define_terrain('mud', cost => 3);
        SET waystone.writer = on;
        INSERT INTO waystone.changed_tiles
        SELECT 'main', 2 * x + 1, 2 * y + 1, CASE mod(x + y, 5) WHEN 0 THEN 'solid' ELSE 'mud' END
        FROM generate_series(0, 999) y, generate_series(0, 999) x;
        INSERT INTO waystone.props (world, prop_id, world_tile_x, world_tile_y, type, metadata)
        SELECT 'main', 'coin ' || n, mod(n, 400) * 5, n / 400 * 8, 'coin', '{"gold": 5}'
        FROM generate_series(1, 100000) n"""
    with cluster.create_database() as database:
        database.import_grid(rooms(2048), tick_ms=600)
        database.execute(fill)
        database.execute("VACUUM ANALYZE waystone.changed_tiles, waystone.props")
        ready = []
        for _ in range(WINDOWS):
            began = time.monotonic()
            with Server(database) as server:
                model = server.join("ada", at=(1026, 1026)).model
                ready.append(time.monotonic() - began)
                require(model.tiles and model.props, "the snapshot lacks the changes")
    return [Row("A world with 1,000,000 changed tiles and 100,000 props", "first snapshot after, s", ready, at_most=3)]


def work_ms(server: Server) -> float:
    """The mean of the next ten ticks, with the searches between them."""
    before = server.metrics()
    tick_seconds(server, 10)
    after = server.metrics()
    ticks = metric(after, "tick_seconds_count") - metric(before, "tick_seconds_count")
    return 1000 * (work_seconds(after) - work_seconds(before)) / ticks


def chase(cluster: Cluster) -> list[Row]:
    """Ten NPCs start near each walker."""
    settings = {"behavior": "chase", "needs_sight": True, "sight_range": 8, "leash_range": 1000}
    spawn = """SELECT waystone.spawn_npc('main', character_id || ' ' || n, world_tile_x / 16 * 16 + 3 + n,
                                         world_tile_y / 16 * 16 + 4 + mod(n * 3, 8), %s::jsonb)
               FROM waystone.characters, generate_series(0, 9) n"""
    move = """SELECT waystone.unfreeze('c' || n), waystone.move('c' || n, x, y)
              FROM unnest(%s::int[], %s::int[]) WITH ORDINALITY AS each (x, y, n)"""
    chasing = "SELECT count(*) FROM waystone.npcs WHERE current_state = 'chasing'"

    with cluster.create_database() as database:
        grid = rooms(512)
        database.import_grid(grid, tick_ms=100)
        tiles = [(x, y) for y, row in enumerate(grid.split()) for x, tile in enumerate(row) if tile == "."]
        pairs = far_pairs(tiles, 1000, 300)
        populate(database, [start for start, _ in pairs], [goal for _, goal in pairs])
        with Server(database) as server:
            wait_for_walkers(server, 1000)
            alone = statistics.median(work_ms(server) for _ in range(WINDOWS))
            database.execute("SELECT waystone.freeze(character_id) FROM waystone.characters")
            database.execute(spawn, json.dumps(settings))
            wait_until(lambda: int(database.value("SELECT count(*) FROM waystone.npcs")) == 10_000, "the NPCs", 60)
            database.execute(move, [goal[0] for _, goal in pairs], [goal[1] for _, goal in pairs])
            tick_seconds(server, 10)
            added = [work_ms(server) - alone for _ in range(WINDOWS)]
            movers, chasers = metric(server.metrics(), "movers") - 1000, database.value(chasing)
    require(min(movers, chasers) > 9000, f"only {chasers} NPCs were chasing, and {movers} moving")
    work = "10,000 NPCs that chase with sight among 1,000 walkers"
    return [Row(work, "added to a tick, ms", added, at_most=15)]


def durable(cluster: Cluster) -> list[Row]:
    spawn = """SELECT waystone.spawn_npc('main', n::text, mod(n, 32) * 8 + 4, n / 32 * 8 + 4,
                                         '{"behavior": "wander", "idle_chance": 0}')
               FROM generate_series(0, 999) n"""
    steer = """SELECT waystone.steer_npc('main', npc_id, settings => '{"durable": true}') FROM waystone.npcs"""
    with cluster.create_database() as database:
        database.import_grid(rooms(256), tick_ms=50)
        with Server(database) as server:
            times = []
            for command in spawn, steer:
                database.execute(command)
                tick_seconds(server, 10)
                times.append([work_ms(server) for _ in range(WINDOWS)])
    return [Row("1,000 wandering NPCs that are `durable`", "tick, ms", times[1], "not durable", times[0])]


PARTS = {part.__name__: part for part in (delay, churn, bodies, restart, chase, durable)}


def run(build_dir: Path, names: list[str]) -> list[Row]:
    with Cluster(shared_buffers="1GB") as cluster:
        return [row for name in names or PARTS for row in PARTS[name](cluster)]


if __name__ == "__main__":
    print_rows(run(BINARY.parent, sys.argv[1:]))
