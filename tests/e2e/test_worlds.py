"""Creating worlds, who may see them, and their sleep."""

import json
import os
import re

import psycopg
import pytest
from instances import create_world, exists, fill_worlds, place_of, send_in, wait_asleep
from town import call, create, event, outcome

from harness import ROOT, field, placed, wait_until

CRYPT = [
    placed("door", "gate", 6, 0, locked=False),
    placed("npc", "bat", 3, 1),
    placed("portal", "stairs", 1, 1, world="main", tile_x=8, tile_y=1),
]


def row_count(database):
    tables = (
        """SELECT oid::regclass::text FROM pg_class WHERE relnamespace = 'waystone'::regnamespace AND relkind = 'r'"""
    )
    return sum(database.value(f"SELECT count(*) FROM {table}") for table, in database.rows(tables))


def test_the_guides_dungeon_and_house_work_as_written_and_survive_a_crash(database, serve):
    database.import_grid(field(8), "town")
    database.import_grid(field(8), "crypt")
    server = serve()
    ada, bob = server.join("ada"), server.join("bob")
    for block in re.findall(r"```sql\n(.*?)```", (ROOT / "docs" / "worlds.md").read_text(), re.S):
        database.execute(block)
    with pytest.raises(psycopg.Error, match="The crypt is locked"):
        database.execute("SELECT enter_crypt('{ada,bob}')")
    database.execute("INSERT INTO keys VALUES ('ada')")
    dungeon = database.value("SELECT enter_crypt('{ada,bob}')")
    for player in (ada, bob):
        player.expect("world_snapshot", world=dungeon)
        player.poll_until(lambda model=player.model: "lich" in model.npcs and len(model.characters) == 2, "the party")
    ada.walk_to(0, 0)
    server.kill()
    server.restart()
    assert ada.snapshot()["world"] == dungeon and place_of(database, "ada") == (dungeon, 0, 0)

    assert database.command("remove_world(%s)", dungeon) == "done"
    for _ in range(2):
        ada.expect("world_snapshot", world="town")
        database.execute("SELECT go_home('ada')")
        ada.expect("world_snapshot", world="house-ada")
        assert list(ada.model.props) == ["bed"] and ada.model.tile_of("ada") == (3, 2)
        database.command("teleport('ada', 0, 0, 'town')")
    assert place_of(database, "bob") == ("town", 2, 0)


def test_a_world_is_made_or_not_with_the_callers_transaction(database):
    database.import_grid(field(4))
    game = database.connect()
    assert call(game, "create_world('copy', 'main')") and not call(game, "create_world('copy', 'main')")
    call(game, "create_character('ada', 'copy')")
    assert not exists(database, "copy")
    game.rollback()
    assert call(database, "create_world('copy', 'main')") and not call(database, "create_world('main', 'copy')")
    settings = "SELECT template, private, sleeps, guests, tick_ms FROM waystone.worlds WHERE world = 'copy'"
    assert database.row(settings) == ("main", True, True, False, 20)


def test_a_copy_costs_two_rows_and_one_for_each_npc_whatever_its_size(database):
    database.import_grid(field(256, 256), objects=CRYPT)
    before = row_count(database)
    create_world(database, "copy")
    assert row_count(database) == before + 3
    counts = "SELECT (SELECT count(*) FROM waystone.{} WHERE world = 'copy'), count(*) FROM waystone.{}"
    assert database.row(counts.format("world_maps", "maps")) == (64, 64)
    assert database.row(counts.format("world_objects", "objects")) == (4, 4)


def test_a_copy_is_its_template_as_imported_and_keeps_that(database, serve):
    server = serve(field(10, 2), CRYPT)
    for command in ("lock_door('main', 'gate')", "remove_npc('main', 'bat')"):
        database.command(command)
    call(database, "set_tiles('main', 2, 0, 'solid')")
    create_world(database, "copy")
    database.import_grid(field(3))
    ada = server.join("ada", world="copy")
    assert list(ada.model.npcs) == ["bat"] and not ada.model.tiles
    assert database.rows("SELECT world, locked FROM waystone.gates") == [("copy", False)]
    ada.intend(1, 1)
    assert event(database, "portal_used", "ada") and place_of(database, "ada") == ("copy", 8, 1)


def test_a_grid_has_its_walls_terrain_and_spawn(database, serve):
    server = serve(field(3))
    call(database, "define_terrain('mud', cost => 2, symbol => '~')")
    create_world(database, "cave", grid=["#.~#\r", "", " #..# "])
    ada = server.join("ada", world="cave")
    assert ada.model.tile_of("ada") == (1, 0)
    shown = ada.http.get("/v1/worlds/cave/maps/grid").ok()
    assert shown["solid"] == ["#..#", "#..#"]
    assert shown["terrain"] == {"names": ["mud"], "rows": [[0, 0, 1, 0], [0, 0, 0, 0]]}
    assert ada.walk_to(2, 1)["movement_status"] == "reached"


