"""Which faults strike, and when. Lanes run side by side, so faults overlap. The seed fixes each lane's choices."""

import collections
import random
import threading
from dataclasses import dataclass, replace
from typing import Callable

from . import bus_faults, database_faults
from .server_faults import ServerFaults
from .stage import Fault, Stage

STEPS_A_FAULT = 4  # Faults wait for the players, so that a slow machine does not test worlds that stand still.


@dataclass
class Lane:
    faults: dict[str, Fault]
    mean_gap_seconds: float
    needs_calm: bool = False  # After a miss, the other lanes wait until it has struck.


class Schedule:
    def __init__(self, stage: Stage, seed: int, fault_count: int, only: str, steps_heard: Callable[[], int]) -> None:
        self._seed, self.fault_count, self._steps_heard = seed, fault_count, steps_heard
        self._calm_for: Lane | None = None
        self._lock = threading.Lock()
        servers = ServerFaults(stage)
        self.outages = servers.outages
        lanes = [Lane(servers.of(server), 2 * len(stage.servers)) for server in stage.servers] + [
            Lane(servers.in_heavy_ticks(), 6, needs_calm=True),
            Lane(database_faults.of_ticks(stage), 1),
            Lane(database_faults.of_leases(stage), 2.5),
            Lane(database_faults.of_game_logic(stage), 1.5),
            Lane(database_faults.of_networks(stage), 5),
            Lane(database_faults.of_postgres(stage), 20),
        ]
        if stage.nats:
            lanes += [Lane(bus_faults.of_nodes(stage.nats), 4), Lane(bus_faults.of_links(stage), 3)]
        chosen = [
            replace(lane, faults={kind: fault for kind, fault in lane.faults.items() if only in kind}) for lane in lanes
        ]
        self.lanes = [lane for lane in chosen if lane.faults]
        if not self.lanes:
            kinds = ", ".join(sorted({f'"{kind}"' for lane in lanes for kind in lane.faults}))
            raise SystemExit(f'no kind of fault has "{only}" in its name; the kinds are {kinds}')
        self.counts = collections.Counter({kind: 0 for lane in self.lanes for kind in lane.faults})

    def is_over(self) -> bool:
        return self.counts.total() >= self.fault_count and all(self.counts.values())

    def _may_strike(self, lane: Lane, kind: str) -> bool:
        total = self.counts.total()
        is_wanted = total < self.fault_count or not self.counts[kind] or self._calm_for is lane
        return is_wanted and self._calm_for in (None, lane) and self._steps_heard() >= STEPS_A_FAULT * total

    def run_lane(self, number: int, stop: threading.Event) -> None:
        """Deals the lane's faults like cards, and hurries until each kind has struck, so that a short run has all."""
        lane, chance = self.lanes[number], random.Random(f"{self._seed} lane {number}")
        while True:
            missing = [kind for kind in lane.faults if not self.counts[kind]]
            gap_seconds = min(lane.mean_gap_seconds, 6 / len(lane.faults)) if missing else lane.mean_gap_seconds
            for kind in chance.sample(missing or list(lane.faults), len(missing or lane.faults)):
                if stop.wait(gap_seconds * chance.uniform(0.5, 1.5)):
                    return
                while not self._may_strike(lane, kind):
                    if stop.wait(0.1):
                        return
                has_struck = lane.faults[kind](chance)
                with self._lock:
                    self.counts[kind] += has_struck
                if lane.needs_calm:
                    self._calm_for = None if has_struck else lane
