"""Shortest paths on the Moving AI maps, beside a textbook A* in C and the npm package l1-path-finder.

Each side produces every step of every path. Times are CPU time, the mean over a map's reachable queries.
"""

import json
import statistics
import subprocess
from pathlib import Path

from harness import BINARY, SHARED_MAPS, Json
from measure import Row, print_rows, require
from peers import install_peers

REPEATS = 3


def prepare(build_dir: Path) -> tuple[Path, Path]:
    """Builds the C program and installs the peer, both inside the build folder."""
    subprocess.run(["make", "-s", "tests/bench/paths"], cwd=build_dir, check=True, stdout=subprocess.DEVNULL)
    return build_dir / "tests/bench/paths", install_peers(build_dir, "paths_l1.mjs")


def ask(command: list[str | Path], queries_file: Path) -> Json:
    lines = queries_file.read_text(encoding="utf-8").splitlines()
    queries = [[int(field) for field in line.split()] for line in lines if not line.startswith("#")]
    request = json.dumps({"repeats": REPEATS, "queries": queries})
    done = subprocess.run(command, input=request, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(done.stdout)


def speed_ups(theirs: Json, ours: Json) -> list[float]:
    return [their_time / our_time for their_time, our_time in zip(theirs, ours, strict=True)]


def run(build_dir: Path) -> list[Row]:
    files = sorted(SHARED_MAPS.rglob("*.cardinal.tsv"), key=lambda file: file.name.lower())
    if not files:
        print(f'skipping paths: there is no NAME.cardinal.tsv under "{SHARED_MAPS}"')
        return []
    program, script = prepare(build_dir.resolve())
    rows, over_textbook, over_l1, refusals = [], [], [], []
    for queries_file in files:
        name = queries_file.name.removesuffix(".cardinal.tsv")
        map_file = queries_file.with_name(f"{name}.map")
        ours = ask([program, map_file], queries_file)
        peer = ask(["node", "--expose-gc", script, map_file], queries_file)
        require(not peer["wrong"], f"l1-path-finder gave {peer['wrong']} paths of the wrong length on {name}")
        work = f"Paths on {name}"
        rows += [
            Row(work, "a search, µs", ours["search_us"], "textbook A*", ours["textbook_us"], at_most=1),
            Row(work, "a search, µs", ours["search_us"], "l1-path-finder", peer["search_us"], at_most=1),
            Row(work, "preparation, ms", [ours["prepare_ms"]], "l1-path-finder", [peer["prepare_ms"]]),
            Row(work, "memory, MB", [ours["bytes"] / 1e6], "l1-path-finder", [peer["bytes"] / 1e6]),
        ]
        over_textbook.append(speed_ups(ours["textbook_us"], ours["search_us"]))
        over_l1.append(speed_ups(peer["search_us"], ours["search_us"]))
        refusals.append(statistics.median(ours["unreachable_us"]))

    def means(each_map: list[list[float]]) -> list[float]:
        return [statistics.geometric_mean(repeat) for repeat in zip(*each_map, strict=True)]

    work = "Paths on all the maps"
    return rows + [
        Row(work, "times the speed of textbook A*, geometric mean", means(over_textbook), at_least=10),
        Row(work, "times the speed of l1-path-finder, geometric mean", means(over_l1)),
        Row(work, "refusing an unreachable target, µs", refusals, at_most=1),
    ]


if __name__ == "__main__":
    print_rows(run(BINARY.parent))
