"""The WebSocket transport."""

import json

import pytest
from harness import field, wait_until
from websocket import ABNF


def test_socket_starts_with_a_snapshot_and_carries_answers_among_its_messages(serve):
    with serve(field(4)).login("ada").socket() as ada:
        ada.expect("world_snapshot")
        answer = ada.send("movement_intent", sequence=1, target_tile_x=3, target_tile_y=0)
        assert (answer["reply_to"], answer["payload"]["movement_status"]) == (1, "started")
        ada.walk_end()
        assert ada.track() == [(1, 0), (2, 0), (3, 0)]
        assert ada.send("stop", sequence=1)["type"] == "duplicate"
        assert ada.send("sync")["type"] == "world_snapshot"


def test_client_switches_transport_in_mid_walk_and_loses_nothing(serve):
    client = serve(field(100), chunk_size=8).join("ada")
    client.intend(99, 0)
    track = []
    while client.model.tile_of("ada") != (99, 0):
        with client.socket() as socket:
            socket.listen(0.1)
        client.cursor, client.messages = socket.cursor, []
        client.listen(0.1)
        track += socket.track() + client.track()
    assert track == [(x, 0) for x in range(1, 100)]
    assert client.model.snapshots == 1


@pytest.mark.parametrize("no_io_uring", [False, True])
def test_sockets_and_polls_share_a_token(serve, no_io_uring):
    client = serve(field(4), no_io_uring=no_io_uring).join("ada")
    with client.socket() as first, client.socket() as second:
        first.walk_to(3, 0)
        assert second.walk_end() == client.walk_end()
        assert second.answers == []


def test_fragments_are_joined_and_a_ping_between_them_is_answered(serve):
    with serve(field(3)).join("ada").socket() as ada:
        text = json.dumps({"type": "chat", "payload": {"text": "héllo"}}, ensure_ascii=False).encode()
        cut = text.index(b"\xa9")  # Inside a letter.
        ada.connection.send_frame(ABNF.create_frame(text[:cut], ABNF.OPCODE_TEXT, fin=0))
        ada.connection.ping(b"there?")
        ada.connection.send_frame(ABNF.create_frame(text[cut:], ABNF.OPCODE_CONT, fin=1))
        assert ada.expect("chat")["text"] == "héllo"
        assert ada.pongs == [b"there?"]


def test_bad_message_is_answered_and_the_socket_stays_open(serve):
    with serve(field(3)).join("ada").socket() as ada:
        ada.connection.send("{")
        assert ada.next_answer()["payload"]["code"] == "invalid_json"
        answer = ada.send("movement_intent", sequence=5, target_tile_x=1.5, target_tile_y=0)
        assert (answer["type"], answer["reply_to"], answer["payload"]["code"]) == ("error", 5, "invalid_request")
        assert ada.walk_to(2, 0, sequence=5)["movement_status"] == "reached"


@pytest.mark.parametrize("text, code", [(b" " * (16 * 1024 + 1), 1009), (b'"\xff"', 1007)], ids=["long", "not_utf8"])
def test_frame_that_breaks_a_limit_closes_the_socket(serve, text, code):
    with serve(field(3)).join("ada").socket() as ada:
        ada.connection.send(text)
        assert ada.wait_closed()[0] == code


def test_close_names_its_reason(database, serve):
    server = serve(field(3))
    for end, closed in [
        (lambda: server.login("ada"), (4401, "token_replaced")),
        (lambda: database.execute("SELECT waystone.revoke_token('ada')"), (4401, "token_revoked")),
        (server.terminate, (4503, "unavailable")),
    ]:
        with server.login("ada").socket() as ada:
            ada.expect("world_snapshot")
            end()
            assert ada.wait_closed() == closed


def test_refusal_at_the_start_is_a_close_that_a_browser_can_read(serve):
    client = serve(field(3)).login("ada")
    for query, closed in ({"token": "wrong"}, (4401, "unauthorized")), ({"detail": "all"}, (4400, "invalid_request")):
        with client.socket(**query) as socket:
            assert socket.wait_closed() == closed
    client.http.get("/v1/socket", token=client.token).error(400)


def test_clients_close_is_answered_and_presence_lasts_as_long_as_the_socket(database, serve):
    with serve(field(3), grace_seconds=0.2).login("ada").socket() as ada:
        ada.expect("world_snapshot")
        assert ada.listen(0.8) == [] and database.present()
        ada.connection.send_close()
        frame = ada.connection.recv_frame()
        assert (frame.opcode, frame.data[:2]) == (ABNF.OPCODE_CLOSE, (1000).to_bytes(2, "big"))
    wait_until(lambda: not database.present(), "the presence to end")


def test_large_batch_comes_in_parts_that_fit_godots_buffer(database, serve):
    server = serve(field(3), grace_seconds=600)
    metadata = {"motto": 'é"🙂\\' * 190}  # Cuts fall inside letters, and quoting makes a part longer.
    for number in range(70):
        server.join(f"c{number}")
        database.execute("SELECT waystone.set_metadata(%s, %s::jsonb)", f"c{number}", json.dumps(metadata))
    database.command("stop('c0')")
    with server.login("ada").socket() as ada:
        ada.expect("world_snapshot")
    assert len(ada.frame_sizes) > 2 and max(ada.frame_sizes) <= 65535
    assert [ada.model.characters[f"c{number}"]["metadata"] for number in range(70)] == [metadata] * 70


def test_rate_limit_keeps_the_last_move_and_the_socket(serve):
    with serve(field(30), messages_per_second=2, message_burst=2).join("ada").socket() as ada:
        for x in range(1, 11):
            ada.write("movement_intent", target_tile_x=x, target_tile_y=0)
        ada.write("chat", text="one")
        ada.write("chat", text="two")
        answers = [ada.next_answer() for _ in range(12)]
        assert "ack" in [answer["type"] for answer in answers[:10]]
        assert "rate_limited" in [answer["payload"]["code"] for answer in answers if answer["type"] == "error"]
        ada.expect("movement_applied", movement_status="reached", world_tile_x=10)
