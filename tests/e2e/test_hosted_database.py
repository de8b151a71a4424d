"""A database as providers rent them out: TLS only, passwords, no superuser, and a pooler in session mode."""

import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from corridor import assert_walks_on, build_corridor, set_off
from harness import Cluster, Database, Process, Server, reserved_port, wait_until, waystone

PASSWORD = "hunter2"


def make_certificate(cluster, name):
    command = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN={name}"
    files = f"-addext subjectAltName=DNS:localhost -keyout {name}.key -out {name}.crt"
    subprocess.run(f"{command} {files}".split(), cwd=cluster.folder, check=True, capture_output=True)
    os.chown(cluster.folder / f"{name}.key", cluster.folder.stat().st_uid, -1)
    return cluster.folder / f"{name}.crt", cluster.folder / f"{name}.key"


@pytest.fixture(scope="module")
def hosted():
    pgbouncer = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin") or pytest.skip("needs pgbouncer")
    with Cluster() as cluster:
        certificate, key = make_certificate(cluster, "provider")
        cluster.execute(f"CREATE ROLE renter LOGIN PASSWORD '{PASSWORD}'")
        cluster.execute("CREATE DATABASE game")
        cluster.execute("REVOKE ALL ON DATABASE game FROM PUBLIC; GRANT CONNECT, CREATE ON DATABASE game TO renter")
        cluster.stop()
        rules = "host postgres postgres 127.0.0.1/32 trust\nhostssl game renter 127.0.0.1/32 scram-sha-256\n"
        (cluster.data / "pg_hba.conf").write_text(rules)
        cluster.settings = {"ssl": "on", "ssl_cert_file": certificate, "ssl_key_file": key}
        cluster.start()

        port = reserved_port()
        (cluster.folder / "users").write_text(f'"renter" "{PASSWORD}"\n')
        (cluster.folder / "pooler.ini").write_text(
            f"[databases]\ngame = host=127.0.0.1 port={cluster.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = scram-sha-256\nauth_file = {cluster.folder}/users\n"
            "pool_mode = session\ndefault_pool_size = 60\nserver_tls_sslmode = require\n"
            f"client_tls_sslmode = require\nclient_tls_cert_file = {certificate}\nclient_tls_key_file = {key}\n"
        )
        as_owner = {"user": cluster.folder.stat().st_uid} if os.geteuid() == 0 else {}
        pooler = Process([pgbouncer, cluster.folder / "pooler.ini"], **as_owner)

        def url(host="localhost", port=port, authority=certificate):
            return f"postgresql://renter:{PASSWORD}@{host}:{port}/game?sslmode=verify-full&sslrootcert={authority}"

        try:
            wait_until(lambda: "process up" in pooler.log, "PgBouncer to start")
            yield SimpleNamespace(cluster=cluster, url=url)
        finally:
            pooler.kill()


def test_world_is_served_through_the_pooler_and_taken_over_by_a_direct_connection(hosted):
    with Database(hosted.url(), "game") as database:
        build_corridor(database)
        with Server(database) as first, Server(hosted.url(port=hosted.cluster.port)) as second:
            walker = set_off(first)
            first.kill()
            assert_walks_on(walker, second, database)
            assert database.command("stop('ada')") == "done"
            sessions = "SELECT every(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = 'renter'"
            assert database.value(sessions) is True
            assert PASSWORD not in first.log + second.log


def test_certificate_of_another_authority_or_for_another_name_is_refused(hosted):
    stranger, _ = make_certificate(hosted.cluster, "stranger")
    for url, cause in [(hosted.url(authority=stranger), "verify failed"), (hosted.url("127.0.0.1"), "does not match")]:
        stderr = waystone("serve", url, "--listen=127.0.0.1:0", status=1).stderr
        assert cause in stderr and PASSWORD not in stderr
