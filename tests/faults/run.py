"""One run: players and game code carry on while the schedule strikes; then all must recover."""

import contextlib
import functools
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Callable, Iterator, Sequence

from harness import wait_until

from .actors import Game, PollingPlayer, SocketPlayer
from .evidence import Evidence, read_tables
from .schedule import Schedule
from .stage import Stage

SERVER_COUNT, PLAYER_COUNT = 3, 8
UNFINISHED = """SELECT EXISTS (SELECT FROM waystone.commands)
    OR EXISTS (SELECT FROM waystone.characters WHERE destination_tile_x IS NOT NULL)"""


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


def strike(schedule: Schedule, fault_count: int, others: list[Future[None]]) -> None:
    def is_enough() -> bool:
        return schedule.counts.total() >= fault_count and all(schedule.counts.values())

    with running([functools.partial(schedule.run_lane, number) for number in range(len(schedule.lanes))]) as lanes:
        wait_until(
            lambda: is_enough() or any(task.done() for task in lanes + others), "enough faults", 120 + 3 * fault_count
        )


def run(seed: int, fault_count: int, only: str = "") -> Evidence:
    """Ends once that many faults have struck, and one of every kind whose name contains `only`."""
    with contextlib.closing(contextlib.ExitStack()) as stack:
        stage = Stage(stack, SERVER_COUNT, [f"player{number}" for number in range(PLAYER_COUNT)])
        kinds = [PollingPlayer, SocketPlayer]
        players = [kinds[number % 2](stage, name, seed) for number, name in enumerate(stage.tokens)]
        game = Game(stage, seed)
        schedule = Schedule(stage, seed, only, lambda: sum(player.steps_heard for player in players))
        with running([game.run, *(player.run for player in players)]) as actors:
            strike(schedule, fault_count, actors)
            stage.wait_until_served()
            heard = {player: player.steps_heard for player in players}
            wait_until(
                lambda: all(player.steps_heard > heard[player] for player in players), "every player to walk again"
            )
        with stage.connect() as connection:
            wait_until(lambda: connection.execute(UNFINISHED).fetchone() == (False,), "walks and commands to end")
            connection.commit()
            tables = read_tables(connection)
        return Evidence(
            dict(sorted(schedule.counts.items())),
            schedule.outages,
            [player.history for player in players],
            game.confirmed_commands,
            "".join(f"{server.url} {line}\n" for server in stage.servers for line in server.log.splitlines()),
            **tables,
        )
