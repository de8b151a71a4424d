"""Faults of a server: at any moment, or between the commits of a heavy tick."""

import contextlib
import random
import signal
import threading
import time
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import partial
from typing import Callable, Iterator

from harness import Server, wait_until

from .database_faults import DELAYS_SECONDS, springs
from .layout import CROWD_WORLD
from .proxy import HEAVY_HISTORY, HEAVY_ROWS, Trap
from .stage import Fault, Stage

COMMIT_CUTS = ("lose_request", "cut_after_commit", "swallow_answer", "arrive_late")  # Of a COMMIT that comes alone.
BRIEF_FREEZE = "server frozen briefly"  # The one fault of a server that it keeps its worlds through.
MARCH_SECONDS = 15  # The longest that a trap waits for a heavy tick.


@dataclass
class Outage:
    kind: str
    url: str
    began: datetime


def bring_back(server: Server) -> None:
    """As a supervisor would: a server that cannot reach its database at the start exits."""

    def starts() -> bool:
        try:
            server.restart()
        except AssertionError:
            assert server.process.popen.wait() == 1 and "Sanitizer" not in server.process.log, server.process.log
            server.process.wait(1)
            time.sleep(0.3)
            return False
        return True

    wait_until(starts, "a server to start again", 120)


def end_server(server: Server, end: Callable[[], None], chance: random.Random) -> bool:
    end()
    time.sleep(chance.uniform(0, 1))
    bring_back(server)
    return True


def freeze_server(server: Server, least_seconds: float, chance: random.Random) -> bool:
    server.process.popen.send_signal(signal.SIGSTOP)
    time.sleep(least_seconds + chance.uniform(0, 1))
    server.process.popen.send_signal(signal.SIGCONT)
    return True


class ServerFaults:
    def __init__(self, stage: Stage) -> None:
        self.outages: list[Outage] = []
        self._stage = stage
        self._turns = {server: threading.RLock() for server in stage.servers}  # A server has one fault at a time.

    def of(self, server: Server) -> dict[str, Fault]:
        def in_turn(kind: str, fault: Fault, chance: random.Random) -> bool:
            with self._turns[server]:
                if kind != BRIEF_FREEZE:
                    self.outages.append(Outage(kind, server.url, datetime.now(timezone.utc)))
                return fault(chance)

        faults: dict[str, Fault] = {
            "server killed": partial(end_server, server, server.kill),
            "server terminated": partial(end_server, server, server.terminate),
            BRIEF_FREEZE: partial(freeze_server, server, 0.1),
            "server frozen past its lease": partial(freeze_server, server, 3.5),
        }
        return {kind: partial(in_turn, kind, fault) for kind, fault in faults.items()}

    def in_heavy_ticks(self) -> dict[str, Fault]:
        return {
            "heavy tick: a commit cut": self._cut,
            "heavy tick: crash between its commits": self._crash,
        }

    @contextlib.contextmanager
    def _march(self) -> Iterator[None]:
        """Its owner is spared meanwhile. On a slow machine, it would never get as far as a heavy tick."""
        owner = self._stage.owner_of(CROWD_WORLD)
        with self._turns[owner] if owner else threading.RLock(), self._stage.march():
            yield

    def _cut(self, chance: random.Random) -> bool:
        """Some heavy ticks must pass: a server that has seen only failures stops trying them for minutes."""
        statement = chance.choice([HEAVY_HISTORY, HEAVY_ROWS])
        trap = Trap(chance.choice(COMMIT_CUTS), statement, chance.choice(DELAYS_SECONDS), passes=chance.randrange(2))
        with self._march():
            return springs(self._stage, trap, MARCH_SECONDS)

    def _crash(self, chance: random.Random) -> bool:
        trap = Trap("swallow_request", HEAVY_ROWS)
        with self._march():
            if not springs(self._stage, trap, MARCH_SECONDS) or not trap.network:
                return False
            server = self._stage.servers[self._stage.networks.index(trap.network)]
            with self._turns[server]:
                return not trap.over.is_set() and end_server(server, server.kill, chance)
