"""What one client does, or fails to do, costs the others little and tells it nothing about the database."""

import resource
import socket
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from harness import Cluster, Http, Server, field, wait_until

MEGABYTE = 1 << 20


def fill_backlog(database, count):
    database.execute("SELECT waystone.send_to_world('main', %s) FROM generate_series(1, %s)", f'"{"a" * 16000}"', count)
    database.command("send_to_world('main', '\"end\"')")


def deaf_poll(client):
    """A poll that reads only its status, over a link with little room."""
    link = socket.socket()
    link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2048)
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 536)
    link.settimeout(30)
    link.connect(("127.0.0.1", urlsplit(client.http.url).port))
    link.sendall(f"GET /v1/messages?cursor={client.cursor} HTTP/1.1\r\nHost: a\r\n".encode())
    link.sendall(f"Authorization: Bearer {client.token}\r\n\r\n".encode())
    return link, int(link.recv(12)[-3:])


def test_unread_answers_are_bounded_for_a_token_and_in_all_and_give_way_to_a_reader(database, serve):
    server = serve(field(5), unread_megabytes=24)
    ada, first, second = server.join("ada"), server.join("first"), server.join("second")
    fill_backlog(database, 250)
    polls = [deaf_poll(first) for _ in range(8)]
    assert [status for _, status in polls] == [200] * 4 + [429] * 4, "4 MB each, and 16 MB for a token"
    polls += [deaf_poll(second) for _ in range(8)]
    assert [status for _, status in polls[8:]] == [200] * 3 + [503] * 5, "the two share 24 MB"
    ada.expect("game_message", data="end")
    assert len(ada.payloads("game_message")) == 251
    for link, _ in polls:
        link.close()
    wait_until(lambda: first.http.get("/v1/messages", cursor=first.cursor).status == 200, "the memory to be free")


