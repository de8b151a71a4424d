"""What created worlds cost: to enter, to tick, to keep asleep and to take over. Arguments name the parts to run."""

import contextlib
import os
import random
import statistics
import sys
import time
from datetime import datetime
from typing import Callable, Iterator

from measure import Row, cpu_seconds, print_rows, require, resident_bytes

from harness import Cluster, Database, Server, field, wait_until

SIDE = 256
WINDOWS = 3
CREATED = '{world=""}'

CREATE_WORLDS = "SELECT count(waystone.create_world('w' || n, 'main')) FROM generate_series(%s::int, %s::int) n"
CREATE_WALKERS = """SELECT count(waystone.create_character('c' || n, 'w' || mod(n, %s) + 1, 0, mod(n, 200)))
                    FROM generate_series(1, %s) n"""
ADD_EVENTS = """INSERT INTO waystone.events (world, tick, committed_at, type, data, part)
                SELECT world, 1, now(), 'world_empty', '{}', part FROM waystone.worlds, waystone.open_history_parts
                WHERE created AND history = 'events'"""
SET_OFF = f"""SELECT count(waystone.move(character_id, {SIDE - 1}, world_tile_y))
              FROM waystone.characters WHERE world = ANY (%s)"""


@contextlib.contextmanager
def template(cluster: Cluster) -> Iterator[Database]:
    with cluster.create_database() as database:
        database.import_grid(field(SIDE, SIDE), tick_ms=None)
        yield database
    cluster.execute(f"DROP DATABASE {database.name} WITH (FORCE)")


def both_cpu_seconds(cluster: Cluster, server: Server) -> float:
    assert cluster.process
    return cpu_seconds(server.pid) + cpu_seconds(cluster.process.pid)


def milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - began)


def start_ms(server: Server, launched_at: float) -> float:
    """By the server's log, since the harness looks at its output only now and then."""
    stamp = next(line.split()[0] for line in server.log.splitlines() if 'serving world "main"' in line)
    return 1000 * (datetime.fromisoformat(stamp).timestamp() - launched_at)


def entry(cluster: Cluster) -> list[Row]:
    """The clock starts before the transaction is sent, so it also counts making the world."""
    enter = "SELECT waystone.create_world(%s, 'main'), waystone.teleport('ada', 0, 0, %s)"
    chance, times = random.Random(1), []
    with template(cluster) as database, Server(database) as server, server.join("ada").socket() as ada:
        for number in range(100 * WINDOWS):
            ada.listen(chance.uniform(0.01, 0.05))
            world, began = f"w{number}", time.perf_counter()
            database.execute(enter, world, world)
            ada.expect("world_snapshot", world=world)
            times.append(1000 * (time.perf_counter() - began))
    windows = [times[start : start + 100] for start in range(0, len(times), 100)]
    work = "From creating a world and teleporting a player, to the snapshot"
    return [
        Row(work, "median, ms", [statistics.median(window) for window in windows]),
        Row(work, "95th percentile, ms", [statistics.quantiles(window, n=20)[18] for window in windows], at_most=100),
    ]


def populate(database: Database, world_count: int, walker_count: int) -> None:
    database.execute(CREATE_WORLDS, 1, world_count)
    database.execute(CREATE_WALKERS, world_count, walker_count)
    with database.connect() as connection:
        connection.execute("SET waystone.writer = on")
        connection.execute("UPDATE waystone.characters SET present = true")
    database.execute("VACUUM ANALYZE")


def set_off(database: Database, server: Server, world_count: int, walker_count: int) -> None:
    """Wakes the worlds at random moments, a few at a time."""
    chance = random.Random(1)
    for first in range(1, world_count + 1, 5):
        database.execute(SET_OFF, [f"w{number}" for number in range(first, first + 5)])
        time.sleep(chance.uniform(0, 0.02))
    wait_until(lambda: server.metrics().get(f"waystone_movers{CREATED}") == walker_count, "everyone to walk")


def step_microseconds(cluster: Cluster, world_count: int) -> list[float]:
    with template(cluster) as database:
        populate(database, world_count, 2000)
        with Server(database, grace_seconds=600) as server:
            set_off(database, server, world_count, 2000)
            samples = []
            for window in range(WINDOWS + 1):
                time.sleep(6 if window else 0)
                steps = server.metrics()[f"waystone_steps_total{CREATED}"]
                samples.append((both_cpu_seconds(cluster, server), steps))
    return [1e6 * (new[0] - old[0]) / (new[1] - old[1]) for old, new in zip(samples, samples[1:], strict=False)]


def steps(cluster: Cluster) -> list[Row]:
    many, one = step_microseconds(cluster, 500), step_microseconds(cluster, 1)
    return [Row("500 worlds of 4 walkers", "CPU for a step, µs", many, "one world of 2,000", one, at_most=3)]


