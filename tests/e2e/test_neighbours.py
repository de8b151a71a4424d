"""One world's trouble stays its own, and the server says what is wrong."""

from corridor import assert_walks_on, build_corridor, set_off
from instances import create_world
from town import create

from harness import field, wait_until

ROWS_READ = """SELECT seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes i WHERE i.relid = t.relid)
               FROM pg_stat_user_tables t WHERE relname = 'commands'"""


def test_a_backlog_for_a_world_that_nobody_serves_is_not_read(database, serve):
    """The benchmark `created_worlds` times this with 2,000,000 commands."""
    database.import_grid(field(8))
    database.import_grid(field(8), "attic")
    create(database, "ada")
    backlog = 100_000
    database.execute(
        "INSERT INTO waystone.commands (world, kind) SELECT 'attic', 'message' FROM generate_series(1, %s)", backlog
    )
    with serve(world="main", step_retention_seconds=0.6):
        for x in range(1, 8):
            assert database.command("move('ada', %s, 0)", x) == "reached"
    others = (
        "SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND usesysid > 0"
    )
    wait_until(lambda: not database.rows(others), "the server's sessions to report and end")
    assert 0 < database.value(ROWS_READ) < backlog / 10


def test_many_worlds_that_wait_for_locked_rows_leave_the_others_their_connections(database, serve):
    build_corridor(database)
    server = serve(database_connections=4)
    for number in range(10):
        create_world(database, f"w{number}")
    stuck = [set_off(server, f"c{number}", world=f"w{number}") for number in range(10)]
    ada = set_off(server)
    holder = database.connect()
    holder.execute("SELECT FROM waystone.characters WHERE world <> 'main' FOR UPDATE")
    wait_until(lambda: server.metrics()['waystone_world_paused{world=""}'] == 10, "all ten to wait")
    assert "locked" in server.http.get("/readyz").error(503)
    assert_walks_on(ada, server, database)
    assert database.command("send_to_world('main', '{}')") == "done"
    assert server.join("bob").walk_to(5, 0)["movement_status"] == "reached"
    holder.rollback()
    assert_walks_on(stuck[0], server, database, "w0")


def test_readyz_fails_while_logins_cannot_connect_or_write(cluster, database, serve):
    server = serve(field(3))

    def readiness():
        return server.http.get("/readyz").status

    def assert_neither_works(cause):
        server.admin.post("/v1/login", {"character_id": "ada"}).error(503)
        wait_until(lambda: readiness() == 503, "the last good answer to age")
        assert cause in server.http.get("/readyz").error(503)
        server.http.get("/readyz", world="main").ok()

    database.execute("SELECT")
    cluster.execute(f"ALTER DATABASE {database.name} ALLOW_CONNECTIONS false")
    assert_neither_works("nobody can log in: could not connect")
    cluster.execute(f"ALTER DATABASE {database.name} ALLOW_CONNECTIONS true")
    wait_until(lambda: readiness() == 200, "logins to work")
    with database.connect() as holder:
        holder.execute("LOCK TABLE waystone.tokens IN SHARE MODE")
        assert_neither_works("nobody can log in")
    assert readiness() == 200


def test_a_player_whose_deletion_is_refused_plays_on(database, serve):
    ada = serve(field(8)).join("ada")
    database.execute(
        "CREATE TABLE debts (debtor text REFERENCES waystone.characters); INSERT INTO debts VALUES ('ada')"
    )
    with ada.socket() as socket:
        socket.walk_to(1, 0)
        assert database.command("delete_character('ada')") == "referenced"
        wait_until(lambda: database.present() == {"ada": "main"}, "her return, with no word from her client")
        assert socket.walk_to(3, 0)["movement_status"] == "reached"
    database.execute(
        """DELETE FROM debts;
           CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'she leads a guild'; END $$;
           CREATE TRIGGER keep BEFORE DELETE ON waystone.characters FOR EACH ROW EXECUTE FUNCTION keep()"""
    )
    assert database.command("delete_character('ada')") == "refused"
    assert database.events("command_done")[-1][1]["reason"] == "she leads a guild"
    database.execute("CREATE OR REPLACE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'")
    assert database.command("delete_character('ada')") == "refused"
    assert ada.snapshot()["world"] == "main"
