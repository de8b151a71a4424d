"""waystone dev, and the bootstrap script that leads to it."""

import os
import re
import shutil
import signal
import subprocess

import psycopg
import pytest
from harness import BINARY, ROOT, Client, Database, Http, Process, field, wait_until, waystone
from harness.program import environment
from tiled_maps import properties, save, tile_layer, tiled_map, tileset


class Dev(Process):
    def __init__(self, home, *arguments, **options):
        super().__init__(
            [BINARY, "dev", "--listen", "127.0.0.1:0", *arguments], {"XDG_DATA_HOME": str(home)}, **options
        )
        self.wait_for_output("Ctrl-C", timeout=90)
        self.url = re.search(r"listening on (\S+)", self.output)[1]
        self.database_url = re.search(r"Database: +(\S+)", self.output)[1]
        self.admin = Http(self.url, re.search(r"Admin key: +(\S+)", self.output)[1])

    def login(self, character_id):
        answer = self.admin.post("/v1/login", {"character_id": character_id}).ok()
        return answer["world"], Client(self.url, answer["token"], character_id)

    def database_answers(self):
        try:
            psycopg.connect(self.database_url).close()
        except psycopg.OperationalError:
            return False
        return True


def test_printed_commands_work_when_pasted_and_ctrl_c_stops_everything(tmp_path):
    with Dev(tmp_path, "--admin-key", "it's$mine", start_new_session=True) as dev:
        script = "\n".join(re.findall(r"^    (.+)", dev.output, re.M))
        pasted = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, env=environment())
        assert pasted.returncode == 0, pasted.stderr
        assert '"started"' in pasted.stdout and '"stepping"' in pasted.stdout
        assert re.search(r"^ ada +\| village", pasted.stdout, re.M)
        assert b"<html" in Http(dev.url).get("/").body
        with pytest.raises(psycopg.OperationalError, match="password"):
            psycopg.connect(re.sub(r":\w+@", ":wrong@", dev.database_url))
        assert "another" in waystone("dev", "--data-dir", tmp_path / "waystone", status=1).stderr
        os.killpg(dev.popen.pid, signal.SIGINT)
        dev.wait()
        assert not dev.database_answers()


def test_file_takes_the_demos_place_and_data_survives_a_kill(tmp_path):
    town = tmp_path / "my town.txt"
    town.write_text(field(5))
    with Dev(tmp_path) as demo:
        assert demo.login("ada")[0] == "demo"

    with Dev(tmp_path, town, "--tick-ms", 20) as first:
        world, ada = first.login("ada")
        assert world == Http(first.url).post("/v1/login", {}).ok()["world"] == "my town"
        ada.poll()
        ada.walk_to(3, 0)
        first.kill()

    town.write_text(field(9))
    with Dev(tmp_path, town) as second, Database(second.database_url, "") as database:
        assert (second.database_url, second.admin.secret) == (first.database_url, first.admin.secret)
        assert database.tile_of("ada") == (3, 0)
        assert database.value("SELECT width FROM waystone.worlds") == 9
        second.kill()
    wait_until(lambda: not second.database_answers(), "the orphan to stop")


def test_saved_map_or_tileset_is_imported_again_and_a_broken_one_leaves_the_last_good_world(tmp_path):
    def save_map(name, row):
        sets = [{"firstgid": 1, "source": "tiles.tsx"}]
        return save(tmp_path / name, tiled_map(len(row), 1, tile_layer("ground", row), tilesets=sets))

    def served_row():
        return dev.admin.get("/v1/worlds/town/maps/town").ok()["solid"]

    save(tmp_path / "tiles.tsx", tileset({}, {}))
    town = save_map("town.tmx", "112")
    with Dev(tmp_path, town) as dev:
        assert served_row() == ["..."]
        save(tmp_path / "tiles.tsx", tileset({}, {"properties": properties(collides=True)}))
        wait_until(lambda: served_row() == ["..#"], "the tileset to be imported")

        town.write_text("<map")
        wait_until(lambda: "last good world" in dev.log, "the error")
        assert f'could not read map "{town}"' in dev.log and served_row() == ["..#"]

        save_map("draft.tmx", "11122").replace(town)  # As editors save.
        wait_until(lambda: served_row() == ["...##"], "the mended map to be imported")


def test_missing_postgresql_is_named_and_leaves_no_half_made_cluster(tmp_path):
    result = waystone("dev", "--data-dir", tmp_path / "data", status=1, env={"WAYSTONE_PG_BIN": "/nowhere"})
    assert "/nowhere/initdb" in result.stderr and "install PostgreSQL" in result.stderr
    assert not [path for path in (tmp_path / "data").iterdir() if path.is_dir()]


def bootstrap_with_only(tmp_path, **scripts):
    """Runs `bootstrap run` on a system that has nothing but dirname and these stand-ins."""
    (tmp_path / "dirname").symlink_to(shutil.which("dirname"))
    for name, body in scripts.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    return subprocess.run([ROOT / "bootstrap", "run"], env={"PATH": str(tmp_path)}, capture_output=True, text=True)


def test_bootstrap_names_the_missing_packages_where_there_is_no_apt(tmp_path):
    result = bootstrap_with_only(tmp_path, make="")
    named = result.stderr.split()
    assert result.returncode == 1
    assert {"gcc", "libpq-dev", "libwslay-dev"} <= set(named) and not {"make", "npm", "chromium"} & set(named)


def test_bootstrap_says_what_it_installs_before_it_asks_sudo(tmp_path):
    result = bootstrap_with_only(tmp_path, id="echo 1000", sudo='echo "sudo $*" >&2; exit 9', **{"apt-get": "exit 8"})
    lines = result.stderr.splitlines()
    assert result.returncode == 9
    assert lines[0].startswith("bootstrap: installing with sudo apt-get: gcc ")
    assert re.match(r"sudo .*apt-get install .* libpq-dev ", lines[-1])
