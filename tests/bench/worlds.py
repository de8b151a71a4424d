"""What a tick costs with wandering NPCs, with a million absent characters, and under a storm of long searches."""

import json
import statistics
import time
from pathlib import Path

from harness import BINARY, Cluster, Server, field, wait_until
from measure import Row, print_rows, require
from population import far_pairs, import_map, metric, populate, tick_seconds

WINDOWS = 3
WANDER = {"behavior": "wander", "wander_radius": 5, "idle_chance": 0}


def tick_medians_ms(server: Server, ticks: int) -> list[float]:
    return [1000 * statistics.median(tick_seconds(server, ticks)) for _ in range(WINDOWS)]


def npcs(cluster: Cluster, count: int) -> list[Row]:
    """One NPC makes the tick commit, so the difference is the others' own cost."""
    spawn = """SELECT waystone.spawn_npc('main', 'n' || n, mod(n, 100) * 5, n / 100 * 5, %s::jsonb)
               FROM generate_series(%s::integer, %s::integer) n"""
    with cluster.create_database() as database:
        database.import_grid("\n".join(["." * 512] * 512), tick_ms=100)
        with Server(database) as server:
            database.execute(spawn, json.dumps(WANDER), 0, 0)
            alone = tick_medians_ms(server, 10)
            database.execute(spawn, json.dumps(WANDER), 1, count - 1)
            wait_until(lambda: metric(server.metrics(), "movers") > count * 0.6, "the NPCs to wander")
            added = [many - one for many, one in zip(tick_medians_ms(server, 20), alone, strict=True)]
    return [Row(f"{count:,} wandering NPCs", "added to a tick, ms", added, at_most=5)]


def idle_world(cluster: Cluster, count: int) -> tuple[list[float], list[float], int]:
    """Seconds until ready, tick times, and rows written other than the lease."""
    with cluster.create_database() as database:
        database.import_grid(field(32), tick_ms=50)
        populate(database, [(n % 32, 0) for n in range(count)])
        ready = []
        for _ in range(WINDOWS):
            began = time.monotonic()
            with Server(database):
                ready.append(time.monotonic() - began)
        with Server(database) as server:
            # PostgreSQL's counters lag by up to 10 s, so rows are counted by the transactions that wrote them.
            since = database.value("SELECT pg_current_xact_id()::text::bigint")
            times = tick_medians_ms(server, 20)
            tables = database.rows("SELECT relname FROM pg_stat_user_tables WHERE relname <> 'servers'")
            newer = "SELECT count(*) FROM ONLY waystone.{} WHERE xmin::text::bigint > %s"
            return ready, times, sum(database.value(newer.format(table), since) for table, in tables)


def idle(cluster: Cluster) -> list[Row]:
    _, empty_times, _ = idle_world(cluster, 0)
    rows = []
    for count in (100_000, 1_000_000):
        ready, times, written = idle_world(cluster, count)
        work = f"An idle world of {count:,} characters"
        rows += [
            Row(work, "tick, ms", times, "an empty one", empty_times),
            Row(work, "rows written but the lease", [written], at_most=0),
            Row(work, "ready after, s", ready, at_most=2),
        ]
    return rows


def storm(cluster: Cluster, count: int) -> list[Row]:
    """One transaction asks for all the walks, so all arrive in one tick. Meanwhile a player's intents are timed."""
    move = """SELECT waystone.move('c' || n, x, y)
              FROM unnest(%s::int[], %s::int[]) WITH ORDINALITY AS each (x, y, n)"""
    with cluster.create_database() as database:
        pairs = far_pairs(import_map(database, "Paris_1_1024", 1024), count, 900)
        populate(database, [start for start, _ in pairs])
        with Server(database, messages_per_second=10_000) as server:
            player = server.join("player")

            def p99_ms() -> float:
                times: list[float] = []
                until = time.monotonic() + 1.8
                while (began := time.monotonic()) < until:
                    player.intend(*pairs[len(times) % count][0])
                    times.append(time.monotonic() - began)
                    time.sleep(0.002)
                return 1000 * statistics.quantiles(times, n=100)[98]

            calm, stormy = [], []
            for _ in range(WINDOWS):
                database.execute("SELECT waystone.stop('c' || n) FROM generate_series(1, %s) n", count)
                tick_seconds(server, 2)
                calm.append(p99_ms())
                database.execute(move, [goal[0] for _, goal in pairs], [goal[1] for _, goal in pairs])
                stormy.append(p99_ms())
                require(metric(server.metrics(), "movers") > 0.9 * count, "the searches did not finish in time")
            late = metric(server.metrics(), "tick_overruns_total")
    work = f"{count:,} long searches in one tick"
    return [
        Row(work, "p99 of another player's intents, ms", stormy, at_most=20),
        Row(work, "the same", stormy, "with no searches", calm),
        Row(work, "late ticks", [late], at_most=0),
    ]


def run(build_dir: Path) -> list[Row]:
    with Cluster(shared_buffers="1GB") as cluster:
        return npcs(cluster, 1000) + npcs(cluster, 10_000) + idle(cluster) + storm(cluster, 200) + storm(cluster, 2000)


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
