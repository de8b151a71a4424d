"""What a game's own constraints and triggers refuse is not told, and stops nobody else."""

import random

import pytest

from harness import field, wait_until

OUTCOMES = """SELECT data ->> 'outcome', data ->> 'reason' FROM waystone.events
              WHERE type = 'command_done' AND (data ->> 'command_id')::bigint = ANY (%s)
              ORDER BY (data ->> 'command_id')::bigint"""
# Each keeps characters off the fourth column.
WALLS = {
    "raises": "IF NEW.world_tile_x = 3 THEN RAISE 'the bridge is out'; END IF; RETURN NEW;",
    "skips": "IF NEW.world_tile_x = 3 THEN RETURN NULL; END IF; RETURN NEW;",
    "alters": "IF NEW.world_tile_x = 3 THEN NEW.world_tile_x := 0; END IF; RETURN NEW;",
}


def add_trigger(database, body, table="characters", when="BEFORE UPDATE"):
    database.execute(f"CREATE FUNCTION rule() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body} END $$")
    database.execute(f"CREATE TRIGGER rule {when} ON waystone.{table} FOR EACH ROW EXECUTE FUNCTION rule()")


def outcomes(database, *calls):
    """Of commands that are given in one transaction."""
    with database.connect() as game:
        ids = [game.execute(f"SELECT waystone.{call}").fetchone()[0] for call in calls]
    wait_until(lambda: len(database.rows(OUTCOMES, ids)) >= len(ids), "the outcomes")
    return database.rows(OUTCOMES, ids)


def names(database):
    return dict(database.rows("SELECT character_id, display_name FROM waystone.characters"))


def assert_revisions_have_no_gap(client):
    payloads = [message["payload"] for message in client.messages if "map_revision" in message["payload"]]
    for earlier, later in zip(payloads, payloads[1:]):
        assert later.get("since_revision", later["map_revision"] - 1) == earlier["map_revision"]


@pytest.mark.parametrize("rule", ["UNIQUE (display_name)", "UNIQUE (display_name) DEFERRABLE INITIALLY DEFERRED"])
def test_of_one_transactions_commands_only_the_colliding_one_is_refused(database, serve, rule):
    server = serve(field(8, 8))
    ada, bob = server.join("ada", at=(0, 0)), server.join("bob", at=(0, 1))
    database.execute(f"ALTER TABLE waystone.characters ADD CONSTRAINT names_differ {rule}")
    done = outcomes(
        database,
        "teleport('ada', 5, 5)",
        """set_metadata('ada', '{"hat": 1}')""",
        "set_display_name('ada', 'bob')",
        "send_to_character('ada', '\"hello\"')",
        "teleport('bob', 6, 6)",
    )
    assert [outcome for outcome, _ in done] == ["reached", "done", "refused", "done", "reached"]
    assert "names_differ" in done[2][1]
    assert names(database) == {"ada": "ada", "bob": "bob"}
    assert database.tile_of("ada") == (5, 5)

    ada.expect("game_message")
    assert ada.walk_to(5, 7)["movement_status"] == "reached"
    bob.poll_until(lambda: bob.model.tile_of("ada") == (5, 7))
    assert [update["display_name"] for update in bob.payloads("character_updated")] == ["ada"]
    assert len(ada.payloads("game_message")) == 1
    assert not bob.payloads("character_left")


@pytest.mark.parametrize("wall", WALLS)
def test_a_refused_step_is_not_told_and_others_walk_on(database, serve, wall):
    server = serve(field(8, 8))
    ada, bob = server.join("ada", at=(0, 0)), server.join("bob", at=(5, 0))
    add_trigger(database, WALLS[wall])
    bob.intend(5, 7)
    end = ada.walk_to(7, 0)
    assert (end["movement_status"], end["reason"]) == ("blocked", "refused")
    assert ada.track() == [(1, 0), (2, 0), (2, 0)]
    assert database.tile_of("ada") == (2, 0)
    assert database.steps_of("ada") == [(1, 0), (2, 0)]
    assert bob.walk_end()["movement_status"] == "reached"
    assert database.steps_of("bob") == [(5, y) for y in range(1, 8)]

    assert outcomes(database, "move('ada', 7, 0)")[0][0] == "refused"
    assert outcomes(database, "teleport('ada', 3, 3)")[0][0] == "refused"
    ada.walk_to(2, 2)
    bob.poll_until(lambda: bob.model.tile_of("ada") == (2, 2))
    assert all(step["world_tile_x"] != 3 for step in bob.payloads("movement_applied"))
    assert_revisions_have_no_gap(bob)
    assert "is paused" not in server.log


def test_a_held_key_stops_at_a_refused_tile_in_free_motion(database, serve):
    server = serve(field(8, 8), motion="free", speed_px=300)
    ada = server.join("ada", at=(0, 0))
    add_trigger(database, WALLS["raises"])
    ada.send("movement_input", dx=1, dy=0)
    assert ada.walk_end()["reason"] == "refused"
    assert database.tile_of("ada") == ada.model.tile_of("ada") == (2, 0)


def test_a_character_whose_every_write_is_refused_stops_nobody(database, serve):
    server = serve(field(8, 8))
    ada, bob = server.login("ada", at=(0, 0)), server.join("bob", at=(0, 1))
    add_trigger(database, "IF NEW.character_id = 'ada' THEN RAISE 'banned'; END IF; RETURN NEW;")
    ada.poll()
    assert ada.walk_to(4, 0)["reason"] == "refused"
    assert outcomes(database, "freeze('ada')", "freeze('bob')", "unfreeze('bob')") == [
        ("refused", "banned"),
        ("done", None),
        ("done", None),
    ]
    server.restart()
    bob.poll()
    assert bob.walk_to(4, 1)["movement_status"] == "reached"
    assert database.tile_of("ada") == (0, 0)


