"""Fixtures: a cluster for the session, a database for each test, and servers that must end cleanly."""

import contextlib

import pytest

pytest.register_assert_rewrite("harness")

from harness import Cluster, Nats, Server  # noqa: E402
from harness.on_demand import DatabaseOnDemand  # noqa: E402
from town import build_town  # noqa: E402

IMPORT_FLAGS = ("chunk_size", "motion", "speed_px", "tick_ms", "view_distance")


@pytest.fixture(scope="session")
def cluster():
    """Shared by the tests. One that stops or kills PostgreSQL makes a Cluster of its own."""
    with Cluster() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def nats():
    """Shared too, which different databases can do."""
    with Nats() as nats:
        yield nats


@pytest.fixture
def database(cluster):
    with DatabaseOnDemand(cluster) as database:
        yield database
    if database.exists:
        cluster.execute(f"DROP DATABASE {database.name} WITH (FORCE)")


@pytest.fixture
def serve(database):
    """serve(**settings) starts a server on the test's database.

    serve(grid, objects, chunk_size=8) first imports the world "main"; the keywords in IMPORT_FLAGS go to that.
    """
    with contextlib.ExitStack() as stack:

        def start(grid=None, objects=None, **settings):
            if grid:
                flags = {name: settings.pop(name) for name in IMPORT_FLAGS if name in settings}
                database.import_grid(grid, objects=objects, **flags)
            server = Server(database, **settings)
            stack.callback(lambda: print(server.log))  # Shown when the test fails.
            return stack.enter_context(server)

        yield start


@pytest.fixture
def town(database, serve):
    """A server on the worlds of town.py."""
    build_town(database)
    return serve()
