"""Time and peak memory of importing a 4,096² map in each format, beside a 1,024² one with a sixteenth of the tiles.

A Tiled map has a ground layer of random tiles, some of them solid, and a collision layer. The time includes storing
the world in PostgreSQL. The first release takes turns with today's program.
"""

import base64
import json
import os
import random
import subprocess
import tempfile
import time
import zlib
from array import array
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Callable, NamedTuple

from harness import BINARY, Cluster
from harness.first_release import find_or_build
from measure import Row, cpu_seconds, print_rows

SIDES = (1024, 4096)
REPEATS = 3
CHUNK = 16

Layers = dict[str, bytes]


def make_layers(side: int) -> Layers:
    noise = random.Random(side).randbytes
    return {
        "ground": noise(side * side).translate(bytes(1 + byte % 40 for byte in range(256))),
        "collision": noise(side * side).translate(bytes(byte < 26 for byte in range(256))),
    }


def rows(tiles: bytes, side: int) -> list[bytes]:
    return [tiles[slice(start, start + side)] for start in range(0, len(tiles), side)]


def as_csv(tiles: bytes, side: int) -> str:
    numbers = [str(number) for number in range(256)]
    return ",\n".join(",".join([numbers[tile] for tile in row]) for row in rows(tiles, side))


def as_base64(tiles: bytes, compress: bool) -> str:
    packed = array("I", iter(tiles)).tobytes()
    return base64.b64encode(zlib.compress(packed, 1) if compress else packed).decode()


def as_chunks(tiles: bytes, side: int) -> str:
    lines = rows(tiles, side)
    return "\n".join(
        f'<chunk x="{x}" y="{y}" width="{CHUNK}" height="{CHUNK}">'
        + as_base64(b"".join(lines[y + row][slice(x, x + CHUNK)] for row in range(CHUNK)), compress=True)
        + "</chunk>"
        for y in range(0, side, CHUNK)
        for x in range(0, side, CHUNK)
    )


def tmx(side: int, attributes: str, encode: Callable[[bytes], str], infinite: bool = False) -> str:
    head = f'<map width="{side}" height="{side}" tilewidth="16" tileheight="16" infinite="{int(infinite)}">'
    solid = '<tile id="0"><properties><property name="collides" value="true"/></properties></tile>'
    layers = (
        f'<layer name="{name}"><data {attributes}>{encode(tiles)}</data></layer>'
        for name, tiles in make_layers(side).items()
    )
    return f'{head}<tileset firstgid="1">{solid}</tileset>{"".join(layers)}</map>'


def tmj(side: int) -> str:
    tileset = json.dumps({"firstgid": 1, "tileproperties": {"0": {"collides": True}}})
    head = f'"width":{side},"height":{side},"tilewidth":16,"tileheight":16,"tilesets":[{tileset}]'
    layers = (f'{{"name":"{name}","data":[{as_csv(tiles, side)}]}}' for name, tiles in make_layers(side).items())
    return f'{{{head},"layers":[{",".join(layers)}]}}'


def text_grid(side: int) -> str:
    return b"\n".join(rows(make_layers(side)["collision"].translate(b".#" * 128), side)).decode()


ZLIB = 'encoding="base64" compression="zlib"'
FORMATS: dict[str, Callable[[int], str]] = {
    "grid.txt": text_grid,
    "arrays.tmj": tmj,
    "csv.tmx": lambda side: tmx(side, 'encoding="csv"', lambda tiles: as_csv(tiles, side)),
    "base64.tmx": lambda side: tmx(side, 'encoding="base64"', lambda tiles: as_base64(tiles, compress=False)),
    "zlib.tmx": lambda side: tmx(side, ZLIB, lambda tiles: as_base64(tiles, compress=True)),
    "infinite.tmx": lambda side: tmx(side, ZLIB, lambda tiles: as_chunks(tiles, side), infinite=True),
}


def write_map(path: Path, side: int) -> None:
    path.write_text(FORMATS[path.name](side))


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # With PostgreSQL's.
    peak_mb: float


def import_once(cluster: Cluster, program: Path, path: Path) -> Cost:
    assert cluster.process
    with cluster.create_database() as database:
        flag = f"--database={database.url}"
        subprocess.run([program, "migrate", flag], capture_output=True, check=True)
        database_cpu = cpu_seconds(cluster.process.pid)
        start = time.perf_counter()
        process = subprocess.Popen(
            [program, "import", path, "--world=bench", flag], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        seconds = time.perf_counter() - start
        cpu = usage.ru_utime + usage.ru_stime + cpu_seconds(cluster.process.pid) - database_cpu
        return Cost(seconds, cpu, usage.ru_maxrss * 1024 / 1e6)


def run(build_dir: Path) -> list[Row]:
    results, first_release = [], find_or_build("-O2")
    # A child's peak memory starts from its parent's, so the large texts are made in another process.
    with ProcessPoolExecutor(1) as writer, tempfile.TemporaryDirectory() as folder, Cluster() as cluster:
        for name in FORMATS:
            small_map, large_map = (Path(folder, str(side), name) for side in SIDES)
            for path, side in zip((small_map, large_map), SIDES):
                path.parent.mkdir(exist_ok=True)
                writer.submit(write_map, path, side).result()
            turns = [(BINARY, small_map), (BINARY, large_map), (first_release, large_map)]
            rounds = [[import_once(cluster, *turn) for turn in turns] for _ in range(REPEATS)]
            small, large = ([costs[turn].seconds for costs in rounds] for turn in (0, 1))
            cpu, old_cpu = ([costs[turn].cpu_seconds for costs in rounds] for turn in (1, 2))
            work = f"Importing 4,096² tiles as {name}"
            results += [
                Row(work, "s", large, at_most=3),
                Row(work, "s", large, "1,024² tiles", small, at_most=16),
                Row(work, "CPU with PostgreSQL, s", cpu, "the first release", old_cpu, at_most=1),
                Row(work, "peak memory, MB", [max(cost.peak_mb for _, cost, _ in rounds)], at_most=500),
            ]
    return results


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
