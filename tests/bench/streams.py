"""Sixteen heads, set 60 times a second, to 1,000 sockets: as a stream that moves or rests, and sent every frame.

Bytes are those on the socket, framing included. CPU is the server's, and covers taking the game's calls. If "every
frame" shows fewer than 60 sends a second, the machine fell behind, and the shares flatter it.
"""

import argparse
import contextlib
import json
import math
import os
import resource
import select
import socket
import sys
import time
from pathlib import Path
from typing import Any

import websocket
from measure import cpu_seconds

SOCKETS = 1000
SECONDS = 2
FRAMES_PER_SECOND = 60
SCHEMA = {"array": {"struct": {"Id": "u8", "At": {"vector": "f24"}, "Back": "boolean"}}, "max": 16}
STREAM = {"rate": 10, "fast": 20, "keepalive": 1, "epsilon": 0.05, "schema": SCHEMA}
EVERY_FRAME = {"rate": 60, "keepalive": 0.001, "schema": SCHEMA}
CASES = [("every frame", EVERY_FRAME, True), ("stream, moving", STREAM, True), ("stream, at rest", STREAM, False)]

Row = dict[str, Any]


def drain(sockets: list[socket.socket]) -> int:
    size = 0
    for each in sockets:
        with contextlib.suppress(BlockingIOError):
            received = each.recv(1 << 17)
            assert received, "the server closed a socket"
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


def measure(server: Any, tokens: list[str], encoding: str) -> list[Row]:
    def connect(path: str) -> websocket.WebSocket:
        return websocket.create_connection(f"ws{server.url.removeprefix('http')}{path}", http_no_proxy=["*"])

    game = connect(f"/v1/worlds/main/stream-socket?token={server.admin.secret}")
    clients = [connect(f"/v1/socket?token={token}&encoding={encoding}") for token in tokens]
    sockets = [client.sock for client in clients[1:]]
    for each in sockets:
        each.setblocking(False)
    time.sleep(0.5)  # For the snapshots and the arrivals.
    rows: list[Row] = []
    for name, settings, moving in CASES:
        server.admin.request("PUT", "/v1/worlds/main/streams/heads", settings).ok()
        play(game, clients[0], sockets, moving, 0.5)
        cpu_before, start = cpu_seconds(server.pid), time.monotonic()
        sends, rate = play(game, clients[0], sockets, moving, SECONDS)
        seconds = time.monotonic() - start
        rows.append(
            {
                "encoding": encoding,
                "case": name,
                "sockets": len(clients),
                "sends_per_second": sends,
                "bytes_per_second_per_socket": rate,
                "share_of_every_frame": rate / rows[0]["bytes_per_second_per_socket"] if rows else 1,
                "server_cpu_percent": 100 * (cpu_seconds(server.pid) - cpu_before) / seconds,
            }
        )
    server.admin.request("DELETE", "/v1/worlds/main/streams/heads").ok()
    for client in (game, *clients):
        client.shutdown()
    return rows


def run(build_dir: Path) -> list[Row]:
    os.environ["WAYSTONE"] = str(build_dir.resolve() / "waystone")
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from harness import Cluster, Server

    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with Cluster() as cluster, cluster.create_database() as database:
        database.import_grid(("." * 640 + "\n") * 640, tick_ms=100)
        each = "FROM generate_series(0, %s - 1) i"
        database.execute(
            f"SELECT waystone.create_character('c' || i, 'main', i / 32 * 20, mod(i, 32) * 20) {each}", SOCKETS
        )
        tokens = [token for (token,) in database.rows(f"SELECT waystone.issue_token('c' || i) {each}", SOCKETS)]
        with Server(database) as server:
            return [row for encoding in ("json", "binary") for row in measure(server, tokens, encoding)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(os.environ.get("WAYSTONE", ".build/release/waystone"))
    parser.add_argument("build_dir", type=Path, nargs="?", default=built.parent)
    rows = run(parser.parse_args().build_dir)
    print("| Encoding | Case | Sends/s | Bytes/s a socket | Of every frame | Server CPU |\n|---|---|---|---|---|---|")
    for row in rows:
        print(
            "| {encoding} | {case} | {sends_per_second:.1f} | {bytes_per_second_per_socket:,.0f} "
            "| {share_of_every_frame:.1%} | {server_cpu_percent:.1f}% |".format(**row)
        )


if __name__ == "__main__":
    main()