def test_bad_grids_settings_and_names_get_errors_that_name_the_cause(database):
    database.import_grid(field(3))
    for arguments, cause in [
        ("'w'", "either template or grid"),
        ("'w', 'main', '{.}'", "either template or grid"),
        ("'w', 'nowhere'", '"nowhere" does not exist'),
        ("'', 'main'", "world must be"),
        ("repeat('w', 201), 'main'", "200 bytes"),
        ("E'a\\nb', 'main'", "no control character"),
        ("'w', grid => '{}'", "no tiles"),
        ("'w', grid => '{..,.}'", "row 2 of grid has 1 tiles, expected 2"),
        ("'w', grid => '{..,.x}'", 'row 2, column 2 of grid: "x"'),
        ("'w', grid => '{..,NULL}'", "row 2 of grid"),
        ("'w', grid => '{##}'", "nowhere to stand"),
        ("'w', grid => ARRAY[repeat('.', 1025)]", "at most 1024 tiles a side"),
        ("""'w', 'main', settings => '{"colour": 1}'""", 'no setting "colour"'),
        ("""'w', 'main', settings => '{"tick_ms": 1}'""", "tick_ms must be between 5"),
        ("""'w', 'main', settings => '{"private": "yes"}'""", "private must be"),
        ("""'w', 'main', settings => '{"exit_tile_x": 1}'""", "both exit_tile_x and exit_tile_y"),
        ("""'w', 'main', settings => '{"exit_world": "w"}'""", "another world"),
        ("'w', 'main', settings => '[]'", "settings must be"),
    ]:
        with pytest.raises(psycopg.Error, match=re.escape(cause)):
            call(database, f"create_world({arguments})")
    database.execute("CREATE OR REPLACE FUNCTION waystone.most_worlds() RETURNS integer RETURN 2")
    create_world(database, "second")
    with pytest.raises(psycopg.Error, match="worlds.*2|2.*worlds"):
        create_world(database, "third")


def test_a_private_world_is_shown_only_to_the_key_and_those_in_it(database, serve):
    server = serve(field(3))
    ada, bob, absent = server.join("ada"), server.join("bob"), server.login("cy")
    server.admin.post("/v1/admin/create_world", {"world": "home", "template": "main"}).ok()
    send_in(database, ada, "home")
    for path in ("/v1/worlds/home", "/v1/worlds/home/maps/main"):
        assert ada.http.get(path).ok() == server.admin.get(path).ok()
        for stranger in (bob, absent):
            assert "private" in stranger.http.get(path).error(403, "forbidden")
    bob.http.get("/v1/worlds/home/assets/art.json").error(403)
    ada.http.get("/v1/worlds/home/assets/art.json").error(404)
    call(database, """configure_world('home', '{"private": false, "tick_ms": 30}')""")
    assert bob.http.get("/v1/worlds/home").ok()["tick_ms"] == 30
    ada.expect("world_snapshot", world="home", tick_ms=30)


def test_a_client_that_has_the_templates_maps_need_not_fetch_a_copys(database, serve):
    admin = serve(field(3)).admin
    create_world(database, "copy")
    create_world(database, "other", grid=["S.."])
    template, copy, other = (admin.get(f"/v1/worlds/{world}").ok()["catalog_id"] for world in ("main", "copy", "other"))
    assert template == copy != other
    known = {"If-None-Match": admin.get("/v1/worlds/main/maps/main").headers["ETag"]}
    assert admin.request("GET", "/v1/worlds/copy/maps/main", headers=known).status == 304


def test_a_description_has_terrains_and_movements_once_they_are_defined(database, serve):
    admin = serve(field(3)).admin
    plain = admin.get("/v1/worlds/main")
    assert not {"terrains", "movements"} & plain.json.keys()
    call(database, "define_terrain('water', solid => true)")
    call(database, """define_movement('boat', '{"water": 1}')""")
    later = admin.request("GET", "/v1/worlds/main", headers={"If-None-Match": plain.headers["ETag"]}).ok()
    assert [terrain["terrain"] for terrain in later["terrains"]] == ["water"]
    assert later["movements"] == [{"movement": "boat", "costs": {"water": 1}, "blocks": True}]


def test_created_worlds_are_listed_only_by_the_page_and_to_those_who_may_enter(database, serve):
    server = serve(field(3), guests=True)
    for name in ("b2", "b1", "b%", "a", "z"):
        create_world(database, name, guests=name == "b2", sleeps=False)

    def names(http, **query):
        return [listed["world"] for listed in http.get("/v1/worlds", **query).ok()["worlds"]]

    assert names(server.admin) == names(server.http) == ["main"]
    assert names(server.admin, limit=2) == ["a", "b%"]
    assert names(server.admin, after="b%", limit=3) == ["b1", "b2", "main"]
    assert names(server.admin, prefix="b", after="b%") == ["b1", "b2"] and names(server.admin, prefix="b%") == ["b%"]
    assert names(server.http, prefix="") == ["b2", "main"]
    assert "1 to 1000" in server.admin.get("/v1/worlds", limit=1001).error(400)
    assert [server.http.post("/v1/login", body).ok()["world"] for body in ({}, {"world": "b2"})] == ["main", "b2"]
    assert server.http.post("/v1/login", {"world": "b1"}).status != 200


