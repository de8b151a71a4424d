"""Sixteen heads, set 60 times a second, to 1,000 sockets: as a stream that moves or rests, and sent every frame.

Bytes are those on the socket, framing included. CPU is the server's, and covers taking the game's calls. If "every
frame" shows fewer than 60 sends a second, the machine fell behind, and the ratios flatter it.
"""

import contextlib
import json
import math
import resource
import select
import socket
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

import websocket
from measure import Row, cpu_seconds, print_rows, require

from harness import BINARY, Cluster, Server, field

SOCKETS = 1000
SECONDS = 2
WINDOWS = 3
FRAMES_PER_SECOND = 60
SCHEMA = {"array": {"struct": {"Id": "u8", "At": {"vector": "f24"}, "Back": "boolean"}}, "max": 16}
STREAM = {"rate": 10, "fast": 20, "keepalive": 1, "epsilon": 0.05, "schema": SCHEMA}
EVERY_FRAME = {"rate": 60, "keepalive": 0.001, "schema": SCHEMA}
CASES = {"every frame": (EVERY_FRAME, True), "moving": (STREAM, True), "at rest": (STREAM, False)}


@dataclass
class Window:
    sends_a_second: float
    bytes_a_second: float
    cpu_percent: float


def drain(sockets: list[socket.socket]) -> int:
    size = 0
    for each in sockets:
        with contextlib.suppress(BlockingIOError):
            received = each.recv(1 << 17)
            require(received, "the server closed a socket")
            size += len(received)
    return size


def count_frames(watcher: websocket.WebSocket) -> int:
    count = 0
    while select.select([watcher], [], [], 0)[0]:
        count += watcher.recv_frame().opcode != websocket.ABNF.OPCODE_PING
    return count


def play(
    game: websocket.WebSocket, watcher: websocket.WebSocket, sockets: list[socket.socket], moving: bool, seconds: float
) -> tuple[float, float]:
    """Sets the state each frame, and reads a part of the sockets. Returns a socket's sends and bytes a second."""
    sends, size, start = 0, 0, time.monotonic()
    for frame in range(round(seconds * FRAMES_PER_SECOND)):
        turn = time.monotonic() if moving else 0
        places = ([round(20 + 5 * wave(turn + i), 3) for wave in (math.cos, math.sin)] for i in range(16))
        heads = [{"Id": i, "At": at, "Back": i % 2 == 0} for i, at in enumerate(places)]
        game.send(json.dumps({"type": "set_stream_state", "payload": {"stream": "heads", "state": heads}}))
        size += drain(sockets[frame % 15 :: 15])
        sends += count_frames(watcher)
        time.sleep(max(0, start + (frame + 1) / FRAMES_PER_SECOND - time.monotonic()))
    elapsed = time.monotonic() - start
    return sends / elapsed, (size + drain(sockets)) / elapsed / len(sockets)


def measure(server: Server, tokens: list[str], encoding: str) -> dict[str, list[Window]]:
    def connect(path: str) -> websocket.WebSocket:
        return websocket.create_connection(f"ws{server.url.removeprefix('http')}{path}", http_no_proxy=["*"])

    game = connect(f"/v1/worlds/main/stream-socket?token={server.admin.secret}")
    clients = [connect(f"/v1/socket?token={token}&encoding={encoding}") for token in tokens]
    sockets = [client.sock for client in clients[1:]]
    for each in sockets:
        each.setblocking(False)
    time.sleep(0.5)  # For the snapshots and the arrivals.
    windows: dict[str, list[Window]] = {name: [] for name in CASES}
    for _ in range(WINDOWS):
        for name, (settings, moving) in CASES.items():
            server.admin.request("PUT", "/v1/worlds/main/streams/heads", settings).ok()
            play(game, clients[0], sockets, moving, 0.5)
            cpu, start = cpu_seconds(server.pid), time.monotonic()
            sends, size = play(game, clients[0], sockets, moving, SECONDS)
            require(sends and size, f"nothing was sent in the case {name!r}")
            windows[name].append(
                Window(sends, size, 100 * (cpu_seconds(server.pid) - cpu) / (time.monotonic() - start))
            )
    server.admin.request("DELETE", "/v1/worlds/main/streams/heads").ok()
    for client in (game, *clients):
        client.shutdown()
    return windows


def report(work: str, ours: list[Window], every_frame: list[Window]) -> list[Row]:
    def row(name: str, figure: Callable[[Window], float]) -> Row:
        return Row(work, name, [*map(figure, ours)], "every frame", [*map(figure, every_frame)])

    return [
        row("sends a second", lambda window: window.sends_a_second),
        row("bytes a second to a socket", lambda window: window.bytes_a_second),
        row("server CPU, % of a core", lambda window: window.cpu_percent),
    ]


def run(build_dir: Path) -> list[Row]:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    rows: list[Row] = []
    with Cluster() as cluster, cluster.create_database() as database:
        database.import_grid(field(640, 640), tick_ms=100)
        each = "FROM generate_series(0, %s - 1) i"
        database.execute(
            f"SELECT waystone.create_character('c' || i, 'main', i / 32 * 20, mod(i, 32) * 20) {each}", SOCKETS
        )
        tokens = [token for (token,) in database.rows(f"SELECT waystone.issue_token('c' || i) {each}", SOCKETS)]
        with Server(database) as server:
            for encoding in ("json", "binary"):
                windows = measure(server, tokens, encoding)
                for name in ("moving", "at rest"):
                    work = f"A stream to {SOCKETS:,} sockets, {encoding}, {name}"
                    rows += report(work, windows[name], windows["every frame"])
    return rows


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
