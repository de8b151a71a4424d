"""What a user gets builds, installs and works with its source gone. "make check-install" sets $WAYSTONE_TARBALL."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import ADMIN_KEY, ROOT, Client, Cluster, Http, Process
from harness.program import environment

INSTALLED = ["bin/waystone-load", "share/man/man1/waystone.1", "share/man/man1/waystone-load.1"] + [
    f"share/doc/waystone/{name}"
    for name in ("waystone.conf", "waystone.service", "nginx.conf", "haproxy.cfg", "haproxy-round-robin.cfg")
]


def run(folder: Path, *command: object) -> None:
    env = {name: value for name, value in environment().items() if not name.startswith(("MAKE", "MFLAGS"))}
    subprocess.run(list(map(str, command)), cwd=folder, env=env, check=True)


def check_installs_and_serves(source: Path, home: Path) -> None:
    prefix = home / "prefix"
    run(source, "./configure", "--quiet", f"--prefix={prefix}", "CFLAGS=-O0")
    run(source, "make", "--silent", "-j2", "install")
    shutil.rmtree(source)
    assert [name for name in INSTALLED if not (prefix / name).is_file()] == []

    waystone = prefix / "bin" / "waystone"
    (home / "yard.txt").write_text("S#.\n...\n")
    with Cluster() as cluster, cluster.create_database() as database:
        run(home, waystone, "import", "yard.txt", "--world=yard", "--tick-ms=20", "--database", database.url)
        command = [waystone, "serve", database.url, "--demo", "--listen=127.0.0.1:0", "--admin-key", ADMIN_KEY]
        with Process(command, cwd=home) as server:
            admin = Http(server.wait_for_output(r"listening on (\S+)\n")[1], ADMIN_KEY)
            ada = Client(admin.url, admin.post("/v1/login", {"character_id": "ada"}).ok()["token"], "ada")
            ada.poll()
            ada.walk_to(2, 0)
            assert ada.track() == database.steps_of("ada") == [(0, 1), (1, 1), (2, 1), (2, 0)]
            assert b"<canvas" in admin.get("/").body and admin.get("/v1/worlds/demo").ok()["assets"]


@pytest.mark.timeout(900)
def test_tarball_builds_installs_and_serves(tmp_path: Path) -> None:
    source = tmp_path / "source"
    source.mkdir()
    run(source, "tar", "xf", os.environ["WAYSTONE_TARBALL"], "--strip-components=1")
    check_installs_and_serves(source, tmp_path)


@pytest.mark.timeout(900)
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is not a git checkout")
def test_fresh_clone_builds_installs_and_serves(tmp_path: Path) -> None:
    run(tmp_path, "git", "clone", "--quiet", ROOT, "source")
    run(tmp_path / "source", "autoreconf", "--install")
    check_installs_and_serves(tmp_path / "source", tmp_path)
