"""PostgreSQL as operators really set it up: publications, restores, default privileges and a role's settings."""

import contextlib
import socket
import socketserver
import subprocess
import threading

import psycopg
import pytest
from harness import Cluster, Database, Server, field, first_release, postgres_program, wait_until, waystone
from harness.first_release import FirstReleaseDatabase

TABLES_WITHOUT_IDENTITY = """
    SELECT relname FROM pg_class c
    WHERE relnamespace = 'waystone'::regnamespace AND relkind = 'r' AND relpersistence = 'p'
    AND relreplident <> 'f' AND NOT EXISTS (
        SELECT FROM pg_index
        WHERE indrelid = c.oid AND indimmediate AND (indisreplident OR indisprimary AND relreplident = 'd'))"""


def import_with_first_release(database):
    try:
        first_release.find_or_build()
    except first_release.NoHistory as reason:
        pytest.skip(str(reason))
    with FirstReleaseDatabase(database.url, database.name) as old:
        old.import_grid(field(5))


def copy(source, target, *dump_options):
    dump = subprocess.check_output([postgres_program("pg_dump"), "-Fc", *dump_options, source.url])
    restore = [postgres_program("pg_restore"), "--no-owner", "--single-transaction", f"--dbname={target.url}"]
    subprocess.run(restore, input=dump, check=True)


def new_role(cluster, database, name):
    cluster.execute(f"CREATE ROLE {database.name}_{name} LOGIN")
    return f"{database.name}_{name}"


def callable_by(database, role):
    query = """SELECT proname FROM pg_proc
               WHERE pronamespace = 'waystone'::regnamespace AND has_function_privilege(%s, oid, 'EXECUTE')"""
    return {name for (name,) in database.rows(query, role)}


def readers_functions(database):
    queries = database.rows("SELECT name FROM waystone.public_functions WHERE kind = 'query'")
    return {name for (name,) in queries} | {"reader_role_mark"}


def unreadable_by(database, role):
    query = """SELECT relname FROM pg_class WHERE relnamespace = 'waystone'::regnamespace AND relkind IN ('r', 'v')
               AND NOT has_table_privilege(%s, oid, 'SELECT')"""
    return {name for (name,) in database.rows(query, role)}


def sequences(database):
    query = "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = 'waystone' AND last_value > 0"
    return dict(database.rows(query))


def test_copy_of_the_template_that_tests_use_equals_a_new_installation(cluster):
    def dump(migrated):
        with cluster.create_database(migrated) as database:
            database.migrate()
            text = subprocess.check_output([postgres_program("pg_dump"), "--schema-only", database.url], text=True)
        return [line.replace(database.name, "owner") for line in text.splitlines() if not line.startswith("\\")]

    assert dump(migrated=True) == dump(migrated=False)


def test_every_table_has_a_key_or_a_replica_identity(database):
    database.migrate()
    assert database.rows(TABLES_WITHOUT_IDENTITY) == []
    database.execute("CREATE TABLE waystone.keyless (name text UNIQUE)")
    assert database.rows(TABLES_WITHOUT_IDENTITY) == [("keyless",)]


def test_every_sequence_belongs_to_a_column_so_that_it_can_be_mended(database):
    database.migrate()
    owned = """SELECT relname, EXISTS (SELECT FROM pg_depend WHERE objid = s.oid AND refobjsubid > 0)
               FROM pg_class s WHERE relnamespace = 'waystone'::regnamespace AND relkind = 'S'
                   AND relpersistence = 'p'"""
    assert database.rows(owned) and [name for name, is_owned in database.rows(owned) if not is_owned] == []


@pytest.mark.timeout(600)  # It may have to build the first release.
def test_first_release_upgrades_under_a_publication(cluster, database, serve):
    import_with_first_release(database)
    cluster.execute("CREATE PUBLICATION everything FOR ALL TABLES", database.name)
    assert serve().join("ada").walk_to(2, 0)["movement_status"] == "reached"


