"""Worlds that change while they are played."""

import itertools
import random
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import ROOT, Terrain, field, placed, wait_until

DEFINITIONS = """
    SELECT waystone.define_terrain('mud', cost => 3), waystone.define_terrain('rock', solid => true),
        waystone.define_terrain('water', solid => true, blocks_sight => false);
    SELECT waystone.define_movement('boat', '{"water": 1, "open": null}'),
        waystone.define_movement('ghost', blocks => false)"""


@pytest.fixture
def start(database, serve):
    def started(*arguments, **settings):
        server = serve(*arguments, **settings)
        database.execute(DEFINITIONS)
        return server

    return started


def step_ticks(database, character_id):
    steps = "SELECT tick FROM waystone.steps WHERE character_id = %s AND kind = 'step' ORDER BY tick"
    return [tick for tick, in database.rows(steps, character_id)]


def gaps(ticks):
    return [later - earlier for earlier, later in itertools.pairwise(ticks)]


def assert_shows_the_tables(database, *clients):
    """In a world that was imported all open. A message that is sent after the writes marks their end."""
    mark = database.value("SELECT random()::text")
    database.execute("SELECT waystone.send_to_world('main', to_jsonb(%s::text))", mark)
    tiles = {
        (x, y): name
        for x, y, name in database.rows("SELECT world_tile_x, world_tile_y, terrain FROM waystone.changed_tiles")
    }
    fields = ("prop_id", "type", "world_tile_x", "world_tile_y", "metadata")
    props = database.rows(f"SELECT {', '.join(fields)} FROM waystone.props")
    for client in clients:
        client.expect("game_message", data=mark)
        maps = client.model.maps.values()

        def in_view(x, y):
            return any(0 <= x - m["origin_x"] < m["width"] and 0 <= y - m["origin_y"] < m["height"] for m in maps)

        shown = {tile: name for tile, name in client.model.tiles.items() if name != "open"}
        assert shown == {tile: name for tile, name in tiles.items() if in_view(*tile)}
        shown_props = {prop_id: tuple(prop[name] for name in fields) for prop_id, prop in client.model.props.items()}
        assert shown_props == {prop[0]: prop for prop in props if in_view(*prop[2:4])}


def write_at_random(database, seed, count):
    """Leaves row 0 open. Some transactions have their id long before they take their lock."""
    chance = random.Random(seed)
    with database.connect() as connection:
        for _ in range(count):
            x, y, prop_id = chance.randrange(24), chance.randrange(1, 4), f"p{chance.randrange(6)}"
            terrain, metadata = chance.choice([None, "mud", "rock", "water"]), f'{{"n": {chance.random():.2f}}}'
            if chance.random() < 0.5:
                connection.execute("SELECT waystone.send_to_world('main', '0')")
            call, *parameters = chance.choice(
                [
                    ("set_tiles('main', %s, %s, %s)", x % 2, 1, terrain),
                    ("set_tiles('main', %s, %s, %s, 7, 2)", x, y + 1, terrain),
                    ("place_prop('main', %s, %s, %s, 'coin', %s)", prop_id, x, y, metadata),
                    ("set_prop_metadata('main', %s, %s)", prop_id, metadata),
                    ("take_prop('main', %s)", prop_id),
                ]
            )
            if "7, 2" in call:  # Rectangles that overlap may deadlock.
                connection.execute("SELECT pg_advisory_xact_lock(1)")
            connection.execute(f"SELECT waystone.{call}", parameters)
            connection.commit() if chance.random() < 0.9 else connection.rollback()


def test_each_clients_tiles_and_props_equal_the_tables_through_a_crash_and_a_takeover(database, start, serve):
    server = start(field(24, 6), chunk_size=4, view_distance=4)
    ada, bob = server.join("ada"), server.join("bob", at=(12, 0), detail="records")
    with server.join("cy", at=(23, 0)).socket() as cy, ThreadPoolExecutor(4) as pool:
        for turn in range(4):
            ada.intend(23 * (1 - turn % 2), 0)
            list(pool.map(lambda seed: write_at_random(database, seed, 30), range(4 * turn, 4 * turn + 4)))
            ada.walk_end()
            assert_shows_the_tables(database, ada, bob, cy)
    assert ada.model.snapshots == 1 and ada.model.tiles

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write_at_random, database, 100, 100)
        server.kill()
        server.restart()
        writing.result()
    ada.poll()
    assert_shows_the_tables(database, ada)

    other = serve()
    server.kill()
    write_at_random(database, 101, 30)
    other.wait_ready()
    assert_shows_the_tables(database, other.join("di", at=(12, 0)))


