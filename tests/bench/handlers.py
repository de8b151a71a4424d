"""How soon a command, an action's effect and a timer reach a client, and how many actions handlers get through.

Every action's handler updates a row of the game and sets private state. The watched one also changes its character's
metadata, which another client reads. Give parts by name to run only those: latency, crowd, rate, timers.
"""

import random
import statistics
import sys
import time
from pathlib import Path
from typing import Callable

from harness import BINARY, Cluster, Database, Server, wait_until
from loads import LATE_TICKS, WINDOWS, Target, build, generator, open_grid, put_load
from measure import Row, cpu_seconds, print_rows, require

CLIENTS = 1000
# A client watches about four maps of 32 by 32 tiles, so this puts about 40 of them in its view.
SIDE = 320
SAMPLES = 100
ACTIONS_A_SECOND = 3000
WAITING_TIMERS, TIMERS_A_SECOND = 100_000, 1000

GAME = """
CREATE TABLE scores (character_id text PRIMARY KEY, score integer NOT NULL) WITH (fillfactor = 50);
CREATE FUNCTION score(event waystone.event) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    total jsonb;
BEGIN
    INSERT INTO scores VALUES (event.character_id, 1)
    ON CONFLICT (character_id) DO UPDATE SET score = scores.score + 1 RETURNING to_jsonb(score) INTO total;
    PERFORM waystone.set_private_state(event.character_id, 'score', total);
    RETURN total;
END $$;
CREATE FUNCTION wave(event waystone.event) RETURNS jsonb LANGUAGE plpgsql AS $$
BEGIN
    PERFORM waystone.set_metadata(event.character_id, event.data -> 'data');
    RETURN score(event);
END $$;
SELECT waystone.define_action('score', 'score'), waystone.define_action('wave', 'wave')"""

DIRECT_CALLS = """
SELECT count(score((0, world, 0, 'action', character_id, '{}', now())))
FROM (SELECT * FROM waystone.characters ORDER BY character_no OFFSET %s LIMIT 50) c"""


def percentile(values: list[float], percent: int) -> float:
    return statistics.quantiles(values, n=100)[percent - 1]


class Stage:
    """A served world with a tick of 600 ms, and a pair of players: one acts and the other watches."""

    def __init__(self, cluster: Cluster, database: Database, server: Server) -> None:
        assert cluster.process
        self.database, self.server, self.database_pid = database, server, cluster.process.pid
        self.target = Target(server.url, server.pid, "", server.metrics, self.database_pid)
        self.load = BINARY.parent / "waystone-load"
        self.marks = 0

    def cpu(self) -> float:
        return cpu_seconds(self.database_pid) + cpu_seconds(self.server.pid)

    def effect_ms(self, by_action: bool) -> list[float]:
        """The 95th percentile of each window."""
        actor, watcher = self.server.join("actor"), self.server.join("watcher").socket()

        def once() -> float:
            self.marks += 1
            watcher.listen(random.uniform(0.025, 0.035))  # Longer than a client's least time between batches.
            if by_action:
                began = time.monotonic()
                payload = {"name": "wave", "data": {"mark": self.marks}}
                post = actor.http.begin("POST", "/v1/messages", {"type": "action", "payload": payload})
            else:
                self.database.execute(
                    "SELECT waystone.set_metadata('actor', jsonb_build_object('mark', %s))", self.marks
                )
                began = time.monotonic()
            watcher.expect("character_updated", metadata={"mark": self.marks})
            took = time.monotonic() - began
            if by_action:
                actor.http.finish(post).ok()
            return 1000 * took

        with watcher, actor.socket():  # The socket keeps the actor present.
            return [percentile([once() for _ in range(SAMPLES)], 95) for _ in range(WINDOWS)]


def latency(stage: Stage) -> list[Row]:
    work = "Alone, at a 600 ms tick"
    return [
        Row(work, "an action's POST to a watcher, p95 ms", stage.effect_ms(True), at_most=25),
        Row(work, "a command's commit to a watcher, p95 ms", stage.effect_ms(False), at_most=15),
    ]


def crowd(stage: Stage) -> list[Row]:
    flags = {"clients": CLIENTS, "action": "score", "encoding": "binary", "window_seconds": 2, "seconds": 600}
    with generator(stage.load, stage.server.url, **flags) as (_, reports):
        require(next(reports, None), "the clients could not start")
        times = stage.effect_ms(True)
        seen = [next(reports) for _ in range(WINDOWS)]
    require(all(window["results"] > 0.9 * CLIENTS * window["seconds"] for window in seen), f"too few results: {seen}")
    work = f"Among {CLIENTS:,} walking sockets that each act once a second"
    return [
        Row(work, "an action's POST to a watcher, p95 ms", times, at_most=50),
        Row(work, "an action to its own result, p95 ms", [window["result_ms"]["p95"] for window in seen]),
    ]


