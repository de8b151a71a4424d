"""Streams from each route in to each transport out. The rules of timing are in tests/unit."""

import json
import sys
import time

import pytest
import websocket
from harness import ADMIN_KEY, ROOT, Process, wait_until
from psycopg.types.json import Jsonb

REFUSALS = json.loads((ROOT / "tests/vectors/stream_refusals.json").read_text())
PACKETS = json.loads((ROOT / "tests/vectors/streams.json").read_text())["packets"]
STREAMS = "/v1/worlds/main/streams"
NEVER = 3600  # A keepalive that no test waits for.


@pytest.fixture
def server(serve):
    return serve("S...")


def define(server, stream="s", **settings):
    return server.admin.request("PUT", f"{STREAMS}/{stream}", {"rate": 20, "keepalive": NEVER, **settings}).ok()


def set_state(server, state, stream="s"):
    return server.admin.request("PUT", f"{STREAMS}/{stream}/state", json.dumps(state).encode())


def admin_socket(server, query=f"?token={ADMIN_KEY}", world="main"):
    url = f"ws{server.url.removeprefix('http')}/v1/worlds/{world}/stream-socket{query}"
    return websocket.create_connection(url, timeout=30, http_no_proxy=["*"])


def close_of(connection):
    opcode, data = connection.recv_data(control_frame=True)
    assert opcode == websocket.ABNF.OPCODE_CLOSE, data
    return int.from_bytes(data[:2], "big"), data[2:].decode()


def states(client, stream="s"):
    return [payload["state"] for payload in client.payloads("stream_state", stream=stream)]


@pytest.fixture(params=["http", "socket", "sql", "admin function"])
def call(request, server, database):
    """Makes one of the four calls on the stream "s"."""

    def by_http(kind, character_id=None, **value):
        method, part = {
            "set_stream_state": ("PUT", "state"),
            "clear_stream_state": ("DELETE", "state"),
            "set_stream_fast": ("PUT", "fast"),
            "stream_urgent": ("POST", "urgent"),
        }[kind]
        query = f"?character_id={character_id}" if character_id else ""
        server.admin.request(method, f"{STREAMS}/s/{part}{query}", value.get(part)).ok()

    def by_socket(kind, **payload):
        connection.send(json.dumps({"type": kind, "sequence": 7, "payload": {"stream": "s", **payload}}))
        assert json.loads(connection.recv()) == {"type": "ack", "reply_to": 7, "payload": {}}

    def by_sql(kind, **arguments):
        named = "".join(f", {name} => %s" for name in arguments)
        values = [Jsonb(value) if name == "state" else value for name, value in arguments.items()]
        database.execute(f"SELECT waystone.{kind}('main', 's'{named})", *values)

    def by_admin_function(kind, **arguments):
        assert server.admin.post(f"/v1/admin/{kind}", {"world": "main", "stream": "s", **arguments}).ok() == {}

    connection = admin_socket(server)
    yield {"http": by_http, "socket": by_socket, "sql": by_sql, "admin function": by_admin_function}[request.param]
    connection.close()


def test_each_call_reaches_a_socket(server, call):
    define(server, rate=0.0001, fast=30)
    with server.join("ada").socket() as ada:
        call("set_stream_state", state={"x": 0.1})
        ada.expect("stream_state")
        call("stream_urgent")
        ada.expect("stream_state")
        call("set_stream_state", state=[])
        call("set_stream_fast", fast=True)
        ada.poll_until(lambda: len(states(ada)) == 4)
        call("clear_stream_state")
        cleared = ada.expect("stream_state", state=None)
    assert states(ada) == [{"x": 0.1}, {"x": 0.1}, [], [], None]
    assert cleared.keys() == {"stream", "state", "server_time"}
    assert abs(cleared["server_time"] - time.time()) < 30


