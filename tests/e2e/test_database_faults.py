"""Whatever happens to PostgreSQL, the world pauses, says why, and resumes by itself."""

import contextlib
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from corridor import LENGTH, assert_walks_on, build_corridor, set_off, wait_paused
from faults.database_faults import CUTS
from faults.proxy import REMOVALS, TICK, Network, Trap
from harness import BINARY, Cluster, Database, Process, Server, field, reserved_port, wait_until, waystone


def assert_paused(server, walker, reason):
    wait_paused(server, reason)
    refusal = walker.post("movement_intent", target_tile_x=LENGTH - 1, target_tile_y=0)
    assert "paused" in refusal.error(503, "unavailable") and refusal.headers["Retry-After"]
    wait_until(lambda: reason in server.log, f"the log to say {reason!r}")
    assert server.http.get("/healthz").status == 200
    while walker.poll():
        pass
    assert walker.listen(0.1) == []


@contextlib.contextmanager
def walking(database, url=None, **settings):
    build_corridor(database)
    with Server(url or database, **settings) as server:
        try:
            yield server, set_off(server)
        finally:
            print(server.log)


@contextlib.contextmanager
def replicated(**settings):
    """A primary, its replica, and a database whose URL names both."""
    with Cluster() as primary, primary.create_database() as created, Cluster(primary) as replica:
        for name, value in settings.items():
            primary.execute(f"ALTER SYSTEM SET {name} = '{value}'")
        primary.execute("SELECT pg_reload_conf()")
        hosts = f"127.0.0.1:{primary.port},127.0.0.1:{replica.port}"
        with Database(f"postgresql://{created.name}@{hosts}/{created.name}", created.name) as database:
            yield primary, replica, database


def test_restart_and_crash_of_postgresql_leave_each_world_with_its_server():
    with Cluster() as cluster, cluster.create_database() as database, walking(database) as (server, ada):
        with Server(database) as spare:
            for end in cluster.stop, cluster.kill:
                end()
                database.close()
                assert_paused(server, ada, "could not connect to the database")
                assert spare.admin.post("/v1/login", {"character_id": "bob"}).error(503, "unavailable")
                cluster.start()
                assert_walks_on(ada, server, database)
        assert ada.model.snapshots == 1 and "resumed after" in server.log


def test_connection_that_is_cut_around_a_commit_costs_no_step_and_no_snapshot(cluster, database):
    with Network(lambda: cluster.port) as network:
        with walking(database, network.url(database.name), database_timeout_seconds=1) as (server, ada):
            for how in CUTS:
                assert network.lay(Trap(how, TICK, seconds=0.2)).over.wait(30)
                assert_walks_on(ada, server, database)
            network.drop_connections()
            wait_until(lambda: network.links, "a new connection")
            assert_walks_on(ada, server, database)
            assert ada.model.snapshots == 1 and "lost the database connection" in server.log


def test_a_removal_may_outlast_the_time_out_but_its_lost_answer_holds_up_nothing(cluster, database):
    database.import_grid(field(3))
    database.execute(
        """CREATE SEQUENCE tries;
           CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS $$
           BEGIN PERFORM nextval('public.tries'), pg_sleep(2.5); RETURN NULL; END $$;
           CREATE TRIGGER linger AFTER DELETE ON waystone.worlds EXECUTE FUNCTION linger();
           SELECT waystone.create_world('cave', 'main')"""
    )
    with Network(lambda: cluster.port) as network, Server(network.url(database.name), database_timeout_seconds=1):
        assert network.lay(Trap("swallow_answer", REMOVALS)).over.wait(30)
        assert database.command("remove_world('cave')") == "done"
        assert database.value("SELECT last_value FROM tries") == 1


def test_silent_network(cluster, database):
    with Network(lambda: cluster.port) as network:
        with walking(database, network.url(database.name), database_timeout_seconds=1) as (server, ada):
            network.flowing.clear()
            assert_paused(server, ada, "did not answer within 1 s")
            network.flowing.set()
            assert_walks_on(ada, server, database)


def test_locked_row_pauses_its_world_alone_and_no_burst_follows(database):
    build_corridor(database, "other")
    build_corridor(database, tick_ms=50)
    with Server(database) as server:
        ada, bob = set_off(server, world="main"), set_off(server, "bob", world="other")
        holder = database.connect()
        holder.execute("SELECT FROM waystone.characters WHERE character_id = 'ada' FOR UPDATE")
        assert_paused(server, ada, "locked by another transaction")
        assert_walks_on(bob, server, database, "other")
        [(freed_at,)] = holder.execute("SELECT clock_timestamp()")
        holder.rollback()
        assert_walks_on(ada, server, database)
        since = """SELECT count(*), extract(epoch FROM max(committed_at) - %s) FROM waystone.steps
                   WHERE character_id = 'ada' AND committed_at > %s"""
        steps, seconds = database.row(since, freed_at, freed_at)
        assert steps <= float(seconds) / 0.05 + 2


