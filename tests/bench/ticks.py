"""A whole tick of walking characters, beside one bare batched UPDATE and beside a commit a step.

Windows of the two alternate on one database, with the server frozen during the floor's. Autovacuum looks every second.
"""

import os
import signal
import statistics
from pathlib import Path

from harness import BINARY, Cluster, Server, wait_until
from measure import Row, print_rows, require
from population import far_pairs, import_map, metric, populate, tick_seconds
from tick_floor import Floor

WINDOWS = 4
SETTINGS = {"shared_buffers": "1GB", "max_wal_size": "4GB", "autovacuum_naptime": "1s"}


def work_seconds(metrics: dict[str, float]) -> float:
    """Unlike the time since a tick was due, this leaves out lateness that it inherits from the one before."""
    phases = ("input", "search", "simulate", "commit", "publish")
    return sum(metric(metrics, "tick_phase_seconds_total", f',phase="{phase}"') for phase in phases)


def measure(count: int, ticks_a_window: int) -> list[Row]:
    with Cluster(None, **SETTINGS) as cluster, cluster.create_database() as database:
        pairs = far_pairs(import_map(database, "brc202d", 512), count, 200)
        populate(database, [start for start, _ in pairs], [goal for _, goal in pairs])
        floor = Floor(database, count)
        windows, means, batched, single, wal = [], [], [], [], []
        with Server(database) as server:
            wait_until(lambda: metric(server.metrics(), "movers") == count, "everyone to walk", 60)
            tick_seconds(server, 5)
            for _ in range(WINDOWS):
                position = database.value("SELECT pg_current_wal_lsn()")
                before = server.metrics()
                windows.append(tick_seconds(server, ticks_a_window))
                after = server.metrics()
                steps = metric(after, "steps_total") - metric(before, "steps_total")
                ticks = metric(after, "tick_seconds_count") - metric(before, "tick_seconds_count")
                means.append((work_seconds(after) - work_seconds(before)) / ticks)
                wal.append(float(database.value("SELECT pg_current_wal_lsn() - %s::pg_lsn", position)) / steps)
                require(steps >= count * ticks_a_window, "not everyone walked")
                os.kill(server.pid, signal.SIGSTOP)
                batched.append(statistics.mean(floor.batched_seconds() for _ in range(5)))
                single.append(floor.single_steps_a_second())
                os.kill(server.pid, signal.SIGCONT)
                tick_seconds(server, 2)
    work, is_full = f"A tick of {count:,} walkers", count == 100_000
    worst = 1000 * max(max(window) for window in windows)
    ours_ms, floor_ms = [1000 * seconds for seconds in means], [1000 * seconds for seconds in batched]
    rates = [count / seconds for seconds in means]
    return [
        Row(work, "mean, ms", ours_ms, "bare batched UPDATE", floor_ms, at_most=1.25 if is_full else None),
        Row(work, f"worst of {WINDOWS * ticks_a_window}, ms", [worst], at_most=600 if is_full else 100),
        Row(work, "steps a second", rates, "a commit a step", single, at_least=70 if is_full else None),
        Row(work, "WAL a step, bytes", wal),
    ]


def run(build_dir: Path) -> list[Row]:
    return measure(10_000, 5) + measure(100_000, 25)


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
