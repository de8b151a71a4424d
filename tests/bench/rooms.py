"""Rooms of 4 that are made, played for a minute at 5 Hz and removed, beside Colyseus's. Arguments: numbers of rooms.

The CPU time is that of the whole life: creating each room over HTTP, logging in, playing, leaving and removal.
"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from colyseus import PEER, walled_rooms
from harness import ADMIN_KEY, BINARY, Cluster, Http, wait_until
from loads import Target, Window, build, put_load, stand_in, waystone_on
from measure import Row, peak_resident_bytes, print_rows, require
from peers import colyseus_command

SEATS = 4
TICKS_A_SECOND = 5
PLAY_SECONDS = 60
JUDGED_ROOMS = 1000


@dataclass
class Life:
    whole: Window
    play: Window
    peak_bytes: int


def live(program: Path, target: Target, rooms: int, remove: Callable[[list[str]], None], **flags: object) -> Life:
    names, admin = [f"room-{number}" for number in range(rooms)], Http(target.url, ADMIN_KEY)
    before = target.sample()
    for name in names:
        admin.post("/v1/admin/create_world", {"world": name, "template": "main"}).ok()
    flags |= {"clients": SEATS * rooms, "walk": "turns", "watchers": SEATS, "warm_up_seconds": 1}
    (play,) = put_load(program, target, PLAY_SECONDS - 1, 1, **flags)
    remove(names)
    return Life(Window({}, before, target.sample()), play, peak_resident_bytes(target.pid))


def measure(build_dir: Path, command: list[object], cluster: Cluster, rooms: int) -> list[Row]:
    settings: dict[str, Any] = {"motion": "free", "view_distance": 1, "tick_ms": 1000 / TICKS_A_SECOND}
    with waystone_on(cluster, walled_rooms(1, 1), **settings) as (server, target):

        def remove(names: list[str]) -> None:
            for name in names:
                server.admin.post("/v1/admin/remove_world", {"world": name}).ok()
            wait_until(lambda: not server.admin.get("/v1/worlds", prefix="room-", limit=1).ok()["worlds"], "removal")

        ours = live(build_dir / "tests/bench/rooms_load", target, rooms, remove, encoding="binary")
    with stand_in(command, target.world, SEATS, metrics=True) as peer:

        def await_disposal(_names: list[str]) -> None:
            wait_until(lambda: not peer.metrics()["rooms"], "the empty rooms to be disposed of")

        theirs = live(build_dir / "tests/bench/colyseus_load", peer, rooms, await_disposal)

    work, judged = f"{rooms:,} rooms of {SEATS}, made, played for a minute and removed", rooms == JUDGED_ROOMS
    our_steps, their_steps = ours.play.rate('waystone_steps_total{world=""}'), theirs.play.rate("tiles_walked")
    require(0.75 < our_steps / their_steps < 1.33, f"{work}: {our_steps:.0f} steps a second against {their_steps:.0f}")
    require(ours.play.seen["records"], f"{work}: the watchers saw no records")
    require(theirs.play.after["rooms"] == rooms, f"{work}: {PEER} had {theirs.play.after['rooms']} rooms")

    def seconds(window: Window) -> float:
        return window.rise("cpu") + window.rise("database_cpu")

    def compare(name: str, figure: Callable[[Life], float], at_most: float | None = None) -> Row:
        return Row(work, name, [figure(ours)], PEER, [figure(theirs)], at_most=at_most if judged else None)

    our_ticks = ours.play.rate('waystone_tick_seconds_count{world=""}') / rooms
    their_ticks = theirs.play.seen_rate("batches") / SEATS / rooms
    return [
        compare("CPU with PostgreSQL, s", lambda life: seconds(life.whole), 1),
        Row(work, "of which PostgreSQL", [ours.whole.rise("database_cpu")], f"all of {PEER}", [seconds(theirs.whole)]),
        compare("of which making, joining and removing", lambda life: seconds(life.whole) - seconds(life.play)),
        compare("peak memory of the process, MB", lambda life: life.peak_bytes / 1e6, 0.5),
        Row(work, "ticks a second", [our_ticks], PEER, [their_ticks]),
    ]


def run(build_dir: Path, sizes: list[int]) -> list[Row]:
    build(build_dir, "tests/bench/colyseus_load", "tests/bench/rooms_load")
    command = colyseus_command(build_dir)
    with Cluster() as cluster:
        return [row for rooms in sizes for row in measure(build_dir, command, cluster, rooms)]


if __name__ == "__main__":
    print_rows(run(BINARY.parent, [int(size) for size in sys.argv[1:]] or [JUDGED_ROOMS // 10, JUDGED_ROOMS]))
