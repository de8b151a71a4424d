"""Sockets in a free-motion world, beside a server that sends every position every tick in the same encoding.

One area is a square of 28 tiles where four maps meet, so everyone sees everyone and many cross between maps.
Spread out is a world with about 10 clients a map.
"""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import BINARY, Cluster
from loads import (
    STEPS,
    TICKS,
    WORST_TICK,
    Window,
    build,
    cpu_percent,
    generator_percent,
    mean_rate,
    megabytes_a_second,
    of_world,
    open_grid,
    put_load,
    stand_in,
    waystone_on,
)
from measure import Row, print_rows, require

WINDOW_SECONDS = 1.0
BASELINE = "every position"


@dataclass
class Case:
    clients: int
    in_one_area: bool
    encoding: str = "binary"
    walk: str = "turns"
    has_baseline: bool = True

    @property
    def name(self) -> str:
        place = "in one area" if self.in_one_area else "spread out"
        return f"{self.clients:,} sockets {place}, {self.encoding}" + ", zig-zagging" * (self.walk == "zigzag")

    @property
    def flags(self) -> dict[str, Any]:
        area = 28 if self.in_one_area else None
        return {"clients": self.clients, "encoding": self.encoding, "walk": self.walk, "area": area, "watchers": 4}


HEADLINE = Case(1000, True)
CASES = [
    Case(100, True),
    Case(500, True),
    HEADLINE,
    Case(1000, True, "json"),
    Case(1000, True, walk="zigzag", has_baseline=False),
    Case(100, False, has_baseline=False),
    Case(500, False),
    Case(1000, False),
]


def detail_rows(case: Case, ours: list[Window]) -> list[Row]:
    def latency(percentile: str) -> list[float]:
        return [window.seen["latency_ms"][percentile] for window in ours]

    work, judged = case.name, case is HEADLINE
    mean_tick = [1000 * window.rise(of_world("tick_seconds_sum")) / window.rise(TICKS) for window in ours]
    rows = [
        Row(work, "mean tick, ms", mean_tick),
        Row(
            work,
            "worst tick, joining included, ms",
            [1000 * ours[-1].after[WORST_TICK]],
            at_most=66 if judged else None,
        ),
        Row(work, "input to watcher, p95, ms", latency("p95"), at_most=100 if judged else None),
        Row(work, "CPU with PostgreSQL, % of a core", cpu_percent(ours, "cpu", "database_cpu")),
    ]
    if judged:
        rows += [
            Row(work, "input to watcher, p50, ms", latency("p50")),
            Row(work, "input to watcher, p99, ms", latency("p99")),
            Row(work, "MB/s in all", megabytes_a_second(ours), at_most=10),
            Row(work, "the generator's CPU, % of a core", generator_percent(ours)),
        ]
    return rows


def measure(build_dir: Path, cluster: Cluster, case: Case) -> list[Row]:
    program = build_dir / "waystone-load"
    side = 128 if case.in_one_area else 32 * round(math.sqrt(case.clients / 10))
    with waystone_on(cluster, open_grid(side), motion="free") as (_, target):
        ours = put_load(program, target, WINDOW_SECONDS, **case.flags)
    in_view = case.clients if case.in_one_area else 10
    require(mean_rate(ours, "records") / 4 > 0.5 * in_view, f"{case.name}: the watchers saw too few records")
    require(case.walk == "zigzag" or mean_rate(ours, STEPS) > 2 * case.clients, f"{case.name}: too few walked")
    baseline: list[Window] = []
    if case.has_baseline:
        with stand_in([build_dir / "tests/bench/every_position"], target.world) as other:
            flags: dict[str, Any] = case.flags | {"watchers": 1, "warm_up_seconds": 0.3}
            baseline = put_load(program, other, WINDOW_SECONDS / 2, **flags)
        positions = mean_rate(baseline, "records") / mean_rate(baseline, "batches") * case.clients
        require(positions > 0.5 * in_view, f"{case.name}: the baseline sent only {positions:.0f} positions a batch")
    most = 0.1 if case is HEADLINE else None
    sent = Row(case.name, "MB/s", megabytes_a_second(ours), BASELINE, megabytes_a_second(baseline), at_most=most)
    return [sent, *detail_rows(case, ours)]


def run(build_dir: Path) -> list[Row]:
    build(build_dir, "tests/bench/every_position")
    with Cluster() as cluster:
        return [row for case in CASES for row in measure(build_dir, cluster, case)]


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
