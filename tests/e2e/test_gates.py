"""Doors and areas that are closed to one character and open to another."""

from town import create, slow_down

YARD = {(x, y) for x in range(10, 13) for y in range(3)}


def test_a_locked_door_opens_for_the_holder_of_access_alone(town, database):
    ada, bob = town.join("ada", (2, 6)), town.join("bob", (2, 6))
    assert ada.model.locked_gates == {"vault_door"}
    assert ada.intend(7, 5)["movement_status"] == "blocked"
    database.command("grant_access('ada', 'vault_door')")
    ada.expect("gate_access", name="vault_door", allowed=True)
    assert ada.walk_to(7, 5)["movement_status"] == "reached"
    assert (4, 6) in ada.track()
    assert bob.intend(7, 5)["movement_status"] == "blocked"
    assert bob.walk_to(7, 6, nearest=True)["movement_status"] == "partial"
    assert bob.payloads("gate_access") == []


def test_access_outranks_the_lock_until_it_is_reset(town, database):
    create(database, "ada")
    for command, passes in [
        ("open_door('main', 'vault_door')", True),
        ("revoke_access('ada', 'vault_door')", False),
        ("reset_access('ada', 'vault_door')", True),
        ("lock_door('main', 'vault_door')", False),
        ("grant_access('ada', 'vault_door')", True),
        ("reset_access('ada', 'vault_door')", False),
    ]:
        database.command(command)
        database.command("teleport('ada', 3, 6)")
        assert database.value("SELECT waystone.is_open('main', 4, 6, 'ada')") == passes, command
        assert database.command("move('ada', 5, 6)") == ("reached" if passes else "blocked"), command


def test_locks_and_access_survive_a_crash(town, database):
    create(database, "ada")
    for command in ("open_door('main', 'vault_door')", "lock_door('main', 'yard')", "grant_access('ada', 'yard')"):
        database.command(command)
    town.kill()
    town.restart()
    ada = town.join("ada")
    assert (ada.model.locked_gates, ada.model.access) == ({"yard"}, {"yard": True})
    assert database.rows("SELECT world, name FROM waystone.gates WHERE locked AND world = 'main'") == [("main", "yard")]
    assert database.rows("SELECT * FROM waystone.character_access") == [("ada", "main", "yard", True)]


def test_a_lock_in_mid_walk_makes_a_detour(town, database):
    ada = town.join("ada")
    slow_down(database, ada)
    ada.intend(13, 0)
    ada.expect("movement_applied", movement_status="stepping")
    database.command("lock_door('main', 'yard')")
    ada.expect("gate_locked", name="yard", locked=True)
    assert ada.walk_end()["movement_status"] == "reached"
    assert not YARD & set(ada.track())


def test_a_lock_in_mid_walk_that_leaves_no_path_ends_it(town, database):
    database.command("open_door('main', 'vault_door')")
    ada = town.join("ada", (9, 0))
    slow_down(database, ada)
    ada.intend(7, 5)
    ada.expect("movement_applied", movement_status="stepping")
    database.command("revoke_access('ada', 'vault_door')")
    end = ada.walk_end()
    assert (end["movement_status"], end["reason"]) == ("blocked", "no_path")
    assert (4, 6) not in ada.track()


def test_whoever_stands_in_an_area_when_it_closes_can_walk_out(town, database):
    create(database, "ada", 11, 1)
    database.command("lock_door('main', 'yard')")
    assert database.command("move('ada', 8, 1)") == "reached"
    assert database.command("move('ada', 11, 1)") == "blocked"


def test_a_held_direction_stops_at_a_closed_door(town, database):
    ada, clock = town.join("ada", (2, 6)), town.join("clock")
    ada.send("movement_input", dx=1, dy=0)
    clock.walk_to(8, 0)
    assert database.tile_of("ada") == (3, 6)
    database.command("open_door('main', 'vault_door')")
    ada.poll_until(lambda: ada.model.tile_of("ada") == (9, 6))
