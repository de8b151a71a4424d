#!/usr/bin/env python3
"""A game on the demo world: a shop, a key that opens the cave for its owner alone, a chest and a monster.

    python3 cave_game.py DATABASE_URL

It keeps nothing in memory. Taking events, changing the game's tables and commanding the world are one transaction,
so it can be killed at any moment, or run twice at once, and no event is lost or handled twice.
"""

import select
import sys
import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Callable

import psycopg
from psycopg.rows import class_row
from psycopg.types.json import Jsonb

WORLD = "demo"
STARTING_GOLD = 30
PRICES = {"key": 20, "potion": 1}
CHEST_GOLD = 25
MONSTER_TOLL = 2

TABLES = """
SELECT pg_advisory_xact_lock(hashtext('cave game'), 0);
CREATE TABLE IF NOT EXISTS players (
    character_id text PRIMARY KEY REFERENCES waystone.characters ON DELETE CASCADE,
    gold integer NOT NULL CHECK (gold >= 0),
    items text[] NOT NULL DEFAULT '{}',
    looted_at timestamptz NOT NULL DEFAULT '-infinity'
)
"""

Database = psycopg.Connection[Any]


@dataclass
class Event:
    world: str
    type: str
    character_id: str
    data: dict[str, Any]
    committed_at: datetime


def tell(db: Database, player: str, text: str) -> None:
    db.execute("SELECT waystone.send_to_character(%s, %s)", [player, Jsonb({"text": text})])


def welcome(db: Database, event: Event) -> None:
    enrol = "INSERT INTO players (character_id, gold) VALUES (%s, %s) ON CONFLICT DO NOTHING"
    if db.execute(enrol, [event.character_id, STARTING_GOLD]).rowcount:
        tell(db, event.character_id, f"You have {STARTING_GOLD} gold. The shopkeeper sells the key to the cave.")


def show_prices(db: Database, event: Event) -> None:
    if event.data["area"] == "shop":
        tell(db, event.character_id, ", ".join(f"{item}: {price} gold" for item, price in PRICES.items()))


def sell(db: Database, player: str, item: str) -> None:
    if item not in PRICES:
        return tell(db, player, "I do not sell that.")
    paid = db.execute(
        """UPDATE players SET gold = gold - %(price)s, items = items || %(item)s::text
           WHERE character_id = %(player)s AND gold >= %(price)s AND (%(item)s <> 'key' OR 'key' <> ALL (items))
           RETURNING gold""",
        {"player": player, "item": item, "price": PRICES[item]},
    ).fetchone()
    if not paid:
        return tell(db, player, f"A {item} costs {PRICES[item]} gold, and nobody gets a second key.")
    if item == "key":
        db.execute("SELECT waystone.grant_access(%s, 'cave_door', %s)", [player, WORLD])
    tell(db, player, f"Here is your {item}. You have {paid[0]} gold left.")


def loot(db: Database, player: str, when: datetime) -> None:
    found = db.execute(
        """UPDATE players SET gold = gold + %(gold)s, looted_at = %(when)s
           WHERE character_id = %(player)s AND looted_at < %(when)s - interval '1 minute'""",
        {"player": player, "gold": CHEST_GOLD, "when": when},
    ).rowcount
    tell(db, player, f"You find {CHEST_GOLD} gold." if found else "The chest is empty. Come back in a minute.")


def act(db: Database, event: Event) -> None:
    # The server vouches that the player stood next to the target. The name and the data are the client's own words.
    target, details = event.data.get("target"), event.data.get("data")
    if event.data["name"] != "use":
        return
    if target == {"npc_id": "shopkeeper"}:
        sell(db, event.character_id, str(details.get("item", "key")) if isinstance(details, dict) else "key")
    elif target == {"object": "chest"}:
        loot(db, event.character_id, event.committed_at)


def send_home(db: Database, event: Event) -> None:
    if event.data["npc_id"] != "monster":
        return
    player = event.character_id
    db.execute("UPDATE players SET gold = greatest(gold - %s, 0) WHERE character_id = %s", [MONSTER_TOLL, player])
    db.execute(
        "SELECT waystone.teleport(%s, spawn_tile_x, spawn_tile_y, world) FROM waystone.worlds WHERE world = %s",
        [player, WORLD],
    )
    tell(db, player, "The monster shakes out your purse and throws you back to the village.")


def report_gap(_: Database, event: Event) -> None:
    print(f"the game was away for too long and missed events: {event.data}", file=sys.stderr)


HANDLERS: dict[str, Callable[[Database, Event], None]] = {
    "present": welcome,
    "area_entered": show_prices,
    "action": act,
    "npc_caught": send_home,
    "events_missed": report_gap,
}


def handle_batch(db: Database) -> int:
    """Returns how many events there were."""
    with db.transaction(), db.cursor(row_factory=class_row(Event)) as cursor:
        events = cursor.execute(
            "SELECT world, type, character_id, data, committed_at FROM waystone.take_events('cave game', 50)"
        ).fetchall()
        for event in events:
            if event.world == WORLD and event.type in HANDLERS:
                try:
                    with db.transaction():
                        HANDLERS[event.type](db, event)
                except (psycopg.errors.NoDataFound, psycopg.errors.ForeignKeyViolation) as error:
                    # The player has been deleted since. Failing would only bring the same event back.
                    print(f"skipped {event.type}: {error.diag.message_primary}", file=sys.stderr)
    return len(events)


def play(url: str) -> None:
    with psycopg.connect(url, autocommit=True) as db, psycopg.connect(url, autocommit=True) as bell:
        db.execute(TABLES)
        bell.execute("LISTEN waystone_events")
        print("the game is running", flush=True)
        while True:
            if not handle_batch(db):
                select.select([bell], [], [], 5)
            bell.pgconn.consume_input()
            while bell.pgconn.notifies():
                pass  # They only wake us.


if __name__ == "__main__":
    while True:
        try:
            play(sys.argv[1] if len(sys.argv) > 1 else "")
        except psycopg.OperationalError as error:
            print(f"{error}; trying again", file=sys.stderr)
            time.sleep(1)
