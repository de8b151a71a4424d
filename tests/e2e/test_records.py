"""Free motion, and records in tile worlds. Free worlds run at three times the speed: the same steps a tick."""

import json
import math
import random

import pytest
from harness import ROOT, Model, Terrain, field, placed, wait_until
from harness.motion import direction_of

FREE = dict(motion="free", tick_ms=1000 / 45, speed_px=3 * 72)
STEP_PX = 4.8


def records_of(client, name):
    """Each as (tick, record)."""
    record_id = (client.model.npcs | client.model.characters)[name]["record_id"]
    batches = client.payloads("movement_records")
    return [(batch["tick"], record) for batch in batches for record in batch["records"] if record[0] == record_id]


def is_still(record):
    return direction_of(record[3]) == (0, 0)


def next_stop(client, name):
    seen = len(records_of(client, name))
    client.poll_until(lambda: any(is_still(record) for _, record in records_of(client, name)[seen:]), "a stop")
    return records_of(client, name)[-1][1]


def pixel_of(database, name):
    return database.row("SELECT pixel_x, pixel_y FROM waystone.characters WHERE character_id = %s", name)


def test_the_tests_own_rule_passes_the_shared_vectors():
    for case in json.loads((ROOT / "tests" / "vectors" / "motion.json").read_text())["cases"]:
        terrain = Terrain(case["free_motion"], set())
        terrain.add_rows(case["grid"], case["origin_x"], case["origin_y"])
        for ticks, (x, y) in enumerate(case["positions"], 1):
            assert terrain.run(case["record"], ticks) == (x / 1000, y / 1000), case["name"]


def test_the_tests_own_rule_passes_the_shared_vectors_with_terrain():
    for case in json.loads((ROOT / "tests" / "vectors" / "motion.json").read_text())["terrain_cases"]:
        costs = {
            (x, y): case["costs"][symbol]
            for y, row in enumerate(case["grid"], case["origin_y"])
            for x, symbol in enumerate(row, case["origin_x"])
        }
        terrain, unit = Terrain(case["free_motion"], set()), 1000 if case["free_motion"] else 1
        for ticks, (x, y) in enumerate(case["positions"], 1):
            assert terrain.run_with_costs(case["record"], ticks, case["speed"], costs) == (x / unit, y / unit), case[
                "name"
            ]


