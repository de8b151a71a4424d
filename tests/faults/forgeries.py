"""Ways to falsify the evidence of a good run. Each must make its rule fail, or that rule would prove nothing.

They use only what every run has, or else they add what they need.
"""

import json
from datetime import timedelta
from typing import Callable

from harness import Json

from .evidence import Breaches, Evidence, Row, messages_of, views_of
from .layout import BLINKER, BODIES_WORLD, GHOST, world_of
from .rules import commands, coverage, handlers, ownership, positions, revisions, scenery, secrets, worlds

Forgery = Callable[[Evidence], object]
SECOND = timedelta(seconds=1)


def first(rows: list[Row], **fields: object) -> Row:
    return next(row for row in rows if fields.items() <= row.items())


def double(table: str, **fields: object) -> Forgery:
    def forge(evidence: Evidence) -> None:
        row = first(evidence[table], **fields)
        evidence[table].insert(evidence[table].index(row), row)

    return forge


def drop(table: str, **fields: object) -> Forgery:
    return lambda evidence: evidence[table].remove(first(evidence[table], **fields))


def alter(table: str, **changes: object) -> Forgery:
    return lambda evidence: evidence[table][0].update(changes)


def add(table: str, **row: object) -> Forgery:
    return lambda evidence: evidence[table].append(row)


def tell(evidence: Evidence, kind: str, payload: Json, url: str = "") -> None:
    """To the first player, after all else."""
    batches = evidence.histories[0].batches
    batches.append((url or batches[0][0], json.dumps([{"type": kind, "payload": payload}])))


def told(kind: str, payload: Json) -> Forgery:
    return lambda evidence: tell(evidence, kind, payload)


def first_step(evidence: Evidence) -> Json:
    steps = (message["payload"] for _, message in evidence.told() if positions.is_step(message))
    return next(step for step in steps if not step.get("teleported") and not step.get("hidden"))


def forget_a_told_step(evidence: Evidence) -> None:
    step = first_step(evidence)
    key = step["character_id"], world_of(step), step["tick"]
    evidence["steps"][:] = [row for row in evidence["steps"] if (row["character_id"], row["world"], row["tick"]) != key]


def replay_the_first_batches(evidence: Evidence) -> None:
    evidence.histories[0].batches *= 2


def stop_listening_at_once(evidence: Evidence) -> None:
    for history in evidence.histories:
        del history.batches[1:]


def lose_every_teleport(evidence: Evidence) -> None:
    evidence["steps"][:] = [step for step in evidence["steps"] if step["kind"] != "teleport"]


def double_every_arrival(evidence: Evidence) -> None:
    arrivals = [
        step for step in evidence["steps"] if (step["kind"], step["previous"]) == ("teleport", positions.ARRIVAL)
    ]
    evidence["steps"].extend(arrivals)


def speak_for_another_server(evidence: Evidence) -> None:
    evidence.has_bus = False
    tell(evidence, "movement_applied", first_step(evidence), "another server")


def play_before_the_creation(evidence: Evidence) -> None:
    creation = evidence["creations"][0]
    evidence["commits"].append({"world": creation["world"], "time": creation["created_at"] - SECOND})


def tell_a_result_early(evidence: Evidence) -> None:
    """It is stored as it is told, so only its time is wrong."""
    payload = {"sequence": -1, "name": "buy", "result": {"version": 10**9}}
    action = {"event_id": -1, "type": "action", "character_id": evidence.histories[0].character_id, "data": payload}
    evidence["events"].append(action)
    evidence["results"].append({"event_id": -1, "payload": payload})
    tell(evidence, "action_result", payload)


def deal_out_of_order(evidence: Evidence) -> None:
    for event_id in 10**9 + 1, 10**9:
        evidence["events"].append({"event_id": event_id, "type": "action", "world": "north", "data": {"name": "buy"}})
        evidence["results"].append({"event_id": event_id, "payload": {"result": {}}})
        evidence["deals"].append({"event_id": event_id, "purse": {}})


def deal_twice(evidence: Evidence) -> None:
    event_id = evidence["results"][0]["event_id"]
    evidence["deals"].extend(2 * [{"event_id": event_id, "purse": {}}])


def beg_twice(evidence: Evidence) -> None:
    for event_id in -1, -2:
        evidence["events"].append(
            {"event_id": event_id, "type": "action", "character_id": "ada", "data": {"name": "beg"}}
        )
        evidence["deals"].append({"event_id": event_id})


def change_every_alarm(**changes: object) -> Forgery:
    return lambda evidence: [alarm.update(changes) for alarm in evidence["alarms"]]


def fire_every_timer_early(evidence: Evidence) -> None:
    for alarm in evidence["alarms"]:
        alarm["due_at"] += 3600 * SECOND


def show_the_blinker_while_hidden(evidence: Evidence) -> None:
    step = first_step(evidence)
    evidence["orders"][:] = [{"command_id": -1, "kind": "hide", "character_id": BLINKER}]
    hiding = {"event_id": -1, "world": "", "time": evidence["commits"][0]["time"] - SECOND, "data": {"command_id": -1}}
    evidence["events"].append(evidence.events_of("command_done")[0] | hiding)
    tell(evidence, "movement_applied", step | {"character_id": BLINKER})


