"""Plays a game on the first release, kills the server in mid-walk, and writes the fixtures in 0.1.0.

Run it as `python3 -m releases.record` in tests/, on PostgreSQL 15, whose dumps every later version restores.
"""

import json
import re
import subprocess
from datetime import datetime, timezone
from pathlib import Path

from harness import Cluster, Database, Json, field, placed, postgres_program, wait_until
from harness.first_release import COMMIT, FIXTURES, FirstReleaseDatabase, FirstReleaseServer, find_or_build, git

from .surface import OWNER, create_roles, flag_surface

OBJECTS = [
    placed("chest", "chest", 60, 2, gold=5),
    placed("door", "vault_door", 6, 4, locked=True),
    placed("door", "back_door", 20, 4, locked=True),
    placed("portal", "well", 2, 4, world="meadow"),
    placed("npc", "keeper", 10, 4, behavior="static"),
]


def play(database: Database) -> Json:
    """Leaves four kinds of walk under way and two commands waiting. Returns what only the players and the game know."""
    database.import_grid(field(64, 5), objects=OBJECTS, chunk_size=32)
    database.import_grid(field(32, 2), "meadow", motion="free", speed_px=400)
    server = FirstReleaseServer(database)
    try:
        replaced_token = server.login("ada").token
        ada, bob, cy = server.join("ada"), server.join("bob", (0, 1)), server.join("cy", (0, 2))
        dee, eve = server.join("dee", world="meadow"), server.login("eve", (4, 4), display_name='Ève "the" Bold')
        server.join("gone", (0, 3)).walk_to(2, 3)
        for call in (
            "delete_character('gone')",
            """spawn_npc('main', 'guard', 30, 3, '{"behavior": "patrol", "patrol": [[30, 3], [34, 3]]}')""",
            "open_door('main', 'back_door')",
            "grant_access('eve', 'vault_door')",
            """set_metadata('ada', '{"hat": "red"}')""",
        ):
            assert database.command(call) == "done"
        database.execute("""SELECT waystone.define_stream('main', 'lift', 30, schema => '{"struct": {"at": "u8"}}')""")
        database.execute(Path(__file__).with_name("game.sql").read_text())
        taken = database.rows("SELECT event_id FROM waystone.take_events('quests', 6)")

        ada.intend(63, 0, sequence=7)
        walk_command = database.value("SELECT waystone.move('bob', 63, 1)")
        socket = cy.socket()
        socket.write("action", name="open", data={"key": 1}, target={"object": "chest"})
        dee.intend(31, 1)
        wait_until(lambda: all(database.tile_of(name)[0] >= 3 for name in ("ada", "bob", "cy", "dee")), "the walks")
    finally:
        server.kill()
    assert all(database.tile_of(name)[0] < 25 for name in ("ada", "bob", "cy", "dee")), "a walk is nearly over"
    return {
        "tokens": {client.character_id: client.token for client in (ada, bob, cy, dee, eve)},
        "replaced_token": replaced_token,
        "taken_event_ids": [event_id for (event_id,) in taken],
        "walk_command": walk_command,
        "waiting_teleport": database.value("SELECT waystone.teleport('eve', 5, 4)"),
        "waiting_spawn": database.value("SELECT waystone.spawn_npc('meadow', 'cow', 9, 0)"),
    }


def dump(url: str) -> str:
    """Each time becomes an age, so that tokens and history are as fresh at every restore as they were here."""
    now = datetime.now(timezone.utc)

    def as_age(time: re.Match[str]) -> str:
        return f"now() - interval '{(now - datetime.fromisoformat(time[1])).total_seconds():.6f} seconds'"

    command = [str(postgres_program("pg_dump")), "--inserts", f"{url}?options=-cTimeZone%3DUTC"]
    text = subprocess.check_output(command, text=True)
    text = re.sub(r"^--\n(-- .*\n)+--\n|^-- Dumped .*\n|^\\(un)?restrict .*\n", "", text, flags=re.M)
    text = re.sub(r"'(\d{4}-\d\d-\d\d [\d:.]+\+00)'", as_age, re.sub(r"\n{3,}", "\n\n", text))
    return "-- A database of the first release, dumped by ../record.py.\n" + text.rstrip() + "\n"


def released(path: str) -> str:
    return git("show", f"{COMMIT}:{path}").decode()


def public_names(database: Database) -> Json:
    table = released("docs/sql.md").split("## Relations")[1].split("## Characters")[0]
    relations = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", table, re.M)
    functions = [name for (name,) in database.rows("SELECT name FROM waystone.public_functions ORDER BY name")]
    return {
        "columns": {relation: re.findall(r"`(\w+)`", columns) for relation, columns in relations},
        "functions": functions + ["grant_game_role", "grant_reader_role"],
        "flags": sorted(flag_surface(find_or_build())),
        "settings": dict(re.findall(r"^;(\w+) = (.*)$", released("etc/waystone.conf"), re.M)),
    }


def main() -> None:
    with Cluster() as cluster:
        create_roles(cluster)
        cluster.execute(f"CREATE DATABASE game OWNER {OWNER}")
        with FirstReleaseDatabase(cluster.url("game", OWNER), "game") as database:
            (FIXTURES / "game.json").write_text(json.dumps(play(database), indent=1) + "\n")
            (FIXTURES / "public_names.json").write_text(json.dumps(public_names(database), indent=1) + "\n")
        (FIXTURES / "database.sql").write_text(dump(cluster.url("game")))
    (FIXTURES / "waystone.js").write_text(released("src/clients/waystone.js"))


if __name__ == "__main__":
    main()
