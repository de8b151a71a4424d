"""Walls as real maps draw them: thin shapes, large tiles, tile objects, names and classes. In XML and in JSON."""

import pytest
from harness import SHARED_MAPS, waystone
from tiled_maps import (
    box,
    grid,
    object_layer,
    objects,
    png,
    points,
    properties,
    refusal,
    save,
    summary,
    tile_layer,
    tiled_map,
    tileset,
    world,
)

FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
SOLID = {"properties": properties(collides=True)}
BRIDGE = {"properties": properties(collides=False)}
ISOMETRIC = {"orientation": "isometric", "tilewidth": 32}


def shaped(*shapes, **fields):
    return {"objectgroup": {"objects": list(shapes)}} | fields


def trees(*tiles, **fields):
    """Pictures of 2 by 3 tiles."""
    return tileset(*tiles, tilewidth=32, tileheight=48, **fields)


def group(name, *layers, **fields):
    return {"type": "group", "name": name, "layers": list(layers)} | fields


@pytest.fixture(params=["tmj", "tmx"])
def draw(request, tmp_path):
    def write(*arguments, name="a", **fields):
        return save(tmp_path / f"{name}.{request.param}", tiled_map(*arguments, **fields))

    return write


@pytest.mark.parametrize("listed", sorted(SHARED_MAPS.parent.glob("cases/**/*.solid.txt")), ids=lambda file: file.name)
def test_reported_case_gives_its_listed_grid(listed):
    flags = ["--solid-property=c"] * ("valueless" in listed.name)
    assert waystone("map", str(listed).removesuffix(".solid.txt"), *flags).stdout == listed.read_text()


@pytest.mark.parametrize(
    "shape, expected",
    [
        (box(1.1, 0, 0.25, 3), ".#.. .#.. .#.."),
        (box(1.7, 0, 0.25, 3), ".#.. .#.. .#.."),
        (box(2, 0, 0, 2), "..#. ..#. ...."),
        (box(0, 1.2, polyline=points((0, 0), (4, 0))), ".... #### ...."),
        (box(0.5, 1.5, polyline=points((0, 0), (2, 0))), ".... ###. ...."),
        (box(0.1, 0, polyline=points((0, 0), (3, 3))), "#... .#.. ..#."),
        (box(0, 0.9, polygon=points((0, 0), (3, 0))), "###. .... ...."),
        (box(1.3, 0, 3, 0.2, rotation=90), ".#.. .#.. .#.."),
        (box(1.1, 0, 0.2, 3, ellipse=True), ".#.. .#.. .#.."),
        (box(1.6, 1.6, 0.8, 0.8), ".... .... ...."),
        (box(1, 1, point=True), ".... .... ...."),
    ],
)
def test_solid_shape_stops_every_step_that_passes_through_it(draw, shape, expected):
    assert grid(draw(4, 3, object_layer("Collisions", shape))) == expected


def test_crossing_closes_nothing_where_the_step_is_already_stopped(draw):
    fence = object_layer("collision", box(1.8, 0, 0.1, 2))
    assert grid(draw(4, 2, fence, tile_layer("obstacles", "..1. ...."))) == "..#. .#.."


def test_capsule_has_round_ends_and_straight_sides(draw):
    wide = [object_layer("collision", box(0, 0, 12, 4, **{kind: True})) for kind in ("capsule", "ellipse")]
    assert [grid(draw(12, 4, layer)).split()[0] for layer in wide] == [".##########.", "..########.."]


def test_isometric_shape_turns_on_the_screen(draw):
    """A quarter turn takes the screen's 2,1 to -1,2, which is 0.75 tiles east and 1.25 south."""
    line = box(0.6, 0, polyline=points((0, 0), (2.4, 0)), rotation=90)
    assert grid(draw(4, 3, object_layer("collision", line), **ISOMETRIC)) == "#... .#.. ..#."


def test_thin_wall_counts_through_a_template_in_a_shifted_group(draw, tmp_path):
    for name in ("fence.tx", "fence.tj"):
        save(tmp_path / name, {"object": {"polyline": points((0, 0), (0, 2))} | SOLID})
        layers = group("yard", object_layer("things", {"template": name, "x": 3, "y": 0}), offsetx=16)
        assert grid(draw(3, 2, layers)) == ".#. .#."


