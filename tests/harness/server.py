from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from .client import Client
from .database import Database
from .program import BINARY, Process, as_flags
from .waiting import wait_until
from .web import Http

ADMIN_KEY = "the-tests-admin-key"


class Server:
    """`waystone serve` on a free port; returns once it is ready.

    Keywords are settings, as in Server(database, guests=True, grace_seconds=0.2, admin_key=None).
    Leaving a `with` block, or terminate(), fails on a crash, a sanitizer's report or an exit status but 0.
    """

    process: Process
    url: str
    http: Http  # Sends no secret.
    admin: Http  # Sends the admin key.

    def __init__(self, database: Database | str, env: dict[str, str] | None = None, **settings: Any) -> None:
        url = database if isinstance(database, str) else database.url
        self.settings = {"database": url, "listen": "127.0.0.1:0", "admin_key": ADMIN_KEY, **settings}
        self.env = env
        self._earlier_log = ""
        self._launch()

    def _program(self) -> Path:
        return BINARY

    def _launch(self) -> None:
        self.process = Process([self._program(), "serve", *as_flags(self.settings)], self.env)
        try:
            self.url = self.process.wait_for_output(r"listening on (\S+)\n")[1]
        except BaseException:
            self.process.popen.kill()
            raise
        if self.settings.get("nats"):
            wait_until(lambda: " to NATS" in self.process.log, "the first try to connect to NATS")
        self.settings["listen"] = urlsplit(self.url).netloc
        self.http, self.admin = Http(self.url), Http(self.url, self.settings["admin_key"])

    @property
    def pid(self) -> int:
        return self.process.popen.pid

    @property
    def log(self) -> str:
        """Standard error, over all restarts."""
        return self._earlier_log + self.process.log

    def kill(self) -> None:
        self.process.kill()

    def terminate(self) -> None:
        self.process.terminate()

    def restart(self) -> None:
        """On the same port, so that clients carry on. Terminates the server first if it still runs."""
        self.terminate()
        self._earlier_log = self.log
        self._launch()

    def wait_ready(self, world: str = "main") -> None:
        """For a world that was imported, or left by another server, after this one started."""
        wait_until(lambda: self.http.request("GET", f"/readyz?world={quote(world)}").status == 200, world)

    def metrics(self) -> dict[str, float]:
        """Each sample by its name and labels, as they are written."""
        lines = self.http.get("/metrics").body.decode().splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if line and not line.startswith("#"))
        return {name: float(value) for name, value in samples}

    def login(
        self, character_id: str, at: tuple[int, int] | None = None, detail: str | None = None, **fields: object
    ) -> Client:
        """A client that has not polled yet. Other keywords are fields of the login."""
        place = {"world_tile_x": at[0], "world_tile_y": at[1]} if at else {}
        answer = self.admin.post("/v1/login", {"character_id": character_id, **place, **fields}).ok()
        return Client(self.url, answer["token"], character_id, detail)

    def join(self, character_id: str, at: tuple[int, int] | None = None, **fields: Any) -> Client:
        """login(), then the first poll: the character is present and the client holds a snapshot."""
        client = self.login(character_id, at, **fields)
        client.poll()
        return client

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.terminate()


class ServerBehindEdge(Server):
    """An owner and an edge, which pass for one server: clients meet the edge, and the rest is the owner's."""

    def __init__(self, database: Database | str, nats: str, **settings: Any) -> None:
        self.owner = Server(database, nats=nats, **settings)
        super().__init__(database, nats=nats, edge=True, **(settings | {"world": None}))

    def wait_ready(self, world: str = "main") -> None:
        self.owner.wait_ready(world)

    def __exit__(self, *_: object) -> None:
        with self.owner:
            self.terminate()
