"""What the tests of handlers, timers and private state share."""

import contextlib
import itertools

from harness import Server, field, wait_until

NUMBERS = itertools.count(1)
SLOW_TICK_MS = 60_000  # No step comes during a test, so whatever happens does so between steps.


@contextlib.contextmanager
def shared_server(cluster, worlds, **settings):
    """Gives a database and its server, for all the tests of a file. `worlds` has each one's tick_ms."""
    with cluster.create_database() as database:
        for world, tick_ms in worlds.items():
            database.import_grid(field(24, 8), world, tick_ms=tick_ms)
        with Server(database, messages_per_second=10_000, message_burst=10_000, **settings) as server:
            yield database, server
    cluster.execute(f"DROP DATABASE {database.name} WITH (FORCE)")


def fresh(prefix):
    return f"{prefix}_{next(NUMBERS)}"


def handler(database, body, returns="jsonb", name=None):
    """Creates a handler from PL/pgSQL statements, and returns its name."""
    name = name or fresh("handler")
    database.execute(
        f"""CREATE OR REPLACE FUNCTION {name}(event waystone.event) RETURNS {returns}
            LANGUAGE plpgsql AS $body$ BEGIN {body}; END $body$"""
    )
    return name


def action(database, body, returns="jsonb", **rules):
    """Defines an action whose handler has the same name, and returns that once every world knows it."""
    name = handler(database, body, returns)
    settings = "".join(f", {rule} => {value}" for rule, value in rules.items())
    database.execute(f"SELECT waystone.define_action('{name}', '{name}'{settings})")
    settle(database)
    return name


def settle(database):
    """Waits until every world has taken all that was committed so far."""
    database.execute("SELECT waystone.send_to_world(world, 'null') FROM waystone.worlds")
    wait_until(lambda: not database.value("SELECT count(*) FROM waystone.commands"), "the commands to be applied")


def drained(database):
    wait_until(lambda: not database.value("SELECT count(*) FROM waystone.handler_queue"), "the handlers to finish")


def failures(database, name):
    query = "SELECT sqlstate, message FROM waystone.handler_failures WHERE handler = %s ORDER BY event_id"
    return database.rows(query, name)


def error_of(connection, statement, *parameters):
    """The SQLSTATE and message of a statement that must fail."""
    try:
        connection.execute(statement, *parameters)
    except Exception as error:
        return error.sqlstate, error.diag.message_primary
    raise AssertionError(f"{statement} did not fail")
