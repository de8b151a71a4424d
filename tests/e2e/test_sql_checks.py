"""What the public functions accept and refuse when they are called. No server runs."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from town import build_town, call, create


@pytest.fixture(scope="module")
def shared(cluster):
    with cluster.create_database() as database:
        build_town(database)
        create(database, "ada")
        create(database, "mole", world="cellar")
        yield database


@pytest.fixture
def transaction(shared):
    with shared.connect() as connection:
        yield connection
        connection.rollback()


REFUSALS = [
    ("move('nobody', 1, 1)", "P0002", 'cannot move character "nobody": it does not exist'),
    ("move(NULL, 1, 1)", "22004", "character_id is required"),
    ("move('ada', NULL, 1)", "22023", "x must be between"),
    ("move('ada', 1, 1000000001)", "22023", "y must be between -1000000000 and 1000000000, got 1000000001"),
    ("stop('nobody')", "P0002", "cannot stop"),
    ("teleport('ada', 24, 0)", "22023", 'tile 24,0 is outside world "main", which spans 0,0 to 23,7'),
    ("teleport('ada', 6, 0, 'cellar')", "22023", 'outside world "cellar"'),
    ("teleport('ada', 0, 0, 'moon')", "P0002", 'world "moon" does not exist'),
    ("teleport('ada', NULL, 0)", "22004", "both x and y"),
    ("follow('ada', 'ada')", "22023", "cannot follow itself"),
    ("follow('ada', 'nobody')", "P0002", 'cannot follow character "nobody"'),
    ("follow('ada', 'mole')", "55000", "another world"),
    ("follow_npc('ada', 'ghost')", "P0002", 'cannot follow NPC "ghost"'),
    ("set_display_name('ada', '')", "22023", "display_name must be 1 to 200 bytes long, got 0"),
    ("set_display_name('ada', repeat('é', 101))", "22023", "got 202"),
    ("set_metadata('ada', '[1]')", "22023", "metadata must be an object, got [1]"),
    ("set_metadata('ada', NULL)", "22004", "metadata is required"),
    ("set_metadata('ada', jsonb_build_object('a', repeat('x', 2000)))", "22023", "at most 2000 bytes"),
    ("set_metadata('ada', '{\"a\": [1e400]}')", "22003", "64 bits"),
    ("freeze('nobody')", "P0002", "cannot freeze"),
    ("unfreeze('nobody')", "P0002", "cannot unfreeze"),
    ("delete_character('nobody')", "P0002", "cannot delete"),
    ("grant_access('ada', 'chest')", "P0002", 'no door or area named "chest"'),
    ("revoke_access('ada', 'hatch')", "P0002", 'world "main" has no door or area named "hatch"'),
    ("reset_access('ada', 'hatch', 'moon')", "P0002", 'world "moon" does not exist'),
    ("lock_door('main', 'gate')", "P0002", 'named "gate"'),
    ("open_door('main', NULL)", "22004", "name is required"),
    ("spawn_npc('main', 'cat', 4, 4)", "22023", 'tile 4,4 of world "main" is solid'),
    ("spawn_npc('main', '', 1, 1)", "22023", "npc_id must be 1 to 200 bytes"),
    ("spawn_npc('main', 'cat', 1, 1, '{\"behaviour\": \"wander\"}')", "22023", 'no setting "behaviour"'),
    ("spawn_npc('main', 'cat', 1, 1, '{\"behavior\": \"fly\"}')", "22023", "one of static, wander, patrol, chase"),
    ("spawn_npc('main', 'cat', 1, 1, '{\"behavior\": \"patrol\"}')", "22023", "needs the setting patrol"),
    ("spawn_npc('main', 'cat', 1, 1, '{\"sight_range\": 65}')", "22023", "sight_range must be between 0 and 64"),
    ("spawn_npc('main', 'cat', 1, 1, '{\"wander_radius\": 1.5}')", "22023", "a whole number, got 1.5"),
    ("spawn_npc('main', 'cat', 1, 1, '{\"idle_chance\": \"1\"}')", "22023", "a number between 0 and 1"),
    ("spawn_npc('main', 'cat', 1, 1, '{\"patrol\": [1, 2]}')", "22023", "must be [x, y], got 1"),
    ("spawn_npc('main', 'cat', 1, 1, '{\"patrol\": [[1, 99]]}')", "22023", "tile 1,99 is outside"),
    ("steer_npc('main', 'ghost', 1, 1)", "P0002", 'cannot steer NPC "ghost"'),
    ("remove_npc('moon', 'ghost')", "P0002", 'world "moon" does not exist'),
    ("send_to_character('ada', to_jsonb(repeat('x', 16383)))", "22023", "at most 16384 bytes of JSON, got 16385"),
    ("send_to_map('main', 'attic', '{}')", "P0002", 'no map "attic"'),
    ("send_to_world('main', (repeat('[', 66) || repeat(']', 66))::jsonb)", "22023", "64 levels"),
    ("create_character('bob', 'main', 4, 4)", "22023", "is solid"),
    ("create_character('bob', 'main', -1, 0)", "22023", "is outside"),
    ("create_character('bob', 'main', 1)", "22004", "both world_tile_x and world_tile_y"),
    ("create_character('bob', 'moon')", "P0002", 'world "moon" does not exist'),
    ("create_character(repeat('x', 201))", "22023", "character_id must be 1 to 200 bytes"),
    ("issue_token(E'a\"\\nb')", "P0002", r'"a\"\nb"'),
    ("take_events('game', -1)", "22023", "max_count must be between"),
    ("take_events(NULL)", "22004", "consumer is required"),
    ("characters_near('main', 0, 0, -1)", "22023", "radius must be between"),
    ("characters_in_area('main', 'park')", "P0002", 'named "park"'),
    ("is_open('moon', 0, 0)", "P0002", 'world "moon" does not exist'),
    ("positions_at('main', NULL)", "22004", "time is required"),
    ("heat_map('main', cell_size => 0)", "22023", "cell_size must be between"),
]


@pytest.mark.parametrize("text, sqlstate, message", REFUSALS, ids=[refusal[0][:60] for refusal in REFUSALS])
def test_a_wrong_call_is_refused_with_its_cause(transaction, text, sqlstate, message):
    with pytest.raises(psycopg.Error) as refusal:
        call(transaction, text)
    assert message in refusal.value.diag.message_primary
    assert refusal.value.sqlstate == sqlstate


def test_an_npc_is_checked_against_the_commands_before(transaction):
    call(transaction, "spawn_npc('main', 'cat', 1, 1)")
    with pytest.raises(psycopg.errors.UniqueViolation), transaction.transaction():
        call(transaction, "spawn_npc('main', 'cat', 1, 1)")
    with pytest.raises(psycopg.errors.NullValueNotAllowed), transaction.transaction():
        call(transaction, "steer_npc('main', 'cat')")
    call(transaction, "remove_npc('main', 'cat')")
    with pytest.raises(psycopg.errors.NoDataFound), transaction.transaction():
        call(transaction, "steer_npc('main', 'cat', 2, 2)")
    call(transaction, "spawn_npc('main', 'cat', 1, 1)")


def test_a_tile_is_checked_against_the_world_of_the_teleport_before(transaction):
    call(transaction, "teleport('ada', 0, 0, 'cellar')")
    with pytest.raises(psycopg.errors.InvalidParameterValue, match="cellar"), transaction.transaction():
        call(transaction, "teleport('ada', 20, 0)")
    call(transaction, "follow('ada', 'mole')")
    call(transaction, "teleport('ada', 0, 0, 'main')")
    call(transaction, "teleport('ada', 20, 0)")


def test_a_transactions_own_teleport_outranks_one_that_commits_meanwhile(shared, transaction):
    create(shared, "racer")
    call(transaction, "teleport('racer', 0, 0, 'cellar')")
    call(shared, "teleport('racer', 0, 0, 'main')")
    call(transaction, "grant_access('racer', 'hatch')")


@pytest.mark.parametrize("text", ["move('ada', 1, 1)", "teleport('ada', 1, 1)", "stop('ada')", "issue_token('ada')"])
def test_a_character_that_is_being_deleted_no_longer_exists(transaction, text):
    transaction.execute(
        "INSERT INTO waystone.deletions SELECT character_no, world, 0 FROM waystone.characters WHERE world = 'main'"
    )
    with pytest.raises(psycopg.errors.NoDataFound, match='"ada": it does not exist'):
        call(transaction, text)


def test_a_new_character_has_its_map_and_a_spawn_step_at_once(transaction):
    assert call(transaction, "create_character('bob', 'main', 17, 2, 'Bob')")
    assert not call(transaction, "create_character('bob', 'cellar', 1, 0, 'Other')")
    columns = "world, display_name, map_id, local_tile_x, local_tile_y, world_tile_x, world_tile_y"
    row = transaction.execute(f"SELECT {columns} FROM waystone.characters WHERE character_id = 'bob'").fetchone()
    assert row == ("main", "Bob", "main@2,0", 1, 2, 17, 2)
    steps = "SELECT kind, map_id, world_tile_x, previous_world_tile_x FROM waystone.steps WHERE character_id = 'bob'"
    assert transaction.execute(steps).fetchall() == [("spawn", "main@2,0", 17, None)]


def test_creating_a_character_does_not_lift_the_guard(transaction):
    call(transaction, "create_character('bob')")
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        transaction.execute("UPDATE waystone.characters SET world_tile_x = 3")


def test_of_tokens_issued_at_once_one_lives_and_only_hashes_are_stored(shared):
    def issue(connection):
        return [call(connection, "issue_token('ada')") for _ in range(25)]

    with ThreadPoolExecutor(4) as pool:
        tokens = sum(pool.map(issue, [shared.connect(autocommit=True) for _ in range(4)]), [])
    assert all(re.fullmatch(r"[\w-]{43}", token, re.ASCII) for token in tokens)
    stored = dict(shared.rows("SELECT token_hash, ended FROM waystone.tokens"))
    assert set(stored) == {hashlib.sha256(token.encode()).digest() for token in tokens}
    assert sorted(stored.values(), key=str) == [None] + 99 * ["token_replaced"]


def test_no_column_enlarges_the_sample_of_a_table_that_every_tick_writes(shared):
    """ANALYZE takes the sample that its most demanding column asks for."""
    assert not shared.rows(
        """SELECT relname, attname FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
           WHERE relnamespace = 'waystone'::regnamespace AND relkind = 'r' AND attnum > 0 AND NOT attisdropped
               AND relname ~ '^(characters|(events|step_batches)_[0-9])$'
               AND (attstattarget BETWEEN 0 AND 10) IS NOT TRUE"""
    )
