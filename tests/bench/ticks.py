"""A whole tick of walking characters, beside one bare batched UPDATE and beside a commit a step.

Windows of the two alternate on one database, with the server frozen during the floor's. Autovacuum looks every second.
"""

import os
import signal
import statistics
from dataclasses import dataclass
from pathlib import Path

from harness import BINARY, Cluster, Database, Server, wait_until
from measure import Row, cpu_seconds, print_rows, require
from population import far_pairs, import_map, metric, populate, tick_seconds
from tick_floor import Floor

SETTINGS = {"shared_buffers": "1GB", "min_wal_size": "1GB", "autovacuum_naptime": "1s"}
TICK_SECONDS = 0.6
HEAVY_FROM = 30_000  # So many walkers are written on tick_connections connections.
BARE = "bare batched UPDATE"


@dataclass
class Window:
    """Times are for a tick, in ms."""

    ticks: list[float]
    mean: float
    cpu: float
    wal_bytes: float
    floor: float = 0
    floor_cpu: float = 0
    single_steps_a_second: float = 0


def work_seconds(metrics: dict[str, float]) -> float:
    """Unlike the time since a tick was due, this leaves out lateness that it inherits from the one before."""
    phases = ("input", "search", "simulate", "commit", "publish")
    return sum(metric(metrics, "tick_phase_seconds_total", f',phase="{phase}"') for phase in phases)


def fill_wal(cluster: Cluster) -> None:
    """A cluster that has run for a while reuses its WAL files. A new one stops a commit to make each."""
    for _ in range(64):
        cluster.execute("SELECT pg_logical_emit_message(false, 'bench', ''), pg_switch_wal()")
    cluster.execute("CHECKPOINT")


def freeze_between_ticks(server: Server, database: Database) -> None:
    """A transaction of ours that stayed open would keep the floor from reusing its rows' space."""
    busy = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'waystone' AND xact_start IS NOT NULL"

    def try_now() -> bool:
        os.kill(server.pid, signal.SIGSTOP)
        if database.value(busy) or database.value(busy):
            os.kill(server.pid, signal.SIGCONT)
            return False
        return True

    wait_until(try_now, "a moment between two ticks", 60)


def measure_window(server: Server, database: Database, postmaster: int, floor: Floor, ticks_wanted: int) -> Window:
    def cpu_ms() -> float:
        return 1000 * (cpu_seconds(server.pid) + cpu_seconds(postmaster))

    tick_seconds(server, 2)
    position, before, cpu = database.value("SELECT pg_current_wal_lsn()"), server.metrics(), cpu_ms()
    times = [1000 * seconds for seconds in tick_seconds(server, ticks_wanted)]
    after = server.metrics()
    steps, ticks = (metric(after, name) - metric(before, name) for name in ("steps_total", "tick_seconds_count"))
    require(steps >= floor.count * ticks_wanted, "not everyone walked")
    wal = float(database.value("SELECT pg_current_wal_lsn() - %s::pg_lsn", position))
    window = Window(
        times, 1000 * (work_seconds(after) - work_seconds(before)) / ticks, (cpu_ms() - cpu) / ticks, wal / steps
    )

    freeze_between_ticks(server, database)
    cpu = cpu_ms()
    window.floor = 1000 * statistics.mean(floor.batched_seconds(TICK_SECONDS) for _ in range(ticks_wanted))
    window.floor_cpu = (cpu_ms() - cpu) / ticks_wanted
    window.single_steps_a_second = floor.single_steps_a_second()
    os.kill(server.pid, signal.SIGCONT)
    return window


def measure(count: int, window_count: int, ticks_a_window: int, connections: int = 2) -> list[Window]:
    with Cluster(None, **SETTINGS) as cluster, cluster.create_database() as database:
        assert cluster.process
        fill_wal(cluster)
        pairs = far_pairs(import_map(database, "brc202d", 512), count, 220)
        populate(database, [start for start, _ in pairs], [goal for _, goal in pairs])
        floor = Floor(database, count, connections if count >= HEAVY_FROM else 1)
        with Server(database, None, tick_connections=connections) as server:
            wait_until(lambda: metric(server.metrics(), "movers") == count, "everyone to walk", 60)
            tick_seconds(server, 3)
            return [
                measure_window(server, database, cluster.process.pid, floor, ticks_a_window)
                for _ in range(window_count)
            ]


def rows_of(
    work: str, count: int, windows: list[Window], cpu: float | None = None, mean: float | None = None
) -> list[Row]:
    """`cpu` and `mean` are the targets."""
    ticks = [tick for window in windows for tick in window.ticks]
    rates = [1000 * count / window.mean for window in windows]
    singles = [window.single_steps_a_second for window in windows]
    return [
        Row(work, "CPU with PostgreSQL, ms", [w.cpu for w in windows], BARE, [w.floor_cpu for w in windows], cpu),
        Row(work, "mean, ms", [w.mean for w in windows], BARE, [w.floor for w in windows], mean),
        Row(work, f"slowest of {len(ticks)}, ms", [max(ticks)]),
        Row(work, "steps a second", rates, "a commit a step", singles),
        Row(work, "WAL a step, bytes", [window.wal_bytes for window in windows]),
    ]


def run(build_dir: Path) -> list[Row]:
    return [
        *rows_of("A tick of 1,000 walkers", 1000, measure(1000, 3, 5))[:2],
        *rows_of("A tick of 10,000 walkers", 10_000, measure(10_000, 3, 8), cpu=1.7),
        *rows_of("A tick of 100,000 walkers, two connections", 100_000, measure(100_000, 4, 10), cpu=1.4),
        *rows_of("The same on one connection", 100_000, measure(100_000, 3, 8, connections=1), mean=1.25)[:2],
    ]


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
