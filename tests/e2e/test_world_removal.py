"""Removing worlds, and what races with that."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from instances import create_world, exists, place_of, send_in
from town import call, create, events, outcome

from harness import field, placed, wait_until, waystone

EXIT = {"exit_world": "main", "exit_tile_x": 4, "exit_tile_y": 0}


def test_everyone_goes_to_the_exit_and_nothing_of_the_world_is_left_but_history(database, serve):
    server = serve(field(8))
    create_world(database, "cave", grid=["S" + "." * 900], **EXIT)
    ada = server.join("ada", world="cave").socket()
    create(database, "absent", world="cave")
    for text in (
        "spawn_npc('cave', 'bat', 2, 0)",
        "place_prop('cave', 'gem', 1, 0)",
        "set_timer('cave', 't', 999)",
        "set_tiles('cave', 900, 0, 'solid')",
        "define_stream('cave', 's', 10)",
    ):
        call(database, text)
    errand = call(database, "move('ada', 899, 0)")
    ada.expect("movement_applied", character_id="ada")
    assert database.command("remove_world('cave')") == "done"
    ada.expect("world_snapshot", world="main")
    assert outcome(database, errand) == "not_found" and database.present() == {"ada": "main"}
    wait_until(lambda: place_of(database, "absent") == place_of(database, "ada") == ("main", 4, 0), "the exit")

    tables = """SELECT attrelid::regclass::text FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
                WHERE attname = 'world' AND relkind = 'r' AND NOT relispartition
                    AND relnamespace = 'waystone'::regnamespace"""
    assert [
        table for table, in database.rows(tables) if database.rows(f"SELECT FROM {table} WHERE world = 'cave'")
    ] == []
    taken = database.rows("SELECT type FROM waystone.take_events('game') WHERE world = 'cave'")
    assert taken[0] == ("present",) and taken[-1] == ("world_removed",) and database.steps_of("ada")
    wait_until(lambda: database.value("SELECT count(*) FROM waystone.catalogs") == 1, "its catalog to go")
    assert server.metrics()["waystone_worlds_awake"] == 1
    with pytest.raises(psycopg.errors.NoDataFound):
        call(database, "send_to_world('cave', '{}')")


def test_an_action_whose_walk_a_removal_cuts_short_is_not_taken_for_done(database, serve):
    server = serve(field(8))
    create_world(database, "cave", grid=["S" + "." * 15], tick_ms=60_000, **EXIT)
    ada = server.join("ada", world="cave")
    dig = {"name": "dig", "target": {"world_tile_x": 15, "world_tile_y": 0}}
    with ada.socket() as socket:
        socket.send("action", 1, name="wave")
        socket.write("action", 2, **dig)
        socket.send("chat", text="This commits the walk.")
        wait_until(lambda: database.value("SELECT last_sequence FROM waystone.characters") == 2, "the walk")
        assert database.command("remove_world('cave')") == "done"
        assert socket.expect("world_snapshot", world="main")["last_sequence"] == 1
    assert ada.post("action", 2, **dig).status == 404
    assert ada.send("action", 1, name="wave")["type"] == "duplicate"
    assert [data["name"] for _, data in database.events("action")] == ["wave"]


def test_a_foreign_key_or_a_trigger_keeps_a_world_whole_and_played(database, serve):
    server = serve(field(8))
    create_world(database, "home", remove_after_seconds=999)
    database.execute("CREATE TABLE deeds (world text REFERENCES waystone.worlds); INSERT INTO deeds VALUES ('home')")
    ada = server.join("ada", world="home")
    assert database.command("remove_world('home')") == "referenced"
    assert database.value("SELECT remove_after_seconds FROM waystone.worlds WHERE world = 'home'") is None
    assert "foreign key" in waystone("remove", "--database", database.url, "--world", "home", status=1).stderr
    for body, reason in [("RAISE 'it is rented'", "it is rented"), ("RETURN NULL", "a trigger skipped the deletion")]:
        database.execute(
            f"""CREATE OR REPLACE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body}; END $$;
                CREATE OR REPLACE TRIGGER keep BEFORE DELETE ON waystone.worlds FOR EACH ROW EXECUTE FUNCTION keep()"""
        )
        assert database.command("remove_world('home')") == "refused"
        assert events(database, "command_done")[-1]["reason"] == reason
    ada.intend(2, 0)
    wait_until(lambda: place_of(database, "ada") == ("home", 2, 0), "her walk")


def test_a_world_is_removed_once_it_has_been_empty_for_its_time(database, serve):
    server = serve(field(8))
    create_world(database, "visited")
    ada = server.join("ada", world="visited")
    call(database, """configure_world('visited', '{"remove_after_seconds": 0.1}')""")
    create_world(database, "unvisited", remove_after_seconds=0.5)
    wait_until(lambda: not exists(database, "unvisited"), "the removal")
    assert exists(database, "visited") and not events(database, "world_empty")
    send_in(database, ada, "main")
    wait_until(lambda: not exists(database, "visited"), "the removal")
    assert len(events(database, "world_empty")) == 1 and len(events(database, "world_removed")) == 2


def test_a_removal_waits_for_an_open_transaction_and_the_world_plays_on(database, serve):
    server = serve(field(8))
    create_world(database, "cave")
    ada, bob = server.join("ada", world="cave"), server.join("bob")
    game = database.connect()
    teleport = call(game, "teleport('bob', 0, 0, 'cave')")
    removal = call(database, "remove_world('cave')")
    wait_until(lambda: database.value("SELECT first_tried_at FROM waystone.world_removals"), "a try")
    assert ada.walk_to(5, 0)["movement_status"] == "reached" and exists(database, "cave")
    game.commit()
    assert outcome(database, removal) == "done" and outcome(database, teleport) in ("reached", "not_found")
    wait_until(lambda: database.present() == {"ada": "main", "bob": "main"}, "both to be out")
    assert bob.snapshot()["world"] == "main"


def test_a_name_that_is_used_again_shows_nothing_of_the_old_world(database, serve):
    server = serve(field(8), [placed("door", "gate", 6, 0, locked=True)])
    create_world(database, "cave")
    ada = server.join("ada", world="cave")
    database.command("grant_access('ada', 'gate', 'cave')")
    call(database, "set_tiles('cave', 5, 0, 'solid')")
    then = database.value("SELECT now()")
    ada.walk_to(3, 0)
    old = ada.snapshot()
    database.command("remove_world('cave')")
    create_world(database, "cave")
    database.command("teleport('ada', 0, 0, 'cave')")
    changed, snapshot, *_ = ada.poll()
    new = snapshot["payload"]
    assert (changed["type"], snapshot["type"], new["world"]) == ("world_changed", "world_snapshot", "cave")
    assert new["tick"] > old["tick"] and new["catalog_version"] > old["catalog_version"]
    assert new["maps"][0]["map_revision"] > old["maps"][0]["map_revision"]
    assert not ada.model.tiles and not ada.model.access and ada.model.tile_of("ada") == (0, 0)
    assert database.rows("SELECT kind FROM waystone.steps_between('cave', '-infinity')") == [("teleport",)]
    assert not database.rows("SELECT FROM waystone.heat_map('cave')")
    assert not database.rows("SELECT FROM waystone.positions_at('cave', %s)", then)


def test_the_command_removes_an_imported_world_without_a_server_but_never_the_last(database, serve):
    database.import_grid(field(8))
    database.import_grid(field(8), "second")
    create_world(database, "copy")
    create(database, "ada")
    remove = ("remove", "--database", database.url, "--world")
    assert waystone(*remove, "main").stdout == 'world "main" is removed\n'
    assert "does not exist" in waystone(*remove, "main", status=1).stderr
    assert "last imported world" in waystone(*remove, "second", status=1).stderr
    server = serve(guests=True)
    assert server.join("ada").snapshot()["world"] == "second"
    assert server.join("bob", world="copy").walk_to(2, 0)["movement_status"] == "reached"
    assert server.http.get("/v1/worlds").ok() == {"worlds": []} and server.http.post("/v1/login", {}).status != 200


def test_an_imported_world_that_is_removed_leaves_the_list_and_the_server_ready(database, serve):
    database.import_grid(field(8))
    database.import_grid(field(8), "second")
    server = serve()
    ada = server.join("ada", world="second")
    waystone("remove", "--database", database.url, "--world", "second")
    ada.expect("world_snapshot", world="main")
    wait_until(lambda: len(server.admin.get("/v1/worlds").ok()["worlds"]) == 1, "the list")
    server.http.get("/readyz").ok()
    assert "WARNING" not in server.log.upper()


@pytest.mark.parametrize("crashes", [False, True], ids=["calm", "with a crash"])
def test_teleports_logins_and_portals_race_with_removal_and_reuse_and_nobody_is_lost_or_doubled(
    database, serve, crashes
):
    seed = random.randrange(1 << 30)
    print("seed", seed)
    database.import_grid("S..", objects=[placed("portal", "hole", 1, 0, world="cave")], tick_ms=5)
    server = serve(grace_seconds=600, messages_per_second=10_000)
    players = [server.join(name) for name in ("teleported", "walker", "relogged")]
    commands, stopping = [], threading.Event()

    def teleport(connection, chance):
        commands.append(call(connection, f"teleport('teleported', 0, 0, '{chance.choice(['cave', 'main'])}')"))

    def walk(connection, chance):
        commands.append(call(connection, "teleport('walker', 0, 0, 'main')"))
        stopping.wait(0.01)
        players[1].post("movement_intent", target_tile_x=1, target_tile_y=0)

    def log_in(connection, chance):
        answer = server.admin.post("/v1/login", {"character_id": f"new{chance.random()}", "world": "cave"})
        assert answer.status in (200, 404, 503), answer.body
        players[2] = server.login("relogged")
        commands.append(call(connection, "teleport('relogged', 0, 0, 'cave')"))
        players[2].http.get("/v1/messages", wait=0)

    def repeat(step, number):
        connection, chance = database.connect(autocommit=True), random.Random(seed + number)
        while not stopping.wait(chance.random() * 0.02):
            try:
                step(connection, chance)
            except psycopg.errors.NoDataFound:
                pass
            except OSError:
                assert crashes

    with ThreadPoolExecutor() as pool:
        racers = [pool.submit(repeat, step, number) for number, step in enumerate((teleport, walk, log_in))]
        try:
            chance = random.Random(seed)
            for turn in range(12):
                create_world(database, "cave", grid=["S.."], tick_ms=5)
                stopping.wait(chance.random() * 0.08)
                commands.append(call(database, "remove_world('cave')"))
                if crashes and turn == 6:
                    server.kill()
                    server.restart()
                wait_until(lambda: not exists(database, "cave"), "the removal")
        finally:
            stopping.set()
    for racer in racers:
        racer.result()

    wait_until(lambda: not database.rows("SELECT FROM waystone.commands"), "every command to end")
    assert sorted(done["command_id"] for done in events(database, "command_done")) == sorted(commands)
    assert database.rows("SELECT DISTINCT world FROM waystone.characters") == [("main",)]
    players[2] = server.login("relogged")
    for player in players:
        player.poll()
    assert {"teleported", "walker", "relogged"} <= database.present().keys()
    shown = [one["character_id"] for shown_map in players[0].snapshot()["maps"] for one in shown_map["characters"]]
    assert sorted(shown) == sorted(database.present())
    for player in players:
        comings = database.rows(
            "SELECT type FROM waystone.events WHERE character_id = %s AND type IN ('present', 'left') "
            "ORDER BY event_id",
            player.character_id,
        )
        assert comings == [("present",), ("left",)] * (len(comings) // 2) + [("present",)]
    assert len(events(database, "world_removed")) == 12
