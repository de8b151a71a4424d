"""Sockets in walled rooms of 32 x 32 tiles, beside Colyseus. The same generator sends both the same inputs.

Each client sees its own room and no more. Figures are for a delivered tick, so falling behind gains nothing.
Arguments choose cases by their number of clients.
"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

from harness import BINARY, Cluster
from loads import BACKLOG_SECONDS, STEPS, TICKS, Window, build, mean_rate, put_load, stand_in, waystone_on
from measure import Row, print_rows, require
from peers import colyseus_command

ROOM_TILES = 32
WINDOW_SECONDS = 4.4
PEER = "Colyseus"


@dataclass
class Case:
    clients: int
    rooms_across: int
    rooms_down: int
    ticks_a_second: int
    most_cpu: float | None = None  # The others are a tenth of such a case, and have no targets.

    @property
    def rooms(self) -> int:
        return self.rooms_across * self.rooms_down

    @property
    def settings(self) -> dict[str, Any]:
        return {"motion": "free", "view_distance": 1, "tick_ms": 1000 / self.ticks_a_second}

    @property
    def name(self) -> str:
        rooms = f"{self.rooms} rooms" if self.rooms > 1 else "one room"
        return f"{self.clients:,} sockets in {rooms} at {self.ticks_a_second} Hz"


def walled_rooms(across: int, down: int) -> str:
    wall, floor = "#" * ROOM_TILES, "#" + "." * (ROOM_TILES - 2) + "#"
    room = [wall, *[floor] * (ROOM_TILES - 2), wall]
    return "\n".join(row * across for row in room * down)


# One Colyseus process cannot send to 5,000 clients 15 times a second.
CASES = [Case(100, 1, 1, 15), Case(1000, 1, 1, 15, 0.65), Case(500, 5, 2, 5), Case(5000, 10, 10, 5, 0.55)]


def our_ticks(window: Window, clients: int) -> float:
    return min(window.rate(TICKS), window.seen_rate("batches") / clients)  # Two ticks in one batch count as one.


def run_both(build_dir: Path, command: list[object], cluster: Cluster, case: Case) -> tuple[list[Window], list[Window]]:
    """In a case with targets the peer runs both before and after Waystone, since a machine's speed drifts."""
    clients = case.clients

    def run_peer(world: str) -> list[Window]:
        with stand_in(command, world, 2 * clients // case.rooms, metrics=True) as peer:
            program = build_dir / "tests/bench/colyseus_load"
            # The warm-up is for its compiler.
            return put_load(program, peer, WINDOW_SECONDS, 1, clients=clients, walk="turns", warm_up_seconds=3)

    with waystone_on(cluster, walled_rooms(case.rooms_across, case.rooms_down), **case.settings) as (_, target):
        theirs = run_peer(target.world) if case.most_cpu else []
        program, count = build_dir / "waystone-load", int(BACKLOG_SECONDS / WINDOW_SECONDS) if case.most_cpu else 1
        ours = put_load(program, target, WINDOW_SECONDS, count, clients=clients, walk="turns", encoding="binary")
    theirs += run_peer(target.world)

    our_pace = mean_rate(ours, STEPS) / mean_rate(ours, TICKS)
    for window in theirs:
        pace = window.rate("tiles_walked") / (window.seen_rate("batches") / clients)
        require(0.75 < our_pace / pace < 1.33, f"{case.name}: {our_pace:.0f} steps a tick against {pace:.0f}")
    require(mean_rate(ours, "records") > 0, f"{case.name}: the watchers saw no records")
    return ours, theirs


def measure(build_dir: Path, command: list[object], cluster: Cluster, case: Case) -> list[Row]:
    work, clients = case.name, case.clients
    ours, theirs = run_both(build_dir, command, cluster, case)
    our_rates = [our_ticks(window, clients) for window in ours]
    their_rates = [window.seen_rate("batches") / clients for window in theirs]

    def our_ms(*names: str) -> list[float]:
        return [1000 * sum(map(window.rate, names)) / rate for window, rate in zip(ours, our_rates, strict=True)]

    def kilobytes(windows: Sequence[Window], rates: list[float]) -> list[float]:
        return [window.seen_rate("bytes") / 1000 / rate for window, rate in zip(windows, rates, strict=True)]

    their_ms = [1000 * window.rate("cpu") / rate for window, rate in zip(theirs, their_rates, strict=True)]
    our_kb, their_kb = kilobytes(ours, our_rates), kilobytes(theirs, their_rates)
    cpu_target, bytes_target = case.most_cpu, 0.5 if case.most_cpu else None
    rows = [
        Row(work, "CPU with PostgreSQL, ms a tick", our_ms("cpu", "database_cpu"), PEER, their_ms, at_most=cpu_target),
        Row(work, "KB a tick", our_kb, PEER, their_kb, at_most=bytes_target),
    ]
    if case.most_cpu:
        our_mb = [ours[-1].after["resident_bytes"] / 1e6]
        their_mb = [window.after["resident_bytes"] / 1e6 for window in theirs]
        rows[1:1] = [
            Row(work, "of which PostgreSQL", our_ms("database_cpu"), "all of Colyseus", their_ms),
            Row(work, "of which our system calls", our_ms("system_cpu"), "all of Colyseus", their_ms),
        ]
        rows += [
            Row(work, "memory of the process, MB", our_mb, PEER, their_mb, at_most=0.5),
            Row(work, "ticks a second", our_rates, PEER, their_rates),
        ]
    return rows


def run(build_dir: Path, cases: list[Case]) -> list[Row]:
    build(build_dir, "tests/bench/colyseus_load")
    command = colyseus_command(build_dir)
    with Cluster() as cluster:
        return [row for case in cases for row in measure(build_dir, command, cluster, case)]


if __name__ == "__main__":
    print_rows(run(BINARY.parent, [case for case in CASES if str(case.clients) in sys.argv or not sys.argv[1:]]))
