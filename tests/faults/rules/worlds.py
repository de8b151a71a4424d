"""Nobody is lost or doubled between worlds, nor when a world is removed and its name is used again."""

from datetime import datetime

from ..evidence import Breaches, Evidence, grouped
from ..layout import INSTANCES
from .positions import ARRIVAL


def each_character_is_in_one_world(evidence: Evidence) -> Breaches:
    tracks = grouped(evidence["steps"], "character_id")
    for row in evidence["characters"]:
        track = tracks[row["character_id"]]
        for last, step in zip(track, track[1:]):
            if step["kind"] == "spawn" or step["world"] != last["world"] and step["previous"] != ARRIVAL:
                yield f"{step} follows {last}"
        if (row["world"], row["tile"]) != (track[-1]["world"], track[-1]["tile"]):
            yield f"the row {row} is not at its last step, {track[-1]}"
    present_in: dict[str, str | None] = {}
    for event in evidence["events"]:
        if event["type"] in ("present", "left"):
            before, after = (None, event["world"]) if event["type"] == "present" else (event["world"], None)
            if present_in.get(event["character_id"]) != before:
                yield f"{event} while present in {present_in.get(event['character_id'])}"
            present_in[event["character_id"]] = after


def nobody_is_lost(evidence: Evidence) -> Breaches:
    worlds = {row["world"] for row in evidence["worlds"]}
    placed = {row["character_id"] for row in evidence["characters"] if row["world"] in worlds}
    known = {each.character_id for each in evidence.histories} | {row["character_id"] for row in evidence["characters"]}
    yield from (f"{character_id} is in no world" for character_id in sorted(known - placed))


def a_removed_world_is_gone_once_and_wholly(evidence: Evidence) -> Breaches:
    """A name's creations and removals alternate, and nothing happens in it between a removal and the next creation."""
    yield from (f"{creation} found things there" for creation in evidence["creations"] if creation["leftovers"])
    for world in INSTANCES:
        story = [(row["created_at"], "created") for row in evidence["creations"] if row["world"] == world]
        story += [(row["time"], "removed") for row in evidence.events_of("world_removed") if row["world"] == world]
        story += [(row["time"], "played") for row in evidence["steps"] + evidence["commits"] if row["world"] == world]
        exists = False
        for time, what in sorted(story):
            if exists == (what == "created"):
                yield f"{world} was {what} at {time}, when it {'already existed' if exists else 'did not exist'}"
            exists = exists if what == "played" else what == "created"
        if exists != ({"world": world} in evidence["worlds"]):
            yield f"{world} should {'' if exists else 'not '}exist in the end"
    endings = evidence.endings()
    removed = {(event["world"], event["tick"]) for event in evidence.events_of("world_removed")}
    for order in evidence["orders"]:
        if order["kind"] == "remove" and (end := endings.get(order["command_id"])):
            if end["data"]["outcome"] != "done" or (order["world"], end["tick"]) not in removed:
                yield f"the removal {order} ended in {end}"


def was_removed(evidence: Evidence, world: str, after: datetime, before: datetime | None = None) -> bool:
    removals = evidence.events_of("world_removed") if world in INSTANCES else []
    return any(row["world"] == world and after < row["time"] <= (before or row["time"]) for row in removals)


RULES = each_character_is_in_one_world, nobody_is_lost, a_removed_world_is_gone_once_and_wholly