def direct_cpu_us(stage: Stage) -> float:
    """In transactions of 50, as handlers run. The server still delivers the private state, and that is not counted."""
    backend = stage.database.value("SELECT pg_backend_pid()")
    calls, before = 0, cpu_seconds(backend)
    for offset in list(range(0, CLIENTS, 50)) * 3:
        calls += stage.database.value(DIRECT_CALLS, offset)
    return 1e6 * (cpu_seconds(backend) - before) / calls


def rate(stage: Stage) -> list[Row]:
    offered = 1.1 * ACTIONS_A_SECOND / CLIENTS
    windows = put_load(
        stage.load, stage.target, 3, clients=CLIENTS, action="score", actions_per_second=offered, encoding="binary"
    )
    require(not any(window.seen["action_errors"] for window in windows), "some actions failed")
    cpu = [1e6 * (window.rise("cpu") + window.rise("database_cpu")) / window.seen["results"] for window in windows]
    work = f"{CLIENTS:,} walking sockets that each act {offered:.1f} times a second"
    return [
        Row(work, "results a second", [window.seen_rate("results") for window in windows], at_least=ACTIONS_A_SECOND),
        Row(work, "an action to its own result, p95 ms", [window.seen["result_ms"]["p95"] for window in windows]),
        Row(work, "late ticks", [window.rise(LATE_TICKS) for window in windows], at_most=0),
        Row(
            work,
            "CPU an action, PostgreSQL and server, µs",
            cpu,
            "the function called directly",
            [direct_cpu_us(stage) for _ in windows],
        ),
    ]


def idle_percent(stage: Stage) -> list[float]:
    def window() -> float:
        before = stage.cpu()
        time.sleep(1.5)
        return 100 * (stage.cpu() - before) / 1.5

    return [window() for _ in range(WINDOWS)]


def lateness_ms(stage: Stage) -> float:
    """From when each timer was due until its event was committed."""
    database, count = stage.database, 2 * TIMERS_A_SECOND
    database.execute("DROP TABLE IF EXISTS due")
    with database.connect() as connection:
        set_timers = "SELECT count(waystone.set_timer('main', 'due ' || n, 1 + n / %s)) FROM generate_series(1, %s) n"
        connection.execute(set_timers, [float(TIMERS_A_SECOND), count])
        connection.execute("CREATE TABLE due AS SELECT timer_id, due_at FROM waystone.timers WHERE timer_id ^@ 'due'")
    time.sleep(3.2)
    late = """SELECT 1000 * extract(epoch FROM committed_at - due_at)::float FROM waystone.events
              JOIN due ON type = 'timer' AND data ->> 'timer_id' = timer_id AND committed_at >= due_at"""
    wait_until(lambda: len(database.rows(late)) == count, "every timer's event")
    return percentile([ms for (ms,) in database.rows(late)], 99)


def timers(stage: Stage) -> list[Row]:
    without = idle_percent(stage)
    set_timers = "SELECT count(waystone.set_timer('main', n::text, 3600 + n)) FROM generate_series(1, %s) n"
    stage.database.execute(set_timers, WAITING_TIMERS)
    stage.database.execute("VACUUM ANALYZE waystone.timers")
    work = f"{WAITING_TIMERS:,} waiting timers"
    return [
        Row(work, "idle CPU, PostgreSQL and server, % of a core", idle_percent(stage), "no timers", without),
        Row(
            work,
            f"due to event at {TIMERS_A_SECOND:,} a second, p99 ms",
            [lateness_ms(stage) for _ in range(WINDOWS)],
            at_most=50,
        ),
    ]


PARTS: dict[str, Callable[[Stage], list[Row]]] = {"latency": latency, "crowd": crowd, "rate": rate, "timers": timers}


def run(build_dir: Path, names: list[str]) -> list[Row]:
    build(build_dir)
    rows: list[Row] = []
    with Cluster() as cluster:
        for name in names:
            with cluster.create_database() as database:
                database.import_grid(open_grid(SIDE), tick_ms=600)
                database.execute(GAME)
                with Server(f"{database.url}?host={cluster.folder}") as server:
                    rows += PARTS[name](Stage(cluster, database, server))
            cluster.execute(f"DROP DATABASE {database.name} WITH (FORCE)")
    return rows


if __name__ == "__main__":
    print_rows(run(BINARY.parent, sys.argv[1:] or list(PARTS)))