def test_straight_walk_of_five_seconds_costs_at_most_seven_records(database, serve):
    server = serve(field(32), motion="free", tick_ms=None)
    with server.join("watcher").socket() as watcher, server.join("ada").socket() as ada:
        ada.send("movement_input", dx=1, dy=0)
        watcher.listen(4.9)
        ada.send("movement_input", dx=0, dy=0)
        stop = next_stop(watcher, "ada")
        records = records_of(watcher, "ada")
        ticks = records[-1][0] - records[0][0]
        assert 5 <= len(records) <= 2 + ticks // 15, "a start, a stop, and one a second"
        assert stop[1] == pytest.approx(8 + ticks * STEP_PX, abs=0.5)
        assert pixel_of(database, "ada") == (stop[1], stop[2])
        assert database.tile_of("ada") == (stop[1] // 16, 0)
        assert watcher.listen(1.2) == [], "nothing for someone who stands still"


def test_model_stays_on_the_committed_track_under_random_input_among_walls(database, serve):
    seed = 515
    chance = random.Random(seed)
    grid = "\n".join("".join("S" if x == y == 6 else chance.choice("#....") for x in range(14)) for y in range(14))
    server = serve(grid, chunk_size=5, grace_seconds=600, **FREE)  # The watcher polls only at the end.
    terrain, watcher = Terrain.fetch(server.admin), server.join("watcher")
    committed = {}
    sample = """SELECT tick, pixel_x, pixel_y, characters.xmin = world_clocks.xmin
                FROM waystone.characters, waystone.world_clocks WHERE character_id = 'ada'"""
    with server.join("ada").socket() as ada:
        for _ in range(40):
            ada.send("movement_input", dx=chance.randint(-1, 1), dy=chance.randint(-1, 1), run=chance.random() < 0.3)
            for _ in range(chance.randint(3, 25)):
                ada.listen(0.008)
                tick, x, y, written_in_that_tick = database.row(sample)
                if written_in_that_tick:
                    committed[tick] = (x, y)
        ada.send("movement_input", dx=0, dy=0)
        ada.listen(0.3)

    def at_rest():
        watcher.poll()
        last = records_of(watcher, "ada")[-1][1]
        return is_still(last) and pixel_of(database, "ada") == (last[1], last[2])

    wait_until(at_rest, f"the stop position, with seed {seed}")
    records = records_of(watcher, "ada")
    committed = {tick: pixel for tick, pixel in committed.items() if tick > records[0][0]}
    assert len(committed) > 20

    def error_px(tick, pixel, known_through):
        since, record = [entry for entry in records if entry[0] <= known_through][-1]
        return math.dist(terrain.run(record, tick - since), pixel)

    # Rounding can make the model catch a corner that the character clears. That tick's record corrects it.
    corrections = [tick for tick, record in records[1:] if error_px(tick, record[1:3], tick - 1) > 1.5]
    assert len(corrections) <= len(records) / 5, f"seed {seed}"
    for tick, pixel in committed.items():
        assert error_px(tick, pixel, tick) <= 1.5, f"seed {seed}, tick {tick}"


def test_newcomer_joins_the_track_of_those_who_watched_all_along(serve):
    server = serve(field(400), chunk_size=400, **FREE)
    terrain, watcher = Terrain.fetch(server.admin), server.join("watcher")
    server.join("ada").send("movement_input", dx=1, dy=0)
    watcher.expect("movement_records")
    for snapshot in server.login("late").snapshot(), watcher.send("sync")["payload"]:
        watcher.poll_until(lambda: records_of(watcher, "ada")[-1][0] > snapshot["tick"])
        tick, record = [entry for entry in records_of(watcher, "ada") if entry[0] <= snapshot["tick"]][-1]
        newcomer = Model(snapshot).characters["ada"]
        assert (newcomer["record"], newcomer["record_tick"]) == (record, tick)
        assert Model(snapshot).position_of("ada", snapshot["tick"], terrain)[0] // 16 == pytest.approx(
            newcomer["world_tile_x"], abs=1
        )


def test_locked_door_is_corrected_once_and_opening_it_lets_the_pusher_on(database, serve):
    server = serve(field(8), [placed("Door", "gate", 4, 0)], **FREE)
    database.command("lock_door('main', 'gate')")
    with server.join("ada").socket() as ada:
        ada.send("movement_input", dx=1, dy=0)
        assert next_stop(ada, "ada")[1] == 4 * 16 - 5
        assert ada.listen(1.2) == []
        database.command("open_door('main', 'gate')")
        wait_until(lambda: database.tile_of("ada") == (7, 0), "the way through")


def test_locked_door_ends_a_tile_walk_as_blocked_unless_there_is_a_way_round(database, serve):
    grid = field(300) + "\n" + "." * 298 + "#."
    ada = serve(grid, [placed("Door", "near", 290, 0), placed("Door", "far", 298, 0)], tick_ms=10).join("ada")
    ada.intend(299, 0)
    database.command("lock_door('main', 'far')")
    assert ada.walk_end()["reason"] == "no_path"
    assert ada.model.locked_gates == {"far"}
    database.command("teleport('ada', 289, 0)")
    database.command("lock_door('main', 'near')")
    ada.walk_end()
    ada.walk_to(291, 0)
    assert ada.track()[-4:] == [(289, 1), (290, 1), (291, 1), (291, 0)]


@pytest.mark.parametrize("speed_px", [1000, 10000])
def test_nobody_tunnels_through_a_wall(database, serve, speed_px):
    ada = serve("S..#...\n...#...\n####...", motion="free", tick_ms=100, speed_px=speed_px).join("ada")
    ada.send("movement_input", dx=1, dy=1, run=True)
    assert next_stop(ada, "ada")[1:3] == [3 * 16 - 5, 2 * 16 - 3]
    assert database.tile_of("ada") == (2, 1)


