"""A small world with a door, areas and portals, for the tests of game logic."""

from harness import placed, wait_until

# Three maps of 8 by 8. The vault has a locked door at 4,6; the room at 19,5 has no way in.
GRID = """
    S.......................
    ........................
    ........................
    ........................
    ....#######.......#####.
    ....#.....#.......#...#.
    ..........#.......#...#.
    ....#######.......#####.
"""
# The tiles 20,0 to 21,1, all but the last.
CORNER = [{"x": x, "y": y} for x, y in [(0, 0), (32, 0), (32, 16), (16, 16), (16, 32), (0, 32)]]
OBJECTS = [
    placed("door", "vault_door", 4, 6, locked=True),
    placed("area", "yard", 10, 0, 3, 3),
    placed("area", "corner", 20, 0, 0, 0) | {"polygon": CORNER},
    placed("chest", "chest", 14, 3),
    placed("portal", "well", 0, 7, world="cellar"),
]


def build_town(database, **flags):
    """The worlds "main" and "cellar". Keywords are flags of the first import."""
    database.import_grid(GRID, objects=OBJECTS, chunk_size=8, **flags)
    database.import_grid("S.....", "cellar", [placed("door", "hatch", 4, 0, locked=True)])


def create(database, character_id, x=None, y=None, world="main"):
    assert database.value("SELECT waystone.create_character(%s, %s, %s, %s)", character_id, world, x, y)


def call(connection, text):
    """Calls a function on a connection or a Database, without waiting for a tick, and returns its value."""
    return connection.execute(f"SELECT waystone.{text}").fetchone()[0]


def events(database, kind, character_id=None):
    """The data of such events so far, in order."""
    return [data for who, data in database.events(kind) if character_id in (None, who)]


def event(database, kind, character_id=None, **fields):
    """Waits for the first such event whose data has these fields, and returns the data."""
    return wait_until(
        lambda: next((data for data in events(database, kind, character_id) if fields.items() <= data.items()), None),
        f"the event {kind} {fields}",
    )


def outcome(database, command_id):
    return event(database, "command_done", command_id=command_id)["outcome"]


def slow_down(database, client, tick_ms=100):
    """For a test that must act in the middle of a walk."""
    database.execute("UPDATE waystone.worlds SET tick_ms = %s WHERE world = 'main'", tick_ms)
    client.expect("world_snapshot", tick_ms=tick_ms)


def distance(one, other):
    return abs(one[0] - other[0]) + abs(one[1] - other[1])
