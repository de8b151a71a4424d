"""docs/making-a-client.md stays true: its loop runs, and its exchanges are those of a real server."""

import json
import re
import sys

from harness import ROOT, Http, Process, wait_until

VARYING = {"token", "cursor", "url", "tick", "tick_time", "server_time"}


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs/making-a-client.md").read_text(), re.S | re.M)


def steady(text):
    return json.loads(text, object_pairs_hook=lambda pairs: {k: "varies" if k in VARYING else v for k, v in pairs})


def test_recorded_exchanges_are_what_a_server_says(database, serve):
    database.import_grid(blocks("text")[0], chunk_size=2, tick_ms=None)
    http, cursor = serve().admin, None
    assert len(blocks("http")) >= 6
    for exchange in blocks("http"):
        method, path, body, status, recorded = re.fullmatch(r"(\w+) (\S+)(.*?)\n(\d+) (.*)", exchange, re.S).groups()
        answer = http.request(method, re.sub(r"cursor=.*", f"cursor={cursor}", path), json.loads(body or "null"))
        assert (answer.status, steady(answer.body)) == (int(status), steady(recorded))
        cursor = answer.json.get("cursor", cursor)
        if "token" in answer.json:
            http = Http(answer.json["url"], answer.json["token"])


def test_smallest_loop_follows_crossings_leavings_and_a_restart(database, serve):
    database.import_grid("S" + "." * 63, chunk_size=4)
    server = serve()
    with Process([sys.executable, "-c", blocks("python")[0], server.url, server.login("ada").token]) as loop:

        def shows(*people):
            wait_until(lambda: loop.output.endswith(f"{list(people)}\n"), f"the loop to show {people}")

        try:
            shows(("ada", 0, 0))
            server.join("bob").walk_to(9, 0)
            shows(("ada", 0, 0), ("bob", 9, 0))
            database.command("move('ada', 60, 0)")
            shows(("ada", 60, 0))
            server.restart()
            database.command("move('bob', 50, 0)")
            shows(("ada", 60, 0), ("bob", 50, 0))
        finally:
            loop.kill()
