import argparse
import pickle
import random
import statistics
import sys
import tempfile
import time

from .checker import RULES, check
from .rules.coverage import tally
from .run import run


def main() -> int:
    parser = argparse.ArgumentParser(prog="./bootstrap faults", description="Runs the fault harness against $WAYSTONE.")
    parser.add_argument("--faults", type=int, default=1000, help="how many must strike (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--only", default="", metavar="TEXT", help="only the kinds whose names contain it")
    parser.add_argument("--edges", type=int, default=2, help="with 0, there is no NATS (default: %(default)s)")
    arguments = parser.parse_args()
    print(f"seed {arguments.seed}", flush=True)
    began = time.monotonic()
    evidence = run(arguments.seed, arguments.faults, arguments.only, arguments.edges)
    print(f"{sum(evidence.faults.values())} faults in {time.monotonic() - began:.0f} s")
    for name, count in (evidence.faults | tally(evidence)).items():
        print(f"{count:8} {name}")
    for kind, seconds in sorted(evidence.takeover_seconds().items()):
        times = f"median {statistics.median(seconds):.3f} s, longest {max(seconds):.3f} s"
        print(f"{len(seconds):8} takeovers, {kind}: {times}")
    breaches = check(evidence)
    for rule in RULES:
        found = breaches.get(rule.__name__, [])
        print(f"FAIL {rule.__name__}: {len(found)}" if found else f"ok   {rule.__name__}", *found[:5], sep="\n     ")
    if breaches:
        with tempfile.NamedTemporaryFile(prefix="waystone-faults-", suffix=".pickle", delete=False) as file:
            pickle.dump(evidence, file)
        print(f"the evidence is in {file.name}")
    return 1 if breaches else 0


sys.exit(main())
