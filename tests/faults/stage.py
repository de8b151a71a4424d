"""What the faults are done to: a primary with a synchronous replica, servers behind proxies, and perhaps NATS."""

import contextlib
import random
from typing import Any, Callable, Iterator

import psycopg
from harness import Cluster, NatsCluster, NatsProxy, Server, reserved_port, wait_until

from .layout import CROWD_WORLD, MARCH_TICK_MS, REST_TICK_MS, RING, set_up
from .proxy import Network

Fault = Callable[[random.Random], bool]  # Returns whether it struck.

POSTGRES: dict[str, Any] = {
    "synchronous_standby_names": "*",
    "wal_retrieve_retry_interval": "100ms",
    "wal_keep_size": "128MB",
    "max_connections": 200,
    "shared_buffers": "16MB",
}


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


class Stage:
    def __init__(self, stack: contextlib.ExitStack, owner_count: int, edge_count: int) -> None:
        """The stack ends all that this starts. Without edges there is no NATS."""
        self.pair = stack.enter_context(Pair())
        self.nats = stack.enter_context(NatsCluster()) if edge_count else None
        with self.pair.primary.create_database() as database:
            self.database_name = database.name
            self.tokens = set_up(database)
        self.networks: list[Network] = []
        self.bus_proxies: list[list[NatsProxy]] = []  # For each server, one to each node.
        self.servers: list[Server] = []
        for number in range(owner_count + edge_count):
            self.networks.append(stack.enter_context(self.pair.network()))
            nodes = self.nats.nodes if self.nats else []
            nodes = nodes[number % 3 :] + nodes[: number % 3]
            self.bus_proxies.append([stack.enter_context(NatsProxy(node.port, number)) for node in nodes])
            self.servers.append(stack.enter_context(self._start_server(number, is_edge=number >= owner_count)))

    def _start_server(self, number: int, is_edge: bool) -> Server:
        return Server(
            self.networks[number].url(self.database_name),
            nats=",".join(proxy.url for proxy in self.bus_proxies[number]) or None,
            edge=is_edge or None,
            listen=f"127.0.0.1:{reserved_port()}",
            database_timeout_seconds=2,
            grace_seconds=3,
            step_retention_seconds=86400,
            event_retention_seconds=86400,
        )

    def connect(self) -> psycopg.Connection[Any]:
        """Straight to the primary, as game code would."""
        return psycopg.connect(self.pair.primary.url(self.database_name, self.database_name))

    def _set_crowds_tick(self, tick_ms: int) -> bool:
        with contextlib.suppress(psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction):
            with self.connect() as connection:
                connection.execute("UPDATE waystone.worlds SET tick_ms = %s WHERE world = %s", (tick_ms, CROWD_WORLD))
            return True
        return False

    @contextlib.contextmanager
    def march(self) -> Iterator[None]:
        """Meanwhile the crowd's world makes heavy ticks."""
        wait_until(lambda: self._set_crowds_tick(MARCH_TICK_MS), "the march to start", 120)
        yield
        wait_until(lambda: self._set_crowds_tick(REST_TICK_MS), "the march to end", 120)

    def owner_of(self, world: str) -> Server | None:
        with contextlib.suppress(psycopg.OperationalError), self.connect() as connection:
            urls = connection.execute("SELECT url FROM waystone.world_owners WHERE world = %s", (world,)).fetchall()
            return next((server for server in self.servers if (server.url,) in urls), None)
        return None

    def log(self, last_lines: int = 0) -> str:
        """Of each server; whole by default."""
        return "".join(f"{each.url} {line}\n" for each in self.servers for line in each.log.splitlines()[-last_lines:])

    def wait_until_served(self) -> None:
        def is_served(world: str) -> bool:
            return any(server.http.get("/readyz", world=world).status == 200 for server in self.servers)

        wait_until(lambda: all(map(is_served, [*RING, CROWD_WORLD])), "every world to be served again")
