"""Terrain, private properties and NPCs' optional settings, as `waystone map` reads them."""

from xml.etree import ElementTree

import pytest
from harness import waystone
from ldtk_projects import entities, entity, int_grid, layer, level, project
from tiled_maps import (
    box,
    grid,
    object_layer,
    objects,
    properties,
    refusal,
    save,
    summary,
    tile_layer,
    tiled_map,
    tileset,
    world,
)

BY_PROPERTY = ("--terrain-property", "ground")


def having(**values):
    return {"properties": properties(**values)}


# Their gids are 1 to 5.
TILES = [tileset(having(ground="mud"), having(ground="water"), {}, having(ground="open"), having(ground="solid"))]


def terrain(path, *flags):
    """The grid, with the first letter of each terrain: a capital where the tile is solid."""
    rows, described = [list(row) for row in grid(path, *flags).split()], world(path, *flags)
    for name, runs in described.get("terrain", {}).items():
        for x, y, length in runs:
            row = rows[y - described["y"]]
            for column in range(x - described["x"], x - described["x"] + length):
                row[column] = name[0].upper() if row[column] == "#" else name[0].lower()
    return " ".join(map("".join, rows))


@pytest.fixture(params=["tmj", "tmx"])
def draw(request, tmp_path):
    def write(*arguments, name="a", tilesets=TILES, **fields):
        return save(tmp_path / f"{name}.{request.param}", tiled_map(*arguments, tilesets=tilesets, **fields))

    return write


def test_topmost_tile_that_has_the_property_gives_the_terrain(draw):
    path = draw(6, 1, tile_layer("low", "111113"), tile_layer("high", ".2345."))
    assert terrain(path, *BY_PROPERTY) == "mwm.#."
    assert "terrain" not in world(path)


def test_layers_and_groups_give_terrain_where_they_have_tiles_and_a_tiles_own_wins(draw):
    group = {"type": "group", "name": "Beach", "layers": [tile_layer("dunes", "..32.")]}
    path = draw(5, 1, tile_layer("low", "333..", **having(ground="grass")), tile_layer("Ice", ".3..."), group)
    assert terrain(path, *BY_PROPERTY, "--terrain-layer", "beach=sand", "--terrain-layer", "ice") == "gisw."
    assert terrain(path, *BY_PROPERTY, "--ignore-layer", "low") == "...w."


def test_shapes_tile_objects_and_large_tiles_give_terrain_where_they_are_drawn(draw):
    large = tileset(having(ground="forest"), firstgid=9, tilewidth=32, tileheight=32)
    things = box(2, 0, 2, 1, **having(ground="sand")), box(4, 2, gid=2), box(3, 1, type="npc", **having(ground="x"))
    layers = tile_layer("trees", "..... 9...."), object_layer("things", *things), object_layer("pits", box(2, 1))
    path = draw(5, 2, *layers, tilesets=[*TILES, large])
    assert terrain(path, *BY_PROPERTY, "--terrain-layer", "pits=lava") == "ffss. ffl.w"


def test_switch_that_is_on_names_the_terrain_itself(draw):
    path = draw(3, 1, tile_layer("sea", "12."), tilesets=[tileset(having(surfable=True), having(surfable=False))])
    assert terrain(path, "--terrain-property", "surfable") == "s.."


def test_terrain_is_solid_only_if_the_rules_made_all_its_tiles_solid(draw):
    path = draw(5, 1, tile_layer("low", "1122."), tile_layer("collision", ".333."))
    assert terrain(path, *BY_PROPERTY) == "m#WW."
    told = summary(path, *BY_PROPERTY)
    assert 'terrain "mud": 1 tile, not solid\nterrain "mud" loses 1 tile that the rules made solid' in told
    assert 'terrain "water": 2 tiles, solid\n' in told


def test_later_map_of_a_world_covers_the_terrain_of_an_earlier(draw, tmp_path):
    first, plain, last = (draw(2, 1, tile_layer("low", row), name=row) for row in ("11", "33", ".2"))
    maps = [{"fileName": path.name, "x": x * 16} for path, x in ((first, -2), (plain, -1), (last, 2))]
    assert terrain(save(tmp_path / "all.world", {"maps": maps}), *BY_PROPERTY) == "m..#.w"


def test_flag_that_names_nothing_gets_a_warning(draw):
    flags = "--terrain-property=a", "--terrain-layer=b=mud", "--terrain-value=c", "--private-property=d*"
    told = summary(draw(1, 1), *flags)
    for flag, value in (flag.split("=", 1) for flag in flags):
        assert f'warning: {flag} "{value}" names no ' in told


