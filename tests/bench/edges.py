"""Clients on edges, beside the same clients on the world's owner."""

import contextlib
import statistics
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import BINARY, Cluster, Nats, Server
from loads import STEPS, build, generator, open_grid
from measure import Row, cpu_seconds, print_rows, require

CLIENTS = 5_000
TICK_SECONDS = 0.6
WINDOWS = 3
OWN = "on the owner"


@dataclass
class Sample:
    """Rates over one window. CPU is in % of a core."""

    owner: float
    edges: float
    follower: float  # An edge with one client, which shows the cost of following the world.
    nats: float
    steps: float
    batches: float
    bus_bytes: float  # What the follower received.
    latency_ms: float


def measure(
    cluster: Cluster, edge_count: int, clients: int, world: dict[str, Any], follows: bool = False, **flags: Any
) -> list[Sample]:
    """With no edges, the owner has the clients and no bus. Keywords are the generator's flags."""
    program = BINARY.parent / "waystone-load"
    with contextlib.ExitStack() as stack:
        database, nats = stack.enter_context(cluster.create_database()), stack.enter_context(Nats())
        stack.callback(cluster.execute, f"DROP DATABASE {database.name} WITH (FORCE)")
        database.import_grid(open_grid(32 * round((clients / 10) ** 0.5)), tick_ms=None, **world)
        url = f"{database.url}?host={cluster.folder}"
        owner = stack.enter_context(Server(url, nats=nats.url if edge_count else None))
        edges = [stack.enter_context(Server(url, nats=nats.url, edge=True)) for _ in range(edge_count)]
        follower = [stack.enter_context(Server(url, nats=nats.url, edge=True, grace_seconds=600))] if follows else []
        for server in follower:
            server.join("follower")
        share = clients // max(edge_count, 1)
        reports = [
            stack.enter_context(generator(program, server.url, clients=share, seed=seed, seconds=600, **flags))[1]
            for seed, server in enumerate(edges or [owner], 1)
        ]
        require(all(next(each, None) for each in reports), "the clients could not start")

        def totals() -> list[float]:
            groups = (
                [owner.pid],
                [each.pid for each in edges],
                [each.pid for each in follower],
                [nats.process.popen.pid],
            )
            return [
                time.monotonic(),
                *(100 * sum(map(cpu_seconds, pids)) for pids in groups),
                owner.metrics()[STEPS],
                sum(each.metrics()["waystone_bus_received_bytes_total"] for each in follower),
            ]

        # Whole ticks are counted by the clock, since the generators' windows do not begin together.
        marks = [totals()]
        for number in range(1, WINDOWS + 1):
            time.sleep(max(0, marks[0][0] + number * flags["window_seconds"] - time.monotonic()))
            marks.append(totals())
        samples = []
        for before, after in zip(marks, marks[1:]):
            seen = [next(each) for each in reports]
            faults = sum(s["gaps"] + s["errors"] + s["disconnects"] + s["clients"] - s["served"] for s in seen)
            require(not faults and all(s["messages"] for s in seen), f"the clients were not all served: {seen}")
            _, *cpu, steps, bus_bytes = ((b - a) / (after[0] - before[0]) for a, b in zip(before, after))
            batches = sum(s["batches"] / s["seconds"] for s in seen)
            latency = seen[0]["latency_ms"]["p95"] if seen[0]["latency_ms"] else 0
            samples.append(Sample(cpu[0], cpu[1], cpu[2], cpu[3], steps, batches, bus_bytes, latency))
        require(not any(each.metrics()["waystone_bus_broken_links_total"] for each in edges), "a link broke")
    return samples


def measure_cpu(cluster: Cluster, transport: str, edge_counts: list[int]) -> list[Row]:
    work = f"{CLIENTS:,} walking clients, {transport}s"
    flags: dict[str, Any] = {"transport": transport, "window_seconds": 3 * TICK_SECONDS, "warm_up_seconds": 1.8}
    runs = {count: measure(cluster, count, CLIENTS, {}, **flags) for count in [0, *edge_counts]}
    for samples in runs.values():
        require(min(s.steps for s in samples) > 0.7 * CLIENTS / TICK_SECONDS, f"{work}: too few walked")
    owner = {count: [s.owner for s in samples] for count, samples in runs.items()}
    rows = [
        Row(
            work,
            f"the owner's CPU with {count} edge{'s' * (count > 1)}, % of a core",
            owner[count],
            OWN,
            owner[0],
            0.25,
        )
        for count in edge_counts
    ]
    if len(edge_counts) > 1:
        medians = [statistics.median(owner[count]) for count in edge_counts]
        rows.append(Row(work, "the greatest of those", [max(medians)], "the least", [min(medians)], 1.2))
    each = 1e4 / CLIENTS
    return rows + [
        Row(
            work,
            "one edge's CPU, µs a client a second",
            [each * s.edges for s in runs[1]],
            OWN,
            [each * cpu for cpu in owner[0]],
            1.2,
        ),
        Row(work, "batches a second", [s.batches for s in runs[1]], OWN, [s.batches for s in runs[0]]),
        Row(work, "NATS's CPU, % of a core", [s.nats for s in runs[1]]),
    ]


def measure_following(cluster: Cluster) -> list[Row]:
    work = f"An edge with one client follows {CLIENTS:,} walkers"
    samples = measure(cluster, 1, CLIENTS, {}, True, window_seconds=3 * TICK_SECONDS, warm_up_seconds=1.2)
    return [
        Row(work, "its CPU, µs a step", [1e4 * s.follower / s.steps for s in samples]),
        Row(work, "bytes from the bus, a step", [s.bus_bytes / s.steps for s in samples]),
    ]


def measure_latency(cluster: Cluster) -> list[Row]:
    work = "100 sockets in one area, free motion"
    flags: dict[str, Any] = dict(walk="turns", encoding="binary", area=28, window_seconds=3, warm_up_seconds=0.5)
    own, edge = ([s.latency_ms for s in measure(cluster, count, 100, {"motion": "free"}, **flags)] for count in (0, 1))
    require(all(own + edge), "no input was timed")
    return [
        Row(work, "input to watcher on an edge, p95, ms", edge, OWN, own),
        Row(work, "added by the edge, ms", [far - near for far, near in zip(edge, own)], at_most=5),
    ]


def run(build_dir: Path) -> list[Row]:
    build(build_dir)
    with Cluster() as cluster:
        return [
            *measure_cpu(cluster, "socket", [1, 2, 4]),
            *measure_cpu(cluster, "poll", [1]),
            *measure_following(cluster),
            *measure_latency(cluster),
        ]


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
