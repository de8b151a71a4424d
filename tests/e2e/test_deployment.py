"""The files of etc/, run as they are but for their paths and ports."""

import contextlib
import http.client
import itertools
import re
import shlex
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from harness import (
    ADMIN_KEY,
    BINARY,
    ROOT,
    Client,
    Http,
    Process,
    Server,
    field,
    free_port,
    postgres_program,
    wait_until,
)

STRANGER = "127.0.0.2"
CLAIMS = itertools.count(1)  # Each request claims to come from somewhere new.


@pytest.fixture
def folder(monkeypatch):
    """Holds a certificate that this test's clients trust. A proxy's workers can reach it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test"
        files = "-addext subjectAltName=IP:127.0.0.1 -keyout tls.key -out tls.crt"
        subprocess.run(f"{command} {files}".split(), cwd=folder, check=True, capture_output=True)
        (folder / "tls.pem").write_text((folder / "tls.crt").read_text() + (folder / "tls.key").read_text())
        monkeypatch.setenv("SSL_CERT_FILE", str(folder / "tls.crt"))
        yield folder


def program(name):
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    return path or pytest.skip(f"{name} is not installed")


def adapt(name, folder, replacements):
    text = (ROOT / "etc" / name).read_text()
    for old, new in {"/etc/waystone": folder, **replacements}.items():
        assert old in text
        text = text.replace(old, str(new))
    (folder / name).write_text(text)
    return folder / name


@contextlib.contextmanager
def proxy(command, port):
    def listens():
        assert process.popen.poll() is None, process.log
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    process = Process(command)
    try:
        wait_until(listens, "the proxy to listen")
        yield process
    finally:
        process.popen.terminate()
        process.popen.wait()


def status_for_stranger(url, method, path):
    connection = http.client.HTTPSConnection(urlsplit(url).netloc, timeout=30, source_address=(STRANGER, 0))
    connection.request(method, path, headers={"X-Forwarded-For": f"192.0.2.{next(CLAIMS)}"})
    return Http.finish(connection).status


def log_in(url, character_id, **fields):
    answer = Http(url, ADMIN_KEY).post("/v1/login", {"character_id": character_id, **fields}).ok()
    return Client(answer["url"], answer["token"], character_id)


def check_play(client):
    client.poll()
    waiting = client.http.begin("GET", f"/v1/messages?cursor={client.cursor}&wait=30")
    with client.socket() as playing:
        assert playing.walk_to(4, 0)["movement_status"] == "reached"
    assert Http.finish(waiting).ok()["messages"][0]["type"] == "movement_applied"


def check_strangers(url):
    """The server admits one guest for each address."""
    assert [status_for_stranger(url, "POST", "/v1/login") for _ in range(2)] == [200, 429]
    Http(url).post("/v1/login").ok()
    for path in "/metrics", "/%6detrics", "/v1/admin/teleport", "/v1/%61dmin/teleport":
        assert status_for_stranger(url, "GET", path) == 403
    assert status_for_stranger(url, "GET", "/") == Http(url).get("/metrics").status == 200


def nginx_command(folder, port, server):
    addresses = {"127.0.0.1:8080": server.settings["listen"], "listen 443": f"listen 127.0.0.1:{port}"}
    site = adapt("nginx.conf", folder, {"/var/log/nginx": folder, **addresses})
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "main.conf").write_text(
        f"daemon off; pid pid; events {{}} http {{ access_log off; {spools} include {site}; }}"
    )
    return [program("nginx"), "-p", folder, "-c", "main.conf", "-e", "error.log"]


def haproxy_command(folder, port, a, b=None, name="haproxy.cfg"):
    addresses = {"127.0.0.1:8081": a.settings["listen"], "127.0.0.1:8082": (b or a).settings["listen"]}
    config = adapt(name, folder, {"bind :443": f"bind 127.0.0.1:{port}", "5000": 100, **addresses})
    return [program("haproxy"), "-db", "-f", config]


@pytest.mark.parametrize("command", [nginx_command, haproxy_command])
def test_guests_behind_a_cdn_count_apart_and_may_bring_cookies(serve, folder, command):
    """The test plays the CDN, which puts its client's address after whatever that one claimed."""
    port = free_port()
    server = serve(field(3), proxies=2, guests=True, guest_logins_per_minute=1)

    def status(forwarded):
        headers = {"X-Forwarded-For": forwarded, "Cookie": "c=" + "a" * 7700}
        return Http(f"https://127.0.0.1:{port}").request("POST", "/v1/login", {}, headers).status

    with proxy(command(folder, port, server), port):
        assert [status(each) for each in ("192.0.2.1", "192.0.2.2", "192.0.2.9, 192.0.2.1")] == [200, 200, 429]


def test_nginx_carries_polls_and_sockets_over_tls_and_logs_no_token(database, serve, folder):
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    (folder / "grid.txt").write_text(field(5))
    database.import_file(folder / "grid.txt", "a/b c")
    server = serve(advertise_url=url, behind_proxy=True, guests=True, guest_logins_per_minute=1)
    with proxy(nginx_command(folder, port, server), port):
        ada = log_in(url, "ada")
        assert ada.http.url == url
        check_play(ada)
        check_strangers(url)
        assert ada.http.get("/v1/worlds/a%2Fb%20c").ok()["world"] == "a/b c"
        server.terminate()
        assert ada.http.get("/v1/socket", token=ada.token).status == 502
    logs = "".join(path.read_text() for path in folder.glob("*.log"))
    assert '"GET /v1/socket" 101' in logs and ada.token not in logs