def test_terrains_have_a_limit(draw):
    def many(count):
        tiles = tileset(*(having(ground=f"t{number}") for number in range(count)))
        return draw(count, 1, tile_layer("low", "." * count, data=list(range(1, count + 1))), tilesets=[tiles])

    assert world(many(255), *BY_PROPERTY)["terrain"]["t254"] == [[254, 0, 1]]
    assert "over 255 terrains" in refusal(many(256), *BY_PROPERTY)


@pytest.mark.parametrize(
    "flags, expected",
    [
        (["--terrain-layer", "Ground"], ".mwWg"),
        (["--terrain-layer", "Ground=ice"], ".ii#i"),
        (["--terrain-value", "water", "--terrain-value", "4=sand"], "..w#s"),
        (["--terrain-value", "wall=rock", "--terrain-layer", "Paths=dirt"], "d..R."),
        (["--terrain-property", "ground"], "...#l"),
    ],
)
def test_ldtk_values_layers_and_entities_give_terrain(tmp_path, flags, expected):
    layers = (
        entities(entity("Pit", 4, 0, ground="lava")),
        layer("Tiles", "Paths", gridTiles=[{"px": [0, 0], "src": [0, 0]}]),
        int_grid("Ground", ".1234", ("mud", "water", "wall", "")),
    )
    path = save(tmp_path / "game.ldtk", project(level("one", 5, 1, *layers)))
    assert terrain(path, *flags) == expected


def test_picture_shows_each_terrain_and_names_it_in_the_legend(draw):
    path = draw(4, 1, tile_layer("low", "1122"), tile_layer("odd", "...3"))
    picture = waystone("map", path, "--svg", *BY_PROPERTY, "--terrain-layer", "odd=<&>").stdout
    root = ElementTree.fromstring(picture)
    groups = root.findall(".//{*}g[@class='terrain']")
    drawn = {group.find("{*}title").text: group.find("{*}path").get("d") for group in groups}
    assert drawn == {"mud": "M0 0h2v1H0z", "water": "M2 0h1v1H2z", "<&>": "M3 0h1v1H3z"}
    assert len({group.get("fill") for group in groups}) == 3
    assert [text.text for text in root.findall(".//{*}g[@id='legend']/{*}text")][-3:] == list(drawn)


def test_summary_lists_the_properties_that_are_private(draw):
    chest = box(0, 0, name="chest", **having(Loot_Table="a", secret_1=1, Secret_2=2, secretary=3, label=4))
    told = summary(
        draw(1, 1, object_layer("things", chest)), "--private-property=loottable", "--private-property=secret_*"
    )
    assert 'private properties: "Loot_Table", "secret_1", "Secret_2"\n' in told


def npc(draw, **values):
    return draw(3, 3, object_layer("things", box(1, 1, type="npc", name="orc", **having(**values))))


def test_npc_has_only_the_optional_settings_that_it_is_given_with_their_prefix(draw):
    plain = objects(npc(draw, speed=3, reach=2, metadata="{}", notices=True, npc_repeat_ms=0))["orc"]["settings"]
    given = {"movement": "boat", "speed": 1.5, "reach": 4, "needs_sight": True, "repeat_ms": 800, "notices": False}
    given |= {"durable": True, "behavior": "flee", "sight_range": 9, "leash_range": 11}
    assert not plain.keys() & {"metadata", "movement", "speed", "reach", "notices", "repeat_ms"}
    path = npc(draw, npc_metadata='{"hp": 7}', behavior="wander", **{f"npc_{name}": given[name] for name in given})
    assert objects(path)["orc"]["settings"] == plain | given | {"metadata": {"hp": 7}}


@pytest.mark.parametrize(
    "name, value, wanted",
    [
        ("speed", 9, "a number from 0.1 to 8"),
        ("reach", 1.5, "a whole number from 1 to 64"),
        ("durable", "perhaps", "true or false"),
        ("metadata", "[1]", "a JSON object of at most 2000 bytes"),
        ("metadata", '{"a": "%s"}' % ("x" * 2000), "a JSON object of at most 2000 bytes"),
    ],
    ids=lambda value: str(value)[:10],
)
def test_npc_setting_that_will_not_do_is_named_and_left_out(draw, name, value, wanted):
    path = npc(draw, **{f"npc_{name}": value})
    assert name not in objects(path)["orc"]["settings"]
    assert f'npc "orc": npc_{name} must be {wanted}' in summary(path)
