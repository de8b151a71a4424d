"""One run: players and game code carry on while the schedule strikes; then all must recover."""

import contextlib
import functools
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Callable, Iterator, Sequence

from harness import wait_until

from .evidence import Evidence, read_tables
from .game import Game
from .layout import CROWD_WORLD, PLAYERS
from .players import LAST_WORD, Player, PollingPlayer, SocketPlayer, Visitors
from .schedule import Schedule
from .stage import Stage

OWNER_COUNT = 3
UNFINISHED = f"""
    SELECT 'command ' || commands FROM waystone.commands
    UNION ALL SELECT 'walk of ' || character_id FROM waystone.characters
        WHERE (destination_tile_x IS NOT NULL OR errand IS NOT NULL) AND world <> '{CROWD_WORLD}'
    UNION ALL SELECT 'timer ' || timers FROM waystone.timers
    UNION ALL SELECT 'handler ' || handler_queue FROM waystone.handler_queue
    UNION ALL SELECT 'removal of ' || world FROM waystone.world_removals WHERE command_id IS NOT NULL"""


@contextlib.contextmanager
def running(tasks: Sequence[Callable[[threading.Event], None]]) -> Iterator[list[Future[None]]]:
    """Each on a thread, until the block ends. What one of them raised is raised then."""
    stop = threading.Event()
    with ThreadPoolExecutor(len(tasks)) as pool:
        futures = [pool.submit(task, stop) for task in tasks]
        try:
            yield futures
        finally:
            stop.set()
            for future in futures:
                future.result()


def strike(schedule: Schedule, others: list[Future[None]]) -> None:
    patience_seconds = 200 + 3 * schedule.fault_count
    with running([functools.partial(schedule.run_lane, number) for number in range(len(schedule.lanes))]) as lanes:
        try:
            wait_until(lambda: schedule.is_over() or any(task.done() for task in lanes + others), "", patience_seconds)
        except TimeoutError as error:
            raise TimeoutError(f"too few faults struck: {dict(schedule.counts)}") from error


def wait_until_finished(stage: Stage) -> None:
    with stage.connect() as connection:
        connection.autocommit = True
        try:
            wait_until(lambda: not connection.execute(UNFINISHED).fetchall(), "all work to end")
        except TimeoutError as error:
            raise TimeoutError(f"these never ended: {connection.execute(UNFINISHED).fetchmany(10)}") from error


def wind_down(stage: Stage, players: list[Player]) -> None:
    """Everyone must be able to walk again. Then the worlds come to rest, and the players hear all that is left."""
    stage.wait_until_served()
    heard = {player: player.steps_heard for player in players}
    with stage.march():
        wait_until(lambda: all(player.steps_heard > heard[player] for player in players), "every player to walk again")
    with stage.connect() as connection:  # Else a world could expire, and move someone, while the servers stop.
        connection.execute("UPDATE waystone.worlds SET remove_after_seconds = NULL WHERE remove_after_seconds > 0")
    for player in players:
        player.is_silent = True
    wait_until(lambda: all(player.is_at_rest for player in players), "every action to be answered")
    wait_until_finished(stage)
    with stage.connect() as connection:
        for name in PLAYERS:
            connection.execute("SELECT waystone.set_private_state(%s, %s, 'true')", (name, LAST_WORD))
    wait_until(lambda: all(player.has_last_word for player in players), "every player to hear the last word")


def run(seed: int, fault_count: int, only: str = "", edge_count: int = 0) -> Evidence:
    """Ends once that many faults have struck, and one of every kind whose name contains `only`."""
    with contextlib.closing(contextlib.ExitStack()) as stack:
        stage = Stage(stack, OWNER_COUNT, edge_count)
        stage.wait_until_served()
        wait_until_finished(stage)  # The ghost is hidden before anyone looks.
        kinds = [PollingPlayer, SocketPlayer]
        players = [kinds[number % 2](stage, name, seed) for number, name in enumerate(PLAYERS)]
        game, visitors = Game(stage, seed), Visitors(stage, seed)
        schedule = Schedule(stage, seed, fault_count, only, lambda: sum(player.steps_heard for player in players))
        try:
            with running([player.run for player in players]) as playing:
                with running([*game.roles(), visitors.run]) as meddling:
                    strike(schedule, playing + meddling)
                wind_down(stage, players)
            wait_until_finished(stage)
            for server in stage.servers:  # The crowd's rows may lag while a server runs.
                server.terminate()
        except Exception:
            print(stage.log(last_lines=40), file=sys.stderr)
            raise
        with stage.connect() as connection:
            tables = read_tables(connection)
        return Evidence(
            dict(sorted(schedule.counts.items())),
            schedule.outages,
            bool(stage.nats),
            [player.history for player in players] + visitors.histories,
            game.confirmed_commands,
            stage.log(),
            tables,
        )