def retell_a_snapshot(evidence: Evidence, change: Callable[[Json], object]) -> None:
    snapshot = next(message["payload"] for _, message in messages_of(evidence.histories[0]))
    change(snapshot)
    tell(evidence, "world_snapshot", snapshot)


def put_everyone_on_a_rock(snapshot: Json) -> None:
    for entry in snapshot["maps"]:
        entry["tiles"] = [[character["tile_x"], character["tile_y"], "rock"] for character in entry["characters"]]


def give_everyone_a_twin(snapshot: Json) -> None:
    snapshot["world"] = BODIES_WORLD
    for entry in snapshot["maps"]:
        entry["characters"] += [character | {"character_id": "twin"} for character in entry["characters"]]


def tell_half_a_transaction(evidence: Evidence) -> None:
    *_, view = views_of(evidence.histories[0])
    map_id, held = next(iter(view.maps.items()))
    tell(
        evidence,
        "tiles_changed",
        {"map_id": map_id, "map_revision": held["map_revision"] + 1, "tiles": [[0, 0, "rock"]]},
    )


def take_a_coin_twice(evidence: Evidence) -> None:
    evidence["coins"].append({"prop_id": "forged"})
    evidence["pickups"].extend(2 * [{"prop_id": "forged"}])


FORGERIES: dict[Callable[[Evidence], Breaches], list[Forgery]] = {
    positions.nothing_told_is_missing: [forget_a_told_step],
    positions.no_step_is_doubled_or_jumps: [double("steps", kind="step")],
    positions.heavy_ticks_keep_rows_and_history_together: [
        alter("marchers", steps=10**6),
        alter("marchers", count=0),
    ],
    revisions.no_client_sees_a_gap_or_goes_back: [replay_the_first_batches],
    revisions.no_revision_means_two_things: [
        lambda evidence: tell(evidence, "movement_applied", first_step(evidence) | {"world_tile_x": -1})
    ],
    commands.each_command_ends_once: [
        double("events", type="command_done"),
        lambda evidence: evidence.confirmed_commands.append(-1),
    ],
    commands.each_teleport_lands_once: [lose_every_teleport, double_every_arrival],
    commands.each_action_is_applied_once: [double("events", type="action")],
    ownership.no_world_had_two_owners: [double("commits"), alter("commits", epoch=10**9)],
    ownership.no_server_tells_of_an_uncommitted_tick: [
        speak_for_another_server,
        lambda evidence: tell(evidence, "movement_applied", first_step(evidence) | {"tick": -1}),
    ],
    ownership.no_server_cries_loss: [lambda evidence: setattr(evidence, "server_log", "THE DATABASE HAS LOST COMMITS")],
    worlds.each_character_is_in_one_world: [
        double("events", type="present"),
        double("steps", kind="spawn"),
        alter("characters", world="atlantis"),
    ],
    worlds.nobody_is_lost: [drop("characters", character_id="ada"), alter("characters", world="atlantis")],
    worlds.a_removed_world_is_gone_once_and_wholly: [
        double("creations"),
        alter("creations", leftovers=1),
        play_before_the_creation,
    ],
    handlers.gold_and_goods_add_up: [alter("shop", gold=10**6), alter("purses", goods=-1)],
    handlers.each_handler_runs_once_and_in_order: [
        double("results"),
        double("rings"),
        deal_twice,
        deal_out_of_order,
        add("handler_failures", event_id=-1, world="north", handler="buy", sqlstate="XX000"),
    ],
    handlers.each_result_reaches_its_client: [
        stop_listening_at_once,
        told("action_result", {"sequence": -1}),
        tell_a_result_early,
    ],
    handlers.a_cooldown_outlasts_every_fault: [beg_twice],
    handlers.each_timer_fires_once: [
        double("events", type="timer"),
        change_every_alarm(cancelled=True),
        fire_every_timer_early,
        lambda evidence: evidence["alarms"].append(
            evidence["alarms"][0] | {"alarm_no": -1, "world": "north", "cancelled": False}
        ),
    ],
    secrets.private_state_is_its_owners_and_current: [
        told("private_state", {"key": "other", "value": {"owner": "bob"}}),
        told("private_state", {"key": "purse", "value": {"owner": "ada", "version": 10**9}}),
        stop_listening_at_once,
    ],
    secrets.no_hidden_character_is_shown: [told("chat", {"character_id": GHOST}), show_the_blinker_while_hidden],
    scenery.tiles_and_props_are_as_a_transaction_left_them: [
        tell_half_a_transaction,
        replay_the_first_batches,
        stop_listening_at_once,
    ],
    scenery.each_coin_is_taken_once: [take_a_coin_twice],
    scenery.nobody_stands_on_a_rock_or_a_body: [
        lambda evidence: retell_a_snapshot(evidence, put_everyone_on_a_rock),
        lambda evidence: retell_a_snapshot(evidence, give_everyone_a_twin),
    ],
    coverage.enough_happened: [lambda evidence: evidence.histories.clear()],
}
