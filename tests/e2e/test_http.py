"""Routes, headers and bad requests."""

import json

from harness import field, wait_until


def intent(x, y="0", more=""):
    return f'{{"type": "movement_intent", "payload": {{"target_tile_x": {x}, "target_tile_y": {y}{more}}}}}'.encode()


BAD_MESSAGES = [
    (b"", 400, "invalid_json", ""),
    (b'{"type": "stop"', 400, "invalid_json", ""),
    (b"[" * 8000, 400, "invalid_json", "depth"),
    (b'{"type": "chat", "payload": {"text": "\xff"}}', 400, "invalid_json", ""),
    (b"[]", 400, None, "object"),
    (b"{}", 400, "invalid_request", "type"),
    (b'{"type": "dance"}', 400, "unknown_message_type", "dance"),
    (b'{"type": "movement_intent", "payload": 3}', 400, "invalid_request", "payload"),
    (b'{"type": "movement_intent", "payload": {"target_tile_x": 1}}', 400, "invalid_request", "target_tile_y"),
    (b'{"type": "stop", "sequence": "one"}', 400, "invalid_request", "sequence"),
    (b'{"type": "movement_input", "payload": {"dx": 2, "dy": 0}}', 400, "invalid_request", "dx"),
    (json.dumps({"type": "chat", "payload": {"text": "a" * 1001}}).encode(), 400, "invalid_request", "text"),
    (intent("1.5"), 400, "invalid_request", "target_tile_x"),
    (intent("1", "1e30"), 400, "invalid_request", "target_tile_y"),
    (intent("4294967297"), 400, "invalid_request", "target_tile_x"),
    (intent('"1"'), 400, "invalid_request", "target_tile_x"),
    (intent("null"), 400, "invalid_request", "target_tile_x"),
    (intent("1", more=', "nearest": "yes"'), 400, "invalid_request", "nearest"),
    (intent("1", more=', "world": "elsewhere"'), 409, "wrong_world", "elsewhere"),
    (intent("1").ljust(16 * 1024 + 1), 413, "too_large", "16"),
]


def test_bad_message_names_the_cause_and_changes_nothing(database, serve):
    ada = serve(field(3)).join("ada")
    for body, status, code, cause in BAD_MESSAGES:
        answer = ada.http.post("/v1/messages", body)
        assert cause in answer.error(status, code), body[:100]
        assert answer.headers["Access-Control-Allow-Origin"] == "*"
    assert ada.listen(0.2) == [] and database.tile_of("ada") == (0, 0)


def test_message_is_json_whatever_its_content_type_up_to_16_kib(serve):
    ada = serve(field(3)).join("ada")
    body = intent("2.0", "-0.0", ', "unknown": [1]').ljust(16 * 1024)
    answer = ada.http.request("POST", "/v1/messages", body, {"Content-Type": "application/x-www-form-urlencoded"})
    assert answer.ok()["payload"]["movement_status"] == "started"
    assert answer.json["reply_to"] is None
    for headers in answer.headers, ada.http.get("/v1/messages", wait=0).headers:
        assert headers["Cache-Control"] == "no-store"
        assert headers["Content-Type"].startswith("application/json")
        assert headers["Access-Control-Allow-Origin"] == "*"


def test_wrong_route_method_or_query_is_named(serve):
    ada = serve(field(3)).join("ada")
    assert "/v1/mesages" in ada.http.get("/v1/mesages").error(404, "not_found")
    ada.http.get("/v1/%ff%00").error(400, "invalid_request")
    ada.http.post("/v1/%ff", {"padding": "x" * 70_000}).error(400, "invalid_request")
    ada.http.get("/v1/login").error(405, "method_not_allowed")
    assert "atlantis" in ada.http.get("/v1/worlds/atlantis").error(404, "not_found")
    assert "nowhere" in ada.http.get("/v1/worlds/main/maps/nowhere").error(404, "not_found")
    assert "wait" in ada.http.get("/v1/messages", wait="soon").error(400, "invalid_request")
    assert "detail" in ada.http.get("/v1/messages", detail="some").error(400, "invalid_request")


def test_preflight_lets_a_browser_send_its_token(serve):
    asked = {"Origin": "https://game.example", "Access-Control-Request-Method": "POST"}
    answer = serve(field(3)).http.request("OPTIONS", "/v1/messages", headers=asked)
    assert answer.status == 204
    assert "authorization" in answer.headers["Access-Control-Allow-Headers"].lower()
    assert "POST" in answer.headers["Access-Control-Allow-Methods"]


def test_world_and_its_maps_are_described_with_etags_that_follow_an_import(database, serve):
    database.import_grid(".#.\n#S.", "my wörld", chunk_size=2)
    server = serve()
    ada, path = server.join("ada"), "/v1/worlds/my%20w%C3%B6rld"
    server.http.get(path).error(401)
    world = ada.http.get(path)
    facts = dict(world="my wörld", motion="tile", width=3, height=2, spawn_tile_x=1, spawn_tile_y=1, free_motion=None)
    assert facts.items() <= world.ok().items()
    assert [entry["map_id"] for entry in world.json["maps"]] == ["my wörld@0,0", "my wörld@1,0"]
    assert server.admin.get(path + "/maps/my%20w%C3%B6rld%400%2C0").ok()["solid"] == [".#", "#."]

    def again():
        return ada.http.request("GET", path, headers={"If-None-Match": world.headers["ETag"]})

    assert again().status == 304
    database.import_grid(field(5), "my wörld")
    wait_until(lambda: again().status == 200, "a new ETag")
    assert again().json["width"] == 5


def test_metrics_show_ticks_by_phase_commits_overruns_movers_and_clients(serve):
    server = serve(field(2000))
    assert server.http.get("/healthz").status == server.http.get("/readyz").status == 200
    assert "not been imported" in server.http.get("/readyz", world="atlantis").error(503, "unavailable")
    ada = server.join("ada")
    ada.intend(1999, 0)
    ada.expect("movement_applied", world_tile_x=3)
    samples = server.metrics()
    for phase in "input", "search", "simulate", "commit", "publish":
        assert samples[f'waystone_tick_phase_seconds_total{{world="main",phase="{phase}"}}'] > 0
    ticks, commits, overruns, movers = (
        samples[f'waystone_{name}{{world="main"}}']
        for name in ("tick_seconds_count", "commit_seconds_count", "tick_overruns_total", "movers")
    )
    assert commits >= 2 and overruns <= ticks and movers == samples["waystone_clients"] == 1
    assert server.http.get("/metrics").headers["Content-Type"].startswith("text/plain")
