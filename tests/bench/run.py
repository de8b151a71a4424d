"""Runs the benchmarks, all or those named, and prints each one's table. Run nothing else meanwhile."""

import argparse
import subprocess
import sys
from pathlib import Path

BENCHMARKS = [
    "ticks",
    "worlds",
    "created_worlds",
    "world_churn",
    "polls",
    "crowd",
    "edges",
    "release",
    "colyseus",
    "rooms",
    "io_uring",
    "paths",
    "terrain_paths",
    "terrain",
    "commands",
    "transactions",
    "handlers",
    "neighbours",
    "bystanders",
    "streams",
    "imports",
    "upgrade",
    "page",
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./bootstrap bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or BENCHMARKS
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark named {', '.join(sorted(unknown))}")
    failed = []
    for name in names:
        print(f"\n## {name}\n", flush=True)
        # A process each, so that none inherits another's memory or threads.
        if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
            failed.append(name)
    if failed:
        raise SystemExit(f"these did not finish: {', '.join(failed)}")


if __name__ == "__main__":
    main()
