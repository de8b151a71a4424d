"""A walk that outlasts a test, for seeing what a fault does to it."""

from harness import field, wait_until

LENGTH = 4000


def build_corridor(database, world="main", **flags):
    database.import_grid(field(LENGTH), world, chunk_size=LENGTH, **flags)


def set_off(server, character_id="ada", **fields):
    walker = server.join(character_id, **fields)
    walker.intend(LENGTH - 1, 0)
    walker.expect("movement_applied", character_id=character_id)
    return walker


def wait_paused(server, reason):
    """Until /readyz gives that reason."""

    def says_why():
        answer = server.http.get("/readyz")
        return answer.status == 503 and reason in answer.error(503, "unavailable")

    wait_until(says_why, f"/readyz to say {reason!r}")


def assert_walks_on(walker, server, database, world="main"):
    """At this server, from where it was last told, with each step stored once."""
    heard = walker.model.tile_of(walker.character_id)
    server.wait_ready(world)
    stored = database.tile_of(walker.character_id)
    assert stored >= heard
    walker.http.url = server.url
    walker.poll_until(lambda: walker.model.tile_of(walker.character_id) > stored, "the walk to go on")
    steps = database.steps_of(walker.character_id)
    assert steps == [(x, 0) for x in range(1, len(steps) + 1)] and set(walker.track()) <= set(steps)