def test_a_refused_change_of_world_leaves_the_character_playing(database, serve):
    database.import_grid(field(4, 4), world="cave")
    server = serve(field(8, 8))
    ada = server.join("ada", at=(0, 0), world="main")
    add_trigger(database, "RETURN CASE WHEN NEW.world = 'main' THEN NEW END;")
    assert outcomes(database, "teleport('ada', 1, 1, 'cave')")[0][0] == "refused"
    assert ada.walk_to(2, 0)["movement_status"] == "reached"
    assert not ada.payloads("world_changed")
    assert database.present() == {"ada": "main"}


def test_an_action_whose_event_is_refused_is_not_confirmed(database, serve):
    server = serve(field(8, 8))
    ada = server.join("ada")
    add_trigger(
        database, "IF NEW.data ->> 'name' = 'cheat' THEN RAISE 'no'; END IF; RETURN NEW;", "events", "AFTER INSERT"
    )
    assert ada.post("action", 1, name="cheat").status == 409
    assert ada.send("action", 2, name="wave")["type"] == "ack"
    assert [data["name"] for _, data in database.events("action")] == ["wave"]


def test_an_npc_that_the_game_refers_to_stays(database, serve):
    server = serve(field(8, 8))
    assert database.command("spawn_npc('main', 'boss', 4, 4)") == "done"
    ada = server.join("ada")
    database.execute(
        """CREATE TABLE quests (world text, npc_id text, FOREIGN KEY (world, npc_id) REFERENCES waystone.npcs);
           INSERT INTO quests VALUES ('main', 'boss');
           ALTER TABLE waystone.npcs ADD CHECK (npc_id <> 'ghost')"""
    )
    done = outcomes(
        database, "remove_npc('main', 'boss')", "spawn_npc('main', 'ghost', 1, 1)", "spawn_npc('main', 'rat', 2, 2)"
    )
    assert [outcome for outcome, _ in done] == ["refused", "refused", "done"]
    ada.walk_to(0, 3)
    assert not ada.payloads("npc_left")
    assert sorted(npc["npc_id"] for each in ada.snapshot()["maps"] for npc in each["npcs"]) == ["boss", "rat"]
    assert database.rows("SELECT npc_id FROM waystone.npcs ORDER BY 1") == [("boss",), ("rat",)]


def test_a_trigger_that_only_adds_to_a_row_refuses_nothing(database, serve):
    server = serve(field(8, 8))
    ada = server.join("ada", at=(0, 0))
    add_trigger(database, "NEW.metadata := NEW.metadata || jsonb_build_object('seen', now()); RETURN NEW;")
    assert database.command("""set_metadata('ada', '{"hat": 1}')""") == "done"
    assert ada.walk_to(4, 0)["movement_status"] == "reached"


@pytest.mark.parametrize("bodies_block", [False, True])
def test_under_random_refusals_every_command_ends_once_and_clients_see_the_tables(database, serve, bodies_block):
    chance, players = random.Random(1), ["ada", "bob", "cy", "di"]
    server = serve(field(8, 8))
    database.execute("UPDATE waystone.worlds SET bodies_block = %s", bodies_block)
    database.command("""spawn_npc('main', 'rat', 0, 7, '{"durable": true}')""")
    clients = [server.join(name, at=(0, y)) for y, name in enumerate(players)]
    add_trigger(database, "IF NEW.world_tile_x = 3 OR NEW.display_name = 'rude' THEN RAISE 'no'; END IF; RETURN NEW;")
    database.execute("ALTER TABLE waystone.npcs ADD CHECK (world_tile_y <> 3)")
    commands = [
        "move('{who}', {x}, {y})",
        "teleport('{who}', {x}, {y})",
        "set_display_name('{who}', 'rude')",
        "set_display_name('{who}', 'kind {x}')",
        "follow_npc('{who}', 'rat')",
        "move_npc('main', 'rat', {x}, {y})",
        "teleport_npc('main', 'rat', {x}, {y})",
    ]
    ids = []
    for _ in range(30):
        with database.connect() as game:
            for call in chance.choices(commands, k=3):
                call = call.format(who=chance.choice(players), x=chance.randrange(8), y=chance.randrange(8))
                ids.append(game.execute(f"SELECT waystone.{call}").fetchone()[0])
        client = chance.choice(clients)
        client.post("movement_intent", target_tile_x=chance.randrange(8), target_tile_y=chance.randrange(8))
        client.poll(0.05)
    outcomes(database, *(f"freeze('{name}')" for name in players), "remove_npc('main', 'rat')")
    wait_until(lambda: len(database.rows(OUTCOMES, ids)) >= len(ids), "every outcome")
    ended = [outcome for outcome, _ in database.rows(OUTCOMES, ids)]
    assert len(ended) == len(ids) and {"refused", "reached", "done"} <= set(ended)

    stored = [database.tile_of(name) for name in players]
    history = set(database.rows("SELECT character_id, world_tile_x, world_tile_y FROM waystone.steps"))
    for client in clients:
        client.poll_until(lambda model=client.model: [model.tile_of(name) for name in players] == stored)
        for step in client.payloads("movement_applied"):
            assert (step["character_id"], step["world_tile_x"], step["world_tile_y"]) in history
    assert "reloading" not in server.log
