"""The page's frame rate with a crowd walking on the screen, beside the same page with nobody else.

Headless Chromium at 1280 x 800, with no GPU. CPU time is that of the page's main thread, which also rasterises.
"""

import argparse
import json
import subprocess
import time
from pathlib import Path
from typing import Iterator

from harness import ROOT, Cluster, Server
from measure import Row, print_rows

SECONDS = 10
WIDTH, HEIGHT = 25, 15  # All of it fits on the screen.
ROOM = "\n".join(("S" if y == HEIGHT // 2 else ".").center(WIDTH, ".") for y in range(HEIGHT))

CREATE_CROWD = """
    SELECT waystone.create_character('Walker ' || n, 'main', mod(n, %s), mod(n / %s, %s))
    FROM generate_series(1, %s) n"""

# A walk keeps a character present, so the crowd needs no clients that would compete with the browser for the CPU.
SEND_WALKING = """
    SELECT waystone.move(character_id, floor(random() * %s)::integer, floor(random() * %s)::integer)
    FROM waystone.characters
    WHERE NOT guest AND (destination_tile_x IS NULL OR random() < 0.1)"""


def watch_crowd(cluster: Cluster, motion: str, characters: int, screenshot: Path | None) -> dict[str, float]:
    with cluster.create_database() as database:
        database.import_grid(ROOM, motion=motion, tick_ms=None)
        database.execute(CREATE_CROWD, WIDTH, WIDTH, HEIGHT, characters)
        with Server(database, guests=True) as server:
            command = ["node", Path(__file__).with_suffix(".mjs"), server.url, characters, SECONDS, screenshot or ""]
            with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE) as browser:
                while browser.poll() is None:
                    database.execute(SEND_WALKING, WIDTH, HEIGHT)
                    time.sleep(0.5)
                if browser.returncode != 0:
                    raise SystemExit("could not measure the page: the browser's script failed")
                figures: dict[str, float] = json.loads(browser.communicate()[0])
                return figures


def run(screenshot: Path | None = None) -> Iterator[Row]:
    if not (ROOT / "src/clients/node_modules").exists():
        subprocess.run(["npm", "ci", "--silent"], cwd=ROOT / "src/clients", check=True)
    with Cluster() as cluster:
        alone = watch_crowd(cluster, "tile", 0, None)
        for motion, characters in [("tile", 1000), ("free", 100), ("free", 1000)]:
            seen = watch_crowd(cluster, motion, characters, screenshot)
            assert seen["fewest_drawn"] > characters, "part of the crowd was not on the screen"
            work = f"The page with {characters:,} others on the screen, {motion} motion"
            yield Row(work, "frames a second", [seen["frames_per_second"]], at_least=59)
            yield Row(work, "p99 frame, ms", [seen["p99_frame_ms"]])
            yield Row(work, "CPU a frame, ms", [seen["cpu_ms_per_frame"]], "alone", [alone["cpu_ms_per_frame"]])
            yield Row(work, "walking at a time", [seen["mean_moving"]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshot", type=Path, help="where to save a picture of the last crowd")
    print_rows(run(parser.parse_args().screenshot))
