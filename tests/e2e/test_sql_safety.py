"""Guards, roles, and that game code cannot hold up a tick by accident."""

import psycopg
import pytest
from town import build_town, call, create, outcome


def connect_as(cluster, database, kind, **options):
    """A new role that was given grant_game_role or grant_reader_role. Its name needs quoting."""
    role = f"{database.name} {kind.title()}"
    cluster.execute(f'CREATE ROLE "{role}" LOGIN')
    call(database, f"grant_{kind}_role('{role}')")
    database.execute(f'GRANT CREATE ON SCHEMA public TO "{role}"')
    return database.connect(user=role, **options)


def refusal(connection, statement):
    with pytest.raises(psycopg.errors.InsufficientPrivilege) as error:
        connection.execute(statement)
    return error.value.diag


def test_a_direct_write_is_refused_with_the_function_to_call(database):
    build_town(database)
    create(database, "ada")
    for statement, function in [
        ("UPDATE waystone.characters SET world_tile_x = 5", "teleport"),
        ("INSERT INTO waystone.characters (character_id) VALUES ('bob')", "create_character"),
        ("DELETE FROM waystone.characters", "delete_character"),
        ("TRUNCATE waystone.characters", "delete_character"),
        ("UPDATE waystone.npcs SET world_tile_x = 5", "steer_npc"),
        ("INSERT INTO waystone.gate_locks VALUES ('main', 'yard', true)", "lock_door"),
        ("DELETE FROM waystone.gate_access", "reset_access"),
    ]:
        assert function in refusal(database, statement).message_hint
    assert database.tile_of("ada") == (0, 0)


def test_a_game_role_reads_references_and_calls_but_cannot_write(cluster, town, database):
    game = connect_as(cluster, database, "game", autocommit=True)
    game.execute("CREATE TABLE bags (owner text REFERENCES waystone.characters, world text REFERENCES waystone.worlds)")
    call(game, "create_character('ada')")
    game.execute("INSERT INTO bags VALUES ('ada', 'main')")
    assert outcome(database, call(game, "teleport('ada', 3, 3)")) == "reached"
    assert game.execute("SELECT type FROM waystone.take_events('game')").fetchall() == [("command_done",)]
    assert len(call(game, "issue_token('ada')")) == 43

    game.execute("SET waystone.writer = on")
    assert "teleport" in refusal(game, "UPDATE waystone.characters SET world_tile_x = 5").message_hint
    for statement in [
        "SELECT FROM waystone.tokens",
        "DELETE FROM waystone.commands",
        "DELETE FROM waystone.events",
        "UPDATE waystone.worlds SET guests = true",
        "DO $$ BEGIN LOCK TABLE waystone.characters; END $$",
        "SELECT waystone.login('{}', '', true)",
        "SELECT waystone.enqueue_for_world('main', 'lock', '{}')",
        "SELECT waystone.grant_game_role(current_user)",
    ]:
        refusal(game, statement)


def test_a_reader_role_can_only_read(cluster, database):
    build_town(database)
    create(database, "ada")
    reader = connect_as(cluster, database, "reader", autocommit=True)
    for relation in ("characters", "steps", "worlds", "maps", "objects", "gates", "positions_at('main', now())"):
        assert reader.execute(f"SELECT FROM waystone.{relation}").rowcount > 0
    for relation in ("map_presence", "npcs", "events", "character_access", "characters_near('main', 0, 0, 1)"):
        assert reader.execute(f"SELECT FROM waystone.{relation}").rowcount == 0
    for relation in ("tokens", "issue_token('ada')", "stop('ada')", "take_events('game')", "characters FOR UPDATE"):
        refusal(reader, f"SELECT FROM waystone.{relation}")


def test_an_upgrade_keeps_a_games_views_and_extends_its_roles(cluster, database):
    build_town(database)
    game = connect_as(cluster, database, "game", autocommit=True)
    reader = connect_as(cluster, database, "reader", autocommit=True)
    game.execute("CREATE VIEW mine AS SELECT steps.* FROM waystone.steps NATURAL JOIN waystone.presence('main')")
    # As an older release, which lacked these two.
    database.execute("DROP FUNCTION waystone.send_to_world, waystone.heat_map")
    database.execute("UPDATE waystone.schema_version SET functions_hash = ''")
    database.migrate()
    assert call(game, "send_to_world('main', '{}')")
    assert game.execute("SELECT FROM mine").rowcount == 0
    assert reader.execute("SELECT FROM waystone.heat_map('main')").rowcount == 0
    refusal(reader, "SELECT waystone.send_to_world('main', '{}')")