def test_game_that_was_installed_under_a_publication_goes_on_after_a_move_by_logical_replication():
    settings = dict(wal_level="logical", wal_retrieve_retry_interval="10ms", max_sync_workers_per_subscription=3)
    with Cluster(**settings) as cluster, cluster.create_database() as old, cluster.create_database() as new:
        cluster.execute("CREATE PUBLICATION everything FOR ALL TABLES", old.name)
        old.import_grid(field(5))
        old.import_grid(field(5), "cave")
        copy(old, new, "--schema-only", "--no-publications")
        with Server(old) as server:
            for name in "ada", "bob":
                server.join(name).walk_to(2, 0)
            server.login("cy", world="cave")
            assert old.command("teleport('cy', 1, 0)") == "reached"
            assert old.command("delete_character('cy')") == "done"
            assert old.command("teleport('bob', 1, 0)") == "reached"
        assert len(old.rows("SELECT FROM waystone.take_events('game', 1000)")) > 3

        cluster.execute("SELECT pg_create_logical_replication_slot('move', 'pgoutput')", old.name)
        options = "PUBLICATION everything WITH (create_slot = false)"
        cluster.execute(f"CREATE SUBSCRIPTION move CONNECTION '{cluster.url(old.name)}' {options}", new.name)
        wait_until(lambda: new.value("SELECT every(srsubstate IN ('s', 'r')) FROM pg_subscription_rel"), "the copy", 90)
        cluster.execute("ALTER SUBSCRIPTION move DISABLE", new.name)
        assert sequences(new) == {}

        assert "was behind its rows" in waystone("migrate", new.url).stderr
        assert sequences(new) == sequences(old) and len(sequences(old)) >= 6
        with Server(new) as server:
            assert "was behind" not in server.log
            server.join("di").walk_to(1, 0)
            assert new.command("teleport('ada', 4, 0)") == "reached"
        taken = new.rows("SELECT type, character_id FROM waystone.take_events('game', 1000)")
        assert ("command_done", "ada") in taken and new.steps_of("di") == [(1, 0)]


def test_event_numbers_pass_a_consumers_place_even_if_those_events_are_gone(database, serve):
    database.import_grid(field(3))
    database.execute("""INSERT INTO waystone.consumers (consumer, places) VALUES ('game', '{"main": 700}')""")
    database.execute("INSERT INTO waystone.event_horizons (world, dropped_through) VALUES ('main', 500)")
    serve().login("ada")
    database.command("teleport('ada', 1, 0)")
    assert database.rows("SELECT event_id, type FROM waystone.take_events('game')") == [(701, "command_done")]


def test_start_on_a_sound_database_mends_nothing(database):
    database.import_grid(field(3))
    database.execute("SELECT waystone.create_character('ada')")
    versions = """SELECT xmin::text FROM pg_proc WHERE pronamespace = 'waystone'::regnamespace
                  UNION ALL SELECT xmin::text FROM waystone.schema_version"""
    before = sorted(database.rows(versions)), sequences(database)
    assert waystone("migrate", database.url).stderr == ""
    assert (sorted(database.rows(versions)), sequences(database)) == before


@pytest.mark.parametrize("scope", ["", "IN SCHEMA waystone"])
def test_default_privileges_do_not_make_a_reader_a_game_role(cluster, database, scope):
    reader = new_role(cluster, database, "reader")
    database.execute("CREATE SCHEMA waystone")
    database.execute(f"ALTER DEFAULT PRIVILEGES {scope} GRANT EXECUTE ON FUNCTIONS TO {reader}")
    database.execute(f"ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO {reader}")
    assert "could call" not in waystone("migrate", database.url).stderr
    assert callable_by(database, reader) == set()
    database.execute("SELECT waystone.grant_reader_role(%s)", reader)

    # As an older release, which lacked this one.
    database.execute("DROP FUNCTION waystone.send_to_world")
    database.execute("UPDATE waystone.schema_version SET functions_hash = ''")
    database.migrate()
    assert callable_by(database, reader) == readers_functions(database)
    assert {"tokens", "commands", "schema_version"} <= unreadable_by(database, reader)
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        database.connect(user=reader).execute("DELETE FROM waystone.events")


@pytest.mark.parametrize("options", [["--no-acl"], []], ids=["no_acl", "acl"])
def test_restore_leaves_a_reader_only_its_queries(cluster, database, options):
    reader, game = new_role(cluster, database, "reader"), new_role(cluster, database, "game")
    grants = f"SELECT waystone.grant_reader_role('{reader}'), waystone.grant_game_role('{game}')"
    database.import_grid(field(3))
    database.execute(grants)
    with cluster.create_database() as restored:
        restored.execute(f"ALTER DEFAULT PRIVILEGES GRANT EXECUTE ON FUNCTIONS TO {reader}, {game}")
        copy(database, restored, *options)
        assert "teleport" in callable_by(restored, reader)
        assert f"{reader} could call every function" in waystone("migrate", restored.url).stderr
        assert callable_by(restored, "public") == set()
        if options:
            assert callable_by(restored, reader) == set()
            restored.execute(grants)
        assert callable_by(restored, reader) == readers_functions(restored)
        assert callable_by(restored, game) >= callable_by(database, game) > {"teleport"}


