"""What clients are sent of a world that commits between steps, and how repeated actions are answered."""

import json

import pytest
from harness import Http, field, wait_until
from harness.client import make_message

SLOW_TICK_MS = 10000  # So that all that happens does so between steps.


def last_batch_with(client, kind):
    while True:
        batch = client.poll(5)
        if kind in (message["type"] for message in batch):
            return batch


@pytest.mark.parametrize("over_socket", [False, True])
def test_others_changes_come_at_most_every_20_ms_and_all_come(database, serve, over_socket):
    server = serve(field(5), tick_ms=SLOW_TICK_MS, messages_per_second=10000)
    ada, bob = server.join("ada"), server.join("bob")
    reader, times = ada.socket() if over_socket else ada, []
    reader.expect("character_entered", character_id="bob")
    take = reader._take
    reader._take = lambda batch: times.append(batch["server_time"]) or take(batch) if batch["messages"] else take(batch)
    with bob.socket() as speaker:
        for number in range(60):
            speaker.write("chat", text=str(number))
            speaker.expect("chat", text=str(number))
            if number % 2:
                reader.poll(0.001 if over_socket else 5)
    reader.poll_until(lambda: len(reader.payloads("chat")) == 60, "all of it")
    assert [chat["text"] for chat in reader.payloads("chat")] == [str(number) for number in range(60)]
    assert len(times) > 1 and min(later - earlier for earlier, later in zip(times, times[1:])) > 0.0175


def test_one_transactions_changes_come_in_one_batch_under_the_last_steps_tick(database, serve):
    ada = serve(field(5, 2), tick_ms=SLOW_TICK_MS).join("ada")
    with database.connect() as game:
        game.execute("SELECT waystone.set_tiles('main', 3, 0, 'solid', 1, 2)")
        game.execute("SELECT waystone.place_prop('main', 'coin', 1, 1, 'loot', '{\"gold\": 3}')")
        game.execute("SELECT waystone.set_private_state('ada', 'bag', '[]')")
        game.execute("SELECT waystone.teleport('ada', 2, 0)")
    batch = {message["type"]: message["payload"] for message in last_batch_with(ada, "movement_applied")}
    assert batch.keys() == {"tiles_changed", "prop_updated", "private_state", "movement_applied"}
    assert batch["tiles_changed"]["tiles"] == [[3, 0, "solid"], [3, 1, "solid"]]
    assert dict(prop_id="coin", type="loot", tile_x=1, world_tile_y=1).items() <= batch["prop_updated"].items()
    assert batch["movement_applied"]["tick"] - ada.payloads("world_snapshot")[0]["tick"] in (0, 1)
    assert ada.intend(4, 0)["movement_status"] == "blocked", "the answer knows of the new wall"


def test_intent_is_answered_by_the_characters_own_movement(database, serve):
    server = serve(field(5))
    ada, bob = server.join("ada"), server.join("bob")
    database.execute("SELECT waystone.define_terrain('water', true)")
    database.execute("SELECT waystone.define_movement('swim', '{\"water\": 1}')")
    database.execute("SELECT waystone.set_tiles('main', 2, 0, 'water')")
    database.command("set_movement('ada', 'swim', 2)")
    body = bob.expect("character_updated", character_id="ada")
    assert (body["movement"], body["speed"]) == ("swim", 2)
    assert bob.payloads("definitions_changed")[-1]["definitions_version"] == bob.snapshot()["definitions_version"]
    assert bob.intend(4, 0)["movement_status"] == "blocked"
    assert ada.walk_to(4, 0)["movement_status"] == "reached"


def test_prop_or_tile_is_a_target_only_in_view(database, serve):
    ada = serve(field(64), chunk_size=8, view_distance=4).join("ada")
    for name, x in ("near", 3), ("far", 60):
        database.execute("SELECT waystone.place_prop('main', %s, %s, 0)", name, x)
    ada.expect("prop_updated", prop_id="near")
    for target in {"prop_id": "far"}, {"prop_id": "none"}, {"world_tile_x": 60, "world_tile_y": 0}:
        assert "not in view" in ada.post("action", name="dig", target=target).error(404, "not_found")
    for target in {"world_tile_x": 1}, {"world_tile_x": 1.5, "world_tile_y": 0}, {"prop_id": 3}, {"prop_id": ""}:
        ada.post("action", name="dig", target=target).error(400, "invalid_request")
    targets = [{"prop_id": "near"}, {"world_tile_x": 6, "world_tile_y": 0}]
    assert [ada.send("action", name="dig", target=target)["type"] for target in targets] == ["ack", "ack"]
    assert [data["target"] for _, data in database.events("action")] == targets


