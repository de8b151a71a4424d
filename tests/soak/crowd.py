"""What a live game does to a server: players who come and go in every way, and game code that gives commands."""

import contextlib
import itertools
import random
import threading
import time
from collections import Counter

import psycopg

from harness import Client, Database, Server, Socket

SIDE = 96  # Tiles, of both worlds.
WORLDS = ("main", "free")


class Crowd:
    def __init__(self, database: Database, server: Server) -> None:
        self.database, self.server = database, server
        self.stopping = threading.Event()
        self.done: Counter[str] = Counter()

    def play(self, seat: int) -> None:
        chance = random.Random(seat)
        while not self.stopping.is_set():
            self._visit(chance, seat)

    def _log_in(self, chance: random.Random, seat: int, world: str) -> Client:
        detail = chance.choice([None, "records"])
        if chance.random() < 0.5:
            return self.server.login(f"{world}-{seat}-{chance.randrange(4)}", world=world, detail=detail)
        self.done["guests"] += 1
        guest = self.server.http.post("/v1/login", {"world": world}).ok()
        return Client(self.server.url, guest["token"], guest["character_id"], detail)

    def _visit(self, chance: random.Random, seat: int) -> None:
        world = chance.choice(WORLDS)
        client = self._log_in(chance, seat, world)
        reader: Client | Socket = client.socket() if chance.random() < 0.5 else client
        reader.expect("world_snapshot")
        for sequence in range(1, chance.randint(2, 8)):
            x, y = chance.randrange(SIDE), chance.randrange(SIDE)
            if chance.random() < 0.2:
                reader.send("chat", sequence, text=f"meet me at {x},{y}")
            elif chance.random() < 0.2:
                reader.send("action", sequence, name="wave", data=[x, y])
            elif world == "free":
                reader.send("movement_input", sequence, dx=x % 3 - 1, dy=y % 3 - 1)
            else:
                reader.intend(x, y, sequence=sequence)
            time.sleep(chance.random())
            reader.listen(0.02)
            self.done["messages"] += 1
        self._leave(chance, client, reader)
        self.done["socket visits" if isinstance(reader, Socket) else "poll visits"] += 1

    @staticmethod
    def _leave(chance: random.Random, client: Client, reader: Client | Socket) -> None:
        """By logging out, by saying goodbye, or by losing the connection."""
        if chance.random() < 0.3:
            client.http.post("/v1/logout").ok()
        if not isinstance(reader, Socket):
            client.http.begin("GET", f"/v1/messages?cursor={client.cursor}").close()
            return
        if chance.random() < 0.5:
            reader.close()
        reader.connection.shutdown()

    def run_game(self) -> None:
        """Every id is new, so whatever is remembered by id would grow."""
        chance = random.Random(0)
        connection = self.database.connect(autocommit=True)

        def call(text: str, *arguments: object) -> None:
            connection.execute(f"SELECT waystone.{text}", arguments)
            self.done["SQL calls"] += 1

        for number in itertools.takewhile(lambda _: not self.stopping.wait(0.5), itertools.count()):
            x, y = chance.randrange(SIDE), chance.randrange(SIDE)
            behavior = chance.choice(["wander", "chase"])
            call("spawn_npc('main', %s, %s, %s, %s)", f"npc-{number}", x, y, f'{{"behavior": "{behavior}"}}')
            call("create_character(%s, 'main')", f"bot-{number}")
            call("teleport(%s, %s, %s, %s)", f"bot-{number}", x, y, chance.choice(WORLDS))
            call("move(%s, %s, %s)", f"bot-{number}", y, x)
            call("send_to_world(%s, %s)", chance.choice(WORLDS), f'{{"news": {number}}}')
            call("take_events('game', 10000)")
            with contextlib.suppress(psycopg.errors.NoDataFound):  # Until there are that many.
                call("remove_npc('main', %s)", f"npc-{number - 40}")
                call("delete_character(%s)", f"bot-{number - 40}")
