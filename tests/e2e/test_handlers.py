"""The game's functions, run by the server: exactly once, in order, and with their trouble kept to their own world."""

import pytest
from logic import SLOW_TICK_MS, action, drained, error_of, failures, fresh, handler, settle, shared_server
from town import call

from harness import ROOT, Server, wait_until, waystone

TIMEOUT_MS = 600


@pytest.fixture(scope="module")
def shared(cluster):
    worlds = {"main": SLOW_TICK_MS, "other": SLOW_TICK_MS}
    with shared_server(cluster, worlds, handler_timeout_ms=TIMEOUT_MS, handler_connections=2) as pair:
        pair[0].execute("CREATE TABLE seen (no serial, handler text, event_id bigint, world text, data jsonb)")
        yield pair


@pytest.fixture
def db(shared):
    yield shared[0]
    shared[0].execute("SELECT waystone.off_event(type, handler) FROM waystone.event_handlers")
    drained(shared[0])
    shared[0].execute("DELETE FROM seen")


@pytest.fixture
def server(shared):
    return shared[1]


def noting(name):
    return f"INSERT INTO seen VALUES (DEFAULT, '{name}', event.event_id, event.world, event.data)"


def on_timer(db, body, name=None):
    name = handler(db, body, "void", name)
    assert call(db, f"on_event('timer', '{name}')")
    return name


def raise_timers(db, count, world="main"):
    """Events whose data has 1 to count, which come in one commit."""
    db.execute(
        "SELECT waystone.set_timer(%s, 't' || n, 0, to_jsonb(n)) FROM generate_series(1, %s::integer) n", world, count
    )


def seen(db, count):
    wait_until(lambda: db.value("SELECT count(*) FROM seen") >= count, f"{count} calls")
    drained(db)
    return [number for (number,) in db.rows("SELECT data -> 'data' FROM seen ORDER BY no")]


def test_handlers_get_each_later_event_once_in_the_worlds_order_and_then_by_name(db):
    raise_timers(db, 1)
    wait_until(lambda: db.events("timer"), "an event from before the handlers")
    before = db.value("SELECT max(event_id) FROM waystone.events")
    with db.connect() as connection:
        for name in ("second", "first"):
            on_timer(connection, noting(name), name)
    assert not call(db, "on_event('timer', 'public.first')")
    raise_timers(db, 130)
    raise_timers(db, 70, "other")
    seen(db, 400)
    for world in ("main", "other"):
        raised = db.rows(
            "SELECT event_id FROM waystone.events WHERE type = 'timer' AND world = %s AND event_id > %s ORDER BY 1",
            world,
            before,
        )
        calls = db.rows("SELECT event_id, handler FROM seen WHERE world = %s ORDER BY no", world)
        assert calls == [(event_id, name) for (event_id,) in raised for name in ("first", "second")]
    taken = db.value("SELECT count(*) FROM waystone.take_events('outside', 1000) WHERE type = 'timer'")
    assert taken == len(db.events("timer"))


def test_a_handler_can_be_replaced_and_removed_while_the_server_runs(db):
    name = on_timer(db, noting("old"))
    raise_timers(db, 1)
    seen(db, 1)
    handler(db, noting("new"), "void", name)
    on_timer(db, noting("witness"), "witness")
    raise_timers(db, 1)
    seen(db, 3)
    assert call(db, f"off_event('timer', 'public.{name}')") and not call(db, f"off_event('timer', '{name}')")
    raise_timers(db, 1)
    seen(db, 4)
    assert db.value("SELECT array_agg(handler ORDER BY no) FROM seen") == ["old", "new", "witness", "witness"]


