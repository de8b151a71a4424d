"""What the faults are done to: a primary with a synchronous replica, a ring of worlds, and servers behind proxies."""

import contextlib
from typing import Any

import psycopg
from harness import Cluster, Database, Server, field, placed, reserved_port, wait_until

from .proxy import Network

WORLDS = ("north", "east", "south", "west")
WIDTH, HEIGHT, TICK_MS = 12, 6, 80
PORTAL_ON, PORTAL_BACK = (WIDTH - 1, 2), (0, 3)

POSTGRES: dict[str, Any] = {
    "synchronous_standby_names": "*",
    "wal_retrieve_retry_interval": "100ms",
    "wal_keep_size": "128MB",
    "max_connections": 200,
    "shared_buffers": "16MB",
}

# Both tables are written in the transactions that they describe, so they hold exactly what committed.
RECORDS = """
CREATE TABLE public.orders (command_id bigint PRIMARY KEY, kind text, character_id text, world text, x int, y int);
CREATE TABLE public.commits (
    turn bigserial, world text, tick bigint, epoch bigint, url text, made_at timestamptz DEFAULT clock_timestamp());
CREATE FUNCTION public.note_commit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    INSERT INTO public.commits (world, tick, epoch, url)
    VALUES (NEW.world, NEW.tick, NEW.epoch, (SELECT url FROM waystone.servers WHERE server_id = NEW.server_id));
    RETURN NULL;
END $$;
CREATE TRIGGER note_commit AFTER UPDATE OF tick ON waystone.world_clocks
FOR EACH ROW EXECUTE FUNCTION public.note_commit()
"""


class Pair:
    """Two hosts of a URL, one of them the primary. Every commit waits for the other."""

    def __init__(self) -> None:
        self.hosts = [Cluster(**POSTGRES)]
        self.hosts.append(Cluster(self.hosts[0], **POSTGRES))
        self._primary_at = 0

    @property
    def primary(self) -> Cluster:
        return self.hosts[self._primary_at]

    def network(self) -> Network:
        return Network(lambda: self.hosts[0].port, lambda: self.hosts[1].port)

    def fail_over(self) -> None:
        """Kills the primary for good, promotes the replica, and gives it a replica of its own."""
        lost_at, lost = self._primary_at, self.primary
        lost.kill()
        self._primary_at = 1 - lost_at
        self.primary.execute("SELECT pg_promote()")
        self.hosts[lost_at] = Cluster(self.primary, **POSTGRES)
        lost.close()

    def __enter__(self) -> "Pair":
        return self

    def __exit__(self, *_: object) -> None:
        for host in self.hosts:
            host.close()


def build_worlds(database: Database) -> None:
    for place, world in enumerate(WORLDS):
        objects = [
            placed("Portal", "on", *PORTAL_ON, world=WORLDS[(place + 1) % len(WORLDS)], target="back"),
            placed("Portal", "back", *PORTAL_BACK, world=WORLDS[place - 1], target="on"),
            placed("NPC", "cat", 5, 3, wander_radius=3),
        ]
        database.import_grid(field(WIDTH, HEIGHT), world, objects, chunk_size=6, tick_ms=TICK_MS)
    database.execute(RECORDS)


class Stage:
    def __init__(self, stack: contextlib.ExitStack, server_count: int, character_ids: list[str]) -> None:
        """The stack ends all that this starts."""
        self.pair = stack.enter_context(Pair())
        self.tokens = {}
        with self.pair.primary.create_database() as database:
            self.database_name = database.name
            build_worlds(database)
            for place, character_id in enumerate(character_ids):
                database.execute("SELECT waystone.create_character(%s, %s)", character_id, WORLDS[place % len(WORLDS)])
                self.tokens[character_id] = database.value("SELECT waystone.issue_token(%s)", character_id)
        self.networks = [stack.enter_context(self.pair.network()) for _ in range(server_count)]
        self.servers = [stack.enter_context(self._start_server(network)) for network in self.networks]

    def _start_server(self, network: Network) -> Server:
        return Server(
            network.url(self.database_name),
            listen=f"127.0.0.1:{reserved_port()}",
            database_timeout_seconds=2,
            grace_seconds=3,
            step_retention_seconds=86400,
        )

    def connect(self) -> psycopg.Connection[Any]:
        """Straight to the primary, as game code would."""
        return psycopg.connect(self.pair.primary.url(self.database_name, self.database_name))

    def wait_until_served(self) -> None:
        def is_served(world: str) -> bool:
            return any(server.http.get("/readyz", world=world).status == 200 for server in self.servers)

        wait_until(lambda: all(map(is_served, WORLDS)), "every world to be served again")
