"""Terrain, props and sight as the tables have them. No server runs."""

import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from harness import ROOT, field, placed, wait_until

GRID = """
    S...#.....
    ..#.#..##.
    ....#.....
    ##......#.
    ...#......
"""
IMPORTED = {
    (x, y): "solid" if tile == "#" else "open" for y, row in enumerate(GRID.split()) for x, tile in enumerate(row)
}
CHANGED = "SELECT world_tile_x, world_tile_y, terrain FROM waystone.changed_tiles WHERE world = %s"


@pytest.fixture(scope="module")
def shared(cluster):
    with cluster.create_database() as database:
        database.import_grid(GRID, chunk_size=4)
        database.execute(
            """SELECT waystone.define_terrain('mud', cost => 3, symbol => ','),
                   waystone.define_terrain('rock', solid => true, symbol => 'R'),
                   waystone.define_terrain('water', solid => true, blocks_sight => false, symbol => '~'),
                   waystone.define_terrain('fog', blocks_sight => true);
               SELECT waystone.define_movement('boat', '{"water": 1, "open": null}'), waystone.create_character('ada');
               SELECT waystone.spawn_npc('main', 'rat', 0, 0)"""
        )
        yield database


@pytest.fixture
def transaction(shared):
    with shared.connect() as connection:
        yield connection
        connection.rollback()


@pytest.fixture
def world(shared, request):
    """A copy of the map, for a test that commits."""
    shared.execute("SELECT waystone.create_world(%s, 'main')", request.node.name)
    return request.node.name


def ask(connection, call, *parameters):
    return connection.execute(f"SELECT waystone.{call}", parameters or None).fetchone()[0]


REFUSALS = [
    ("define_terrain('open')", "22023", "it is built in"),
    ("define_terrain('')", "22023", "terrain must be 1 to 200 bytes"),
    ("define_terrain('tar', cost => 17)", "22023", "cost must be between 1 and 16, got 17"),
    ("define_terrain('tar', symbol => 's')", "22023", "symbol must be one character other than"),
    ("define_terrain('tar', symbol => ' ')", "22023", "symbol must be one character other than"),
    ("define_terrain('tar', symbol => 'ab')", "22023", "symbol must be one character other than"),
    ("define_terrain('tar', symbol => '~')", "23505", 'terrain "water" has it'),
    ("define_terrain('tar', metadata => '[]')", "22023", "metadata must be an object"),
    ("define_terrain('t' || n) FROM generate_series(1, 1024) n", "54000", "at most 1024 terrains"),
    ("define_movement('walk')", "22023", "it is built in"),
    ("define_movement('fly', '{\"lava\": 1}')", "P0002", 'terrain "lava" does not exist'),
    ("define_movement('fly', '{\"mud\": 0}')", "22023", 'the cost of "mud" must be between 1 and 16, got 0'),
    ("define_movement('fly', '{\"mud\": 1.5}')", "22023", 'the cost of "mud" must be a whole number'),
    ("define_movement('m' || n) FROM generate_series(1, 128) n", "54000", "at most 128 movements"),
    ("set_movement('ada')", "22004", "give movement, speed, or both"),
    ("set_movement('ada', 'fly')", "P0002", 'movement "fly" does not exist'),
    ("set_movement('ada', speed => 8.01)", "22023", "speed must be between 0.1 and 8, got 8.01"),
    ("set_movement('ada', speed => 'NaN')", "22023", "speed must be between 0.1 and 8"),
    ("set_tiles('moon', 0, 0, 'mud')", "P0002", 'world "moon" does not exist'),
    ("set_tiles('main', 0, 0, 'lava')", "P0002", 'terrain "lava" does not exist'),
    ("set_tiles('main', 0, 0, 'mud', only_terrain => 'lava')", "P0002", 'terrain "lava" does not exist'),
    ("set_tiles('main', 10, 0, 'mud')", "22023", 'tile 10,0 is outside world "main"'),
    ("set_tiles('main', 0, 0, 'mud', 0)", "22023", "width must be between 1 and"),
    ("set_tiles('main', 0, 0, 'mud', 257, 256)", "54000", "one call may cover at most 65536"),
    ("place_prop('main', 'coin', 0, 5)", "22023", 'tile 0,5 is outside world "main"'),
    ("place_prop('main', 'coin', NULL, 0)", "22004", "both x and y"),
    ("place_prop('main', NULL, 0, 0)", "22004", "prop_id is required"),
    ("place_prop('main', 'c', 0, 0, 't', jsonb_build_object('a', repeat('x', 2000)))", "22023", "at most 2000 bytes"),
    ("place_prop('main', 'c' || n, 0, 0) FROM generate_series(0, 1000) n", "54000", "at most 1000 props on one tile"),
    ("set_prop_metadata('main', 'coin', NULL)", "22004", "metadata is required"),
    ("take_prop('moon', 'coin')", "P0002", 'world "moon" does not exist'),
    ("terrain_at('moon', 0, 0)", "P0002", 'world "moon" does not exist'),
    ("can_see('main', 0, 0, NULL, 0)", "22023", "to_x must be between"),
    ("props_near('main', 0, 0, -1)", "22023", "radius must be between"),
    ("spawn_npc('main', 'n', 0, 0, '{\"reach\": 65}')", "22023", "reach must be between 1 and 64"),
    ("spawn_npc('main', 'n', 0, 0, '{\"durable\": 1}')", "22023", "durable must be a boolean"),
    ("spawn_npc('main', 'n', 0, 0, '{\"speed\": 1e400}')", "22023", "speed must be between"),
    ("spawn_npc('main', 'n', 0, 0, '{\"movement\": \"fly\"}')", "P0002", 'movement "fly" does not exist'),
    ("spawn_npc('main', 'n', 4, 0, '{\"movement\": \"boat\"}')", "22023", "is solid"),
    ("move_npc('main', 'ghost', 0, 0)", "P0002", 'cannot move NPC "ghost"'),
    ("teleport_npc('main', 'rat', -1, 0)", "22023", "is outside world"),
    ("set_npc_target('main', 'rat', 'ada', 'rat')", "22023", "not both"),
    ("set_npc_target('main', 'rat', target_npc_id => 'rat')", "22023", "cannot target itself"),
    ("set_npc_target('main', 'rat', 'nobody')", "P0002", 'cannot target character "nobody"'),
    ("set_npc_metadata('main', 'rat', '3')", "22023", "metadata must be an object"),
]