def test_shapes_count_across_the_borders_of_a_worlds_maps(draw, tmp_path):
    walls = object_layer("collision", box(1.9, 0, 0.05, 1), box(1, 2, 2, 1))
    maps = [{"fileName": draw(2, 3, walls).name}, {"fileName": draw(2, 3, name="b").name, "x": 32}]
    assert grid(save(tmp_path / "all.world", {"maps": maps})) == ".#.. .... .##."


ROOT = shaped(box(0.1, 2.1, 0.8, 0.8))  # In the bottom left of a tree's six tiles.


@pytest.mark.parametrize(
    "tiles, flips, expected",
    [
        (trees(shaped(box(0.1, 2.1, 1.8, 0.8))), 0, ".... .... .##."),
        (trees(ROOT), FLIP_X, ".... .... ..#."),
        (trees(ROOT), FLIP_Y, ".#.. .... ...."),
        (trees(ROOT), FLIP_DIAGONAL, ".... ...# ...."),
        (trees(ROOT), FLIP_DIAGONAL | FLIP_X, ".... .#.. ...."),
        (trees(ROOT, tileoffset={"x": 32, "y": -16}), 0, ".... ...# ...."),
        (trees(shaped(box(1.6, 0.6, 0.2, 0.2))), 0, "..#. .... ...."),
        (trees(SOLID), 0, ".##. .##. .##."),
        (trees(SOLID, tilerendersize="grid"), 0, ".... .... .#.."),
        (tileset(SOLID, tileoffset={"x": -16, "y": 0}), 0, ".... .... #..."),
        (tileset(SOLID, tileoffset={"x": 2, "y": 2}), 0, ".... .... .#.."),
        (tileset(SOLID | {"image": "x.png", "imagewidth": 48, "imageheight": 16}), 0, ".... .... .###"),
        (tileset(SOLID | {"image": "wide.png"}), 0, ".... .... .##."),
        (tileset(SOLID | {"image": "wide.png", "x": 16, "y": 0, "width": 16, "height": 16}), 0, ".... .... .#.."),
    ],
)
def test_tile_in_a_layer_counts_where_it_is_drawn(draw, tmp_path, tiles, flips, expected):
    save(tmp_path / "wide.png", png(32, 16))
    layer = tile_layer("trees", ".... .... ....", data=[0] * 9 + [1 | flips, 0, 0])
    assert grid(draw(4, 3, layer, tilesets=[tiles])) == expected


@pytest.mark.parametrize(
    "tiles, fields, expected",
    [
        (trees(ROOT), {}, ".... .... .#.."),
        (trees(ROOT), {"gid": 1 | FLIP_X | FLIP_Y}, "..#. .... ...."),
        (trees(ROOT), {"width": 64}, ".... .... .##."),
        (trees(ROOT), {"x": 0, "y": 0, "rotation": 90}, "#... .... ...."),
        (trees(ROOT, objectalignment="top"), {"y": 0}, ".... .... #..."),
        (trees(ROOT, tileoffset={"x": 16, "y": 0}), {}, ".... .... ..#."),
        (trees(SOLID), {}, ".##. .##. .##."),
        (trees(SOLID, fillmode="preserve-aspect-fit"), {"x": 0, "width": 64}, ".##. .##. .##."),
        (trees(SOLID | ROOT), BRIDGE, ".... .... ...."),
        (trees(SOLID | ROOT), {"type": "npc"}, ".... .... ...."),
        (trees(SOLID | ROOT), {"type": "door"}, ".... .... ...."),
    ],
)
def test_tile_as_an_object_counts_where_it_is_drawn(draw, tiles, fields, expected):
    assert grid(draw(4, 3, object_layer("trees", {"gid": 1, "x": 16, "y": 48} | fields), tilesets=[tiles])) == expected


def test_tile_object_in_a_collision_layer_moves_by_its_tilesets_offset(draw):
    tiles = tileset(tileoffset={"x": 16, "y": 0})
    assert grid(draw(3, 1, object_layer("Collisions", box(0, 1, gid=1)), tilesets=[tiles])) == ".#."


def test_large_bridge_opens_all_the_water_under_it(draw):
    tilesets = [tileset(SOLID), tileset(BRIDGE, firstgid=2, tilewidth=32)]
    layers = tile_layer("water", "11111"), tile_layer("bridge", "2...."), object_layer("more", box(3, 1, 2, gid=2))
    assert grid(draw(5, 1, *layers, tilesets=tilesets)) == "..#.."


