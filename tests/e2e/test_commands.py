"""Each command's effect on the database and on clients, and that it happens exactly once."""

import random
from collections import Counter

import pytest
from psycopg.types.json import Jsonb
from town import build_town, call, create, distance, event, events, outcome, slow_down

from harness import Client, wait_until


def test_move_ends_with_the_outcome_of_its_walk(town, database):
    create(database, "ada")
    assert database.command("move('ada', 9, 1)") == "reached"
    assert database.tile_of("ada") == (9, 1)
    assert database.command("move('ada', 9, 1)") == "reached"
    assert database.command("move('ada', 20, 5)") == "blocked"
    assert database.command("move('ada', 9, -50)") == "partial"
    assert database.tile_of("ada") == (9, 0)
    assert database.command("move('ada', 20, 5, nearest => true)") == "partial"
    assert database.tile_of("ada") == (20, 3)


@pytest.mark.parametrize(
    "interruption, expected",
    [("stop('ada')", "stopped"), ("freeze('ada')", "frozen"), ("move('ada', 0, 3)", "replaced")],
)
def test_an_interrupted_move_says_why(town, database, interruption, expected):
    ada = town.join("ada")
    slow_down(database, ada)
    walk = call(database, "move('ada', 23, 7)")
    ada.expect("movement_applied", movement_status="stepping")
    database.command(interruption)
    assert outcome(database, walk) == expected
    assert ada.walk_end().get("reason", "replaced") == expected


def test_teleport_is_told_to_watchers_and_avoids_walls(town, database):
    ada, bob = town.join("ada"), town.join("bob")
    assert database.command("teleport('ada', 15, 2)") == "reached"
    assert ada.walk_end()["teleported"]
    bob.poll_until(lambda: bob.model.tile_of("ada") == (15, 2))
    assert database.command("teleport('ada', 7, 4)") == "reached"
    assert database.tile_of("ada") in [(7, 3), (7, 5)]


def test_commands_after_a_teleport_follow_the_character_to_its_new_world(town, database):
    ada = town.join("ada")
    with database.connect() as game:
        texts = ["teleport('ada', 0, 0, 'cellar')", "teleport('ada', 3, 0)", "grant_access('ada', 'hatch')"]
        commands = [call(game, text) for text in texts + ["move('ada', 5, 0)"]]
    assert [outcome(database, command) for command in commands] == ["reached", "reached", "done", "reached"]
    assert database.row("SELECT world, world_tile_x FROM waystone.characters") == ("cellar", 5)
    ada.poll_until(lambda: ada.model.world == "cellar" and ada.model.tile_of("ada") == (5, 0))
    steps = "SELECT world, kind, world_tile_x, previous_world_tile_x FROM waystone.steps"
    assert database.rows(steps + " ORDER BY committed_at, step_index") == [
        ("main", "spawn", 0, None),
        ("cellar", "teleport", 0, None),
        ("cellar", "teleport", 3, 0),
        ("cellar", "step", 4, 3),
        ("cellar", "step", 5, 4),
    ]


def test_access_can_be_granted_in_a_world_before_going_there(town, database):
    create(database, "ada")
    assert database.command("grant_access('ada', 'hatch', 'cellar')") == "done"
    database.command("teleport('ada', 0, 0, 'cellar')")
    assert database.command("move('ada', 5, 0)") == "reached"


def test_a_transaction_applies_in_call_order_in_one_tick(town, database):
    with database.connect() as game:
        call(game, "create_character('ada')")
        commands = [call(game, f"teleport('ada', {x}, 1)") for x in (5, 20, 2)]
        commands += [call(game, "spawn_npc('main', 'cat', 1, 1)"), call(game, "steer_npc('main', 'cat', 2, 2)")]
    assert outcome(database, commands[-1]) == "done"
    assert [data["command_id"] for data in events(database, "command_done")] == commands
    assert database.value("SELECT count(DISTINCT tick) FROM waystone.events") == 1
    assert database.tile_of("ada") == (2, 1)


def test_a_command_waits_for_its_commit_and_a_rollback_leaves_no_trace(town, database):
    create(database, "ada")
    undecided, undone = database.connect(), database.connect()
    late = call(undecided, "teleport('ada', 3, 3)")
    for text in ("create_character('bob')", "teleport('ada', 9, 0)", "issue_token('ada')"):
        call(undone, text)
    undone.rollback()
    database.command("stop('ada')")
    assert database.tile_of("ada") == (0, 0)
    undecided.commit()
    assert outcome(database, late) == "reached"
    assert database.rows("SELECT character_id, world_tile_x FROM waystone.steps ORDER BY 2") == [("ada", 0), ("ada", 3)]
    assert len(events(database, "command_done")) == 2
    assert database.value("SELECT count(*) FROM waystone.tokens") == 0