def awake(cluster: Cluster, count: int = 2000) -> list[Row]:
    """Then the server is killed, and started again to be the one that takes over next."""
    with template(cluster) as database, contextlib.ExitStack() as stack:
        populate(database, count, 4 * count)
        server = stack.enter_context(Server(database, grace_seconds=600))
        empty_bytes = resident_bytes(server.pid)
        set_off(database, server, count, 4 * count)
        time.sleep(15)
        late = server.metrics()[f"waystone_tick_overruns_total{CREATED}"]
        threads, grown_bytes = len(os.listdir(f"/proc/{server.pid}/task")), resident_bytes(server.pid) - empty_bytes
        takeovers = []
        for _ in range(WINDOWS):
            heir = stack.enter_context(Server(database, grace_seconds=600))
            require(server.metrics()["waystone_worlds_awake"] >= count, "worlds moved before the kill")
            began = time.perf_counter()
            server.kill()
            server = heir
            while server.metrics().get(f"waystone_movers{CREATED}") != 4 * count:
                require(time.perf_counter() < began + 60, "the worlds were not taken over")
                time.sleep(0.05)
            takeovers.append(time.perf_counter() - began)
    work = f"{count:,} worlds of 4 walkers"
    return [
        Row(work, "late ticks", [late], at_most=0),
        Row(work, "threads", [threads], at_most=32),
        Row(work, "memory for each, KB", [grown_bytes / count / 1000], at_most=100),
        Row(work, "from a kill until all have stepped on another server, s", takeovers, at_most=5),
    ]


def idle_costs(cluster: Cluster, database: Database) -> dict[str, list[float]]:
    costs: dict[str, list[float]] = {"start, ms": [], "idle CPU, ms a second": [], "statements a second": []}
    database.execute("VACUUM ANALYZE")
    cluster.execute("CHECKPOINT")
    cluster.execute(f"ALTER DATABASE {database.name} SET log_statement = 'all'")
    for _ in range(WINDOWS):
        launched_at = time.time()
        with Server(database) as server:
            time.sleep(2.25)  # Until every periodic job has its connection.
            costs["start, ms"].append(start_ms(server, launched_at))
            cpu, logged = both_cpu_seconds(cluster, server), cluster.log.count("LOG: ")
            time.sleep(4)
            costs["idle CPU, ms a second"].append(250 * (both_cpu_seconds(cluster, server) - cpu))
            costs["statements a second"].append((cluster.log.count("LOG: ") - logged) / 4)
    cluster.execute(f"ALTER DATABASE {database.name} RESET log_statement")
    return costs


def asleep(cluster: Cluster, count: int = 100_000) -> list[Row]:
    work = f"{count:,} sleeping worlds"
    with template(cluster) as database:
        none = idle_costs(cluster, database)
        making_ms = milliseconds(lambda: database.execute(CREATE_WORLDS, 1, count))
        rows = [Row(work, name, costs, "none", none[name]) for name, costs in idle_costs(cluster, database).items()]
        rows.append(Row(work, "creating each, ms", [making_ms / count]))
        with Server(database) as server:
            database.execute(ADD_EVENTS)

            def take_events() -> None:
                require(len(database.rows("SELECT FROM waystone.take_events('game')")) == 100, "events were missing")

            uses: dict[str, Callable[[], object]] = {
                "a page of /v1/worlds": lambda: server.admin.get("/v1/worlds", after="w5").ok(),
                "/metrics": server.metrics,
                "/readyz": lambda: server.http.get("/readyz").ok(),
                "taking 100 events, with one waiting in each": take_events,
            }
            for name, use in uses.items():
                rows.append(Row(work, f"{name}, ms", [statistics.median(milliseconds(use) for _ in range(50))]))
    return rows


def command_times(database: Database) -> tuple[list[float], list[float]]:
    """Of a server's start, and from a message's call until its player has it."""
    starts, medians = [], []
    for _ in range(WINDOWS):
        launched_at = time.time()
        with Server(database, world="main") as server:
            ada = server.join("ada").socket()
            starts.append(start_ms(server, launched_at))
            times = []
            for _ in range(200):
                began = time.perf_counter()
                database.execute("SELECT waystone.send_to_character('ada', '{}')")
                ada.expect("game_message")
                times.append(1000 * (time.perf_counter() - began))
                time.sleep(0.005)
            medians.append(statistics.median(times))
    return starts, medians


def backlog(cluster: Cluster, count: int = 2_000_000) -> list[Row]:
    with template(cluster) as database:
        database.import_grid(field(8), "attic")
        none = command_times(database)
        database.execute("SELECT waystone.send_to_world('attic', '{}')")
        database.execute(
            """INSERT INTO waystone.commands (world, kind, arguments)
               SELECT world, kind, arguments FROM waystone.commands, generate_series(2, %s) WHERE world = 'attic'""",
            count,
        )
        database.execute("ANALYZE")
        cluster.execute("CHECKPOINT")
        many = command_times(database)
    work = f"{count:,} commands wait for a world that nobody serves"
    return [
        Row(work, "start, ms", many[0], "none", none[0]),
        Row(work, "another world's command, ms", many[1], "none", none[1]),
    ]


PARTS: list[Callable[[Cluster], list[Row]]] = [entry, steps, awake, asleep, backlog]

if __name__ == "__main__":
    with Cluster(shared_buffers="512MB") as own_cluster:
        names = sys.argv[1:] or [part.__name__ for part in PARTS]
        print_rows(row for part in PARTS if part.__name__ in names for row in part(own_cluster))