@contextlib.contextmanager
def small_disk(cluster):
    folder = cluster.folder / "disk"
    folder.mkdir()
    options = f"size=1m,mode=700,uid={cluster.folder.stat().st_uid}"
    mount = subprocess.run(["mount", "-t", "tmpfs", "-o", options, "tmpfs", folder], capture_output=True, text=True)
    if mount.returncode:
        pytest.skip(f"a small disk needs the right to mount a tmpfs: {mount.stderr}")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_full_disk():
    with Cluster() as cluster, small_disk(cluster) as disk, cluster.create_database() as database:
        database.migrate()
        cluster.execute(f"CREATE TABLESPACE small LOCATION '{disk}'")
        cluster.execute("ALTER TABLE waystone.step_batches_0 SET TABLESPACE small", database.name)
        with walking(database) as (server, ada):
            (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free))
            assert_paused(server, ada, "No space left on device")
            (disk / "filler").unlink()
            assert_walks_on(ada, server, database)


def test_standby_is_refused_until_it_is_promoted():
    with replicated(synchronous_standby_names="*") as (primary, replica, database):
        assert "read-only" in waystone("serve", replica.url(database.name), status=1).stderr
        with walking(database) as (server, ada):
            primary.kill()
            database.close()
            assert_paused(server, ada, "read-only")
            replica.execute("SELECT pg_promote()")
            assert_walks_on(ada, server, database)
            assert ada.model.snapshots == 1 and "LOST COMMITS" not in server.log


def test_commit_that_the_synchronous_standby_did_not_confirm_is_not_sent():
    with replicated(synchronous_standby_names="*") as (primary, replica, database):
        with walking(database) as (server, ada):
            replica.stop()
            cancel = """SELECT pg_cancel_backend(pid) FROM pg_stat_activity JOIN pg_locks USING (pid)
                        WHERE wait_event = 'SyncRep' AND locktype = 'advisory'"""
            wait_until(lambda: database.value(cancel), "a tick to wait for the standby")
            assert_paused(server, ada, "standby did not confirm")
            assert ada.model.tile_of("ada") < database.tile_of("ada")
            replica.start()
            assert_walks_on(ada, server, database)


def test_database_that_is_older_than_what_was_sent_is_reported_and_reloaded():
    with replicated() as (primary, replica, database), walking(database) as (server, ada):
        with Database(replica.url(database.name), database.name) as copy:
            has_her = "SELECT to_regclass('waystone.characters') IS NOT NULL"
            wait_until(lambda: copy.value(has_her) and copy.steps_of("ada"), "the replica to catch up")
        replica.stop(signal.SIGQUIT)
        x, _ = database.tile_of("ada")
        ada.poll_until(lambda: ada.model.tile_of("ada") > (x + 5, 0))
        ada.walk_to(x + 30, 0)  # So that no tick is under way, whose failure would show the loss.
        primary.kill()
        database.close()
        replica.start()
        replica.execute("SELECT pg_promote()")
        wait_until(lambda: server.log.count("serving world") == 2, "a reload")
        assert server.log.count("THE DATABASE HAS LOST COMMITS") == 1
        server.wait_ready()
        ada.expect("world_snapshot")
        assert ada.model.snapshots == 2
        ada.poll_until(lambda: ada.model.tile_of("ada") > (x + 31, 0), "the walk that the replica knows of")


def test_tick_is_dropped_when_a_command_that_it_applied_has_vanished(database, serve):
    server = serve(field(9))
    ada, holder = server.join("ada"), database.connect()
    holder.execute("SELECT FROM waystone.world_clocks FOR UPDATE")
    database.execute("SELECT waystone.teleport('ada', 8, 0)")
    wait_until(lambda: "locked" in server.log, "the tick to wait")
    holder.execute("DELETE FROM waystone.commands")
    holder.commit()
    wait_until(lambda: server.log.count("serving world") == 2, "a reload")
    assert database.tile_of("ada") == (0, 0) and database.events("command_done") == []
    server.wait_ready()
    ada.poll()
    assert ada.track() == []


