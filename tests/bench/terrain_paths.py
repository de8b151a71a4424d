"""Paths on the Moving AI maps under changed and weighted terrain, beside a textbook A* in C.

Each map gets 60 random pairs of connected tiles. "Changed" flips 1% of all tiles, chosen at random, between open and
solid. "Three costs" gives each square of 8 by 8 tiles the cost 1, 2 or 4. Times are CPU time.
"""

import json
import statistics
import subprocess
from pathlib import Path

from harness import BINARY, SHARED_MAPS, Json
from measure import Row, print_rows

REPEATS = 2


def speed_ups(results: list[Json], case: str) -> list[float]:
    """For each repeat, the geometric mean over the maps."""
    return [
        statistics.geometric_mean(result[case]["beside"][repeat] / result[case]["ours"][repeat] for result in results)
        for repeat in range(REPEATS)
    ]


def run(build_dir: Path) -> list[Row]:
    files = sorted(SHARED_MAPS.rglob("*.cardinal.tsv"), key=lambda file: file.name.lower())
    if not files:
        print(f'skipping terrain_paths: there is no NAME.cardinal.tsv under "{SHARED_MAPS}"')
        return []
    subprocess.run(["make", "-s", "tests/bench/terrain_paths"], cwd=build_dir, check=True, stdout=subprocess.DEVNULL)
    rows, results = [], []
    for file in files:
        name = file.name.removesuffix(".cardinal.tsv")
        command = [build_dir / "tests/bench/terrain_paths", file.with_name(f"{name}.map"), str(REPEATS)]
        result = json.loads(subprocess.check_output(list(map(str, command))))
        results.append(result)
        for case, label in ("changed", "1% changed"), ("weighted", "three costs"):
            times = result[case]
            rows.append(Row(f"Paths on {name}", f"{label}, µs", times["ours"], "textbook A*", times["beside"]))
    work, mean = "Paths on all the maps", "times the speed of {}, geometric mean"
    return rows + [
        Row(work, "nothing changed: " + mean.format("the catalog's own search"), speed_ups(results, "unchanged")),
        Row(work, "1% changed: " + mean.format("textbook A*"), speed_ups(results, "changed"), at_least=10),
        Row(work, "three costs: " + mean.format("textbook A*"), speed_ups(results, "weighted"), at_least=3),
        Row(work, "walling a target in and refusing it with no search, µs", [r["sealed_us"] for r in results]),
    ]


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
