"""The command line and its settings."""

import re
import socket

import pytest
from harness import BINARY, ROOT, Http, Process, field, free_port, waystone

COMMANDS = ["dev", "serve", "import", "remove", "migrate", "map", "path"]
SAMPLE = ROOT / "etc" / "waystone.conf"


def flags_of(command):
    return set(re.findall(r"^  --([a-z-]+)", waystone(command, "--help").stdout, re.M)) - {"help"}


def url_of(process):
    return process.wait_for_output(r"listening on (\S+)\n")[1]


def test_help_lists_every_command_and_each_explains_itself():
    assert set(re.findall(r"^  (\w+) ", waystone("--help").stdout, re.M)) == set(COMMANDS)
    assert re.fullmatch(r"waystone \d+\.\d+\.\d+\n", waystone("--version").stdout)
    for command in COMMANDS:
        assert waystone(command, "--help").stdout.startswith(f"Usage: waystone {command} ")


def test_manual_and_sample_name_every_setting():
    flags = set().union(*map(flags_of, COMMANDS))
    for page in "commands.md", "waystone.1":
        text = (ROOT / "docs" / page).read_text().replace("\\-", "-")
        assert flags - set(re.findall(r"--([a-z-]+)", text)) == set(), page
    keys = {key.replace("_", "-") for key in re.findall(r"^;(\w+) =", SAMPLE.read_text(), re.M)}
    assert keys == flags_of("serve") - {"config"}


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ([], "Usage:"),
        (["walk"], 'unknown command "walk"'),
        (["serve", "--pasword=hunter2"], 'unknown option "--pasword"'),
        (["serve", "--listen"], "--listen needs a value"),
        (["serve", "--listen", "localhost"], "HOST:PORT"),
        (["serve", "--listen", "127.0.0.1:65536"], "65535"),
        (["serve", "--grace-seconds", "nan"], "--grace-seconds must be a number"),
        (["serve", "--guests=maybe"], "--guests must be true or false"),
        (["serve", "--admin-key", "hunter2 "], "no spaces"),
        (["serve", "--advertise-url", "play.example"], "https://"),
        (["serve", "dbname=a", "--database", "dbname=b"], "given twice"),
        (["serve", "a", "b"], "too many arguments"),
        (["import", "a.txt"], "--world NAME"),
        (["import", "--world", "a"], "too few arguments"),
        (["import", "a.txt", "--world", "a", "--motion", "fly"], "tile|free"),
        (["import", "a.txt", "--world", "a", "--chunk-size", "1.5"], "whole number"),
        (["dev", "--motion", "free"], "needs a FILE"),
    ],
)
def test_wrong_usage_exits_with_2_and_names_the_cause(arguments, cause):
    result = waystone(*arguments, status=2)
    assert cause in result.stderr
    assert "hunter2" not in result.stderr and not result.stdout


def test_migrate_needs_no_superuser_and_can_be_repeated(database):
    waystone("migrate", env={"DATABASE_URL": database.url})
    waystone("migrate", database.url)
    assert database.value("SELECT rolsuper FROM pg_roles WHERE rolname = current_user") is False
    assert database.value("SELECT count(*) FROM waystone.characters") == 0


def test_libpq_variables_apply_when_nothing_names_the_database(cluster, database):
    variables = {"PGHOST": str(cluster.folder), "PGPORT": str(cluster.port), "PGUSER": database.name}
    waystone("migrate", env=variables)
    assert database.value("SELECT count(*) FROM waystone.worlds") == 0


def test_wrong_database_url_names_the_cause_and_never_the_password(cluster):
    for url, cause in [
        (cluster.url("absent", "postgres:hunter2"), '"absent" does not exist'),
        (f"postgresql://ada:hunter2@127.0.0.1:{free_port()}/game", "refused"),
        (cluster.url("game", "ada:hunter2%zz"), "URL"),
        (cluster.url("game", "ada:hunter2").replace("postgresql", "mysql"), "postgresql://"),
    ]:
        result = waystone("serve", url, "--listen", "127.0.0.1:0", status=1)
        assert cause in result.stderr and "hunter2" not in result.stderr


