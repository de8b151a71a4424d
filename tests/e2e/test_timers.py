"""Timers raise their event exactly once, when it is due, whatever else is going on."""

import pytest
from logic import SLOW_TICK_MS, error_of, fresh, settle, shared_server
from town import call, event, events

from harness import wait_until


@pytest.fixture(scope="module")
def shared(cluster):
    with shared_server(cluster, {"main": SLOW_TICK_MS}) as pair:
        yield pair


@pytest.fixture
def db(shared):
    return shared[0]


def raised(db, timer_id):
    return [data["data"] for data in events(db, "timer") if data["timer_id"] == timer_id]


def let_pass(db, seconds):
    timer_id = fresh("marker")
    call(db, f"set_timer('main', '{timer_id}', {seconds})")
    event(db, "timer", timer_id=timer_id)


def test_a_timer_raises_one_event_when_it_is_due_and_is_no_command(db):
    began = db.value("SELECT clock_timestamp()")
    call(db, """set_timer('main', 'egg', 0.2, '{"soft": true}')""")
    assert event(db, "timer", timer_id="egg") == {"timer_id": "egg", "data": {"soft": True}}
    when = db.value("SELECT committed_at FROM waystone.events WHERE data ->> 'timer_id' = 'egg'")
    assert (when - began).total_seconds() >= 0.2
    assert not call(db, "cancel_timer('main', 'egg')") and not db.events("command_done")


def test_a_timer_can_be_replaced_cancelled_and_rolled_back(db, shared):
    with db.connect() as connection:
        for text in ("'swapped', 0, '1'", "'swapped', 0.05, '2'", "'cancelled', 0"):
            call(connection, f"set_timer('main', {text})")
        assert call(connection, "cancel_timer('main', 'cancelled')")
        connection.commit()
        call(connection, "set_timer('main', 'undone', 0)")
        connection.rollback()
    assert (
        shared[1].admin.post("/v1/admin/set_timer", {"world": "main", "timer_id": "late", "seconds": 99.5}).ok() == {}
    )
    let_pass(db, 0.1)
    assert [raised(db, name) for name in ("swapped", "cancelled", "undone")] == [[2], [], []]
    assert db.rows("SELECT world, timer_id, data, repeat_seconds FROM waystone.timers") == [
        ("main", "late", None, None)
    ]


def test_a_timer_repeats_until_it_is_cancelled(db):
    call(db, "set_timer('main', 'drip', 0, repeat_seconds => 0.02)")
    wait_until(lambda: len(raised(db, "drip")) >= 3, "three drips")
    assert call(db, "cancel_timer('main', 'drip')")
    settle(db)
    count = len(raised(db, "drip"))
    let_pass(db, 0.1)
    assert len(raised(db, "drip")) == count


def test_a_timer_waits_for_the_transaction_that_holds_it_and_delays_no_other(db):
    with db.connect() as connection:
        while True:  # On a busy machine it may come due before it is held.
            held = fresh("held")
            call(db, f"set_timer('main', '{held}', 0.15)")
            if call(connection, f"cancel_timer('main', '{held}')"):
                break
        let_pass(db, 0.2)
        assert raised(db, held) == []
        connection.rollback()
    event(db, "timer", timer_id=held)


@pytest.mark.parametrize(
    "arguments, sqlstate, words",
    [
        ("'nowhere', 't', 1", "P0002", "nowhere"),
        ("'main', '', 1", "22023", "timer_id"),
        ("'main', 't', NULL", "22004", "seconds"),
        ("'main', 't', -1", "22023", "seconds"),
        ("'main', 't', 'NaN'", "22023", "seconds"),
        ("'main', 't', 'Infinity'", "22023", "seconds"),
        ("'main', 't', 1, repeat_seconds => 0", "22023", "repeat_seconds"),
        ("'main', 't', 1, to_jsonb(repeat('x', 20000))", "22023", "data"),
    ],
)
def test_a_bad_timer_is_refused_with_its_cause(db, arguments, sqlstate, words):
    state, message = error_of(db, f"SELECT waystone.set_timer({arguments})")
    assert state == sqlstate and words in message


def test_timers_outlast_a_crash_and_missed_repeats_raise_one_event(database, serve):
    server = serve("S..")
    server.kill()
    call(database, "set_timer('main', 'once', 0)")
    call(database, "set_timer('main', 'hourly', 0, repeat_seconds => 3600)")
    database.execute("UPDATE waystone.timers SET due_at = due_at - interval '5.5 hours'")
    server.restart()
    let_pass(database, 0.05)
    assert raised(database, "once") == raised(database, "hourly") == [None]
    assert database.value("SELECT due_at - now() BETWEEN '25 min' AND '30 min' FROM waystone.timers")
