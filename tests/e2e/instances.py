"""Creating and removing worlds, for the tests of that."""

import json

from harness import wait_until


def create_world(database, world, template="main", grid=None, **settings):
    call = "SELECT waystone.create_world(%s, %s, %s, %s::jsonb)"
    if grid:
        template, settings = None, {"tick_ms": 20, **settings}
    assert database.value(call, world, template, grid, json.dumps(settings))


def send_in(database, client, world):
    """Returns the snapshot of that world."""
    database.execute("SELECT waystone.teleport(%s, 0, 0, %s)", client.character_id, world)
    return client.expect("world_snapshot", world=world)


def exists(database, world):
    return database.value("SELECT EXISTS (SELECT FROM waystone.worlds WHERE world = %s)", world)


def place_of(database, character_id):
    place = "SELECT world, world_tile_x, world_tile_y FROM waystone.characters WHERE character_id = %s"
    return database.row(place, character_id)


def wait_asleep(database, world):
    asleep = "SELECT NOT awake AND server_id IS NULL FROM waystone.world_clocks WHERE world = %s"
    wait_until(lambda: database.value(asleep, world), f"{world} to sleep")


def fill_worlds(database, count, template="main", **settings):
    """Worlds w1, w2 and so on, each with a present character of the same name once a server runs them."""
    create = """SELECT waystone.create_world('w' || n, %s, settings => %s::jsonb),
                    waystone.create_character('w' || n, 'w' || n)
                FROM generate_series(1, %s) n"""
    database.execute(create, template, json.dumps(settings), count)
    with database.connect() as connection:
        connection.execute("SET waystone.writer = on")
        connection.execute("UPDATE waystone.characters SET present = true WHERE character_id = world")
    database.execute("SELECT waystone.stop(character_id) FROM waystone.characters WHERE character_id = world")
