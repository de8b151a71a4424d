"""A TCP proxy for PostgreSQL that knows where a pipeline commits: at its Sync message, or at a later COMMIT."""

import contextlib
import queue
import socket
import threading
import time
from dataclasses import dataclass, field
from typing import Callable, Iterator

SYNC, READY = b"S\0\0\0\4", b"Z\0\0\0\5"
# What a trap can wait for: a text in a statement of the pipeline.
TICK, CLAIM, RENEWAL = b"advance_tick", b"claim_world", b"INSERT INTO waystone.servers"
HANDLERS, TIMERS, REMOVALS = b"run_handlers", b"fire_timers", b"finish_removals"
# Or the COMMIT of a transaction whose opening pipeline had a statement that starts so.
COMMIT_OF = b"COMMIT of "
HEAVY_HISTORY = COMMIT_OF + b"UPDATE waystone.world_clocks SET shared_since"
HEAVY_ROWS = COMMIT_OF + b"SELECT waystone.join_tick"


@dataclass
class Trap:
    """What happens to the next pipeline that holds `statement`. `how` names a method of Link."""

    how: str
    statement: bytes = TICK
    seconds: float = 0
    then: Callable[[], None] = lambda: None  # Before the server can see the cut.
    passes: int = 0  # How many it lets through first.
    sprung: threading.Event = field(default_factory=threading.Event)
    over: threading.Event = field(default_factory=threading.Event)
    network: "Network | None" = None  # Where it sprang.


class Network:
    """What lies between one server and the database: a port for each host of its URL."""

    def __init__(self, *host_ports: Callable[[], int]) -> None:
        self.flowing = threading.Event()  # While it is clear, bytes wait and nobody is told.
        self.flowing.set()
        self.links: set[Link] = set()
        self._traps: list[Trap] = []
        self._lock = threading.Lock()
        self._listeners = [socket.create_server(("127.0.0.1", 0)) for _ in host_ports]
        for listener, host_port in zip(self._listeners, host_ports):
            threading.Thread(target=self._accept, args=(listener, host_port), daemon=True).start()

    def url(self, database: str) -> str:
        hosts = ",".join(f"127.0.0.1:{listener.getsockname()[1]}" for listener in self._listeners)
        return f"postgresql://{database}@{hosts}/{database}?sslmode=disable&gssencmode=disable"

    def _accept(self, listener: socket.socket, host_port: Callable[[], int]) -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=(listener.accept()[0], host_port()), daemon=True).start()

    def _carry(self, client: socket.socket, port: int) -> None:
        self.flowing.wait()
        with client, contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)) as backend:
            link = Link(self, client, backend)
            self.links.add(link)
            try:
                link.carry()
            finally:
                self.links.discard(link)

    def lay(self, trap: Trap) -> Trap:
        with self._lock:
            self._traps.append(trap)
        return trap

    def lift(self, trap: Trap) -> bool:
        """False if it has sprung."""
        with self._lock:
            self._traps = [other for other in self._traps if other is not trap]
            return not trap.sprung.is_set()

    def spring(self, statements: list[bytes]) -> Trap | None:
        with self._lock:
            for trap in self._traps:
                if not trap.sprung.is_set() and any(trap.statement in text for text in statements):
                    trap.passes -= 1
                    if trap.passes < 0:
                        trap.network = self
                        trap.sprung.set()
                        return trap
        return None

    def drop_connections(self) -> int:
        links = list(self.links)
        for link in links:
            shut(link.client, link.backend)
        return len(links)

    def __enter__(self) -> "Network":
        return self

    def __exit__(self, *_: object) -> None:
        self.flowing.set()
        shut(*self._listeners)
        self.drop_connections()
        for listener in self._listeners:
            listener.close()


def shut(*ends: socket.socket) -> None:
    for end in ends:
        with contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)


class Link:
    """One connection. It holds back each pipeline until its Sync, so that a trap has all of it."""

    def __init__(self, network: Network, client: socket.socket, backend: socket.socket) -> None:
        self.network, self.client, self.backend = network, client, backend
        self._swallowed: queue.SimpleQueue[bytes] | None = None
        for end in client, backend:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def carry(self) -> None:
        answers = threading.Thread(target=self._carry_answers, daemon=True)
        answers.start()
        try:
            self._carry_requests()
        finally:
            self.network.flowing.wait()
            shut(self.client, self.backend)
            answers.join()

    def _carry_answers(self) -> None:
        with contextlib.suppress(OSError):
            while data := self.backend.recv(65536):
                self.network.flowing.wait()
                if self._swallowed:
                    self._swallowed.put(data)
                else:
                    self.client.sendall(data)
        self.network.flowing.wait()
        if self._swallowed:
            self._swallowed.put(b"")
        else:
            shut(self.client)

    def _messages(self) -> Iterator[bytes]:
        with self.client.makefile("rb") as stream:
            head_size = 4  # The startup message has no type byte.
            while len(head := stream.read(head_size)) == head_size:
                yield head + stream.read(int.from_bytes(head[-4:], "big") - 4)
                head_size = 5

    def _carry_requests(self) -> None:
        prepared: dict[bytes, bytes] = {}
        opening: list[bytes] = []
        pipeline, statements = b"", []
        for message in self._messages():
            kind, names = message[:1], message[5:].split(b"\0", 2)
            if kind == b"P":
                prepared[names[0]] = names[1]
            elif kind == b"B":
                statements.append(prepared[names[1]])
            if kind in b"PBDE":
                pipeline += message
                continue
            if b"BEGIN" in statements:
                opening = statements
            elif kind == b"Q":
                statements = [COMMIT_OF + text for text in opening if names[0] == b"COMMIT"]
                opening = []
            self.network.flowing.wait()
            if trap := self.network.spring(statements):
                self._swallowed = queue.SimpleQueue()
                try:
                    getattr(self, trap.how)(pipeline + (message if kind == b"Q" else b""), trap.seconds)
                    trap.then()
                finally:
                    trap.over.set()
                return
            self.backend.sendall(pipeline + message)
            pipeline, statements = b"", []

    def _commit(self, rest: bytes) -> None:
        """Returns when the backend is ready for the next query, or gone."""
        assert self._swallowed
        self.backend.sendall(rest + SYNC)
        while (data := self._swallowed.get()) and not data[:-1].endswith(READY):
            pass

    def lose_request(self, pipeline: bytes, _: float) -> None:
        """The server sees a cut, and nothing reaches the database."""

    def swallow_request(self, pipeline: bytes, _: float) -> None:
        """Nothing reaches the database, and the server hears nothing until it gives up."""
        with contextlib.suppress(OSError):
            self.client.recv(1)

    def cut_before_commit(self, pipeline: bytes, _: float) -> None:
        self.backend.sendall(pipeline)

    def cut_after_commit(self, pipeline: bytes, _: float) -> None:
        self._commit(pipeline)

    def swallow_answer(self, pipeline: bytes, _: float) -> None:
        """It commits, and the server hears nothing until it gives up."""
        self._commit(pipeline)
        self.client.recv(1)

    def commit_late(self, pipeline: bytes, seconds: float) -> None:
        """The server sees a cut, while an orphaned backend holds the locks and gets its Sync later."""
        self.backend.sendall(pipeline)
        shut(self.client)
        time.sleep(seconds)
        self._commit(b"")

    def arrive_late(self, pipeline: bytes, seconds: float) -> None:
        """The server sees a cut, and the whole pipeline reaches the database later."""
        shut(self.client)
        time.sleep(seconds)
        self._commit(pipeline)
