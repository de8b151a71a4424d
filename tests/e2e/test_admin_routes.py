"""POST /v1/admin/{function}."""

import re
import time

from town import outcome

from harness import ROOT, Client

ADA = {"character_id": "ada"}
MAIN = {"world": "main"}
CAT = MAIN | {"npc_id": "cat"}
YARD = {"name": "yard"}
COMMANDS = [
    ("teleport", ADA | {"x": 3.0, "y": 1, "world": None}, "reached"),
    ("move", ADA | {"x": 4, "y": 4, "nearest": True}, "partial"),
    ("follow", ADA | {"target_character_id": "bob"}, "done"),
    ("spawn_npc", CAT | {"x": 1, "y": 1, "settings": {"facing": "east"}}, "done"),
    ("steer_npc", CAT | {"x": 2, "y": 2}, "done"),
    ("follow_npc", ADA | {"npc_id": "cat"}, "done"),
    ("stop", ADA | {"unknown": "ignored"}, "done"),
    ("remove_npc", CAT, "done"),
    ("set_display_name", ADA | {"display_name": "'); DROP SCHEMA waystone; -- \\ %s"}, "done"),
    ("set_metadata", ADA | {"metadata": {"it's": "\\"}}, "done"),
    ("freeze", ADA, "done"),
    ("unfreeze", ADA, "done"),
    ("lock_door", MAIN | YARD, "done"),
    ("open_door", MAIN | YARD, "done"),
    ("grant_access", ADA | YARD, "done"),
    ("revoke_access", ADA | YARD, "done"),
    ("reset_access", ADA | YARD | MAIN, "done"),
    ("send_to_character", ADA | {"data": "hello"}, "done"),
    ("send_to_map", MAIN | {"map_id": "main@0,0", "data": [1]}, "done"),
    ("send_to_world", MAIN | {"data": {}}, "done"),
    ("set_hidden", ADA | {"hidden": True}, "done"),
    ("mute", ADA | {"until": 4e9}, "done"),
    ("kick", ADA, "done"),
    ("set_movement", ADA | {"speed": 1.5}, "done"),
    ("spawn_npc", CAT | {"x": 1, "y": 1}, "done"),
    ("move_npc", CAT | {"x": 2, "y": 1}, "reached"),
    ("teleport_npc", CAT | {"x": 3, "y": 1}, "reached"),
    ("set_npc_target", CAT | {"character_id": "bob"}, "done"),
    ("set_npc_metadata", CAT | {"metadata": {"lives": 9}}, "done"),
    ("remove_world", {"world": "cellar"}, "done"),
    ("delete_character", {"character_id": "bob"}, "done"),
]


def admin(server, function, **arguments):
    return server.admin.post(f"/v1/admin/{function}", arguments).ok()


def test_every_command_has_a_route(town, database):
    commands = database.rows("SELECT name FROM waystone.public_functions WHERE kind = 'command'")
    assert {name for name, in commands} == {name for name, _, _ in COMMANDS}
    assert admin(town, "create_character", **ADA) == {"result": True}
    town.join("bob")
    for function, arguments, expected in COMMANDS:
        assert outcome(database, admin(town, function, **arguments)["command_id"]) == expected, function
    stored = database.row("SELECT display_name, metadata FROM waystone.characters")
    assert stored == ("'); DROP SCHEMA waystone; -- \\ %s", {"it's": "\\"})


def test_tokens_events_and_queries_have_routes_with_unix_times(town):
    admin(town, "create_character", **ADA, world_tile_x=9, world_tile_y=0)
    ada = Client(town.url, admin(town, "issue_token", **ADA)["token"], "ada")
    ada.poll()
    before = time.time()
    ada.walk_to(11, 0)

    here = {"character_id": "ada", "display_name": "ada", "world_tile_x": 11, "world_tile_y": 0}
    assert admin(town, "presence", **MAIN) == admin(town, "characters_in_area", **MAIN, **YARD) == {"rows": [here]}
    assert admin(town, "characters_near", **MAIN, x=9, y=0, radius=2) == {"rows": [here | {"distance": 2}]}
    assert admin(town, "characters_near", **MAIN, x=9, y=0, radius=1) == {"rows": []}
    assert admin(town, "positions_at", **MAIN, time=before) == {"rows": [here | {"world_tile_x": 9}]}
    assert admin(town, "is_open", **MAIN, x=4, y=4) == {"result": False}
    assert admin(town, "heat_map", **MAIN, cell_size=4)["rows"] == [{"world_tile_x": 8, "world_tile_y": 0, "steps": 2}]
    first, second = admin(town, "steps_between", **MAIN, **{"from": before, "to": time.time()})["rows"]
    assert before < first["committed_at"] < second["committed_at"] < time.time()
    assert admin(town, "steps_between", **MAIN, **{"from": first["committed_at"]})["rows"] == [second]

    assert [row["type"] for row in admin(town, "take_events", consumer="web", max_count=1)["rows"]] == ["present"]
    assert [row["type"] for row in admin(town, "take_events", consumer="web")["rows"]] == ["area_entered", "walk_ended"]
    assert admin(town, "revoke_token", **ADA) == {"result": True}


def test_a_wrong_call_names_its_cause_and_changes_nothing(town, database):
    ada = town.login("ada")
    for function, body, status, message in [
        ("move", ADA | {"x": 1}, 400, "y is required; move takes character_id, x, y, nearest"),
        ("move", ADA | {"x": 1.5, "y": 1}, 400, "x must be a whole number, got 1.5"),
        ("move", ADA | {"x": "1", "y": 1}, 400, 'x must be a whole number, got "1"'),
        ("move", ADA | {"x": 1e30, "y": 1}, 400, "x must be between"),
        ("move", ADA | {"x": 1, "y": 1, "nearest": "yes"}, 400, "nearest must be a boolean"),
        ("stop", {"character_id": 7}, 400, "character_id must be a string, got 7"),
        ("stop", ["ada"], 400, "object"),
        ("stop", {"character_id": "bob"}, 404, 'character "bob": it does not exist'),
        ("positions_at", MAIN | {"time": "noon"}, 400, "time must be a Unix time in seconds"),
        ("login", {}, 404, 'no admin function "login"'),
        ("grant_game_role", {"role": "public"}, 404, "no admin function"),
        ("pg_sleep", {}, 404, "no admin function"),
    ]:
        assert message in town.admin.post(f"/v1/admin/{function}", body).error(status)
    for http in (town.http, ada.http):
        assert http.post("/v1/admin/stop", ADA).status in (401, 403)
    assert database.value("SELECT last_value FROM pg_sequences WHERE sequencename = 'commands_command_id_seq'") is None


def test_the_manual_names_every_public_function(database):
    database.migrate()
    manual = "".join(
        (ROOT / "docs" / page).read_text() for page in ("sql.md", "streams.md", "terrain.md", "npcs.md", "worlds.md")
    )
    names = {name for name, in database.rows("SELECT name FROM waystone.public_functions")}
    assert names - set(re.findall(r"`(\w+)\(", manual)) == set()


def test_a_call_behind_an_open_transaction_gives_up_and_changes_nothing(town, database):
    ada = town.join("ada")
    game = database.connect()
    game.execute("SELECT waystone.issue_token('ada'), waystone.take_events('web')")
    assert "lock" in town.admin.post("/v1/login", ADA).error(503)
    assert "lock" in town.admin.post("/v1/admin/take_events", {"consumer": "web"}).error(503)
    game.rollback()
    assert ada.send("stop")["type"] == "ack"
    assert admin(town, "take_events", consumer="web")["rows"][0]["type"] == "present"
