"""The least that PostgreSQL can be asked to do for a tick: a bare table, and nothing but the positions."""

import struct
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

from psycopg import pq

from harness import Database
from measure import require

INT4 = 23
BATCHED = b"""UPDATE bare SET x = u.x, y = u.y FROM unnest($1::int[], $2::int[], $3::int[]) AS u (id, x, y)
              WHERE bare.id = u.id"""
SINGLE = b"UPDATE bare SET x = $2::int, y = $3::int WHERE id = $1::int"


def binary_array(values: list[int]) -> bytes:
    cells = [part for value in values for part in (4, value)]
    return struct.pack(f"!5i{len(cells)}i", 1, 0, INT4, len(values), 1, *cells)


class Share:
    """One connection, and the rows that it updates."""

    def __init__(self, database: Database, ids: range) -> None:
        self.connection = database.connect(autocommit=True)
        self.connection.execute("SET work_mem = '64MB'; SET jit = off")
        self.connection.pgconn.prepare(b"batched", BATCHED)
        self.connection.pgconn.prepare(b"single", SINGLE)
        self.count, self.ids = len(ids), binary_array(list(ids))
        self.places = [binary_array([(n + turn) % 500 for n in ids]) for turn in range(3)]

    def run(self, name: bytes, values: list[bytes], rows: int) -> None:
        result = self.connection.pgconn.exec_prepared(name, values, [pq.Format.BINARY] * len(values))
        require(result.command_tuples == rows, f"the floor's update failed: {result.error_message!r}")

    def update(self, turn: int) -> None:
        self.run(b"batched", [self.ids, self.places[turn % 3], self.places[(turn + 1) % 3]], self.count)


class Floor:
    """Statements are prepared and their parameters encoded beforehand, so only the round trip is timed."""

    def __init__(self, database: Database, count: int, connections: int) -> None:
        self.count = count
        database.execute("CREATE TABLE bare (id integer PRIMARY KEY, x integer, y integer) WITH (fillfactor = 40)")
        database.execute("INSERT INTO bare SELECT n, 0, 0 FROM generate_series(1, %s) n", count)
        database.execute("VACUUM ANALYZE bare")
        ends = [1 + count * n // connections for n in range(connections + 1)]
        self.shares = [Share(database, range(first, end)) for first, end in zip(ends, ends[1:])]
        self.turn = 0

    def batched_seconds(self, period: float) -> float:
        """Then it waits for the rest of the period, so that it meets as many vacuums and cold caches as a tick."""
        self.turn += 1
        with ThreadPoolExecutor(len(self.shares)) as pool:
            began = time.perf_counter()
            list(pool.map(Share.update, self.shares, repeat(self.turn)))
            seconds = time.perf_counter() - began
        time.sleep(max(0, period - seconds))
        return seconds

    def single_steps_a_second(self, steps: int = 1000) -> float:
        rows = [[struct.pack("!i", value) for value in (1 + n % self.count, n, n)] for n in range(steps)]
        began = time.perf_counter()
        for values in rows:
            self.shares[0].run(b"single", values, 1)
        return steps / (time.perf_counter() - began)
