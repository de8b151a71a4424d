"""Cursors, interest and revisions."""

import random
import time

import pytest
from harness import Http, Model, field, wait_until


def about(messages, character_id):
    return [m for m in messages if m["payload"].get("character_id") == character_id]


def test_first_poll_is_a_snapshot_of_the_maps_in_view(serve):
    (message,) = serve(field(100), tick_ms=25).login("ada", (20, 0), display_name="Ada").poll()
    snapshot = message["payload"]
    assert message["type"] == "world_snapshot"
    assert (snapshot["world"], snapshot["character_id"], snapshot["tick_ms"]) == ("main", "ada", 25)
    assert snapshot["server_time"] == pytest.approx(time.time(), abs=30)
    assert {"tick", "last_sequence", "cursor", "streams", "catalog_version"} <= snapshot.keys()
    extents = [(entry["map_id"], entry["origin_x"], entry["width"], entry["height"]) for entry in snapshot["maps"]]
    assert sorted(extents) == [("main@0,0", 0, 32, 1), ("main@1,0", 32, 32, 1)]
    position = dict(tile_x=20, tile_y=0, world_tile_x=20, world_tile_y=0, facing="south")
    assert Model(snapshot).characters == {"ada": dict(character_id="ada", display_name="Ada", metadata={}, **position)}


def test_poll_waits_for_something_or_for_its_time(serve):
    ada = serve(field(3)).join("ada")
    assert ada.poll(wait=0) == []
    began = time.monotonic()
    assert ada.poll(wait=1) == []
    assert time.monotonic() - began >= 0.95
    polls = [ada.http.begin("GET", f"/v1/messages?cursor={ada.cursor}") for _ in range(3)]
    ada.intend(1, 0)
    for waiting in polls:
        assert [message["type"] for message in Http.finish(waiting).ok()["messages"]] == ["movement_applied"]


def test_same_cursor_repeats_the_same_messages(serve):
    ada = serve(field(60), chunk_size=8).join("ada")
    cursor = ada.cursor
    ada.walk_to(59, 0)
    for _ in range(2):
        assert ada.http.get("/v1/messages", cursor=cursor, wait=0).ok()["messages"] == ada.messages[1:]


def test_unusable_cursor_gets_a_snapshot_never_an_error(serve):
    ada = serve(field(3)).join("ada")
    for query in [{"cursor": c} for c in ("", "nonsense", ada.cursor[:5], "é\0", "A" * 2000)] + [
        {"cursor": ada.cursor, "detail": "records"}
    ]:
        assert ada.http.get("/v1/messages", wait=0, **query).ok()["messages"][0]["type"] == "world_snapshot", query


def test_another_characters_cursor_shows_nothing_of_their_view(serve):
    server = serve(field(200))
    ada, bob = server.join("ada"), server.join("bob", (190, 0))
    cursor = bob.cursor
    bob.walk_to(192, 0)
    assert '"bob"' not in ada.http.get("/v1/messages", cursor=cursor, wait=0).body.decode()


def test_polling_goes_on_from_a_resync_with_no_gap_and_no_repeat(serve):
    ada = serve(field(80), chunk_size=8).join("ada")
    ada.intend(79, 0)
    ada.expect("movement_applied")
    answer = ada.send("world_resync_request", sequence=4)
    assert (answer["type"], answer["reply_to"]) == ("world_snapshot", 4)
    ada.model.apply(answer)
    ada.cursor, x = answer["payload"]["cursor"], ada.model.tile_of("ada")[0]
    heard = len(ada.track())
    ada.poll_until(lambda: ada.model.tile_of("ada") == (79, 0))
    assert ada.track()[heard:] == [(step, 0) for step in range(x + 1, 80)]


