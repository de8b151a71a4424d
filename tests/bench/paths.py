"""Shortest paths on the Moving AI maps, beside a textbook A* in C and the npm package l1-path-finder.

Each side produces every step of every path. Times are CPU time, the mean over a map's reachable queries.
"""

import argparse
import json
import shutil
import statistics
import subprocess
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
REPEATS = 3

Row = dict[str, Any]


def prepare(build_dir: Path) -> tuple[Path, Path]:
    """Builds the C program and installs the peer, both inside the build folder."""
    subprocess.run(["make", "-s", "tests/bench/paths"], cwd=build_dir, check=True, stdout=subprocess.DEVNULL)
    folder = build_dir / "bench-node"
    folder.mkdir(exist_ok=True)
    for name in ("package.json", "paths_l1.mjs"):
        shutil.copyfile(HERE / name, folder / name)
    install = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
    subprocess.run(install, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return build_dir / "tests/bench/paths", folder / "paths_l1.mjs"


def ask(command: list[str | Path], queries_file: Path) -> Row:
    lines = queries_file.read_text(encoding="utf-8").splitlines()
    queries = [[int(field) for field in line.split()] for line in lines if not line.startswith("#")]
    request = json.dumps({"repeats": REPEATS, "queries": queries})
    done = subprocess.run(command, input=request, stdout=subprocess.PIPE, text=True, check=True)
    answer: Row = json.loads(done.stdout)
    return answer


def ratio(theirs: list[float], ours: list[float]) -> dict[str, float]:
    """How many times faster we are, over the repeats."""
    each = [their_time / our_time for their_time, our_time in zip(theirs, ours, strict=True)]
    return {"median": statistics.median(each), "least": min(each), "most": max(each)}


def run(build_dir: Path, maps_dir: Path) -> list[Row]:
    """A row for each NAME.map that has a NAME.cardinal.tsv, anywhere under maps_dir."""
    files = sorted(maps_dir.rglob("*.cardinal.tsv"), key=lambda file: file.name.lower())
    if not files:
        raise SystemExit(f'found no NAME.cardinal.tsv under "{maps_dir}"')
    program, script = prepare(build_dir.resolve())
    rows = []
    for queries_file in files:
        name = queries_file.name.removesuffix(".cardinal.tsv")
        map_file = queries_file.with_name(f"{name}.map")
        ours = ask([program, map_file], queries_file)
        peer = ask(["node", "--expose-gc", script, map_file], queries_file)
        rows.append(
            {
                "map": name,
                "waystone_us": statistics.median(ours["search_us"]),
                "textbook_us": statistics.median(ours["textbook_us"]),
                "l1_us": statistics.median(peer["search_us"]),
                "textbook_ratio": ratio(ours["textbook_us"], ours["search_us"]),
                "l1_ratio": ratio(peer["search_us"], ours["search_us"]),
                "l1_wrong_lengths": peer["wrong"],
                "unreachable_ns": statistics.median(ours["unreachable_us"]) * 1e3,
                "prepare_ms": ours["prepare_ms"],
                "l1_prepare_ms": peer["prepare_ms"],
                "memory_mb": ours["bytes"] / 1e6,
                "l1_memory_mb": peer["bytes"] / 1e6,
            }
        )
    return rows


def format_ratio(spread: dict[str, float]) -> str:
    return "{median:.1f} ({least:.1f}-{most:.1f})".format(**spread)


def print_table(rows: list[Row]) -> None:
    table = [["map", "ours µs", "A* µs", "l1 µs", "vs A*", "vs l1", "refusal ns", "prepare ms (l1)", "MB (l1)"]]
    table += [
        [
            row["map"],
            *(f"{row[key]:.2f}" for key in ("waystone_us", "textbook_us", "l1_us")),
            format_ratio(row["textbook_ratio"]),
            format_ratio(row["l1_ratio"]),
            f"{row['unreachable_ns']:.0f}",
            f"{row['prepare_ms']:.1f} ({row['l1_prepare_ms']:.0f})",
            f"{row['memory_mb']:.2f} ({row['l1_memory_mb']:.1f})",
        ]
        for row in rows
    ]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for line in table:
        print("  ".join(cell.rjust(width) for cell, width in zip(line, widths, strict=True)))
    for peer, key in (("the textbook A*", "textbook_ratio"), ("l1-path-finder", "l1_ratio")):
        mean = statistics.geometric_mean(row[key]["median"] for row in rows)
        print(f"geometric mean: {mean:.1f} times the speed of {peer}")
    print(f"paths of the wrong length from l1-path-finder: {sum(row['l1_wrong_lengths'] for row in rows)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build_dir", type=Path)
    parser.add_argument("maps_dir", type=Path, nargs="?", default=HERE.parents[2] / "shared/maps")
    arguments = parser.parse_args()
    print_table(run(arguments.build_dir, arguments.maps_dir))


if __name__ == "__main__":
    main()