def test_a_command_waits_for_a_server(database, serve):
    build_town(database)
    create(database, "ada")
    command = call(database, "teleport('ada', 3, 3)")
    serve()
    assert outcome(database, command) == "reached"


def test_a_move_that_a_crash_interrupts_ends_once(town, database):
    ada = town.join("ada")
    slow_down(database, ada, 50)
    walk = call(database, "move('ada', 23, 3)")
    ada.expect("movement_applied", movement_status="stepping")
    town.kill()
    town.restart()
    assert outcome(database, walk) == "reached"
    assert len(events(database, "command_done")) == 1
    assert database.value("SELECT count(*) FROM waystone.steps WHERE kind = 'step'") == 26


def test_commands_committed_out_of_order_each_apply_once(town, database):
    seed = random.randrange(1 << 32)
    print("seed", seed)
    chance = random.Random(seed)
    names = [f"c{number}" for number in range(5)]
    for name in names:
        create(database, name)
    open_work = {database.connect(): [] for _ in range(16)}
    committed, teleports, overtaken = [], Counter(), 0
    for turn in range(1500):
        connection = chance.choice(list(open_work))
        if chance.random() < 0.7:
            name, x, world = chance.choice(names), chance.randrange(4), chance.choice(["main", "main", "cellar"])
            command = call(connection, f"teleport('{name}', {x}, 0, '{world}')")
            open_work[connection].append((command, name, world, x))
            continue
        work, open_work[connection] = open_work[connection], []
        if chance.random() < 0.2:
            connection.rollback()
            continue
        connection.commit()
        overtaken += bool(work and committed and work[0][0] < max(committed))
        committed += [command for command, *_ in work]
        teleports.update(entry[1:] for entry in work)
        if turn % 10 == 0:
            database.command("send_to_world('main', '{}')")  # A tick passes while earlier ids are still uncommitted.
    wait_until(lambda: database.value("SELECT count(*) FROM waystone.commands") == 0, "the commands to apply")

    assert overtaken > 50
    done = database.rows(
        """SELECT (data ->> 'command_id')::bigint FROM waystone.events
           WHERE type = 'command_done' AND character_id IS NOT NULL"""
    )
    assert sorted(command for command, in done) == sorted(committed)
    steps = database.rows("SELECT character_id, world, world_tile_x FROM waystone.steps WHERE kind = 'teleport'")
    assert Counter(steps) == teleports


def test_follow_keeps_a_character_next_to_another(town, database):
    ada, bob = town.join("ada"), town.join("bob", (5, 0))
    assert database.command("follow('ada', 'bob')") == "done"
    bob.walk_to(15, 1)
    ada.poll_until(lambda: distance(ada.model.tile_of("ada"), (15, 1)) == 1)


def test_an_npc_is_spawned_steered_followed_and_removed(town, database):
    ada = town.join("ada")
    assert (
        database.command("""spawn_npc('main', 'cat', 3, 1, '{"display_name": "Tom", "sight_range": 2.0}')""") == "done"
    )
    assert ada.expect("npc_state_update", npc_id="cat")["display_name"] == "Tom"
    assert database.rows("SELECT npc_id, world_tile_x, world_tile_y FROM waystone.npcs") == [("cat", 3, 1)]

    assert database.command("follow_npc('ada', 'cat')") == "done"
    assert database.command("""steer_npc('main', 'cat', 14, 1, '{"display_name": "Tim"}')""") == "done"
    ada.expect("npc_state_update", npc_id="cat", display_name="Tim", world_tile_x=14, world_tile_y=1)
    ada.poll_until(lambda: distance(ada.model.tile_of("ada"), (14, 1)) == 1)
    assert database.value("SELECT settings FROM waystone.npcs") == {"display_name": "Tim", "sight_range": 2}

    assert database.command("remove_npc('main', 'cat')") == "done"
    ada.expect("npc_left", npc_id="cat", to_map_id=None)
    assert database.rows("SELECT FROM waystone.npcs") == []