def test_npcs_see_exactly_whom_can_see_says_after_any_changes(database, start):
    chance, side = random.Random(1), 14
    tiles = chance.sample([(x, y) for x in range(side) for y in range(1, side)], side * (side - 1))
    npcs, characters, doors, rest = tiles[:7], tiles[7:14], tiles[14:20], tiles[20:]
    senses = {"behavior": "idle", "npc_notices": True, "npc_needs_sight": True, "sight_range": 2 * side}
    objects = [placed("NpcSpawn", f"npc {x},{y}", x, y, **senses) for x, y in npcs]
    objects += [placed("Door", f"door {x},{y}", x, y) for x, y in doors]
    server = start(field(side, side), objects, chunk_size=5, grace_seconds=600)
    for x, y in characters:
        server.join(f"{x},{y}", at=(x, y))
    by_sql = """SELECT npc_id, character_id FROM waystone.npcs n, waystone.characters c WHERE
                waystone.can_see('main', {0}.world_tile_x, {0}.world_tile_y, {1}.world_tile_x, {1}.world_tile_y)"""
    by_npcs = """SELECT data ->> 'npc_id', character_id FROM waystone.events WHERE type IN ('npc_noticed', 'npc_lost')
                 GROUP BY 1, 2 HAVING sum(CASE type WHEN 'npc_noticed' THEN 1 ELSE -1 END) = 1"""
    change = (
        "SELECT waystone.set_tiles('main', x, y, name) FROM unnest(%s::int[], %s::int[], %s::text[]) t (x, y, name)"
    )
    views = set()
    for _ in range(12):
        xs, ys = zip(*chance.sample(rest, 30), strict=True)
        database.execute(change, list(xs), list(ys), chance.choices([None, "rock", "water", "mud"], k=30))
        door = "door {},{}".format(*chance.choice(doors))
        database.command(f"{chance.choice(['lock', 'lock', 'open'])}_door('main', %s)", door)
        seen = frozenset(database.rows(by_sql.format("n", "c")))
        assert seen == set(database.rows(by_sql.format("c", "n")))
        wait_until(lambda: set(database.rows(by_npcs)) == seen, f"the NPCs to see {sorted(seen)}")  # noqa: B023
        views.add(seen)
    assert len(views) > 8


def test_first_releases_rule_places_a_fast_walker_in_mud_and_through_a_mined_wall(database, start):
    server = start("S.....#.......")
    terrain, watcher = Terrain.fetch(server.admin), server.join("watcher", detail="records")
    ada = server.join("ada")
    database.execute("SELECT waystone.set_tiles('main', 3, 0, 'mud', 2), waystone.set_tiles('main', 6, 0, 'open')")
    database.command("set_movement('ada', speed => 1.5)")
    ada.poll_until(lambda: (6, 0) in ada.model.tiles)  # An intent is answered from what clients have been shown.
    ada.walk_to(13, 0)
    ends = {step["tick"]: (step["world_tile_x"], 0) for step in ada.payloads("movement_applied", character_id="ada")}
    watcher.expect("movement_records", tick=max(ends))
    own = watcher.model.characters["ada"]["record_id"]
    records = [(b["tick"], r) for b in watcher.payloads("movement_records") for r in b["records"] if r[0] == own]
    for tick in range(min(ends), max(ends) + 1):
        since, record = [entry for entry in records if entry[0] <= tick][-1]
        assert terrain.run(record, tick - since) == ends[max(step for step in ends if step <= tick)]


def test_free_walker_stops_at_a_new_wall_and_goes_on_when_it_is_mined(database, start):
    ada = start(field(6), motion="free", speed_px=400).join("ada")
    database.execute("SELECT waystone.set_tiles('main', 3, 0, 'rock')")
    ada.expect("tiles_changed")
    ada.send("movement_input", dx=1, dy=0)
    ada.expect("movement_records", lambda batch: batch["records"][0][1] > 40 and batch["records"][0][3] >> 2 == 5)
    assert database.tile_of("ada") == (2, 0)
    database.execute("SELECT waystone.set_tiles('main', 3, 0, NULL)")
    wait_until(lambda: database.tile_of("ada") == (5, 0), "the far end")


