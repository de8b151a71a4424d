"""What a client can send besides an intent: action, stop, follow, chat and a held direction."""

import pytest
from town import build_town, distance, event, events, slow_down

from harness import wait_until


def test_an_action_is_committed_and_stamped_before_it_is_answered(town, database):
    ada = town.join("ada", (9, 3))
    data = {"to": "bob", "world_tile_x": 99, "text": 'a "quote" \\ 🙂'}
    assert ada.send("action", name="wave", data=data, character_id="bob", world_tile_x=1)["type"] == "ack"
    [(who, stamped)] = database.rows("SELECT character_id, data FROM waystone.events WHERE type = 'action'")
    assert (who, stamped["name"], stamped["data"]) == ("ada", "wave", data)
    assert (stamped["map_id"], stamped["world_tile_x"], stamped["world_tile_y"]) == ("main@1,0", 9, 3)


def test_a_retried_action_happens_once_even_across_a_crash(town, database):
    ada = town.join("ada")
    assert ada.send("action", 1, name="buy")["type"] == "ack"
    assert ada.send("action", 1, name="buy")["type"] == "duplicate"
    town.kill()
    town.restart()
    assert ada.send("action", 1, name="buy")["type"] == "duplicate"
    assert len(events(database, "action")) == 1


@pytest.mark.parametrize("target", [{"object": "chest"}, {"npc_id": "cat"}, {"character_id": "bob"}], ids=str)
def test_an_action_first_walks_next_to_its_target(town, database, target):
    town.join("bob", (14, 3))
    database.command("spawn_npc('main', 'cat', 14, 3)")
    assert town.join("ada", (6, 0)).send("action", name="use", target=target)["type"] == "ack"
    [stamped] = events(database, "action", "ada")
    assert stamped["target"] == target
    assert distance((stamped["world_tile_x"], stamped["world_tile_y"]), (14, 3)) == 1


def test_an_action_on_a_target_out_of_reach_never_happens(town, database):
    database.command("spawn_npc('main', 'banker', 8, 5)")
    ada = town.join("ada")
    ada.post("action", name="rob", target={"npc_id": "banker"}).error(409, "conflict")
    assert "ghost" in ada.post("action", name="rob", target={"npc_id": "ghost"}).error(404)
    assert events(database, "action") == []


def test_an_action_whose_walk_is_replaced_never_happens(town, database):
    ada = town.join("ada")
    slow_down(database, ada)
    with ada.socket() as socket:
        socket.write("action", 1, name="open", target={"object": "chest"})
        socket.expect("movement_applied", movement_status="stepping")
        socket.write("movement_intent", 2, target_tile_x=0, target_tile_y=0)
        answers = {answer["reply_to"]: answer for answer in (socket.next_answer(), socket.next_answer())}
        assert answers[1]["payload"]["code"] == "conflict"
        socket.walk_end()
    assert events(database, "action") == []


def test_a_wrong_message_names_its_field(town):
    ada = town.join("ada")
    for kind, payload, field in [
        ("action", {}, "name"),
        ("action", {"name": 7}, "name"),
        ("action", {"name": "use", "target": "chest"}, "target"),
        ("follow", {}, "character_id"),
        ("chat", {"text": "x" * 1001}, "text"),
        ("chat", {}, "text"),
        ("movement_input", {"dx": 2, "dy": 0}, "dx"),
    ]:
        assert field in ada.post(kind, **payload).error(400, "invalid_request")


def test_stop_ends_a_walk_where_it_is(town, database):
    ada = town.join("ada")
    slow_down(database, ada)
    ada.intend(23, 0)
    ada.expect("movement_applied", movement_status="stepping")
    assert ada.send("stop")["type"] == "ack"
    end = ada.walk_end()
    assert (end["movement_status"], end["reason"]) == ("blocked", "stopped")
    assert database.tile_of("ada") == (end["world_tile_x"], 0) != (23, 0)
    assert event(database, "walk_ended", "ada")["reason"] == "stopped"


def test_follow_lasts_until_stop(town, database):
    ada, bob = town.join("ada"), town.join("bob", (3, 0))
    assert ada.send("follow", character_id="bob")["type"] == "ack"
    for goal in [(15, 1), (2, 3)]:
        bob.walk_to(*goal)
        wait_until(lambda: distance(database.tile_of("ada"), goal) == 1, "ada to catch up")
    ada.send("stop")
    database.command("send_to_world('main', '{}')")
    stopped_at = database.tile_of("ada")
    bob.walk_to(15, 1)
    assert database.tile_of("ada") == stopped_at


def test_chat_and_follow_reach_only_those_in_view(database, serve):
    build_town(database, view_distance=1)
    server = serve()
    ada, bob, far = server.join("ada", display_name="Ada"), server.join("bob"), server.join("far", (23, 0))
    text = '<b>"hi"</b> 🙂'
    assert ada.send("chat", text=text)["type"] == "ack"
    for client in (ada, bob):
        client.expect("chat", character_id="ada", display_name="Ada", text=text)
    far.walk_to(22, 0)
    assert far.payloads("chat") == []
    far.post("follow", character_id="ada").error(404)


def test_a_held_direction_steps_once_a_tick_up_to_a_wall(town, database):
    ada = town.join("ada", (11, 5))
    for _ in range(10):
        ada.send("movement_input", dx=1, dy=0)
    ada.poll_until(lambda: ada.model.tile_of("ada") == (17, 5))
    assert ada.track() == [(x, 5) for x in range(12, 18)]
    ticks = [step["tick"] for step in ada.payloads("movement_applied")]
    assert len(set(ticks)) == len(ticks)

    ada.send("movement_input", dx=1, dy=-1)
    ada.poll_until(lambda: ada.model.tile_of("ada") == (23, 0))
    assert ada.track()[6:9] == [(17, 4), (17, 3), (18, 3)]


@pytest.mark.parametrize("release", ["key", "socket"])
def test_a_held_direction_ends_with_its_key_or_its_socket(town, database, release):
    ada, clock = town.join("ada"), town.join("clock", (0, 3))
    slow_down(database, ada)
    with ada.socket() as socket:
        socket.send("movement_input", dx=1, dy=0)
        socket.expect("movement_applied", character_id="ada")
        socket.send("movement_input", dx=0, dy=0) if release == "key" else socket.close()
        clock.walk_to(3, 3)
        rest = database.tile_of("ada")
        clock.walk_to(0, 3)
        assert database.tile_of("ada") == rest != (23, 0)