def test_port_in_use_is_named(database):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        result = waystone("serve", database.url, "--listen", address, status=1)
    assert address in result.stderr and "in use" in result.stderr


def test_empty_database_gets_its_schema_a_hint_and_then_worlds_imported_later(database, serve):
    server = serve()
    assert "waystone import" in server.log
    assert server.http.get("/healthz").status == 200
    database.import_grid(field(4))
    server.wait_ready()
    assert server.join("ada").walk_to(3, 0)["movement_status"] == "reached"


def test_import_stores_its_flags_and_keeps_them_at_the_next_import(database):
    settings = dict(motion="free", tick_ms=50, view_distance=3, guests=False, tile_px=32, speed_px=90.5, run_factor=3)
    settings |= dict(hitbox_width=20, hitbox_height=12)
    database.import_grid(field(9, 5), chunk_size=8, **settings)
    assert database.rows("SELECT map_id, origin_x, width FROM waystone.maps ORDER BY 1") == [
        ("main@0,0", 0, 8),
        ("main@1,0", 8, 1),
    ]
    database.import_grid(field(3), tick_ms=None)
    database.import_grid(field(4), if_absent=True)
    assert database.row(f"SELECT width, {', '.join(settings)} FROM waystone.worlds") == (3, *settings.values())


def test_default_ticks_are_600_ms_and_a_fifteenth_of_a_second(database):
    database.import_grid(field(3), "tiles", tick_ms=None)
    database.import_grid(field(3), "pixels", tick_ms=None, motion="free")
    assert dict(database.rows("SELECT world, tick_ms FROM waystone.worlds")) == {"tiles": 600, "pixels": 1000 / 15}


@pytest.mark.parametrize(
    "grid, cause",
    [("S..\n..\n...\n", "line 2"), ("S" + "." * 16384, "16384"), ("##\n", "solid")],
    ids=["ragged", "wide", "solid"],
)
def test_broken_grid_leaves_the_stored_world_untouched(database, tmp_path, grid, cause):
    database.import_grid(field(5))
    (tmp_path / "broken.txt").write_text(grid)
    result = waystone("import", tmp_path / "broken.txt", "--world", "main", "--database", database.url, status=1)
    assert "broken.txt" in result.stderr and cause in result.stderr.replace(",", "")
    assert database.row("SELECT width, catalog_version FROM waystone.worlds") == (5, 2)


def test_demo_is_imported_once_spans_maps_and_admits_guests(database, serve):
    server = serve(demo=True)
    worlds = "SELECT world, motion, catalog_version FROM waystone.worlds ORDER BY world_no"
    imported = database.rows(worlds)
    assert [row[:2] for row in imported] == [("demo", "tile"), ("demo-free", "free")]
    assert database.value("SELECT count(*) FROM waystone.maps WHERE world = 'demo'") > 2
    server.restart()
    assert database.rows(worlds) == imported
    assert server.http.post("/v1/login", {}).ok()["world"] == "demo"
    assert server.http.post("/v1/login", {"world": "demo-free"}).ok()["world"] == "demo-free"


def test_sample_settings_are_valid_with_every_line_turned_on(database, tmp_path):
    (tmp_path / "all.conf").write_text(re.sub(r"^;(\w+ =)", r"\1", SAMPLE.read_text(), flags=re.M))
    for path in SAMPLE, tmp_path / "all.conf":
        waystone("migrate", "--config", path, "--database", database.url)
    assert database.value("SELECT count(*) FROM waystone.worlds") == 0


