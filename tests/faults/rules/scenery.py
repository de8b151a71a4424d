"""Clients hold the tiles and props that were committed, and bodies keep off rocks and off each other."""

import collections

from ..evidence import Breaches, Evidence, grouped, views_of
from ..layout import BLINKER, BODIES_WORLD, GHOST, PLAYERS
from .positions import tile_of
from .worlds import was_removed


def tiles_and_props_are_as_a_transaction_left_them(evidence: Evidence) -> Breaches:
    """After every batch. A client never goes back to an older scene, and a player ends with the newest."""
    scenes = {scene["scene_no"]: scene for scene in evidence["scenes"]}
    newest = {scene["world"]: number for number, scene in sorted(scenes.items())}
    for history in evidence.histories:
        who, world = history.character_id, ""
        seen: dict[str, int] = {}
        for view in views_of(history):
            world, props = str(view.world), view.props
            number = props.get("sign", {}).get("metadata", {}).get("scene_no", 0)
            rocks = sorted(list(tile) for tile, terrain in view.tiles.items() if terrain == "rock")
            held = world, rocks, {prop_id: tile_of(prop) for prop_id, prop in props.items()}
            scene = scenes.get(number)
            if not scene or held != (scene["world"], sorted(scene["rocks"]), scene["props"]):
                yield f"{who} held {held} for the scene {scene}"
            if number < seen.get(world, 0):
                yield f"{who} went back from scene {seen[world]} to {number}"
            seen[world] = number
        if who in PLAYERS and seen.get(world) != newest.get(world):
            yield f"{who} was left with scene {seen.get(world)} of {world}, not {newest.get(world)}"


def each_coin_is_taken_once(evidence: Evidence) -> Breaches:
    fates = grouped(evidence["pickups"] + evidence["props"], "prop_id")
    for coin in evidence["coins"]:
        found = fates[coin["prop_id"]]
        if len(found) != 1 and (found or not was_removed(evidence, coin["world"], coin["dropped_at"])):
            yield f"{coin} is in {found}"


def nobody_stands_on_a_rock_or_a_body(evidence: Evidence) -> Breaches:
    """A hidden character holds no tile, and may be shown on another's. An NPC goes back to its last save."""
    for history in evidence.histories:
        for view in views_of(history):
            tiles = {name: tuple(tile_of(character)) for name, character in view.characters.items()}
            rocks = {tile for tile, terrain in view.tiles.items() if terrain == "rock"}
            bodies = collections.Counter(tile for name, tile in tiles.items() if name not in (GHOST, BLINKER))
            if rocks & set(tiles.values()) or view.world == BODIES_WORLD and bodies.total() > len(bodies):
                yield f"{history.character_id} saw {tiles} among the rocks {sorted(rocks)} of {view.world}"


RULES = tiles_and_props_are_as_a_transaction_left_them, each_coin_is_taken_once, nobody_stands_on_a_rock_or_a_body
