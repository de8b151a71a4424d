"""NPCs as a game commands them. tests/unit/sim_npc_test.c has their behaviors step by step."""

import re

from harness import ROOT, field, placed, wait_until

ROW = "SELECT world_tile_x, home_tile_x FROM waystone.npcs WHERE npc_id = %s"


def test_guides_wolf_bites_and_flees_as_written(database, serve):
    server = serve(field(20))
    ada = server.join("ada")
    for block in re.findall(r"```sql\n(.*?)```", (ROOT / "docs/npcs.md").read_text(), re.S):
        database.execute(block)
    wait_until(lambda: database.rows("SELECT * FROM wounds")[:1] == [("ada", "wolf")], "a bite")
    assert database.events("npc_caught")[0][1]["npc_tile_x"] == 1
    ada.act("blast")
    with server.join("bob").socket() as bob:
        for client in ada, bob:
            client.poll_until(lambda: client.model.tile_of("wolf")[0] > 6, "the wolf to flee")  # noqa: B023
            wolf = client.model.npcs["wolf"]
            assert (wolf["current_state"], wolf["metadata"], wolf["speed"]) == ("fleeing", {"hp": 1}, 2)


def test_orders_end_with_their_real_outcomes(database, serve):
    serve("S....#...", [placed("NpcSpawn", "rat", 0, 0)])
    assert database.command("move_npc('main', 'rat', 3, 0)") == "reached"
    assert database.row(ROW, "rat") == (3, 3)
    for x in 5, 7, 900:
        assert database.command("move_npc('main', 'rat', %s, 0)", x) == "blocked"
    assert database.row(ROW, "rat") == (3, 3)
    assert database.command("teleport_npc('main', 'rat', 8, 0)") == "reached"
    assert database.rows("SELECT npc_id, distance FROM waystone.npcs_near('main', 6, 0, 2)") == [("rat", 2)]
    assert database.command("steer_npc('main', 'rat', 0, 0)") == "done"
    assert database.events("command_done")[-1][1]["reason"] == "no_path"


def test_durable_npc_is_never_heard_of_before_its_row_and_its_move_outlasts_crashes(database, serve):
    server = serve(field(150), [placed("NpcSpawn", "boss", 0, 0, npc_durable=True)], chunk_size=150, tick_ms=10)
    ada = server.join("ada")
    database.execute("SELECT waystone.move_npc('main', 'boss', 149, 0)")
    for goal in 20, 40:
        while (heard := ada.model.tile_of("boss")[0]) < goal:
            assert database.row(ROW, "boss")[0] >= heard
            ada.poll(1)
        server.kill()
        assert database.row(ROW, "boss")[0] >= heard
        server.restart()
    wait_until(lambda: database.events("command_done"), "the move to end")
    assert [data["outcome"] for _, data in database.events("command_done")] == ["reached"]
    assert database.row(ROW, "boss") == (149, 149)


def test_escort_keeps_its_target_through_a_takeover(database, serve):
    server = serve(field(12))
    server.join("ada")
    database.execute(
        """SELECT waystone.spawn_npc('main', 'dog', 0, 0, '{"behavior": "escort", "reach": 2, "notices": true}'),
               waystone.set_npc_target('main', 'dog', 'ada')"""
    )
    wait_until(lambda: database.events("npc_noticed"), "the dog to notice her")
    other = serve()
    server.kill()
    other.wait_ready()
    ada = other.join("ada")
    ada.walk_to(11, 0)
    ada.poll_until(lambda: ada.model.tile_of("dog") == (9, 0), "the dog to follow")
    assert ada.model.npcs["dog"]["current_state"] == "escorting"


def test_npc_catches_an_npc_in_an_event_with_no_character(database, serve):
    serve(field(6), [placed("NpcSpawn", "cat", 0, 0, behavior="chase"), placed("NpcSpawn", "rat", 5, 0)])
    database.command("set_npc_target('main', 'cat', target_npc_id => 'rat')")
    wait_until(lambda: database.events("npc_caught"), "the catch")
    ((who, data),) = database.events("npc_caught")
    assert (who, data["npc_id"], data["target_npc_id"], data["npc_tile_x"]) == (None, "cat", "rat", 4)