def test_bad_call_is_refused_with_its_cause(transaction):
    for call, sqlstate, words in REFUSALS:
        with pytest.raises(psycopg.Error) as refusal:
            ask(transaction, call)
        assert refusal.value.sqlstate == sqlstate and words in str(refusal.value), call
        transaction.rollback()


def test_direct_write_is_refused_even_after_a_function_has_written(transaction):
    for table in "terrains", "movements", "changed_tiles", "props":
        ask(transaction, "set_tiles('main', 0, 0, 'mud')")
        with pytest.raises(psycopg.errors.InsufficientPrivilege, match="call waystone."):
            transaction.execute(f"DELETE FROM waystone.{table}")
        transaction.rollback()


def test_same_definition_again_disturbs_no_server(transaction):
    version = "SELECT version FROM waystone.definitions_version"
    before = transaction.execute(version).fetchone()
    ask(transaction, "define_terrain('fog', blocks_sight => true)")
    ask(transaction, """define_movement('boat', '{"water": 1.0, "open": null}')""")
    assert transaction.execute(version).fetchone() == before
    ask(transaction, "define_terrain('fog')")
    assert transaction.execute(version).fetchone() > before


def test_tiles_equal_a_plain_model_after_any_calls(transaction):
    chance, model = random.Random(1), dict(IMPORTED)
    terrains = [None, "open", "solid", "mud", "rock"]
    for _ in range(200):
        terrain, only = chance.choice(terrains), chance.choice(terrains + [None] * 4)
        width, height = chance.randint(1, 6), chance.randint(1, 3)
        west, north = chance.randint(1 - width, 9), chance.randint(1 - height, 4)
        wanted = {
            (x, y): terrain or IMPORTED[x, y]
            for (x, y), was in model.items()
            if 0 <= x - west < width and 0 <= y - north < height and only in (None, was)
        }
        count = ask(transaction, "set_tiles('main', %s, %s, %s, %s, %s, %s)", west, north, terrain, width, height, only)
        assert count == sum(model[tile] != name for tile, name in wanted.items())
        model |= wanted
        stored = {(x, y): name for x, y, name in transaction.execute(CHANGED, ["main"])}
        assert stored == {tile: name for tile, name in model.items() if name != IMPORTED[tile]}
    for (x, y), name in model.items():
        assert ask(transaction, "terrain_at('main', %s, %s)", x, y) == name
        assert ask(transaction, "is_open('main', %s, %s)", x, y) == (name in ("open", "mud"))
    assert ask(transaction, "terrain_at('main', -1, 0)") == "solid"


def test_grid_symbols_become_the_worlds_own_terrain(transaction):
    rows = ["S.,R" + "." * 36 + "~", "#" * 40 + ","]
    ask(transaction, "create_world('lake', grid => %s)", rows)
    tiles = [(0, 0), (2, 0), (3, 0), (40, 0), (0, 1), (40, 1)]
    names = [ask(transaction, "terrain_at('lake', %s, %s)", *tile) for tile in tiles]
    assert names == ["open", "mud", "rock", "water", "solid", "mud"]
    assert ask(transaction, "set_tiles('lake', 0, 0, 'open', 41, 2, 'mud')") == 2
    assert ask(transaction, "set_tiles('lake', 0, 0, 'mud', 41, 2, 'rock')") == 1
    assert ask(transaction, "set_tiles('lake', 0, 0, NULL, 41, 2)") == 3


