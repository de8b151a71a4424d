"""The Debian package and the container, each in a Debian of its own. "./bootstrap packages" sets $WAYSTONE_DEB."""

import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import Iterator

import pytest
import yaml  # type: ignore[import]

from harness import ADMIN_KEY, ROOT, Client, Cluster, Database, Http, Process, free_port

pytestmark = pytest.mark.timeout(1800)

NOBODY = "65534:65534"


def run(*command: object) -> str:
    result = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert result.returncode == 0, result.stdout[-5000:]
    return result.stdout


@pytest.fixture
def database() -> Iterator[Database]:
    with Cluster() as cluster, cluster.create_database() as database:
        yield database


@pytest.fixture(scope="module")
def debian(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """An archive of the smallest system of this machine's release, which has none of the libraries."""
    if os.geteuid() != 0:
        pytest.skip("only root can enter another root folder")
    archive = tmp_path_factory.mktemp("debian") / "root.tar"
    release = run("sh", "-c", '. /etc/os-release && echo "$VERSION_CODENAME"').strip()
    run("mmdebstrap", "--variant=apt", "--mode=root", release, archive)
    return archive


def check_serves_a_walk(url: str, database: Database) -> None:
    admin = Http(url, ADMIN_KEY)
    ada = Client(url, admin.post("/v1/login", {"character_id": "ada"}).ok()["token"], "ada")
    ada.poll()
    x, y = database.tile_of("ada")
    ada.walk_to(x + 1, y)
    assert ada.track() == database.steps_of("ada") == [(x + 1, y)]
    assert b"<canvas" in admin.get("/").body


def test_package_is_clean_under_lintian() -> None:
    run("lintian", "--fail-on=error,warning", os.environ["WAYSTONE_DEB"])


def test_package_installs_serves_keeps_its_settings_and_is_purged(
    debian: Path, database: Database, tmp_path: Path
) -> None:
    root = tmp_path / "root"
    root.mkdir()
    run("tar", "xf", debian, "-C", root, "--exclude=./dev/*")
    (root / "dev/null").touch()
    (root / "waystone.deb").write_bytes(Path(os.environ["WAYSTONE_DEB"]).read_bytes())
    (root / "yard.txt").write_text("S..\n")
    apt = ["chroot", root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--yes", "-oAPT::Sandbox::User=root"]
    run(*apt, "update")
    run(*apt, "install", "--no-install-recommends", "/waystone.deb")
    for name in "bin/waystone-load", "share/man/man1/waystone.1.gz", "share/doc/waystone/docs/operations.md":
        assert (root / "usr" / name).is_file()
    assert not list(root.glob("etc/systemd/system/*/waystone.service")), "the service starts out disabled"

    settings = root / "etc/waystone/waystone.conf"
    assert settings.stat().st_mode & 0o777 == 0o600
    edited = f"{settings.read_text()}database = {database.url}\nlisten = 127.0.0.1:0\nadmin_key = {ADMIN_KEY}\n"
    settings.write_text(edited)
    run(*apt, "install", "--reinstall", "/waystone.deb")
    assert settings.read_text() == edited
    run("chroot", root, "waystone", "import", "/yard.txt", "--world=yard", "--config=/etc/waystone/waystone.conf")

    # As systemd would: the unit's command, with no privileges, and a copy of the settings.
    (root / "run/waystone.conf").write_text(edited)
    (command,) = re.findall("^ExecStart=(.*)", (root / "lib/systemd/system/waystone.service").read_text(), re.M)
    words = shlex.split(command.replace("${CREDENTIALS_DIRECTORY}", "/run"))
    with Process(["chroot", f"--userspec={NOBODY}", root, *words]) as server:
        check_serves_a_walk(server.wait_for_output(r"listening on (\S+)\n")[1], database)

    run(*apt, "purge", "waystone")
    assert not settings.exists() and not (root / "usr/bin/waystone").exists()


def test_container_builds_and_serves_with_the_compose_files_command(
    debian: Path, database: Database, tmp_path: Path
) -> None:
    """Buildah needs no engine, and the base image is made here. So Compose itself and its PostgreSQL do not run."""
    buildah = ["buildah", "--storage-driver=vfs", f"--root={tmp_path}/images", f"--runroot={tmp_path}/run"]
    base = run(*buildah, "from", "scratch").split()[-1]
    run(*buildah, "add", base, debian, "/")
    run(*buildah, "commit", "--rm", base, "base")
    probe = [*buildah, "run", "--isolation=chroot", run(*buildah, "from", "localhost/base").split()[-1], "true"]
    if (refusal := subprocess.run(probe, capture_output=True, text=True)).returncode:
        pytest.skip(f"no container can run here: {refusal.stderr}")

    service = yaml.safe_load((ROOT / "etc" / "compose.yaml").read_text())["services"]["waystone"]
    context = ROOT / "etc" / service["build"]["context"]
    recipe = ["--file", context / service["build"]["dockerfile"], "--build-arg=BASE=localhost/base"]
    run(*buildah, "build", "--isolation=chroot", "--pull-never", "--tag=waystone", *recipe, context)

    port = str(free_port())
    given = {"DATABASE_URL": database.url, "PGPASSWORD": "unused", "WAYSTONE_ADMIN_KEY": ADMIN_KEY}
    variables = [f"--env={name}={given[name]}" for name in service["environment"]]
    container = run(*buildah, "from", "localhost/waystone").split()[-1]
    inside = [*buildah, "run", "--isolation=chroot", *variables, container, "--"]
    assert run(*inside, "id", "--user").split()[-1] != "0"
    command = [word.replace("=:8080", "=127.0.0.1:8080").replace("8080", port) for word in service["command"]]
    server = Process([*inside, "sh", "-c", 'echo "process $$" && exec waystone "$@"', "sh", *command])
    process_id = int(server.wait_for_output(r"process (\d+)\n")[1])
    try:
        check_serves_a_walk(server.wait_for_output(r"listening on (\S+)\n")[1], database)
        run(*inside, *(word.replace("8080", port) for word in service["healthcheck"]["test"][1:]))
    finally:
        run(*inside, "sh", "-c", f"kill {process_id}")
    server.wait()
