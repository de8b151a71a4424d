"""Whatever a function accepted, a tick can commit, and no world waits for another's trouble."""

import psycopg
import pytest

from harness import field, wait_until

POPULATE = """
INSERT INTO waystone.characters (character_id, display_name, world, map_id, local_tile_x, local_tile_y,
    world_tile_x, world_tile_y)
SELECT n, n, 'main', 'main', 0, 0, 0, 0 FROM generate_series(1, %s) n"""


def commands_left(database):
    return database.value("SELECT count(*) FROM waystone.commands")


@pytest.mark.timeout(400)
def test_one_transaction_can_send_100000_characters_to_another_world(database, serve):
    database.import_grid(field(4, 4), world="cave")
    database.import_grid(field(4, 4))
    database.execute("SET waystone.writer = on")
    database.execute(POPULATE, 100_000)
    server = serve()
    database.execute("SELECT count(waystone.teleport(character_id, 2, 3, 'cave')) FROM waystone.characters")
    wait_until(lambda: not database.value("SELECT min(command_id) FROM waystone.commands"), "the moves", 240)
    assert database.rows(
        "SELECT world, world_tile_x, world_tile_y, count(*) FROM waystone.characters GROUP BY 1, 2, 3"
    ) == [("cave", 2, 3, 100_000)]
    assert database.value("SELECT count(*) FROM waystone.events WHERE data ->> 'outcome' = 'reached'") == 100_000
    assert "reloading" not in server.log


def test_messages_of_more_bytes_than_one_commit_takes_all_arrive(database, serve):
    server = serve(field(4, 4))
    server.login("ada")
    count = 5000
    database.execute(
        "SELECT count(waystone.send_to_character('ada', to_jsonb(repeat('x', 16000)))) FROM generate_series(1, %s)",
        count,
    )
    wait_until(lambda: not commands_left(database), "the messages", 120)
    assert len(database.events("command_done")) == count
    assert database.value("SELECT count(DISTINCT xmin::text) FROM waystone.events WHERE type = 'command_done'") > 1


def test_past_the_limit_a_transactions_messages_are_refused_to_the_caller(database):
    database.import_grid(field(4, 4))
    with database.connect() as game:
        game.execute("SELECT waystone.send_to_world('main', '1')")
        assert game.execute("SHOW waystone.message_bytes").fetchone() == ("1",)
        game.execute("SELECT set_config('waystone.message_bytes', (2 ^ 30)::bigint::text, true)")
        with pytest.raises(psycopg.errors.ProgramLimitExceeded, match="commit, and send the rest"):
            game.execute("SELECT waystone.send_to_world('main', '1')")


def test_worlds_that_wait_for_locks_leave_connections_to_the_others(database, serve):
    stuck = [f"stuck{n}" for n in range(8)]
    for world in ["main", *stuck]:
        database.import_grid(field(8, 8), world=world)
    server = serve(database_connections=4)
    players = [server.join(world, at=(0, 0), world=world) for world in stuck]
    ada = server.join("ada", at=(0, 0), world="main")
    holder = database.connect()
    holder.execute("SELECT FROM waystone.characters WHERE character_id = ANY (%s) FOR UPDATE", [stuck])
    for player in players:
        player.intend(7, 7)
    wait_until(lambda: server.log.count("locked by another transaction") >= len(stuck), "all to meet the lock")
    assert ada.walk_to(7, 7)["movement_status"] == "reached"
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
    wait_until(lambda: database.value(waiting) == 1, "one connection to wait for them all")
    holder.rollback()
    for player in players:
        assert player.walk_end()["movement_status"] == "reached"


def test_a_command_follows_its_character_out_of_a_world_that_nobody_serves(database, serve):
    database.import_grid(field(4, 4), world="cave")
    database.import_grid(field(4, 4))
    with serve() as server:
        server.login("ada", world="cave")
        late = database.connect()
        late.execute("SELECT waystone.set_display_name('ada', 'Ada')")
        assert database.command("teleport('ada', 1, 1, 'main')") == "reached"
    serve(world=["main"])
    late.commit()
    wait_until(lambda: database.value("SELECT display_name FROM waystone.characters") == "Ada", "the command")
