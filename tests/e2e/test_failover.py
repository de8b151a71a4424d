"""Several servers on one database."""

import collections
import signal

import pytest

from corridor import assert_walks_on, build_corridor, set_off
from faults.proxy import RENEWAL, TICK, Network, Trap
from harness import Http, Server, field, placed, wait_until


def owners(database):
    return dict(database.rows("SELECT world, url FROM waystone.world_owners"))


def make_leases_endless(database):
    """So that a takeover which waited for a lease to end would never come."""
    database.execute(
        """CREATE FUNCTION public.never_expire() RETURNS trigger LANGUAGE plpgsql
           AS $$ BEGIN NEW.expires_at := 'infinity'; RETURN NEW; END $$;
           CREATE TRIGGER never_expire BEFORE INSERT OR UPDATE ON waystone.servers
           FOR EACH ROW EXECUTE FUNCTION public.never_expire()"""
    )


@pytest.fixture
def proxied(cluster, database):
    """A server that owns a corridor, and its network."""
    build_corridor(database)
    with Network(lambda: cluster.port) as network, Server(network.url(database.name)) as server:
        yield server, network
        network.flowing.set()


def test_servers_share_out_the_worlds_and_walks_go_on(database, serve):
    worlds = ["a", "b", "c", "d"]
    for world in worlds:
        build_corridor(database, world, tick_ms=50)
    first = serve()
    walkers = {world: set_off(first, f"in {world}", world=world) for world in worlds}
    second = serve()
    wait_until(lambda: collections.Counter(owners(database).values()) == {first.url: 2, second.url: 2}, "a fair share")
    for world, url in owners(database).items():
        assert_walks_on(walkers[world], first if url == first.url else second, database, world)


def test_other_server_names_the_owners_advertised_url(serve):
    advertised = "https://one.example.com"
    owner, other = serve(field(3), advertise_url=advertised), serve()
    assert other.admin.post("/v1/login", {"character_id": "bob"}).ok()["url"] == advertised
    ada = other.login("ada")
    for answer in ada.http.get("/v1/messages"), ada.post("stop"):
        answer.error(421, "wrong_server")
        assert answer.json["url"] == advertised
    with ada.socket() as socket:
        assert socket.wait_closed() == (4421, "wrong_server")

    assert owner.http.get("/readyz", world="main").status == other.http.get("/readyz").status == 200
    assert "another server" in other.http.get("/readyz", world="main").error(503)
    ada.http.url = owner.url
    assert ada.poll()[0]["type"] == "world_snapshot"


def test_world_of_a_killed_server_is_taken_over_before_its_lease_ends(database, serve):
    build_corridor(database)
    make_leases_endless(database)
    first, second = serve(), serve()
    ada = set_off(first)
    first.kill()
    assert_walks_on(ada, second, database)


def test_frozen_server_is_replaced_and_then_shows_nothing_of_its_old_view(database, serve):
    build_corridor(database)
    first, second = serve(), serve()
    ada = set_off(first)
    first.process.popen.send_signal(signal.SIGSTOP)
    assert_walks_on(ada, second, database)

    at_first = Http(first.url, ada.token)
    waiting = at_first.begin("GET", "/v1/messages?wait=0")
    first.process.popen.send_signal(signal.SIGCONT)
    assert Http.finish(waiting).status in (421, 503)
    wait_until(lambda: at_first.get("/v1/messages", wait=0).json.get("url") == second.url, "a 421")
    assert_walks_on(ada, second, database)


def test_sigterm_hands_over_without_waiting_for_the_next_tick_or_the_lease(database, serve):
    build_corridor(database)
    make_leases_endless(database)
    first, second = serve(), serve()
    ada = set_off(first)
    first.terminate()
    assert_walks_on(ada, second, database)

    database.execute("UPDATE waystone.worlds SET tick_ms = 60000")  # Longer than terminate() waits.
    ada.expect("world_snapshot", tick_ms=60000)
    second.terminate()
    assert database.row("SELECT server_id FROM waystone.world_clocks") == (None,)


