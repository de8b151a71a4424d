"""What is solid in a Tiled map, and what the summary and the picture say about it."""

import math
import random
from xml.etree import ElementTree

import pytest
from harness import waystone
from tiled_maps import (
    box,
    grid,
    object_layer,
    points,
    properties,
    refusal,
    save,
    summary,
    tile_layer,
    tiled_map,
    tileset,
    tmx,
    world,
)

WATER = {"properties": properties(collides=True)}
BRIDGE = {"properties": properties(collides=False)}
FENCE = {"objectgroup": {"objects": [box(0, 0, 1, 0.01)]}}


@pytest.fixture
def draw(tmp_path):
    return lambda *arguments, **fields: save(tmp_path / "a.tmj", tiled_map(*arguments, **fields))


@pytest.mark.parametrize("name", "Collides COLLIDE collision collidable solid isSolid blocked ge_collide".split())
def test_usual_property_makes_a_tile_solid(draw, name):
    tiles = tileset(*({"properties": properties(**{name: value})} for value in (True, "true", "false")))
    assert grid(draw(4, 1, tile_layer("ground", "1234", visible=False), tilesets=[tiles])) == "##.."


def test_false_property_opens_only_what_properties_below_it_closed(draw):
    layers = tile_layer("low", "1123.."), tile_layer("collision", "....4."), tile_layer("high", "24122.")
    assert grid(draw(6, 1, *layers, tilesets=[tileset(WATER, BRIDGE, FENCE)])) == ".####."


def test_flipped_tile_keeps_its_properties_and_each_tileset_its_own_ids(draw):
    layer = tile_layer("ground", "....", data=[0xF000_0001, 2, 0x4000_0003, 4])
    assert grid(draw(4, 1, layer, tilesets=[tileset(WATER, {}, WATER), tileset({}, WATER, firstgid=3)])) == "#..#"


def test_collision_shape_counts_only_with_an_area(draw):
    line, triangle = points((0, 0), (1, 1), (2, 2)), points((0, 0), (1, 0), (0, 1))
    shapes = [{"polygon": triangle}, box(0, 0, ellipse=True), {"polygon": line}, {"polyline": triangle}, box(0, 0, 0)]
    tiles = tileset(*({"objectgroup": {"objects": [shape]}} for shape in shapes))
    assert grid(draw(5, 1, tile_layer("ground", "12345"), tilesets=[tiles])) == "##..."


def test_layer_is_solid_by_its_name_its_property_or_its_group(draw):
    layers = [
        tile_layer("Tree Collisions", "1....."),
        tile_layer("BLOCKED", ".1...."),
        tile_layer("walls", "..1...", properties=properties(solid=True)),
        {"type": "group", "name": "colliders", "layers": [tile_layer("rocks", "...1..")]},
        tile_layer("unblocked", "....1.", properties=properties(solid=False)),
    ]
    assert grid(draw(6, 1, *layers)) == "####.."


@pytest.mark.parametrize("name", ["tiles.tsj", "tiles.tsx", "old.json"])
def test_external_tileset_is_found_from_the_maps_folder(tmp_path, name):
    content = {
        "tiles.tsj": tileset({}, WATER, type="tileset"),
        "tiles.tsx": '<tileset><tile id="1"><properties><property name="solid" value="true"/></properties></tile>'
        "</tileset>",
        "old.json": {"tileproperties": {"1": {"collides": True}}, "tiles": {"0": {"terrain": [0, 0, 0, 0]}}},
    }
    save(tmp_path / "sets" / name, content[name])
    document = tiled_map(2, 1, tile_layer("ground", "56"), tilesets=[{"firstgid": 5, "source": f"..\\sets/{name}"}])
    assert grid(save(tmp_path / "maps/a.tmj", document)) == ".#"


