"""Each way to write a map gives the same grid, and each broken file an error that names the cause."""

import base64
import gzip
import json
import os
import pty
import shutil
import struct
import subprocess
import zlib

import pytest
from harness import BINARY, ROOT, SHARED_MAPS, waystone
from tiled_maps import box, grid, object_layer, objects, refusal, save, tile_layer, tiled_map, tmx, world

GIDS = [1, 0, 0xFFFF_FFFF, 0, 0x8000_0000, 0x0FFB_EFBE]  # The fifth is empty but flipped; base64 gets + and /.
PACKED = struct.pack("<6I", *GIDS)
EXPECTED = "#.# ..#"
CSV = '<layer name="collision"><data encoding="csv">1,0,1,\n0,0,1\n</data></layer>'


def zstd_frame(data):
    """One stored block. Tiled's own compressed frames are read in the test that runs it."""
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + (len(data) << 3 | 1).to_bytes(3, "little") + data


COMPRESSORS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd_frame}


def packed_map(data, compression):
    data = base64.b64encode(data).decode()
    return tiled_map(3, 2, tile_layer("collision", "... ...", data=data, encoding="base64", compression=compression))


@pytest.mark.parametrize("listed", sorted(SHARED_MAPS.glob("tiled/**/*.solid.txt")), ids=lambda file: file.name)
def test_real_map_gives_its_listed_grid(listed):
    assert waystone("map", str(listed).removesuffix(".solid.txt")).stdout == listed.read_text()


@pytest.mark.parametrize("path", sorted(SHARED_MAPS.glob("movingai/*.map")), ids=lambda file: file.name)
def test_moving_ai_map_gives_its_own_rows(path):
    rows = " ".join(path.read_text().split()[7:])
    assert grid(path) == rows.translate(str.maketrans("GS@OTW", "..####"))


@pytest.mark.parametrize(
    "text",
    [
        "#S#\n..#\n",
        "#S#\r\n..#",
        "#S#\r..#\r",
        "\ufeff#S#\n..#\n",
        "\n  #s#  \n\n\t..#\n\n",
    ],
)
def test_text_grid_reads_alike_however_it_was_saved(tmp_path, text):
    path = save(tmp_path / "Room.TXT", text)
    assert grid(path) == EXPECTED
    assert world(path)["spawn"] == [1, 0]


def test_moving_ai_header_takes_any_order_and_case(tmp_path):
    assert grid(save(tmp_path / "a.map", "Width  3\r\nHEIGHT 2\r\ntype octile\r\n\r\nMAP\r\n@GT\r\nS.W")) == EXPECTED


@pytest.mark.parametrize("compression", COMPRESSORS)
def test_base64_reads_alike_in_every_compression_and_escaping(tmp_path, compression):
    document = packed_map(COMPRESSORS[compression](PACKED), compression)
    text, data = json.dumps(document), document["layers"][0]["data"]
    escaped = "".join(f"\\u{ord(letter):04x}" for letter in data[:4]) + "\\n" + data[4:]
    for variant in (text, text.replace("/", "\\/"), text.replace(data, escaped)):
        assert grid(save(tmp_path / "a.tmj", variant)) == EXPECTED
    layer = f'<layer name="collision"><data encoding="base64" compression="{compression}">\n {data}\n</data></layer>'
    assert grid(save(tmp_path / "a.tmx", tmx(3, 2, layer))) == EXPECTED


