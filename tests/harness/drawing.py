"""Small maps for tests: text grids, and Tiled maps made from them."""

import textwrap

from .web import Json

TILE_PX = 16


def field(width: int, height: int = 1) -> str:
    """An open grid with its spawn at 0,0."""
    return "S" + "\n".join(["." * width] * height)[1:]


def placed(kind: str, name: str, x: int, y: int, width: int = 1, height: int = 1, **properties: Json) -> Json:
    """A Tiled object over these tiles."""
    types = {bool: "bool", int: "int", float: "float", str: "string"}
    pixels = {"x": x * TILE_PX, "y": y * TILE_PX, "width": width * TILE_PX, "height": height * TILE_PX}
    listed = [{"name": key, "type": types[type(value)], "value": value} for key, value in properties.items()]
    return {"type": kind, "name": name, "properties": listed, **pixels}


def polyline(kind: str, name: str, tiles: list[tuple[int, int]], **properties: Json) -> Json:
    """A Tiled object that runs through the centres of these tiles."""
    points = [{"x": (x - tiles[0][0]) * TILE_PX, "y": (y - tiles[0][1]) * TILE_PX} for x, y in tiles]
    start = {"x": (tiles[0][0] + 0.5) * TILE_PX, "y": (tiles[0][1] + 0.5) * TILE_PX}
    return placed(kind, name, 0, 0, 0, 0, **properties) | start | {"polyline": points}


def tiled_map(grid: str, objects: list[Json]) -> Json:
    rows = textwrap.dedent(grid).split()
    size = {"width": len(rows[0]), "height": len(rows)}
    tile_size = {"tilewidth": TILE_PX, "tileheight": TILE_PX}
    spawns = [placed("Spawn", "spawn", row.index("S"), y) for y, row in enumerate(rows) if "S" in row]
    numbered = [entry | {"id": number} for number, entry in enumerate(spawns + objects, 1)]
    return {
        "type": "map",
        "orientation": "orthogonal",
        **size,
        **tile_size,
        "tilesets": [{"firstgid": 1, "name": "walls", "tilecount": 1, "columns": 1, **tile_size}],
        "layers": [
            {"type": "tilelayer", "name": "Collision", **size, "data": [int(tile == "#") for tile in "".join(rows)]},
            {"type": "objectgroup", "name": "Objects", "objects": numbered},
        ],
    }