def test_answer_that_cannot_be_allocated_is_refused_and_comes_later(database, serve):
    server = serve(field(5), env={"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "131072"})
    if "libasan" in Path(f"/proc/{server.pid}/maps").read_text():
        pytest.skip("the sanitizer's allocator does not fail when its address space is limited")
    ada = server.join("ada")
    database.execute("SELECT waystone.send_to_world('main', %s) FROM generate_series(1, 1000)", f'"{"a" * 16000}"')
    database.command("send_to_world('main', '\"end\"')")
    limits = resource.prlimit(server.pid, resource.RLIMIT_AS)
    size = int(Path(f"/proc/{server.pid}/statm").read_text().split()[0]) * resource.getpagesize()
    resource.prlimit(server.pid, resource.RLIMIT_AS, (size + MEGABYTE, limits[1]))
    assert "memory" in ada.http.get("/v1/messages", cursor=ada.cursor).error(503, "unavailable")
    assert ada.socket().wait_closed() == (4503, "unavailable")
    resource.prlimit(server.pid, resource.RLIMIT_AS, limits)
    ada.expect("game_message", data="end")
    assert len(ada.payloads("game_message")) == 1001


def test_token_has_a_budget_of_action_bytes_that_reconnecting_does_not_fill(database, serve):
    server = serve(field(5), action_bytes_per_second=160, grace_seconds=0.1)
    ada = server.join("ada")
    answers = [ada.post("action", sequence, name="note", data="a" * 16000) for sequence in (1, 2, 3)]
    assert [answer.status for answer in answers] == [200, 200, 429], "256 seconds' worth is 40 KB"
    assert "160 bytes" in answers[2].error(429, "rate_limited") and int(answers[2].headers["Retry-After"]) > 10
    assert ada.send("action", 3, name="wave")["type"] == "ack"
    wait_until(lambda: not database.present(), "the session to end")
    ada.post("action", 4, name="note", data="a" * 16000).error(429, "rate_limited")
    assert server.join("bob").send("action", name="note", data="a" * 16000)["type"] == "ack"
    assert len(database.events("action")) == 4


def comb(side):
    """Dead ends of one tile's width that join along the top row."""
    return "\n".join(["S" + "." * (side - 1)] + [(".#" * side)[:side]] * (side - 1))


def test_answer_names_the_equally_close_tile_with_the_shortest_walk(serve):
    server = serve(comb(9))
    for name, start, end in ("west", (0, 0), (2, 6)), ("east", (8, 0), (4, 6)):
        answer = server.join(name, start).intend(3, 6, nearest=True)
        assert (answer["resolved_target_tile_x"], answer["resolved_target_tile_y"]) == end


def test_no_answer_to_an_intent_waits_behind_a_search(serve):
    rows = ["." * 511 if y % 2 == 0 else "#" * 510 + "." if y % 4 == 1 else "." + "#" * 510 for y in range(511)]
    with serve("S" + "\n".join(rows)[1:]).join("ada").socket() as ada:
        for turn in range(30):
            ada.write("movement_intent", 2 * turn + 1, target_tile_x=200, target_tile_y=509, nearest=True)
            ada.write("stop", 2 * turn + 2)
        answers = [ada.next_answer() for _ in range(60)]
    assert [answer["reply_to"] for answer in answers] == list(range(1, 61))
    assert {answer["payload"]["resolved_target_tile_y"] for answer in answers[::2]} <= {508, 510}


def test_no_error_names_the_databases_address():
    with Cluster() as cluster, cluster.create_database() as database:
        database.import_grid(field(5))
        with Server(database, guests=True) as server:
            ada, unseen = server.join("ada"), server.login("unseen")
            with ada.socket() as playing:
                cluster.stop()
                wait_until(lambda: b"could not connect" in server.http.get("/readyz").body, "the fault")
                answers = [
                    server.http.post("/v1/login", {}),
                    server.http.get("/readyz"),
                    server.http.get("/readyz", world="main"),
                    server.http.get("/readyz", world="other"),
                    ada.post("stop"),
                    ada.http.get("/v1/character"),
                    ada.http.get("/v1/worlds/main"),
                    ada.http.post("/v1/logout"),
                    unseen.http.get("/v1/messages"),
                ]
                texts = [answer.error(503) for answer in answers] + [playing.send("stop")["payload"]["message"]]
            for text in texts:
                assert text.endswith(("could not connect to the database", "lost the database connection")), text
            assert str(cluster.port) in server.log, "the operator is told"
            cluster.start()


def test_guests_address_is_as_far_from_the_end_as_there_are_proxies(serve):
    server = serve(field(3), guests=True, guest_logins_per_minute=1, proxies=2)

    def status(forwarded):
        return server.http.request("POST", "/v1/login", {}, {"X-Forwarded-For": forwarded}).status

    assert status("192.0.2.1, 198.51.100.1") == status("192.0.2.2,198.51.100.1") == 200
    assert status("192.0.2.1, 198.51.100.2") == status("192.0.2.9, 192.0.2.1, 198.51.100.1") == 429
    assert status("192.0.2.1 ,198.51.100.3") == status("192.0.2.2") == 429


def test_request_with_8_kb_of_cookies_is_answered(serve):
    ada = serve(field(3)).join("ada")
    for size in range(6500, 8200, 100):
        for count in 1, 150:
            cookies = "; ".join(f"c{number}=".ljust(size // count - 2, "a") for number in range(count))
            headers = {"Cookie": cookies, "User-Agent": "b" * 700}
            assert ada.http.request("POST", "/v1/messages", {"type": "stop"}, headers).status == 200, (size, count)


def test_poll_takes_its_cursor_from_a_header_that_a_preflight_allows(serve):
    server = serve(field(3))
    ada = server.join("ada")
    server.join("bob")
    batch = ada.http.request("GET", "/v1/messages", headers={"Waystone-Cursor": ada.cursor}).ok()
    assert [message["type"] for message in batch["messages"]] == ["character_entered"]
    allowed = Http(server.url).request("OPTIONS", "/v1/messages").headers
    assert "Waystone-Cursor" in allowed["Access-Control-Allow-Headers"] and allowed["Access-Control-Max-Age"]
