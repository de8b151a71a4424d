"""What clients at an edge meet when the bus, an owner or another edge fails; and how a server signs in to NATS."""

import itertools
import signal
import subprocess

import pytest
from harness import Nats, NatsCluster, NatsProxy, field, wait_until, waystone
from nats_operator import make_operator


def answered(send):
    """Repeats a request for as long as it is answered 503, as a client does."""

    def attempt():
        response = send()
        return response.status != 503 and response

    return wait_until(attempt, "an answer but 503")


def poll(client, wait=0):
    return client._take(answered(lambda: client.http.get("/v1/messages", cursor=client.cursor, wait=wait)).ok())


def walk(client, x):
    """With every retry that the protocol asks for."""
    client.last_sequence += 1
    answered(lambda: client.post("movement_intent", client.last_sequence, target_tile_x=x, target_tile_y=0)).ok()
    wait_until(lambda: poll(client, 0.2) is None or client.model.tile_of(client.character_id) == (x, 0), "the walk")


def test_while_the_bus_is_down_the_owners_clients_play_and_the_others_resume_later(database, serve):
    with Nats() as nats:
        owner, edge = serve(field(6), nats=nats.url), serve(nats=nats.url, edge=True)
        ada, bob = owner.join("ada"), edge.join("bob")
        socket = bob.socket()
        nats.kill()
        wait_until(lambda: edge.http.get("/readyz").status == 503, "the edge to notice")
        assert "NATS" in edge.http.get("/readyz").error(503, "unavailable")
        assert ada.walk_to(5, 0)["movement_status"] == "reached"
        assert owner.http.get("/readyz", world="main").status == 200
        assert socket.wait_closed()[0] == 4503
        assert "NATS" in bob.post("stop").error(503, "unavailable")
        nats.start()
        walk(bob, 2)
        assert bob.model.tile_of("ada") == (5, 0) and edge.http.get("/readyz").status == 200


def test_lost_late_repeated_and_reordered_messages_change_no_outcome(database, serve, nats):
    with NatsProxy(nats.port, seed=1) as to_owner, NatsProxy(nats.port, seed=2) as to_edge:
        serve(field(400), chunk_size=512, nats=to_owner.url, messages_per_second=10000, grace_seconds=60)
        edge = serve(nats=to_edge.url, edge=True)
        ada = edge.join("ada")
        ada.intend(399, 0)
        to_owner.fault_rate = to_edge.fault_rate = 0.1
        for number in itertools.count(1):
            answer = answered(lambda: ada.post("action", number, name="count", data=number)).ok()
            assert answer["type"] in ("ack", "duplicate")
            assert database.events("action")[-1][1]["data"] == number, "a confirmed action is stored"
            poll(ada)  # The model fails at a gap.
            assert ada.model.tile_of("ada") <= database.tile_of("ada")
            if number >= 20 and len(to_owner.faults) == len(to_edge.faults) == 5:
                break
        assert [data["data"] for _, data in database.events("action")] == list(range(1, number + 1))
        assert set(ada.track()) <= {(0, 0), *database.steps_of("ada")}
        assert edge.metrics()["waystone_bus_broken_links_total"] > 0 and ada.model.snapshots > 1


def test_edge_follows_a_takeover_and_ignores_the_replaced_owner(database, serve, nats):
    old = serve(field(6), nats=nats.url)
    new, edge = serve(nats=nats.url), serve(nats=nats.url, edge=True)
    ada, bob = edge.join("ada"), new.join("bob")
    walk(ada, 2)
    old.process.popen.send_signal(signal.SIGSTOP)
    unanswered = ada.post("action", 10, name="count")  # It waits in the frozen owner's socket.
    assert "same sequence" in unanswered.error(503, "unavailable")
    assert answered(lambda: ada.post("action", 10, name="count")).ok()["type"] == "ack"
    old.process.popen.send_signal(signal.SIGCONT)
    ada.last_sequence = 10
    walk(ada, 4)
    walk(bob, 1)
    assert bob.model.tile_of("ada") == database.tile_of("ada") == (4, 0) and len(database.events("action")) == 1

    new.terminate()
    walk(ada, 5)
    assert old.http.get("/readyz", world="main").status == 200


