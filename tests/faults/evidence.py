"""All that a run leaves for the checker: what was told, and what the database holds in the end."""

import collections
import json
from dataclasses import dataclass
from typing import Any, Iterator

import psycopg
from harness import Json
from psycopg.rows import dict_row

from .actors import History
from .schedule import Outage

Row = dict[str, Any]

QUERIES = {
    "steps": """SELECT character_id, world, tick, kind, ARRAY[world_tile_x, world_tile_y] AS tile,
                    ARRAY[previous_world_tile_x, previous_world_tile_y] AS previous
                FROM waystone.steps ORDER BY committed_at, step_index""",
    "events": "SELECT character_id, world, tick, type, data FROM waystone.events ORDER BY committed_at, event_id",
    "characters": "SELECT character_id, world, ARRAY[world_tile_x, world_tile_y] AS tile FROM waystone.characters",
    "orders": "SELECT command_id, kind, character_id, world, ARRAY[x, y] AS tile FROM public.orders",
    "commits": "SELECT world, tick, epoch, url, date_part('epoch', made_at) AS time FROM public.commits ORDER BY turn",
}


@dataclass
class Evidence:
    faults: dict[str, int]
    outages: list[Outage]
    histories: list[History]
    confirmed_commands: list[int]
    server_log: str
    steps: list[Row]
    events: list[Row]
    characters: list[Row]
    orders: list[Row]
    commits: list[Row]

    def events_of(self, kind: str) -> list[Row]:
        return [event for event in self.events if event["type"] == kind]

    def steps_by(self, *columns: str) -> dict[tuple[Any, ...], list[Row]]:
        groups = collections.defaultdict(list)
        for step in self.steps:
            groups[tuple(step[column] for column in columns)].append(step)
        return groups

    def takeover_seconds(self) -> dict[str, list[float]]:
        """By kind of outage, for each world that its server had: the time to the first commit of a later epoch."""
        seconds = collections.defaultdict(list)
        for outage in self.outages:
            before = {commit["world"]: commit for commit in self.commits if commit["time"] < outage.began}
            epochs = {world: commit["epoch"] for world, commit in before.items() if commit["url"] == outage.url}
            for commit in self.commits:
                if commit["world"] in epochs and commit["epoch"] > epochs[commit["world"]]:
                    seconds[outage.kind].append(commit["time"] - outage.began)
                    del epochs[commit["world"]]
        return seconds

    def told(self) -> Iterator[tuple[str, Json]]:
        for history in self.histories:
            yield from messages_of(history)


def messages_of(history: History) -> Iterator[tuple[str, Json]]:
    """Each with the URL of the server that sent it."""
    for url, batch in history.batches:
        for message in json.loads(batch):
            yield url, message


def read_tables(connection: psycopg.Connection[Any]) -> dict[str, list[Row]]:
    connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    return {name: connection.cursor(row_factory=dict_row).execute(query).fetchall() for name, query in QUERIES.items()}
