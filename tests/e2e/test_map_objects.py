"""Spawns, NPCs, portals, doors and areas, as `waystone map --json` shows them."""

import pytest
from harness import SHARED_MAPS
from tiled_maps import (
    box,
    object_layer,
    objects,
    points,
    properties,
    save,
    summary,
    tile_layer,
    tiled_map,
    tileset,
    tmx,
    world,
)

WALLS = tile_layer("collision", "111..... 111..... 111....." + " ........" * 5)


@pytest.fixture
def place(tmp_path):
    def write(*things, layer="things", **fields):
        return save(tmp_path / "town.tmj", tiled_map(8, 8, WALLS, object_layer(layer, *things), **fields))

    return write


def thing(kind, name, x=4, y=4, width=1, height=1, **values):
    return box(x, y, width, height, type=kind, name=name, properties=properties(**values))


def rect(item):
    return item["x"], item["y"], item["width"], item["height"]


@pytest.mark.parametrize(
    "fields, layer, kind",
    [
        ({"type": "NpcSpawn"}, "NPC Spawns", "npc"),
        ({"class": "EnemySpawn"}, "things", "npc"),
        ({"type": "Goblin"}, "Enemy Spawns", "npc"),
        ({"type": "spawn", "properties": properties(monster_id=3)}, "things", "npc"),
        ({"type": "PLAYER_START"}, "things", "spawn"),
        ({"name": "Spawn Point"}, "things", "spawn"),
        ({"type": "SafeZone"}, "things", "area"),
        ({"name": "kitchen"}, "things", "area"),
        ({}, "Doors", "door"),
        ({"type": "door", "properties": properties(target="x")}, "things", "portal"),
        ({"type": "warp"}, "things", "other"),
        ({"type": "lever", "properties": properties(target="x")}, "things", "other"),
        ({"type": "Outdoor"}, "things", "other"),
    ],
)
def test_kind_comes_from_the_type_the_name_or_the_layer(place, fields, layer, kind):
    assert [item["kind"] for item in objects(place(box(4, 4, **fields), layer=layer)).values()] == [kind]


def test_names_are_unique_and_survive_reordering_and_additions(place):
    things = [thing("npc", "cat", x) | {"id": x} for x in (3, 4)] + [thing("area", "", 5) | {"id": 5}]
    before = {name: item["x"] for name, item in objects(place(*things)).items()}
    after = {
        name: item["x"] for name, item in objects(place(thing("npc", "cat", 6) | {"id": 6}, *things[::-1])).items()
    }
    assert before == {"cat": 3, "npc_4": 4, "area_5": 5}
    assert after == before | {"npc_6": 6}


def test_names_are_short_printable_and_still_distinct(place):
    names = [" a\tb\n", "é" * 150, "é" * 151, "area_3"]
    found = objects(place(*(thing("area", name) for name in names)))
    assert list(found) == ["a b", "é" * 100, "area_3_2", "area_3"]


def test_xml_properties_keep_their_types(tmp_path):
    body = """<objectgroup><object name="chest" type="chest"><properties>
        <property name="gold" type="int" value="25"/><property name="weight" type="float" value="0.1"/>
        <property name="open" type="bool" value="false"/><property name="code" value="007"/>
        <property name="note">two\nlines &amp; more</property>
        <property name="trap" type="class"><properties><property name="hurt" type="int" value="2"/></properties>
        </property></properties></object></objectgroup>"""
    expected = {
        "gold": 25,
        "weight": 0.1,
        "open": False,
        "code": "007",
        "note": "two\nlines & more",
        "trap": {"hurt": 2},
    }
    assert objects(save(tmp_path / "a.tmx", tmx(2, 2, body)))["chest"]["properties"] == expected


