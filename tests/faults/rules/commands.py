"""Commands and actions take effect exactly once."""

import bisect
import collections

from ..evidence import Breaches, Evidence, Row, grouped
from ..layout import BODIES_WORLD, EXIT_WORLD, INSTANCES, QUARRY
from .positions import ARRIVAL


def each_command_ends_once(evidence: Evidence) -> Breaches:
    orders = {order["command_id"]: order for order in evidence["orders"]}
    done = collections.Counter(event["data"]["command_id"] for event in evidence.events_of("command_done"))
    for command_id in sorted({*orders, *done, *evidence.confirmed_commands}):
        if command_id not in orders or done[command_id] != 1:
            yield f"command {command_id} ({orders.get(command_id, 'not stored')}) ended {done[command_id]} times"


def outcome(order: Row) -> str:
    return str(order["end"]["data"]["outcome"])


def may_be_taken(world: str, tile: list[int]) -> bool:
    """By a rock or a body, so that a character is put on the closest free tile instead."""
    return world == BODIES_WORLD or tuple(tile) in QUARRY


def each_teleport_lands_once(evidence: Evidence) -> Breaches:
    """Each landing in the history has its own cause: a command, a portal, a removal or a tile that was taken."""
    endings = evidence.endings()
    ended = [order | {"end": endings.get(order["command_id"])} for order in evidence["orders"]]
    teleports = grouped((order for order in ended if order["kind"] == "teleport" and order["end"]), "character_id")
    portals = grouped(evidence.events_of("portal_used"), "character_id")
    removals = [event["time"] for event in evidence.events_of("world_removed")]
    for who, track in grouped(evidence["steps"], "character_id").items():
        reached = [order | {"tick": order["end"]["tick"]} for order in teleports[who] if outcome(order) == "reached"]
        turned_back = [
            order for order in teleports[who] if outcome(order) == "not_found" and order["world"] in INSTANCES
        ]
        if len(reached) + len(turned_back) != len(teleports[who]):
            yield f"some teleports of {who} were neither made nor overtaken by a removal"
        ordered = grouped(reached, "world", "tick")
        landed = grouped((step for step in track if step["kind"] == "teleport"), "world", "tick")
        fewest = most = 0  # Of its arrivals from other worlds, those that no command explains.
        for key in {*ordered, *landed}:
            orders, landings = ordered[key], landed[key]
            jumps = [step for step in landings if step["previous"] != ARRIVAL]
            unforced = sum(not may_be_taken(step["world"], step["previous"]) for step in jumps)
            exact = collections.Counter(tuple(o["tile"]) for o in orders if not may_be_taken(o["world"], o["tile"]))
            if not unforced <= len(orders) <= len(landings) or exact - collections.Counter(
                tuple(s["tile"]) for s in landings
            ):
                yield f"{who} landed as {landings} for the commands {orders}"
            arrivals = len(landings) - len(jumps)
            fewest += max(0, arrivals - (len(orders) - unforced))
            most += arrivals - max(0, len(orders) - len(jumps))
        exits = sum(
            (step["world"], step["previous"]) == (EXIT_WORLD, ARRIVAL)
            and bisect.bisect(removals, last["time"]) < bisect.bisect(removals, step["time"])
            for last, step in zip(track, track[1:])
        )
        if most < len(portals[who]) or fewest > len(portals[who]) + exits + len(turned_back):
            yield f"{who} arrived {fewest} to {most} times, by {len(portals[who])} portals and up to {exits} removals"


def each_action_is_applied_once(evidence: Evidence) -> Breaches:
    done = collections.Counter(
        (event["character_id"], event["data"]["data"]["number"]) for event in evidence.events_of("action")
    )
    confirmed = {(each.character_id, number) for each in evidence.histories for number in each.confirmed_actions}
    for action in sorted({*done, *confirmed}):
        if done[action] != 1:
            yield f"the action {action} has {done[action]} events"


RULES = each_command_ends_once, each_teleport_lands_once, each_action_is_applied_once
