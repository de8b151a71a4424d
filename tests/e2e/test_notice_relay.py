"""While commands are frequent, a server sends their notifications, so that the game's commits need not take turns."""

from harness import field, wait_until

RELAYED = "SELECT count(*) FROM waystone.notices_to_relay WHERE payload = 'ccave'"
RENAMED = "SELECT count(*) FROM waystone.characters WHERE display_name = 'Ada'"


def rename_in_a_rush(database):
    """Returns the open transaction, which has left its notification to the server."""
    game = database.connect()

    def is_relayed():
        for _ in range(20):
            database.execute("SELECT waystone.stop('bob')")
        game.execute("SELECT waystone.set_display_name('ada', 'Ada')")
        return game.execute(RELAYED).fetchone()[0] or game.rollback()

    wait_until(is_relayed, "the server to relay notices")
    return game


def serve_two_worlds(database, serve):
    database.import_grid(field(4, 4), world="cave")
    server = serve(field(4, 4))
    server.login("ada", world="cave")
    server.login("bob", world="main")
    return server


def test_a_transaction_that_outlasts_the_rush_is_still_announced(database, serve):
    serve_two_worlds(database, serve)
    game = rename_in_a_rush(database)
    wait_until(lambda: not database.value("SELECT waystone.notices_are_relayed()"), "the promise to lapse")
    heard = []
    listener = database.connect(autocommit=True)
    listener.add_notify_handler(lambda notice: heard.append(notice.payload))
    listener.execute("LISTEN waystone")
    game.commit()
    wait_until(lambda: listener.execute("SELECT") and "ccave" in heard, "the notification")
    wait_until(lambda: database.value(RENAMED), "the new name")
    assert database.value(RELAYED) == 0


def test_a_command_survives_the_server_that_was_to_announce_it(database, serve):
    server = serve_two_worlds(database, serve)
    game = rename_in_a_rush(database)
    server.kill()
    serve()
    game.commit()
    wait_until(lambda: database.value(RENAMED), "the new name")


def test_dead_rows_that_an_old_snapshot_keeps_are_truncated(database, serve):
    serve_two_worlds(database, serve)
    report = database.connect()
    report.execute("SELECT pg_current_xact_id()")
    database.execute(
        "INSERT INTO waystone.notices_to_relay SELECT 'c' || repeat('x', 200) FROM generate_series(1, 30000)"
    )
    rename_in_a_rush(database).commit()
    assert database.value("SELECT pg_relation_size('waystone.notices_to_relay')") < 4 << 20
