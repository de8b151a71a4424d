"""The clients that use the servers while the faults go on. They keep all that they are told."""

import contextlib
import http.client
import itertools
import json
import random
import threading
import time
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import websocket
from harness import ADMIN_KEY, Json
from harness.web import with_query

from .layout import HEIGHT, INSTANCES, LISTENERS, PORTAL_BACK, PORTAL_DOWN, PORTAL_ON, QUARRY, WIDTH
from .stage import Stage

TIMEOUT_SECONDS, WAIT_SECONDS = 1.5, 0.3
LAST_WORD = "last_word"  # A key of private state. A player who has it has heard all that came before.
TRY_AGAIN = ("unavailable", "rate_limited", "wrong_server")
ACTION_REFUSALS = ("not_found", "conflict", "cooling_down")
ACTION_WEIGHTS = {"count": 2, "buy": 3, "sell": 3, "beg": 1, "steal": 1, "mine": 3, "take": 3}


@dataclass
class History:
    character_id: str
    batches: list[tuple[str, str]] = field(default_factory=list)  # The server's URL, and its messages as JSON.
    confirmed_actions: list[int] = field(default_factory=list)


class Refused(Exception):
    """By an answer that a fault explains."""


TROUBLE = Refused, OSError, http.client.HTTPException, websocket.WebSocketException


def connect(url: str) -> contextlib.closing[http.client.HTTPConnection]:
    return contextlib.closing(http.client.HTTPConnection(urlsplit(url).netloc, timeout=TIMEOUT_SECONDS))


def request(connection: http.client.HTTPConnection, path: str, secret: str, body: Json = None) -> Json:
    method, content = ("POST", json.dumps(body).encode()) if body else ("GET", None)
    connection.request(method, path, content, {"Authorization": f"Bearer {secret}"})
    return json.loads(connection.getresponse().read())


class Player:
    """Walks about, acts, and after any trouble tries any server."""

    def __init__(self, stage: Stage, character_id: str, seed: int) -> None:
        self.history = History(character_id)
        self.steps_heard = 0  # Its own.
        self.is_silent = False  # Once set, it only repeats its last action until that is answered, and is then at rest.
        self.is_at_rest = self.has_last_word = False
        self._token, self._urls = stage.tokens[character_id], [server.url for server in stage.servers]
        self._has_bus = bool(stage.nats)
        self._chance = random.Random(f"{seed} {character_id}")
        self._url = self._chance.choice(self._urls)
        self._cursor: str | None = None
        self._sequences = itertools.count(1)
        self._action: Json = None  # It is sent again until it is confirmed or refused.
        self._coin = "none yet"  # The last that it saw.
        self._speak_at = 0.0

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            url = self._url
            with contextlib.suppress(*TROUBLE):
                self._visit(url, time.monotonic() + self._chance.uniform(2, 10), stop)
            if self._url == url:
                self._url = self._chance.choice(self._urls)
            stop.wait(0.1)

    def _visit(self, url: str, until: float, stop: threading.Event) -> None:
        raise NotImplementedError

    def _next_message(self) -> Json:
        chance, stays = self._chance, self.history.character_id in LISTENERS
        if time.monotonic() < self._speak_at:
            return None
        self._speak_at = time.monotonic() + chance.uniform(0.1, 0.7)
        if self.is_silent:
            self.is_at_rest = not self._action
            return self._action
        if stays:
            x, y = chance.choice([1, WIDTH - 2]), chance.randrange(HEIGHT)
        elif chance.random() < 0.45:
            self._action = self._action or self._new_action()
            return self._action
        elif chance.random() < 0.1:
            return {"type": "chat", "payload": {"text": "hello"}}
        else:
            anywhere = chance.randrange(WIDTH), chance.randrange(HEIGHT)
            x, y = chance.choice([anywhere, anywhere, PORTAL_ON, PORTAL_BACK, PORTAL_DOWN])
        return {"type": "movement_intent", "payload": {"target_tile_x": x, "target_tile_y": y}}

    def _new_action(self) -> Json:
        [name] = self._chance.choices(list(ACTION_WEIGHTS), list(ACTION_WEIGHTS.values()))
        sequence, (x, y) = next(self._sequences), self._chance.choice(QUARRY)
        targets = {"mine": {"world_tile_x": x, "world_tile_y": y}, "take": {"prop_id": self._coin}}
        payload = {"name": name, "data": {"number": sequence}} | ({"target": targets[name]} if name in targets else {})
        return {"type": "action", "sequence": sequence, "payload": payload}

    def _hear(self, url: str, messages: list[Json]) -> None:
        if messages:
            self.history.batches.append((url, json.dumps(messages)))
        for message in messages:
            kind, payload = message["type"], message["payload"]
            answers_action = self._action and message.get("reply_to") == self._action["sequence"]
            if kind == "error":
                assert payload["code"] in TRY_AGAIN + (ACTION_REFUSALS if message["reply_to"] else ()), message
                if answers_action and payload["code"] in ACTION_REFUSALS:
                    self._action = None
            elif answers_action:
                assert kind in ("ack", "duplicate"), message
                self.history.confirmed_actions.append(message["reply_to"])
                self._action = None
            elif "requested_tile_x" in payload and "reply_to" not in message:
                self.steps_heard += 1
            elif kind == "prop_updated" and payload["type"] == "coin":
                self._coin = payload["prop_id"]
            elif payload.get("key") == LAST_WORD or LAST_WORD in payload.get("private_state", ()):
                self.has_last_word = True

    def _take_batch(self, url: str, batch: Json) -> None:
        self._cursor = batch["cursor"]
        self._hear(url, batch["messages"])

    def _request(self, connection: http.client.HTTPConnection, message: Json = None, **query: object) -> Json:
        answer = request(connection, with_query("/v1/messages", query), self._token, message)
        if not (error := answer.get("error")):
            return answer
        if message and error["code"] != "wrong_server":  # As a socket would have it.
            return {"type": "error", "reply_to": message.get("sequence"), "payload": error}
        assert error["code"] in TRY_AGAIN, answer
        if error["code"] == "wrong_server":
            assert answer["url"] in self._urls and not self._has_bus, answer
            self._url = answer["url"]
        raise Refused


