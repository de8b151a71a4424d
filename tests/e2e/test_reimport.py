"""Importing a world again while it is served."""

from harness import field, placed, wait_until

LONG = 400


def test_watchers_get_a_snapshot_and_whoever_is_in_a_wall_or_off_the_map_moves_out(database, serve):
    server = serve(field(10))
    ada, _ = server.join("ada", (2, 0)), server.join("safe", (4, 0))
    server.login("absent", (9, 0))
    server.login("buried", (1, 0))
    before = ada.messages[0]["payload"]
    database.import_grid("S##...")
    after = ada.expect("world_snapshot", lambda snapshot: snapshot["catalog_version"] > before["catalog_version"])
    assert after["maps"][0]["width"] == 6
    assert after["maps"][0]["map_revision"] >= before["maps"][0]["map_revision"]
    ada.poll_until(lambda: ada.model.tile_of("ada") == (3, 0))
    tiles = {"ada": (3, 0), "safe": (4, 0), "absent": (5, 0), "buried": (0, 0)}
    wait_until(lambda: {name: database.tile_of(name) for name in tiles} == tiles, "the absent to be moved too")
    assert ada.intend(0, 0)["movement_status"] == "blocked"


def test_import_while_no_server_runs_is_applied_at_the_next_start(database, serve):
    server = serve(field(10), chunk_size=4)
    ada = server.join("ada", (9, 0))
    server.terminate()
    database.import_grid(field(3))
    server.restart()
    ada.poll()
    assert ada.model.tile_of("ada") == (2, 0)
    assert database.row("SELECT map_id, local_tile_x FROM waystone.characters") == ("main", 2)


def walking_while(database, serve, *rows):
    """Ada walks the top row while the world's east end is replaced by these rows; then time speeds up."""
    ada = serve(field(LONG, 2), tick_ms=200).join("ada", (LONG - 150, 0))
    ada.intend(LONG - 1, 0)
    ada.expect("movement_applied")
    database.import_grid("\n".join(row.rjust(LONG, ".") for row in rows), tick_ms=5)
    return ada


def test_walk_is_planned_again_round_a_new_wall(database, serve):
    ada = walking_while(database, serve, "#..", "...")
    wait_until(lambda: database.events("walk_ended"), "the walk to end")
    assert database.tile_of("ada") == (LONG - 1, 0)
    assert (LONG - 3, 1) in database.steps_of("ada") and (LONG - 3, 0) not in database.steps_of("ada")
    assert ada.snapshot()["tick_ms"] == 5


def test_walk_with_no_path_left_ends_as_blocked(database, serve):
    last = walking_while(database, serve, "#..", "#..").walk_end()
    assert (last["movement_status"], last["reason"]) == ("blocked", "no_path")


def test_client_between_polls_hears_how_its_walk_ended_after_the_snapshot(database, serve):
    ada = serve(field(900)).join("ada")
    ada.intend(899, 0)
    wait_until(lambda: database.tile_of("ada") != (0, 0), "the first step")
    database.import_grid("S" + "." * 897 + "#.")
    wait_until(lambda: database.events("walk_ended"), "the walk to end")
    assert ada.walk_end()["movement_status"] == "blocked"
    assert ada.model.tile_of("ada") == database.tile_of("ada")


def test_npcs_follow_the_new_map(database, serve):
    kept, gone, new = (placed("NpcSpawn", name, x, 0) for name, x in (("kept", 1), ("gone", 2), ("new", 3)))
    ada = serve(field(8), [kept, gone]).join("ada")
    database.command("spawn_npc('main', 'summoned', 7, 0)")
    database.import_grid(field(6), objects=[kept, new])
    ada.poll_until(lambda: "new" in ada.model.npcs)
    assert {name: ada.model.tile_of(name)[0] for name in ada.model.npcs} == {"kept": 1, "new": 3, "summoned": 5}
