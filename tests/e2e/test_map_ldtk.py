"""LDtk projects: their levels, solid values and entities."""

import pytest
from harness import SHARED_MAPS
from ldtk_projects import entities, entity, int_grid, layer, level, project
from tiled_maps import grid, objects, refusal, save, summary, world


@pytest.fixture
def draw(tmp_path):
    return lambda *levels, **fields: save(tmp_path / "game.ldtk", project(*levels, **fields))


def room(name, rows, **fields):
    return level(name, len(rows.split()[0]), len(rows.split()), int_grid("Walls", rows), **fields)


def test_levels_with_positions_make_one_world(draw):
    path = draw(room("Hall", "1. .."), room("Attic", ".1", x=1, y=-1))
    found = world(path)
    assert grid(path) == "#.# #.# ..#"
    assert (found["x"], found["y"], [item["map_id"] for item in found["maps"]]) == (0, -1, ["Hall", "Attic"])


@pytest.mark.parametrize("layout", ["LinearHorizontal", "LinearVertical"])
def test_levels_of_a_linear_layout_lie_side_by_side(draw, layout):
    nowhere = {"worldX": -1, "worldY": -1}
    path = draw(room("A", "1. ..", **nowhere), room("B", "..", **nowhere), layout=layout)
    assert grid(path) == "#.#.. ..###"
    assert "side by side with a solid column between" in summary(path) and "warning" not in summary(path)


def test_level_is_picked_by_its_name_and_starts_at_the_origin(draw):
    path = draw(room("A", "1."), room("Deep_cave", ".1", x=9, worldDepth=1))
    assert grid(path, "--level=deep cave") == ".#" and world(path, "--level=Deep_cave")["x"] == 0
    assert 'no level "C"; its levels are "A", "Deep_cave"' in refusal(path, "--level=C")


def test_first_depth_and_first_world_are_taken_and_the_summary_says_so(draw):
    upper, lower, other = room("Upper", "1."), room("Lower", ".1", worldDepth=-1), room("Other", "1..")
    worlds = [
        {"identifier": "Main", "worldLayout": "GridVania", "levels": [upper, lower]},
        {"identifier": "Bonus", "worldLayout": "Free", "levels": [other]},
    ]
    path = draw(upper, worlds=worlds, levels=[], worldLayout=None)
    assert (grid(path), grid(path, "--level=Other")) == ("#.", "#..")
    assert 'first of 2 worlds is read, "Main"' in summary(path) and "leaves out 1 level;" in summary(path)


def test_level_may_be_in_a_file_of_its_own_and_the_project_may_end_in_json(tmp_path):
    hall = room("Hall", "1. .1")
    outline = project(hall, levels=[hall | {"layerInstances": None, "externalRelPath": "game/Hall.ldtkl"}])
    path = save(tmp_path / "game.json", outline)
    assert 'level "Hall": file "' in refusal(path) and 'Hall.ldtkl": No such file' in refusal(path)
    assert "give the .ldtk file and --level" in refusal(save(tmp_path / "game/Hall.ldtkl", hall))
    assert grid(path) == "#. .#"


@pytest.mark.parametrize(
    "flags, expected",
    [
        ([], "##.#..."),
        (["--solid-value=dirt", "--solid-value=water"], "#...#.."),
        (["--solid-value=3"], "..#..#."),
        (["--solid-layer=ground"], "...###."),
        (["--ignore-layer=Collisions"], "...#..."),
        (["--solid-void"], "##.#..#"),
    ],
)
def test_cell_is_solid_by_the_name_of_its_layer_or_value_unless_flags_say_otherwise(draw, flags, expected):
    collisions = int_grid("Collisions", "123....", ("dirt", "ladder", "non_solid"))
    path = draw(level("A", 7, 1, collisions, int_grid("Ground", "...123.", ("Stone_wall", "water", ""))))
    assert grid(path, *flags) == expected


def test_summary_counts_each_solid_value_and_names_unused_ones(draw):
    path = draw(level("A", 4, 1, int_grid("Ground", "112.", ("wall", "barrier"))))
    assert 'solid by value "wall" of layer "Ground": 2 tiles' in summary(path)
    assert '--solid-value "barrier" would use it' in summary(path)
    assert 'values seen: "wall", "1", "barrier", "2"' in summary(path, "--solid-value=wal")


def test_value_is_solid_by_the_name_of_its_group(tmp_path):
    content = project(level("A", 2, 1, int_grid("Ground", "12", ("brick", "grass"))))
    definition = content["defs"]["layers"][0]
    definition["intGridValuesGroups"] = [{"uid": 4, "identifier": "walls"}]
    definition["intGridValues"][0]["groupUid"] = 4
    assert grid(save(tmp_path / "game.ldtk", content)) == "#."


def test_finest_int_grid_sets_the_tile_and_offsets_count(draw):
    fine, coarse = int_grid("Walls", "1... ....", __gridSize=8), int_grid("Solid", "1.", __pxTotalOffsetX=16)
    assert grid(draw(level("A", 2, 1, fine, coarse))) == "#.## ..##"


