"""Commands and events a second, in transactions of 100, beside a bare queue table in the same database.

Two connections send commands as fast as they can while a third takes events. A rate counts from the first command to
the last event, so a server or a consumer that falls behind lowers it. Each batch travels as one JSON value, which
keeps Python's own time out of the figures.
"""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from measure import Row, cpu_seconds, print_rows, require
from population import populate

from harness import BINARY, Cluster, Database, Server, field, wait_until

CHARACTERS = 1000
COMMANDS = 30_000
PRODUCERS = 2
WINDOWS = 3
TICK_MS = 100

# Each character goes back and forth between two tiles, so that the last walks end at once.
BATCH = f"""(
    SELECT 'c' || 1 + mod(n, {CHARACTERS}) AS id, mod(n, 100) + mod(n / {CHARACTERS}, 2) AS x, mod(n / 100, 10) AS y
    FROM generate_series(%(first)s::integer, %(first)s::integer + 99) n
) batch"""
CALLS = {
    "move": "waystone.move(id, x, y)",
    "teleport": "waystone.teleport(id, x, y)",
    "set_metadata": "waystone.set_metadata(id, jsonb_build_object('x', x))",
}
TAKE = "SELECT json_agg(e) FROM waystone.take_events('bench', 100) e"
FLOOR_SEND = f"""WITH sent AS (INSERT INTO queue (data) SELECT to_jsonb(batch) FROM {BATCH} RETURNING command_id)
                 SELECT json_agg(command_id) FROM sent"""
FLOOR_TAKE = """WITH taken AS (
    DELETE FROM queue WHERE command_id = ANY (ARRAY(SELECT command_id FROM queue ORDER BY command_id LIMIT 100))
    RETURNING 'command_done' AS type, data || jsonb_build_object('command_id', command_id) AS data
) SELECT json_agg(taken) FROM taken"""


@dataclass
class Window:
    commands_a_second: float
    events_a_second: float
    delay_ms: float
    cpu_us: float


def produce(database: Database, send: str, share: int) -> dict[int, float]:
    """Returns when each command was committed, by its id."""
    sent: dict[int, float] = {}
    with database.connect(autocommit=True) as connection:
        for first in range(share * 100, COMMANDS, PRODUCERS * 100):
            [(command_ids,)] = connection.execute(send, {"first": first}).fetchall()
            sent.update(dict.fromkeys(command_ids, time.monotonic()))
    return sent


def measure(database: Database, pids: list[int], send: str, take: str) -> Window:
    while database.value(take):
        pass
    done: list[tuple[int, float]] = []
    event_count, cpu, start = 0, sum(map(cpu_seconds, pids)), time.monotonic()
    with ThreadPoolExecutor(PRODUCERS) as pool:
        producers = [pool.submit(produce, database, send, share) for share in range(PRODUCERS)]
        while len(done) < COMMANDS:
            events = wait_until(lambda: list(database.value(take) or []), "events")
            now = time.monotonic()
            event_count += len(events)
            done += [(event["data"]["command_id"], now) for event in events if event["type"] == "command_done"]
    seconds, cpu = time.monotonic() - start, sum(map(cpu_seconds, pids)) - cpu
    sent = {command_id: when for producer in producers for command_id, when in producer.result().items()}
    require(sorted(command_id for command_id, _ in done) == sorted(sent), "the commands did not each end once")
    delay = statistics.median(when - sent[command_id] for command_id, when in done)
    return Window(COMMANDS / seconds, event_count / seconds, 1000 * delay, 1e6 * cpu / COMMANDS)


def report(name: str, ours: list[Window], floor: list[Window]) -> list[Row]:
    work = f"{name} in transactions of 100"
    cpu, floor_cpu = ([window.cpu_us for window in windows] for windows in (ours, floor))
    return [
        Row(work, "commands a second", [window.commands_a_second for window in ours], at_least=10_000),
        Row(work, "events a second", [window.events_a_second for window in ours], at_least=10_000),
        Row(work, f"commit to outcome at a {TICK_MS} ms tick, median ms", [window.delay_ms for window in ours]),
        Row(work, "CPU a command, PostgreSQL and server, µs", cpu, "a bare queue table", floor_cpu, at_most=3),
    ]


def run(build_dir: Path) -> list[Row]:
    floor: list[Window] = []
    ours: dict[str, list[Window]] = {name: [] for name in CALLS}
    with Cluster() as cluster, cluster.create_database() as database:
        database.import_grid(field(128, 32), tick_ms=TICK_MS)
        database.execute("CREATE TABLE queue (command_id bigserial PRIMARY KEY, data jsonb)")
        populate(database, [(n % 100, n // 100) for n in range(CHARACTERS)])
        with Server(database) as server:
            assert cluster.process
            pids = [cluster.process.pid, server.pid]
            for _ in range(WINDOWS):
                floor.append(measure(database, pids, FLOOR_SEND, FLOOR_TAKE))
                for name, call in CALLS.items():
                    ours[name].append(measure(database, pids, f"SELECT json_agg({call}) FROM {BATCH}", TAKE))
    return [row for name in CALLS for row in report(name, ours[name], floor)]


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
