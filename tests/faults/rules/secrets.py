"""Private state and hidden characters stay with their own clients."""

import bisect
from operator import itemgetter

from ..evidence import Breaches, Evidence, grouped, messages_of, views_of
from ..layout import BLINKER, GHOST, PLAYERS
from .positions import positions_in


def private_state_is_its_owners_and_current(evidence: Evidence) -> Breaches:
    """A client holds only its own committed purses, never an older one than before, and the last one in the end."""
    committed = {(deal["purse"]["owner"], deal["purse"]["version"]): deal["purse"] for deal in evidence["deals"]}
    stored = {row["character_id"]: row["value"] for row in evidence["private_states"]}
    if stored != {purse["owner"]: purse for purse in evidence["purses"]}:
        yield f"the private states {stored} are not the purses {evidence['purses']}"
    for history in evidence.histories:
        who, held = history.character_id, {"version": 0}
        for url, batch in history.batches:
            if batch.count('"owner": ') != batch.count(f'"owner": "{who}"'):
                yield f"{url} sent {who} another's purse in {batch}"
        if who not in PLAYERS:
            continue
        for view in views_of(history):
            purse = view.private_state.get("purse")
            if not purse or purse != committed.get((who, purse["version"])) or purse["version"] < held["version"]:
                yield f"{who} held {held}, and then {purse}"
            held = purse or held
        if held != stored[who]:
            yield f"{who} was left with {held}, not {stored[who]}"


def ticks_spent_hidden(evidence: Evidence) -> set[tuple[str, int]]:
    """Those ticks, of any world, whose every commit was made while the blinker was hidden."""
    endings = evidence.endings()
    orders = [order for order in evidence["orders"] if order["character_id"] == BLINKER]
    turns = sorted(
        (end["time"], end["event_id"], order["kind"], end["world"], end["tick"])
        for order in orders
        if order["kind"] in ("hide", "show") and (end := endings.get(order["command_id"]))
    )
    hidden = set()
    for key, commits in grouped(evidence["commits"], "world", "tick").items():
        first, last = (bisect.bisect(turns, commits[end]["time"], key=itemgetter(0)) for end in (0, -1))
        if first and all(turn[2] == "hide" for turn in turns[first - 1 : last]):
            hidden.add(key)
    return hidden - {turn[3:] for turn in turns}


def no_hidden_character_is_shown(evidence: Evidence) -> Breaches:
    hidden = ticks_spent_hidden(evidence)
    for history in evidence.histories:
        who = history.character_id
        if who != GHOST:
            yield from (f"{url} sent {who} {batch}" for url, batch in history.batches if GHOST in batch)
        for url, message in messages_of(history) if who != BLINKER else ():
            if any(name == BLINKER and (world, tick) in hidden for name, world, tick, _ in positions_in(message)):
                yield f"{url} sent {who} {message}"


RULES = private_state_is_its_owners_and_current, no_hidden_character_is_shown
