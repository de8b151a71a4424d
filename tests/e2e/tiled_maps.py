"""Small Tiled maps for the tests of `waystone map`. Tiles are 16 pixels."""

import json

from harness import waystone

TYPES = {bool: "bool", int: "int", float: "float", str: "string"}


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


def save(path, content):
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
