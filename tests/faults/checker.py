"""Holds what clients were told against what the database has. A rule yields each breach that it finds."""

from .evidence import Evidence
from .rules import commands, coverage, handlers, ownership, positions, revisions, scenery, secrets, worlds

RULES = [
    rule
    for subject in (positions, revisions, commands, ownership, worlds, handlers, secrets, scenery, coverage)
    for rule in subject.RULES
]


def check(evidence: Evidence) -> dict[str, list[str]]:
    """The breaches of each rule that has any."""
    return {rule.__name__: breaches for rule in RULES if (breaches := list(rule(evidence)))}
