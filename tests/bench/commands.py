"""Commands and events a second, in transactions of 100, beside a bare queue table on the same database.

A producer sends commands as fast as it can while a consumer takes events. A rate counts from the first command to the
last event, so a server or a consumer that falls behind lowers it.
"""

import json
import multiprocessing
import os
import statistics
import time
from pathlib import Path
from typing import Any

import psycopg

from harness import BINARY, Cluster, Database, Server, wait_until

BATCH = 100
CHARACTERS = 1000
COMMANDS = 60_000
SIDE = 128
TICK_MS = 100

Row = dict[str, Any]

EACH = "FROM unnest(%s::text[], %s::integer[], %s::integer[]) AS each (id, x, y)"
TAKE = "SELECT type, data FROM waystone.take_events('bench', 100)"
# A name, the statement that sends a batch, and the one that takes a batch.
WORKLOADS = [
    (
        "floor: INSERT, then DELETE ... RETURNING",
        f"INSERT INTO queue (data) SELECT jsonb_build_object('id', id, 'x', x, 'y', y) {EACH} RETURNING command_id",
        """DELETE FROM queue WHERE command_id IN (SELECT command_id FROM queue ORDER BY command_id LIMIT 100)
           RETURNING 'command_done', data || jsonb_build_object('command_id', command_id)""",
    ),
    ("set_metadata", f"SELECT waystone.set_metadata(id, jsonb_build_object('x', x, 'y', y)) {EACH}", TAKE),
    ("move", f"SELECT waystone.move(id, x, y) {EACH}", TAKE),
    ("teleport", f"SELECT waystone.teleport(id, x, y) {EACH}", TAKE),
]


def produce(url: str, send: str) -> list[tuple[int, float]]:
    """Returns each command's id, and when it was committed."""
    sent: list[tuple[int, float]] = []
    with psycopg.connect(url, autocommit=True) as connection:
        for first in range(0, COMMANDS, BATCH):
            numbers = range(first, first + BATCH)
            # Each character stays around a tile of its own, so that the last walks end at once.
            ids = [f"c{number % CHARACTERS}" for number in numbers]
            xs = [number % CHARACTERS % 100 + number // CHARACTERS % 2 for number in numbers]
            ys = [number % CHARACTERS // 100 * 10 for number in numbers]
            rows = connection.execute(send, [ids, xs, ys]).fetchall()
            now = time.monotonic()
            sent += [(command_id, now) for command_id, in rows]
    return sent


def measure(database: Database, name: str, send: str, take: str) -> Row:
    while database.rows(take):
        pass
    done: list[tuple[int, float]] = []
    events = 0
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(os.getpid)  # Starting the process is not part of the time.
        start = time.monotonic()
        producer = pool.apply_async(produce, [database.url, send])
        while len(done) < COMMANDS:
            rows = wait_until(lambda: database.rows(take), "events")
            now = time.monotonic()
            events += len(rows)
            done += [(data["command_id"], now) for kind, data in rows if kind == "command_done"]
        seconds = time.monotonic() - start
        sent = dict(producer.get())
    if sorted(command_id for command_id, _ in done) != sorted(sent):
        raise SystemExit(f"{name}: the commands did not each end exactly once")
    delays = [1000 * (when - sent[command_id]) for command_id, when in done]
    return {
        "workload": name,
        "commands_per_second": COMMANDS / seconds,
        "events_per_second": events / seconds,
        "delay_median_ms": statistics.median(delays),
        "delay_p99_ms": statistics.quantiles(delays, n=100)[98],
    }


def run(build_dir: Path) -> list[Row]:
    with Cluster() as cluster, cluster.create_database() as database:
        database.import_grid("\n".join(["." * SIDE] * SIDE), tick_ms=TICK_MS)
        database.execute("CREATE TABLE queue (command_id bigserial PRIMARY KEY, data jsonb)")
        database.execute(
            """SELECT waystone.create_character('c' || n, 'main', mod(n, 100), n / 100 * 10)
               FROM generate_series(0, %s) n""",
            CHARACTERS - 1,
        )
        with Server(database):
            rows = [measure(database, *workload) for workload in WORKLOADS]
    return [row | {"times_the_floor": rows[0]["commands_per_second"] / row["commands_per_second"]} for row in rows]


if __name__ == "__main__":
    print(json.dumps(run(BINARY.parent), indent=2))