def test_isometric_tile_stands_on_its_cell_unless_it_is_wider(draw):
    tall = tileset(SOLID, tilewidth=32, tileheight=64, tileoffset={"x": 0, "y": 8})
    floor = {"orientation": "isometric", "width": 64, "height": 32}
    wide = tileset(shaped(box(0, 0, 2, 2)), firstgid=2, tilewidth=64, tileheight=80, grid=floor)
    wide["tileoffset"] = {"x": -16, "y": 0}
    layer = tile_layer("things", "1... .... ...2")
    assert grid(draw(4, 3, layer, tilesets=[tall, wide], **ISOMETRIC)) == "#... ..## ..##"


SOLID_NAMES = ["trees_blocking", "Obstacles", "IMPASSABLE", "Solid 2", "volcano collision", "Collidables"]
OPEN_NAMES = [
    "flowers_nonblocking",
    "no collision",
    "NoCollide",
    "non-solid",
    "not_solid",
    "unblocking",
    "uncollidable",
]
OPEN_NAMES += ["collision_off", "Collision-free", "without obstacles", "consolidated"]


@pytest.mark.parametrize("name", SOLID_NAMES + OPEN_NAMES)
def test_solid_name_counts_and_a_negated_one_never_does(draw, name):
    path = draw(4, 1, tile_layer("collision", "1..."), tile_layer(name, ".1.."), object_layer(name, box(2, 0)))
    assert grid(path) == ("###." if name in SOLID_NAMES else "#...")
    assert "warning" not in summary(path)


def test_negated_layer_stays_open_in_a_solid_group(draw):
    assert grid(draw(3, 1, group("Collisions", tile_layer("rocks", "1.."), tile_layer("no collision", ".1.")))) == "#.."


@pytest.mark.parametrize(
    "layer",
    [
        tile_layer("Walls", ".1."),
        group("stone wall", tile_layer("north", ".1.")),
        object_layer("walls", box(1, 0)),
        object_layer("things", box(1, 0, name="wall")),
        object_layer("things", box(1, 0, type="Wall")),
    ],
)
def test_walls_count_only_when_no_other_rule_finds_anything(draw, layer):
    alone = draw(3, 1, layer)
    assert grid(alone) == ".#." and not objects(alone)
    assert "what is named wall or walls is solid" in summary(alone) and "warning" not in summary(alone)
    path = draw(3, 1, layer, tile_layer("collision", "1.."))
    assert grid(path) == "#.."
    assert "looks like collision data and is not used; --solid-layer" in summary(path)


def test_walls_of_one_map_yield_to_the_collisions_of_another(draw, tmp_path):
    first, second = draw(2, 1, tile_layer("Walls", "1.")), draw(2, 1, tile_layer("collision", ".1"), name="b")
    maps = [{"fileName": first.name}, {"fileName": second.name, "x": 32}]
    assert grid(save(tmp_path / "all.world", {"maps": maps})) == "...#"


@pytest.mark.parametrize(
    "values, flag",
    [
        ({"collides": ""}, "collides"),
        ({"isWall": True}, "isWall"),
        ({"blocks_movement": 1}, "blocks_movement"),
        ({"walkable": False}, "walkable=false"),
        ({"collision": "full"}, "collision=full"),
        ({"ge_collide_left": True}, "ge_collide_left"),
    ],
)
def test_unused_property_is_named_with_the_flag_that_uses_it(draw, values, flag):
    tiles = tileset({"properties": properties(**values)}, {"properties": properties(walkable=True, blocker=False)})
    path = draw(2, 1, tile_layer("ground", "12"), tilesets=[tiles])
    named = [line for line in summary(path).splitlines() if '--solid-property "' in line]
    assert grid(path) == ".." and len(named) == 1 and f'--solid-property "{flag}"' in named[0]
    assert ("one-sided wall" in named[0]) == ("left" in flag)
    assert grid(path, "--solid-property", flag) == "#."


def test_what_flags_leave_unused_is_named(draw):
    layers = tile_layer("mine", "3..."), tile_layer("collision", ".12.")
    text = summary(draw(4, 1, *layers, tilesets=[tileset(SOLID, ROOT)]), "--solid-layer=mine")
    assert '--solid-layer "collision" would' in text and '--solid-property "collides" would' in text
    assert "--solid-shapes would" in text


