"""What the first release stored opens whole, and what was written against it keeps working.

releases/record.py tells the story of the stored game, and releases/game.sql has the game's own tables.
"""

import json

import psycopg
import pytest

from harness import BINARY, Client, Database, wait_until, waystone
from harness.first_release import FIXTURES
from releases.surface import DESIGNER_ROLE, GAME_ROLE, OWNER, READER_ROLE, create_roles, flag_surface, sql_surface
from town import event, events, outcome

GAME = json.loads((FIXTURES / "game.json").read_text())
PUBLIC = json.loads((FIXTURES / "public_names.json").read_text())
GAME_TABLES = ("purses", "weather", "music", "loot", "shops")


@pytest.fixture
def database(cluster):
    """The first release's database, which today's program has not touched yet."""
    create_roles(cluster)
    cluster.execute(f"CREATE DATABASE first_release OWNER {OWNER}")
    try:
        cluster.execute((FIXTURES / "database.sql").read_text(), "first_release")
        with Database(cluster.url("first_release", OWNER), "first_release") as database:
            yield database
    finally:
        cluster.execute("DROP DATABASE first_release WITH (FORCE)")


def as_role(cluster, role):
    return Database(cluster.url("first_release", role), "first_release")


def resume(server, character_id):
    client = Client(server.url, GAME["tokens"][character_id], character_id)
    client.poll()
    return client


def public_rows(database, schema):
    """A migration that updates a world raises its catalog_version, which only makes clients fetch it again."""
    rows = {}
    for relation, columns in PUBLIC["columns"].items():
        listed = ", ".join(column for column in columns if column != "catalog_version")
        rows[relation] = sorted(database.rows(f"SELECT {listed} FROM {schema}.{relation}"), key=repr)
    return rows


def game_objects(database):
    """The game's rows and keys, and the relations that its views read. A renamed relation would take those along."""
    return {
        "rows": {table: sorted(database.rows(f"TABLE game.{table}")) for table in GAME_TABLES},
        "keys": database.rows(
            """SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint
               WHERE connamespace = 'game'::regnamespace ORDER BY 1"""
        ),
        "views": database.rows(
            """SELECT view_name, table_schema, table_name FROM information_schema.view_table_usage
               WHERE view_schema = 'game' ORDER BY 1, 2, 3"""
        ),
    }


def surface(database):
    return sql_surface(database, PUBLIC["columns"], PUBLIC["functions"])


def test_migration_keeps_every_public_row_and_all_that_the_game_built(database):
    rows, built = public_rows(database, "waystone"), game_objects(database)
    assert [relation for relation in rows if not rows[relation]] == ["map_presence", "world_owners"]  # No server runs.
    assert all(built["rows"].values()) and len(built["keys"]) == len(GAME_TABLES)
    database.migrate()
    assert public_rows(database, "waystone") == rows
    assert public_rows(database, "game") == rows
    assert game_objects(database) == built


def test_released_columns_functions_and_grants_are_in_upgraded_and_new_databases(cluster, database):
    released = surface(database)
    assert {
        "characters.world_tile_x is integer",
        "move has parameter 4: nearest boolean DEFAULT false",
        "take_events has result column 1: event_id bigint",
        f"move may be called by {GAME_ROLE}",
        f"{GAME_ROLE} has REFERENCES on characters.character_id",
    } <= released
    database.migrate()
    with cluster.create_database() as new:
        new.migrate()
        new.execute("SELECT waystone.grant_game_role(%s), waystone.grant_reader_role(%s)", GAME_ROLE, READER_ROLE)
        assert released - surface(new) == set()
    assert released - surface(database) == set()


def test_released_flags_are_still_there():
    assert set(PUBLIC["flags"]) - flag_surface(BINARY) == set()


def test_released_settings_are_still_read(database, tmp_path):
    config = tmp_path / "waystone.conf"
    settings = PUBLIC["settings"] | {"database": database.url}
    config.write_text("".join(f"{key} = {value}\n" for key, value in settings.items()))
    waystone("migrate", "--config", config)
    config.write_text(config.read_text() + "grace_seconds_typo = 1\n")
    assert "grace_seconds_typo" in waystone("migrate", "--config", config, status=2).stderr


def test_walks_under_way_finish_and_waiting_commands_apply_once(database, serve):
    assert events(database, "action") == [] and database.tile_of("eve") == (4, 4)
    server = serve()
    for character_id in ("ada", "bob", "cy", "dee"):
        resume(server, character_id)
    for character_id in ("ada", "bob", "dee"):
        assert event(database, "walk_ended", character_id)["status"] == "reached"
    assert event(database, "action", "cy", name="open")["data"] == {"key": 1}
    commands = {GAME["walk_command"]: "reached", GAME["waiting_teleport"]: "reached", GAME["waiting_spawn"]: "done"}
    assert {command_id: outcome(database, command_id) for command_id in commands} == commands

    server.restart()  # Whatever was left behind would be applied again now.
    for call in ("stop('eve')", "stop('dee')"):
        assert database.command(call) == "done"
    done = [data["command_id"] for data in events(database, "command_done")]
    assert len(done) == len(set(done)) and len(events(database, "action")) == 1
    for character_id, last_x, y in (("ada", 63, 0), ("bob", 63, 1), ("cy", 59, 2)):
        assert database.steps_of(character_id) == [(x, y) for x in range(1, last_x + 1)]
    assert database.tile_of("dee") == (31, 1)
    teleports = "SELECT character_id, world_tile_x, world_tile_y FROM game.steps WHERE kind = 'teleport'"
    assert database.rows(teleports) == [("eve", 5, 4)]
    assert database.rows("SELECT npc_id FROM waystone.npcs WHERE world = 'meadow'") == [("cow",)]
    resume(server, "cy")
    assert database.rows("TABLE game.near_the_chest") == [("cy", 1)]


