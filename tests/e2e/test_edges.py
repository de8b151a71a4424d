"""Any server takes any client, through NATS. test_bus_faults.py has what happens when that fails."""

import hashlib
import json


from harness import Client, Nats, NatsProxy, field, placed, wait_until
from instances import create_world, send_in, wait_asleep

STREAMS = "/v1/worlds/main/streams"


def through(server, client):
    """The same token at another server."""
    return Client(server.url, client.token, client.character_id)


def timeless(snapshot):
    for held in snapshot["maps"]:
        held["characters"].sort(key=lambda character: character["character_id"])
    return {
        name: value for name, value in snapshot.items() if name not in ("cursor", "tick", "tick_time", "server_time")
    }


def test_players_on_three_servers_share_one_world_and_no_token_crosses_the_bus(database, serve, nats):
    with NatsProxy(nats.port) as bus:
        owner = serve(field(8, 3), [placed("door", "gate", 7, 2, locked=False)], nats=bus.url)
        one, two = (serve(nats=bus.url, edge=True) for _ in range(2))
        database.execute("CREATE FUNCTION wave(event waystone.event) RETURNS jsonb LANGUAGE sql RETURN '7'::jsonb")
        database.execute("SELECT waystone.define_action('wave', 'wave')")
        cat, ada, ghost = owner.join("cat"), one.join("ada"), one.join("ghost")
        assert ada.walk_to(3, 0)["movement_status"] == "reached" and database.tile_of("ada") == (3, 0)
        assert ada.act("wave")["result"] == 7 and ada.send("action", 1, name="wave")["type"] == "duplicate"
        database.execute("SELECT waystone.set_private_state('ada', 'bag', '[1]')")
        database.execute("SELECT waystone.set_tiles('main', 5, 1, 'solid', 2, 1)")
        database.execute("SELECT waystone.place_prop('main', 'coin', 1, 1, 'loot')")
        database.command("lock_door('main', 'gate')")
        database.command("spawn_npc('main', 'bat', 2, 2)")
        database.command("set_hidden('ghost', true)")
        ada.expect("character_left", character_id="ghost")
        assert ada.model.private_state == {"bag": [1]} and ada.model.locked_gates == {"gate"}

        bob = two.join("bob")  # This edge starts from the owner's view, and the other has followed its ticks.
        assert bob.model.characters.keys() == {"ada", "bob", "cat"} and not bob.model.private_state
        with bob.socket() as socket:
            socket.send("chat", text="hello")
            socket.walk_to(4, 1)
        for watcher in ada, cat, ghost:
            watcher.expect("chat", text="hello")
            watcher.expect("movement_applied", character_id="bob", movement_status="reached")
        for player in ada, ghost:
            views = [timeless(through(server, player).snapshot()) for server in (owner, one, two)]
            assert views[0] == views[1] == views[2]
        moved = through(two, ada)
        moved.cursor = ada.cursor
        assert moved.poll()[0]["type"] == "world_snapshot" and moved.result_of(1)["result"] == 7

        assert [each.http.get("/readyz").status for each in (owner, one)] == [200, 200]
        assert [each.http.get("/readyz", world="main").status for each in (owner, one)] == [200, 503]
        assert one.admin.post("/v1/login", {"character_id": "dan"}).ok()["url"] == one.url
        assert (owner.metrics()["waystone_bus_links"], one.metrics()["waystone_worlds_awake"]) == (2, 0)
        carried = b"".join(bus.payloads)
        assert b"hello" in carried
        for token in ada.token.encode(), bob.token.encode():
            assert token not in carried and hashlib.sha256(token).digest() not in carried