@pytest.mark.parametrize(
    "text",
    [
        "database = {url}",
        "\ufeffdatabase={url}\r\n\r\n",
        "# note\rdatabase={url}\r",
        "[Waystone]\n  Guests = Yes\n\tDATABASE = {url}  \n",
        'database = "{url}" # quoted\n',
        "database = {url}  # a comment\n",
        "database = {url}\t# a comment\n",
        "database = {url} ; a comment\n",
        "database = {url}?application_name=a;b" + "c" * 4000,
        "database = '{url}' ; it's \"quoted\"\r\nguests = 'true'\r\n",
    ],
    ids=["plain", "bom_crlf", "cr", "indented_case", "quoted", "hash", "tab_hash", "semicolon", "long", "both"],
)
def test_settings_file_is_read_however_it_was_typed(database, tmp_path, text):
    (tmp_path / "a.conf").write_bytes(text.format(url=database.url).encode())
    waystone("migrate", "--config", tmp_path / "a.conf", env={"PGHOST": str(tmp_path)})
    assert database.value("SELECT count(*) FROM waystone.worlds") == 0


def test_quoted_setting_keeps_its_semicolons_and_hashes(database, serve, tmp_path):
    (tmp_path / "grid.txt").write_text(field(3))
    database.import_file(tmp_path / "grid.txt", "a ; b # c")
    (tmp_path / "a.conf").write_text('world = "a ; b # c" ; a "comment"\n')
    serve(config=tmp_path / "a.conf")
    assert database.rows("SELECT world FROM waystone.world_owners") == [("a ; b # c",)]


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"\n\nadmin_kee = hunter2\n", 'line 3: unknown setting "admin_kee"'),
        (b"guests = true\nadmin_key hunter2\n", 'line 2: expected "key = value"'),
        (b"grace_seconds = soon\n", 'line 1: grace_seconds must be a number from 0.01 to 86400, got "soon"'),
        (b"admin_key = ;hunter2\n", "line 1: admin_key has no value"),
        (b"admin_key = #hunter2\n", "line 1: admin_key has no value"),
        (b'admin_key = "a"hunter2\n', "line 1: admin_key has more after its closing quote"),
        (b"admin_key = " + b"hunter2" * 2000, "line 1: it is longer than"),
        ("guests = true\n".encode("utf-16"), "UTF-16"),
    ],
    ids=["unknown", "no_equals", "range", "empty", "comment", "quote", "long", "utf16"],
)
def test_bad_settings_file_exits_with_2_and_names_the_line_and_the_cause(tmp_path, content, cause):
    (tmp_path / "a.conf").write_bytes(content)
    result = waystone("serve", "--config", tmp_path / "a.conf", status=2, env={"PGHOST": str(tmp_path)})
    assert "a.conf" in result.stderr and cause in result.stderr and "hunter2" not in result.stderr


@pytest.mark.parametrize("winner", ["file", "environment", "flag"])
def test_flag_beats_environment_which_beats_the_file(database, tmp_path, winner):
    database.import_grid(field(3))
    (tmp_path / "a.conf").write_text(f"database = {database.url}\nlisten = 127.0.0.1:0\nadmin_key = file\n")
    env = {} if winner == "file" else {"WAYSTONE_ADMIN_KEY": "environment"}
    flags = ["--admin-key", "flag"] if winner == "flag" else []
    with Process([BINARY, "serve", "--config", tmp_path / "a.conf", *flags], env) as process:
        for key in "file", "environment", "flag":
            answer = Http(url_of(process), key).post("/v1/login", {"character_id": "ada"})
            assert answer.status == (200 if key == winner else 401)


def test_only_the_named_worlds_are_served_at_the_advertised_url(database, serve):
    for world in "main", "other":
        database.import_grid(field(3), world)
    server = serve(world=["other"], advertise_url="https://play.example/game/")
    assert database.rows("SELECT world, url FROM waystone.world_owners") == [("other", "https://play.example/game")]
    login = server.admin.post("/v1/login", {"character_id": "ada", "world": "other"}).ok()
    assert login["url"] == "https://play.example/game"
