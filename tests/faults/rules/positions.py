"""Every position that was told is in the history, and the history is a walk."""

import bisect
from operator import itemgetter
from typing import Iterator

from harness import Json

from ..evidence import Breaches, Evidence, Row, grouped
from ..layout import CROWD_SIZE, LANE_TILES, PORTAL_EXITS, RUNNER, world_of

ARRIVAL = [None, None]  # The previous tile of a spawn, and of an arrival from another world.


def tile_of(payload: Json, prefix: str = "") -> list[int]:
    return [payload[f"{prefix}world_tile_x"], payload[f"{prefix}world_tile_y"]]


def is_step(message: Json) -> bool:
    payload = message["payload"]
    moved = message["type"] == "movement_applied" and "reply_to" not in message
    return moved and tile_of(payload) != tile_of(payload, "previous_")


def positions_in(message: Json) -> Iterator[tuple[str, str, int | None, list[int]]]:
    """A character, its world, the tick if the message has one, and its tile."""
    kind, payload = message["type"], message["payload"]
    if kind == "world_snapshot":
        for character in (character for entry in payload["maps"] for character in entry["characters"]):
            yield character["character_id"], payload["world"], payload["tick"], tile_of(character)
    elif kind in ("movement_applied", "character_entered"):
        yield payload["character_id"], world_of(payload), payload.get("tick"), tile_of(payload)


def destinations(evidence: Evidence) -> set[tuple[str, str, tuple[int, ...]]]:
    """Where changes of world put rows. The arrival may then land elsewhere, or be overtaken by a removal."""
    teleports = (order for order in evidence["orders"] if order["kind"] == "teleport")
    return {(order["character_id"], order["world"], tuple(order["tile"])) for order in teleports} | {
        (event["character_id"], event["data"]["to_world"], PORTAL_EXITS[event["data"]["portal"]])
        for event in evidence.events_of("portal_used")
    }


def nothing_told_is_missing(evidence: Evidence) -> Breaches:
    """Only an answer may be read from the row of a character who has not arrived yet."""
    on_the_way = destinations(evidence)
    tracks = grouped(evidence["steps"], "character_id", "world")
    tiles = {key: {tuple(step["tile"]) for step in steps} for key, steps in tracks.items()}
    for _, message in evidence.told():
        for character_id, world, tick, tile in positions_in(message):
            if tick is None:
                stored = tuple(tile) in tiles.get((character_id, world), ())
            else:
                stored = tile in [step["tile"] for step in explaining(message, tracks[character_id, world], tick)]
            if not stored and not ("reply_to" in message and (character_id, world, tuple(tile)) in on_the_way):
                yield f"{message['type']} put {character_id} on {tile} in {world} at tick {tick}; steps do not"


def explaining(message: Json, track: list[Row], tick: int) -> list[Row]:
    """The steps that a message of this tick may speak of."""
    first = bisect.bisect_left(track, tick, key=itemgetter("tick"))
    end = bisect.bisect_right(track, tick, key=itemgetter("tick"))
    if is_step(message):
        return track[first:end]
    walked = [step for step in track[first:end] if step["kind"] == "step"]
    if "reply_to" in message:  # A newcomer's comes from its row, which may be a commit ahead of the tick named.
        end += sum(step["tick"] == track[end]["tick"] for step in track[end : end + 8])
    elif message["type"] == "world_snapshot" and walked:  # Later commits of the tick may have placed it since.
        return track[track.index(walked[-1], first) : end]
    return track[max(first - 1, 0) : end]


def no_step_is_doubled_or_jumps(evidence: Evidence) -> Breaches:
    for track in grouped(evidence["steps"], "character_id").values():
        for last, step in zip(track, track[1:]):
            if step["previous"] not in (ARRIVAL, last["tile"]):
                yield f"{step} does not start where {last} ended"
            if step["kind"] == "step" and sum(abs(a - b) for a, b in zip(step["tile"], last["tile"])) != 1:
                yield f"{step} is not one tile from {last}"
    for key, steps in grouped(evidence["steps"], "character_id", "world", "tick").items():
        if sum(step["kind"] == "step" for step in steps) > (2 if key[0] == RUNNER else 1):
            yield f"{key} has too many steps"


def heavy_ticks_keep_rows_and_history_together(evidence: Evidence) -> Breaches:
    """A marcher whose row fell behind would take a step twice."""
    for marchers in evidence["marchers"]:
        walked = range(LANE_TILES + 1, marchers["y"] + 1)
        if (marchers["steps"], marchers["sum_y"]) != (len(walked), sum(walked)):
            yield f"the steps of {marchers} do not lead to their row"
    if (count := sum(marchers["count"] for marchers in evidence["marchers"])) != CROWD_SIZE:
        yield f"the crowd has {count} marchers"


RULES = nothing_told_is_missing, no_step_is_doubled_or_jumps, heavy_ticks_keep_rows_and_history_together
