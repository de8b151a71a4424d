"""movement_intent in a tile world."""

import itertools
import statistics

import pytest
from harness import field, wait_until

WALLED = """
    S...#..
    ....#..
    ..#.#..
"""


def is_unbroken(tiles):
    return all(abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1 for a, b in itertools.pairwise(tiles))


def test_walk_is_started_then_a_step_a_tick_then_reached(serve):
    server = serve(field(6), chunk_size=4)
    watcher, ada = server.join("watcher"), server.join("ada", (2, 0))
    answer = ada.send("movement_intent", sequence=1, target_tile_x=5.0, target_tile_y=0)
    assert (answer["type"], answer["reply_to"]) == ("movement_applied", 1)
    assert (answer["payload"]["movement_status"], answer["payload"]["world_tile_x"]) == ("started", 2)
    ada.walk_end()
    steps = ada.payloads("movement_applied")
    assert [step["movement_status"] for step in steps] == ["stepping", "stepping", "reached"]
    assert [step["tick"] - steps[0]["tick"] for step in steps] == [0, 1, 2]

    crossing = dict(character_id="ada", facing="east", movement_status="stepping")
    crossing |= dict(map_id="main@1,0", tile_x=0, tile_y=0, world_tile_x=4, world_tile_y=0)
    crossing |= dict(previous_map_id="main@0,0", previous_tile_x=3, previous_tile_y=0)
    crossing |= dict(previous_world_tile_x=3, previous_world_tile_y=0)
    crossing |= dict(tick=steps[1]["tick"], map_revision=steps[1]["map_revision"])
    private = dict(requested_tile_x=5, requested_tile_y=0, resolved_target_tile_x=5, resolved_target_tile_y=0)
    assert steps[1] == crossing | private
    assert watcher.expect("movement_applied", world_tile_x=4) == crossing


@pytest.mark.parametrize(
    "grid, track",
    [
        ("S..\n...\n...", [(0, 1), (0, 2), (1, 2), (2, 2)]),
        ("S..\n...\n#..", [(1, 0), (2, 0), (2, 1), (2, 2)]),
        ("S.#\n#..\n##.", [(1, 0), (1, 1), (2, 1), (2, 2)]),
    ],
    ids=["vertical_first", "horizontal_first", "search"],
)
def test_straight_lines_are_tried_before_the_search(serve, grid, track):
    ada = serve(grid, chunk_size=2).join("ada")
    ada.walk_to(2, 2)
    assert ada.track() == track


@pytest.mark.parametrize(
    "target, answer",
    [((0, 0), "reached"), ((2, 2), "blocked"), ((6, 0), "blocked"), ((-5, -5), "partial")],
    ids=["standing_on_it", "solid", "walled_off", "already_closest"],
)
def test_intent_that_needs_no_walk_is_only_answered(database, serve, target, answer):
    ada = serve(WALLED).join("ada")
    assert ada.intend(*target)["movement_status"] == answer
    assert ada.listen(0.2) == []
    assert database.tile_of("ada") == (0, 0)


@pytest.mark.parametrize(
    "target, nearest, end",
    [((1, 99), False, (1, 2)), ((10**9, 1), False, (3, 1)), ((6, 0), True, (3, 0)), ((2, 2), True, {(1, 2), (2, 1)})],
    ids=["clamped", "clamped_behind_a_wall", "walled_off", "shortest_walk_among_equals"],
)
def test_walk_to_the_closest_reachable_tile_ends_as_partial(serve, target, nearest, end):
    last = serve(WALLED).join("ada").walk_to(*target, nearest=nearest)
    tile = (last["world_tile_x"], last["world_tile_y"])
    assert last["movement_status"] == "partial" and (tile == end or tile in end)
    assert (last["requested_tile_x"], last["requested_tile_y"]) == target
    assert (last["resolved_target_tile_x"], last["resolved_target_tile_y"]) == tile