def test_tokens_keep_their_state_and_last_sequence(serve):
    server = serve()
    ada = resume(server, "ada")
    assert ada.model.characters["ada"]["metadata"] == {"hat": "red"}
    assert ada.send("chat", sequence=7, text="again")["type"] == "duplicate"
    assert ada.send("chat", sequence=8, text="hello")["type"] == "ack"
    Client(server.url, GAME["replaced_token"], "ada").http.get("/v1/messages", wait=0).error(401, "token_replaced")


def test_consumer_resumes_at_its_first_unread_event(cluster, database, serve):
    stored = {event_id for (event_id,) in database.rows("SELECT event_id FROM waystone.events")}
    unread = stored - set(GAME["taken_event_ids"])
    assert unread and unread != stored
    server = serve()
    outcome(database, GAME["waiting_teleport"])
    server.terminate()
    with as_role(cluster, GAME_ROLE) as game:
        taken = game.rows("SELECT world, event_id FROM waystone.take_events('quests', 1000)")
        assert game.rows("SELECT event_id FROM waystone.take_events('quests')") == []
    expected = "SELECT world, event_id FROM waystone.events WHERE event_id <> ALL (%s) ORDER BY world, event_id"
    assert sorted(taken, key=lambda row: row[0]) == database.rows(expected, GAME["taken_event_ids"])
    assert unread < {event_id for _, event_id in taken}


def test_npcs_doors_portals_and_streams_work_as_they_were_stored(database, serve):
    server = serve()
    outcome(database, GAME["waiting_teleport"])
    eve = resume(server, "eve")
    assert eve.model.characters["eve"]["display_name"] == 'Ève "the" Bold'
    assert (eve.model.locked_gates, eve.model.access) == ({"vault_door"}, {"vault_door": True})
    assert eve.model.tile_of("keeper") == (10, 4)
    database.execute("""SELECT waystone.set_stream_state('main', 'lift', '{"at": 3}')""")
    eve.expect("stream_state", stream="lift", state={"at": 3})
    assert eve.walk_to(20, 4)["movement_status"] == "reached" and (6, 4) in eve.track()
    for end in ((34, 3), (30, 3)):
        eve.poll_until(lambda: eve.model.tile_of("guard") == end, "the guard to patrol")
    eve.intend(2, 4)
    eve.expect("world_snapshot", world="meadow")


def test_games_keys_and_grants_still_hold(cluster, database, serve):
    serve()
    with as_role(cluster, GAME_ROLE) as game:
        assert game.value("SELECT waystone.create_character('newcomer')")
        game.execute("INSERT INTO game.purses VALUES ('newcomer', 1)")
        assert game.value("SELECT coins FROM game.characters WHERE character_id = 'newcomer'") == 1
        assert game.command("delete_character('newcomer')") == "referenced"
        for table in GAME_TABLES:
            with pytest.raises(psycopg.errors.ForeignKeyViolation):
                game.execute(f"INSERT INTO game.{table} VALUES ('absent', '1')")

    with as_role(cluster, DESIGNER_ROLE) as designer:
        for relation in ("worlds", "maps", "objects", "npcs"):
            assert designer.rows(f"TABLE waystone.{relation}")
        assert designer.value("SELECT waystone.is_open('main', 6, 4)") is False
        designer.execute("UPDATE waystone.worlds SET tick_ms = 25 WHERE world = 'main'")
        designer.execute("SELECT waystone.teleport('newcomer', 9, 3)")
        placed_at = "SELECT world_tile_x FROM waystone.characters WHERE character_id = 'newcomer'"
        wait_until(lambda: designer.value(placed_at) == 9, "the designer's teleport")

    for role, statement in (
        (GAME_ROLE, "TABLE waystone.tokens"),
        (GAME_ROLE, "UPDATE waystone.characters SET world_tile_x = 1"),
        (READER_ROLE, "SELECT waystone.stop('ada')"),
        (DESIGNER_ROLE, "SELECT waystone.issue_token('ada')"),
        (DESIGNER_ROLE, "SELECT metadata FROM waystone.characters"),
    ):
        with as_role(cluster, role) as connection, pytest.raises(psycopg.errors.InsufficientPrivilege):
            connection.execute(statement)
