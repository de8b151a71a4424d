import json
import tempfile
import textwrap
from pathlib import Path
from typing import Any

import psycopg

from .drawing import tiled_map
from .program import as_flags, waystone
from .waiting import wait_until
from .web import Json

TEST_TICK_MS = 20


class Database:
    """Statements commit at once, and take parameters as %s. A lost connection is made again at the next one."""

    def __init__(self, url: str, name: str) -> None:
        self.url, self.name = url, name
        self._connections: list[psycopg.Connection[Any]] = []
        self._own: psycopg.Connection[Any] | None = None

    def connect(self, **options: Any) -> psycopg.Connection[Any]:
        """Another connection, whose transactions the caller commits. It is closed with this object."""
        connection = psycopg.connect(self.url, **options)
        self._connections.append(connection)
        return connection

    def execute(self, statement: str, *parameters: object) -> psycopg.Cursor[Any]:
        if not self._own or self._own.closed:
            self._own = self.connect(autocommit=True)
        return self._own.execute(statement, parameters or None)

    def rows(self, statement: str, *parameters: object) -> list[Any]:
        return self.execute(statement, *parameters).fetchall()

    def row(self, statement: str, *parameters: object) -> Any:
        """The first row as a tuple, or None."""
        return self.execute(statement, *parameters).fetchone()

    def value(self, statement: str, *parameters: object) -> Any:
        row = self.row(statement, *parameters)
        return row and row[0]

    def tile_of(self, character_id: str) -> Any:
        return self.row(
            "SELECT world_tile_x, world_tile_y FROM waystone.characters WHERE character_id = %s", character_id
        )

    def steps_of(self, character_id: str) -> list[Any]:
        """The tiles of its steps in the history, in order; its spawn and teleports apart."""
        return self.rows(
            """SELECT world_tile_x, world_tile_y FROM waystone.steps WHERE character_id = %s AND kind = 'step'
               ORDER BY committed_at, tick, step_index""",
            character_id,
        )

    def events(self, kind: str) -> list[Any]:
        """The character_id and data of each event of this type, in order."""
        return self.rows("SELECT character_id, data FROM waystone.events WHERE type = %s ORDER BY event_id", kind)

    def present(self) -> dict[str, str]:
        """The world of each present character."""
        return dict(self.rows("SELECT character_id, world FROM waystone.map_presence"))

    def command(self, call: str, *parameters: object) -> str:
        """command("teleport(%s, 3, 4)", "ada") waits until a tick has done that, and returns the outcome."""
        command_id = self.value(f"SELECT waystone.{call}", *parameters)
        done = """SELECT data ->> 'outcome' FROM waystone.events
                  WHERE type = 'command_done' AND (data ->> 'command_id')::bigint = %s"""
        wait_until(lambda: bool(self.row(done, command_id)), f"the outcome of {call}")
        return str(self.value(done, command_id))

    def migrate(self) -> None:
        waystone("migrate", "--database", self.url)

    def import_file(self, path: Path, world: str = "main", **flags: Any) -> None:
        """Keywords are import's flags. The tick is short, unless tick_ms is given; None gives the default."""
        flags = {"database": self.url, "world": world, "tick_ms": TEST_TICK_MS, **flags}
        waystone("import", path, *as_flags(flags))

    def import_grid(self, grid: str, world: str = "main", objects: list[Json] | None = None, **flags: Any) -> None:
        """A text grid, which may be indented; with objects, as a Tiled map. Its maps are named after the world."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{world}.tmj" if objects else f"{world}.txt")
            path.write_text(json.dumps(tiled_map(grid, objects)) if objects else textwrap.dedent(grid).strip() + "\n")
            self.import_file(path, world, **flags)

    def close(self) -> None:
        for connection in self._connections:
            connection.close()

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
