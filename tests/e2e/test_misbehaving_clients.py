"""A client that misbehaves costs a bounded amount, and others play on."""

import contextlib
import os
import resource
import socket
import time
from urllib.parse import urlsplit

import pytest
from harness import ADMIN_KEY, BINARY, Client, Http, Process, field, wait_until

HALF_REQUESTS = [
    b"",
    b"GET /v1/mess",
    b"GET /healthz HTTP/1.1\r\nHost: a\r\nX-Slow: ",
    b"POST /v1/login HTTP/1.1\r\nHost: a\r\nContent-Length: 9000\r\n\r\n{",
    b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\nGET /",
]


@pytest.fixture
def connect():
    """connect(url, text) opens a connection that sends that and no more."""
    with contextlib.ExitStack() as stack:

        def open_one(url, text=b""):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", urlsplit(url).port), 30))
            connection.sendall(text)
            return connection

        yield open_one


def gauge(server, name):
    return server.metrics()[f"waystone_{name}"]


def descriptors(server):
    return len(os.listdir(f"/proc/{server.pid}/fd"))


def shout(database, count):
    """16 KB each, to everyone."""
    database.execute("SELECT waystone.send_to_world('main', %s) FROM generate_series(1, %s)", f'"{"a" * 16000}"', count)
    database.command("send_to_world('main', '\"end\"')")


def narrow_socket(client):
    """With as little room on its way as over a slow link."""
    narrow = client.socket(sockopt=[(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)])
    narrow.poll_until(lambda: narrow.model.snapshots, "a snapshot")
    return narrow


def test_socket_that_never_reads_is_queued_little_and_loses_nothing(database, serve):
    server = serve(field(5))
    with narrow_socket(server.login("deaf")) as deaf:
        for _ in range(20):
            shout(database, 25)
        assert gauge(server, "sent_bytes_total") < 2_000_000, "of 8 MB"
        assert server.join("ada").walk_to(4, 0)["movement_status"] == "reached"
        deaf.expect("movement_applied", character_id="ada", world_tile_x=4)
        assert len(deaf.payloads("game_message")) == 20 * 26


def test_socket_that_is_far_behind_can_still_move(database, serve):
    with narrow_socket(serve(field(5)).login("slow")) as slow:
        for _ in range(20):
            shout(database, 25)
        slow.write("movement_intent", target_tile_x=1, target_tile_y=0)
        slow.poll_until(lambda: slow.answers, "the answer")
        assert len(slow.payloads("game_message")) < 250, "it is heard before it has caught up"


def test_socket_that_only_writes_is_no_longer_read(serve):
    server = serve(field(5))
    with narrow_socket(server.login("loud")) as loud:
        frames = (b"\x81\x81\0\0\0\0{" + b"\x89\x80\0\0\0\0") * 5000  # A broken message and a ping.
        loud.connection.sock.settimeout(1)
        with pytest.raises(TimeoutError):
            for _ in range(1000):
                loud.connection.sock.sendall(frames)
        assert server.join("ada").walk_to(4, 0)["movement_status"] == "reached"
        loud.connection.shutdown()
    wait_until(lambda: gauge(server, "sockets") == 0, "the socket to be freed")


def test_half_a_request_is_cut_off_however_it_drips(serve, connect):
    server = serve(field(5), idle_seconds=1)
    ada = server.join("ada")
    waiting = ada.http.begin("GET", f"/v1/messages?cursor={ada.cursor}")
    dripping = {connect(server.url, text) for text in HALF_REQUESTS}

    def drip():
        for connection in list(dripping):
            try:
                connection.send(b"a")
            except ConnectionError:
                dripping.remove(connection)
        return not dripping

    with ada.socket() as quiet:
        wait_until(drip, "the server to hang up")
        assert quiet.walk_to(4, 0)["movement_status"] == "reached"
    assert Http.finish(waiting).ok()["messages"], "a poll that waits is not idle"


def test_half_requests_give_way_to_a_player_when_connections_run_out(serve, connect):
    server = serve(field(5), max_connections=20)
    for text in HALF_REQUESTS * 4:
        connect(server.url, text)
    wait_until(lambda: server.http.get("/healthz").status == 200, "room")
    assert server.join("ada").walk_to(4, 0)["movement_status"] == "reached"


def test_reconnecting_in_a_loop_is_unseen_by_others_and_leaves_nothing_behind(database, serve):
    server, began = serve(field(5)), time.monotonic()
    ada, looper = server.join("ada"), server.join("looper")
    looper.cursor, before = None, descriptors(server)
    for _ in range(60):
        looper.socket().connection.shutdown()
        looper.http.begin("GET", "/v1/messages").close()
        Http(server.url, "stale").begin("GET", "/v1/messages").close()
    ada.walk_to(4, 0)
    assert len(ada.payloads("character_entered", character_id="looper")) == 1 and not ada.payloads("character_left")
    assert len(database.events("present")) == 2
    wait_until(lambda: gauge(server, "connections") == 1, "all but this connection to close")
    assert gauge(server, "polls") == gauge(server, "sockets") == 0
    assert descriptors(server) <= before + 4, "connections to PostgreSQL are opened when first needed"
    assert gauge(server, "snapshots_total") <= 1 + 2 + 2 * (time.monotonic() - began), "ada's, a burst, and 2 a second"