def test_ignored_layer_gives_no_walls_objects_or_warnings(draw):
    inside = tile_layer("start", "1..."), object_layer("things", box(1, 0, type="npc"), box(2, 1, gid=1))
    path = draw(4, 1, group("Collision drafts", *inside), tile_layer("solid", "...1"), tilesets=[tileset(SOLID)])
    flag = "--ignore-layer=collision_drafts"
    assert (grid(path, flag), objects(path, flag)) == ("...#", {}) and "warning" not in summary(path, flag)
    assert '--ignore-layer "gone" names no layer' in summary(path, flag, "--ignore-layer=gone")


def test_scenery_that_turns_into_a_crowd_of_npcs_is_named(draw):
    statues = [box(number % 20, number // 20 + 1, gid=1) for number in range(200)]
    path = draw(20, 10, object_layer("Monsters", *statues), tilesets=[tileset()])
    assert 'layer "Monsters" gives 200 NPCs; if they are scenery, --ignore-layer "Monsters"' in summary(path)
    assert "scenery" not in summary(draw(20, 10, object_layer("Monsters", *[box(0, 0, type="npc")] * 200)))


def test_classes_take_their_defaults_from_the_project_above(draw, tmp_path):
    classes = {"Rock": properties(collides=True), "Chest": properties(gold=5, key="", rare=False)}
    types = [{"type": "class", "name": name, "members": members} for name, members in classes.items()]
    save(tmp_path / "game.tiled-project", {"propertyTypes": types})
    things = box(2, 0, type="Rock"), box(4, 0, type="Chest", name="chest", properties=properties(rare=True))
    layers = tile_layer("a", "12..."), object_layer("b", *things), tile_layer("c", "...3.", **{"class": "Rock"})
    path = draw(5, 1, *layers, name="maps/north/a", tilesets=[tileset({"type": "Rock"}, {"type": "Rock"} | BRIDGE)])
    assert grid(path) == "#.##."
    assert objects(path)["chest"]["properties"] == {"gold": 5, "rare": True}
    save(tmp_path / "maps/broken.tiled-project", "{")
    assert 'broken.tiled-project" are left out: line 1' in summary(path)


def test_older_project_has_its_classes_in_a_file_of_object_types(draw, tmp_path):
    save(tmp_path / "game.tiled-project", {"objectTypesFile": "types.xml"})
    rock = '<objecttype name="Rock"><property name="solid" type="bool" default="true"/></objecttype>'
    save(tmp_path / "types.xml", f"<objecttypes>{rock}</objecttypes>")
    assert grid(draw(2, 1, object_layer("things", box(0, 0, type="Rock")))) == "#."


def test_object_reference_of_zero_means_none(draw):
    unset = [{"name": name, "type": "object", "value": 0} for name in ("target", "patrol", "map")]
    guard = box(0, 0, name="guard", type="npc", polyline=points((0, 0), (2, 0)), properties=unset)
    found = objects(draw(3, 1, object_layer("things", box(1, 0, name="gate", type="door", properties=unset), guard)))
    assert found["gate"]["kind"] == "door"
    assert found["guard"]["settings"]["patrol"] == [[0, 0], [2, 0]]


def test_tile_marks_the_start_or_an_exit_in_a_layer_and_as_an_object(draw):
    tiles = [tileset({"properties": properties(start=True)}, {"properties": properties(exitUrl="cellar.tmx")})]
    for layer in tile_layer("marks", "1..22"), object_layer("marks", box(0, 1, gid=1), box(3, 1, 2, gid=2)):
        found = world(draw(5, 1, layer, tilesets=tiles))
        portals = [(one["x"], one["width"], one["settings"]) for one in found["objects"] if one["kind"] == "portal"]
        assert (found["spawn"], portals) == ([0, 0], [(3, 2, {"world": "cellar"})])


def test_round_areas_past_the_limit_are_refused_before_they_take_all_memory(tmp_path):
    ponds = [box(0, 0, 4096, 4096, name=f"pond {number}", ellipse=True) for number in range(140)]
    path = save(tmp_path / "a.tmj", tiled_map(4096, 4096, object_layer("ponds", *ponds)))
    assert 'with object "pond 32", the objects that are no upright rectangles span over the limit' in refusal(path)