def test_crossing_is_left_then_entered_then_moved_each_with_the_next_revision(serve):
    server = serve(field(8), chunk_size=4)
    ada, watcher = server.join("ada", (3, 0)), server.join("watcher")
    west, east = (watcher.model.maps[name]["map_revision"] for name in ("main@0,0", "main@1,0"))
    ada.walk_to(4, 0)
    assert [(m["type"], m["payload"]["map_id"], m["payload"]["map_revision"]) for m in watcher.poll()] == [
        ("character_left", "main@0,0", west + 1),
        ("character_entered", "main@1,0", east + 1),
        ("movement_applied", "main@1,0", east + 2),
    ]
    assert watcher.payloads("character_left")[0]["to_map_id"] == "main@1,0"


def test_maps_enter_and_leave_at_the_view_distance(serve):
    server = serve(field(40), chunk_size=10, view_distance=3)
    ada, far = server.join("ada"), server.join("far", (39, 0))
    for x, watched in (6, [0]), (7, [0, 1]), (12, [0, 1]), (13, [1]), (27, [2, 3]):
        ada.walk_to(x, 0)
        assert sorted(ada.model.maps) == [f"main@{column},0" for column in watched]
    assert ada.model.tile_of("far") == (39, 0)
    assert ada.track() == [(x, 0) for x in range(1, 28)]
    assert about(far.poll(), "ada") == []


@pytest.mark.parametrize("detail", [None, "records"])
def test_model_equals_a_fresh_snapshot_after_thousands_of_random_acts(database, serve, detail):
    seed = 20240
    chance = random.Random(seed)
    rows = ["".join("#" if x % 6 == 3 and chance.random() < 0.5 else "." for x in range(30)) for _ in range(18)]
    server = serve("\n".join(rows), chunk_size=6, view_distance=4, tick_ms=10, message_burst=10000, grace_seconds=600)
    for number in range(8):
        database.execute(
            "SELECT waystone.spawn_npc('main', %s, %s, 8, '{\"behavior\": \"wander\"}')", f"n{number}", number * 2
        )
    clients = {}
    for _ in range(2500):
        name, act = f"c{chance.randrange(24)}", chance.random()
        x, y = chance.randrange(-2, 32), chance.randrange(-2, 20)
        if name not in clients:
            clients[name] = server.join(name, detail=detail)
        elif act < 0.02:
            clients.pop(name).http.post("/v1/logout").ok()
        elif act < 0.05:
            database.execute("SELECT waystone.teleport(%s, %s, %s)", name, x % 30, y % 18)
        elif act < 0.07:
            database.execute("SELECT waystone.set_display_name(%s, %s)", name, f"at {x}")
        elif act < 0.45:
            clients[name].intend(x, y, nearest=act < 0.2)
        elif act < 0.55:  # An answer that is lost.
            clients[name].http.get("/v1/messages", cursor=clients[name].cursor, wait=0, detail=detail).ok()
        else:
            clients[name].poll()

    for number in range(8):
        database.command("steer_npc('main', %s, settings => '{\"behavior\": \"static\"}')", f"n{number}")
    wait_until(lambda: not database.value("SELECT count(destination_tile_x) FROM waystone.characters"), "rest")
    assert database.value("SELECT count(*) FROM waystone.steps WHERE crossed_map_boundary") > 200
    for client in clients.values():
        wait_until(lambda: agrees_with_a_snapshot(client), f"{client.character_id} to agree, with seed {seed}")
        assert client.model.snapshots == 1


def agrees_with_a_snapshot(client):
    """False while the world still changes. Once it rests, a difference is a fault."""
    client.poll()
    held, fresh = client.model.maps, Model(client.snapshot()).maps
    if client.poll():
        return False
    assert held.keys() == fresh.keys()
    for name, group in ((name, group) for name in fresh for group in ("characters", "npcs")):
        assert held[name][group].keys() == fresh[name][group].keys()
        for key, owner in fresh[name][group].items():
            ours = held[name][group][key]
            if client.detail and key != client.character_id:
                assert (ours["record"], ours["display_name"]) == (owner["record"], owner["display_name"])
            else:
                assert {**ours, "record": 0, "record_tick": 0} == {**owner, "record": 0, "record_tick": 0}
    return True
