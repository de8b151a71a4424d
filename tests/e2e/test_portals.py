from harness import field, placed, wait_until


def portal(name, x, **properties):
    return placed("Portal", name, x, 0, **properties)


def two_worlds(database, serve):
    database.import_grid(field(6), "main", [portal("down", 3, world="cave", target="up")])
    database.import_grid(field(9), "cave", [portal("up", 7, world="main", target="down")])
    return serve()


def test_portal_moves_its_user_in_the_commit_of_the_step_that_entered_it(database, serve):
    server = serve("S..#" + "." * 96, [portal("well", 2, tile_x=90, tile_y=0)])
    watcher, ada = server.join("watcher"), server.join("ada")
    ada.intend(2, 0)
    landing = ada.expect("movement_applied", teleported=True)
    assert (landing["world_tile_x"], landing["movement_status"]) == (90, "reached")
    in_that_tick = "SELECT kind, world_tile_x FROM waystone.steps WHERE tick = %s ORDER BY step_index"
    assert database.rows(in_that_tick, landing["tick"]) == [("step", 2), ("teleport", 90)]
    assert ada.model.tile_of("ada") == database.tile_of("ada") == (90, 0)
    assert "watcher" not in ada.model.characters
    watcher.expect("character_left", character_id="ada")
    assert [data["portal"] for _, data in database.events("portal_used")] == ["well"]


def test_portals_that_point_at_each_other_do_not_loop(database, serve):
    ada = serve("S..#...", [portal("west", 2, target="east"), portal("east", 5, target="west")]).join("ada")
    ada.intend(2, 0)
    ada.expect("movement_applied", teleported=True, world_tile_x=5)
    assert ada.listen(0.2) == []
    ada.walk_to(6, 0)
    ada.intend(5, 0)
    ada.expect("movement_applied", teleported=True, world_tile_x=2)
    assert len(database.events("portal_used")) == 2


def test_portal_to_another_world_takes_the_token_along_and_leaves_no_ghost(database, serve):
    server = two_worlds(database, serve)
    above, below, ada = server.join("above"), server.join("below", world="cave"), server.join("ada")
    ada.intend(5, 0)
    assert ada.expect("world_changed") == {"world": "cave", "url": server.url}
    assert database.value("SELECT world FROM waystone.characters WHERE character_id = 'ada'") == "cave"
    ada.expect("world_snapshot", world="cave")
    assert ada.model.tile_of("ada") == (7, 0)
    assert below.expect("character_entered", character_id="ada")["world_tile_x"] == 7
    assert above.expect("character_left", character_id="ada")["to_map_id"] is None
    assert database.present() == {"above": "main", "below": "cave", "ada": "cave"}
    ada.post("movement_intent", target_tile_x=0, target_tile_y=0, world="main").error(409, "wrong_world")

    ada.walk_to(8, 0)
    ada.intend(7, 0)
    ada.expect("world_snapshot", world="main")
    assert ada.listen(0.2) == [] and ada.model.tile_of("ada") == (3, 0)
    assert len(database.events("portal_used")) == 2


def test_socket_follows_its_character_through_a_portal(database, serve):
    with two_worlds(database, serve).join("ada").socket() as ada:
        ada.intend(3, 0)
        ada.expect("world_changed", world="cave")
        ada.expect("world_snapshot", world="cave")
        assert ada.walk_to(8, 0)["map_id"] == "cave"


def test_arrival_in_a_world_that_nobody_serves_waits_through_a_crash(database, serve):
    two_worlds(database, serve).terminate()
    first = serve(world=["main"])
    ada = first.join("ada")
    ada.intend(3, 0)
    wait_until(lambda: database.value("SELECT world FROM waystone.characters") == "cave", "the departure")
    first.kill()
    second = serve()
    ada.http.url = second.url
    ada.expect("world_snapshot", world="cave")
    assert ada.model.tile_of("ada") == (7, 0) and database.present() == {"ada": "cave"}


def test_portal_to_a_world_that_does_not_exist_is_only_a_tile(database, serve):
    ada = serve(field(5), [portal("broken", 2, world="atlantis")]).join("ada")
    assert ada.walk_to(4, 0)["movement_status"] == "reached"
    assert database.present() == {"ada": "main"}


def test_an_arrival_on_a_closed_or_held_tile_is_one_step_in_the_history(database, serve):
    database.import_grid(field(6), "main")
    database.import_grid("S.#...", "cave", bodies_block=True)
    server = serve()
    server.join("ada")
    server.join("troll", at=(1, 0), world="cave")
    database.execute("SELECT waystone.set_tiles('cave', 3, 0, 'solid', width => 2)")
    assert database.command("teleport('ada', 2, 0, 'cave')") == "reached"
    steps = """SELECT kind, previous_world_tile_x, world_tile_x, world_tile_y FROM waystone.steps
               WHERE world = 'cave' AND character_id = 'ada'"""
    assert database.rows(steps) == [("teleport", None, *database.tile_of("ada"))]


def test_a_command_left_in_the_old_world_does_not_let_a_client_in_ahead_of_its_arrival(database, serve):
    server = two_worlds(database, serve)
    ada = server.login("ada")
    database.execute(  # As a tick and a transaction that was open meanwhile leave it, before any server has heard.
        """SET LOCAL waystone.writer = on;
           SELECT waystone.transfer_characters(array_agg(character_no), '{cave}', '{"{}"}') FROM waystone.characters;
           INSERT INTO waystone.commands (world, character_no, kind, arguments)
           SELECT 'main', character_no, 'stop', '{}' FROM waystone.characters"""
    )
    ada.expect("world_snapshot", world="cave")
    wait_until(lambda: database.events("command_done"), "the command to follow")
    assert database.value(
        """SELECT s.committed_at <= e.committed_at FROM waystone.steps AS s, waystone.events AS e
           WHERE s.world = 'cave' AND e.type = 'present'"""
    )