def test_owner_drops_an_edge_that_is_frozen_or_of_another_version(database, serve, nats):
    with NatsProxy(nats.port) as bus:
        owner = serve(field(6), nats=nats.url, grace_seconds=0.1)
        frozen, older = serve(nats=nats.url, edge=True), serve(nats=bus.url, edge=True)
        ada, bob = frozen.join("ada"), older.join("bob")
        with ada.socket(), bob.socket():
            frozen.process.popen.send_signal(signal.SIGSTOP)
            bus.rewrite = lambda payload: b"\x63" + payload[1:]
            wait_until(lambda: "version 99" in older.log, "the warning")
            assert bob.post("stop").status == 503
            wait_until(lambda: not database.present(), "both to leave")
            assert owner.metrics()["waystone_bus_links"] <= 1
            frozen.process.popen.send_signal(signal.SIGCONT)
        bus.rewrite = lambda payload: payload
        walk(ada, 3)
        walk(bob, 2)


def test_play_goes_on_when_a_node_of_three_is_killed_frozen_or_cut_off(database, serve):
    with NatsCluster(3) as cluster:
        first, second, _ = cluster.nodes
        serve(field(6), nats=cluster.nodes[2].url)
        second.kill()
        ada = serve(nats=f"{first.url},{second.url}", edge=True).login("ada")
        walk(ada, 1)
        second.start()
        first.freeze()
        walk(ada, 2)
        first.thaw()
        second.kill()
        walk(ada, 3)
        second.start()
        cluster.cut_off(0)
        walk(ada, 4)
        assert database.steps_of("ada") == [(x, 0) for x in range(1, 5)]


def make_certificate(folder, name):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost"
    files = f"-addext subjectAltName=DNS:localhost -keyout {name}.key -out {name}.crt"
    subprocess.run(f"{command} {files}".split(), cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.crt", folder / f"{name}.key"


def test_tls_and_passwords_are_checked_and_stay_out_of_logs(database, serve, tmp_path):
    (ca, key), (own, own_key) = make_certificate(tmp_path, "nats"), make_certificate(tmp_path, "own")
    tls = f'tls {{cert_file: "{ca}", key_file: "{key}", ca_file: "{own}", verify: true}}'
    with Nats(f"{tls}\nauthorization {{user: game, password: hunter2}}") as nats:
        url = f"tls://game:hunter2@localhost:{nats.port}"
        right = dict(nats=url, nats_ca=ca, nats_certificate=own, nats_key=own_key)
        owner = serve(field(4), **right)
        edge = serve(
            edge=True, env={"WAYSTONE_NATS_URL": url, "SSL_CERT_FILE": str(ca)}, **right | dict(nats=None, nats_ca=None)
        )
        walk(edge.login("ada"), 3)
        for wrong, cause in (
            (dict(nats=url.replace("hunter2", "hunter3")), "Authentication"),
            (dict(nats_ca=own), "certificate"),
            (dict(nats=url.replace("localhost", "127.0.0.1")), "mismatch"),
        ):
            refused = serve(edge=True, **right | wrong)
            wait_until(lambda: "could not connect to NATS" in refused.log, "the refusal")
            assert cause in refused.http.get("/readyz").error(503) and "hunter" not in refused.log
        assert "hunter" not in owner.log + edge.log


def test_a_creds_file_signs_in(serve, tmp_path):
    config, credentials = make_operator()
    (tmp_path / "game.creds").write_text(credentials)
    with Nats(config) as nats:
        assert (
            serve(field(4), nats=nats.url, nats_credentials=tmp_path / "game.creds").http.get("/readyz").status == 200
        )
        serve(nats=nats.url, edge=True).http.get("/readyz").error(503, "unavailable")


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--edge"], "--edge needs --nats"),
        (["--nats=http://game:hunter2@127.0.0.1:1"], "nats:// or tls://"),
        (["--nats=nats://game:hunter2@127.0.0.1:1", "--nats-credentials=/none.creds"], "/none.creds"),
    ],
)
def test_wrong_settings_name_their_cause(database, flags, cause):
    result = waystone("serve", "--database", database.url, "--listen=127.0.0.1:0", *flags, status=None)
    assert result.returncode and cause in result.stderr and "hunter2" not in result.stderr
