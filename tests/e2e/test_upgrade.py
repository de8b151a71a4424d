"""An upgrade beside a running server of the first release: the migration fences it, and nothing told is lost."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from corridor import assert_walks_on, build_corridor, set_off
from harness import Process, first_release
from harness.first_release import FirstReleaseDatabase, FirstReleaseServer

pytestmark = pytest.mark.timeout(600)  # The first of these tests may have to build the first release.

# The first release looks for free worlds twice a second, and may leave one to other servers for 1.5 s.
CLAIM_SECONDS = 2.5


def migrations(database):
    return database.value("SELECT migrations FROM waystone.schema_version")


def owner(database):
    return database.value("SELECT url FROM waystone.world_owners WHERE world = 'main'")


@pytest.fixture
def old(cluster, database):
    """A server of the first release that owns a corridor. It must still stop cleanly when the test ends."""
    try:
        first_release.find_or_build()
    except first_release.NoHistory as reason:
        pytest.skip(str(reason))
    with FirstReleaseDatabase(database.url, database.name) as imported, cluster.create_database() as todays:
        build_corridor(imported)
        todays.migrate()
        if migrations(todays) == migrations(database):
            pytest.skip("there has been no migration since the first release, so nothing fences it")
    with FirstReleaseServer(database) as server:
        yield server
        print(server.log)  # Shown when the test fails.


@contextlib.contextmanager
def polling(walker):
    """Polls in the background, so that the walker hears all that its server tells, up to the last moment."""
    ended = False

    def poll():
        while not ended:
            answer = walker.http.get("/v1/messages", cursor=walker.cursor, wait=0.1)
            if answer.status in (421, 503):
                time.sleep(0.02)
            else:
                walker._take(answer.ok())

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(poll)
        try:
            yield
        finally:
            ended = True
        future.result()


def assert_nobody_serves(database):
    stored = database.tile_of("ada")
    time.sleep(CLAIM_SECONDS)
    assert (database.tile_of("ada"), owner(database)) == (stored, None)


def test_new_server_takes_the_worlds_of_a_running_old_one_which_cannot_take_them_back(database, old, serve):
    walker = set_off(old)
    with polling(walker):
        new = serve()
        new.wait_ready()
    assert owner(database) == new.url
    assert_walks_on(walker, new, database)
    new.terminate()
    assert_nobody_serves(database)


def test_old_server_commits_nothing_after_migrate_and_its_walks_go_on_at_the_new_one(database, old, serve):
    walker = set_off(old)
    with polling(walker):
        database.migrate()
        assert_nobody_serves(database)
    old.terminate()
    assert_walks_on(walker, serve(), database)

    again = Process([first_release.find_or_build(), "serve", database.url, "--listen=127.0.0.1:0"])
    again.wait(status=1)
    assert "newer than this program's" in again.log
