"""The promise: nobody hears of a step before PostgreSQL has committed it, and then it is never lost."""

import json
import random

import psycopg
import pytest

from harness import Http, Server, field, wait_until


def test_each_step_across_maps_is_already_committed_when_it_is_heard_of(database, serve):
    ada = serve(field(20, 10), chunk_size=4).join("ada")
    ada.intend(19, 9)
    stored = "SELECT map_id, world_tile_x, world_tile_y, crossed_map_boundary FROM waystone.steps WHERE tick = %s"
    for _ in range(19 + 9):
        step = ada.expect("movement_applied")
        x, y = step["world_tile_x"], step["world_tile_y"]
        assert (step["map_id"], x, y, step["map_id"] != step["previous_map_id"]) in database.rows(stored, step["tick"])
        assert sum(database.tile_of("ada")) >= x + y
    assert step["movement_status"] == "reached"
    columns = "world, map_id, local_tile_x, local_tile_y"
    assert database.row(f"SELECT {columns}, facing FROM waystone.characters") == ("main", "main@4,2", 3, 1, "east")
    assert database.rows(f"SELECT {columns} FROM waystone.map_presence") == [("main", "main@4,2", 3, 1)]
    assert database.value("SELECT count(*) FROM waystone.steps WHERE crossed_map_boundary") == 4 + 2
    assert database.value("SELECT count(*) FROM waystone.steps WHERE kind = 'spawn'") == 1


def test_nothing_is_emitted_while_the_row_is_locked_and_http_still_answers(database, serve):
    server = serve(field(2000), chunk_size=2000)
    ada, watcher = server.join("ada"), server.join("watcher")
    ada.intend(1999, 0)
    ada.expect("movement_applied")

    holder = database.connect()
    lock = "SELECT world_tile_x FROM waystone.characters WHERE character_id = 'ada' FOR UPDATE"
    (locked_x,) = holder.execute(lock).fetchone()
    waiters = "SELECT count(*) FROM pg_stat_activity WHERE %s = ANY (pg_blocking_pids(pid))"
    wait_until(lambda: database.value(waiters, holder.info.backend_pid), "the tick to wait for the lock")
    assert server.http.get("/healthz").status == 200
    for client in ada, watcher:
        client.poll_until(lambda: client.model.tile_of("ada") >= (locked_x, 0))
        assert client.listen(0.3) == []
        assert client.model.tile_of("ada") == (locked_x, 0)
    shown = {character["character_id"]: character for character in watcher.snapshot()["maps"][0]["characters"]}
    assert shown["ada"]["world_tile_x"] == locked_x

    holder.rollback()
    watcher.poll_until(lambda: watcher.model.tile_of("ada") > (locked_x + 2, 0))
    steps = database.steps_of("ada")
    assert steps == [(x, 0) for x in range(1, len(steps) + 1)]


def test_kill_at_any_moment_loses_no_step_token_walk_or_revision(database, serve):
    server = serve(field(150), chunk_size=150, tick_ms=10)
    ada, chance = server.join("ada"), random.Random(1)
    ada.intend(149, 0)
    ada.expect("movement_applied")
    for _ in range(5):
        ada.listen(chance.uniform(0.01, 0.08))
        server.kill()
        heard, revision = ada.model.tile_of("ada"), ada.model.maps["main"]["map_revision"]
        assert database.tile_of("ada") >= heard
        server.restart()
        assert ada.poll()[0]["type"] == "world_snapshot"
        assert ada.model.tile_of("ada") >= heard and ada.model.maps["main"]["map_revision"] >= revision
    ada.poll_until(lambda: ada.model.tile_of("ada") == (149, 0))
    assert database.steps_of("ada") == [(x, 0) for x in range(1, 150)]


