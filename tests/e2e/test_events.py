"""What becomes an event, and how take_events hands events out."""

import select
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from town import build_town, call, create, event, events, outcome

from harness import wait_until


def take(connection, consumer="game", max_count=100):
    query = f"SELECT world, type, event_id, data FROM waystone.take_events('{consumer}', {max_count})"
    return connection.execute(query).fetchall()


def make_events(database, count, world="main"):
    """Returns the ids of that many commands, once each has its event."""
    send = "SELECT waystone.send_to_world(%s, '{}') FROM generate_series(1, %s)"
    commands = [command for command, in database.rows(send, world, count)]
    outcome(database, commands[-1])
    return commands


def command_ids(taken, world="main"):
    return [data["command_id"] for event_world, _, _, data in taken if event_world == world]


def test_a_visit_is_told_in_order_with_who_and_where(database, serve):
    build_town(database)
    ada = serve(grace_seconds=1).join("ada", (6, 0))
    ada.walk_to(14, 0)
    event(database, "left", "ada")
    told = database.rows("SELECT type, character_id, data FROM waystone.take_events('game')")

    def at(x, **data):
        return {"map_id": f"main@{x // 8},0", "world_tile_x": x, "world_tile_y": 0, **data}

    assert told == [
        ("present", "ada", at(6)),
        ("map_crossed", "ada", at(8, previous_map_id="main@0,0")),
        ("area_entered", "ada", at(10, area="yard")),
        ("area_left", "ada", at(13, area="yard")),
        ("walk_ended", "ada", at(14, status="reached")),
        ("left", "ada", at(14)),
    ]


def test_an_event_is_committed_with_the_step_that_caused_it(town, database):
    town.join("ada", (8, 0)).walk_to(10, 0)
    assert (
        database.rows(
            """SELECT e.type, s.world_tile_x FROM waystone.events e JOIN waystone.steps s USING (world, tick)
           WHERE s.kind = 'step' ORDER BY e.event_id"""
        )
        == [("area_entered", 10), ("walk_ended", 10)]
    )


def test_an_area_has_its_shape_and_a_teleport_enters_it(town, database):
    create(database, "ada")
    database.command("teleport('ada', 21, 1)")
    assert events(database, "area_entered") == []
    database.command("teleport('ada', 20, 1)")
    database.command("teleport('ada', 11, 1)")
    assert [data["area"] for data in events(database, "area_entered")] == ["corner", "yard"]
    assert [data["area"] for data in events(database, "area_left")] == ["corner"]


def test_a_portal_is_an_event(town, database):
    town.join("ada", (0, 5)).intend(0, 7)
    used = event(database, "portal_used", "ada")
    assert (used["portal"], used["to_world"]) == ("well", "cellar")


def test_a_chasing_npc_that_catches_up_is_an_event(town, database):
    town.join("ada")
    database.command("""spawn_npc('main', 'wolf', 4, 0, '{"behavior": "chase"}')""")
    assert event(database, "npc_caught", "ada")["npc_id"] == "wolf"


def test_a_notification_wakes_consumers(town, database):
    listener, payloads = database.connect(autocommit=True), []
    listener.add_notify_handler(lambda notification: payloads.append(notification.payload))
    listener.execute("LISTEN waystone_events")
    call(database, "send_to_world('cellar', '{}')")
    assert select.select([listener], [], [], 30)[0]
    assert len(take(listener)) == 1
    assert payloads == ["cellar"]


def test_the_place_moves_with_the_callers_transaction(town, database):
    commands = make_events(database, 5)
    game = database.connect()
    assert command_ids(take(game, max_count=3)) == commands[:3]
    game.rollback()
    assert command_ids(take(game, max_count=2)) == commands[:2]
    game.commit()
    assert command_ids(take(game)) == commands[2:]
    game.close()
    assert command_ids(take(database)) == commands[2:]
    assert take(database) == []
    assert command_ids(take(database, "another")) == commands


@pytest.mark.parametrize("known", [True, False], ids=["known consumer", "new consumer"])
def test_a_second_caller_waits_and_gets_what_follows(town, database, known):
    if known:
        take(database)
    commands = make_events(database, 4)
    first, second = database.connect(), database.connect()
    assert command_ids(take(first, max_count=2)) == commands[:2]
    with ThreadPoolExecutor(1) as pool:
        pid = second.info.backend_pid
        later = pool.submit(take, second)
        wait_until(lambda: database.value("SELECT pg_blocking_pids(%s)", pid), "the second caller to wait")
        first.commit()
        assert command_ids(later.result()) == commands[2:]


def test_a_busy_world_does_not_hold_up_a_quiet_one(town, database):
    busy, quiet = make_events(database, 50), make_events(database, 2, "cellar")
    taken = take(database, max_count=10)
    assert (command_ids(taken), command_ids(taken, "cellar")) == (busy[:8], quiet)


def test_none_is_skipped_while_two_worlds_commit(town, database):
    sent, taken = {"main": [], "cellar": []}, []
    for turn in range(400):
        world = "main" if turn % 3 else "cellar"
        sent[world].append(call(database, f"send_to_world('{world}', '{{}}')"))
        taken += take(database, max_count=1 + turn % 7)
    wait_until(lambda: taken.extend(take(database)) or len(taken) >= 400, "every event")
    assert {world: command_ids(taken, world) for world in sent} == sent


def test_a_consumer_that_fell_behind_is_told_and_a_new_one_is_not(database, serve):
    build_town(database)
    server = serve(event_retention_seconds=0.5)
    take(database, "late")
    make_events(database, 3)
    last = database.value("SELECT max(event_id) FROM waystone.events")
    assert len(take(database, "on time")) == 3
    old_snapshot = database.connect()
    old_snapshot.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
    old_snapshot.execute("SELECT 1")
    wait_until(lambda: not events(database, "command_done"), "retention")
    with pytest.raises(psycopg.errors.SerializationFailure):
        take(old_snapshot, "late")
    old_snapshot.close()

    server.settings["event_retention_seconds"] = 3600
    server.restart()
    kept = make_events(database, 1)
    missed, *rest = take(database, "late")
    assert missed == ("main", "events_missed", last, {"after_event_id": 0, "through_event_id": last})
    assert command_ids(rest) == command_ids(take(database, "on time")) == command_ids(take(database, "new")) == kept
    assert take(database, "late") == []