def race(database, call, *parameters):
    """What each of eight connections gets from one call, when all make it at once."""
    start = threading.Barrier(8)

    def run(_):
        with database.connect() as connection:
            start.wait()
            return ask(connection, call, *parameters)

    with ThreadPoolExecutor(8) as pool:
        return list(pool.map(run, range(8)))


def test_one_of_eight_connections_gets_the_coin_and_one_the_rock(shared, world):
    assert sum(race(shared, """place_prop(%s, 'coin', 1, 1, 'coin', '{"gold": 5}')""", world)) == 1
    assert [prize for prize in race(shared, "take_prop(%s, 'coin')", world) if prize] == [{"gold": 5}]
    # Each way in which a row can change: added, replaced and deleted.
    for terrain, only in ("rock", "open"), ("mud", "rock"), ("open", "mud"), ("rock", None), (None, None):
        assert sum(race(shared, "set_tiles(%s, 1, 1, %s, only_terrain => %s)", world, terrain, only)) == 1


@pytest.mark.parametrize("ending, count", [("commit", 0), ("rollback", 1)])
@pytest.mark.parametrize("x, only", [(4, "solid"), (5, "rock")], ids=["imported", "changed"])
def test_second_miner_waits_for_the_first_and_other_tiles_do_not(shared, world, x, only, ending, count):
    shared.execute("SELECT waystone.set_tiles(%s, 5, 0, 'rock', 1, 2)", world)
    mine = "set_tiles(%s, %s, %s, 'open', only_terrain => %s)"
    with shared.connect() as first, shared.connect() as second, ThreadPoolExecutor(1) as pool:
        assert ask(first, mine, world, x, 0, only) == 1
        second.execute("SET lock_timeout = '10s'")
        assert ask(second, mine, world, x, 1, only) == 1
        waiting = pool.submit(ask, second, mine, world, x, 0, only)
        wait_until(lambda: shared.value("SELECT pg_blocking_pids(%s)", second.info.backend_pid), "the second to wait")
        getattr(first, ending)()
        assert waiting.result() == count


def test_props_are_found_nearest_first_and_only_while_they_lie(transaction):
    for prop_id, x, y in ("far", 5, 4), ("b", 2, 1), ("a", 3, 3), ("here", 2, 2):
        assert ask(transaction, "place_prop('main', %s, %s, %s, 'coin')", prop_id, x, y)
    assert not ask(transaction, "place_prop('main', 'a', 0, 0)")
    assert ask(transaction, """set_prop_metadata('main', 'a', '{"n": null}')""")
    assert ask(transaction, "take_prop('main', 'here')") == {}
    assert ask(transaction, "take_prop('main', 'here')") is None
    assert not ask(transaction, "set_prop_metadata('main', 'here', '{}')")
    assert transaction.execute("SELECT * FROM waystone.props_near('main', 2, 2, 2)").fetchall() == [
        ("a", "coin", 3, 3, {"n": None}, 1),
        ("b", "coin", 2, 1, {}, 1),
    ]


def test_sight_follows_the_vectors_that_the_simulation_follows(shared):
    line_count = 0
    for number, case in enumerate(json.loads((ROOT / "tests/vectors/sight.json").read_text())["cases"]):
        world, origin = f"sight {number}", (case["origin_x"], case["origin_y"])
        tiles = [(x, y, symbol) for y, row in enumerate(case["grid"]) for x, symbol in enumerate(row)]
        doors = [placed("Door", f"{x},{y}", x, y, locked=symbol == "D") for x, y, symbol in tiles if symbol in "Dd"]
        shared.import_grid("\n".join(case["grid"]), world, doors + [placed("Sign", "sign", 0, 0)], chunk_size=4)
        for x, y, symbol in tiles:
            if symbol in "fg":
                shared.execute(
                    "SELECT waystone.set_tiles(%s, %s, %s, %s)", world, x, y, {"f": "fog"}.get(symbol, "water")
                )
        for *ends, expected in case["lines"]:
            ends = [value - origin[axis % 2] for axis, value in enumerate(ends)]
            for line in ends, ends[2:] + ends[:2]:
                seen = shared.value("SELECT waystone.can_see(%s, %s, %s, %s, %s)", world, *line)
                assert seen == expected, (case["name"], line)
            line_count += 1
    assert line_count > 100


def test_changes_outlast_a_reimport_if_they_are_still_on_a_map(shared):
    shared.import_grid(field(6), "shrinking")
    shared.execute(
        """SELECT waystone.set_tiles('shrinking', 1, 0, 'mud', 5), waystone.set_tiles('shrinking', 2, 0, 'solid'),
               waystone.place_prop('shrinking', 'kept', 3, 0), waystone.place_prop('shrinking', 'lost', 4, 0)"""
    )
    shared.import_grid("S.##", "shrinking")
    assert sorted(shared.rows(CHANGED, "shrinking")) == [(1, 0, "mud"), (3, 0, "mud")]
    assert shared.rows("SELECT prop_id FROM waystone.props WHERE world = 'shrinking'") == [("kept",)]
