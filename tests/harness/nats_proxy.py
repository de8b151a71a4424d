"""A proxy before a NATS port, which can be cut, and can lose, delay, repeat and reorder what it delivers."""

import contextlib
import heapq
import random
import select
import socket
import threading
import time
from collections import Counter
from typing import Callable

LONGEST_DELAY_SECONDS = 0.3


def split_frame(data: bytes) -> tuple[bytes, bytes]:
    """The first whole line of the client protocol, with its payload if it is a MSG; and the rest."""
    line, found, _ = data.partition(b"\r\n")
    size = len(line) + 2 + (int(line.split()[-1]) + 2 if found and line.startswith(b"MSG ") else 0)
    return (data[:size], data[size:]) if found and size <= len(data) else (b"", data)


class NatsProxy:
    """Set `fault_rate` to the share of deliveries that meet a fault. `faults` counts them by kind.

    `rewrite` may change each delivery's payload, or return None to lose it. `payloads` keeps all that came.
    """

    def __init__(self, port: int, seed: int = 1) -> None:
        self._port, self._chance = port, random.Random(seed)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"nats://127.0.0.1:{self._listener.getsockname()[1]}"
        self.fault_rate = 0.0
        self.faults: Counter[str] = Counter()
        self.rewrite: Callable[[bytes], bytes | None] = lambda payload: payload
        self.payloads: list[bytes] = []
        self._is_cut = self._is_closed = False
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self) -> None:
        """Nothing passes, and nobody is told."""
        self._is_cut = True

    def mend(self) -> None:
        """The connections that were cut are closed, and new ones work."""
        self._is_cut = False

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with contextlib.suppress(OSError), client, socket.create_connection(("127.0.0.1", self._port)) as server:
            for end in client, server:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._carry(client, server)
            while self._is_cut and not self._is_closed:
                time.sleep(0.01)

    def _carry(self, client: socket.socket, server: socket.socket) -> None:
        unsent = b""
        held: list[tuple[float, bytes]] = []
        while not self._is_cut and not self._is_closed:
            for end in select.select([client, server], [], [], 0.005 if held else 0.05)[0]:
                if not (data := end.recv(1 << 20)) or self._is_cut:
                    return
                if end is client:
                    server.sendall(data)
                    continue
                frame, unsent = split_frame(unsent + data)
                while frame:
                    client.sendall(self._meddle(frame, held) if frame.startswith(b"MSG ") else frame)
                    frame, unsent = split_frame(unsent)
            while held and held[0][0] <= time.monotonic():
                client.sendall(heapq.heappop(held)[1])

    def _meddle(self, frame: bytes, held: list[tuple[float, bytes]]) -> bytes:
        """What to deliver now. What is held comes later, after others."""
        line, _, rest = frame.partition(b"\r\n")
        self.payloads.append(rest[:-2])
        if (payload := self.rewrite(rest[:-2])) is None:
            return b""
        frame = b"%s %d\r\n%s\r\n" % (line.rsplit(b" ", 1)[0], len(payload), payload)
        if self._chance.random() >= self.fault_rate:
            return frame
        fault = self._chance.choice(("lost", "delayed", "repeated", "repeated late", "reordered"))
        self.faults[fault] += 1
        delay = self._chance.uniform(0, LONGEST_DELAY_SECONDS)
        if fault == "delayed":
            time.sleep(delay / 4)
        elif fault in ("repeated late", "reordered"):
            heapq.heappush(held, (time.monotonic() + delay, frame))
        return {"lost": b"", "reordered": b"", "repeated": 2 * frame}.get(fault, frame)

    def close(self) -> None:
        self._is_closed = True
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def __enter__(self) -> "NatsProxy":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
