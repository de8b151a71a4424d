"""The page's frame rate with a crowd walking on the screen, beside the same page with nobody else.

Headless Chromium at 1280 x 800, with no GPU. CPU time is that of the page's main thread, which also rasterises.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from harness import ROOT, Cluster, Database, Server  # noqa: E402

WIDTH, HEIGHT = 25, 15  # All of it fits on the screen.
ROOM = "\n".join(("S" if y == HEIGHT // 2 else ".").center(WIDTH, ".") for y in range(HEIGHT))

# A walk keeps a character present, so the crowd needs no clients that would compete with the browser for the CPU.
SEND_WALKING = """
    SELECT waystone.move(character_id, floor(random() * %s)::integer, floor(random() * %s)::integer)
    FROM waystone.characters
    WHERE NOT guest AND (destination_tile_x IS NULL OR random() < 0.1)"""

Row = dict[str, Any]


def measure(database: Database, motion: str, characters: int, seconds: float, screenshot: Path | None) -> Row:
    database.import_grid(ROOM, motion=motion, tick_ms=None)
    database.execute(
        "SELECT waystone.create_character('Walker ' || n, 'main', mod(n, %s), mod(n / %s, %s))"
        " FROM generate_series(1, %s) n",
        *(WIDTH, WIDTH, HEIGHT, characters),
    )
    with Server(database, guests=True) as server:
        command = ["node", HERE / "page.mjs", server.url, characters, seconds, screenshot or ""]
        with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE) as browser:
            while browser.poll() is None:
                database.execute(SEND_WALKING, WIDTH, HEIGHT)
                try:
                    browser.wait(0.5)
                except subprocess.TimeoutExpired:
                    pass
            if browser.returncode != 0:
                raise SystemExit("could not measure the page: the browser's script failed")
            return {"motion": motion, "characters": characters, **json.loads(browser.communicate()[0])}


def run(characters: int = 1000, seconds: float = 10, screenshot: Path | None = None) -> list[Row]:
    if not (ROOT / "src/clients/node_modules").exists():
        subprocess.run(["npm", "ci", "--silent"], cwd=ROOT / "src/clients", check=True)
    rows = []
    with Cluster() as cluster:
        for motion, count in [("tile", 0), ("tile", characters), ("free", characters // 10), ("free", characters)]:
            with cluster.create_database() as database:
                rows.append(measure(database, motion, count, seconds, screenshot))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--characters", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--screenshot", type=Path, help="where to save a picture of the last crowd")
    print("motion  others  drawn  moving  frames/s  p99 frame ms  CPU ms a frame")
    for row in run(**vars(parser.parse_args())):
        print(
            "{motion:6}  {characters:6}  {fewest_drawn:5}  {mean_moving:6.0f}  {frames_per_second:8.1f}"
            "  {p99_frame_ms:12.1f}  {cpu_ms_per_frame:14.2f}".format(**row)
        )


if __name__ == "__main__":
    main()