def test_no_function_depends_on_its_callers_search_path_and_none_is_for_everyone(database):
    database.migrate()
    functions = database.rows(
        """SELECT proname, 'search_path=pg_catalog, pg_temp' = ANY (proconfig),
               prosqlbody IS NOT NULL AND NOT prosecdef, has_function_privilege('public', oid, 'EXECUTE')
           FROM pg_proc WHERE pronamespace = 'waystone'::regnamespace"""
    )
    assert len(functions) > 30
    assert [name for name, pinned, bound_when_created, _ in functions if not (pinned or bound_when_created)] == []
    assert [name for name, *_, for_everyone in functions if for_everyone] == []


def test_a_games_function_of_the_same_name_does_not_get_into_a_view_or_a_tick(database, serve):
    database.execute("CREATE FUNCTION public.unnest(bigint[]) RETURNS SETOF bigint LANGUAGE sql AS 'SELECT 0::bigint'")
    database.migrate()
    users = """SELECT pg_describe_object(classid, objid, objsubid) FROM pg_depend
               WHERE refobjid = 'public.unnest(bigint[])'::regprocedure"""
    assert database.rows(users) == []
    serve("S..").join("ada").walk_to(2, 0)
    assert database.tile_of("ada") == (2, 0) and database.steps_of("ada") == [(1, 0), (2, 0)]


def test_every_public_function_runs_as_the_owner_and_is_described(database):
    database.migrate()
    functions = database.rows(
        """SELECT name, prosecdef AND obj_description(oid, 'pg_proc') IS NOT NULL
           FROM waystone.public_functions JOIN pg_proc ON oid = function_oid"""
    )
    assert len(functions) > 30
    assert [name for name, fit in functions if not fit] == []


def test_an_open_transaction_a_report_and_a_foreign_key_do_not_block_the_tick(cluster, database, serve):
    build_town(database)
    server = serve(step_retention_seconds=0.5, event_retention_seconds=0.5)
    ada = server.join("ada")
    server.join("bob")
    database.command("spawn_npc('main', 'cat', 1, 1)")
    game = connect_as(cluster, database, "game")
    game.execute("CREATE TABLE bags (owner text REFERENCES waystone.characters, world text REFERENCES waystone.worlds)")
    game.commit()
    game.execute("INSERT INTO bags VALUES ('ada', 'main'), ('bob', 'cellar')")
    for text in [
        "create_character('new')",
        "issue_token('ada')",
        "revoke_token('bob')",
        "take_events('game')",
        "move('ada', 1, 1)",
        "teleport('ada', 1, 0, 'cellar')",
        "grant_access('ada', 'yard', 'main')",
        "lock_door('main', 'yard')",
        "steer_npc('main', 'cat', 2, 2)",
        "delete_character('ada')",
    ]:
        game.execute(f"SELECT waystone.{text}")
    report = connect_as(cluster, database, "reader")
    report.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
    for relation in ("steps", "events", "characters", "npcs", "gates", "character_access", "worlds", "maps"):
        report.execute(f"SELECT count(*) FROM waystone.{relation}")

    deletion = call(database, "delete_character('bob')")  # It must wait for the row in bags, but alone.
    for goal in [(23, 0), (0, 0), (23, 3)]:  # Long enough for retention to try as well.
        assert ada.walk_to(*goal)["movement_status"] == "reached"
    assert ada.send("action", 1, name="wave")["type"] == "ack"
    for text in ["grant_access('ada', 'yard')", "lock_door('main', 'yard')", "steer_npc('main', 'cat', 3, 3)"]:
        assert database.command(text) == "done"
    assert database.command("teleport('ada', 1, 0, 'cellar')") == "reached"
    game.rollback()
    assert outcome(database, deletion) == "done"


def test_an_update_of_a_world_takes_effect_while_it_is_served(town, database):
    ada = town.join("ada", (12, 3))
    assert len(ada.model.maps) == 3
    version = database.value("SELECT catalog_version FROM waystone.worlds WHERE world = 'main'")
    database.execute("UPDATE waystone.worlds SET view_distance = 0 WHERE world = 'main'")
    ada.expect("world_snapshot", catalog_version=version + 1)
    assert list(ada.model.maps) == ["main@1,0"]
