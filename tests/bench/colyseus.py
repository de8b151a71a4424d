"""Sockets in walled rooms of 32 x 32 tiles, beside Colyseus. The same generator sends both the same inputs.

Each client sees its own room and no more. Figures are for a delivered tick, so falling behind gains nothing.
"""

from dataclasses import dataclass
from pathlib import Path

from harness import BINARY, Cluster
from loads import BACKLOG_SECONDS, STEPS, TICKS, Window, build, mean_rate, put_load, stand_in, waystone_on
from measure import Row, print_rows, require
from peers import install_peers

ROOM_TILES = 32
PEER = "Colyseus"


@dataclass
class Case:
    clients: int
    rooms_across: int
    rooms_down: int
    ticks_a_second: int
    judged: bool = False

    @property
    def name(self) -> str:
        rooms = self.rooms_across * self.rooms_down
        return (
            f"{self.clients:,} sockets in {f'{rooms} rooms' if rooms > 1 else 'one room'} at {self.ticks_a_second} Hz"
        )

    @property
    def grid(self) -> str:
        wall, floor = "#" * ROOM_TILES, "#" + "." * (ROOM_TILES - 2) + "#"
        room = [wall, *[floor] * (ROOM_TILES - 2), wall]
        return "\n".join(row * self.rooms_across for row in room * self.rooms_down)


# One Colyseus process cannot send to 5,000 clients 15 times a second.
CASES = [Case(100, 1, 1, 15), Case(1000, 1, 1, 15, True), Case(500, 5, 2, 5), Case(5000, 10, 10, 5, True)]


def measure(build_dir: Path, script: Path, cluster: Cluster, case: Case) -> list[Row]:
    work, clients = case.name, case.clients
    seconds = 1.6 if case.judged else 0.8
    count = int(BACKLOG_SECONDS / seconds) - 1 if case.judged else 3
    settings = {"motion": "free", "view_distance": 1, "tick_ms": 1000 / case.ticks_a_second}
    with waystone_on(cluster, case.grid, **settings) as (_, target):
        program = build_dir / "waystone-load"
        ours = put_load(program, target, seconds, count, clients=clients, walk="turns", encoding="binary")
    with stand_in(["node", script], target.world, metrics=True) as peer:
        program = build_dir / "tests/bench/colyseus_load"
        warm_up = 3 if case.judged else 1.2  # For the compiler.
        theirs = put_load(program, peer, seconds, clients=clients, walk="turns", warm_up_seconds=warm_up)

    def our_ticks(window: Window) -> float:
        return min(window.rate(TICKS), delivered_ticks(window))  # Two ticks in one batch count as one.

    def delivered_ticks(window: Window) -> float:
        return window.seen_rate("batches") / clients

    our_pace = mean_rate(ours, STEPS) / mean_rate(ours, TICKS)
    their_pace = mean_rate(theirs, "tiles_walked") / (mean_rate(theirs, "batches") / clients)
    require(0.75 < our_pace / their_pace < 1.33, f"{work}: {our_pace:.0f} steps a tick against {their_pace:.0f}")
    require(mean_rate(ours, "records") > 0, f"{work}: the watchers saw no records")

    rows = [
        Row(
            work,
            "CPU with PostgreSQL, ms a tick",
            [1000 * (window.rate("cpu") + window.rate("database_cpu")) / our_ticks(window) for window in ours],
            PEER,
            [1000 * window.rate("cpu") / delivered_ticks(window) for window in theirs],
            at_most=0.65 if case.judged else None,
        ),
        Row(
            work,
            "KB a tick",
            [window.seen_rate("bytes") / 1000 / our_ticks(window) for window in ours],
            PEER,
            [window.seen_rate("bytes") / 1000 / delivered_ticks(window) for window in theirs],
            at_most=0.5 if case.judged else None,
        ),
    ]
    if case.judged:
        ours_mb, theirs_mb = ([each.after["resident_bytes"] / 1e6 for each in side[-3:]] for side in (ours, theirs))
        rows += [
            Row(work, "memory of the process, MB", ours_mb, PEER, theirs_mb, at_most=0.5),
            Row(work, "ticks a second", list(map(our_ticks, ours)), PEER, list(map(delivered_ticks, theirs))),
            Row(work, "PostgreSQL's share, ms a tick", [1000 * w.rate("database_cpu") / our_ticks(w) for w in ours]),
        ]
    return rows


def run(build_dir: Path) -> list[Row]:
    build(build_dir, "tests/bench/colyseus_load")
    script = install_peers(build_dir, "colyseus_server.mjs")
    with Cluster() as cluster:
        return [row for case in CASES for row in measure(build_dir, script, cluster, case)]


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
