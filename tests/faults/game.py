"""Game code outside the servers. It calls SQL while the faults go on, a few calls to a transaction."""

import contextlib
import random
import threading
import time
from typing import Callable, Sequence

import psycopg
from harness import Json

from .layout import BLINKER, HEIGHT, INSTANCES, QUARRY, RING, ROAMERS, WIDTH
from .stage import Stage


class Game:
    """Each of its roles runs on a thread and a connection of its own, so that they race."""

    def __init__(self, stage: Stage, seed: int) -> None:
        self.confirmed_commands: list[int] = []
        self._stage, self._seed = stage, seed

    def roles(self) -> Sequence[Callable[[threading.Event], None]]:
        return [
            lambda stop: self._run(Transaction.order_characters, 0.35, stop),
            lambda stop: self._run(Transaction.build_or_remove, 0.7, stop),
            lambda stop: self._run(Transaction.tend_the_quarry, 0.4, stop),
        ]

    def _run(self, role: Callable[["Transaction"], None], mean_gap_seconds: float, stop: threading.Event) -> None:
        chance = random.Random(f"{self._seed} {role.__name__}")
        while not stop.wait(0.1):
            with contextlib.suppress(psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction):
                with self._stage.connect() as connection:
                    while not stop.wait(mean_gap_seconds * chance.uniform(0.3, 1.7)):
                        self.confirmed_commands += Transaction(connection, chance).run(role)


class Transaction:
    def __init__(self, connection: psycopg.Connection[Json], chance: random.Random) -> None:
        self._connection, self._chance = connection, chance
        self._command_ids: list[int] = []

    def run(self, role: Callable[["Transaction"], None]) -> list[int]:
        """Some stay open for a while, and some roll back. Returns the commands that committed."""
        with contextlib.suppress(psycopg.errors.NoDataFound):  # An instance that it names is gone.
            role(self)
            time.sleep(self._chance.choice([0, 0, 0.02, 0.15]))
            if self._chance.random() > 0.15:
                self._connection.commit()
                return self._command_ids
        self._connection.rollback()
        return []

    def _value(self, call: str, *parameters: object) -> Json:
        [(value,)] = self._connection.execute(f"SELECT {call}", parameters)
        return value

    def _order(self, kind: str, who: str | None, world: str | None = None) -> None:
        call = {
            "teleport": "teleport(who, x, y, world)",
            "move": "move(who, x, y)",
            "stop": "stop(who)",
            "hide": "set_hidden(who, true)",
            "show": "set_hidden(who, false)",
            "remove": "remove_world(world)",
        }[kind]
        [(command_id,)] = self._connection.execute(
            f"""INSERT INTO orders SELECT waystone.{call}, given.*
                FROM (VALUES (%s, %s, %s, %s::int, %s::int)) AS given (kind, who, world, x, y) RETURNING command_id""",
            (kind, who, world, self._chance.randrange(WIDTH), self._chance.randrange(HEIGHT)),
        )
        self._command_ids.append(command_id)

    def order_characters(self) -> None:
        chance = self._chance
        for kind in chance.choices(
            ["teleport", "move", "stop", "hide", "show"], [6, 3, 2, 1, 1], k=chance.randint(1, 3)
        ):
            who = BLINKER if kind in ("hide", "show") else chance.choice(ROAMERS)
            self._order(kind, who, chance.choice(RING + INSTANCES))

    def build_or_remove(self) -> None:
        chance = self._chance
        world = chance.choice(INSTANCES)
        is_new = self._value("create_instance(%s, %s::int)", world, chance.choice([None, None, 1]))
        for who in chance.sample(ROAMERS, chance.randint(0, 2)):
            self._order("teleport", who, world)
        if not is_new and chance.random() < 0.6:
            self._order("remove", None, world)

    def tend_the_quarry(self) -> None:
        chance = self._chance
        world = chance.choice(RING + INSTANCES)
        self._value("set_alarm(%s, %s)", world, chance.uniform(0, 1.5))
        if chance.random() < 0.3:
            self._value("cancel_alarm()")
        if chance.random() < 0.6:
            self._value("break_rock(%s, %s::int, %s::int)", world, *chance.choice(QUARRY))
        else:
            self._value("count(pick_up(world, prop_id)) FROM waystone.props WHERE world = %s AND type = 'coin'", world)
