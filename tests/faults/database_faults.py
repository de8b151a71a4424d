"""Faults of PostgreSQL, and of the connections to it."""

import random
import time
from functools import partial
from typing import Sequence

from .proxy import CLAIM, HANDLERS, REMOVALS, RENEWAL, TICK, TIMERS, Trap
from .stage import Fault, Stage

CUTS = ("cut_before_commit", "cut_after_commit", "swallow_answer", "commit_late", "arrive_late")
DELAYS_SECONDS = (0.005, 0.02, 0.05, 0.3, 2, 5)  # Of what arrives late.


def springs(stage: Stage, trap: Trap, within_seconds: float) -> bool:
    for network in stage.networks:
        network.lay(trap)
    trap.sprung.wait(within_seconds)
    return not all([network.lift(trap) for network in stage.networks])


def cut(stage: Stage, statement: bytes, ways: Sequence[str], chance: random.Random) -> bool:
    return springs(stage, Trap(chance.choice(ways), statement, chance.choice(DELAYS_SECONDS)), 3)


def of_ticks(stage: Stage) -> dict[str, Fault]:
    return {f"tick: {how.replace('_', ' ')}": partial(cut, stage, TICK, [how]) for how in CUTS}


def of_leases(stage: Stage) -> dict[str, Fault]:
    return {"claim cut": partial(cut, stage, CLAIM, CUTS), "lease renewal cut": partial(cut, stage, RENEWAL, CUTS)}


def of_game_logic(stage: Stage) -> dict[str, Fault]:
    statements = {"handlers cut": HANDLERS, "timers cut": TIMERS, "removal cut": REMOVALS}
    return {kind: partial(cut, stage, statement, CUTS) for kind, statement in statements.items()}


def of_networks(stage: Stage) -> dict[str, Fault]:
    def drop(chance: random.Random) -> bool:
        return chance.choice(stage.networks).drop_connections() > 0

    def silence(chance: random.Random) -> bool:
        network = chance.choice(stage.networks)
        network.flowing.clear()
        time.sleep(chance.uniform(1, 5))
        network.flowing.set()
        return True

    return {"connections dropped": drop, "network silent": silence}


def of_postgres(stage: Stage) -> dict[str, Fault]:
    def crash(_: random.Random) -> bool:
        stage.pair.primary.kill()
        stage.pair.primary.start()
        return True

    def promote(_: random.Random) -> bool:
        stage.pair.fail_over()
        return True

    return {"PostgreSQL killed": crash, "replica promoted": promote}