def test_haproxy_leads_to_a_worlds_owner_also_after_that_one_dies(database, serve, folder):
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    database.import_grid(field(5))
    database.import_grid(field(5), "cave")
    settings = dict(behind_proxy=True, guests=True, guest_logins_per_minute=1)
    b = serve(advertise_url=f"{url}/b", world="main", **settings)
    a = serve(advertise_url=f"{url}/a", **settings)
    with proxy(haproxy_command(folder, port, a, b), port) as haproxy:
        haproxy.wait_for_output("world_main/a is DOWN")
        ada, bob = log_in(url, "ada"), log_in(url, "bob", world="cave")
        assert (ada.http.url, bob.http.url) == (f"{url}/b", f"{url}/a")
        check_play(ada)
        check_play(bob)
        check_strangers(url)
        assert status_for_stranger(url, "GET", "/a/metrics") == 403
        assert Http(url, bob.token).get("/v1/messages").json["url"] == f"{url}/a"

        b.kill()
        for entrance in url, f"{url}/b":
            wait_until(lambda: Http(entrance).get("/readyz", world="main").status == 200, "the takeover")
            assert Client(entrance, ada.token, "ada").snapshot()["world"] == "main"
        ada.poll()
        assert ada.walk_to(3, 0)["previous_world_tile_x"] == 4
    assert "/b/v1/socket 101" in haproxy.output and ada.token not in haproxy.output + haproxy.log


def test_round_robin_haproxy_serves_any_world_from_any_server(database, serve, folder, nats):
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    database.import_grid(field(5))
    database.import_grid(field(5), "cave")
    settings = dict(nats=nats.url, advertise_url=url, behind_proxy=True)
    a, b = serve(world="main", **settings), serve(**settings)
    with proxy(haproxy_command(folder, port, a, b, "haproxy-round-robin.cfg"), port) as haproxy:
        players = log_in(url, "ada"), log_in(url, "bob", world="cave")
        for player in players:
            check_play(player)
            for _ in range(3):
                player.poll()
            assert player.http.url == url and len(player.payloads("world_snapshot")) == 1
        assert a.metrics()["waystone_bus_links"] + b.metrics()["waystone_bus_links"] > 0
        assert status_for_stranger(url, "GET", "/metrics") == 403
        a.terminate()
        haproxy.wait_for_output("servers/a is DOWN")
        for player in players:
            player.poll()
            assert player.intend(3, 0)["movement_status"] == "started"
    assert " 421 " not in haproxy.output and players[0].token not in haproxy.output + haproxy.log


def test_systemd_accepts_the_unit(folder):
    unit = adapt("waystone.service", folder, {"/usr/local/bin/waystone": BINARY})
    result = subprocess.run([program("systemd-analyze"), "verify", "--man=no", unit], capture_output=True, text=True)
    assert result.returncode == 0 and "waystone" not in result.stderr, result.stderr


def test_units_command_serves_with_the_sample_settings(database, folder):
    unit = adapt("waystone.service", folder, {"/usr/local/bin/waystone": BINARY, "${CREDENTIALS_DIRECTORY}": folder})
    sample = (ROOT / "etc" / "waystone.conf").read_text()
    (folder / "waystone.conf").write_text(f"{sample}\ndatabase = {database.url}\nlisten = 127.0.0.1:0\n")
    database.import_grid(field(5))
    with Process(shlex.split(re.search("^ExecStart=(.*)", unit.read_text(), re.M)[1])) as process:
        Http(process.wait_for_output(r"listening on (\S+)\n")[1]).get("/readyz", world="main").ok()


def test_dump_of_a_running_game_restores_to_one_that_goes_on(cluster, database, serve, folder):
    server = serve(field(5))
    ada = server.join("ada")
    ada.walk_to(2, 0)
    dump = folder / "game.dump"
    subprocess.run([postgres_program("pg_dump"), "--format=custom", f"--file={dump}", database.url], check=True)
    ada.walk_to(4, 0)
    server.terminate()
    with cluster.create_database() as restored:
        subprocess.run([postgres_program("pg_restore"), "--no-owner", f"--dbname={restored.url}", dump], check=True)
        with Server(restored, listen=server.settings["listen"]) as again:
            again.wait_ready()
            assert ada.snapshot()["maps"][0]["characters"][0]["world_tile_x"] == 2
            assert restored.command("move('ada', 1, 0)") == "reached"
            assert restored.steps_of("ada") == [(1, 0), (2, 0), (1, 0)]


def test_operations_guide_names_every_metric(serve):
    names = re.findall(r"^# TYPE waystone_(\w+)", serve(field(3)).http.get("/metrics").body.decode(), re.M)
    guide = (ROOT / "docs" / "operations.md").read_text()
    assert names and [name for name in names if f"`{name}`" not in guide] == []
