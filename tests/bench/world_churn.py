"""Creates, enters, leaves and removes 10,000 worlds, and compares the server and the tables before and after."""

import os
import sys
import time

from measure import Row, print_rows, require, resident_bytes

from harness import Client, Cluster, Database, Server, field, placed, wait_until

PLAYERS = 100
WARM_UP_ROUNDS = 10
MOST_GROWTH = 1.1
BACKLOG_SECONDS = 33  # For so long `main` keeps the players' comings and goings for clients that fall behind.

# Each exit is on a map of its own, or the clients' work would be most of the run's.
# Every other world is made from a grid, and every third name was used in the round before.
ENTER = """
SELECT waystone.create_world(
        name, CASE mod(n, 2) WHEN 0 THEN 'main' END, CASE mod(n, 2) WHEN 1 THEN ARRAY['S...'] END, jsonb_build_object(
            'exit_world', 'main', 'exit_tile_x', mod(n, 10) * 32 + 16, 'exit_tile_y', mod(n / 10, 10) * 32 + 16)),
    waystone.spawn_npc(name, 'rat', 1, 0), waystone.place_prop(name, 'gem', 2, 0),
    waystone.set_tiles(name, 3, 0, 'solid'), waystone.set_timer(name, 'trap', 600),
    waystone.teleport('c' || n, 0, 0, name)
FROM generate_series(1, %s) AS n, concat('w', n, '-', CASE WHEN mod(n, 3) > 0 THEN %s::int END) AS name"""
# Half of the players leave, and the others are put out by the removal.
LEAVE = """
SELECT waystone.teleport(character_id, exit_tile_x, exit_tile_y, 'main')
FROM waystone.characters JOIN waystone.worlds USING (world) WHERE mod(character_no, 4) < 2;
SELECT waystone.remove_world(world) FROM waystone.worlds WHERE created"""
TABLES = """SELECT oid::regclass::text FROM pg_class
            WHERE relnamespace = 'waystone'::regnamespace AND relkind IN ('r', 'p') AND NOT relispartition"""


def take_removals(database: Database) -> int:
    return int(database.value("SELECT count(*) FROM waystone.take_events('game', 100000) WHERE type = 'world_removed'"))


def follow(player: Client, is_in_main: bool) -> None:
    """Polls until the next world's snapshot. The harness's own poll would keep and model every message."""

    def has_arrived() -> bool:
        batch = player.http.get("/v1/messages", cursor=player.cursor, wait=1).ok()
        player.cursor = batch["cursor"]
        worlds = [message["payload"]["world"] for message in batch["messages"] if message["type"] == "world_snapshot"]
        return any((world == "main") == is_in_main for world in worlds)

    wait_until(has_arrived, "a snapshot")


def churn(database: Database, players: list[Client], rounds: range) -> None:
    removals = 0
    for number in rounds:
        database.execute(ENTER, len(players), number)
        for player in players:
            follow(player, is_in_main=False)
        database.execute(LEAVE)
        for player in players:
            follow(player, is_in_main=True)
        wait_until(lambda: not database.rows("SELECT FROM waystone.worlds WHERE created"), "the removals")
        removals += take_removals(database)
    require(removals == len(players) * len(rounds), f"the consumer heard of {removals} removals")


def rows_at_rest(database: Database, server: Server) -> dict[str, int]:
    """Once retention has passed."""

    def has_passed() -> bool:
        take_removals(database)
        left = ["events", "step_batches", "commands", "released_catalogs"]
        return not any(database.rows(f"SELECT FROM waystone.{table} LIMIT 1") for table in left)

    time.sleep(BACKLOG_SECONDS)
    wait_until(has_passed, "retention", timeout=120)
    require(server.metrics()["waystone_worlds_awake"] == 1, "a removed world is still awake")
    places = database.value("SELECT count(*) FROM waystone.consumers, jsonb_object_keys(places)")
    return {table: database.value(f"SELECT count(*) FROM {table}") for table, in database.rows(TABLES)} | {
        "the consumer's places": places
    }


def run(count: int) -> list[Row]:
    with Cluster() as cluster, cluster.create_database() as database:
        database.import_grid(field(320, 320), objects=[placed("npc", "bat", 5, 5)], tick_ms=None, view_distance=1)
        with Server(database, grace_seconds=600, step_retention_seconds=10, event_retention_seconds=10) as server:
            players = [server.join(f"c{number}") for number in range(1, PLAYERS + 1)]
            states = []
            for rounds in (range(WARM_UP_ROUNDS), range(WARM_UP_ROUNDS, WARM_UP_ROUNDS + count // PLAYERS)):
                churn(database, players, rounds)
                tables = rows_at_rest(database, server)
                states.append((tables, resident_bytes(server.pid) / 1e6, len(os.listdir(f"/proc/{server.pid}/fd"))))
            require(not server.log.count("warning"), server.log)
    (old_rows, old_megabytes, old_descriptors), (rows, megabytes, descriptors) = states
    changed = {table: (old_rows[table], rows[table]) for table in rows if rows[table] != old_rows[table]}
    require(not changed, f"these tables changed: {changed}")
    require(descriptors <= old_descriptors, f"descriptors rose from {old_descriptors} to {descriptors}")
    work, before = f"{count:,} worlds created, entered, left and removed", "before"
    return [
        Row(work, "memory, MB", [megabytes], before, [old_megabytes], at_most=MOST_GROWTH),
        Row(work, "descriptors", [descriptors], before, [old_descriptors], at_most=1),
        Row(work, "rows in all tables", [sum(rows.values())], before, [sum(old_rows.values())], at_most=1),
    ]


if __name__ == "__main__":
    print_rows(run(int(sys.argv[1]) if sys.argv[1:] else 10_000))
