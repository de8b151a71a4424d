"""Handlers and timers take effect exactly once, and a client learns what became of its actions."""

import collections

from ..evidence import Breaches, Evidence, Row, grouped, messages_of, views_of
from ..layout import INSTANCES, PLAYERS, SHOP_GOODS, START_GOLD
from .worlds import was_removed

# A handler that keeps meeting a held lock or a lost connection is given up, as is one that a frozen machine delays.
FAILURES_OF_FAULTS = ("40", "55P03", "57", "08")


def handled_actions(evidence: Evidence) -> list[Row]:
    return [event for event in evidence.events_of("action") if event["data"]["name"] != "count"]


def gold_and_goods_add_up(evidence: Evidence) -> Breaches:
    found = sum(pickup["character_id"] is not None for pickup in evidence["pickups"])
    for thing, wanted in ("gold", START_GOLD * len(PLAYERS) + found), ("goods", SHOP_GOODS):
        if (total := sum(row[thing] for row in evidence["purses"] + evidence["shop"])) != wanted:
            yield f"there are {total} {thing}, not {wanted}"


def each_handler_runs_once_and_in_order(evidence: Evidence) -> Breaches:
    results, deals, rings, failures = (
        grouped(evidence[table], "event_id") for table in ("results", "deals", "rings", "handler_failures")
    )
    for event in handled_actions(evidence):
        payloads = [result["payload"] for result in results[event["event_id"]]]
        purses = [deal["purse"] for deal in deals[event["event_id"]]]
        if len(payloads) != 1 or purses != [payload["result"] for payload in payloads if "result" in payload]:
            yield f"{event} has the results {payloads} and the deals {purses}"
    for event in evidence.events_of("timer"):
        ends = rings[event["event_id"]] + [row for row in failures[event["event_id"]] if row["handler"] == "ring"]
        if len(ends) != 1:
            yield f"{event} was handled {len(ends)} times"
    for failure in evidence["handler_failures"]:
        is_gone = failure["world"] in INSTANCES and failure["sqlstate"] == "P0002"
        if not (failure["handler"] == "steal" or is_gone or failure["sqlstate"].startswith(FAILURES_OF_FAULTS)):
            yield f"no fault explains {failure}"
    worlds = {event["event_id"]: event["world"] for event in handled_actions(evidence)}
    latest: dict[str, int] = {}
    for event_id in (deal["event_id"] for deal in evidence["deals"] if deal["event_id"] in worlds):
        if event_id < latest.get(worlds[event_id], 0):
            yield f"event {event_id} was handled after event {latest[worlds[event_id]]} of the same world"
        latest[worlds[event_id]] = event_id


def each_result_reaches_its_client(evidence: Evidence) -> Breaches:
    """And no other client, and no earlier than the private state that its handler set."""
    results = grouped(evidence["results"], "event_id")
    actions = grouped(handled_actions(evidence), "character_id")
    for history in evidence.histories:
        who = history.character_id
        owed = {row["payload"]["sequence"]: row["payload"] for e in actions[who] for row in results[e["event_id"]]}
        told = [message["payload"] for _, message in messages_of(history) if message["type"] == "action_result"]
        yield from (f"{who} was wrongly told {result}" for result in told if owed.get(result["sequence"]) != result)
        for sequence in sorted(owed.keys() - {result["sequence"] for result in told}):
            yield f"{who} was never told {owed[sequence]}"
        for view in views_of(history):
            for result in view.results.values():
                if "result" in result and result["result"]["version"] > view.private_state["purse"]["version"]:
                    yield f"{who} was told {result} while it held {view.private_state}"
            view.results.clear()


def a_cooldown_outlasts_every_fault(evidence: Evidence) -> Breaches:
    dealt = {deal["event_id"] for deal in evidence["deals"]}
    begged = [event for event in handled_actions(evidence) if event["data"]["name"] == "beg"]
    for who, count in collections.Counter(e["character_id"] for e in begged if e["event_id"] in dealt).items():
        if count > 1:
            yield f"{who} begged {count} times"


def each_timer_fires_once(evidence: Evidence) -> Breaches:
    """Unless it was cancelled or its world was removed; and never early, nor in a later world of that name."""
    fired = grouped((e | {"alarm_no": int(e["data"]["timer_id"])} for e in evidence.events_of("timer")), "alarm_no")
    for alarm in evidence["alarms"]:
        events, world = fired.pop(alarm["alarm_no"], []), alarm["world"]
        if len(events) != (not alarm["cancelled"]) and (events or not was_removed(evidence, world, alarm["set_at"])):
            yield f"{alarm} fired {len(events)} times"
        for event in events:
            if event["time"] < alarm["due_at"] or was_removed(evidence, world, alarm["set_at"], event["time"]):
                yield f"{alarm} fired as {event}"
    yield from (f"no committed timer explains {events}" for events in fired.values())


RULES = (
    gold_and_goods_add_up,
    each_handler_runs_once_and_in_order,
    each_result_reaches_its_client,
    a_cooldown_outlasts_every_fault,
    each_timer_fires_once,
)
