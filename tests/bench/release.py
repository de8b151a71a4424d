"""The headline work of `ticks`, `polls` and `crowd`, beside the first release.

The two take turns. Each turn is a process of its own, since the harness runs the program that $WAYSTONE names, and
both sides get today's load generator.
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Callable

import crowd
import polls
import ticks
from harness import BINARY, Cluster
from harness.first_release import find_or_build
from loads import Window, joined, open_grid, put_load, waystone_on
from measure import Row, print_rows

ROUNDS = 3
Figures = dict[str, float]


def cpu_seconds_a_second(window: Window) -> float:
    return window.rate("cpu") + window.rate("database_cpu")


def tick_of(count: int) -> Figures:
    windows = ticks.measure(count, 1, 10)
    return {
        "mean, ms": statistics.mean(window.mean for window in windows),
        "CPU with PostgreSQL, ms": statistics.mean(window.cpu for window in windows),
    }


def long_polls(generator: Path) -> Figures:
    with Cluster() as cluster, waystone_on(cluster, polls.grid_for(5000)) as (_, target):
        window = joined(put_load(generator, target, 1.2, clients=5000, transport="poll", warm_up_seconds=3))
    return {"CPU with PostgreSQL, µs a poll": 1e6 * cpu_seconds_a_second(window) / window.seen_rate("batches")}


def sockets(generator: Path) -> Figures:
    with Cluster() as cluster, waystone_on(cluster, open_grid(128), motion="free") as (_, target):
        window = joined(put_load(generator, target, 1.5, **crowd.HEADLINE.flags))
    return {"CPU with PostgreSQL, % of a core": 100 * cpu_seconds_a_second(window)}


WORK: dict[str, Callable[[Path], Figures]] = {
    "A tick of 10,000 walkers": lambda _: tick_of(10_000),
    "A tick of 100,000 walkers": lambda _: tick_of(100_000),
    "5,000 long polls, all walking": long_polls,
    crowd.HEADLINE.name: sockets,
}


def take_turn(program: Path, work: str) -> Figures:
    command = [sys.executable, __file__, work, str(BINARY.with_name("waystone-load"))]
    return dict(json.loads(subprocess.check_output(command, env=os.environ | {"WAYSTONE": str(program)})))


def compare(work: str) -> list[Row]:
    rounds = [(take_turn(BINARY, work), take_turn(find_or_build("-O2"), work)) for _ in range(ROUNDS)]
    return [
        Row(work, name, [ours[name] for ours, _ in rounds], "the first release", [old[name] for _, old in rounds], 1)
        for name in rounds[0][0]
    ]


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(WORK[sys.argv[1]](Path(sys.argv[2]))))
    else:
        print_rows(row for work in WORK for row in compare(work))
