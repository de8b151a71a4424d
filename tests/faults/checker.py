"""Holds what clients were told against what the database has. A rule yields each breach that it finds."""

import bisect
import collections
from operator import itemgetter
from typing import Iterator

from harness import Gap, Json, Model

from .evidence import Evidence, Row, messages_of

Breaches = Iterator[str]
ARRIVAL = [None, None]  # The previous tile of a spawn, and of an arrival from another world.


def tile_of(payload: Json, prefix: str = "") -> list[int]:
    return [payload[f"{prefix}world_tile_x"], payload[f"{prefix}world_tile_y"]]


def world_of(payload: Json) -> str:
    return str(payload["map_id"].partition("@")[0])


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


def nothing_told_is_missing(evidence: Evidence) -> Breaches:
    tracks = evidence.steps_by("character_id", "world")
    tiles = {key: {tuple(step["tile"]) for step in steps} for key, steps in tracks.items()}
    for _, message in evidence.told():
        for character_id, world, tick, tile in positions_in(message):
            if tick is None:
                stored = tuple(tile) in tiles.get((character_id, world), ())
            else:
                stored = tile in [step["tile"] for step in explaining(message, tracks[character_id, world], tick)]
            if not stored:
                yield f"{message['type']} put {character_id} on {tile} in {world} at tick {tick}; steps do not"


def explaining(message: Json, track: list[Row], tick: int) -> list[Row]:
    """The steps that a message of this tick may speak of."""
    first = bisect.bisect_left(track, tick, key=itemgetter("tick"))
    end = bisect.bisect_right(track, tick, key=itemgetter("tick"))
    last = track[max(end - 1, 0) : end]
    if is_step(message):
        return track[first:end]
    if message["type"] == "world_snapshot":
        return last
    if "reply_to" in message:  # A newcomer's comes from its row, which may be a commit ahead of the tick named.
        return last + [step for step in track[end : end + 8] if step["tick"] == track[end]["tick"]]
    return track[max(first - 1, 0) : end]


def no_step_is_doubled_or_jumps(evidence: Evidence) -> Breaches:
    for track in evidence.steps_by("character_id").values():
        for last, step in zip(track, track[1:]):
            if step["previous"] not in (ARRIVAL, last["tile"]):
                yield f"{step} does not start where {last} ended"
            if step["kind"] == "step" and sum(abs(a - b) for a, b in zip(step["tile"], last["tile"])) != 1:
                yield f"{step} is not one tile from {last}"
    for key, steps in evidence.steps_by("character_id", "world", "tick").items():
        if sum(step["kind"] == "step" for step in steps) > 1:
            yield f"{key} has several steps"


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
            state = sorted((character["character_id"], tile_of(character)) for character in entry["characters"])
            yield ("the state at", entry["map_id"], entry["map_revision"]), state
    elif "map_revision" in payload and "reply_to" not in message and kind != "map_entered":
        fields = "character_id", "npc_id", "world_tile_x", "world_tile_y", "tick", "to_map_id"
        yield ("the change", payload["map_id"], payload["map_revision"]), (kind, *map(payload.get, fields))


def no_revision_means_two_things(evidence: Evidence) -> Breaches:
    known: dict[object, object] = {}
    for _, message in evidence.told():
        for revision, meaning in meanings_in(message):
            if known.setdefault(revision, meaning) != meaning:
                yield f"{revision} was {known[revision]} and {meaning}"


def each_command_is_applied_once(evidence: Evidence) -> Breaches:
    orders = {order["command_id"]: order for order in evidence.orders}
    done = collections.Counter(event["data"]["command_id"] for event in evidence.events_of("command_done"))
    for command_id in sorted({*orders, *done, *evidence.confirmed_commands}):
        if command_id not in orders or done[command_id] != 1:
            yield f"command {command_id} ({orders.get(command_id, 'not stored')}) ended {done[command_id]} times"
    # By their effects too: each teleport in the history is one command's, or one portal's.
    ordered = [order for order in evidence.orders if order["kind"] == "teleport"]
    landings = [step for step in evidence.steps if step["kind"] == "teleport"]
    wanted, landed = (
        collections.Counter((row["character_id"], row["world"], *row["tile"]) for row in rows)
        for rows in (ordered, landings)
    )
    for landing in wanted - landed:
        yield f"the teleport {landing} had no effect"
    portals = len(evidence.events_of("portal_used"))
    if len(landings) != len(ordered) + portals:
        yield f"{len(landings)} teleports for {len(ordered)} commands and {portals} portals"


