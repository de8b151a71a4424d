"""What the demo's game does to a server: handlers, timers, props, changed tiles, and dungeons that come and go."""

import itertools
import threading
from collections import Counter

from demo_bots import Bot

from harness import Database, Server

TURNS = 20  # Of each character.
STAIRS_CHANCE = 0.15


def play_demo(database: Database, server: Server, seat: int, stopping: threading.Event) -> Counter[str]:
    """Returns what was done. Each character is new, and so is its dungeon, so whatever is kept by name would grow."""
    done: Counter[str] = Counter()
    for life in itertools.takewhile(lambda _: not stopping.is_set(), itertools.count()):
        name = f"adventurer-{seat}-{life}"
        bot = Bot(server.login(name, world="demo"), life * 100 + seat, STAIRS_CHANCE)
        bot.reads_every_step = seat % 2 == 0
        worlds = set()
        for _ in itertools.takewhile(lambda _: not stopping.wait(0.1), range(TURNS)):
            bot.take_turn()
            worlds.add(bot.client.model.world)
        database.execute("SELECT waystone.delete_character(%s)", name)
        done.update(
            {
                "adventurers": 1,
                "dungeons": len(worlds - {"demo"}),
                "handled actions": bot.results,
                "props taken": bot.deeds["take"],
                "tiles changed": bot.deeds["mine"] + bot.deeds["build"],
            }
        )
    return done