def test_flood_of_inputs_is_no_faster_than_one(serve):
    with serve(field(400), message_burst=2000, **FREE).join("ada").socket() as ada:
        for _ in range(1000):
            ada.write("movement_input", dx=1, dy=0)
        ada.poll_until(lambda: records_of(ada, "ada"))
        ada.write("movement_input", dx=0, dy=0)
        stop = next_stop(ada, "ada")
        ticks = records_of(ada, "ada")[-1][0] - records_of(ada, "ada")[0][0]
        assert stop[1] == pytest.approx(8 + ticks * STEP_PX, abs=0.5)


def test_held_input_ends_when_its_socket_closes(serve):
    server = serve(field(2000), chunk_size=2000, grace_seconds=600, **FREE)
    watcher = server.join("watcher")
    with server.join("ada").socket() as ada:
        ada.send("movement_input", dx=1, dy=0)
        watcher.expect("movement_records")
    assert next_stop(watcher, "ada")[1] < 1000 * 16


def test_click_walks_the_path_and_areas_follow_the_real_position(database, serve):
    ada = serve("S#.\n...", [placed("Area", "porch", 1, 1)], **FREE).join("ada")
    assert ada.walk_to(2, 0)["movement_status"] == "reached"
    assert database.steps_of("ada") == [(0, 1), (1, 1), (2, 1), (2, 0)]
    assert pixel_of(database, "ada") == (2 * 16 + 8, 8)
    assert [len(database.events(kind)) for kind in ("area_entered", "area_left")] == [1, 1]


def test_after_a_crash_a_character_stands_where_its_last_commit_put_it(database, serve):
    server = serve(field(400), **FREE)
    ada = server.join("ada")
    ada.send("movement_input", dx=1, dy=0)
    ada.poll_until(lambda: len(records_of(ada, "ada")) > 1)
    server.kill()
    heard = records_of(ada, "ada")[-1][1]
    server.restart()
    ada.poll()
    record = ada.model.characters["ada"]["record"]
    assert is_still(record) and record[1] >= heard[1]
    assert record[1] == pytest.approx(pixel_of(database, "ada")[0], abs=0.5)


def test_npc_moves_smoothly_by_the_same_records(database, serve):
    server = serve(field(10), **FREE)
    ada, terrain = server.join("ada"), Terrain.fetch(server.admin)
    database.command("spawn_npc('main', 'cat', 1, 0)")
    ada.expect("npc_state_update", npc_id="cat")
    database.command("steer_npc('main', 'cat', 8, 0)")
    ada.poll_until(
        lambda: ada.model.npcs["cat"]["record"][1] == 8 * 16 + 8 and is_still(ada.model.npcs["cat"]["record"])
    )
    assert len(records_of(ada, "cat")) <= 4
    (tick, record), (last_tick, last) = records_of(ada, "cat")[-2:]
    assert math.dist(terrain.run(record, last_tick - tick), last[1:3]) <= STEP_PX


def test_tile_world_sends_others_as_a_start_a_turn_and_a_stop_and_oneself_as_steps(serve):
    server = serve(field(12, 8))
    ada, watcher = server.join("ada", detail="records"), server.join("watcher", detail="records")
    ada.walk_to(11, 7)
    assert len(ada.track()) == 18
    assert next_stop(watcher, "ada")[1:3] == [11, 7]
    records = records_of(watcher, "ada")
    assert [direction_of(record[3]) for _, record in records] == [(0, 1), (1, 0), (0, 0)]
    assert watcher.payloads("movement_applied") == []
    for step in ada.payloads("movement_applied"):
        tick, record = [entry for entry in records if entry[0] <= step["tick"]][-1]
        assert Terrain(None, set()).run(record, step["tick"] - tick) == (step["world_tile_x"], step["world_tile_y"])


def test_maps_come_and_go_in_order_for_one_who_reads_a_free_walk_late(database, serve):
    server = serve(field(40), chunk_size=8, view_distance=3, **FREE)
    ada = server.join("ada")
    ada.send("movement_input", dx=1, dy=0)
    wait_until(lambda: database.tile_of("ada") == (39, 0), "the far end")
    ada.poll_until(lambda: sum(message["type"] == "map_left" for message in ada.messages) == 4)
    changes = [(m["type"], m["payload"]["map_id"]) for m in ada.messages if m["type"] in ("map_entered", "map_left")]
    assert changes == [
        change for n in range(4) for change in (("map_entered", f"main@{n + 1},0"), ("map_left", f"main@{n},0"))
    ]