def each_action_is_applied_once(evidence: Evidence) -> Breaches:
    done = collections.Counter(
        (event["character_id"], event["data"]["data"]["number"]) for event in evidence.events_of("action")
    )
    confirmed = {(each.character_id, number) for each in evidence.histories for number in each.confirmed_actions}
    for action in sorted({*done, *confirmed}):
        if done[action] != 1:
            yield f"the action {action} has {done[action]} events"


def no_world_had_two_owners(evidence: Evidence) -> Breaches:
    latest: dict[str, Row] = {}
    for commit in evidence.commits:
        last = latest.get(commit["world"])
        if last and not (commit["tick"] > last["tick"] and commit["epoch"] >= last["epoch"]):
            yield f"{commit} came after {last}"
        if last and commit["epoch"] == last["epoch"] and commit["url"] != last["url"]:
            yield f"{commit} shares its epoch with {last}"
        latest[commit["world"]] = commit
    committers = {(commit["world"], commit["tick"]): commit["url"] for commit in evidence.commits}
    for url, message in evidence.told():
        for _, world, tick, _ in positions_in(message):
            if tick is not None and committers.get((world, tick)) != url:
                yield f"{url} spoke for tick {tick} of {world}, which {committers.get((world, tick))} committed"


def each_character_is_in_one_world(evidence: Evidence) -> Breaches:
    tracks = evidence.steps_by("character_id")
    for row in evidence.characters:
        track = tracks[(row["character_id"],)]
        for last, step in zip(track, track[1:]):
            if (step["world"] != last["world"]) != (step["previous"] == ARRIVAL):
                yield f"{step} follows {last}"
        if (row["world"], row["tile"]) != (track[-1]["world"], track[-1]["tile"]):
            yield f"the row {row} is not at its last step, {track[-1]}"
    present_in: dict[str, str | None] = {}
    for event in evidence.events:
        if event["type"] in ("present", "left"):
            before, after = (None, event["world"]) if event["type"] == "present" else (event["world"], None)
            if present_in.get(event["character_id"]) != before:
                yield f"{event} while present in {present_in.get(event['character_id'])}"
            present_in[event["character_id"]] = after


def no_server_cries_loss(evidence: Evidence) -> Breaches:
    yield from (line for line in evidence.server_log.splitlines() if "LOST COMMITS" in line)


def tally(evidence: Evidence) -> dict[str, int]:
    owners = {(commit["world"], commit["epoch"]): commit["url"] for commit in evidence.commits}
    in_turn = sorted(owners.items())
    return {
        "steps stored": len(evidence.steps),
        "steps told": sum(is_step(message) for _, message in evidence.told()),
        "snapshots": sum(message["type"] == "world_snapshot" for _, message in evidence.told()),
        "changes of world": sum(step["kind"] == "teleport" and step["previous"] == ARRIVAL for step in evidence.steps),
        "portals used": len(evidence.events_of("portal_used")),
        "commands": len(evidence.orders),
        "actions": sum(len(history.confirmed_actions) for history in evidence.histories),
        "changes of owner": sum(a[0][0] == b[0][0] and a[1] != b[1] for a, b in zip(in_turn, in_turn[1:])),
    }


def enough_happened(evidence: Evidence) -> Breaches:
    """A run in which the worlds stood still would pass every other rule."""
    faults = sum(evidence.faults.values())
    least_per_fault = {"steps stored": 2, "steps told": 2, "commands": 0.5, "actions": 0.2}
    for name, count in tally(evidence).items():
        if count < max(faults * least_per_fault.get(name, 0.03), 1):
            yield f"only {count} {name} in {faults} faults"
    yield from (f"no fault of the kind {kind!r} struck" for kind, count in evidence.faults.items() if not count)


RULES = (
    nothing_told_is_missing,
    no_step_is_doubled_or_jumps,
    no_client_sees_a_gap_or_goes_back,
    no_revision_means_two_things,
    each_command_is_applied_once,
    each_action_is_applied_once,
    no_world_had_two_owners,
    each_character_is_in_one_world,
    no_server_cries_loss,
    enough_happened,
)


def check(evidence: Evidence) -> dict[str, list[str]]:
    """The breaches of each rule that has any."""
    return {rule.__name__: breaches for rule in RULES if (breaches := list(rule(evidence)))}