def test_per_character_state_reaches_that_character_alone(server, call):
    define(server, per_character=True)
    ada, bob = server.join("ada"), server.join("bob")
    call("set_stream_state", character_id="ada", state="for ada")
    ada.expect("stream_state", state="for ada")
    call("set_stream_state", character_id="bob", state="for bob")
    bob.expect("stream_state", state="for bob")
    call("clear_stream_state", character_id="ada")
    ada.expect("stream_state", state=None)
    bob.poll()
    assert (set(states(ada)), set(states(bob))) == ({"for ada", None}, {"for bob"})


def test_waiting_poll_is_woken_between_ticks(database, serve):
    database.import_grid("S...", tick_ms=600)
    server = serve()
    define(server, keepalive=0.05)
    ada = server.join("ada")
    set_state(server, 1).ok()
    ada.poll_until(lambda: len(states(ada)) == 20)
    times = [payload["server_time"] for payload in ada.payloads("stream_state")]
    assert 0 < min(later - earlier for earlier, later in zip(times, times[1:])) < 0.1


def test_poll_gets_only_the_newest_state_also_when_it_repeats_a_cursor(server):
    define(server)
    ada = server.join("ada")
    cursor = ada.cursor
    with ada.socket() as watcher:
        for state in (1, 2, 3):
            set_state(server, state).ok()
            watcher.expect("stream_state", state=state)
    for _ in range(2):
        messages = ada.http.get("/v1/messages", cursor=cursor, wait=0).ok()["messages"]
        assert [(message["type"], message["payload"]["state"]) for message in messages] == [("stream_state", 3)]


@pytest.mark.parametrize("transport", ["poll", "socket"])
def test_client_that_joins_or_resyncs_gets_the_current_state(server, transport):
    define(server, rate=0.0001, schema="u8")
    bob = server.join("bob")
    set_state(server, 1).ok()
    bob.expect("stream_state")
    set_state(server, 2).ok()
    ada = server.login("ada")
    reader = ada.socket() if transport == "socket" else ada
    assert reader.expect("world_snapshot")["streams"] == [{"name": "s", "index": 0, "schema": "u8"}]
    assert reader.expect("stream_state")["state"] == 2
    reader.cursor = reader.send("world_resync_request")["payload"]["cursor"]
    assert reader.expect("stream_state")["state"] == 2


def test_typed_streams_are_packets_on_a_binary_socket(server):
    typed = [packet for packet in PACKETS if packet["state"] is not None]
    for number, packet in enumerate(typed):
        assert define(server, f"s{number}", schema=packet["schema"], rate=0.0001)["index"] == number
    with server.join("ada").socket(encoding="binary") as ada:
        ada.send("stop")

        def packet_after(call):
            ada.binary_frames.clear()
            call.ok()
            ada.poll_until(lambda: ada.binary_frames)
            return ada.binary_frames[0]

        for number, packet in enumerate(typed):
            frame = packet_after(set_state(server, packet["state"], f"s{number}"))
            assert frame[:2] + frame[4:] == bytes([number, 1]) + bytes.fromhex(packet["bytes"])[4:]
        cleared = packet_after(server.admin.request("DELETE", f"{STREAMS}/s2/state"))
    assert (cleared[:2], len(cleared)) == (b"\x02\x00", 4)
    assert (round(time.time() * 1000) - int.from_bytes(cleared[2:], "little") + 1000) % 65536 < 30000


def test_clients_hear_of_definitions_from_any_route(server, database):
    with server.join("ada").socket() as ada:
        assert define(server, "a%2Fb%20%22%C3%A9") == {"name": 'a/b "é', "index": 0, "schema": None}
        assert [stream["name"] for stream in ada.expect("streams_changed")["streams"]] == ['a/b "é']
        database.execute("SELECT waystone.define_stream('main', 't', 5, schema => '\"u8\"')")
        assert len(ada.expect("streams_changed")["streams"]) == 2
        server.admin.request("DELETE", f"{STREAMS}/a%2Fb%20%22%C3%A9").ok()
        assert ada.expect("streams_changed")["streams"] == [{"name": "t", "index": 1, "schema": "u8"}]


