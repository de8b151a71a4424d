"""Those who use the servers while the faults go on: players who keep all that they are told, and game code."""

import contextlib
import http.client
import json
import random
import threading
import time
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import psycopg
import websocket
from harness import Json
from harness.web import with_query

from .stage import HEIGHT, PORTAL_BACK, PORTAL_ON, WIDTH, WORLDS, Stage

TIMEOUT_SECONDS, WAIT_SECONDS = 1.5, 0.3


@dataclass
class History:
    character_id: str
    batches: list[tuple[str, str]] = field(default_factory=list)  # The server's URL, and its messages as JSON.
    confirmed_actions: list[int] = field(default_factory=list)


class Refused(Exception):
    """By an answer that a fault explains."""


class Player:
    """Walks about, acts, and after any trouble tries any server."""

    def __init__(self, stage: Stage, character_id: str, seed: int) -> None:
        self.history = History(character_id)
        self.steps_heard = 0  # Its own.
        self._token, self._urls = stage.tokens[character_id], [server.url for server in stage.servers]
        self._chance = random.Random(f"{seed} {character_id}")
        self._url = self._chance.choice(self._urls)
        self._cursor: str | None = None
        self._action = 1  # Its sequence. It is sent again until it is confirmed.
        self._speak_at = 0.0

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            url = self._url
            with contextlib.suppress(Refused, OSError, http.client.HTTPException, websocket.WebSocketException):
                self._visit(url, time.monotonic() + self._chance.uniform(2, 10), stop)
            if self._url == url:
                self._url = self._chance.choice(self._urls)
            stop.wait(0.1)

    def _visit(self, url: str, until: float, stop: threading.Event) -> None:
        raise NotImplementedError

    def _next_message(self) -> Json:
        if time.monotonic() < self._speak_at:
            return None
        self._speak_at = time.monotonic() + self._chance.uniform(0.1, 0.7)
        if self._chance.random() < 0.4:
            payload = {"name": "count", "data": {"number": self._action}}
            return {"type": "action", "sequence": self._action, "payload": payload}
        anywhere = self._chance.randrange(WIDTH), self._chance.randrange(HEIGHT)
        x, y = self._chance.choice([anywhere, anywhere, PORTAL_ON, PORTAL_BACK])
        return {"type": "movement_intent", "payload": {"target_tile_x": x, "target_tile_y": y}}

    def _hear(self, url: str, messages: list[Json]) -> None:
        if messages:
            self.history.batches.append((url, json.dumps(messages)))
        for message in messages:
            if message.get("reply_to") == self._action and message["type"] in ("ack", "duplicate"):
                self.history.confirmed_actions.append(self._action)
                self._action += 1
            elif message["type"] == "error":
                assert message["payload"]["code"] == "unavailable", message
            elif "requested_tile_x" in message["payload"] and "reply_to" not in message:
                self.steps_heard += 1

    def _take_batch(self, url: str, batch: Json) -> None:
        self._cursor = batch["cursor"]
        self._hear(url, batch["messages"])

    def _connect(self, url: str) -> contextlib.closing[http.client.HTTPConnection]:
        return contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=TIMEOUT_SECONDS))

    def _request(self, connection: http.client.HTTPConnection, message: Json = None, **query: object) -> Json:
        method, body = ("POST", json.dumps(message).encode()) if message else ("GET", None)
        connection.request(method, with_query("/v1/messages", query), body, {"Authorization": f"Bearer {self._token}"})
        response = connection.getresponse()
        answer = json.loads(response.read())
        assert response.status in (200, 421, 503), answer
        if response.status == 421:
            assert answer["url"] in self._urls, answer
            self._url = answer["url"]
        if response.status != 200:
            raise Refused
        return answer


class PollingPlayer(Player):
    def _visit(self, url: str, until: float, stop: threading.Event) -> None:
        with self._connect(url) as connection:
            while time.monotonic() < until and not stop.is_set():
                self._take_batch(url, self._request(connection, cursor=self._cursor, wait=WAIT_SECONDS))
                if message := self._next_message():
                    self._hear(url, [self._request(connection, message)])


class SocketPlayer(Player):
    def _visit(self, url: str, until: float, stop: threading.Event) -> None:
        with self._connect(url) as connection:  # Only a poll is told which server is the right one.
            self._take_batch(url, self._request(connection, cursor=self._cursor, wait=0))
        address = with_query(f"ws://{urlsplit(url).netloc}/v1/socket", {"token": self._token, "cursor": self._cursor})
        socket = websocket.create_connection(address, TIMEOUT_SECONDS, http_no_proxy=["*"], skip_utf8_validation=True)
        socket.settimeout(WAIT_SECONDS)
        try:
            heard_at = time.monotonic()
            while time.monotonic() < min(until, heard_at + TIMEOUT_SECONDS) and not stop.is_set():
                if message := self._next_message():
                    socket.send(json.dumps(message))
                with contextlib.suppress(websocket.WebSocketTimeoutException):
                    if not (frame := socket.recv()):
                        return
                    self._take_batch(url, json.loads(frame))
                    heard_at = time.monotonic()
        finally:
            socket.shutdown()


class Game:
    """Gives SQL commands, a few to a transaction, and rolls some back."""

    def __init__(self, stage: Stage, seed: int) -> None:
        self.confirmed_commands: list[int] = []
        self._stage, self._chance = stage, random.Random(f"{seed} game")

    def run(self, stop: threading.Event) -> None:
        while not stop.wait(0.1):
            with contextlib.suppress(psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction):
                with self._stage.connect() as connection:
                    while not stop.wait(self._chance.uniform(0.1, 0.6)):
                        self._transact(connection)

    def _transact(self, connection: psycopg.Connection[Json]) -> None:
        command_ids = [self._order(connection) for _ in range(self._chance.randint(1, 3))]
        if self._chance.random() < 0.15:
            connection.rollback()
        else:
            connection.commit()
            self.confirmed_commands += command_ids

    def _order(self, connection: psycopg.Connection[Json]) -> int:
        calls = {"teleport": "teleport(who, x, y, world)", "move": "move(who, x, y)", "stop": "stop(who)"}
        chance = self._chance
        kind, who = chance.choice(["teleport", "teleport", "move", "stop"]), chance.choice(list(self._stage.tokens))
        [(command_id,)] = connection.execute(
            f"""INSERT INTO public.orders SELECT waystone.{calls[kind]}, given.*
                FROM (VALUES (%s, %s, %s, %s::int, %s::int)) AS given (kind, who, world, x, y) RETURNING command_id""",
            (kind, who, chance.choice(WORLDS), chance.randrange(WIDTH), chance.randrange(HEIGHT)),
        )
        return int(command_id)