def test_deletion_that_times_out_is_reported_and_history_is_still_emptied(database, serve):
    server = serve(field(3), database_timeout_seconds=1, step_retention_seconds=0.5)
    database.execute(
        """SELECT waystone.create_character('bob');
           CREATE TABLE purses (owner text REFERENCES waystone.characters (character_id) ON DELETE CASCADE);
           INSERT INTO purses VALUES ('bob');
           CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(600); END $$;
           CREATE TRIGGER dawdle BEFORE DELETE ON purses FOR EACH ROW EXECUTE FUNCTION dawdle();
           SELECT waystone.delete_character('bob')"""
    )
    wait_until(lambda: "could not finish housekeeping: the database did not answer" in server.log, "a warning")
    server.join("ada").walk_to(2, 0)
    wait_until(lambda: not database.steps_of("ada"), "the steps to age")


@pytest.mark.parametrize("given, used", [("off", "on"), ("remote_apply", "remote_apply")])
def test_ticks_never_commit_with_synchronous_commit_off(database, given, used):
    database.migrate()
    database.execute(f"ALTER DATABASE {database.name} SET synchronous_commit = {given}")
    database.execute("ALTER TABLE waystone.step_batches ADD durability text")
    database.execute(
        "ALTER TABLE waystone.step_batches ALTER durability SET DEFAULT current_setting('synchronous_commit')"
    )
    with walking(database):
        assert database.rows("SELECT DISTINCT durability FROM waystone.step_batches") == [(used,)]


def test_fsync_off_is_warned_of(serve):
    assert "fsync" not in serve().log
    with Cluster(fsync="off") as cluster, cluster.create_database() as database, Server(database) as server:
        assert "fsync off" in server.log


@contextlib.contextmanager
def pgbouncer(cluster, database, mode):
    """Gives a URL."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin") or pytest.skip("needs pgbouncer")
    port, settings = reserved_port(), cluster.folder / f"{database.name}.ini"
    settings.write_text(
        f"[databases]\n{database.name} = host=127.0.0.1 port={cluster.port} user={database.name}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = any\npool_mode = {mode}\n"
    )
    as_owner = {"user": cluster.folder.stat().st_uid} if os.geteuid() == 0 else {}
    process = Process([program, settings], **as_owner)
    try:
        wait_until(lambda: "process up" in process.log, "PgBouncer to start")
        yield f"postgresql://{database.name}@127.0.0.1:{port}/{database.name}"
    finally:
        process.kill()


def test_pgbouncer_in_session_mode_works(cluster, database):
    with pgbouncer(cluster, database, "session") as url, walking(database, url) as (first, ada), Server(url) as second:
        first.kill()
        assert_walks_on(ada, second, database)
        assert database.command("stop('ada')") == "done"


def test_pgbouncer_in_transaction_mode_is_refused_before_anything_is_changed(cluster, database):
    with pgbouncer(cluster, database, "transaction") as url, ThreadPoolExecutor() as pool:
        for result in pool.map(lambda command: waystone(command, url, status=1), ["serve", "migrate"]):
            assert "pool_mode = session" in result.stderr
        with Database(url, database.name) as pooled:
            assert pooled.row("SELECT to_regnamespace('waystone'), current_setting('waystone.writer', true)") == (
                None,
                None,
            )


def test_servers_that_start_together_migrate_once(database):
    with ThreadPoolExecutor() as pool, contextlib.ExitStack() as stack:
        servers = list(pool.map(lambda _: stack.enter_context(Server(database)), range(4)))
        assert sum(server.log.count("migrating the schema") for server in servers) == 1


def test_upgrade_that_waits_for_a_report_does_not_hold_up_running_worlds(database):
    with walking(database) as (server, ada):
        database.execute("UPDATE waystone.schema_version SET functions_hash = 'an earlier release'")
        report = database.connect()
        report.execute("SELECT count(*) FROM waystone.steps")
        upgrade = Process([BINARY, "migrate", database.url])
        wait_until(lambda: "waiting for another transaction" in upgrade.log, "the migration to wait")
        assert_walks_on(ada, server, database)
        report.rollback()
        upgrade.wait()
        assert_walks_on(ada, server, database)
        assert "migrating the schema" in upgrade.log and ada.model.snapshots == 1


@pytest.mark.parametrize("column", ["migrations", "functions_version"])
def test_older_program_refuses_a_newer_schema(database, column):
    database.migrate()
    version = database.row(f"UPDATE waystone.schema_version SET {column} = {column} + 1 RETURNING *")
    assert "newer than this program" in waystone("serve", database.url, "--listen=127.0.0.1:0", status=1).stderr
    assert database.row("SELECT * FROM waystone.schema_version") == version
