"""Small LDtk projects for the tests. Cells are 16 pixels unless a layer says otherwise."""

import zlib


def uid(name):
    return zlib.crc32(name.encode())


def layer(kind, name, cell=16, **fields):
    return {"__type": kind, "__identifier": name, "__gridSize": cell, "layerDefUid": uid(name)} | fields


def int_grid(name, rows, values=("",), **fields):
    """Rows are separated by spaces. A digit is a value, and a full stop an empty cell."""
    rows = rows.split()
    cells = [int(cell) for cell in "".join(rows).replace(".", "0")]
    size = {"__cWid": len(rows[0]), "__cHei": len(rows)}
    return layer("IntGrid", name, intGridCsv=cells, values=values, **size) | fields


def entity(identifier, x, y, iid=None, **values):
    fields = [{"__identifier": name, "__value": value} for name, value in values.items()]
    place = {"px": [x * 16 + 8, y * 16 + 16], "__pivot": [0.5, 1], "width": 16, "height": 16}
    return {"__identifier": identifier, "iid": iid or f"{x:04}{y:04}-0", "fieldInstances": fields} | place


def entities(*items, name="Entities"):
    return layer("Entities", name, entityInstances=list(items))


def level(name, width, height, *layers, x=0, y=0, **fields):
    """Layers are given from the top down, as in the file."""
    place = {"worldX": x * 16, "worldY": y * 16, "pxWid": width * 16, "pxHei": height * 16}
    return {"identifier": name, "worldDepth": 0, "layerInstances": list(layers)} | place | fields


def layer_definition(instance):
    names = enumerate(instance.get("values", ()), 1)
    values = [{"value": number, "identifier": name or None} for number, name in names]
    head = {"identifier": instance["__identifier"], "type": instance["__type"], "uid": instance["layerDefUid"]}
    return head | {"gridSize": instance["__gridSize"], "intGridValues": values}


def project(*levels, layout="Free", tilesets=(), **fields):
    layers = {one["layerDefUid"]: layer_definition(one) for item in levels for one in item["layerInstances"]}
    definitions = {"layers": list(layers.values()), "tilesets": list(tilesets), "entities": []}
    head = {"jsonVersion": "1.5.3", "defaultGridSize": 16, "worldLayout": layout, "worlds": []}
    return head | {"defs": definitions, "levels": list(levels)} | fields
