"""etc/examples/cave_game.py on the demo world."""

import contextlib
import http.client
import itertools
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from town import call

from harness import ROOT, Process, wait_until

SHOPKEEPER, CHEST = {"npc_id": "shopkeeper"}, {"object": "chest"}
SPAWN, CAVE_MOUTH = (31, 32), (72, 26)


@pytest.fixture
def server(database, serve):
    database.import_file(ROOT / "etc" / "demo" / "village.tmx", "demo", tick_ms=5)
    return serve()


class Game:
    """The example, under a role that has only what grant_game_role gives."""

    def __init__(self, cluster, database):
        role = f"{database.name}_game"
        cluster.execute(f"CREATE ROLE {role} LOGIN")
        cluster.execute(f"GRANT {role} TO {database.name}")
        database.execute(f"GRANT CREATE ON SCHEMA public TO {role}")
        call(database, f"grant_game_role('{role}')")
        self.command = [sys.executable, ROOT / "etc" / "examples" / "cave_game.py", cluster.url(database.name, role)]
        self.restart()

    def restart(self):
        self.process = Process(self.command)
        self.process.wait_for_output("the game is running")

    def kill(self):
        self.process.kill()


@pytest.fixture
def game(cluster, database, server):
    game = Game(cluster, database)
    yield game
    game.kill()


def hear(player, words):
    player.expect("game_message", lambda message: words in message["data"]["text"])


def test_the_key_opens_the_cave_for_its_owner_and_the_monster_sends_her_back(server, game):
    ada, bob = server.join("ada"), server.join("bob")
    hear(ada, "You have 30 gold")
    assert ada.intend(*CAVE_MOUTH)["movement_status"] == "blocked"
    ada.send("action", name="use", target=SHOPKEEPER)
    hear(ada, "key: 20 gold")
    hear(ada, "Here is your key. You have 10 gold left")
    assert ada.model.access == {"cave_door": True}
    assert bob.intend(*CAVE_MOUTH)["movement_status"] == "blocked"

    ada.intend(*CAVE_MOUTH)
    ada.expect("movement_applied", teleported=True)
    ada.intend(89, 6)
    hear(ada, "The monster")
    assert ada.model.tile_of("ada") == SPAWN


def test_it_runs_beside_the_demos_own_game(cluster, database, serve):
    server, game = serve(demo_game=True), Game(cluster, database)
    try:
        ada = server.join("ada", (37, 22))
        assert ada.act("use", target=SHOPKEEPER)["result"]["title"] == "Shop"
        ada.poll_until(lambda: ada.model.access == {"cave_door": True}, "the key")
    finally:
        game.kill()


def test_odd_data_and_a_deleted_player_do_not_stop_the_game(database, server, game):
    game.kill()
    server.join("gone").send("action", name="use", target=SHOPKEEPER)
    database.command("delete_character('gone')")
    game.restart()
    ada = server.join("ada")
    for data in ({"item": ["key"]}, {"item": "'; --"}):
        ada.send("action", name="use", data=data, target=SHOPKEEPER)
        hear(ada, "I do not sell that")
    assert database.rows("SELECT character_id, gold FROM players") == [("ada", 30)]


class Player:
    """Plays through crashes as a real client would: it repeats a numbered message until it gets an answer."""

    def __init__(self, server, name, wants_key):
        self.client, self.wants_key = server.join(name), wants_key
        self.sequences, self.acknowledged = itertools.count(1), set()

    def send(self, kind, sequence, **payload):
        def answer():
            with contextlib.suppress(OSError, http.client.HTTPException):
                response = self.client.post(kind, sequence, **payload)
                return response if response.status in (200, 404, 409) else None

        return wait_until(answer, "an answer").json

    def use(self, target, item=None):
        sequence = next(self.sequences)
        answer = self.send("action", sequence, name="use", target=target, data={"item": item, "sequence": sequence})
        if answer.get("type") == "ack":
            self.acknowledged.add(sequence)

    def play(self, over):
        """Much of this is refused: the shopkeeper may be out of view, or the way to the cave shut."""
        while not over.is_set():
            self.use({"object": "shop"})
            for item in ["key" if self.wants_key else "potion", "potion"]:
                self.use(SHOPKEEPER, item)
            for _ in range(3):
                self.use({"object": "cave_mouth"})
                self.send("movement_intent", next(self.sequences), target_tile_x=72, target_tile_y=26)
                self.use(CHEST)


