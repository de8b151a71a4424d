"""Keeps a server busy, and fails unless its memory, its descriptors and each of its tables level off."""

import argparse
import os
import re
import statistics
import sys
import time
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from adventurers import play_demo
from crowd import SIDE, WORLDS, Crowd

from harness import Cluster, Database, Server, field

SEATS = 24
DEMO_SEATS = 6
SAMPLE_SECONDS = 5
LEAST_SECONDS = 600  # The slowest clean-up and autovacuum need the first third to settle.
# Growth from nothing at a steady rate makes the last third 67% larger than the middle one.
GROWTH_ALLOWED = {"memory": 0.05, "descriptors": 0.1, "table": 0.2}
NOISE = {"memory": 256, "descriptors": 2, "table": 64}

Sample = dict[tuple[str, str], float]


def measure(database: Database, server: Server) -> Sample:
    memory = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())
    assert memory
    tables = database.rows(
        """SELECT coalesce(pg_partition_root(oid), oid)::regclass::text, sum(pg_total_relation_size(oid)) / 1024
           FROM pg_class WHERE relnamespace::regnamespace::text IN ('waystone', 'demo') AND relkind = 'r'
           GROUP BY 1 ORDER BY 1"""
    )
    return {
        ("memory", "KiB"): int(memory[1]),
        ("descriptors", "open"): len(os.listdir(f"/proc/{server.pid}/fd")),
        **{("table", f"{name} KiB"): float(size) for name, size in tables},
    }


def soak(database: Database, server: Server, seconds: float) -> list[Sample]:
    crowd, samples, end = Crowd(database, server), [], time.monotonic() + seconds
    with ThreadPoolExecutor(SEATS + DEMO_SEATS + 1) as pool:
        games = [pool.submit(play_demo, database, server, seat, crowd.stopping) for seat in range(DEMO_SEATS)]
        work: list[Future[Any]] = [*games, pool.submit(crowd.run_game)]
        work += [pool.submit(crowd.play, seat) for seat in range(SEATS)]
        try:
            while time.monotonic() < end and not wait(work, SAMPLE_SECONDS, FIRST_EXCEPTION).done:
                samples.append(measure(database, server))
                if len(samples) % 12 == 0:
                    memory, descriptors, *tables = samples[-1].values()
                    print(f"memory {memory} KiB, {descriptors} descriptors, tables {sum(tables):.0f} KiB", flush=True)
        finally:
            crowd.stopping.set()
    for part in work:
        part.result()
    for game in games:
        crowd.done.update(game.result())
    crowd.done["steps"] = int(sum(server.metrics()[f'waystone_steps_total{{world="{world}"}}'] for world in WORLDS))
    print(", ".join(f"{count} {what}" for what, count in sorted(crowd.done.items())))
    assert all(crowd.done.values()), "a part of the game was never played"
    return samples


def levels_off(samples: list[Sample]) -> bool:
    third, level = len(samples) // 3, True
    print(f"{'mean of each third':44}{'first':>10}{'middle':>10}{'last':>10}")
    for kind, name in samples[0]:
        values = [sample[kind, name] for sample in samples]
        first, middle, last = (statistics.mean(values[i * third : (i + 1) * third]) for i in range(3))
        grows = last > middle * (1 + GROWTH_ALLOWED[kind]) + NOISE[kind]
        print(f"{kind + ' ' + name:44}{first:10.0f}{middle:10.0f}{last:10.0f}{'  GROWS' if grows else ''}")
        level &= not grows
    return level


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seconds", type=float, nargs="?", default=1800)
    seconds = parser.parse_args().seconds
    if seconds < LEAST_SECONDS:
        parser.error(f"nothing has levelled off in less than {LEAST_SECONDS} seconds")
    with Cluster() as cluster, cluster.create_database() as database:
        database.import_grid(field(SIDE, SIDE), "main", tick_ms=200, chunk_size=16)
        database.import_grid(field(SIDE, SIDE), "free", tick_ms=None, chunk_size=16, motion="free", guests=True)
        with Server(
            database,
            demo_game=True,
            guests=True,
            guest_logins_per_minute=10000,
            grace_seconds=2,
            token_seconds=20,
            step_retention_seconds=30,
            event_retention_seconds=30,
        ) as server:
            try:
                level = levels_off(soak(database, server, seconds))
                assert not re.search(r'handler ".*" failed', server.log), "a handler of the demo's game failed"
                return 0 if level else 1
            finally:
                print(server.log, file=sys.stderr)


if __name__ == "__main__":
    sys.exit(main())