def test_sql_call_takes_effect_when_its_caller_commits(server, database):
    define(server)
    game = database.connect()
    with server.join("ada").socket() as ada:
        game.execute("SELECT waystone.set_stream_state('main', 's', '\"rolled back\"')")
        game.rollback()
        game.execute("SELECT waystone.set_stream_state('main', 's', to_jsonb(i)) FROM generate_series(1, 3000) i")
        database.execute("SELECT waystone.set_stream_state('main', 's', '[1e30]')")
        ada.expect("stream_state")
        game.commit()
        ada.expect("stream_state", state=3000)
    assert [state for state in states(ada) if state not in ([1e30], 3000)] == []
    assert database.value("SELECT count(*) FROM waystone.stream_calls") == 0


def test_sql_calls_past_one_batch_all_arrive(server, database):
    define(server, per_character=True)
    database.execute("SELECT waystone.create_character('c' || i, 'main') FROM generate_series(1, 2001) i")
    database.execute(
        "SELECT waystone.set_stream_state('main', 's', to_jsonb(i), 'c' || i) FROM generate_series(1, 2001) i"
    )
    for number in (1, 2000, 2001):
        assert server.join(f"c{number}").expect("stream_state")["state"] == number


def test_change_that_no_notification_announces_is_found(server, database):
    define(server)
    ada = server.join("ada")
    database.execute("DELETE FROM waystone.streams")
    ada.expect("streams_changed", streams=[])


def test_call_finds_a_stream_that_the_server_has_not_heard_of_yet(server, database, call):
    ada = server.join("ada")
    database.execute("INSERT INTO waystone.streams VALUES ('main', 's', 0, 10, NULL, 1, 0, false)")
    call("set_stream_state", state=1)
    ada.expect("stream_state", state=1)


def test_stream_defined_between_a_snapshot_and_its_poll_is_announced(server):
    ada = server.join("ada")
    ada.cursor = ada.send("sync")["payload"]["cursor"]
    define(server)
    assert [message["type"] for message in ada.poll()] == ["streams_changed"]


def test_socket_that_does_not_read_skips_to_the_newest_state(server):
    define(server, rate=60)
    bob = server.join("bob")
    with server.join("ada").socket() as ada:
        ada.send("stop")
        for number in range(40):
            set_state(server, [number, "." * 30000]).ok()
            bob.expect("stream_state", lambda payload: payload["state"][0] == number)
        ada.expect("stream_state", lambda payload: payload["state"][0] == 39)
    assert len(states(ada)) < 30


def test_definitions_outlive_a_restart_and_states_do_not(server, database):
    define(server, "gone")
    define(server, "waiting")
    set_state(server, 1, "gone").ok()
    server.terminate()
    database.execute("SELECT waystone.set_stream_state('main', 'waiting', '2')")
    server.restart()
    set_state(server, None, "gone").error(400)
    ada = server.join("ada")
    assert [stream["name"] for stream in ada.expect("world_snapshot")["streams"]] == ["gone", "waiting"]
    ada.expect("stream_state", stream="waiting", state=2)
    assert states(ada, "gone") == []


def test_http_refuses_by_name(server):
    for case in REFUSALS["settings"]:
        assert server.admin.request("PUT", f"{STREAMS}/s", case["settings"]).error(400) == case["message"]
    assert set_state(server, 1).error(404, "not_found") == 'stream "s" is not defined'
    server.admin.request("DELETE", f"{STREAMS}/s").error(404, "not_found")
    for case in REFUSALS["states"]:
        define(server, schema=case["schema"])
        assert set_state(server, case["state"]).error(400, "invalid_request") == case["message"]
    set_state(server, "a" * 32766).ok()
    set_state(server, "a" * 32767).error(413, "too_large")
    for path in ("s", "s/state", "s/fast"):
        server.admin.request("PUT", f"{STREAMS}/{path}", b"{").error(400, "invalid_json")
    assert "fast must be true or false" in server.admin.request("PUT", f"{STREAMS}/s/fast", 1).error(400)
    server.admin.request("PUT", f"{STREAMS}/%FF", {"rate": 1}).error(400)
    server.admin.request("PUT", "/v1/worlds/nowhere/streams/s", {"rate": 1}).error(404)