def replay(database, name):
    """A player's gold and items by the game's rules, from the events alone."""
    gold, items, looted_at = 30, [], None
    story = "SELECT type, data, committed_at FROM waystone.events WHERE character_id = %s ORDER BY event_id"
    for kind, data, when in database.rows(story, name):
        if kind == "npc_caught":
            gold = max(gold - 2, 0)
        elif kind == "action" and data["target"] == SHOPKEEPER:
            item = data["data"]["item"]
            price = {"key": 20, "potion": 1}[item]
            if gold >= price and not (item == "key" and item in items):
                gold, items = gold - price, items + [item]
        elif kind == "action" and data["target"] == CHEST:
            if not looted_at or when - looted_at > timedelta(minutes=1):
                gold, looted_at = gold + 25, when
    return gold, items


def kill_in_a_handler(database, game):
    """Between taking events and committing, where a kill at a random time seldom lands."""
    with database.connect() as obstacle:
        obstacle.execute("LOCK TABLE players")
        waiting = "SELECT count(*) FROM pg_locks WHERE relation = 'players'::regclass AND NOT granted"
        wait_until(lambda: database.value(waiting), "the game to handle an event")
        game.kill()


def wait_ticks(database, count):
    clock = "SELECT tick FROM waystone.world_clocks"
    goal = database.value(clock) + count
    wait_until(lambda: database.value(clock) >= goal, "ticks")


def test_gold_keys_and_positions_add_up_while_the_game_and_the_server_are_killed(database, server, game):
    seed = random.randrange(1 << 32)
    print("seed", seed)
    chance, over = random.Random(seed), threading.Event()
    players = {f"p{number}": Player(server, f"p{number}", wants_key=number < 4) for number in range(6)}
    kills = [(server.kill, server), (game.kill, game), (lambda: kill_in_a_handler(database, game), game)] * 5
    chance.shuffle(kills)

    with ThreadPoolExecutor(len(players)) as pool:
        playing = [pool.submit(player.play, over) for player in players.values()]
        try:
            for kill, victim in kills:
                wait_ticks(database, chance.randrange(30))
                kill()
                victim.restart()
            wait_until(lambda: len(database.events("npc_caught")) >= 4, "the monster to catch players")
        finally:
            over.set()
    for future in playing:
        future.result()
    database.command("remove_npc('demo', 'monster')")
    for name in players:
        database.command("freeze(%s)", name)
    at_rest = """SELECT (places -> 'demo')::bigint = (SELECT max(event_id) FROM waystone.events)
                     AND NOT EXISTS (SELECT FROM waystone.commands) FROM waystone.consumers"""
    wait_until(lambda: database.value(at_rest), "the game to catch up")

    for name, player in players.items():
        actions = [data["data"]["sequence"] for who, data in database.events("action") if who == name]
        assert len(actions) == len(set(actions)) and player.acknowledged <= set(actions)

        gold, items = database.row("SELECT gold, items FROM players WHERE character_id = %s", name)
        assert (gold, items) == replay(database, name)
        access = database.rows("SELECT name FROM waystone.character_access WHERE character_id = %s AND allowed", name)
        assert len(access) == items.count("key") == player.wants_key

        steps = database.rows(
            """SELECT kind, ARRAY[previous_world_tile_x, previous_world_tile_y], ARRAY[world_tile_x, world_tile_y]
               FROM waystone.steps WHERE character_id = %s ORDER BY committed_at, step_index""",
            name,
        )
        assert all(before[2] == after[1] for before, after in itertools.pairwise(steps))
        assert tuple(steps[-1][2]) == database.tile_of(name)
        assert player.wants_key or all(tuple(tile) != CAVE_MOUTH for _, _, tile in steps)
        sent_home = sum(kind == "teleport" and tuple(tile) == SPAWN for kind, _, tile in steps)
        assert sent_home == sum(who == name for who, _ in database.events("npc_caught"))
