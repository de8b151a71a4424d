"""How long a bystander's intent waits for its answer while others ask for the closest tiles to walls in a maze."""

import random
import statistics
import threading
import time
from pathlib import Path

from measure import Row, print_rows, require

from harness import BINARY, Client, Cluster, Server

SIDE = 2047
SEARCHERS = 8
INTENTS_A_SECOND = 38  # Just within the default limit.
WINDOWS, SAMPLES = 3, 100
YARD = "S....\n.###.\n.###.\n....."  # Two tiles are equally close to 3,1.


def maze(chance: random.Random) -> str:
    """Corridors one tile wide, with one way between any two places."""
    tiles = [bytearray(b"#" * SIDE) for _ in range(SIDE)]
    tiles[0][0] = ord("S")
    trail = [(0, 0)]
    while trail:
        x, y = trail[-1]
        ways = [
            (dx, dy)
            for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))
            if 0 <= x + 2 * dx < SIDE and 0 <= y + 2 * dy < SIDE and tiles[y + 2 * dy][x + 2 * dx] == ord("#")
        ]
        if not ways:
            trail.pop()
            continue
        dx, dy = chance.choice(ways)
        tiles[y + dy][x + dx] = tiles[y + 2 * dy][x + 2 * dx] = ord(".")
        trail.append((x + 2 * dx, y + 2 * dy))
    return b"\n".join(tiles).decode()


def search(client: Client, done: threading.Event, answers: list[str]) -> None:
    chance = random.Random(client.character_id)
    while not done.wait(1 / INTENTS_A_SECOND):
        x, y = (2 * chance.randrange(SIDE // 2) + 1 for _ in range(2))
        answers.append(client.intend(x, y, nearest=True).get("movement_status", "late"))


def answer_times_ms(client: Client) -> list[float]:
    times = []
    for _ in range(SAMPLES):
        time.sleep(1 / INTENTS_A_SECOND)
        start = time.perf_counter()
        require(client.intend(3, 1, nearest=True)["movement_status"] in ("started", "partial"), "no walk")
        times.append(1000 * (time.perf_counter() - start))
    return times


def run(build_dir: Path) -> list[Row]:
    answers: list[str] = []
    with Cluster() as cluster, cluster.create_database() as database:
        database.import_grid(YARD, tick_ms=None)
        database.import_grid(maze(random.Random(1)), "maze", tick_ms=None)
        with Server(database, grace_seconds=600) as server:
            server.wait_ready("maze")
            bystander, done = server.join("bystander"), threading.Event()
            alone = answer_times_ms(bystander)
            searchers = [server.join(f"searcher{number}", world="maze") for number in range(SEARCHERS)]
            threads = [threading.Thread(target=search, args=(client, done, answers)) for client in searchers]
            for thread in threads:
                thread.start()
            try:
                beside = [answer_times_ms(bystander) for _ in range(WINDOWS)]
            finally:
                done.set()
                for thread in threads:
                    thread.join()
    require(answers.count("started") > SEARCHERS * WINDOWS * SAMPLES / 4, "the searchers were not answered")
    work = f"An intent's answer, while {SEARCHERS} players ask for the closest tile to walls of a {SIDE:,}² maze"
    return [
        Row(work, "median, ms", [statistics.median(times) for times in beside], "alone", [statistics.median(alone)]),
        Row(work, "longest, ms", [max(times) for times in beside], at_most=20),
    ]


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