def test_server_that_is_cut_off_sends_its_clients_to_look_elsewhere(database, serve, proxied):
    first, network = proxied
    second, ada = serve(), set_off(first)
    with first.join("bob").socket() as bob:
        network.flowing.clear()
        assert bob.wait_closed() == (4503, "unavailable")
    ada.http.get("/v1/messages", wait=0).error(503, "unavailable")
    assert_walks_on(ada, second, database)


def test_takeover_ends_a_backend_that_was_left_in_the_middle_of_a_tick(database, serve, proxied):
    first, network = proxied
    second, ada = serve(), set_off(first)
    assert network.lay(Trap("commit_late", TICK, seconds=60)).sprung.wait(30)
    first.kill()
    assert_walks_on(ada, second, database)


def test_lease_outlives_a_backend_that_was_left_in_the_middle_of_a_renewal(database, proxied):
    server, network = proxied
    ada = set_off(server)
    assert network.lay(Trap("commit_late", RENEWAL, seconds=60)).sprung.wait(30)
    later = "SELECT expires_at > %s + interval '0.2 s' FROM waystone.servers"
    expires_at = database.value("SELECT expires_at FROM waystone.servers")
    wait_until(lambda: database.value(later, expires_at), "a renewal")
    assert_walks_on(ada, server, database)


def test_tick_that_another_server_committed_is_not_taken_for_ones_own(database, serve):
    build_corridor(database)
    server = serve()
    ada = set_off(server)
    # What is left when another server had the world for a tick, and then an old claim of this one's landed.
    database.execute("UPDATE waystone.world_clocks SET epoch = epoch + 2, tick = tick + 1, committed_by = 1")
    wait_until(lambda: server.log.count("serving world") == 2, "a reload")
    assert_walks_on(ada, server, database)


def test_repeated_action_is_no_duplicate_until_it_is_committed(database, serve):
    server = serve(field(3))
    ada, holder = server.join("ada"), database.connect()
    holder.execute("SELECT FROM waystone.characters FOR UPDATE")
    with ada.socket() as socket:
        socket.write("action", 1, name="buy")
        assert socket.send("action", 1, name="buy")["payload"]["code"] == "unavailable"
        holder.rollback()
        assert socket.next_answer()["type"] == "ack"
        assert socket.send("action", 1, name="buy")["type"] == "duplicate"
    assert len(database.events("action")) == 1


@pytest.mark.parametrize("cut", ["cut_before_commit", "cut_after_commit"])
def test_portal_to_another_server_leaves_one_character_when_its_server_dies_at_the_commit(
    cluster, database, serve, cut
):
    database.import_grid(field(3), "main", [placed("Portal", "down", 1, 0, world="cave", tile_x=7, tile_y=0)])
    database.import_grid(field(9), "cave")
    below = serve(world=["cave"])
    with Network(lambda: cluster.port) as network, Server(network.url(database.name), world=["main"]) as above:
        ada = above.join("ada")
        trap = network.lay(Trap(cut, b"transfer_character", then=above.process.popen.kill))
        ada.http.begin("POST", "/v1/messages", {"type": "movement_input", "payload": {"dx": 1, "dy": 0}})
        assert trap.over.wait(30)
        above.kill()
    serve(world=["main"]).wait_ready()
    world, tile = ("cave", (7, 0)) if cut == "cut_after_commit" else ("main", (0, 0))
    wait_until(lambda: database.present() == {"ada": world}, "one presence")
    assert database.tile_of("ada") == tile
    ada.http.url = below.url
    assert ada.http.get("/v1/messages", wait=0).status == (200 if world == "cave" else 421)


def test_world_that_nobody_serves_is_not_ready(database, serve):
    first = serve(field(3))
    build_corridor(database, "other")
    first.terminate()
    second = serve(world=["other"])
    assert "no server has taken it" in second.http.get("/readyz", world="main").error(503)
    second.login("ada").http.get("/v1/messages").error(503, "unavailable")
