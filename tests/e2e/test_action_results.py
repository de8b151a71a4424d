"""Defined actions, from a client's message to its result: reach, cooldowns, refusals and who is told."""

import pytest
from logic import SLOW_TICK_MS, action, error_of, failures, fresh, handler, settle, shared_server
from town import call, distance, event

FAILED = {"code": "failed", "message": "the game could not do that"}


@pytest.fixture(scope="module")
def shared(cluster):
    with shared_server(cluster, {"main": SLOW_TICK_MS, "quick": 10}) as pair:
        yield pair


@pytest.fixture
def db(shared):
    return shared[0]


@pytest.fixture
def server(shared):
    return shared[1]


@pytest.mark.parametrize("over_socket", [False, True])
def test_a_result_follows_its_effects_without_a_step_and_goes_to_its_sender_alone(db, server, over_socket):
    dig = action(
        db,
        """PERFORM waystone.set_metadata(event.character_id, '{"muddy": true}');
           PERFORM waystone.set_private_state(event.character_id, 'find', '"a secret coin"');
           RETURN jsonb_build_object('depth', event.data -> 'data')""",
    )
    name = fresh("ada")
    ada, bob = server.join(name), server.join(fresh("bob"))
    ada = ada.socket() if over_socket else ada
    assert ada.act(dig, 3) == {"sequence": 1, "name": dig, "result": {"depth": 3}}
    kinds = [message["type"] for message in ada.messages]
    assert max(kinds.index("character_updated"), kinds.index("private_state")) < kinds.index("action_result")
    bob.expect("character_updated", character_id=name, metadata={"muddy": True})
    assert "secret" not in str(bob.messages) + str(bob.snapshot()) and not bob.model.results
    assert len([who for who, _ in db.events("command_done") if who == name]) == 1


@pytest.mark.parametrize(
    "body, returns, expected",
    [
        ("NULL", "void", {"result": None}),
        ("RETURN NULL", "jsonb", {"result": None}),
        ("RETURN 'Hello.'", "text", {"result": "Hello."}),
        (
            "PERFORM waystone.refuse('poor', 'No \"gold\".')",
            "void",
            {"error": {"code": "poor", "message": 'No "gold".'}},
        ),
        ("RAISE 'the password is swordfish'", "void", {"error": FAILED}),
        ("RETURN to_jsonb(repeat('x', 20000))", "jsonb", {"error": FAILED}),
        ("RETURN '1e30'", "jsonb", {"error": FAILED}),
    ],
)
def test_a_handler_ends_in_a_result_a_refusal_or_a_failure(db, server, body, returns, expected):
    name = action(db, f"PERFORM waystone.set_private_state(event.character_id, 'done', 'true'); {body}", returns)
    ada = server.join(fresh("ada"))
    assert ada.act(name) == {"sequence": 1, "name": name, **expected}
    assert ada.model.private_state == ({"done": True} if "result" in expected else {})
    assert len(failures(db, name)) == (expected.get("error") == FAILED)


def test_an_action_without_a_sequence_has_a_result_and_a_repeated_one_runs_once(db, server):
    count = fresh("count")
    db.execute(f"CREATE SEQUENCE {count}")
    name, ada = action(db, f"RETURN to_jsonb(nextval('{count}'))"), server.join(fresh("ada"))
    assert ada.send("action", name=name)["payload"] == {"result_follows": True}
    assert ada.expect("action_result") == {"sequence": None, "name": name, "result": 1}
    assert ada.act(name)["result"] == 2
    assert ada.send("action", 1, name=name)["type"] == "duplicate"
    assert ada.act(name)["result"] == 3


