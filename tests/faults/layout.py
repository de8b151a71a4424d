"""The worlds, the characters and the game that a run is played with."""

from pathlib import Path

from harness import Database, Json, field, placed

RING = ("north", "east", "south", "west")  # Imported, and joined by portals.
BODIES_WORLD, EXIT_WORLD = "east", "north"
INSTANCES = ("dungeon", "house")  # Created and removed again and again: from the template, and from a grid.
TEMPLATE = "crypt"

WIDTH, HEIGHT, TICK_MS = 12, 6, 80
PORTAL_ON, PORTAL_BACK, PORTAL_DOWN = (WIDTH - 1, 2), (0, 3), (WIDTH - 1, 5)
PORTAL_EXITS = {"on": PORTAL_BACK, "back": PORTAL_ON, "down": (0, 0)}
QUARRY = [(x, y) for x in (5, 6) for y in range(1, 5)]  # Where rocks grow, on both sides of a border between maps.

# The crowd is the least that makes a tick heavy. It walks down a lane on a map of its own, out of the listeners' sight.
# That is costly, so its world ticks only once a minute, except during a march.
CROWD_WORLD, CROWD_SIZE, LANE_TILES = "parade", 16_000, 1000
MARCH_TICK_MS, REST_TICK_MS = 300, 60_000

GHOST = "ghost"  # Hidden from the start.
BLINKER = "blinker"  # Hidden and shown by turns.
RUNNER = "runner"  # Takes two steps a tick.
ROAMERS = ("ada", "bob", "cy", "dee", GHOST, BLINKER, RUNNER)
LISTENERS = ("listener1", "listener2")  # They walk up and down in the crowd's world.
PLAYERS = ROAMERS + LISTENERS

START_GOLD, SHOP_GOODS = 10, 20


def world_of(payload: Json) -> str:
    """A created world's maps are named after what it was made from. Nobody enters the template itself."""
    name = str(payload["map_id"].partition("@")[0])
    return {TEMPLATE: "dungeon", "grid": "house"}.get(name, name)


def import_worlds(database: Database) -> None:
    grid, cat = field(WIDTH, HEIGHT), placed("NPC", "cat", 3, 3, wander_radius=3)
    for place, world in enumerate(RING):
        objects = [
            placed("Portal", "on", *PORTAL_ON, world=RING[(place + 1) % len(RING)], target="back"),
            placed("Portal", "back", *PORTAL_BACK, world=RING[place - 1], target="on"),
            placed("Portal", "down", *PORTAL_DOWN, world=INSTANCES[place % len(INSTANCES)]),
            cat,
        ]
        database.import_grid(grid, world, objects, chunk_size=6, tick_ms=TICK_MS, bodies_block=world == BODIES_WORLD)
    way_out = placed("Portal", "back", *PORTAL_BACK, world="west", target="on")
    database.import_grid(grid, TEMPLATE, [way_out, cat], chunk_size=6, tick_ms=TICK_MS, sleeps=True)
    lane = ["#" * WIDTH] * (LANE_TILES - HEIGHT) + [".".ljust(WIDTH, "#")] * LANE_TILES
    database.import_grid("\n".join([grid, *lane]), CROWD_WORLD, chunk_size=LANE_TILES, tick_ms=REST_TICK_MS)


def set_up(database: Database) -> dict[str, str]:
    """Returns each player's token."""
    import_worlds(database)
    for name in "records", "crowd", "timers", "shop", "quarry", "instances":
        database.execute((Path(__file__).parent / "sql" / f"{name}.sql").read_text())
    database.execute("SELECT muster_crowd(%s, %s::int, %s::int)", CROWD_WORLD, CROWD_SIZE, LANE_TILES)
    database.execute("SELECT open_site(world) FROM unnest(%s::text[]) AS world", [*RING, CROWD_WORLD])
    database.execute("INSERT INTO shop VALUES (0, %s)", SHOP_GOODS)
    for place, name in enumerate(PLAYERS):
        world = CROWD_WORLD if name in LISTENERS else RING[place % len(RING)]
        database.execute("SELECT waystone.create_character(%s, %s, %s::int, 0)", name, world, place)
        database.execute("SELECT open_purse(%s, %s::int)", name, START_GOLD)
    database.execute("INSERT INTO orders VALUES (waystone.set_hidden(%s, true), 'hide', %s)", GHOST, GHOST)
    database.execute("INSERT INTO orders VALUES (waystone.set_movement(%s, speed => 2), 'speed', %s)", RUNNER, RUNNER)
    return {name: database.value("SELECT waystone.issue_token(%s)", name) for name in PLAYERS}