def test_a_handlers_name_is_looked_up_on_the_callers_path_and_is_never_run_as_sql(db):
    db.execute('CREATE SCHEMA "My Game"')
    handler(db, noting("odd"), "void", '"My Game"."a; b"')
    with db.connect() as connection:
        connection.execute('SET search_path = "My Game"')
        assert call(connection, """on_event('timer', '"a; b"')""")
    raise_timers(db, 1)
    assert seen(db, 1) == [1]
    assert error_of(db, "SELECT waystone.on_event('timer', 'missing')")[0] == "P0002"
    assert error_of(db, "SELECT waystone.on_event('timer', 'now(); --')")[0] == "22023"
    assert error_of(db, "SELECT waystone.define_action('a', 'pg_catalog.pg_sleep')")[0] == "P0002"
    assert "must be one of action, " in error_of(db, """SELECT waystone.on_event('timers', '"My Game"."a; b"')""")[1]


@pytest.mark.parametrize(
    "trouble, sqlstate",
    [
        ("PERFORM 1 / 0", "22012"),
        ("ASSERT false", "P0004"),
        ("PERFORM pg_sleep(60)", "57014"),
        ("INSERT INTO orphans VALUES (1, 2)", "23503"),
        ("UPDATE waystone.characters SET world_tile_x = 0", "42501"),
        ("PERFORM pg_terminate_backend(pg_backend_pid()); PERFORM pg_sleep(1)", "57P01"),
        ("LOOP BEGIN PERFORM pg_sleep(9); EXCEPTION WHEN query_canceled THEN NULL; END; END LOOP", "57014"),
    ],
)
def test_a_handler_that_fails_is_undone_alone_and_reported(db, server, trouble, sqlstate):
    db.execute(
        "CREATE TABLE IF NOT EXISTS orphans (id int PRIMARY KEY, parent int REFERENCES orphans INITIALLY DEFERRED)"
    )
    failed_before = server.metrics()["waystone_handler_failures_total"]
    name = on_timer(db, f"{noting('')}; IF event.data -> 'data' = '2' THEN {trouble}; END IF")
    raise_timers(db, 3)
    assert seen(db, 2) == [1, 3]
    assert [state for state, _ in failures(db, name)] == [sqlstate]
    [row] = server.admin.post("/v1/admin/recent_handler_failures", {"max_count": 1}).ok()["rows"]
    assert (row["handler"], row["world"], row["sqlstate"]) == (name, "main", sqlstate)
    wait_until(lambda: server.metrics()["waystone_handler_failures_total"] == failed_before + 1, "the count")
    wait_until(lambda: 'world "main": handler "handler_' in server.log, "the log")


@pytest.mark.parametrize("sqlstate, bad_tries, succeeds", [("40001", 5, True), ("40P01", 6, False)])
def test_a_conflict_is_tried_again_five_times(db, sqlstate, bad_tries, succeeds):
    tries = fresh("tries")
    db.execute(f"CREATE SEQUENCE {tries}")
    name = on_timer(db, f"{noting('')}; IF nextval('{tries}') <= {bad_tries} THEN RAISE SQLSTATE '{sqlstate}'; END IF")
    raise_timers(db, 2)
    assert seen(db, 1 + succeeds) == ([1, 2] if succeeds else [2])
    assert [state for state, _ in failures(db, name)] == ([] if succeeds else [sqlstate])
    assert db.value(f"SELECT last_value FROM {tries}") == 7


def test_two_worlds_that_lock_rows_in_opposite_orders_both_finish(db):
    db.execute("CREATE TABLE pair AS SELECT unnest('{main, other}'::text[]) AS world, 0 AS count")
    name = on_timer(
        db,
        f"""UPDATE pair SET count = count + 1 WHERE world = event.world; PERFORM pg_sleep(0.02);
            UPDATE pair SET count = count + 1 WHERE world <> event.world; {noting('')}""",
    )
    db.execute("SELECT waystone.set_timer(world, 't', 0) FROM waystone.worlds")
    seen(db, 2)
    assert db.rows("SELECT count FROM pair") == [(2,), (2,)] and not failures(db, name)


def test_calls_that_share_a_transaction_can_each_make_a_table_for_it(db):
    on_timer(db, f"CREATE TEMP TABLE scratch () ON COMMIT DROP; {noting('')}")
    raise_timers(db, 3)
    assert seen(db, 3) == [1, 2, 3]


