"""Bots play the demo's game while the server and its connections are killed. Fails unless every item adds up.

Each bot works out what its bag must hold from the results that it was sent, and from nothing else.
"""

import argparse
import http.client
import random
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, TypeVar

from harness import Client, Cluster, Database, Json, Response, Server, wait_until

T = TypeVar("T")
Move = tuple[str, Json, Json]  # An action's name, data and target.

PRICES = {"potion": 3, "bomb": 5, "boots": 8, "boat": 15, "sword": 20, "bow": 35}
BAG_CHANGES = {"mine": {"stone": 1}, "build": {"stone": -1}, "drink": {"potion": -1}, "throw": {"bomb": -1}}
BUILDING_SITE = [(x, y) for x in range(27, 31) for y in (40, 41)]
PATIENCE_SECONDS = 45


def tile(place: tuple[int, int]) -> Json:
    return {"world_tile_x": place[0], "world_tile_y": place[1]}


def persist(attempt: Callable[[], T | None]) -> T:
    """Repeats a request, as a real client does, until it is answered."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            if (answer := attempt()) is not None:
                return answer
        except (OSError, http.client.HTTPException):
            pass
        time.sleep(0.1)
    raise TimeoutError("the server did not come back")


class Bot:
    def __init__(self, client: Client, seed: int, stairs_chance: float = 0.03) -> None:
        self.client, self.chance, self.stairs_chance = client, random.Random(seed), stairs_chance
        self.bag = Counter(gold=10, potion=1, bomb=1)
        self.deeds: Counter[str] = Counter()
        self.loot_taken: list[str] = []
        self.sequence = self.results = 0
        # One Python process cannot read every step for every bot, so most of them look at snapshots instead.
        self.reads_every_step = seed < 4

    def poll(self, wait: float = 0) -> None:
        def attempt() -> Response | None:
            cursor = self.client.cursor if self.reads_every_step else None
            answer = self.client.http.get("/v1/messages", cursor=cursor, wait=wait)
            return None if answer.status in (421, 429, 503) else answer

        self.client.messages.clear()
        self.client._take(persist(attempt).ok())

    def choose(self, here: tuple[int, int]) -> Move:
        model, pick = self.client.model, self.chance.choice
        moves: list[Move] = [("drink", None, None)]
        monsters = [npc_id for npc_id, npc in model.npcs.items() if "bars" in npc.get("metadata", {})]
        loot = [prop_id for prop_id, prop in model.props.items() if prop["type"] == "loot" and prop_id != "treasure"]
        if monsters:
            moves += [("shoot" if self.bag["bow"] else "attack", None, {"npc_id": pick(monsters)})] * 4
        if loot:
            moves += [("take", None, {"prop_id": pick(loot)})] * 4
        if model.world != "demo":
            # A bomb's kills have no result, so bombs stay out of the village, whose loot is counted.
            bombs: list[Move] = [("throw", None, tile(here))]
            return pick(moves + bombs + [("use", None, {"prop_id": "ladder"})])
        if stone := [place for place, terrain in model.tiles.items() if terrain in ("rock", "wall")]:
            moves += [("mine", None, tile(pick(stone)))] * 3
        if self.bag["stone"]:
            moves += [("build", None, tile(pick(BUILDING_SITE)))] * 6
        moves.append(("trade", pick(["stone", *PRICES]), {"npc_id": "shopkeeper"}))
        return ("use", None, {"prop_id": "stairs"}) if self.chance.random() < self.stairs_chance else pick(moves)

    def note(self, move: Move, world: str | None, result: Json) -> None:
        name, data, target = move
        self.deeds[name] += 1
        if name == "take":
            self.bag[result["item"]] += result["count"]
            self.loot_taken.append(target["prop_id"])
            self.deeds["village takes"] += world == "demo"
        elif name in ("attack", "shoot"):
            self.deeds["village kills"] += result["hp"] == 0 and world == "demo"
        elif name == "trade":
            self.bag.update({"stone": -1, "gold": 2} if data == "stone" else {data: 1, "gold": -PRICES[data]})
        else:
            self.bag.update(BAG_CHANGES.get(name, {}))

    def take_turn(self) -> None:
        self.poll()
        while not (here := self.client.model.tile_of(self.client.character_id)):  # It is between two worlds.
            self.poll(1)
        move, world = self.choose(here), self.client.model.world
        self.sequence += 1

        def attempt() -> Response | None:
            answer = self.client.post("action", self.sequence, name=move[0], data=move[1], target=move[2])
            return None if answer.status in (421, 429, 503) else answer

        answer = persist(attempt)
        if answer.status in (404, 409):  # The target has gone, the way is closed, or it is too soon.
            time.sleep(0.1)
            return
        answer.ok()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.sequence not in self.client.model.results:
            assert time.monotonic() < deadline, f"{self.client.character_id} got no result for {move}"
            self.poll(1)
        self.results += 1
        outcome = self.client.model.results[self.sequence]
        assert outcome.get("error", {}).get("code") != "failed", outcome
        if "result" in outcome:
            self.note(move, world, outcome["result"])

    def play(self, stop: threading.Event, pause_seconds: float) -> None:
        while not stop.wait(self.chance.uniform(0, 2 * pause_seconds)):
            self.take_turn()


def audit(database: Database, bots: list[Bot]) -> Counter[str]:
    """Returns what the bots did."""
    assert database.rows("SELECT handler, message FROM waystone.handler_failures") == []
    for bot in bots:
        name = bot.client.character_id
        stored = dict(database.rows("SELECT item, count FROM demo.bags WHERE character_id = %s AND count > 0", name))
        assert stored == {item: count for item, count in bot.bag.items() if count}, (name, stored, bot.bag)

        def shows_its_bag() -> bool:
            bot.poll()
            return {item["label"]: item["count"] for item in bot.client.model.private_state.get("bag", ())} == stored

        wait_until(shows_its_bag, f"the screen of {name}")
    deeds = sum((bot.deeds for bot in bots), Counter[str]())
    deeds["results"] = sum(bot.results for bot in bots)
    assert len(database.events("action")) == deeds["results"]

    taken = [prop_id for bot in bots for prop_id in bot.loot_taken]
    lying = database.value("SELECT count(*) FROM waystone.props WHERE world = 'demo' AND prop_id LIKE 'loot %'")
    assert len(set(taken)) == len(taken) and deeds["village kills"] == deeds["village takes"] + lying, deeds

    # Each rock that was mined has a timer to grow back, or has had one. The other stones came from walls.
    rocks, walls = database.row(
        """SELECT (SELECT count(*) FROM waystone.timers WHERE data ? 'rock')
                + (SELECT count(*) FROM waystone.commands WHERE arguments -> 'data' ? 'rock')
                + (SELECT count(*) FROM waystone.events WHERE type = 'timer' AND data -> 'data' ? 'rock'),
               (SELECT count(*) FROM waystone.changed_tiles WHERE terrain = 'wall')"""
    )
    assert walls == deeds["build"] - (deeds["mine"] - rocks), (rocks, walls, deeds)
    return deeds


def cut_connections(database: Database) -> None:
    database.execute(
        """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
           WHERE datname = current_database() AND application_name = 'waystone' AND random() < 0.7"""
    )


def run(
    database: Database, server: Server, count: int, faults: int, calm: Callable[[list[Bot]], object]
) -> Counter[str]:
    """`calm` returns when it is time for the next fault."""
    bots = [Bot(server.login(f"bot {number}"), number) for number in range(count)]
    stop = threading.Event()
    with ThreadPoolExecutor(count) as pool:
        plays = [pool.submit(bot.play, stop, count / 400) for bot in bots]
        try:
            for fault in range(faults):
                calm(bots)
                if fault % 2:
                    cut_connections(database)
                else:
                    server.kill()
                    server.restart()
            calm(bots)
        finally:
            stop.set()
            for play in plays:
                play.result()
    return audit(database, bots)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./bootstrap bots", description=__doc__)
    parser.add_argument("--bots", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=60, choices=range(10, 501), metavar="10..500")
    options = parser.parse_args()
    faults = options.seconds // 8
    with Cluster() as cluster, cluster.create_database() as database, Server(database, demo_game=True) as server:
        database.execute("UPDATE waystone.worlds SET tick_ms = 100")
        try:
            deeds = run(database, server, options.bots, faults, lambda _: time.sleep(random.uniform(4, 8)))
        except BaseException:
            print(server.log[-4000:], file=sys.stderr)
            raise
    print(f"{options.bots} bots, {faults} faults, and every item adds up: {dict(deeds.most_common())}")


if __name__ == "__main__":
    main()
