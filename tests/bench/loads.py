"""What the benchmarks with many clients share: a served world, a stand-in server, and a run of the load generator."""

import contextlib
import json
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

from harness import ADMIN_KEY, Cluster, Http, Json, Process, Server
from harness.program import as_flags
from measure import cpu_seconds, require, resident_bytes, system_seconds

BACKLOG_SECONDS = 32  # A server's memory grows until it holds this much of the past.
WINDOWS = 3


@dataclass
class Target:
    """A server under load. `world` is its description, as JSON."""

    url: str
    pid: int
    world: str
    metrics: Callable[[], dict[str, float]] = dict
    database_pid: int | None = None
    idle_bytes: int = 0

    def __post_init__(self) -> None:
        self.idle_bytes = resident_bytes(self.pid)

    def sample(self) -> dict[str, float]:
        return {
            "time": time.monotonic(),
            "cpu": cpu_seconds(self.pid),
            "system_cpu": system_seconds(self.pid),
            "database_cpu": cpu_seconds(self.database_pid) if self.database_pid else 0,
            "resident_bytes": resident_bytes(self.pid),
            **self.metrics(),
        }


@dataclass
class Window:
    """The generator's report, and samples of the server at its two ends."""

    seen: Json
    before: dict[str, float]
    after: dict[str, float]

    def rise(self, name: str) -> float:
        return self.after[name] - self.before[name]

    def rate(self, name: str) -> float:
        return self.rise(name) / self.rise("time")

    def seen_rate(self, name: str) -> float:
        return float(self.seen[name] / self.seen["seconds"])


def of_world(name: str, label: str = "") -> str:
    return f'waystone_{name}{{world="main"{label}}}'


TICKS = of_world("tick_seconds_count")
STEPS = of_world("steps_total")
LATE_TICKS = of_world("tick_overruns_total")
WORST_TICK = of_world("longest_tick_seconds")


def build(build_dir: Path, *programs: str) -> None:
    subprocess.run(["make", "-s", "waystone-load", *programs], cwd=build_dir, check=True, stdout=subprocess.DEVNULL)


def open_grid(side: int) -> str:
    """Its spawn is in the middle."""
    rows = ["." * side] * side
    rows[side // 2] = "." * (side // 2) + "S" + "." * (side - side // 2 - 1)
    return "\n".join(rows)


@contextlib.contextmanager
def waystone_on(
    cluster: Cluster, grid: str, serving: dict[str, Any] | None = None, **flags: Any
) -> Iterator[tuple[Server, Target]]:
    """`serving` has the server's settings, and keywords are import's flags. PostgreSQL is on its Unix socket."""
    assert cluster.process
    with cluster.create_database() as database:
        flags.setdefault("tick_ms", None)
        database.import_grid(grid, "main", None, **flags)
        with Server(f"{database.url}?host={cluster.folder}", **(serving or {})) as server:
            world = server.admin.get("/v1/worlds/main").ok() | {"maps": []}
            yield server, Target(server.url, server.pid, json.dumps(world), server.metrics, cluster.process.pid)
    cluster.execute(f"DROP DATABASE {database.name} WITH (FORCE)")  # So that its vacuum is not counted later.


@contextlib.contextmanager
def stand_in(program: Sequence[object], world: str, *arguments: object, metrics: bool = False) -> Iterator[Target]:
    """Another server that the generator can walk in. It takes the world's description as its first argument."""
    process = Process([*program, world, *arguments], {"NODE_ENV": "production"})
    try:
        url = process.wait_for_output(r"listening on (\S+)\n")[1]

        def read_metrics() -> dict[str, float]:
            lines = Http(url).get("/metrics").body.decode().splitlines()
            return {name: float(value) for name, value in map(str.split, lines)}

        yield Target(url, process.popen.pid, world, read_metrics if metrics else dict)
    finally:
        process.kill()


@contextlib.contextmanager
def generator(program: Path, url: str, **flags: object) -> Iterator[tuple[subprocess.Popen[str], Iterator[Json]]]:
    """Gives the process and its reports as they come."""
    settings = {"admin_key": ADMIN_KEY, "world": "main", "json": True, "keep": True, **flags}
    with subprocess.Popen([program, url, *as_flags(settings)], stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            yield process, map(json.loads, process.stdout)
        finally:
            process.kill()


def put_load(program: Path, target: Target, window_seconds: float, count: int = WINDOWS, **flags: Any) -> list[Window]:
    """Keywords are the generator's flags. Fails unless every client was served throughout, with no gap or error."""
    windows: list[Window] = []
    # The generator goes on for a window more, so that the last sample is of a server still under load.
    seconds = (count + 1) * window_seconds
    flags = {"seconds": seconds, "window_seconds": window_seconds, "warm_up_seconds": 1.2, **flags}
    with generator(program, target.url, **flags) as (_, reports):
        require(next(reports, None), f"{program.name} could not start its clients")
        before = target.sample()
        for _number, seen in zip(range(count), reports):
            windows.append(Window(seen, before, target.sample()))
            before = windows[-1].after
            faults = seen["gaps"] + seen["errors"] + seen["disconnects"] + seen["clients"] - seen["served"]
            require(not faults, f"the clients were not all served: {seen}")
    require(len(windows) == count, f"{program.name} ended early")
    return windows


def cpu_percent(windows: Sequence[Window], *names: str) -> list[float]:
    return [100 * sum(window.rate(name) for name in names) for window in windows]


def generator_percent(windows: Sequence[Window]) -> list[float]:
    return [100 * window.seen_rate("cpu_seconds") for window in windows]


def megabytes_a_second(windows: Sequence[Window]) -> list[float]:
    return [window.seen_rate("bytes") / 1e6 for window in windows]


def joined(windows: Sequence[Window]) -> Window:
    """Consecutive windows as one. Of the generator's figures, only counts keep their meaning."""
    counts = [name for name, value in windows[0].seen.items() if isinstance(value, (int, float))]
    seen = {name: sum(window.seen[name] for window in windows) for name in counts}
    return Window(seen, windows[0].before, windows[-1].after)


def mean_rate(windows: Sequence[Window], name: str) -> float:
    """Of a count in the generator's reports, or else in the server's samples."""
    whole = joined(windows)
    return whole.seen_rate(name) if name in whole.seen else whole.rate(name)