def begin_long_action(server):
    ada, action = server.join("ada"), dict(name="use", target={"character_id": "bob"})
    server.join("bob", (399, 0))
    first = ada.http.begin("POST", "/v1/messages", make_message("action", 5, action))
    ada.expect("movement_applied", character_id="ada")
    return ada, first, lambda: ada.post("action", 5, **action)


def test_repeated_action_waits_for_its_walk_and_is_told_how_that_ended(database, serve):
    ada, first, repeat = begin_long_action(serve(field(400), chunk_size=512, tick_ms=100))
    assert "same sequence" in repeat().error(503, "unavailable")
    ada.send("stop", 6)
    assert Http.finish(first).error(409, "conflict") == repeat().error(409, "conflict")
    assert not database.events("action")


@pytest.mark.parametrize("arrives", [True, False])
def test_repeated_action_is_no_duplicate_after_a_crash_until_it_has_happened(database, serve, arrives):
    server = serve(field(400), chunk_size=512, tick_ms=100, grace_seconds=60)
    ada, first, repeat = begin_long_action(server)
    server.kill()
    first.close()
    server.restart()
    for _ in range(2):
        assert "same sequence" in repeat().error(503, "unavailable")
        ada.poll()
    database.command("teleport('bob', 0, 0)" if arrives else "stop('ada')")
    wait_until(lambda: repeat().status != 503, "the walk to end")
    assert repeat().json.get("type") == ("duplicate" if arrives else None)
    assert len(database.events("action")) == arrives


@pytest.mark.parametrize("motion", ["tile", "free"])
def test_no_byte_tells_of_a_hidden_character_while_it_plays_on(database, serve, motion):
    server = serve(field(24), chunk_size=4, view_distance=4, motion=motion)
    ghost = server.join("ghost", (1, 0))
    database.command("set_hidden('ghost', true)")
    assert ghost.expect("character_updated")["hidden"] is True
    server.admin.request("PUT", "/v1/worlds/main/streams/hud", {"rate": 20, "per_character": True}).ok()
    polls = [server.join("ada", (9, 0)), server.join("bob", (9, 0), detail="records")]
    sockets = [polls[0].socket(), server.join("cat", (9, 0), detail="records").socket(encoding="binary")]
    polls[0] = server.join("dan", (9, 0))
    database.command("send_to_world('main', '\"begin\"')")
    for reader in *polls, sockets[0]:
        reader.expect("game_message", data="begin")
    sockets[1].poll_until(lambda: b"begin" in b"".join(sockets[1].binary_frames), "the beginning")
    counts = [len(reader.messages) for reader in (*polls, *sockets)]
    sockets[1].binary_frames.clear()

    server.admin.request("PUT", "/v1/worlds/main/streams/hud/state?character_id=ghost", {"who": "ghost"}).ok()
    ghost.expect("stream_state")
    ghost.walk_to(11, 0)
    ghost.send("chat", text="boo")
    ghost.expect("chat", text="boo", hidden=True)
    database.execute("SELECT waystone.set_private_state('ghost', 'secret', '1')")
    database.command("set_metadata('ghost', '{\"hp\": 1}')")
    database.command("teleport('ghost', 8, 0)")
    ghost.expect("movement_applied", teleported=True, hidden=True)
    assert ghost.model.characters["ghost"]["metadata"] == {"hp": 1} and "ada" in ghost.model.characters
    assert motion == "tile" or ghost.payloads("movement_records", hidden=True)
    database.command("send_to_world('main', '\"end\"')")

    for reader, count in zip((*polls, sockets[0]), counts):
        reader.expect("game_message", data="end")
        assert [message["payload"] for message in reader.messages[count:]] == [{"data": "end"}]
    sockets[1].poll_until(lambda: b"end" in b"".join(sockets[1].binary_frames), "the end")
    items = b"".join(frame[2 + frame[1] + 8 :] for frame in sockets[1].binary_frames)
    assert json.loads(items[2:])["payload"] == {"data": "end"} and len(sockets[1].messages) == counts[3]
    dan = polls[0]
    for path in "/v1/messages", "/v1/messages?detail=records", "/v1/character", "/v1/worlds/main", "/metrics":
        assert b"ghost" not in dan.http.request("GET", path).body
    refusals = [dan.post("follow", character_id=name).error(404).replace(name, "") for name in ("ghost", "nobody")]
    assert refusals[0] == refusals[1]

    database.command("set_hidden('ghost', false)")
    for reader in dan, ghost:
        assert "hidden" not in reader.expect("character_entered", character_id="ghost", world_tile_x=8)
    for socket in sockets:
        socket.close()
