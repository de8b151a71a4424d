"""Small Tiled maps for the tests of `waystone map`. Tiles are 16 pixels."""

import json
import struct
import zlib
from xml.etree import ElementTree

from harness import waystone

TYPES = {bool: "bool", int: "int", float: "float", str: "string"}
XML_ROOTS = {".tmx": "map", ".tsx": "tileset", ".tx": "template"}


def properties(**values):
    return [{"name": name, "type": TYPES[type(value)], "value": value} for name, value in values.items()]


def tile_layer(name, rows, **fields):
    """Rows are separated by spaces. A digit is a gid, and a full stop an empty cell."""
    rows = rows.split()
    data = [int(cell) for cell in "".join(rows).replace(".", "0")]
    return {"type": "tilelayer", "name": name, "width": len(rows[0]), "height": len(rows), "data": data} | fields


def object_layer(name, *objects, **fields):
    numbered = [{"id": number} | item for number, item in enumerate(objects, 1)]
    return {"type": "objectgroup", "name": name, "objects": numbered} | fields


def box(x, y, width=1, height=1, **fields):
    return {"x": x * 16, "y": y * 16, "width": width * 16, "height": height * 16} | fields


def points(*pairs):
    return [{"x": x * 16, "y": y * 16} for x, y in pairs]


def tileset(*tiles, **fields):
    numbered = [{"id": number} | tile for number, tile in enumerate(tiles)]
    return {"firstgid": 1, "name": "tiles", "tilewidth": 16, "tileheight": 16, "tiles": numbered} | fields


def tiled_map(width, height, *layers, **fields):
    size = {"width": width, "height": height, "tilewidth": 16, "tileheight": 16}
    return {"type": "map", "orientation": "orthogonal", "layers": list(layers), "tilesets": []} | size | fields


def tmx(width, height, body, attributes='orientation="orthogonal"'):
    size = f'width="{width}" height="{height}" tilewidth="16" tileheight="16"'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<map {size} {attributes}>\n{body}\n</map>\n'


def as_xml(node, tag="map"):
    """The element that Tiled writes for a node of its JSON."""
    element = ElementTree.Element(tag)
    lists = {
        "tilesets": "tileset",
        "tiles": "tile",
        "objects": "object",
        "properties": "property",
        "animation": "frame",
    }
    for key, value in node.items():
        if key == "layers":
            element.extend(as_xml(layer, layer["type"].replace("tilelayer", "layer")) for layer in value)
        elif key in lists:
            parent = ElementTree.SubElement(element, key) if key in ("properties", "animation") else element
            parent.extend(as_xml(item, lists[key]) for item in value)
        elif key == "data":
            ElementTree.SubElement(element, key, encoding="csv").text = ",".join(map(str, value))
        elif key == "image":
            size = {side: str(node[key + side]) for side in ("width", "height") if key + side in node}
            ElementTree.SubElement(element, key, size, source=value)
        elif key in ("polygon", "polyline"):
            ElementTree.SubElement(element, key, points=" ".join(f"{point['x']},{point['y']}" for point in value))
        elif key in ("ellipse", "capsule", "point"):
            element.extend([ElementTree.Element(key)] * value)
        elif isinstance(value, dict):
            element.append(as_xml(value, key))
        elif key not in ("imagewidth", "imageheight") and (key != "type" or tag in ("object", "tile", "property")):
            is_flag = isinstance(value, bool)
            element.set(key, str(value).lower() if is_flag and key == "value" else str(+value if is_flag else value))
    return element


def png(width, height, color=lambda x, y: (0, 0, 0, 255)):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + bytes(part for x in range(width) for part in color(x, y)) for y in range(height))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def save(path, content):
    """A dict is saved in the syntax that the name asks for."""
    if isinstance(content, dict) and path.suffix in XML_ROOTS:
        content = ElementTree.tostring(as_xml(content, XML_ROOTS[path.suffix]))
    path.parent.mkdir(parents=True, exist_ok=True)
    content = json.dumps(content, indent=1) if isinstance(content, dict) else content
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def grid(path, *flags):
    """The rows, separated by spaces."""
    return " ".join(waystone("map", path, *flags).stdout.split())


def summary(path, *flags):
    return waystone("map", path, *flags).stderr


def world(path, *flags):
    return json.loads(waystone("map", path, "--json", *flags).stdout)


def objects(path, *flags):
    return {item["name"]: item for item in world(path, *flags)["objects"]}


def refusal(path, *flags):
    result = waystone("map", path, *flags, status=1)
    assert result.stdout == "" and result.stderr.count("\n") == 1
    assert f'could not read map "{path}"' in result.stderr
    return result.stderr
