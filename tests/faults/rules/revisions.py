"""Each client can follow its messages, and all clients agree on what a revision means."""

import collections
from typing import Iterator

from harness import Gap, Json, Model

from ..evidence import Breaches, Evidence, messages_of
from .positions import is_step, tile_of


def no_client_sees_a_gap_or_goes_back(evidence: Evidence) -> Breaches:
    for history in evidence.histories:
        model, who = Model(), history.character_id
        highest: dict[str, int] = collections.defaultdict(int)
        for url, message in messages_of(history):
            payload = message["payload"]
            if is_step(message) and not payload.get("teleported") and payload["character_id"] == who:
                if model.tile_of(who) not in (tuple(tile_of(payload, "previous_")), tuple(tile_of(payload))):
                    yield f"{who} stood on {model.tile_of(who)}, and was told {payload}"
            try:
                model.apply(message)
            except (Gap, KeyError) as gap:
                yield f"{who} could not follow {message}: {gap!r}"
                break
            for map_id, held in model.maps.items():
                if held["map_revision"] < highest[map_id]:
                    yield f"{url} took {who} from revision {highest[map_id]} of {map_id} to {held['map_revision']}"
                highest[map_id] = held["map_revision"]


def meanings_in(message: Json) -> Iterator[tuple[tuple[object, ...], object]]:
    kind, payload = message["type"], message["payload"]
    if kind == "world_snapshot":
        for entry in payload["maps"]:
            shown = [character for character in entry["characters"] if not character.get("hidden")]
            state = sorted((character["character_id"], tile_of(character)) for character in shown)
            yield ("the state at", entry["map_id"], entry["map_revision"]), state
    elif (
        "map_revision" in payload and "reply_to" not in message and kind != "map_entered" and not payload.get("hidden")
    ):
        fields = "character_id", "npc_id", "prop_id", "tiles", "world_tile_x", "world_tile_y", "tick", "to_map_id"
        yield ("the change", payload["map_id"], payload["map_revision"]), (kind, *map(payload.get, fields))


def no_revision_means_two_things(evidence: Evidence) -> Breaches:
    known: dict[object, object] = {}
    for _, message in evidence.told():
        for revision, meaning in meanings_in(message):
            if known.setdefault(revision, meaning) != meaning:
                yield f"{revision} was {known[revision]} and {meaning}"


RULES = no_client_sees_a_gap_or_goes_back, no_revision_means_two_things