def test_layer_of_tiles_is_art_unless_a_flag_names_it(draw):
    path = draw(level("A", 3, 1, layer("Tiles", "Walls", gridTiles=[{"px": [16, 0], "src": [0, 0]}])))
    assert (grid(path), grid(path, "--solid-layer=Walls")) == ("...", ".#.")
    assert '--solid-layer "Walls" would use it' in summary(path)


def test_entities_are_objects_and_their_fields_properties(draw):
    things = entities(
        entity("Player", 1, 1),
        entity("Chest", 2, 0, name="hoard", loot=["Gem", "Key"], gold=3, note=None),
        entity("Door", 3, 0, locked=True, lever={"entityIid": "00020000-0"}) | {"height": 32, "px": [56, 32]},
        entity("Goblin", 0, 0, patrol=[{"cx": 2, "cy": 0}, {"cx": 2, "cy": 1}]) | {"__tags": ["actor", "enemy"]},
        entity("Boulder", 0, 1, solid=True),
    )
    path = draw(level("A", 4, 2, things, x=10))
    found = objects(path)
    assert (world(path)["spawn"], grid(path)) == ([11, 1], ".... #...")
    assert found["hoard"]["properties"] == dict(name="hoard", loot=["Gem", "Key"], gold=3, note=None, iid="00020000-0")
    door = found["Door_00030000"]
    assert (door["kind"], door["x"], door["y"], door["height"], door["settings"]) == (
        "door",
        13,
        0,
        2,
        {"locked": True},
    )
    assert found["Goblin_00000000"]["settings"]["patrol"] == [[10, 0], [12, 0], [12, 1], [12, 0]]


@pytest.mark.parametrize(
    "kind, values, expected",
    [
        ("Teleporter", {"destination": {"entityIid": "Far-end"}}, {"target": "landing"}),
        ("Stairs", {"Entity_ref": {"entityIid": "Far-end"}}, {"target": "landing"}),
        ("Door", {"target": {"entityIid": "Far-end"}}, {"target": "landing"}),
        ("Exit", {"to": {"cx": 1, "cy": 0}}, {"tile_x": 1, "tile_y": 0}),
        ("Exit", {"dest_map": "B", "tile_x": 0, "tile_y": 0}, {"tile_x": 3, "tile_y": 0}),
    ],
)
def test_reference_is_a_portals_target_in_any_level(draw, kind, values, expected):
    here = level("A", 2, 1, entities(entity(kind, 0, 0, name="way", **values)))
    there = level("B", 2, 1, entities(entity("Marker", 1, 0, iid="Far-end", name="landing")))
    way = objects(draw(here, there, layout="LinearHorizontal"))["way"]
    assert (way["kind"], way["settings"]) == ("portal", expected)


def with_layer(item):
    return project(level("A", 2, 1, item))


BROKEN = [
    ({"levels": []}, "it has no defs, so it is not an LDtk project"),
    (project(), "it has no levels"),
    (project(level("A", 0, 1)), 'level "A": pxWid must be a whole number'),
    (project(level("A", 20000, 1)), "each side must be 1 to 16384"),
    (project(room("A", "..", worldX="left")), 'level "A": worldX must be a number'),
    (with_layer(int_grid("Walls", "..", intGridCsv=[0])), 'layer "Walls": it has 1 tile, expected 2'),
    (with_layer(int_grid("Walls", "..", intGridCsv=[0, -1])), 'tile 2 of its data is "-1"'),
    (with_layer(int_grid("Walls", "..", intGridCsv=None)), "older than LDtk 0.8"),
    (with_layer(int_grid("Walls", ".7")), "the value 7, which its definition lacks"),
    (with_layer(layer("Voxels", "Sky")), 'layer "Sky": its type "Voxels"'),
    (with_layer(entities(entity("Cat", 0, 0) | {"px": [1]})), 'entity 1 ("Cat"): px must be a list of two numbers'),
]


@pytest.mark.parametrize("content, cause", BROKEN, ids=[cause for _, cause in BROKEN])
def test_broken_project_is_refused_with_its_cause(tmp_path, content, cause):
    assert cause in refusal(save(tmp_path / "game.ldtk", content))


@pytest.mark.skipif(not (SHARED_MAPS / "ldtk").exists(), reason="needs the real maps")
def test_real_projects_have_their_listed_cells():
    linear, free = (SHARED_MAPS / f"ldtk/{name}.ldtk" for name in ("tile-based-game", "Typical_2D_platformer_example"))
    assert [grid(linear, f"--level=Level_{number}").count("#") for number in range(4)] == [132, 28, 98, 92]
    levels = [f"--level={name}" for name in ("Your_typical_2D_platformer", "Top", "Bottom")]
    assert [grid(free, flag).count("#") for flag in levels] == [664, 723, 400]
    assert [grid(free, flag, "--solid-value=ladder").count("#") for flag in levels] == [22, 7, 11]
    assert (world(free)["x"], world(free)["y"]) == (0, -22)
