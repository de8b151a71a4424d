"""take_events and retention, with worlds that come and go."""

import psycopg
from instances import create_world
from town import call, events, outcome

from harness import field, wait_until

ADD_EVENTS = """INSERT INTO waystone.events (world, tick, committed_at, type, data, part)
                SELECT 'w' || n, 1, now(), 'timer', '{}', part FROM generate_series(%s::int, %s::int) n,
                    waystone.open_history_parts WHERE history = 'events'"""


def take(database, consumer="game", max_count=100):
    return database.rows("SELECT world, type FROM waystone.take_events(%s, %s)", consumer, max_count)


def places(database):
    return database.value("SELECT places FROM waystone.consumers WHERE consumer = 'game'")


def age_events(database):
    """As housekeeping does: closes the open part, and then empties it."""
    for _ in range(2):
        database.execute("SELECT waystone.rotate_history('events', '0')")


def test_a_consumer_gets_each_created_worlds_events_once_and_keeps_no_place_for_them(database, serve):
    serve(field(3), event_retention_seconds=6)
    database.execute("SELECT waystone.create_world('w' || n, 'main') FROM generate_series(1, 30) n")
    sent = database.rows("SELECT waystone.send_to_world(world, '{}') FROM waystone.worlds, generate_series(1, 3)")
    taken = []
    query = "SELECT (data -> 'command_id')::bigint FROM waystone.take_events('game', 7)"
    wait_until(lambda: taken.extend(database.rows(query)) or len(taken) >= len(sent), "every event")
    wait_until(lambda: taken.extend(database.rows(query)) or list(places(database)) == ["main"], "the places to go")
    assert sorted(taken) == sorted(sent)


def test_an_event_that_is_committed_late_is_not_passed_over(database):
    database.import_grid(field(3))
    create_world(database, "w1")
    slow = database.connect()
    slow.execute(ADD_EVENTS, (1, 1))
    database.execute(ADD_EVENTS, 2, 2)
    database.execute("SELECT waystone.settle_events()")
    assert take(database) == [("w2", "timer")] and take(database) == []
    slow.commit()
    database.execute("SELECT waystone.settle_events()")
    assert take(database) == [("w1", "timer")] and take(database) == [] and places(database) == {}


def test_a_consumer_is_told_what_it_missed_in_created_worlds_and_that_is_bounded(database):
    database.import_grid(field(3))
    create_world(database, "w1")
    take(database, "late")
    database.execute(ADD_EVENTS, 1, 1500)
    assert len(take(database, "on time", 5000)) == 1500
    age_events(database)
    assert not events(database, "timer") and take(database, "on time") == take(database, "new") == []
    missed = take(database, "late", 600) + take(database, "late", 600)
    assert len(missed) == len(set(missed)) == 1001 and (None, "events_missed") in missed
    assert take(database, "late") == [] and not database.rows("SELECT FROM waystone.missed_events")


def test_retention_never_queues_behind_a_parallel_dump(database, serve):
    server = serve(field(3), event_retention_seconds=0.3)
    leader, worker = database.connect(), database.connect()
    leader.execute("LOCK TABLE waystone.events IN ACCESS SHARE MODE")
    outcome(database, call(database, "send_to_world('main', '{}')"))
    overdue = "SELECT FROM waystone.history_parts WHERE history = 'events' AND closed_at < now() - interval '1 second'"

    def locks_as_a_dump_does():
        worker.execute("LOCK TABLE waystone.events IN ACCESS SHARE MODE NOWAIT")
        worker.rollback()
        return database.rows(overdue)

    wait_until(locks_as_a_dump_does, "retention to have tried")
    leader.rollback()
    wait_until(lambda: not events(database, "command_done"), "retention")
    assert "housekeeping" not in server.log


def test_under_remote_apply_retention_takes_no_lock_that_a_standby_replays(database):
    database.import_grid(field(3))
    create_world(database, "w1")
    take(database)
    database.execute(ADD_EVENTS, 1, 1)
    database.execute("SELECT waystone.rotate_history('events', '0')")
    with psycopg.connect(database.url, options="-c synchronous_commit=remote_apply") as upkeep:
        upkeep.execute("SELECT waystone.rotate_history('events', '0')")
        assert not upkeep.execute(
            "SELECT FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'AccessExclusiveLock'"
        ).fetchall()
    assert take(database) == [("w1", "events_missed")]