def test_role_that_is_made_a_reader_before_the_first_start_after_a_restore_can_only_read(cluster, database):
    reader = new_role(cluster, database, "reader")
    database.migrate()
    with cluster.create_database() as restored:
        copy(database, restored, "--no-acl")
        restored.execute("SELECT waystone.grant_reader_role(%s)", reader)
        assert callable_by(restored, reader) == readers_functions(restored)


@pytest.mark.timeout(600)  # It may have to build the first release.
def test_games_own_grants_survive_an_upgrade_and_every_start(cluster, database):
    reader, backup = new_role(cluster, database, "reader"), new_role(cluster, database, "backup")
    database.execute(f"ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO {backup}")
    import_with_first_release(database)
    database.execute("SELECT waystone.grant_reader_role(%s)", reader)
    database.execute(f"GRANT EXECUTE ON FUNCTION waystone.take_events TO {reader}")
    database.execute(f"GRANT UPDATE (tick_ms) ON waystone.worlds TO {reader}")
    database.execute("GRANT EXECUTE ON FUNCTION waystone.presence TO PUBLIC")
    for _ in "upgrade", "start":
        database.migrate()
        assert callable_by(database, reader) == readers_functions(database) | {"take_events"}
        assert callable_by(database, "public") == {"presence"}
        assert database.value("SELECT has_column_privilege(%s, 'waystone.worlds', 'tick_ms', 'UPDATE')", reader)
        assert unreadable_by(database, backup) == set()


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_database_that_is_not_utf8_is_refused_with_the_remedy(cluster, database, encoding):
    name = f"{database.name}_{encoding.lower()}"
    cluster.execute(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
    stderr = waystone("serve", cluster.url(name), "--listen=127.0.0.1:0", status=1).stderr
    assert encoding in stderr and "ENCODING 'UTF8'" in stderr
    with Database(cluster.url(name), name) as refused:
        assert refused.value("SELECT to_regnamespace('waystone') IS NULL")


def test_roles_time_limits_do_not_apply_to_the_servers_sessions(cluster, database, serve):
    """transaction_timeout is among them from PostgreSQL 17."""
    database.import_grid(field(5))
    wanted = ["statement_timeout", "transaction_timeout", "idle_in_transaction_session_timeout", "idle_session_timeout"]
    limits = [name for (name,) in database.rows("SELECT name FROM pg_settings WHERE name = ANY (%s)", wanted)]
    database.execute(
        """CREATE TABLE seen (name text, setting text);
           CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
           BEGIN INSERT INTO public.seen SELECT name, setting FROM pg_settings WHERE name ~ 'timeout'; RETURN NULL; END
           $$;
           CREATE TRIGGER note AFTER UPDATE OF world_tile_x ON waystone.characters EXECUTE FUNCTION note()"""
    )
    for name in limits:
        cluster.execute(f"ALTER ROLE {database.name} SET {name} = '7s'")
    serve().join("ada").walk_to(1, 0)
    seen = database.rows("SELECT DISTINCT name, setting FROM seen WHERE name = ANY (%s)", limits)
    assert sorted(seen) == [(name, "0") for name in sorted(limits)]


@contextlib.contextmanager
def refusing_connection_checks(cluster):
    """A relay that spoils the setting's value. PostgreSQL then answers with the SQLSTATE that it gives on Windows."""

    def relay(source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data.replace(b"check_interval = '1s'", b"check_interval = '-1'"))
            target.shutdown(socket.SHUT_RDWR)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", cluster.port)) as postgres:
                for end in self.request, postgres:
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=relay, args=(postgres, self.request), daemon=True).start()
                relay(self.request, postgres)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield listener.server_address[1]
        finally:
            listener.shutdown()


def test_server_that_refuses_connection_checks_is_used_without_them(cluster, database):
    database.import_grid(field(3))
    cluster.execute(f"ALTER ROLE {database.name} SET log_statement = 'all'")
    with refusing_connection_checks(cluster) as port:
        with Server(database.url.replace(f":{cluster.port}/", f":{port}/")) as server:
            assert server.join("ada").walk_to(2, 0)["movement_status"] == "reached"
    assert "check_interval = '-1'" in cluster.log