TILE_ELEMENTS = "".join(f'<tile gid="{gid}"/>\n' if gid else "<tile/>" for gid in GIDS)
JSON = json.dumps(tiled_map(3, 2, tile_layer("collision", "1.1 ..1")))
SAVED_FORMS = {
    "tile elements": tmx(3, 2, f'<layer name="collision"><data>{TILE_ELEMENTS}</data></layer>'),
    "byte order mark and CRLF": "\ufeff" + tmx(3, 2, CSV).replace("\n", "\r\n"),
    "blank first line": "\n" + tmx(3, 2, CSV),
    "UTF-16": tmx(3, 2, CSV).replace("UTF-8", "UTF-16").encode("utf-16"),
    "Latin-1": tmx(3, 2, CSV.replace("collision", "collision é")).replace("UTF-8", "ISO-8859-1").encode("latin-1"),
    "old doctype": tmx(3, 2, CSV).replace("<map", '<!DOCTYPE map SYSTEM "map.dtd">\n<map'),
    "CDATA and comment": tmx(3, 2, CSV.replace("1,0,1,", "<![CDATA[1,0]]><!-- 9, -->,1,")),
    "JSON with byte order mark": "\ufeff" + JSON,
    "JSON from Godot": JSON.replace("1,", "1.0,").replace("16", "16.0"),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_tiled_map_reads_alike_however_it_was_saved(tmp_path, form):
    assert grid(save(tmp_path / "a.tmx", SAVED_FORMS[form])) == EXPECTED


@pytest.mark.skipif(not shutil.which("tiled"), reason="needs Tiled")
@pytest.mark.parametrize("encoding", ["xml", "csv", "base64", "zlib", "gzip", "zstd"])
def test_every_encoding_that_tiled_exports_gives_one_world(tmp_path, encoding):
    """Tiled saves every layer as the last was encoded, so an empty layer at the end chooses for all."""
    demo = ROOT / "etc/demo/village.tmx"
    empty = bytes(96 * 64 * 4)
    zstd_zeros = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(empty)) + (len(empty) << 3 | 3).to_bytes(4, "little")
    packed = {"base64": empty, "zlib": zlib.compress(empty), "gzip": gzip.compress(empty), "zstd": zstd_zeros}
    if encoding in packed:
        attributes = ' encoding="base64"' + ("" if encoding == "base64" else f' compression="{encoding}"')
        data = base64.b64encode(packed[encoding]).decode()
    else:
        attributes, data = ("", "<tile/>" * 6144) if encoding == "xml" else (' encoding="csv"', "0," * 6143 + "0")
    last = f'<layer name="last" width="96" height="64"><data{attributes}>{data}</data></layer></map>'
    source = save(tmp_path / "source.tmx", demo.read_text().replace("</map>", last))
    shutil.copy(demo.with_suffix(".png"), tmp_path)
    environment = {"QT_QPA_PLATFORM": "offscreen", "HOME": str(tmp_path), "PATH": os.environ["PATH"]}
    for syntax in ("tmx", "json"):
        saved = tmp_path / f"village.{syntax}"
        subprocess.run(["tiled", "--export-map", syntax, source, saved], env=environment, check=True)
        if syntax == "tmx":
            assert saved.read_text().count(f"<data{attributes}>") == 5
        assert grid(saved) == grid(demo)
        assert world(saved) == world(demo)


def test_infinite_map_is_the_box_around_its_chunks_and_solid_between(tmp_path):
    chunks = """<layer name="collision" width="99" height="99"><data encoding="csv">
        <chunk x="-2" y="-2" width="2" height="2">1,0,0,0</chunk>
        <chunk x="2" y="0" width="2" height="2">0,0,0,1</chunk></data></layer>
        <layer name="still empty" width="99" height="99"><data encoding="csv"/></layer>"""
    path = save(tmp_path / "a.tmx", tmx(99, 99, chunks, 'infinite="1"'))
    assert grid(path) == "#.#### ..#### ####.. ####.#"
    maps = world(path, "--chunk-size=2")["maps"]
    assert [(item["map_id"], item["x"], item["y"]) for item in maps] == [("a@0,0", -2, -2), ("a@2,1", 2, 0)]


def test_file_is_cut_only_when_it_is_larger_than_the_chunk_size(tmp_path):
    path = save(tmp_path / "room.txt", "...\n...\n")
    assert [item["map_id"] for item in world(path, "--chunk-size=3")["maps"]] == ["room"]
    assert [list(item.values()) for item in world(path, "--chunk-size=2")["maps"]] == [
        ["room@0,0", 0, 0, 2, 2],
        ["room@1,0", 2, 0, 1, 2],
    ]


def test_designers_property_named_data_is_not_taken_for_tiles(tmp_path):
    chest = box(0, 0, name="chest", properties={"data": [1, 2], "note": '"data": [3]'})
    path = save(tmp_path / "a.tmj", tiled_map(3, 2, object_layer("things", chest), tile_layer("collision", "1.1 ..1")))
    assert objects(path)["chest"]["properties"] == {"data": [1, 2], "note": '"data": [3]'}
    assert grid(path) == EXPECTED


def with_layer(**fields):
    return tiled_map(3, 2, tile_layer("walls", "... ...") | fields)


