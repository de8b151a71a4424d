"""A player on either transport. It reads only when asked to, and feeds all that it reads to its model."""

import json
import time
from typing import Any, Callable

import websocket

from .model import Model
from .waiting import PATIENCE_SECONDS
from .web import Http, Json, Response, with_query

WALK_ENDS = ("reached", "partial", "blocked")


def make_message(kind: str, sequence: int | None, payload: Json) -> Json:
    return {"type": kind, "payload": payload} | ({} if sequence is None else {"sequence": sequence})


class Reader:
    """What the transports share. `messages` is all that came, and expect() moves forward through it."""

    def __init__(self, character_id: str, model: Model, cursor: str | None) -> None:
        self.character_id, self.model, self.cursor = character_id, model, cursor
        self.messages: list[Json] = []
        self._expected = 0
        self.last_sequence = 0  # That act() used.

    def poll(self, wait: float = 0) -> list[Json]:
        """The messages of the next batch; none if `wait` seconds pass first."""
        raise NotImplementedError

    def send(self, kind: str, /, sequence: int | None = None, **payload: Json) -> Json:
        """Sends a message and returns its answer."""
        raise NotImplementedError

    def _take(self, batch: Json) -> list[Json]:
        self.cursor = batch["cursor"]
        self.messages += batch["messages"]
        for message in batch["messages"]:
            self.model.apply(message)
        return list(batch["messages"])

    def poll_until(self, condition: Callable[[], object], what: str = "a condition") -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"{self.character_id} waited for {what}; last got {self.messages[-5:]}")
            self.poll(1)

    def listen(self, seconds: float) -> list[Json]:
        """All that comes in that time: for showing that something does not happen."""
        start, deadline = len(self.messages), time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self.poll(round(left, 3))
        return self.messages[start:]

    def expect(self, kind: str, where: Callable[[Json], object] = lambda _: True, /, **fields: Json) -> Json:
        """The payload of the next message of this type whose payload has these fields. Skips answers."""

        def found() -> bool:
            for message in self.messages[self._expected :]:
                self._expected += 1
                if message["type"] == kind and "reply_to" not in message:
                    if fields.items() <= message["payload"].items() and where(message["payload"]):
                        return True
            return False

        self.poll_until(found, f"{kind} {fields}")
        return self.messages[self._expected - 1]["payload"]

    def payloads(self, kind: str, /, **fields: Json) -> list[Json]:
        """Of all such messages so far, answers apart."""
        sent = (m["payload"] for m in self.messages if m["type"] == kind and "reply_to" not in m)
        return [payload for payload in sent if fields.items() <= payload.items()]

    def intend(self, x: int, y: int, **options: Any) -> Json:
        """Sends a movement_intent and returns its answer's payload."""
        return self.send("movement_intent", target_tile_x=x, target_tile_y=y, **options)["payload"]

    def act(self, name: str, data: Json = None, target: Json = None, sequence: int | None = None) -> Json:
        """Sends an action that has a handler, by default with the next sequence, and returns its result's payload."""
        number = self.last_sequence = self.last_sequence + 1 if sequence is None else sequence
        answer = self.send("action", number, name=name, data=data, target=target)
        assert answer["type"] == "ack", answer
        return self.result_of(number)

    def result_of(self, sequence: int) -> Json:
        self.poll_until(lambda: sequence in self.model.results, f"the result of action {sequence}")
        return self.model.results[sequence]

    def walk_end(self) -> Json:
        """The movement_applied that ends this character's next walk."""
        return self.expect(
            "movement_applied", lambda step: step["movement_status"] in WALK_ENDS, character_id=self.character_id
        )

    def walk_to(self, x: int, y: int, **options: Any) -> Json:
        answer = self.intend(x, y, **options)
        assert answer["movement_status"] == "started", answer
        return self.walk_end()

    def track(self) -> list[tuple[int, int]]:
        """The world tiles of this character's own movement_applied so far."""
        steps = self.payloads("movement_applied", character_id=self.character_id)
        return [(step["world_tile_x"], step["world_tile_y"]) for step in steps]