def test_boat_sails_on_at_its_speed_and_is_blocked_by_a_body_after_a_takeover(database, start, serve):
    server = start(field(40), grace_seconds=600)
    other = serve(grace_seconds=600)
    database.execute(
        """SELECT waystone.configure_world('main', '{"bodies_block": true}'), waystone.create_character('ada'),
               waystone.set_tiles('main', 0, 0, 'water', 40), waystone.set_movement('ada', 'boat', 0.5),
               waystone.spawn_npc('main', 'buoy', 30, 0, '{"movement": "boat"}')"""
    )
    ada = server.join("ada")
    ada.poll_until(lambda: ada.model.characters["ada"].get("movement") == "boat")
    ada.intend(39, 0)
    wait_until(lambda: database.tile_of("ada")[0], "a step")
    server.kill()
    other.wait_ready()
    wait_until(lambda: database.events("walk_ended"), "the walk to end")
    assert [(end["status"], end["reason"]) for _, end in database.events("walk_ended")] == [("blocked", "occupied")]
    assert database.steps_of("ada")[-29:] == [(x, 0) for x in range(1, 30)]
    assert min(gaps(step_ticks(database, "ada"))) == 2


def test_one_transactions_tiles_props_and_commands_arrive_in_one_batch(database, start):
    ada = start(field(5)).join("ada")
    database.execute(
        """SELECT waystone.set_tiles('main', 3, 0, 'mud'), waystone.place_prop('main', 'ore', 3, 0),
               waystone.send_to_character('ada', '1')"""
    )
    kinds = set()
    while "tiles_changed" not in kinds:
        kinds = {message["type"] for message in ada.poll(5)}
    assert {"prop_updated", "game_message"} <= kinds
    assert database.events("command_done")[1:] == []


def test_walk_goes_round_a_new_wall_and_ends_when_it_is_sealed_off(database, start):
    ada = start(field(60, 2), tick_ms=10).join("ada")
    database.command("set_movement('ada', speed => 0.1)")
    ada.intend(59, 0)
    database.execute("SELECT waystone.set_tiles('main', 55, 0, 'rock'), waystone.set_movement('ada', speed => 4)")
    assert ada.walk_end()["movement_status"] == "reached"
    assert (55, 1) in database.steps_of("ada") and (55, 0) not in database.steps_of("ada")
    database.command("set_movement('ada', speed => 0.1)")
    ada.intend(0, 0)
    database.execute("SELECT waystone.set_tiles('main', 2, 0, 'rock', 1, 2)")
    assert ada.walk_end()["reason"] == "no_path"
    assert ada.intend(0, 0)["movement_status"] == "blocked"


def test_path_is_the_cheapest_and_each_step_takes_its_cost(database, start):
    server = start(field(8, 2))
    ada = server.join("ada")
    database.execute("SELECT waystone.set_tiles('main', 1, 0, 'mud', 2), waystone.set_tiles('main', 5, 0, 'mud', 2, 2)")
    ada.poll_until(lambda: len(ada.model.tiles) == 6)
    ada.walk_to(7, 0)
    track = database.steps_of("ada")
    assert len(track) == 9 and not {(1, 0), (2, 0)} & set(track)
    assert gaps(step_ticks(database, "ada")) == [3 if x in (5, 6) else 1 for x, _ in track[1:]]

    database.command("set_movement('ada', speed => 2)")
    database.command("teleport('ada', 0, 1)")
    assert database.command("move('ada', 4, 1)") == "reached"
    assert gaps(step_ticks(database, "ada")[-4:]) == [0, 1, 0]


def test_nobody_is_left_inside_a_wall(database, start):
    server = start("S....#.")
    ada = server.join("ada", at=(4, 0))
    database.execute("SELECT waystone.create_character('away', 'main', 4, 0), waystone.spawn_npc('main', 'rat', 4, 0)")
    database.execute("SELECT waystone.set_tiles('main', 2, 0, 'rock', 3)")
    ada.poll_until(lambda: ada.model.tile_of("ada") == ada.model.tile_of("rat") == (1, 0), "their own side of the wall")
    assert server.join("away").model.tile_of("away") == (1, 0)
    assert server.join("new", at=(2, 0)).model.tile_of("new") == (1, 0)
    database.execute("SELECT waystone.set_tiles('main', 5, 0, 'open')")
    assert server.join("miner", at=(5, 0)).model.tile_of("miner") == (5, 0)