def test_token_holds_at_most_256_connections(serve):
    server = serve(field(5))
    ada = server.join("ada")
    polls = [ada.http.begin("GET", f"/v1/messages?cursor={ada.cursor}") for _ in range(256)]
    wait_until(lambda: gauge(server, "polls") == 256, "the polls to wait")
    assert "256" in ada.http.get("/v1/messages").error(429, "rate_limited")
    server.join("bob")
    assert {Http.finish(poll).status for poll in polls} == {200}


def test_logging_in_again_and_again_leaves_one_character_and_one_token(database, serve):
    server = serve(field(5))
    watcher = server.join("watcher")
    logins = [server.admin.begin("POST", "/v1/login", {"character_id": "ada"}) for _ in range(20)]
    clients = [Client(server.url, Http.finish(login).ok()["token"], "ada") for login in logins]
    answers = [client.post("stop") for client in clients]
    assert sorted(answer.status for answer in answers) == [200] + [401] * 19
    assert {answer.json["error"]["code"] for answer in answers if answer.status == 401} == {"token_replaced"}
    server.join("ada").walk_to(4, 0)
    watcher.expect("movement_applied", character_id="ada", world_tile_x=4)
    assert len(watcher.payloads("character_entered", character_id="ada")) == 1
    assert not watcher.payloads("character_left") and gauge(server, "clients") == 2


def guest_from(server, forwarded):
    return server.http.request("POST", "/v1/login", {}, {"X-Forwarded-For": forwarded})


def test_guests_are_limited_by_address_whatever_they_claim(database, serve):
    server = serve(field(3), guests=True, guest_logins_per_minute=2)
    answers = [guest_from(server, f"192.0.2.{number}") for number in range(3)]
    assert [answer.status for answer in answers] == [200, 200, 429]
    assert "2 guests" in answers[2].error(429, "rate_limited") and 0 < int(answers[2].headers["Retry-After"]) <= 60
    assert database.value("SELECT count(*) FROM waystone.characters") == 2
    server.login("ada")


def test_behind_a_proxy_a_guests_address_is_the_last_one_forwarded(serve):
    server = serve(field(3), guests=True, guest_logins_per_minute=1, behind_proxy=True)
    for first, *same in [
        ("192.0.2.1", "192.0.2.99, 192.0.2.1", "::ffff:192.0.2.1", "192.0.2.1:5000", "192.0.2.1 "),
        ("192.0.2.2:5000", "192.0.2.2"),
        ("2001:db8:0:1::1", "2001:DB8:0:1:ffff::2", "[2001:db8:0:1::3]:5000"),
        ("[2001:db8:0:2::1]", "2001:db8:0:2::1"),
        ("unknown", "a" * 500, "["),
    ]:
        guest_from(server, first).ok()
        for address in same:
            assert guest_from(server, address).status == 429, address


def test_guest_is_deleted_once_its_token_has_expired_unless_the_game_refers_to_it(database, serve):
    server = serve(field(3), guests=True, token_seconds=1, grace_seconds=0.1, step_retention_seconds=2)
    database.execute("CREATE TABLE purses (owner text REFERENCES waystone.characters (character_id))")
    server.join("ada")
    active, adopted, gone, _ = (server.http.post("/v1/login", {}).ok() for _ in range(4))
    with Client(server.url, active["token"], "").socket():
        database.execute("INSERT INTO purses VALUES (%s)", adopted["character_id"])
        Client(server.url, gone["token"], "").poll()
        kept = {"ada": False, active["character_id"]: True, adopted["character_id"]: False}
        wait_until(lambda: dict(database.rows("SELECT character_id, guest FROM waystone.characters")) == kept)


def test_limit_on_open_files_is_explained_and_leaves_room_for_the_database(database):
    database.import_grid(field(5))
    command = ["prlimit", "--nofile=128", BINARY, "serve", database.url, "--listen=127.0.0.1:0"]
    with Process(command, {"WAYSTONE_ADMIN_KEY": ADMIN_KEY}) as process:
        url = process.wait_for_output(r"listening on (\S+)\n")[1]
        ada = Client(url, Http(url, ADMIN_KEY).post("/v1/login", {"character_id": "ada"}).ok()["token"], "ada")
        ada.poll()
        with ada.socket() as playing:
            polls = [ada.http.begin("GET", f"/v1/messages?cursor={ada.cursor}") for _ in range(200)]
            assert "open files" in Http.finish(polls.pop()).error(503, "unavailable")
            assert "ulimit -n" in process.log
            database.execute(
                """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                   WHERE usename = user AND pid <> pg_backend_pid()"""
            )
            assert database.command("teleport('ada', 4, 0)") == "reached"
            playing.expect("movement_applied", world_tile_x=4)
        assert {Http.finish(poll).status for poll in polls} == {200, 503}
        wait_until(lambda: Http(url).get("/readyz").status == 200, "room")


def test_descriptors_that_run_out_unforeseen_are_explained_and_survived(serve):
    server = serve(field(5))
    ada = server.join("ada")
    wait_until(lambda: gauge(server, "connections") == 1, "earlier connections to close")
    limits = resource.prlimit(server.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(server.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
    try:
        waiting = ada.http.begin("POST", "/v1/messages", {"type": "stop"})
        wait_until(lambda: "could not accept" in server.log, "a warning")
    finally:
        resource.prlimit(server.pid, resource.RLIMIT_NOFILE, limits)
    assert Http.finish(waiting).ok()["type"] == "ack"
    assert server.log.count("could not accept") == 1 and "open files" in server.log