class PollingPlayer(Player):
    def _visit(self, url: str, until: float, stop: threading.Event) -> None:
        with connect(url) as connection:
            while time.monotonic() < until and not stop.is_set():
                self._take_batch(url, self._request(connection, cursor=self._cursor, wait=WAIT_SECONDS))
                if message := self._next_message():
                    self._hear(url, [self._request(connection, message)])


class SocketPlayer(Player):
    def _visit(self, url: str, until: float, stop: threading.Event) -> None:
        with connect(url) as connection:  # Only a poll is told which server is the right one.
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


class Visitors:
    """They log in to an instance, which may be on its way out, and take one look. Some do that twice."""

    def __init__(self, stage: Stage, seed: int) -> None:
        self.histories: list[History] = []  # Of those whose login was answered.
        self._urls, self._chance = [server.url for server in stage.servers], random.Random(f"{seed} visitors")

    def run(self, stop: threading.Event) -> None:
        number = 0
        while not stop.wait(self._chance.uniform(0.1, 0.8)):
            number += self._chance.random() < 0.7
            with contextlib.suppress(*TROUBLE):
                self._visit(f"visitor{number}")

    def _visit(self, character_id: str) -> None:
        body = {"character_id": character_id, "world": self._chance.choice(INSTANCES)}
        with connect(self._chance.choice(self._urls)) as connection:
            login = request(connection, "/v1/login", ADMIN_KEY, body)
        if "error" in login:
            assert login["error"]["code"] in ("not_found", "unavailable"), login
            return
        self.histories.append(History(character_id))
        url = login["url"]
        with connect(url) as connection:
            batch = request(connection, "/v1/messages?wait=0", login["token"])
        if "error" in batch:
            # Its earlier login, which it gave up waiting for, may have landed after this one.
            assert batch["error"]["code"] in (*TRY_AGAIN, "token_replaced"), batch
        else:
            self.histories[-1].batches.append((url, json.dumps(batch["messages"])))