BROKEN = [
    ("a.txt", "...\n..\n", "line 2 has 2 tiles, expected 3"),
    ("a.txt", "...\n.x.\n", 'line 2, column 2: "x" is not a tile'),
    ("a.txt", "##\n", "every tile is solid"),
    ("a.txt", " \n", "it is empty"),
    ("a.txt", "...\n".encode("utf-16"), "save it as UTF-8"),
    ("a.txt", "." * 16385, "each side must be 1 to 16384"),
    ("a.map", "type octile\nheight 2\nwidth 2\nmap\n..\n", "it has 1 row, expected 2"),
    ("a.map", "type octile\nheight 1\nmap\n..\n", "the header gives no width"),
    ("a.map", "height 1.5\n", "line 1: height must be a whole number"),
    ("a.png", "...", "its name must end in"),
    ("a.tmj", with_layer(data=[0] * 5), 'layer "walls": it has 5 tiles, expected 6'),
    ("a.tmj", with_layer(data=[0] * 700), 'layer "walls": it has 700 tiles, expected 6'),
    ("a.tmj", with_layer(data=[0, -1, 0, 0, 0, 0]), 'tile 2 of its data is "-1"'),
    ("a.tmj", with_layer(data=[1.5] * 6), 'tile 1 of its data is "1.5"'),
    ("a.tmj", with_layer(data=[2**32] * 6), 'is "4294967296"'),
    ("a.tmj", with_layer(data=[[0] * 3] * 2), "not a flat list"),
    ("a.tmj", with_layer(chunks=[0]), 'layer "walls": item 1 of chunks must be an object'),
    ("a.tmj", with_layer(chunks=[{"width": 1, "height": 1}]), 'layer "walls": chunk 1: it has no data'),
    ("a.tmj", with_layer(chunks=[{"x": 1, "width": 2, "height": 1, "data": [0]}]), "chunk at 1,0: it has 1 tile"),
    ("a.tmx", tmx(3, 2, '<layer name="a"><data><chunk/><chunk y="up"/></data></layer>'), '"a": chunk 2: y must be'),
    ("a.tmx", "<chunk/>", 'holds a "chunk", not a Tiled map'),
    ("a.tmj", with_layer(data="a*b"), "not valid base64"),
    ("a.tmj", with_layer(data="AAAA", encoding="hex"), 'encoding "hex"'),
    ("a.tmj", with_layer(name="a\x1b[2J\nb", data=[]), 'layer "a [2J b"'),
    ("a.tmj", packed_map(PACKED, "lzma"), 'compression "lzma"'),
    ("a.tmj", packed_map(PACKED, "zlib"), "compressed data is damaged"),
    ("a.tmj", packed_map(zlib.compress(PACKED)[:-3], "zlib"), "cut short"),
    ("a.tmj", packed_map(zstd_frame(PACKED)[:-3], "zstd"), "cut short"),
    ("a.tmj", packed_map(zlib.compress(bytes(1 << 24)), "zlib"), "more than the 6 tiles expected"),
    ("a.tmj", packed_map(zstd_frame(PACKED * 2), "zstd"), "more than the 6 tiles expected"),
    ("a.tmj", tiled_map(3, 2, orientation="hexagonal"), "orientation is hexagonal"),
    ("a.tmj", tiled_map(3, 2, orientation="staggered"), "orientation is staggered"),
    ("a.tmj", tiled_map(1e30, 2), "width must be a whole number from 1 to 16384, got 1e30"),
    ("a.tmj", tiled_map(3, 2, tilewidth=0), "tilewidth must be"),
    ("a.tmj", tiled_map(3, 2, infinite=True), "has no tiles"),
    ("a.tmj", tiled_map(3, 2, tilesets=[{"source": "gone.tsx"}]), 'gone.tsx": No such file'),
    ("a.tmj", tiled_map(3, 2, tilesets=[{"source": "a.tmj"}]), 'holds a "map", not a tileset'),
    ("a.tmj", tiled_map(3, 2, object_layer("things", {"template": "gone.tx"})), 'gone.tx": No such file'),
    ("a.tmj", tiled_map(3, 2, object_layer("things", {"x": "left"})), 'layer "things": object 1 (""): x must be'),
    ("a.json", {"name": "a package"}, "not a Tiled map"),
    ("a.json", '{"layers": [{"data": [0,\n0,\n0]}],\n oops}', "line 4 is not valid JSON"),
    ("a.json", "[" * 5000, "nested over 128 deep"),
    ("a.tmx", "<a>" * 5000, "nested over 128 deep"),
    ("a.tmx", tmx(3, 2, "<layer>"), "line 4 is not valid XML"),
    ("a.tmx", '<!DOCTYPE map [<!ENTITY other SYSTEM "b.txt">]><map>&other;</map>', "entities are not read"),
    ("a.tmx", '<tileset name="a"/>', 'holds a "tileset", not a Tiled map'),
]


@pytest.mark.parametrize("name, content, cause", BROKEN, ids=[cause for _, _, cause in BROKEN])
def test_broken_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    assert cause in refusal(save(tmp_path / name, content))


def test_tileset_that_is_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "tiles.tsx")
    path = save(tmp_path / "a.tmj", tiled_map(3, 2, tilesets=[{"source": "tiles.tsx"}]))
    assert "not a regular file" in refusal(path)


def test_progress_goes_to_a_terminal_alone(tmp_path):
    data = base64.b64encode(zlib.compress(bytes(2048 * 2048 * 4))).decode()
    layer = {"name": "ground", "data": data, "compression": "zlib"}
    path = save(tmp_path / "a.tmj", tiled_map(2048, 2048, layer))
    assert "importing" not in waystone("map", path, "--json").stderr
    ours, theirs = pty.openpty()
    with subprocess.Popen([BINARY, "map", path, "--json"], stdout=subprocess.DEVNULL, stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        while b"properties seen" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert process.returncode == 0
    assert b"\rimporting: ground " in shown and b"\r\x1b[K2048 by 2048 tiles" in shown
