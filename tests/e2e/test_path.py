import json

import pytest
from harness import SHARED_MAPS, waystone

ROOM = "...#.\n.#.##\n.....\n"
QUERIES = "# start_x\tstart_y\tgoal_x\tgoal_y\n0\t1\t2\t1\tignored\n0\t0\t4\t0\n4\t2\t4\t2\n"


@pytest.fixture
def room(tmp_path):
    (tmp_path / "room.txt").write_text(ROOM)
    return tmp_path / "room.txt"


def ask(room, queries, **options):
    room.with_name("queries.tsv").write_bytes(queries.encode())
    return waystone("path", room, "--queries", room.with_name("queries.tsv"), **options)


@pytest.mark.parametrize("table", sorted(SHARED_MAPS.glob("movingai/*.cardinal.tsv")), ids=lambda file: file.name)
def test_every_listed_length_is_found(table):
    expected = [line.split()[4] for line in table.read_text().splitlines()[1:]]
    map_file = table.with_name(table.name.replace(".cardinal.tsv", ".map"))
    assert len(expected) > 500
    assert waystone("path", map_file, "--queries", table).stdout.splitlines() == expected


def test_one_query_prints_its_steps_and_on_request_its_tiles(room):
    assert waystone("path", room, 0, 0, 2, 2).stdout == "4\n"
    assert waystone("path", room, 0, 0, 2, 2, "--tiles").stdout == "4 0,1 0,2 1,2 2,2\n"


@pytest.mark.parametrize("goal, reason", [((1, 1), "goal 1,1 is solid"), ((-1, 0), "goal -1,0 is outside the world")])
def test_bad_tile_is_an_answer_with_a_reason(room, goal, reason):
    result = waystone("path", room, 0, 0, *goal)
    assert result.stdout == "-1\n"
    assert reason in result.stderr


def test_world_may_lie_at_negative_coordinates(tmp_path):
    chunk = {"x": -3, "y": -2, "width": 3, "height": 2, "data": [0, 1, 0, 0, 0, 0]}
    layer = {"type": "tilelayer", "name": "collision", "chunks": [chunk]}
    tileset = {"firstgid": 1, "name": "walls", "tilecount": 1, "tilewidth": 16, "tileheight": 16}
    world = {"type": "map", "orientation": "orthogonal", "infinite": True, "width": 3, "height": 2}
    world |= {"tilewidth": 16, "tileheight": 16, "layers": [layer], "tilesets": [tileset]}
    (tmp_path / "west.tmj").write_text(json.dumps(world))
    result = waystone("path", tmp_path / "west.tmj", -3, -2, -1, -2, "--tiles")
    assert result.stdout == "4 -3,-1 -2,-1 -1,-1 -1,-2\n"


@pytest.mark.parametrize(
    "queries",
    [
        QUERIES,
        QUERIES.replace("\n", "\r\n"),
        QUERIES.replace("\n", "\r"),
        "\ufeff" + QUERIES,
        QUERIES.replace("\n", "\n\n \t\n"),
        QUERIES.replace("\t", "  ").rstrip(),
        QUERIES.removeprefix("# ").upper(),
    ],
    ids=["clean", "crlf", "cr", "bom", "blank lines", "spaces", "bare header"],
)
def test_queries_read_the_same_however_they_were_saved(room, queries):
    assert ask(room, queries).stdout == "4\n-1\n0\n"


@pytest.mark.parametrize(
    "line, cause",
    [
        ("0 0 1", "goal_y is missing"),
        ("0\t\t1\t0\t1", "start_y is missing"),
        ("0 0 1.5 0", "goal_x must be a whole number"),
        ("0 0 0 1e30", "goal_y must be a whole number"),
    ],
)
def test_bad_query_names_its_line_and_nothing_is_answered(room, line, cause):
    result = ask(room, f"0 0 1 0\r\n\r\n{line}\r\n", status=1)
    assert f"line 3: {cause}" in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("arguments", [[], [0, 0, 1], [0, 0, 1, "east"], [0, 0, 1, 0, "--queries=q.tsv"]])
def test_wrong_usage_is_status_2(room, arguments):
    assert waystone("path", room, *arguments, status=2).stdout == ""