def test_a_cooldown_holds_across_worlds_and_ends_early_after_a_refusal(db, server):
    cast = action(
        db,
        "IF event.data -> 'data' = 'false' THEN PERFORM waystone.refuse('no', 'No.'); END IF",
        "void",
        cooldown_ms=600_000,
    )
    ada = server.join(fresh("ada"))
    assert "error" in ada.act(cast, False) and "error" in ada.act(cast, False)
    assert "result" in ada.act(cast, True)
    assert "result" in server.join(fresh("bob")).act(cast, True)
    call(db, f"teleport('{ada.character_id}', 1, 1, 'quick')")
    ada.expect("world_snapshot", world="quick")
    answer = ada.post("action", 4, name=cast)
    answer.error(409, "cooling_down")
    assert 500_000 < answer.json["retry_after_ms"] <= 600_000
    assert ada.send("action", 4, name="wave")["type"] == "ack"
    assert [data["name"] for who, data in db.events("action") if who == ada.character_id] == [cast] * 3 + ["wave"]


def test_a_result_follows_a_character_that_its_handler_sent_to_another_world(db, server):
    leave = action(db, "PERFORM waystone.teleport(event.character_id, 2, 2, 'quick'); RETURN '\"gone\"'")
    ada = server.join(fresh("ada"))
    assert ada.act(leave)["result"] == "gone"
    ada.poll_until(lambda: ada.model.world == "quick")


def test_a_character_walks_into_reach_and_the_event_has_the_targets_tile(db, server):
    throw = action(db, "RETURN event.data", reach=4)
    ada = server.join(fresh("ada"), (0, 0), world="quick")
    data = ada.act(throw, target={"world_tile_x": 9, "world_tile_y": 2})["result"]
    assert (data["target_tile_x"], data["target_tile_y"]) == (9, 2)
    assert distance((data["world_tile_x"], data["world_tile_y"]), (9, 2)) == 4


def test_an_action_that_needs_a_kind_of_target_is_turned_away_without_it(db, server):
    dig, ada = action(db, "NULL", "void", target="'tile'", reach=64), server.join(fresh("ada"))
    for target in (None, {"character_id": server.join(fresh("bob")).character_id}):
        assert 'kind "tile"' in ada.post("action", 1, name=dig, target=target).error(400, "wrong_target")
    assert "result" in ada.act(dig, target={"world_tile_x": 1, "world_tile_y": 1})
    assert len([who for who, _ in db.events("action") if who == ada.character_id]) == 1


def test_rules_hold_without_a_handler_and_end_when_the_action_is_dropped(db, server):
    name, ada = fresh("wave"), server.join(fresh("ada"))
    call(db, f"define_action('{name}', cooldown_ms => 600000)")
    settle(db)
    assert ada.send("action", 1, name=name)["payload"] == {}
    event(db, "action", ada.character_id, name=name)
    ada.post("action", 2, name=name).error(409, "cooling_down")
    assert call(db, f"drop_action('{name}')") and not call(db, f"drop_action('{name}')")
    settle(db)
    assert ada.send("action", 2, name=name)["type"] == "ack"


def test_definitions_are_checked_and_have_no_route(db, server):
    for rule in ("reach => -1", "reach => 65", "cooldown_ms => -1", "target => 'wall'"):
        assert error_of(db, f"SELECT waystone.define_action('a', {rule})")[0] == "22023"
    for name in ("define_action", "drop_action", "on_event", "off_event", "refuse", "run_handlers"):
        server.admin.post(f"/v1/admin/{name}", {}).error(404)
    assert error_of(db, "SELECT waystone.refuse(NULL, 'No.')")[0] == "22004"


def test_results_cooldowns_and_private_state_outlast_a_crash(database, serve):
    server = serve("S..")
    name = handler(database, "PERFORM waystone.set_private_state(event.character_id, 'mana', '4'); RETURN '7'")
    call(database, f"define_action('cast', '{name}', cooldown_ms => 600000)")
    settle(database)
    ada = server.join("ada")
    ada.act("cast")
    server.kill()
    server.restart()
    ada.model.results.clear()
    assert ada.result_of(1)["result"] == 7
    assert ada.model.snapshots == 2 and ada.model.private_state == {"mana": 4}
    ada.post("action", 2, name="cast").error(409, "cooling_down")
    successor = server.join("ada")
    assert successor.model.private_state == {"mana": 4} and not successor.model.results
