"""The real parts, for tests and benchmarks: PostgreSQL, the built binary, and clients of both transports.

    with Cluster() as cluster, cluster.create_database() as database:
        database.import_grid("S...#..", tick_ms=20)
        with Server(database, grace_seconds=1) as server:
            ada = server.join("ada")
            ada.walk_to(3, 0)
"""

from .client import Client, Closed, Socket
from .cluster import Cluster, postgres_program
from .database import Database
from .drawing import field, placed, polyline
from .model import Gap, Model
from .motion import Terrain
from .nats import Nats, NatsCluster
from .nats_proxy import NatsProxy
from .program import BINARY, ROOT, SHARED_MAPS, Process, free_port, reserved_port, waystone
from .server import ADMIN_KEY, Server, ServerBehindEdge
from .waiting import wait_until
from .web import Http, Json, Response

__all__ = [
    "ADMIN_KEY",
    "BINARY",
    "ROOT",
    "SHARED_MAPS",
    "Client",
    "Closed",
    "Cluster",
    "Database",
    "Gap",
    "Http",
    "Json",
    "Model",
    "Nats",
    "NatsCluster",
    "NatsProxy",
    "Process",
    "Response",
    "Server",
    "ServerBehindEdge",
    "Socket",
    "Terrain",
    "field",
    "free_port",
    "placed",
    "polyline",
    "postgres_program",
    "reserved_port",
    "wait_until",
    "waystone",
]
