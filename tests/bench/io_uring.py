"""What io_uring saves: the same crowds on a server that uses it, and on one started with --no-io-uring."""

from pathlib import Path

from colyseus import CASES, Case, our_ticks, walled_rooms
from harness import BINARY, Cluster
from loads import build, put_load, waystone_on
from measure import Row, print_rows, require

WINDOW_SECONDS = 2
ROUNDS = 3


def tick_milliseconds(build_dir: Path, cluster: Cluster, case: Case, no_io_uring: bool) -> float:
    grid, serving = walled_rooms(case.rooms_across, case.rooms_down), {"no_io_uring": no_io_uring}
    with waystone_on(cluster, grid, serving, **case.settings) as (server, target):
        require("io_uring" not in server.log, "this machine refuses io_uring")
        program = build_dir / "waystone-load"
        (window,) = put_load(program, target, WINDOW_SECONDS, 1, clients=case.clients, walk="turns", encoding="binary")
    return 1000 * window.rate("cpu") / our_ticks(window, case.clients)


def measure(build_dir: Path, cluster: Cluster, case: Case) -> Row:
    rounds = [[tick_milliseconds(build_dir, cluster, case, plain) for plain in (False, True)] for _ in range(ROUNDS)]
    ring, plain = zip(*rounds, strict=True)
    return Row(case.name, "the server's CPU, ms a tick", ring, "a system call each", plain)


def run(build_dir: Path) -> list[Row]:
    build(build_dir)
    with Cluster() as cluster:
        return [measure(build_dir, cluster, case) for case in CASES if case.rooms == 1]


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
