"""All that a run leaves for the checker: what was told, and what the database holds in the end."""

import bisect
import collections
import contextlib
import json
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, Iterable, Iterator

import psycopg
from harness import Gap, Json, Model
from psycopg.rows import dict_row

from .layout import RING
from .players import History
from .server_faults import Outage

Row = dict[str, Any]
Breaches = Iterator[str]

TILE = "ARRAY[world_tile_x, world_tile_y] AS tile"
NO_MARCHER = "coalesce(character_id, '') NOT LIKE 'marcher%'"
QUERIES = (
    {
        "steps": f"""SELECT character_id, world, tick, kind, {TILE}, committed_at AS time,
                     ARRAY[previous_world_tile_x, previous_world_tile_y] AS previous
                 FROM waystone.steps WHERE {NO_MARCHER} ORDER BY committed_at, step_index""",
        "events": f"""SELECT event_id, character_id, world, tick, type, data, committed_at AS time
                  FROM waystone.events WHERE {NO_MARCHER} ORDER BY committed_at, event_id""",
        "characters": f"SELECT character_id, world, {TILE} FROM waystone.characters WHERE {NO_MARCHER}",
        "worlds": "SELECT world FROM waystone.worlds",
        "props": "SELECT prop_id FROM waystone.props",
        "private_states": "SELECT character_id, value FROM waystone.private_states WHERE key = 'purse'",
        "handler_failures": "SELECT event_id, world, handler, sqlstate, message FROM waystone.handler_failures",
        # The crowd has millions of steps, so marchers with the same record share a row.
        "marchers": f"""SELECT world_tile_y AS y, coalesce(steps, 0) AS steps, coalesce(sum_y, 0) AS sum_y, count(*)
                    FROM waystone.characters AS c
                    LEFT JOIN (
                        SELECT character_no, count(*) AS steps, sum(y) AS sum_y FROM waystone.step_rows GROUP BY 1
                    ) AS s USING (character_no)
                    WHERE NOT {NO_MARCHER} GROUP BY 1, 2, 3""",
        "orders": "SELECT command_id, kind, character_id, world, ARRAY[x, y] AS tile FROM orders",
        "commits": "SELECT world, tick, commit_no, epoch, url, made_at AS time FROM commits ORDER BY turn",
        "deals": "SELECT event_id, purse FROM deals ORDER BY turn",
    }
    | {
        table: f"SELECT * FROM {table}"
        for table in "results heavy_ticks alarms rings shop purses coins pickups scenes creations".split()
    }
)


def grouped(rows: Iterable[Row], *columns: str) -> dict[Any, list[Row]]:
    """By the value of one column, or by a tuple of several. A missing key gives no rows."""
    groups = collections.defaultdict(list)
    for row in rows:
        groups[tuple(row[column] for column in columns) if columns[1:] else row[columns[0]]].append(row)
    return groups


@dataclass
class Evidence:
    faults: dict[str, int]
    outages: list[Outage]
    has_bus: bool
    histories: list[History]
    confirmed_commands: list[int]
    server_log: str
    tables: dict[str, list[Row]]  # By the keys of QUERIES.

    def __getitem__(self, table: str) -> list[Row]:
        return self.tables[table]

    def events_of(self, kind: str) -> list[Row]:
        return [event for event in self["events"] if event["type"] == kind]

    def endings(self) -> dict[int, Row]:
        """Each command's command_done."""
        return {event["data"]["command_id"]: event for event in self.events_of("command_done")}

    def takeover_seconds(self) -> dict[str, list[float]]:
        """By kind of outage, for each world that its server had: the time to the first commit of a later epoch."""
        seconds = collections.defaultdict(list)
        for commits in map(grouped(self["commits"], "world").__getitem__, RING):
            for outage in self.outages:
                first = bisect.bisect(commits, outage.began, key=itemgetter("time"))
                if first and commits[first - 1]["url"] == outage.url:
                    later = (commit for commit in commits[first:] if commit["epoch"] > commits[first - 1]["epoch"])
                    if taken := next(later, None):
                        seconds[outage.kind].append((taken["time"] - outage.began).total_seconds())
        return seconds

    def told(self) -> Iterator[tuple[str, Json]]:
        for history in self.histories:
            yield from messages_of(history)


def messages_of(history: History) -> Iterator[tuple[str, Json]]:
    """Each with the URL of the server that sent it."""
    for url, batch in history.batches:
        for message in json.loads(batch):
            yield url, message


def views_of(history: History) -> Iterator[Model]:
    """What the client holds after each batch. It ends early at a gap, which is one rule's to report."""
    model = Model()
    with contextlib.suppress(Gap, KeyError):
        for _, batch in history.batches:
            for message in json.loads(batch):
                model.apply(message)
            if model.world:
                yield model


def read_tables(connection: psycopg.Connection[Any]) -> dict[str, list[Row]]:
    connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    return {name: connection.cursor(row_factory=dict_row).execute(query).fetchall() for name, query in QUERIES.items()}
