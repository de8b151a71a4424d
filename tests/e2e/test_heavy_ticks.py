"""A tick with very many steps is written on several connections, and still keeps the promise."""

import psycopg
import pytest

from harness import Server, field, wait_until

WALKERS = 17_000
POPULATE = """
INSERT INTO waystone.characters (character_id, display_name, world, map_id, local_tile_x, local_tile_y,
    world_tile_x, world_tile_y, destination_tile_x, destination_tile_y, present)
SELECT n, n, 'main', 'main@0,1', 0, 0, 0, 600, 599, 600, true FROM generate_series(1, %s) n"""
# Everyone walks east from 0, so a row agrees with the history if it is as far as it has steps.
OUT_OF_STEP = """
SELECT count(*) FROM waystone.characters
LEFT JOIN (SELECT character_id, count(*) AS steps, max(world_tile_x) AS last FROM waystone.steps
           WHERE kind = 'step' GROUP BY 1) history USING (character_id)
WHERE (world_tile_x, local_tile_x, coalesce(last, 0)) <> (coalesce(steps, 0), world_tile_x, world_tile_x)
    OR (world_tile_x > 0 AND facing <> 'east')"""
# Runs as a transaction commits, if it wrote characters but no history. A tick fires deferred triggers before it
# commits, so the first one defers a second.
FAIL_SPARES_COMMITS = """
CREATE TABLE writes (pid integer);
CREATE TABLE commits (pid integer);
CREATE SEQUENCE refusals;
CREATE FUNCTION defer() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN SET CONSTRAINTS ALL DEFERRED; INSERT INTO public.commits VALUES (NEW.pid); RETURN NULL; END $$;
CREATE CONSTRAINT TRIGGER defer AFTER INSERT ON writes INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION defer();
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN INSERT INTO public.writes VALUES (pg_backend_pid()); RETURN NULL; END $$;
CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM waystone.step_batches WHERE xmin = pg_current_xact_id()::xid) THEN
        RAISE 'refusal %', nextval('public.refusals');
    END IF;
    RETURN NULL;
END $$;
CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON commits INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse();
CREATE TRIGGER note AFTER UPDATE ON waystone.characters EXECUTE FUNCTION note()"""


@pytest.fixture
def crowd(database):
    """They walk along the last row, out of sight of the first."""
    database.import_grid(field(600, 601), chunk_size=600, tick_ms=200)
    database.execute("SET waystone.writer = on")
    database.execute(POPULATE, WALKERS)


def start(database, **settings):
    server = Server(database, **settings)
    wait_until(lambda: server.metrics()['waystone_movers{world="main"}'] == WALKERS, "everyone to walk", 60)
    return server


def clock(database):
    return database.value("SELECT tick FROM waystone.world_clocks")


def let_ticks_pass(database, count):
    tick = clock(database)
    wait_until(lambda: clock(database) >= tick + count, "the world to go on", 60)


def writers_of_rows(database):
    return database.value("SELECT count(DISTINCT xmin::text) FROM waystone.characters")


def test_rows_agree_with_the_history_whoever_wrote_them(database, crowd):
    with start(database, tick_connections=3):
        wait_until(lambda: writers_of_rows(database) == 3, "a tick on three connections", 60)
    assert database.value(OUT_OF_STEP) == 0
    assert database.value("SELECT count(*) - count(DISTINCT tick) FROM waystone.step_batches") == 0


@pytest.mark.parametrize("limit", ["tick_connections", "database_connections"])
def test_with_one_connection_a_tick_is_one_transaction(database, crowd, limit):
    with start(database, **{limit: 1}):
        for _ in range(3):
            let_ticks_pass(database, 1)
            assert writers_of_rows(database) == 1


def test_one_locked_row_holds_back_the_whole_tick(database, crowd):
    with start(database) as server:
        holder = database.connect()
        holder.execute("SELECT FROM waystone.characters WHERE character_id = '1' FOR UPDATE")
        wait_until(lambda: "locked by another transaction" in server.log, "the tick to meet the lock")
        assert database.value(OUT_OF_STEP) == 0
        holder.rollback()
        let_ticks_pass(database, 2)
    assert database.value(OUT_OF_STEP) == 0


def test_a_games_trigger_that_writes_one_row_does_not_stop_the_world(database, crowd):
    database.execute(
        """CREATE TABLE tally AS SELECT 0 AS updates;
           CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS $$
           BEGIN UPDATE tally SET updates = updates + 1; RETURN NULL; END $$;
           CREATE TRIGGER tally AFTER UPDATE ON waystone.characters EXECUTE FUNCTION tally()"""
    )
    with start(database) as server:
        wait_until(lambda: "on one connection for 2 s" in server.log, "two tries at sharing", 60)
        let_ticks_pass(database, 2)
    assert database.value(OUT_OF_STEP) == 0


def stall_between_commits(database):
    database.execute(FAIL_SPARES_COMMITS)
    wait_until(lambda: database.value("SELECT last_value FROM refusals") > 1, "rows to be refused twice", 60)
    assert database.value(OUT_OF_STEP) > 0


def test_a_tick_is_not_sent_until_its_last_row_is_committed(database, crowd):
    with start(database) as server:
        ada = server.join("ada", at=(0, 0))
        ada.intend(599, 0)
        ada.expect("movement_applied")
        stall_between_commits(database)
        unfinished = clock(database)
        while ada.poll():
            continue
        heard_x, _ = ada.model.tile_of("ada")
        stored = "SELECT world_tile_x FROM waystone.steps WHERE character_id = 'ada' AND tick = %s"
        assert database.value(stored, unfinished) == heard_x + 1

        database.execute("DROP TRIGGER refuse ON commits")
        step = ada.poll(10)[0]
        assert (step["type"], step["payload"]["tick"]) == ("movement_applied", unfinished)
    assert database.value(OUT_OF_STEP) == 0


def test_a_tick_whose_history_aged_before_it_was_finished_is_never_sent(database, crowd):
    with start(database) as server:
        stall_between_commits(database)
        database.execute("DELETE FROM waystone.step_batches")
        wait_until(lambda: "reloading world" in server.log, "the world to reload")
        database.execute("DROP TRIGGER refuse ON commits")
        let_ticks_pass(database, 2)


def test_after_a_crash_between_its_commits_the_next_owner_finishes_the_tick(database, crowd):
    server = start(database)
    ada = server.join("ada", at=(0, 0))
    ada.intend(599, 0)
    ada.expect("movement_applied")
    stall_between_commits(database)
    while ada.poll():
        continue
    heard = ada.track()
    server.kill()
    stored = database.steps_of("ada")
    assert stored == [*heard, (len(heard) + 1, 0)]

    database.execute("SELECT waystone.create_character('newcomer', 'main', 0, 0)")
    database.execute("DROP TRIGGER refuse ON commits")
    server.restart()
    with server:
        ada.expect("world_snapshot")
        step = ada.expect("movement_applied", character_id="ada")
        assert step["previous_world_tile_x"] >= len(stored)
    assert database.value(OUT_OF_STEP) == 0


def test_a_replaced_owner_cannot_join_a_tick(database):
    database.import_grid(field(3))
    with Server(database):
        owner, epoch = database.row("SELECT server_id, epoch FROM waystone.world_clocks")
        join = "SELECT waystone.join_tick('main', %s, %s)"
        database.execute(join, owner, epoch)
        with pytest.raises(psycopg.Error, match="epoch"):
            database.execute(join, owner, epoch - 1)