def test_step_onto_a_prop_that_triggers_raises_an_event(database, start):
    ada = start(field(4)).join("ada")
    database.execute(
        "SELECT waystone.place_prop('main', 'p' || x, x, 0, triggers => x <> 1) FROM generate_series(0, 2) x"
    )
    ada.expect("prop_updated", prop_id="p2")
    ada.walk_to(3, 0)
    assert [(who, data["prop_id"]) for who, data in database.events("prop_entered")] == [("ada", "p2")]


def test_walk_avoids_a_portal_only_where_the_world_says_so(database, start):
    server = start(field(5, 3), [placed("Portal", "pit", 2, 0, target="floor"), placed("Sign", "floor", 0, 2)])
    database.execute("SELECT waystone.create_character('ada')")
    database.command("move('ada', 4, 0)")
    assert database.tile_of("ada") == (0, 2)
    database.execute("""SELECT waystone.configure_world('main', '{"avoid_portals": true}')""")
    version = database.value("SELECT catalog_version FROM waystone.worlds")
    watcher = server.join("watcher")
    wait_until(lambda: watcher.snapshot()["catalog_version"] == version, "the setting")
    database.command("teleport('ada', 0, 0)")
    assert database.command("move('ada', 4, 0)") == "reached"
    assert len(database.events("portal_used")) == 1


def test_two_crowds_cross_through_one_door_and_nobody_shares_a_tile(database, serve):
    database.import_grid("\n".join("......" + ("." if y == 3 else "#") + "......" for y in range(7)), tick_ms=10)
    database.execute("""SELECT waystone.configure_world('main', '{"bodies_block": true}')""")
    serve(grace_seconds=600)
    homes = [(x, y) for x in (0, 2, 4, 8, 10, 12) for y in (0, 2, 4, 6)]
    for x, y in homes:
        database.execute("SELECT waystone.create_character(%s, 'main', %s, %s)", f"{x},{y}", x, y)
    database.execute("SELECT waystone.move(character_id, 12 - world_tile_x, world_tile_y) FROM waystone.characters")
    wait_until(lambda: len(database.events("command_done")) == len(homes), "every walk to end")
    assert {data["outcome"] for _, data in database.events("command_done")} == {"reached"}
    tiles = {f"{x},{y}": (x, y) for x, y in homes}
    steps = """SELECT tick, character_id, world_tile_x, world_tile_y FROM waystone.steps
               WHERE kind = 'step' ORDER BY tick, step_index"""
    for tick, moves in itertools.groupby(database.rows(steps), lambda step: step[0]):
        tiles |= {who: (x, y) for _, who, x, y in moves}
        assert len(set(tiles.values())) == len(homes), tick
    assert tiles == {f"{x},{y}": (12 - x, y) for x, y in homes}


def test_guide_mines_loots_and_sails_as_written(database, serve):
    server = serve(field(16, 8))
    guide = (ROOT / "docs/terrain.md").read_text().partition("## Reference")[0]
    for block in re.findall(r"```sql\n(.*?)```", guide, re.S):
        database.execute(block)
    ada = server.join("ada")
    ada.poll_until(lambda: ada.model.tiles)

    rock = {"world_tile_x": 4, "world_tile_y": 1}
    assert "result" in ada.act("mine", target=rock)
    assert ada.model.tiles[4, 1] == "open"
    (ore,) = ada.model.props.keys() - {"jetty"}
    assert ada.act("take", target={"prop_id": ore})["result"] == {"item": "ore"}
    assert ore not in ada.model.props
    assert database.rows("SELECT character_id, item, count FROM bags") == [("ada", "ore", 1)]

    assert ada.intend(13, 4)["movement_status"] == "blocked"
    ada.act("sail", target={"prop_id": "jetty"})
    assert ada.model.characters["ada"]["movement"] == "boat"
    assert database.value("SELECT waystone.is_open('main', 13, 4, 'ada')")
    assert database.command("move('ada', 13, 4)") == "reached"
    assert database.command("move('ada', 0, 0)") == "blocked"
    ada.act("sail", target={"prop_id": "jetty"})
    assert database.command("move('ada', 0, 0)") == "reached"
