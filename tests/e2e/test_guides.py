"""The SQL of the tutorial and of the game-logic guide, run as written."""

import re

from logic import settle

from harness import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


def test_the_tutorial_leads_to_a_monster_that_bites_drops_loot_and_comes_back(database, serve):
    database.import_grid(blocks("tutorial.md", "text")[0], "field")
    ada = serve().join("ada")
    for step in blocks("tutorial.md", "sql"):
        database.execute(step)
    ada.expect("npc_state_update", npc_id="rat")
    assert ada.model.private_state == {"health": {"value": 10, "max": 10}, "gold": 0}
    settle(database)

    ada.walk_to(11, 1)
    ada.poll_until(lambda: ada.model.private_state["health"]["value"] < 10, "a bite")
    while "rat" in ada.model.npcs:
        if ada.post("action", name="hit", target={"npc_id": "rat"}).status == 200:
            assert "result" in ada.expect("action_result")
        ada.poll(0.1)
    [coin] = ada.model.props.values()
    for tile in ((1, 1), (coin["world_tile_x"], coin["world_tile_y"])):
        ada.walk_to(*tile)
    ada.poll_until(lambda: ada.model.private_state["gold"] == 5 and not ada.model.props, "the coin")
    database.execute("SELECT waystone.set_timer(world, timer_id, 0) FROM waystone.timers")
    ada.poll_until(lambda: "rat" in ada.model.npcs, "another rat")
    assert database.rows("SELECT * FROM waystone.handler_failures") == []


def test_the_guides_handlers_sell_the_key_and_freeze_and_thaw(database, serve):
    database.import_file(ROOT / "etc" / "demo" / "village.tmx", "demo", tick_ms=5)
    ada, shopkeeper = serve().join("ada"), {"npc_id": "shopkeeper"}
    for step in blocks("game-logic.md", "sql"):
        database.execute(step)
    settle(database)
    assert ada.act("buy_key", target=shopkeeper)["error"] == {"code": "too_poor", "message": "The key costs one wish."}
    assert ada.act("wish", target={"world_tile_x": 37, "world_tile_y": 29})["result"] == {"text": "You make a wish."}
    assert ada.model.private_state == {"wishes": 1}
    assert ada.act("buy_key", target=shopkeeper)["result"] == "Here is your key."
    assert ada.model.access == {"cave_door": True}

    database.command("teleport('ada', 86, 8)")
    ada.poll_until(lambda: database.value("SELECT frozen FROM waystone.characters"), "the monster")
    ada.poll_until(lambda: not database.value("SELECT frozen FROM waystone.characters"), "the thaw")
    assert database.rows("SELECT * FROM waystone.handler_failures") == []