def test_object_overrides_its_template_which_overrides_its_tile(tmp_path, place):
    tile = {"class": "npc", "properties": properties(a="tile", b="tile", c="tile")}
    save(tmp_path / "kit/people.tsj", tileset({}, tile, tileheight=32))
    template = {"gid": 8, "name": "cat", "properties": properties(b="template", c="template")}
    save(tmp_path / "kit/cat.tj", {"object": template, "tileset": {"firstgid": 7, "source": "people.tsj"}})
    cat = objects(place({"template": "kit/cat.tj", "x": 64, "y": 80, "properties": properties(c="own")}))["cat"]
    assert (cat["kind"], rect(cat)) == ("npc", (4, 4, 1, 1))
    assert cat["properties"] == {"a": "tile", "b": "template", "c": "own"}


def test_npc_spawn_is_taken_as_it_is(place):
    values = {"facing": "Left", "movement_behavior": "random_wander", "wander_radius": 2, "idle_chance": "0.25"}
    assert objects(place(thing("NpcSpawn", "Ada", npc_definition_id="smith", **values)))["Ada"]["settings"] == {
        "definition_id": "smith",
        "display_name": "Ada",
        "facing": "west",
        "behavior": "wander",
        "wander_radius": 2,
        "idle_chance": 0.25,
        "sight_range": 6,
        "leash_range": 12,
        "patrol": [],
    }


@pytest.mark.parametrize(
    "values, key, used, warning",
    [
        ({"behavior": "dance"}, "behavior", "static", 'behavior is "dance"'),
        ({"facing": True}, "facing", "south", "facing is true, not south"),
        ({"behavior": "patrol"}, "behavior", "static", "no route to patrol"),
        ({"sight_range": 500}, "sight_range", 64, "must be a number from 0 to 64"),
        ({"idle_chance": "often"}, "idle_chance", 0.5, "must be a number from 0 to 1"),
    ],
)
def test_unusable_npc_setting_warns_and_falls_back(place, values, key, used, warning):
    path = place(thing("npc", "Ada", **values))
    assert objects(path)["Ada"]["settings"][key] == used
    assert warning in summary(path)


def test_npc_in_a_wall_moves_to_the_closest_open_tile(place):
    path = place(thing("npc", "Ada", 2, 0))
    assert rect(objects(path)["Ada"]) == (3, 0, 1, 1)
    assert "is moved to 3,0" in summary(path)


CORNERS = points((0, 0), (3, 0), (3, 2))
RING = [[4, 4], [7, 4], [7, 6]]


@pytest.mark.parametrize(
    "things, expected",
    [
        ([thing("npc", "Ada") | {"polyline": CORNERS}], RING + [[7, 4]]),
        ([thing("npc", "Ada") | {"polyline": CORNERS + CORNERS[:1]}], RING),
        ([thing("npc", "Ada", path=2), box(4, 4, polygon=CORNERS)], RING),
        ([thing("npc", "Ada", patrol="Round"), box(4, 4, name="round", polygon=CORNERS)], RING),
        ([thing("npc", "Ada"), box(4, 4, name="Ada patrol", polygon=CORNERS)], RING),
        ([thing("npc", "Ada"), *(thing("WAYPOINT", f"Ada {n + 1}", *RING[n]) for n in (2, 0, 1))], RING),
    ],
)
def test_patrol_follows_its_route(place, things, expected):
    settings = objects(place(*things))["Ada"]["settings"]
    assert (settings["behavior"], settings["patrol"]) == ("patrol", expected)


def test_long_route_is_cut_to_the_limit_with_a_warning(place):
    path = place(thing("npc", "Ada") | {"polyline": points(*((n % 2, 0) for n in range(400)))})
    assert len(objects(path)["Ada"]["settings"]["patrol"]) == 256
    assert "only the first 129 of its route's 400 points" in summary(path)