@pytest.mark.parametrize(
    "kind, payload, reason",
    [("movement_intent", {"target_tile_x": 500, "target_tile_y": 0}, "no_path"), ("stop", {}, "stopped")],
)
def test_walk_that_is_cut_short_ends_once_as_blocked(database, serve, kind, payload, reason):
    ada = serve(field(500) + "#").join("ada")
    ada.intend(499, 0)
    ada.expect("movement_applied")
    ada.send(kind, **payload)
    last = ada.walk_end()
    assert (last["movement_status"], last["reason"]) == ("blocked", reason)
    assert ada.listen(0.2) == []
    assert database.tile_of("ada") == (last["world_tile_x"], 0)


def test_intent_during_a_walk_keeps_the_next_step(serve):
    ada = serve(field(50), tick_ms=300).join("ada")
    ada.intend(49, 0)
    ada.expect("movement_applied")
    turned_at = ada.intend(0, 0)["world_tile_x"]
    assert ada.walk_end()["world_tile_x"] == 0
    assert is_unbroken(ada.track()) and max(ada.track()) >= (turned_at + 1, 0)


def test_no_rate_of_intents_gives_more_than_a_step_a_tick(database, serve):
    ada = serve(field(30, 30), messages_per_second=10000).join("ada")
    for turn in range(200):
        ada.intend(29, turn % 30)
    ada.intend(0, 29)
    ada.expect("movement_applied", movement_status="reached", world_tile_x=0)
    assert is_unbroken([(0, 0), *database.steps_of("ada")])
    assert database.value("SELECT count(*) = count(DISTINCT tick) FROM waystone.steps WHERE kind = 'step'")


def test_sequence_that_is_not_above_the_last_is_not_applied_even_after_a_crash(database, serve):
    server = serve(field(5))
    ada = server.join("ada")
    ada.walk_to(2, 0, sequence=7)
    for _ in range(2):
        for stale in 7, 3:
            answer = ada.send("movement_intent", sequence=stale, target_tile_x=0, target_tile_y=0)
            assert answer == {"type": "duplicate", "reply_to": stale, "payload": {"last_sequence": 7}}
        assert ada.snapshot()["last_sequence"] == 7
        server.kill()
        server.restart()
    ada.poll()
    ada.walk_to(4, 0, sequence=8)
    assert database.steps_of("ada") == [(1, 0), (2, 0), (3, 0), (4, 0)]
    assert server.join("ada").intend(0, 0, sequence=1)["movement_status"] == "started", "counted per token"


def test_fast_clicker_is_slowed_and_the_last_click_is_not_lost(database, serve):
    ada = serve(field(40), messages_per_second=2, message_burst=3).join("ada")
    answers = [ada.send("movement_intent", target_tile_x=x, target_tile_y=0)["type"] for x in range(39, 19, -1)]
    assert answers[:3] == ["movement_applied"] * 3 and "ack" in answers
    refused = wait_until(lambda: (answer := ada.post("chat", text="hello")).status != 200 and answer)
    refused.error(429, "rate_limited")
    assert int(refused.headers["Retry-After"]) >= 1
    ada.expect("movement_applied", movement_status="reached", world_tile_x=20)
    assert database.tile_of("ada") == (20, 0)


def test_ticks_lie_on_one_grid_of_times(serve):
    ada = serve(field(30), motion="free", tick_ms=200, speed_px=10000).join("ada")
    starts = []
    for turn in range(8):
        ada.send("movement_input", dx=1 - turn % 2 * 2, dy=0)
        records = ada.expect("movement_records")
        starts.append(records["tick_time"] - records["tick"] * 0.2)
    # The median, since a machine that stalls for a whole tick starts a new grid.
    assert statistics.median(abs(b - a) for a, b in itertools.pairwise(starts)) < 0.002


def test_stored_position_outside_its_map_is_normalised_when_loaded(database, serve):
    server = serve(field(12), chunk_size=4)
    ada = server.login("ada")
    server.terminate()
    database.execute("SET waystone.writer = on")
    database.execute("UPDATE waystone.characters SET local_tile_x = 9, world_tile_x = 9")
    server.restart()
    ada.poll()
    assert ada.model.maps["main@2,0"]["characters"]["ada"]["tile_x"] == 1
    assert database.row("SELECT map_id, local_tile_x FROM waystone.map_presence") == ("main@2,0", 1)