@pytest.mark.parametrize(
    "shape, expected",
    [
        (box(0.6, 0.4, 2, 1), ".##. .... .... ...."),
        (box(0, 0, 4, 4, ellipse=True), ".##. #### #### .##."),
        (box(1, 0, 3, 1, rotation=90), "#... #... #... ...."),
        (box(0, 0, polygon=points((0, 0), (3.9, 0), (0, 3.9))), "###. ##.. #... ...."),
        (box(1, 3, 2, 1, gid=1), ".... .... .##. ...."),
        ({"x": 0, "y": 16, "gid": 0x8000_0001}, "#... .... .... ...."),
        (box(2, 2, 2, 2, gid=5), ".... .##. .##. ...."),
        (box(-9, -9, 10, 1e6), "#... #... #... #..."),
        (box(0, 0, polyline=points((0, 0), (4, 0), (4, 4))), ".... .... .... ...."),
    ],
)
def test_shape_in_a_collision_layer_closes_the_tiles_whose_centres_it_covers(draw, shape, expected):
    tilesets = [tileset(), tileset(firstgid=5, objectalignment="center")]
    assert grid(draw(4, 4, object_layer("Collisions", shape), tilesets=tilesets)) == expected


def test_rotated_shapes_agree_with_a_test_of_each_centre_and_each_step(draw):
    generator = random.Random(1)
    shapes = [
        box(*(generator.uniform(1, 60) for _ in range(2)), generator.uniform(0, 12), generator.uniform(0, 7))
        | {"rotation": generator.uniform(-360, 360), "ellipse": number % 2 == 0}
        for number in range(40)
    ]

    def local(shape, x, y):
        """The shape is then the unit circle, or the square around it."""
        angle, dx, dy = math.radians(shape["rotation"]), x * 16 + 8 - shape["x"], y * 16 + 8 - shape["y"]
        u = (dx * math.cos(angle) + dy * math.sin(angle)) / shape["width"] * 2 - 1
        v = (dy * math.cos(angle) - dx * math.sin(angle)) / shape["height"] * 2 - 1
        return complex(u, v)

    def covers(shape, x, y):
        point = local(shape, x, y)
        return (abs(point) if shape["ellipse"] else max(abs(point.real), abs(point.imag))) < 1

    def crossing(shape, start, end):
        """How far along the step the middle of its part inside the shape lies, or None."""
        point = local(shape, *start)
        way = local(shape, *end) - point
        if shape["ellipse"]:
            along = -(point / way).real
            return along if 0 < along < 1 and abs(point + along * way) < 1 else None
        axes = (point.real, way.real), (point.imag, way.imag)
        entries, exits = zip((0, 1), *(sorted(((-1 - at) / by, (1 - at) / by)) for at, by in axes))
        return (max(entries) + min(exits)) / 2 if max(entries) < min(exits) else None

    tiles = {(x, y) for x in range(64) for y in range(64)}
    uncovered = {tile for tile in tiles if not any(covers(shape, *tile) for shape in shapes)}
    steps = [((x, y), end) for x, y in uncovered for end in ((x + 1, y), (x, y + 1)) if end in uncovered]
    alongs = ((step, crossing(shape, *step)) for step in steps for shape in shapes)
    crossed = {step[along >= 0.5] for step, along in alongs if along is not None}
    assert len(crossed) > 10
    still_open = uncovered - crossed
    rows = ["".join("#."[(x, y) in still_open] for x in range(64)) for y in range(64)]
    assert grid(draw(64, 64, object_layer("collision", *shapes))) == " ".join(rows)


def test_object_marked_solid_blocks_in_any_layer(draw):
    things = box(0, 0, properties=properties(collides=True)), box(1, 0, type="Collision"), box(2, 0)
    assert grid(draw(3, 1, object_layer("things", *things))) == "##."


def test_offsets_of_groups_and_layers_add_up(tmp_path):
    body = """<group offsetx="16"><group offsety="16">
        <objectgroup name="collision" offsetx="16"><object width="16" height="16"/></objectgroup></group>
        <layer name="collision" offsety="-8"><data encoding="csv">1,0,1,0,0,0</data></layer></group>"""
    assert grid(save(tmp_path / "a.tmx", tmx(3, 2, body))) == ".#. ..#"


def test_isometric_objects_count_both_axes_in_tile_heights(draw):
    walls = object_layer("collision", box(2, 0), box(1, 2, 2, 5, gid=1))
    assert grid(draw(3, 2, walls, orientation="isometric", tilewidth=32, tilesets=[tileset()])) == "..# #.."