@pytest.mark.parametrize(
    "values, expected",
    [
        ({"target": "WELL"}, {"target": "well"}),
        ({"target": 2}, {"target": "well"}),
        ({"target": 0, "tile_x": 5, "tile_y": 6}, {"tile_x": 5, "tile_y": 6}),
        ({"dest_map": "town", "dest_x": 5, "dest_y": 6}, {"tile_x": 5, "tile_y": 6}),
        ({"DEST_X": "88", "DEST_Y": "104"}, {"tile_x": 5, "tile_y": 6}),
        ({"world": "inn"}, {"world": "inn"}),
        ({"dest_map": "../maps/inn.tmx", "dest_name": "porch"}, {"world": "inn", "target": "porch"}),
        ({"exitUrl": "inn.tmj#porch"}, {"world": "inn", "target": "porch"}),
        ({"dest_map": "inn", "dest_pixel_x": 40, "dest_pixel_y": 0}, {"world": "inn", "tile_x": 2, "tile_y": 0}),
        ({"act1": "transition_teleport inn.tmx,4,6,0.3"}, {"world": "inn", "tile_x": 4, "tile_y": 6}),
        ({}, {}),
    ],
)
def test_portal_reads_the_conventions_in_use(place, values, expected):
    assert objects(place(thing("portal", "way", **values), thing("", "well", 7, 7)))["way"]["settings"] == expected


def test_portal_between_maps_of_a_world_stays_in_that_world(tmp_path):
    ways = [
        thing("warp", "by name", dest_map="east/main", dest_name="gate"),
        thing("warp", "by tile", dest_map="east/main.tmj", dest_tile_x=1, dest_tile_y=2),
    ]
    save(tmp_path / "west/main.tmj", tiled_map(8, 8, object_layer("things", thing("area", "gate"), *ways)))
    save(tmp_path / "east/main.tmj", tiled_map(8, 8, object_layer("things", thing("area", "gate"))))
    maps = [{"fileName": "west/main.tmj"}, {"fileName": "east/main.tmj", "x": 128}]
    found = objects(save(tmp_path / "all.world", {"maps": maps}))
    assert rect(found[found["by name"]["settings"]["target"]]) == (12, 4, 1, 1)
    assert found["by tile"]["settings"] == {"tile_x": 9, "tile_y": 2}


def test_locked_portal_gets_a_locked_door(place):
    found = objects(place(thing("door", "way", world="inn", locked=True), thing("area", "yard")))
    assert {name: item["settings"] for name, item in found.items()} == {
        "way": {"world": "inn"},
        "way_door": {"locked": True},
        "yard": {"locked": False},
    }


def test_strip_thinner_than_a_tile_keeps_its_length(place):
    assert rect(objects(place(thing("portal", "edge", 3, 7.8, 4, 0.2, world="inn")))["edge"]) == (3, 7, 4, 1)


def test_summary_names_the_designers_mistakes(place):
    text = summary(place(thing("door", "shut", 0, 0), thing("portal", "way", target="gone"), thing("npc", "far", 40)))
    assert 'door "shut" at 0,0 is wholly solid' in text
    assert 'portal "way" leads to "gone", but no object has that name' in text
    assert 'object "far" lies outside the world' in text


def test_spawn_is_always_open(tmp_path, place):
    assert world(place(thing("spawn", "a", 2, 0)))["spawn"] == [3, 0]
    assert world(place(thing("spawn", "a", 2, 0), thing("spawn", "b", 5, 5)))["spawn"] == [5, 5]
    assert world(place(thing("spawn", "a"), thing("spawn", "Start", 5, 5)))["spawn"] == [5, 5]
    layers = tile_layer("collision", "1..."), tile_layer("start", "1..1")
    assert world(save(tmp_path / "a.tmj", tiled_map(4, 1, *layers)))["spawn"] == [3, 0]


@pytest.mark.skipif(not SHARED_MAPS.exists(), reason="needs the real maps")
def test_real_maps_are_populated():
    hurnscald = objects(SHARED_MAPS / "tiled/mana-world/maps/009-1.tmx")
    assert hurnscald["To Hurnscald Inn"]["settings"] == {"world": "009-2", "tile_x": 50, "tile_y": 54}
    assert hurnscald["PinkFlower"]["settings"]["behavior"] == "wander"
    outside = objects(SHARED_MAPS / "tiled/source-of-tales/maps/outside.world")
    assert outside["ladder1up"]["settings"] == {"target": "ladder1down"}
    assert outside["Recruit Hugh"]["settings"]["patrol"][:2] == [[59, 46], [57, 46]]