def test_only_the_admin_key_opens_the_routes(server):
    define(server)
    ada = server.join("ada")
    for method, part in [("PUT", ""), ("DELETE", ""), ("PUT", "/state"), ("PUT", "/fast"), ("POST", "/urgent")]:
        for http in (server.http, ada.http):
            assert http.request(method, f"{STREAMS}/s{part}", {"rate": 1}).status in (401, 403)
    for query in ("", f"?token={ada.token}"):
        assert close_of(admin_socket(server, query))[0] in (4401, 4403)


def test_admin_socket_answers_refusals_and_goes_on(server):
    define(server, schema="u8")
    ada, connection = server.join("ada"), admin_socket(server)
    good = {"type": "set_stream_state", "payload": {"stream": "s", "state": 5}}
    for frame, code, cause in [
        ("{", "invalid_json", "JSON"),
        ({"type": "move"}, "unknown_message_type", "set_stream_state"),
        ({"type": "stream_urgent"}, "invalid_request", "stream must be"),
        ({"type": "stream_urgent", "payload": {"stream": "s", "character_id": 1}}, "invalid_request", "character_id"),
        ({"type": "stream_urgent", "payload": {"stream": "t"}}, "not_found", '"t"'),
        ([good | {"payload": {"stream": "s", "state": 300}}, good], "invalid_request", "got 300"),
    ]:
        connection.send(frame if isinstance(frame, str) else json.dumps(frame))
        answer = json.loads(connection.recv())
        assert (answer["type"], answer["payload"]["code"]) == ("error", code)
        assert cause in answer["payload"]["message"]
    assert ada.expect("stream_state")["state"] == 5


def test_other_server_names_the_owner(server, serve):
    other = serve(world=["elsewhere"])
    for answer in (other.admin.request("PUT", f"{STREAMS}/s", {"rate": 1}), set_state(other, 1)):
        answer.error(421, "wrong_server")
        assert answer.json["error"]["url"] == server.url
    assert close_of(admin_socket(other)) == (4421, "wrong_server")


def test_admin_socket_is_closed_when_the_server_stops(server):
    connection = admin_socket(server)
    connection.send("{}")
    connection.recv()
    server.terminate()
    assert close_of(connection)[0] in (1001, 4503)


def test_example_moves_the_heads_and_brings_them_to_rest(server):
    command = [sys.executable, ROOT / "etc/examples/stream_heads.py", server.url, "main"]
    with server.join("ada").socket() as ada, Process(command, {"WAYSTONE_ADMIN_KEY": ADMIN_KEY}) as game:
        game.wait()
        rest = [{"Id": i, "At": [i, 0], "Back": True} for i in range(3)]
        ada.poll_until(lambda: states(ada, "heads")[-2:] == [rest, rest])
    assert max(heads[0]["At"][1] for heads in states(ada, "heads")) > 1


@pytest.mark.parametrize("world", ["demo", "demo-free"])
def test_demo_has_birds_circling_near_the_spawn(serve, world):
    server = serve(demo=True)
    wait_until(lambda: server.http.get("/readyz", world=world).status == 200)
    ada = server.join("ada", world=world)
    spawn = ada.http.get(f"/v1/worlds/{world}").ok()
    first = ada.expect("stream_state", stream="birds")["state"]
    ada.expect("stream_state", lambda payload: payload["state"] != first, stream="birds")
    for x, y in (bird["At"] for bird in first):
        assert abs(x - spawn["spawn_tile_x"]) < 10 and abs(y - spawn["spawn_tile_y"]) < 10