@pytest.fixture
def mixed(draw):
    layers = tile_layer("Ground", "123444."), tile_layer("collision", "...4..."), tile_layer("Walls", "....4..")
    return draw(7, 1, *layers, tilesets=[tileset(WATER, {"properties": properties(lava=True)}, FENCE)])


@pytest.mark.parametrize(
    "flags, expected",
    [
        ([], "#.##..."),
        (["--solid-layer=walls"], "....#.."),
        (["--solid-property=lava"], ".#....."),
        (["--solid-shapes", "--solid-layer=walls", "--solid-layer=collision"], "..###.."),
        (["--solid-void"], "#.##..#"),
    ],
)
def test_flags_replace_the_guess(mixed, flags, expected):
    assert grid(mixed, *flags) == expected


def test_summary_counts_each_rule_and_what_the_spawn_cannot_reach(mixed):
    assert summary(mixed).splitlines() == [
        "7 by 1 tiles from 0,0 in 1 map: 4 open, 3 solid",
        'solid by tile property "collides": 1 tile',
        'solid by tile layer "collision": 1 tile',
        "solid by collision shapes of tiles: 1 tile",
        "spawn: 5,0, chosen in the largest region as the file marks none",
        "the spawn cannot reach 1 open tile (25.0%) in 1 region",
        'warning: layer "Walls" looks like collision data and is not used; --solid-layer "Walls" would use it',
    ]


def test_no_match_warns_and_lists_what_was_seen(mixed):
    text = summary(mixed, "--solid-layer=wals")
    assert 'warning: --solid-layer "wals" names no layer' in text and "warning: no rule found a solid tile" in text
    assert 'layers seen: "Ground", "collision", "Walls"' in text and 'properties seen: "collides", "lava"' in text


def test_missing_tileset_is_only_a_warning_when_layers_alone_decide(draw):
    path = draw(2, 1, tile_layer("walls", "1."), tilesets=[{"firstgid": 1, "source": "gone.tsx"}])
    assert 'gone.tsx" is left out' in summary(path, "--solid-layer=walls")
    assert grid(path, "--solid-layer=walls") == "#."


def test_picture_shows_walls_cut_off_tiles_borders_and_objects(draw):
    things = box(0, 0, name="start"), box(1, 0, type="portal", name='<a href="&">', properties=properties(target="end"))
    path = draw(7, 1, tile_layer("collision", "..1.1.."), object_layer("things", *things, box(3, 0, name="end")))
    picture = ElementTree.fromstring(waystone("map", path, "--svg", "--chunk-size=4").stdout)
    groups = {element.get("id"): element for element in picture.iter()}
    assert groups["walls"][0].get("d") == "M2 0h1v1H2zM4 0h1v1H4z"
    assert groups["unreachable"][0].get("d") == "M5 0h2v1H5z"  # The portal reaches tile 3.
    assert [border[0].text for border in groups["maps"]] == ["a@0,0", "a@1,0"]
    assert [label.text for label in groups["labels"]] == ["start", '<a href="&">', "end"]
    assert "only portals lead to 1 open tile" in summary(path)


def room(rows, **fields):
    return tiled_map(2, 2, tile_layer("collision", rows), **fields)


def test_later_map_of_a_world_wins_and_an_origin_off_the_grid_is_rounded(tmp_path):
    save(tmp_path / "a.tmj", room(".1 11"))
    save(tmp_path / "b.tmj", room(".. 1."))
    maps = [{"fileName": "a.tmj", "x": -16, "y": 0}, {"fileName": "b.tmj", "x": 3, "y": 13}]
    path = save(tmp_path / "all.world", {"maps": maps})
    assert grid(path) == ".## #.. ##."
    assert 'maps "a" and "b" overlap in 1 by 1 tiles at 0,1' in summary(path)
    assert "origin is rounded to tile 0,1" in summary(path)


