"""Which faults strike, and when. Lanes run side by side, so faults overlap. The seed fixes each lane's choices."""

import collections
import functools
import random
import signal
import threading
import time
from dataclasses import dataclass, replace
from typing import Callable

from harness import Server, wait_until

from .proxy import CLAIM, RENEWAL, TICK, Trap
from .stage import Stage

Fault = Callable[[random.Random], bool]  # Returns whether it struck.
STEPS_A_FAULT = 4  # Faults wait for the players, so that a slow machine does not test worlds that stand still.
CUTS = ("cut_before_commit", "cut_after_commit", "swallow_answer", "commit_late", "arrive_late")
BRIEF_FREEZE = "server frozen briefly"  # The one fault of a server that it keeps its worlds through.


@dataclass
class Lane:
    faults: dict[str, Fault]
    mean_gap_seconds: float
    url: str | None = None  # Of the server, if all its faults strike one.


@dataclass
class Outage:
    kind: str
    url: str
    began: float  # Unix time.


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


def server_lane(server: Server) -> Lane:
    faults: dict[str, Fault] = {
        "server killed": functools.partial(end_server, server, server.kill),
        "server terminated": functools.partial(end_server, server, server.terminate),
        BRIEF_FREEZE: functools.partial(freeze_server, server, 0.1),
        "server frozen past its lease": functools.partial(freeze_server, server, 3.5),
    }
    return Lane(faults, 6, server.url)


class Schedule:
    def __init__(self, stage: Stage, seed: int, only: str, steps_heard: Callable[[], int]) -> None:
        self._stage, self._seed, self._steps_heard = stage, seed, steps_heard
        self._lock = threading.Lock()
        ticks: dict[str, Fault] = {
            f"tick: {how.replace('_', ' ')}": functools.partial(self._cut, TICK, how) for how in CUTS
        }
        leases: dict[str, Fault] = {
            "claim cut": lambda chance: self._cut(CLAIM, chance.choice(CUTS), chance),
            "lease renewal cut": lambda chance: self._cut(RENEWAL, chance.choice(CUTS), chance),
        }
        lanes = [server_lane(server) for server in stage.servers] + [
            Lane(ticks, 0.8),
            Lane(leases, 2.5),
            Lane({"connections dropped": self._drop, "network silent": self._silence}, 5),
            Lane({"PostgreSQL killed": self._crash, "replica promoted": self._promote}, 20),
        ]
        chosen = [
            replace(lane, faults={kind: fault for kind, fault in lane.faults.items() if only in kind}) for lane in lanes
        ]
        self.lanes = [lane for lane in chosen if lane.faults]
        if not self.lanes:
            kinds = ", ".join(sorted({f'"{kind}"' for lane in lanes for kind in lane.faults}))
            raise SystemExit(f'no kind of fault has "{only}" in its name; the kinds are {kinds}')
        self.outages: list[Outage] = []
        self.counts = collections.Counter({kind: 0 for lane in self.lanes for kind in lane.faults})

    def run_lane(self, number: int, stop: threading.Event) -> None:
        """Deals the lane's faults like cards, so that a short run has every kind. The first round comes sooner."""
        lane, chance = self.lanes[number], random.Random(f"{self._seed} lane {number}")
        gap_seconds = min(lane.mean_gap_seconds, 3)
        while True:
            for kind in chance.sample(list(lane.faults), len(lane.faults)):
                if stop.wait(gap_seconds * chance.uniform(0.5, 1.5)):
                    return
                while self._steps_heard() < STEPS_A_FAULT * self.counts.total():
                    if stop.wait(0.1):
                        return
                if lane.url and kind != BRIEF_FREEZE:
                    self.outages.append(Outage(kind, lane.url, time.time()))
                if lane.faults[kind](chance):
                    with self._lock:
                        self.counts[kind] += 1
            gap_seconds = lane.mean_gap_seconds

    def _cut(self, statement: bytes, how: str, chance: random.Random) -> bool:
        trap = Trap(how, statement, chance.choice([0.005, 0.02, 0.05, 0.3, 2, 5]))
        networks = self._stage.networks
        for network in networks:
            network.lay(trap)
        trap.sprung.wait(3)
        return not all([network.lift(trap) for network in networks])

    def _drop(self, chance: random.Random) -> bool:
        return chance.choice(self._stage.networks).drop_connections() > 0

    def _silence(self, chance: random.Random) -> bool:
        network = chance.choice(self._stage.networks)
        network.flowing.clear()
        time.sleep(chance.uniform(1, 5))
        network.flowing.set()
        return True

    def _crash(self, _: random.Random) -> bool:
        self._stage.pair.primary.kill()
        self._stage.pair.primary.start()
        return True

    def _promote(self, _: random.Random) -> bool:
        self._stage.pair.fail_over()
        return True