@pytest.mark.parametrize(
    "trouble",
    [
        "PERFORM pg_sleep(60)",
        "PERFORM waystone.set_timer('other', event.event_id || n, 0) FROM unnest('{a,b}'::text[]) n",
    ],
)
def test_a_world_whose_handlers_hang_or_feed_themselves_holds_up_no_other(db, server, trouble):
    echo = action(db, "RETURN event.data -> 'data'")
    name = on_timer(db, trouble)
    raise_timers(db, 100, "other")
    behind = "SELECT count(*) > 50 FROM waystone.handler_queue WHERE world = 'other'"
    wait_until(lambda: db.value(behind), "a backlog")
    ada = server.join(fresh("ada"))
    assert [ada.act(echo, number)["result"] for number in range(5)] == list(range(5))
    assert db.value(f"SELECT ({behind}) OR EXISTS (SELECT FROM waystone.timers)")
    call(db, f"off_event('timer', '{name}')")
    wait_until(lambda: not db.value("SELECT count(*) FROM waystone.timers"), "the timers to run out")
    settle(db)


def test_calls_wait_through_a_crash_and_run_once(database, serve):
    server = serve("S..")
    database.execute("CREATE TABLE seen (no serial, handler text, event_id bigint, world text, data jsonb)")
    on_timer(database, f"{noting('')}; PERFORM pg_sleep(0.004)")
    raise_timers(database, 100)
    wait_until(lambda: database.value("SELECT count(*) FROM seen"), "the first calls")
    server.kill()
    assert database.value("SELECT count(*) FROM waystone.handler_queue")
    server.restart()
    assert seen(database, 100) == list(range(1, 101))


def test_handlers_run_with_the_role_of_the_handler_database(cluster, database):
    database.import_grid("S..")
    role = f"{database.name}_game"
    cluster.execute(f"CREATE ROLE {role} LOGIN")
    url = cluster.url(database.name, role)

    def refusal(handler_url):
        flags = ("--database", database.url, "--listen", "127.0.0.1:0", "--handler-database", handler_url)
        return waystone("serve", *flags, status=1).stderr

    assert "must name the same database" in refusal(cluster.url("postgres", role))
    assert "grant_game_role" in refusal(url)
    call(database, f"grant_game_role('{role}')")
    with Server(database, handler_database=url) as server:
        ada = server.join("ada")
        assert ada.act(action(database, "RETURN to_jsonb(current_user)"))["result"] == role
        assert ada.act(action(database, "PERFORM waystone.refuse('no', 'No.')"))["error"]["code"] == "no"
        spy = action(database, "RETURN (SELECT jsonb_agg(token_hash) FROM waystone.tokens)")
        assert ada.act(spy)["error"]["code"] == "failed" and failures(database, spy)[0][0] == "42501"
    with database.connect(user=role, autocommit=True) as game:
        assert error_of(game, f"SELECT waystone.on_event('timer', '{spy}')")[0] == "42501"


def test_the_example_shop_trades_and_adds_up(database, serve):
    server = serve("S..")
    database.execute((ROOT / "etc" / "examples" / "shop.sql").read_text())
    settle(database)
    ada, sword = server.join("ada"), {"item": "sword"}
    assert [ada.act("buy", sword).get("error", {}).get("code") for _ in range(3)] == [None, None, "too_poor"]
    assert ada.act("sell", sword)["result"] == {"text": "You sell a sword."}
    assert ada.act("sell", {"item": "rope"})["error"]["code"] == "not_yours"
    assert ada.act("buy", {"item": ["'; --"]})["error"]["code"] == "no_such_item"
    assert ada.model.private_state == {"gold": 60, "goods": {"sword": 1}}
    assert database.rows("SELECT * FROM shop.discrepancies") == []
    database.execute("UPDATE shop.goods SET count = 2")
    assert database.rows("SELECT * FROM shop.discrepancies") == [("sword",)]