def test_isometric_maps_that_meet_on_the_screen_meet_on_the_grid(tmp_path):
    save(tmp_path / "a.tmj", room("1. ..", orientation="isometric", tilewidth=32))
    save(tmp_path / "b.tmj", tiled_map(1, 3, orientation="isometric", tilewidth=32))
    maps = [{"fileName": "a.tmj"}, {"fileName": "b.tmj", "x": 16, "y": 16}]
    assert grid(save(tmp_path / "all.world", {"maps": maps})) == "#.. ... ##."


def test_equal_stems_get_distinct_ids_wherever_the_world_is_read_from(tmp_path):
    names = ["north/main.tmj", "south/main.tmj", "main.tmj", "main.json"]
    for name in names:
        save(tmp_path / name, room(".. .."))
    maps = [{"fileName": name, "x": 32 * number} for number, name in enumerate(names)]
    ids = [item["map_id"] for item in world(save(tmp_path / "all.world", {"maps": maps}))["maps"]]
    assert ids == ["north-main", "south-main", "main", "main_2"]


@pytest.mark.parametrize("regexp", [r"ow-x(-?\d+)-y0*(\d+)\.tmj", r"^(?:ow)\-x([\d\-]+?)-y(\d{2}).*$"])
def test_pattern_places_the_files_that_match_it(tmp_path, regexp):
    for name, rows in {"ow-x-1-y00.tmj": "1. ..", "ow-x0-y01.tmj": ".. .1", "ow-x5-y05.tmj~": "", "b.tmj": ""}.items():
        save(tmp_path / name, room(rows) if rows else "not a map")
    pattern = {"regexp": regexp, "multiplierX": 32, "multiplierY": 32, "offsetX": 0, "offsetY": -32}
    path = save(tmp_path / "all.world", {"type": "world", "patterns": [pattern]})
    assert grid(path) == "#.## ..## ##.. ##.#"
    assert (world(path)["x"], world(path)["y"]) == (-2, -2)


@pytest.mark.parametrize("regexp", [r"^.*?(\d+)_(\d+)", r"(?i)(?<=MAP)(\d++)_(?<y>\d+)", r"(?:[a-z])+(\d+)_(\d+)\b"])
def test_pattern_is_read_as_perl_reads_it(tmp_path, regexp):
    save(tmp_path / "map12_3.tmj", room(".. .."))
    pattern = {"regexp": regexp, "multiplierX": 32, "multiplierY": 32}
    found = world(save(tmp_path / "all.world", {"patterns": [pattern]}))
    assert (found["x"], found["y"]) == (24, 6)


def test_pattern_that_backtracks_without_end_is_refused(tmp_path):
    save(tmp_path / f"{'a' * 60}.tmj", room(".. .."))
    path = save(tmp_path / "all.world", {"patterns": [{"regexp": r"^(a+)+(\d)"}]})
    assert "pattern 1: its regexp cannot be matched: match limit exceeded" in refusal(path)


@pytest.mark.parametrize(
    "content, cause",
    [
        ({"maps": [{"fileName": "gone.tmj"}]}, 'gone.tmj": No such file'),
        ({"maps": [{"fileName": "short.tmj"}]}, 'short.tmj": layer "collision": it has 1 tile, expected 4'),
        ({"maps": [{"fileName": "a.tmj"}, {"fileName": "large.tmj"}]}, "a world has one grid"),
        ({"maps": [{"fileName": "a.tmj"}, {"fileName": "a.tmj", "x": 16 * 16384}]}, "each side must be 1 to 16384"),
        ({"type": "world", "maps": [{"fileName": "all.world"}]}, 'holds a "world", not a Tiled map'),
        ({"maps": []}, "it lists no map"),
        ({"patterns": [{"regexp": r"a(\d)"}]}, "must capture two numbers"),
        ({"patterns": [{"regexp": r"(\d)(\d){9999}{9999}"}]}, "pattern 1: its regexp cannot be read"),
    ],
)
def test_broken_world_is_refused_with_its_cause(tmp_path, content, cause):
    save(tmp_path / "a.tmj", room(".. .."))
    save(tmp_path / "large.tmj", room(".. ..", tilewidth=32))
    save(tmp_path / "short.tmj", tiled_map(2, 2, tile_layer("collision", ".. ..", data=[0])))
    assert cause in refusal(save(tmp_path / "all.world", content))
