"""What `waystone import` stores from its flags, and which of them a world keeps for its next import."""

import pytest
from harness import field, waystone
from harness.program import as_flags
from tiled_maps import box, object_layer, properties, save, tile_layer, tiled_map, tileset


@pytest.fixture
def load(database, tmp_path):
    """load(**flags) imports a row of four tiles, and returns the summary and each tile's terrain."""
    chest = box(3, 0, name="chest", type="chest", properties=properties(loot="gold", secret_code=7, label="Old"))
    layers = tile_layer("collision", "1..."), tile_layer("rocks", ".1.."), tile_layer("pond", "..2.")
    tiles = tileset({}, {"properties": properties(ground="Deep Water")})
    path = save(tmp_path / "row.tmj", tiled_map(4, 1, *layers, object_layer("things", chest), tilesets=[tiles]))

    def run(world="main", status=0, **flags):
        settings = as_flags({"database": database.url, "world": world, **flags})
        told = waystone("import", path, *settings, status=status).stderr
        terrain = "SELECT string_agg(waystone.terrain_at(%s, x, 0), ',' ORDER BY x) FROM generate_series(0, 3) AS x"
        return told, database.value(terrain, world)

    return run


def test_solid_flags_are_kept_until_they_are_replaced_or_forgotten(load):
    assert load(solid_layer="rocks")[1] == "open,solid,open,open"
    told, tiles = load()
    assert tiles == "open,solid,open,open"
    assert 'kept from the last import: --solid-layer "rocks" (--forget solid drops that)\n' in told
    assert load("other")[1] == "solid,open,open,open"

    told, tiles = load(solid_property="ground=deep water")
    assert tiles == "open,open,solid,open" and 'dropped from the last import: --solid-layer "rocks"\n' in told
    assert load(forget="solid")[1] == "solid,open,open,open"
    told, tiles = load()
    assert tiles == "solid,open,open,open" and "last import" not in told


def test_each_kind_of_flag_is_kept_apart_from_the_others(load):
    load(ignore_layer="collision", terrain_layer="rocks=scree")
    assert load(solid_layer=["collision", "pond"])[1] == "open,scree,solid,open"
    assert load(forget=["ignore", "terrain"])[1] == "solid,open,solid,open"
    assert "--forget" in load(forget="walls", status=2)[0]


def test_import_that_fails_or_is_skipped_leaves_the_kept_flags_alone(load):
    load(solid_layer="rocks")
    load(solid_layer="pond", if_absent=True)
    assert "could not read map" in load(solid_property=list("abcdefghijklmnop"), status=1)[0]
    assert load()[1] == "open,solid,open,open"


def test_missing_terrain_is_solid_only_if_all_its_tiles_were(database, load):
    told, tiles = load(terrain_layer=["collision=cliff", "rocks=scree"], terrain_property="ground")
    assert tiles == "cliff,scree,Deep Water,open"
    assert 'terrain "cliff": 1 tile, solid, newly defined' in told
    defined = dict(database.rows("SELECT terrain, solid FROM waystone.terrains"))
    assert defined == {"open": False, "solid": True, "cliff": True, "scree": False, "Deep Water": False}


def test_defined_terrain_keeps_its_definition_and_never_opens_a_wall(database, load):
    database.migrate()
    database.execute(
        "SELECT waystone.define_terrain('deep_water', solid => true), waystone.define_terrain('mud', cost => 3)"
    )
    assert (
        load(terrain_layer=["collision=mud", "rocks=mud"], terrain_property="ground")[1] == "solid,mud,deep_water,open"
    )
    assert database.rows("SELECT x FROM generate_series(0, 3) AS x WHERE waystone.is_open('main', x, 0)") == [
        (1,),
        (3,),
    ]
    assert database.value("SELECT cost FROM waystone.terrains WHERE terrain = 'mud'") == 3


def test_private_property_stays_in_sql_and_reaches_no_client_even_after_another_import(database, load, serve):
    load(private_property=["loot", "secret_*"])
    load()
    stored = database.value("SELECT properties FROM waystone.objects WHERE name = 'chest'")
    assert stored == {"loot": "gold", "secret_code": 7, "label": "Old"}
    server = serve()
    routes = "/v1/worlds/main", "/v1/worlds/main/maps/row"
    seen = str([server.join("ada").messages, *(server.admin.get(route).ok() for route in routes)])
    assert "Old" in seen and "gold" not in seen and "secret_code" not in seen


def test_flags_set_the_worlds_columns_and_those_not_given_are_kept(database):
    def columns():
        return database.row(
            "SELECT private, sleeps, bodies_block, avoid_portals, chat, remove_after_seconds, exit_world, exit_tile_x "
            "FROM waystone.worlds WHERE world = 'cave'"
        )

    database.import_grid(field(5))
    leaving = {"exit_world": "main", "exit_tile_x": 2, "exit_tile_y": 0, "remove_after_seconds": 60}
    database.import_grid(field(3), "cave", private=True, sleeps=True, bodies_block=True, chat="off", **leaving)
    assert columns() == (True, True, True, False, "off", 60, "main", 2)
    database.import_grid(field(3), "cave", sleeps=False, avoid_portals=True, exit_world="", remove_after_seconds="")
    assert columns() == (True, False, True, True, "off", None, None, None)