def test_presence_tokens_and_limits_are_the_same_on_every_server(database, serve, nats):
    limits = dict(grace_seconds=0.3, messages_per_second=1, message_burst=10, guests=True, guest_logins_per_minute=1)
    owner = serve(field(4), nats=nats.url, **limits)
    one, two = (serve(nats=nats.url, edge=True, **limits) for _ in range(2))
    ada = one.login("ada")
    with ada.socket() as first, through(two, ada).socket() as second:
        for socket in first, second:
            socket.expect("world_snapshot")
        answers = [socket.send("chat", text="hi")["type"] for socket in (first, second) * 10]
        assert 10 <= answers.count("ack") < 20, "each server alone would have taken its 10"
        first.close()
        second.listen(0.6)
        assert "ada" in database.present()
    wait_until(lambda: "ada" not in database.present(), "the grace time to end")

    for end in (
        lambda bob: owner.login("bob"),
        lambda bob: through(two, bob).http.post("/v1/logout").ok(),
        lambda bob: database.execute("SELECT waystone.kick('bob')"),
    ):
        bob = one.login("bob")
        with bob.socket() as socket:
            socket.expect("world_snapshot")
            end(bob)
            assert socket.wait_closed()[0] == 4401
        for elsewhere in (through(server, bob) for server in (owner, one, two)):  # Each hears of it by itself.
            wait_until(lambda client=elsewhere: client.post("stop").status == 401, "the token to be refused")
        wait_until(lambda: "bob" not in database.present(), "bob to leave")

    one.http.post("/v1/login").ok()
    with one.login("cat").socket() as socket:  # Its first batch follows the news of the guest through the owner.
        socket.expect("world_snapshot")
    assert owner.http.post("/v1/login").status == 429


def test_streams_are_set_and_read_at_any_server(database, serve, nats):
    owner = serve(field(4), nats=nats.url)
    one, two = (serve(nats=nats.url, edge=True) for _ in range(2))
    one.admin.request("PUT", f"{STREAMS}/wind", {"rate": 20}).ok()
    database.execute("SELECT waystone.define_stream('main', 'hud', 20, per_character => true)")
    one.admin.request("PUT", f"{STREAMS}/wind/state", {"speed": 1}).ok()
    owner.admin.request("PUT", f"{STREAMS}/hud/state?character_id=ada", {"hp": 9}).ok()
    ada, bob = two.join("ada"), owner.join("bob")
    ada.poll_until(lambda: len({state["stream"] for state in ada.payloads("stream_state")}) == 2, "both states")
    assert ada.payloads("stream_state", stream="hud")[0]["state"] == {"hp": 9}
    database.execute("""SELECT waystone.set_stream_state('main', 'wind', '{"speed": 2}')""")
    for player in ada, bob:
        player.expect("stream_state", state={"speed": 2})
    assert not bob.payloads("stream_state", stream="hud")
    assert "not defined" in one.admin.request("PUT", f"{STREAMS}/rain/state", {}).error(404)


def test_client_stays_on_its_server_through_other_servers_worlds(database, serve, nats):
    database.import_grid(field(4))
    database.import_grid(field(4), "cave")
    here, _ = serve(nats=nats.url, world="main"), serve(nats=nats.url, world="cave")
    create_world(database, "den", "cave")
    wait_asleep(database, "den")
    with here.join("ada").socket() as ada:
        for world in "cave", "den", "main", "den":
            send_in(database, ada, world)
            assert ada.walk_to(2, 0)["movement_status"] == "reached"
        assert database.command("remove_world('den')") == "done"
        ada.expect("world_snapshot", world="main")
    create_world(database, "den", "cave")
    database.execute("SELECT waystone.set_tiles('den', 1, 0, 'solid')")
    bob = here.join("bob", world="den")
    bob.poll_until(lambda: (1, 0) in bob.model.tiles)
    assert bob.intend(2, 0)["movement_status"] == "blocked"


def test_edge_follows_a_new_import(database, serve, nats):
    serve(field(4), nats=nats.url)
    with serve(nats=nats.url, edge=True).join("ada").socket() as ada:
        database.import_grid(field(9))
        ada.expect("world_snapshot")
        assert ada.walk_to(8, 0)["movement_status"] == "reached"


def test_ticks_and_views_may_be_larger_than_a_nats_message(database, serve):
    with Nats("max_payload: 512") as nats:
        serve(field(4), nats=nats.url)
        value = json.dumps({"text": "x" * 1500})
        place = "SELECT waystone.place_prop('main', %s || n, 1, 0, 'sign', %s) FROM generate_series(1, 20) n"
        database.execute(place, "old", value)
        edge = serve(nats=nats.url, edge=True)
        ada = edge.join("ada")
        database.execute(place, "new", value)
        ada.poll_until(lambda: len(ada.model.props) == 40, "the props")
        assert ada.send("action", name="write", data="y" * 1500)["type"] == "ack"
        assert ada.model.snapshots == 1 and edge.metrics()["waystone_bus_broken_links_total"] == 0