def test_empty_worlds_sleep_and_a_request_an_arrival_a_command_or_a_timer_wakes_one(database, serve):
    server = serve(field(10, 2), CRYPT, grace_seconds=0.2)
    worlds = ["polled", "entered", "commanded", "timed", "streamed"]
    for world in worlds:
        create_world(database, world)
        call(database, f"""steer_npc('{world}', 'bat', settings => '{{"behavior": "wander", "idle_chance": 0}}')""")
    database.import_grid(field(3), "imported")
    call(database, """configure_world('imported', '{"sleeps": true}')""")
    ada, cy = server.join("ada", world="polled"), server.login("cy", world="imported")
    wait_until(lambda: database.events("world_empty"), "her grace time to end")
    for world in [*worlds, "imported"]:
        wait_asleep(database, world)
    saved = (
        "SELECT bool_and(saved_tick = tick) FROM waystone.npcs JOIN waystone.world_clocks USING (world) WHERE NOT awake"
    )
    assert database.value(saved)
    wait_until(lambda: server.metrics()["waystone_worlds_awake"] == 1, "their memory to go")
    server.http.get("/readyz").ok()
    assert "asleep" in server.http.get("/readyz", world="polled").error(503)

    assert ada.snapshot()["world"] == "polled" and cy.snapshot()["world"] == "imported"
    send_in(database, server.join("bob"), "entered")
    assert database.command("lock_door('commanded', 'gate')") == "done"
    call(database, "set_timer('timed', 'bell', 0.05)")
    event(database, "timer", timer_id="bell")
    call(database, "define_stream('streamed', 's', 10)")
    server.admin.request("PUT", "/v1/worlds/streamed/streams/s/state", json.dumps({"a": 1}).encode()).ok()
    assert "polled" not in server.log


def test_a_server_that_was_given_a_template_serves_its_copies_and_no_other(database, serve):
    database.import_grid(field(3), "crypt")
    first, second = serve(field(3), world="main"), serve(world="crypt")
    create_world(database, "copy", "crypt")
    ada = first.login("ada", world="copy")
    assert ada.http.get("/v1/messages").json["error"]["url"] == second.url
    ada.http.url = second.url
    assert ada.snapshot()["world"] == "copy"
    assert first.admin.post("/v1/login", {"character_id": "ada"}).ok()["url"] == second.url


def test_500_worlds_run_on_at_most_32_threads_and_share_one_label(database, serve):
    database.import_grid(field(40), tick_ms=600)
    fill_worlds(database, 500)
    server = serve(grace_seconds=600)
    wait_until(lambda: server.metrics().get('waystone_characters_present{world=""}') == 500, "all to tick")
    assert len(os.listdir(f"/proc/{server.pid}/task")) <= 32
    assert len(server.metrics()) < 200 and len(server.log.splitlines()) < 20


def test_servers_share_worlds_as_they_wake_and_take_over_those_of_one_that_dies(database, serve):
    first, second = serve(field(40), grace_seconds=600), serve(grace_seconds=600)
    fill_worlds(database, 60, tick_ms=200)
    owners = "SELECT url, count(*) FROM waystone.world_owners WHERE world <> 'main' GROUP BY url"
    wait_until(lambda: sum(count for _, count in database.rows(owners)) == 60, "all to wake")
    assert dict(database.rows(owners)).keys() == {first.url, second.url}
    first.kill()
    wait_until(lambda: database.rows(owners) == [(second.url, 60)], "the takeover")
    assert len(database.present()) == 60
    assert outcome(database, call(database, "move('w1', 1, 0)")) == "reached"


def test_a_change_of_settings_does_not_bring_back_a_removed_npc_and_an_import_does(database, serve):
    ada = serve(field(10, 2), CRYPT).join("ada")
    database.command("remove_npc('main', 'bat')")
    database.execute("UPDATE waystone.worlds SET tick_ms = 30")
    ada.expect("world_snapshot", tick_ms=30)
    assert not ada.model.npcs and not database.rows("SELECT FROM waystone.npcs")
    database.import_grid(field(10, 2), objects=CRYPT)
    ada.poll_until(lambda: "bat" in ada.model.npcs, "the import's NPC")


def test_a_worlds_rows_cannot_be_changed_behind_the_servers_back(database):
    database.import_grid(field(10, 2), objects=CRYPT)
    create(database, "ada")
    for statement, hint in [
        ("UPDATE waystone.objects SET world_tile_x = 1", "waystone import"),
        ("UPDATE waystone.maps SET width = 1", "waystone import"),
        ("DELETE FROM waystone.objects", "waystone import"),
        ("DELETE FROM waystone.worlds", "remove_world"),
    ]:
        with pytest.raises(psycopg.errors.InsufficientPrivilege) as error:
            database.execute(statement)
        assert hint in error.value.diag.message_hint
