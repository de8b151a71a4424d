"""Long-polling clients that all walk, beside bare libmicrohttpd; and all reconnecting at once after a restart."""

import signal
import time
from pathlib import Path
from typing import Sequence

from harness import BINARY, Cluster
from loads import (
    BACKLOG_SECONDS,
    LATE_TICKS,
    STEPS,
    WINDOWS,
    WORST_TICK,
    Window,
    build,
    cpu_percent,
    generator,
    generator_percent,
    joined,
    mean_rate,
    megabytes_a_second,
    open_grid,
    put_load,
    stand_in,
    waystone_on,
)
from measure import Row, print_rows, require

TICK_SECONDS = 0.6
WINDOW_SECONDS = 2 * TICK_SECONDS
HEADER_BYTES = 125
BARE = "bare libmicrohttpd"


def grid_for(clients: int) -> str:
    """About 10 clients a map, and so 40 in view."""
    return open_grid(32 * round((clients / 10) ** 0.5))


def run_round(build_dir: Path, cluster: Cluster, clients: int, count: int) -> tuple[Window, Window, float]:
    """Ours for that many windows, then the bare server. Gives each one's last three as one, and our growth."""
    program = build_dir / "waystone-load"
    with waystone_on(cluster, grid_for(clients)) as (_, target):
        ours = put_load(program, target, WINDOW_SECONDS, count, clients=clients, transport="poll", warm_up_seconds=3)
    require(mean_rate(ours, STEPS) > 0.8 * clients / TICK_SECONDS, f"too few of {clients} walked")
    require(mean_rate(ours, "steps") > 0, "the watchers saw no steps")
    answer_bytes = round(mean_rate(ours, "bytes") / mean_rate(ours, "batches")) - HEADER_BYTES
    with stand_in([build_dir / "tests/bench/bare_polls"], target.world, 1000 * TICK_SECONDS, answer_bytes) as other:
        bare = put_load(program, other, WINDOW_SECONDS, clients=clients, transport="poll", watchers=0)
    for name, side in (("Waystone", ours), (BARE, bare)):
        require(
            mean_rate(side, "batches") > 0.5 * clients / TICK_SECONDS, f"{name} answered too few of {clients} polls"
        )
    return joined(ours[-WINDOWS:]), joined(bare), ours[-1].after["resident_bytes"] - target.idle_bytes


def measure_walking(build_dir: Path, cluster: Cluster, clients: int, judged: bool) -> list[Row]:
    work = f"{clients:,} long polls, all walking"
    counts = [int(BACKLOG_SECONDS / WINDOW_SECONDS), WINDOWS] if judged else [WINDOWS] * 2
    ours, bare, grown = zip(*(run_round(build_dir, cluster, clients, count) for count in counts), strict=True)

    def per_poll(windows: Sequence[Window], *names: str) -> list[float]:
        return [1e6 * sum(map(window.rate, names)) / window.seen_rate("batches") for window in windows]

    floor = per_poll(bare, "cpu")
    rows = [
        Row(work, "CPU, µs a poll", per_poll(ours, "cpu"), BARE, floor, at_most=1.7 if judged else None),
        Row(work, "CPU with PostgreSQL, µs a poll", per_poll(ours, "cpu", "database_cpu"), BARE, floor),
        Row(work, "late ticks", [sum(window.after[LATE_TICKS] for window in ours)], at_most=0),
    ]
    if judged:
        rows += [
            Row(work, "memory, KiB a client", [grown[0] / 1024 / clients], at_most=32),
            Row(
                work,
                "polls a second",
                [window.seen_rate("batches") for window in ours],
                BARE,
                [window.seen_rate("batches") for window in bare],
            ),
            Row(work, "MB/s", megabytes_a_second(ours)),
            Row(work, "CPU, % of a core", cpu_percent(ours, "cpu")),
            Row(work, "the generator's CPU, % of a core", generator_percent(ours)),
        ]
    return rows


def measure_reconnecting(build_dir: Path, cluster: Cluster, clients: int) -> list[Row]:
    work = f"{clients:,} long polls reconnect after a restart"
    flags = {"clients": clients, "transport": "poll", "seconds": 120, "window_seconds": 0.2, "warm_up_seconds": 1}
    seconds, late, worst = [], [], []
    with waystone_on(cluster, grid_for(clients)) as (server, _):
        with generator(build_dir / "waystone-load", server.url, **flags) as (process, reports):
            require(next(reports, None), f"{work}: the clients could not start")
            for _restart in range(3):
                process.send_signal(signal.SIGSTOP)  # So that all find the new server at the same moment.
                server.restart()
                began = time.time()
                process.send_signal(signal.SIGCONT)
                served_at = next((seen["all_served_at"] for seen in reports if seen["all_served_at"] > began), 0)
                metrics = server.metrics()
                require(served_at and metrics["waystone_snapshots_total"] >= clients, f"{work}: not all were served")
                seconds.append(served_at - began)
                late.append(metrics[LATE_TICKS])
                worst.append(1000 * metrics[WORST_TICK])
    return [
        Row(work, "until all have a snapshot, s", seconds),
        Row(work, "worst tick, ms", worst),
        Row(work, "late ticks", [sum(late)], at_most=0),
    ]


def run(build_dir: Path) -> list[Row]:
    build(build_dir, "tests/bench/bare_polls")
    with Cluster() as cluster:
        return [
            *measure_walking(build_dir, cluster, 1_000, judged=False),
            *measure_walking(build_dir, cluster, 10_000, judged=True),
            *measure_reconnecting(build_dir, cluster, 500),
            *measure_reconnecting(build_dir, cluster, 5_000),
        ]


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