def test_those_present_at_a_crash_get_one_grace_time(database, serve):
    server = serve(field(3), grace_seconds=2)
    server.join("ada")
    server.kill()
    wait_until(lambda: not database.present(), "the world to count as not served")
    server.restart()
    assert database.present() == {"ada": "main"}
    wait_until(lambda: not database.present(), "the grace time to end")


def test_sigterm_answers_waiting_polls_and_exits_with_0(serve):
    server = serve(field(3))
    ada = server.join("ada")
    waiting = ada.http.begin("GET", f"/v1/messages?cursor={ada.cursor}")
    ada.send("stop")  # By its answer, the server has read the poll.
    server.terminate()
    answer = Http.finish(waiting)
    assert answer.status in (200, 503) and answer.json


def test_tick_cannot_commit_once_the_epoch_has_moved_on(database, serve):
    ada = serve(field(2000)).join("ada")
    ada.intend(1999, 0)
    ada.expect("movement_applied")
    epoch = database.value("UPDATE waystone.world_clocks SET epoch = epoch + 1 RETURNING epoch")
    fenced_at = database.tile_of("ada")
    both = "SELECT epoch, world_tile_x FROM waystone.world_clocks, waystone.characters"
    wait_until(lambda: database.row(both)[1] > fenced_at[0] + 1, "the walk to go on")
    assert database.row(both)[0] > epoch, "the server took the world again before it wrote"


def test_retention_frees_the_space_of_old_steps(database, serve):
    ada = serve(field(30), step_retention_seconds=1).join("ada")
    ada.walk_to(29, 0)
    size = "SELECT sum(pg_relation_size(relid)) FROM pg_partition_tree('waystone.step_batches')"
    assert database.value(size) > 0
    wait_until(lambda: database.value(size) == 0, "the space to be freed")
    assert database.steps_of("ada") == [] and database.tile_of("ada") == (29, 0)


@pytest.mark.parametrize("count", [3, 1200])  # Many movers are written by another plan than few.
def test_rows_and_steps_hold_negative_tiles_exactly(database, tmp_path, count):
    chunks = [{"x": x, "y": y, "width": 16, "height": 16, "data": [1] * 256} for x in (-16, 0) for y in (-16, 0)]
    layer = {"type": "tilelayer", "name": "ground", "chunks": chunks}
    tiled = {"infinite": True, "width": 1, "height": 1, "tilewidth": 16, "tileheight": 16, "layers": [layer]}
    (tmp_path / "main.tmj").write_text(json.dumps(tiled | {"tilesets": [{"firstgid": 1}]}))
    database.import_file(tmp_path / "main.tmj")
    each = "FROM generate_series(1, %s::integer) n"
    database.execute(f"SELECT waystone.create_character(n::text, 'main', 1, 1) {each}", count)
    database.execute(f"SELECT waystone.move(n::text, -2, -1) {each}", count)
    there = """SELECT count(*) FROM waystone.characters
               WHERE (world_tile_x, world_tile_y, local_tile_x, local_tile_y, facing) = (-2, -1, 14, 15, 'west')"""
    with Server(database):
        wait_until(lambda: database.value(there) == count, "everyone to arrive")
    assert database.steps_of("2") == [(1, 0), (1, -1), (0, -1), (-1, -1), (-2, -1)]
    last = "SELECT DISTINCT previous_world_tile_x, previous_world_tile_y FROM waystone.steps WHERE world_tile_x = -2"
    assert database.rows(last) == [(-1, -1)]


def test_a_transaction_left_open_by_another_role_shows_in_the_metrics(cluster, database, serve):
    server = serve(field(3))
    with psycopg.connect(cluster.url(database.name)) as report:
        report.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        report.execute("SELECT count(*) FROM waystone.characters")
        for _ in range(200):
            database.execute("SELECT pg_current_xact_id()")
        wait_until(lambda: server.metrics()["waystone_oldest_snapshot_age"] >= 200, "the age to rise")
    wait_until(lambda: server.metrics()["waystone_oldest_snapshot_age"] < 200, "the age to fall")