def test_commands_that_lost_a_race_say_so(town, database):
    first, second = database.connect(), database.connect()
    for text, expected in [("spawn_npc('main', 'cat', 1, 1)", "exists"), ("remove_npc('main', 'cat')", "not_found")]:
        winner, loser = call(first, text), call(second, text)
        first.commit()
        assert outcome(database, winner) == "done"
        second.commit()
        assert outcome(database, loser) == expected


def test_a_name_and_metadata_reach_watchers_and_stay_text(town, database):
    town.join("ada")
    bob = town.join("bob")
    name, metadata = 'Ada "\\ <b>\n🙂', {"hat": "'); DROP TABLE x; --", "level": [1, 0.1, None]}
    database.command("set_display_name('ada', %s)", name)
    database.command("set_metadata('ada', %s)", Jsonb(metadata))
    bob.expect("character_updated", character_id="ada", display_name=name, metadata=metadata)
    stored = "SELECT display_name, metadata FROM waystone.characters WHERE character_id = 'ada'"
    assert database.row(stored) == (name, metadata)


def test_only_a_teleport_moves_a_frozen_character_even_after_a_restart(town, database):
    create(database, "ada")
    database.command("freeze('ada')")
    town.restart()
    ada = town.join("ada")
    answer = ada.intend(5, 0)
    assert (answer["movement_status"], answer["reason"]) == ("blocked", "frozen")
    assert database.command("move('ada', 5, 0)") == "frozen"
    assert database.command("teleport('ada', 2, 0)") == "reached"
    database.command("unfreeze('ada')")
    assert database.command("move('ada', 5, 0)") == "reached"


def test_a_message_reaches_its_audience_alone(database, serve):
    build_town(database, view_distance=1)
    server = serve()
    ada, bob, far, mole = (
        server.join("ada"),
        server.join("bob"),
        server.join("far", (23, 0)),
        server.join("mole", world="cellar"),
    )
    database.command("""send_to_character('ada', '{"to": "ada"}')""")
    database.command("""send_to_map('main', 'main@0,0', '["map"]')""")
    database.command("""send_to_world('main', '"end"')""")
    database.command("""send_to_world('cellar', '"end"')""")
    for client, expected in [(ada, [{"to": "ada"}, ["map"]]), (bob, [["map"]]), (far, []), (mole, [])]:
        client.expect("game_message", data="end")
        assert [message["data"] for message in client.payloads("game_message")] == expected + ["end"]


def test_a_token_from_sql_works_until_it_is_replaced_or_revoked(town, database):
    create(database, "ada")
    first = Client(town.url, call(database, "issue_token('ada')"), "ada")
    first.poll()
    first.walk_to(1, 0)
    second = Client(town.url, call(database, "issue_token('ada')"), "ada")
    first.http.get("/v1/messages", cursor=first.cursor).error(401, "token_replaced")
    second.poll()
    with second.socket() as socket:
        socket.send("stop")
        assert call(database, "revoke_token('ada')")
        assert socket.wait_closed() == (4401, "token_revoked")
    assert not call(database, "revoke_token('ada')")


def test_a_deleted_character_leaves_keeps_its_history_and_frees_its_id(town, database):
    ada, bob = town.join("ada"), town.join("bob")
    ada.walk_to(2, 0)
    then = database.value("SELECT clock_timestamp()")
    with database.connect() as game:
        deletion, too_late = call(game, "delete_character('ada')"), call(game, "move('ada', 5, 0)")
    assert (outcome(database, deletion), outcome(database, too_late)) == ("done", "not_found")
    bob.expect("character_left", character_id="ada", to_map_id=None)
    assert database.tile_of("ada") is None
    wait_until(lambda: ada.post("stop").status == 401, "the token to end")
    assert database.value("SELECT count(*) FROM waystone.steps WHERE character_id = 'ada'") == 3
    positions = "SELECT character_id, world_tile_x FROM waystone.positions_at('main', %s) ORDER BY 1"
    assert database.rows(positions, then) == [("ada", 2), ("bob", 0)]
    assert database.rows(positions, database.value("SELECT now()")) == [("bob", 0)]
    assert town.join("ada").model.tile_of("ada") == (0, 0)


def test_a_foreign_key_can_refuse_a_deletion(town, database):
    create(database, "ada")
    database.execute("CREATE TABLE debts AS SELECT 'ada'::text AS debtor")
    database.execute("ALTER TABLE debts ADD FOREIGN KEY (debtor) REFERENCES waystone.characters")
    assert database.command("delete_character('ada')") == "referenced"
    assert database.command("move('ada', 2, 0)") == "reached"
    assert event(database, "walk_ended", "ada")["world_tile_x"] == 2
