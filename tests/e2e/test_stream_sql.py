"""The stream functions of SQL, with no server. What reaches clients is in test_streams.py."""

import json
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from harness import ROOT, wait_until
from psycopg.types.json import Jsonb

REFUSALS = json.loads((ROOT / "tests/vectors/stream_refusals.json").read_text())
PACKETS = json.loads((ROOT / "tests/vectors/streams.json").read_text())["packets"]


@pytest.fixture(autouse=True)
def world(database):
    database.import_grid("S...")


def define(database, stream="s", rate=10, schema=None, **settings):
    named = "".join(f", {name} => %s" for name in settings)
    call = f"SELECT waystone.define_stream('main', %s, %s, schema => %s{named})"
    return database.value(call, stream, rate, Jsonb(schema), *settings.values())


def set_state(database, state, character_id=None):
    database.execute("SELECT waystone.set_stream_state('main', 's', %s, %s)", Jsonb(state), character_id)


def refusal(call, *arguments, **keywords):
    with pytest.raises(psycopg.DataError) as raised:
        call(*arguments, **keywords)
    return raised.value.diag.message_primary


def test_wrong_settings_are_refused_in_the_servers_words(database):
    for case in REFUSALS["settings"]:
        assert refusal(define, database, **{"rate": None, **case["settings"]}) == case["message"]
    for setting in ("rate", "fast", "keepalive", "epsilon"):
        for value in ("nan", "inf"):
            assert refusal(define, database, **{setting: float(value)}).startswith(setting)
    assert "control character" in refusal(define, database, "a\nb")
    fields = {f"f{i:03}": "u8" for i in range(255)}
    assert define(database, schema={"struct": fields}) == 0
    assert "z is past the limit of 256" in refusal(define, database, schema={"struct": fields | {"z": "u8"}})


def test_wrong_states_are_refused_in_the_servers_words(database):
    for case in REFUSALS["states"]:
        define(database, schema=case["schema"])
        assert refusal(set_state, database, case["state"]) == case["message"]
    assert "does not fit f64" in refusal(set_state, database, [10**400])
    assert database.value("SELECT count(*) FROM waystone.stream_calls") == 0


def test_states_that_fit_are_taken(database):
    for packet in PACKETS:
        if packet["state"] is not None:
            define(database, schema=packet["schema"])
            set_state(database, packet["state"])
            assert database.value("SELECT value FROM waystone.stream_calls ORDER BY call_id DESC") is not None


def test_size_of_a_state_is_that_of_compact_json(database):
    define(database)
    state = [0] * 16000 + ['" ' * 200]
    state[-1] += " " * (32768 - len(json.dumps(state, separators=",:")))
    set_state(database, state)
    state[-1] += " "
    assert refusal(set_state, database, state) == "state must be at most 32768 bytes as JSON, got 32769"


def test_call_must_suit_the_definition(database):
    with pytest.raises(psycopg.errors.NoDataFound, match='stream "s" is not defined'):
        set_state(database, 1)
    define(database)
    assert "not per character" in refusal(set_state, database, 1, "ada")
    assert "no fast rate" in refusal(database.execute, "SELECT waystone.set_stream_fast('main', 's', true)")
    define(database, per_character=True)
    assert "give a character_id" in refusal(set_state, database, 1)
    with pytest.raises(psycopg.errors.NoDataFound, match='"ada": it does not exist'):
        set_state(database, 1, "ada")


def test_index_is_kept_until_its_stream_is_removed(database):
    assert [define(database, f"s{i}") for i in range(255)] == list(range(255))
    with pytest.raises(psycopg.Error, match="already has 255 streams"):
        define(database, "one more")
    database.execute("SELECT waystone.remove_stream('main', 's3')")
    assert define(database, "s9", rate=1) == 9
    assert define(database, "one more") == 3


def test_streams_defined_at_once_get_different_indexes(database):
    first = database.connect()
    first.execute("SELECT waystone.define_stream('main', 'a', 1)")
    with ThreadPoolExecutor() as pool:
        second = pool.submit(database.connect().execute, "SELECT waystone.define_stream('main', 'b', 1)")
        waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'"
        wait_until(lambda: database.value(waiting))
        first.commit()
        assert second.result().fetchone() == (1,)


def test_calls_do_not_pile_up_while_nobody_serves_the_world(database):
    define(database, fast=20)
    for state in range(20):
        set_state(database, state)
        database.execute("SELECT waystone.stream_urgent('main', 's'), waystone.set_stream_fast('main', 's', true)")
    kept = database.rows("SELECT part, value FROM waystone.stream_calls ORDER BY part")
    assert kept == [("fast", True), ("state", 19), ("urgent", None)]
    database.execute("SELECT waystone.remove_stream('main', 's')")
    assert database.value("SELECT count(*) FROM waystone.stream_calls") == 0


def test_open_transaction_holds_up_no_other_caller(database):
    define(database)
    set_state(database, 1)
    database.connect().execute("SELECT waystone.set_stream_state('main', 's', '2')")
    database.execute("SET lock_timeout = '1s'")
    set_state(database, 3)
    assert database.value("SELECT value FROM waystone.stream_calls ORDER BY call_id DESC") == 3
