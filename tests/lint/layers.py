"""Checks that each folder of src/ includes only those that docs/architecture.md allows it."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# The store and the feed may use the simulation's values, but not a simulation.
SIM_TYPES = {
    f"sim/{name}.h"
    for name in (
        "committed_tick",
        "definitions",
        "gates",
        "input",
        "motion",
        "private_data",
        "profile",
        "rules",
        "tick",
    )
}
SOLE_USERS = {"sim/committed_tick_new.h": {"sim/committed_tick.c", "store/tick_commit.c"}}


def read_table(page: str) -> dict[str, set[str]]:
    """What each folder may include. It inherits what those folders may, and a row can name only earlier ones."""
    allowed: dict[str, set[str]] = {}
    section = page.split("## Folders")[1].split("\n## ")[0]
    for folder, others in re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", section, re.MULTILINE):
        allowed[folder] = {folder}
        for other, only_types in re.findall(r"`(\w+)`('s types)?", others):
            allowed[folder] |= (allowed[other] - {other}) | SIM_TYPES if only_types else allowed[other]
    return allowed


def faults(source: Path, allowed: dict[str, set[str]]) -> list[str]:
    found = []
    for path in sorted(source.glob("*/*.[ch]")):
        name, may = path.relative_to(source).as_posix(), allowed.get(path.parent.name, set())
        for header in re.findall(r'^#include "(\w+/[\w/]+\.h)"', path.read_text(), re.MULTILINE):
            if name not in SOLE_USERS[header] if header in SOLE_USERS else not {header, header.split("/")[0]} & may:
                found.append(f"src/{name} may not include {header}; see docs/architecture.md")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(ROOT / "src", read_table((ROOT / "docs" / "architecture.md").read_text()))) or 0)
