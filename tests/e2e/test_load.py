"""waystone-load, against a real server."""

import json
import signal
import subprocess

import pytest
from harness import ADMIN_KEY, BINARY, Process, field, free_port, wait_until

PROGRAM = BINARY.with_name("waystone-load")
SHORT = ("--clients=12", "--seconds=1", "--warm-up-seconds=0.1", "--window-seconds=0.5")


def command(url, *flags, key=ADMIN_KEY, world="main"):
    return [PROGRAM, url, f"--admin-key={key}", f"--world={world}", *SHORT, *flags]


def run(*arguments, status=0, **keywords):
    done = subprocess.run(command(*arguments, **keywords), capture_output=True, text=True, timeout=60)
    assert done.returncode == status, done.stderr
    return done


def reports(text):
    return [json.loads(line) for line in text.splitlines()]


def character_count(database):
    return database.value("SELECT count(*) FROM waystone.characters")


@pytest.mark.parametrize(
    "motion, flags, seen",
    [
        ("tile", ["--transport=poll"], "steps"),
        ("tile", ["--walk=turns"], "steps"),
        ("free", ["--walk=turns", "--transport=poll"], "records"),
        ("free", ["--walk=zigzag", "--encoding=binary"], "records"),
    ],
)
def test_watchers_see_the_others_move_with_no_gap(serve, database, motion, flags, seen):
    server = serve(field(48, 48), motion=motion, chunk_size=8, tick_ms=50)
    *_, total = reports(run(server.url, "--json", *flags).stdout)
    assert (total["period"], total["served"]) == ("total", 12)
    assert (total["gaps"], total["errors"], total["disconnects"]) == (0, 0, 0)
    assert total[seen] > 0 and total["inputs"] > 0
    assert 0 < total["latency_ms"]["p50"] <= total["latency_ms"]["p95"] <= total["latency_ms"]["p99"]
    assert database.value("SELECT count(*) FROM waystone.steps WHERE kind = 'step'") > 0


def test_windows_add_up_to_the_total_and_hold_what_the_server_sent(serve):
    server = serve(field(20, 20))
    start, *windows, total = reports(run(server.url, "--json", "--keep").stdout)
    assert len(windows) == 2 and sum(window["bytes"] for window in windows) == total["bytes"]
    assert 0.5 < (start["bytes"] + total["bytes"]) / server.metrics()["waystone_sent_bytes_total"] < 1.5


def test_characters_are_deleted_at_the_end(serve, database):
    server = serve(field(20, 20))
    assert "12 clients are walking" in run(server.url + "/").stdout
    wait_until(lambda: character_count(database) == 0, "the characters to be deleted")


def test_players_start_on_open_tiles_of_the_area(serve, database):
    server = serve("S" + "#." * 20 + "\n" + ".#" * 20 + ".")
    run(server.url, "--area=6", "--keep", "--seconds=0.1")
    assert database.row("SELECT count(*), max(world_tile_x) < 6 FROM waystone.characters") == (12, True)


def test_clients_come_back_after_a_restart(serve):
    server = serve(field(20, 20))
    with Process(command(server.url, "--json", "--seconds=60", "--window-seconds=0.1")) as load:
        first = json.loads(load.wait_for_output(r".*\n")[0])
        server.restart()
        wait_until(lambda: reports(load.output)[-1]["all_served_at"] > first["all_served_at"], "all to be served")
        load.popen.send_signal(signal.SIGINT)
        load.wait()
        total = reports(load.output)[-1]
    assert (total["period"], total["served"], total["disconnects"]) == ("total", 12, 12)


def test_refused_inputs_are_counted(serve, database):
    server = serve(field(20, 20))
    with Process(command(server.url, "--json", "--seconds=60", "--window-seconds=0.1", "--keep")) as load:
        load.wait_for_output(r".*\n")
        with database.connect() as blocker:
            blocker.execute("LOCK waystone.characters")
            wait_until(lambda: reports(load.output)[-1]["errors"], "the paused world to refuse an intent")
        assert reports(load.output)[-1]["last_error"]


def test_a_failure_names_its_cause(serve):
    server = serve(field(4, 4))
    assert "does not accept the admin key" in run(server.url, key="wrong", status=1).stderr
    assert '"no such"' in run(server.url, world="no such", status=1).stderr
    assert "Connection refused" in run(f"http://127.0.0.1:{free_port()}", status=1).stderr
    assert "must start with http://" in run("127.0.0.1:1", status=2).stderr
    assert "needs --transport socket" in run(server.url, "--transport=poll", "--encoding=binary", status=2).stderr


def test_there_is_no_default_server():
    done = subprocess.run([PROGRAM, "--world=main", "--admin-key=key"], capture_output=True, text=True)
    assert done.returncode == 2 and 'Try "waystone-load --help"' in done.stderr


@pytest.mark.parametrize("flags", [["--transport=poll"], ["--encoding=binary"]])
def test_actions_are_timed_to_their_results(serve, database, flags):
    server = serve(field(8, 8))
    database.execute("CREATE FUNCTION wave(event waystone.event) RETURNS jsonb LANGUAGE sql RETURN '1'::jsonb")
    database.execute("SELECT waystone.define_action('wave', 'wave')")
    *_, total = reports(
        run(server.url, "--json", "--walk=none", "--action=wave", "--actions-per-second=4", *flags).stdout
    )
    assert total["actions"] > 0 and total["results"] > 0 and total["result_ms"]["p50"] > 0
    assert (total["errors"], total["action_errors"], total["inputs"]) == (0, 0, 0)
