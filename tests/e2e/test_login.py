"""Logins, tokens, guests and presence."""

import hashlib
import time

import pytest
from harness import ADMIN_KEY, Client, Http, field, wait_until


def test_new_character_starts_at_the_spawn_or_the_given_tile_and_an_old_one_stays(database, serve):
    server = serve("...\n.S.")
    answer = server.admin.post("/v1/login", {"character_id": "ada", "display_name": "Ada", "unknown": 1}).ok()
    assert answer == {"token": answer["token"], "character_id": "ada", "world": "main", "url": server.url}
    server.login("bob", (2.0, 0))
    bob = server.join("bob", (0, 0))
    assert (database.tile_of("ada"), database.tile_of("bob")) == ((1, 1), (2, 0))
    assert bob.http.get("/v1/character").ok()["world_tile_x"] == 2


@pytest.mark.parametrize(
    "body, status, cause",
    [
        ({}, 400, "character_id"),
        ({"character_id": "a" * 201}, 400, "character_id"),
        ({"character_id": "ada", "world": "atlantis"}, 404, "atlantis"),
        ({"character_id": "ada", "world_tile_x": 1, "world_tile_y": 0}, 400, "solid"),
        ({"character_id": "ada", "world_tile_x": 0.5, "world_tile_y": 0}, 400, "world_tile_x"),
        ({"character_id": "ada", "world_tile_x": 0}, 400, "world_tile_y"),
    ],
)
def test_bad_login_names_the_cause_and_creates_nobody(database, serve, body, status, cause):
    assert cause in serve("S#").admin.post("/v1/login", body).error(status)
    assert database.value("SELECT count(*) FROM waystone.characters") == 0


def test_ids_and_names_stay_text(database, serve):
    odd = "'; DROP TABLE x; -- \"\\ <b>%s/é🙂"
    client = serve(field(3)).join(odd, display_name=odd)
    assert client.walk_to(2, 0)["character_id"] == odd
    assert client.model.characters[odd]["display_name"] == odd
    assert database.tile_of(odd) == (2, 0)


def test_only_a_tokens_hash_is_stored_and_no_secret_is_logged(database, serve):
    server = serve(field(3), movement_debug=True)
    ada = server.join("ada")
    ada.walk_to(2, 0)
    ada.socket().close()
    assert database.value("SELECT token_hash FROM waystone.tokens") == hashlib.sha256(ada.token.encode()).digest()
    assert ada.token not in database.value("SELECT tokens::text FROM waystone.tokens")
    assert ada.token not in server.log and ADMIN_KEY not in server.log
    assert server.log.count("ada") >= 2, "--movement-debug logs each step"


def test_token_moves_its_own_character_and_nothing_else(database, serve):
    server = serve(field(4))
    ada, _ = server.join("ada"), server.join("bob")
    ada.walk_to(3, 0, character_id="bob")
    assert (database.tile_of("ada"), database.tile_of("bob")) == ((3, 0), (0, 0))
    ada.http.post("/v1/login", {"character_id": "bob"}).error(401)
    ada.http.post("/v1/admin/teleport", {"character_id": "bob", "x": 1, "y": 0}).error(401, "unauthorized")
    for secret in None, "x", ada.token[:-1], ada.token + "a", ADMIN_KEY:
        Http(server.url, secret).get("/v1/messages").error(401, "unauthorized")


def test_new_login_ends_the_earlier_token_and_its_open_poll(serve):
    server = serve(field(3))
    old = server.join("ada")
    waiting = old.http.begin("GET", f"/v1/messages?cursor={old.cursor}")
    new = server.login("ada")
    Http.finish(waiting).error(401, "token_replaced")
    old.post("stop").error(401, "token_replaced")
    assert new.send("stop")["type"] == "ack"