class Client(Reader):
    """Over HTTP. self.http sends its token, for requests of any shape."""

    def __init__(self, url: str, token: str, character_id: str, detail: str | None = None) -> None:
        super().__init__(character_id, Model(), None)
        self.token, self.detail = token, detail
        self.http = Http(url, token)

    def poll(self, wait: float = 0) -> list[Json]:
        return self._take(self.http.get("/v1/messages", cursor=self.cursor, wait=wait, detail=self.detail).ok())

    def post(self, kind: str, /, sequence: int | None = None, **payload: Json) -> Response:
        """For a message that may be refused."""
        path = with_query("/v1/messages", {"detail": self.detail})
        return self.http.post(path, make_message(kind, sequence, payload))

    def send(self, kind: str, /, sequence: int | None = None, **payload: Json) -> Json:
        return self.post(kind, sequence, **payload).ok()

    def snapshot(self) -> Json:
        """A fresh snapshot's payload, which this client does not apply."""
        first = self.http.get("/v1/messages", wait=0, detail=self.detail).ok()["messages"][0]
        assert first["type"] == "world_snapshot", first
        return first["payload"]

    def socket(self, sockopt: Any = (), **query: object) -> "Socket":
        """Goes on from this client's cursor, with the same model. sockopt lists arguments for setsockopt."""
        query = {"token": self.token, "cursor": self.cursor, "detail": self.detail, **query}
        url = with_query("ws" + self.http.url.removeprefix("http") + "/v1/socket", query)
        socket = Socket(url, self.character_id, self.model, self.cursor, sockopt=sockopt)
        socket.last_sequence = self.last_sequence
        return socket


class Closed(Exception):
    """The server closed a socket."""

    def __init__(self, code: int, reason: str) -> None:
        super().__init__(code, reason)
        self.code, self.reason = code, reason


class Socket(Reader):
    """Over a WebSocket. self.connection is the library's, for frames of any shape."""

    def __init__(self, url: str, character_id: str, model: Model, cursor: str | None, **options: Any) -> None:
        super().__init__(character_id, model, cursor)
        options["skip_utf8_validation"] = True  # It is slow, and json.loads checks the same.
        self.connection = websocket.create_connection(url, timeout=PATIENCE_SECONDS, http_no_proxy=["*"], **options)
        self.frame_sizes: list[int] = []
        self.binary_frames: list[bytes] = []  # Kept as they came, not decoded.
        self.pongs: list[bytes] = []
        self.answers: list[Json] = []
        self._parts = ""

    def poll(self, wait: float = 1) -> list[Json]:
        """Reads one frame. Raises Closed at a close frame."""
        self.connection.settimeout(max(wait, 0.001))
        try:
            opcode, data = self.connection.recv_data(control_frame=True)
        except websocket.WebSocketTimeoutException:
            return []
        finally:
            self.connection.settimeout(PATIENCE_SECONDS)
        if opcode == websocket.ABNF.OPCODE_CLOSE:
            raise Closed(int.from_bytes(data[:2], "big"), data[2:].decode())
        if opcode == websocket.ABNF.OPCODE_PONG:
            self.pongs.append(data)
        elif opcode == websocket.ABNF.OPCODE_BINARY:
            self.binary_frames.append(data)
        elif opcode == websocket.ABNF.OPCODE_TEXT:
            self.frame_sizes.append(len(data))
            return self._take_frame(json.loads(data))
        return []

    def _take_frame(self, frame: Json) -> list[Json]:
        if "part" in frame:
            self._parts += frame["part"]
            if frame["more"]:
                return []
            frame, self._parts = json.loads(self._parts), ""
        self.answers += [message for message in frame["messages"] if "reply_to" in message]
        return self._take(frame)

    def write(self, kind: str, /, sequence: int | None = None, **payload: Json) -> None:
        """Sends a message without waiting for its answer."""
        self.connection.send(json.dumps(make_message(kind, sequence, payload)))

    def next_answer(self) -> Json:
        self.poll_until(lambda: self.answers, "an answer")
        return self.answers.pop(0)

    def send(self, kind: str, /, sequence: int | None = None, **payload: Json) -> Json:
        self.write(kind, sequence, **payload)
        return self.next_answer()

    def wait_closed(self) -> tuple[int, str]:
        """Reads up to the close frame, and returns its code and reason."""
        try:
            self.poll_until(lambda: False, "a close")
        except Closed as closed:
            return closed.code, closed.reason
        raise AssertionError("unreachable")

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> "Socket":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
