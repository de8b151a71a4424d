"""NPCs as a designer places them in Tiled."""

import itertools

from harness import field, placed, polyline, wait_until


def npc(name, x, y, **properties):
    return placed("NpcSpawn", name, x, y, **properties)


def track_of(client, npc_id):
    tiles = (
        (state["world_tile_x"], state["world_tile_y"]) for state in client.payloads("npc_state_update", npc_id=npc_id)
    )
    return [tile for tile, _ in itertools.groupby(tiles)]


def states_of(client, npc_id):
    states = (state["current_state"] for state in client.payloads("npc_state_update", npc_id=npc_id))
    return [state for state, _ in itertools.groupby(states)]


def test_static_npc_is_in_the_snapshot_and_never_moves_or_blocks(serve):
    ada = serve(field(5), [npc("smith", 2, 0, npc_definition_id="dwarf", facing="west")]).join("ada")
    position = dict(tile_x=2, tile_y=0, world_tile_x=2, world_tile_y=0, facing="west")
    assert ada.model.npcs == {
        "smith": dict(npc_id="smith", display_name="smith", definition_id="dwarf", current_state="idle", **position)
    }
    ada.walk_to(4, 0)
    assert ada.payloads("npc_state_update") == []


def test_wanderer_obeys_walls_and_its_radius_and_crosses_maps(serve):
    grid = """
        S........
        ...#.....
        .....#...
        ....#....
        .........
    """
    hen = npc("hen", 4, 2, movement_behavior="wander", wander_radius=2, idle_chance=0.0)
    ada = serve(grid, [hen], chunk_size=4, tick_ms=5).join("ada")
    ada.poll_until(lambda: len(track_of(ada, "hen")) > 150 and ada.payloads("npc_left"), "the hen to roam")
    track = track_of(ada, "hen")
    assert all(abs(x - 4) + abs(y - 2) <= 2 and grid.split()[y][x] != "#" for x, y in track)
    assert all(abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1 for a, b in itertools.pairwise(track))
    assert states_of(ada, "hen") == ["wandering"]
    assert ada.payloads("npc_left")[0]["to_map_id"] in ada.model.maps


def test_patrol_follows_its_polyline_round_a_wall(serve):
    grid = """
        S....
        ..#..
        .....
    """
    guard = polyline("NpcSpawn", "guard", [(0, 1), (4, 1), (4, 2)], movement_behavior="patrol")
    ada = serve(grid, [guard]).join("ada")
    for tile in [(0, 1), (4, 1), (4, 2)] * 2:
        ada.expect("npc_state_update", world_tile_x=tile[0], world_tile_y=tile[1], current_state="patrolling")
    assert (2, 1) not in track_of(ada, "guard")


def test_chaser_catches_whom_it_sees_and_its_leash_sends_it_home(database, serve):
    wolf = npc("wolf", 30, 0, movement_behavior="chase", sight_range=4, leash_range=8)
    ada = serve(field(32), [wolf]).join("ada")
    ada.walk_to(25, 0)
    ada.listen(0.1)
    assert states_of(ada, "wolf") == []
    ada.walk_to(26, 0)
    wait_until(lambda: database.events("npc_caught"), "the catch")
    assert [(who, data["npc_id"]) for who, data in database.events("npc_caught")] == [("ada", "wolf")]
    ada.intend(0, 0)
    ada.expect("npc_state_update", current_state="idle", world_tile_x=30)
    assert states_of(ada, "wolf") == ["chasing", "returning", "idle"]
    assert min(track_of(ada, "wolf")) >= (30 - 8 - 1, 0)


def test_chaser_ignores_someone_it_cannot_reach(serve):
    ada = serve("S#..", [npc("wolf", 3, 0, movement_behavior="chase", sight_range=10)]).join("ada")
    assert ada.listen(0.3) == []
    assert ada.model.npcs["wolf"]["current_state"] == "idle"


def marching_world(serve):
    guard = polyline("NpcSpawn", "guard", [(0, 0), (3999, 0)], movement_behavior="patrol")
    server = serve(field(4000), [guard], chunk_size=4000)
    return server, server.join("ada")


def test_npc_is_saved_while_it_walks_and_exactly_at_shutdown(database, serve):
    server, ada = marching_world(serve)
    saved = "SELECT world_tile_x FROM waystone.npcs"
    heard = ada.expect("npc_state_update")["world_tile_x"]
    wait_until(lambda: database.value(saved) >= heard, "a save", timeout=10)
    later = database.value(saved) + 3
    ada.poll_until(lambda: ada.model.tile_of("guard") >= (later, 0))
    server.terminate()
    assert database.value(saved) >= ada.model.tile_of("guard")[0]


def test_revisions_that_npcs_took_are_not_used_again_after_a_crash(serve):
    server, ada = marching_world(serve)
    for _ in range(3):
        ada.listen(0.3)
        held = ada.model.maps["main"]["map_revision"]
        server.kill()
        server.restart()
        assert ada.poll()[0]["payload"]["maps"][0]["map_revision"] > held