def test_logout_ends_the_token_and_the_presence(database, serve):
    server = serve(field(3), grace_seconds=600)
    ada, bob = server.join("ada"), server.join("bob")
    bob.http.post("/v1/logout").ok()
    assert ada.expect("character_left", character_id="bob")["to_map_id"] is None
    assert database.present() == {"ada": "main"}
    bob.http.get("/v1/messages").error(401, "token_revoked")


def test_token_lasts_from_its_last_use(serve):
    server = serve(field(3), token_seconds=2, grace_seconds=0.1)
    idle, busy = server.join("idle"), server.join("busy")
    for _ in range(7):
        busy.listen(0.5)
    idle.http.get("/v1/messages").error(401, "token_expired")
    assert busy.send("stop")["type"] == "ack"


def test_without_a_key_or_guests_nobody_logs_in(serve):
    server = serve(field(3), admin_key=None)
    assert "--guests" in server.http.post("/v1/login", {}).error(401, "unauthorized")
    Http(server.url, "anything").post("/v1/login", {"character_id": "ada"}).error(401)


def test_guest_gets_a_new_character_in_an_open_world_and_chooses_neither_id_nor_tile(database, serve):
    database.import_grid(".S.")
    database.import_grid(field(3), "closed")
    server = serve(guests=True)
    first, second = (server.http.post("/v1/login", {"display_name": "Guest"}).ok() for _ in range(2))
    assert first["character_id"] != second["character_id"]
    assert database.tile_of(first["character_id"]) == (1, 0)
    assert Client(server.url, first["token"], first["character_id"]).snapshot()["world"] == "main"
    for body in {"character_id": "ada"}, {"world_tile_x": 0, "world_tile_y": 0}, {"world": "closed"}:
        server.http.post("/v1/login", body).error(403, "forbidden")
    Http(server.url, "wrong-key").post("/v1/login", {}).error(401)
    assert database.value("SELECT count(*) FROM waystone.characters") == 2


def test_list_of_worlds_has_the_open_ones_for_guests_all_for_the_key_and_refuses_a_wrong_key(database, serve):
    database.import_grid(field(3))
    database.import_grid(field(3), "closed")
    server = serve(guests=True)
    main, closed = ({"world": world, "motion": "tile", "url": server.url} for world in ("main", "closed"))
    assert server.http.get("/v1/worlds").ok() == {"worlds": [main]}
    assert server.admin.get("/v1/worlds").ok() == {"worlds": [main, closed]}
    assert "admin key" in Http(server.url, "wrong-key").get("/v1/worlds").error(401, "unauthorized")
    assert serve().http.get("/v1/worlds").ok() == {"worlds": []}


def test_presence_starts_with_the_first_poll_and_ends_a_grace_time_after_the_last(database, serve):
    server = serve(field(3), grace_seconds=1)
    watcher, bob = server.join("watcher"), server.login("bob")
    assert "bob" not in database.present()
    last_request = time.monotonic()
    bob.poll()
    assert database.present()["bob"] == "main"
    watcher.expect("character_entered", character_id="bob")
    watcher.expect("character_left", character_id="bob", to_map_id=None)
    assert time.monotonic() - last_request >= 1
    assert database.present() == {"watcher": "main"}


def test_waiting_poll_keeps_its_character_present_until_it_hangs_up(database, serve):
    server = serve(field(3), grace_seconds=0.5)
    ada = server.join("ada")
    assert ada.poll(wait=1.5) == []
    assert database.events("left") == []
    ada.http.begin("GET", f"/v1/messages?cursor={ada.cursor}&wait=30").close()
    wait_until(lambda: not database.present(), "the presence to end before the poll's 30 s", timeout=25)


def test_walk_outlasts_its_clients_grace_time(database, serve):
    serve(field(60), grace_seconds=0.1).join("ada").intend(59, 0)
    wait_until(lambda: database.tile_of("ada") == (59, 0) and not database.present(), "the walk and presence to end")
    assert database.events("left")[-1][1]["world_tile_x"] == 59
