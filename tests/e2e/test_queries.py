"""The query functions, the views and sql/examples."""

import random
import subprocess

import psycopg
import pytest
from town import GRID, build_town, create

from harness import ROOT, postgres_program, wait_until


def test_characters_near_agrees_with_a_scan_of_everyone(town, database):
    chance = random.Random(1)
    tiles = {f"c{number:02}": (chance.randrange(24), chance.randrange(4)) for number in range(25)}
    for name, tile in tiles.items():
        town.join(name, tile)
    create(database, "absent", 5, 1)
    town.join("mole", world="cellar")
    for _ in range(100):
        x, y, radius = chance.randrange(-3, 27), chance.randrange(-3, 10), chance.randrange(12)
        everyone = sorted((max(abs(x - tile[0]), abs(y - tile[1])), name) for name, tile in tiles.items())
        near = "SELECT distance, character_id FROM waystone.characters_near('main', %s, %s, %s)"
        assert database.rows(near, x, y, radius) == [row for row in everyone if row[0] <= radius]


def test_characters_in_area_respects_its_shape(town, database):
    for name, tile in {"inside": (20, 1), "notch": (21, 1), "outside": (19, 0)}.items():
        town.join(name, tile)
    assert database.rows("SELECT * FROM waystone.characters_in_area('main', 'corner')") == [("inside", "inside", 20, 1)]


def test_nobody_is_present_in_a_world_that_is_not_served(town, database):
    town.join("ada")
    counts = """SELECT (SELECT count(*) FROM waystone.map_presence), (SELECT count(*) FROM waystone.presence('main')),
                       (SELECT count(*) FROM waystone.characters_near('main', 0, 0, 1))"""
    assert database.row(counts) == (1, 1, 1)
    town.kill()
    wait_until(lambda: database.row(counts) == (0, 0, 0), "presence to end")


def test_is_open_draws_the_grid_with_its_locked_door(database):
    build_town(database)
    drawn = database.rows(
        """SELECT string_agg(CASE WHEN waystone.is_open('main', x, y) THEN '.' ELSE '#' END, '' ORDER BY x)
           FROM generate_series(-1, 24) x, generate_series(-1, 8) y GROUP BY y ORDER BY y"""
    )
    rows = GRID.replace("S", ".").split()
    rows[6] = rows[6][:4] + "#" + rows[6][5:]
    assert [row for row, in drawn] == ["#" * 26] + [f"#{row}#" for row in rows] + ["#" * 26]


def test_positions_at_gives_back_every_earlier_moment(town, database):
    chance = random.Random(2)
    names, moments = ["still"], []
    create(database, "still", 20, 2)
    for turn in range(40):
        if turn % 8 == 0:
            names.append(f"c{turn}")
            create(database, names[-1], turn % 5, 1)
        else:
            place = f"'{chance.choice(names[1:])}', {chance.randrange(4)}, 0"
            database.command(chance.choice(["move(%s)", "teleport(%s, 'main')", "teleport(%s, 'cellar')"]) % place)
        everyone = database.rows("SELECT world, character_id, world_tile_x, world_tile_y FROM waystone.characters")
        moments.append((database.value("SELECT now()"), sorted(everyone)))
    replay = """SELECT world, character_id, p.world_tile_x, p.world_tile_y
                FROM waystone.worlds, waystone.positions_at(world, %s) p"""
    for time, everyone in moments:
        assert sorted(database.rows(replay, time)) == everyone


def test_positions_at_orders_the_commits_within_one_tick(database, serve):
    database.import_grid("S.......", tick_ms=60_000)
    create(database, "ada", 7, 0)
    serve()
    before = database.value("SELECT now()")
    for x in (5, 2):
        database.command("teleport('ada', %s, 0)", x)
    assert database.value("SELECT world_tile_x FROM waystone.positions_at('main', %s)", before) == 7


def test_positions_at_outlasts_a_characters_steps_but_refuses_a_forgotten_time(database, serve):
    build_town(database)
    create(database, "ada", 3, 2)
    forgotten = database.value("SELECT now()")
    server = serve(step_retention_seconds=0.5)
    database.command("move('ada', 3, 3)")
    wait_until(lambda: database.value("SELECT count(*) FROM waystone.steps") == 0, "retention")
    server.settings["step_retention_seconds"] = 3600
    server.restart()
    resting = database.value("SELECT now()")
    database.command("move('ada', 0, 0)")
    position = "SELECT world_tile_x, world_tile_y FROM waystone.positions_at('main', %s)"
    assert database.rows(position, resting) == [(3, 3)]
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="steps are kept only since"):
        database.rows(position, forgotten)


def test_steps_between_pages_by_whole_ticks(town, database):
    for name in "abc":
        create(database, name)
    database.rows("SELECT waystone.move(character_id, 9, 0) FROM waystone.characters")
    wait_until(lambda: database.value("SELECT count(*) FROM waystone.steps") == 30, "the walks")
    pages, after = [], "-infinity"
    page = "SELECT committed_at, character_id FROM waystone.steps_between('main', %s::timestamptz, max_count => 5)"
    while rows := database.rows(page, after):
        pages.append(rows)
        after = rows[-1][0]
    assert [len(rows) for rows in pages] == [6] * 5
    assert sorted(sum(pages, [])) == sorted(database.rows("SELECT committed_at, character_id FROM waystone.steps"))


def test_a_time_filter_on_steps_uses_the_index(database):
    build_town(database)
    database.execute("SELECT waystone.create_character(n::text) FROM generate_series(1, 500) n")
    database.execute("ANALYZE waystone.step_batches")
    plan = database.rows("EXPLAIN SELECT * FROM waystone.steps WHERE world = 'main' AND committed_at > now()")
    assert any("step_batches_0_world_committed_at_idx" in line for line, in plan), plan


def test_each_example_gives_its_answer(town, database):
    ada = town.join("ada", (7, 3))
    town.join("bob", (11, 1))
    town.join("far", (20, 0))
    ada.walk_to(9, 3)
    ada.send("action", name="steal")
    ada.walk_to(10, 3)
    answers = {}
    for example in (ROOT / "sql" / "examples").glob("*.sql"):
        variables = ["-v", "ON_ERROR_STOP=1", "-v", "world=main", "-v", "character_id=ada"]
        command = [postgres_program("psql"), "-XAt", *variables, "-f", example, database.url]
        answers[example.stem] = subprocess.check_output(command, text=True).split()
    assert answers == {
        "neighbours": ["bob|2"],
        "crowds": ["corner|1", "yard|1"],
        "open_tiles": ["10|2", "9|3", "11|3"],
        "witnesses": ["ada|9|3", "bob|11|1", "far|20|0"],
        "busiest_places": ["8|0|3"],
        "trail": ["spawn|7|3|f", "step|8|3|t", "step|9|3|f", "step|10|3|f"],
    }
