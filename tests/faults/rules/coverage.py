"""A run in which nothing happened would pass every other rule."""

from ..evidence import Breaches, Evidence, grouped
from ..layout import INSTANCES, PLAYERS, world_of
from .positions import ARRIVAL, is_step
from .secrets import ticks_spent_hidden

LEAST_PER_FAULT = {"steps stored": 2, "steps told": 2, "commands": 0.3, "actions": 0.2, "timers fired": 0.1}
LEAST_OF_THE_REST = 0.01  # Rounded down, so a short run is not failed for missing something rare.


def tally(evidence: Evidence) -> dict[str, int]:
    steps_told = [message["payload"] for _, message in evidence.told() if is_step(message)]
    heavy = {(row["world"], row["tick"]) for row in evidence["heavy_ticks"]}
    outcomes = [event["data"]["outcome"] for event in evidence.events_of("command_done")]
    return {
        "steps stored": len(evidence["steps"]),
        "steps told": len(steps_told),
        "snapshots": sum(message["type"] == "world_snapshot" for _, message in evidence.told()),
        "changes of world": sum(
            step["kind"] == "teleport" and step["previous"] == ARRIVAL for step in evidence["steps"]
        ),
        "portals used": len(evidence.events_of("portal_used")),
        "commands": len(evidence["orders"]),
        "actions": sum(len(history.confirmed_actions) for history in evidence.histories),
        "changes of owner": sum(
            last["url"] != commit["url"]
            for commits in grouped(evidence["commits"], "world").values()
            for last, commit in zip(commits, commits[1:])
        ),
        "heavy ticks": len(heavy),
        "steps told of heavy ticks": sum((world_of(step), step["tick"]) in heavy for step in steps_told),
        "worlds removed": len(evidence.events_of("world_removed")),
        "commands overtaken by a removal": outcomes.count("not_found"),
        "portals into instances": sum(e["data"]["to_world"] in INSTANCES for e in evidence.events_of("portal_used")),
        "logins to instances": sum(history.character_id not in PLAYERS for history in evidence.histories),
        "deals": len(evidence["deals"]) - len(PLAYERS),
        "handlers undone": sum("error" in result["payload"] for result in evidence["results"]),
        "timers fired": len(evidence.events_of("timer")),
        "timers cancelled": sum(alarm["cancelled"] for alarm in evidence["alarms"]),
        "ticks with the blinker hidden": len(ticks_spent_hidden(evidence)),
        "changes of scene": len(evidence["scenes"]),
        "coins taken by players": sum(pickup["character_id"] is not None for pickup in evidence["pickups"]),
    }


def enough_happened(evidence: Evidence) -> Breaches:
    faults = sum(evidence.faults.values())
    for name, count in tally(evidence).items():
        if count < int(faults * LEAST_PER_FAULT.get(name, LEAST_OF_THE_REST)):
            yield f"only {count} {name} in {faults} faults"
    yield from (f"no fault of the kind {kind!r} struck" for kind, count in evidence.faults.items() if not count)


RULES = (enough_happened,)
