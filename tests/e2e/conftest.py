"""Fixtures: a cluster for the session, a database for each test, and servers that must end cleanly."""

import contextlib

import pytest

pytest.register_assert_rewrite("harness")

from harness import Cluster, Server  # noqa: E402


@pytest.fixture(scope="session")
def cluster():
    """Shared by the tests. One that stops or kills PostgreSQL makes a Cluster of its own."""
    with Cluster() as cluster:
        yield cluster


@pytest.fixture
def database(cluster):
    with cluster.create_database() as database:
        yield database
    cluster.execute(f"DROP DATABASE {database.name} WITH (FORCE)")


@pytest.fixture
def serve(database):
    """serve(**settings) starts a server on the test's database; serve(grid) first imports the world "main"."""
    with contextlib.ExitStack() as stack:

        def start(grid=None, **settings):
            if grid:
                database.import_grid(grid)
            server = Server(database, **settings)
            stack.callback(lambda: print(server.log))  # Shown when the test fails.
            return stack.enter_context(server)

        yield start
