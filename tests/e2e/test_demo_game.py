"""etc/demo/game.sql, played through real clients."""

import re
import sys

import pytest
from logic import drained, fresh, settle
from town import call

from harness import ROOT, Server, wait_until

sys.path.append(str(ROOT / "tests" / "soak"))
import demo_bots  # noqa: E402
from demo_bots import tile  # noqa: E402

README = ROOT / "README"
SHOPKEEPER = {"npc_id": "shopkeeper"}


def hurry(database):
    """Short ticks and no cooldowns."""
    database.execute("UPDATE waystone.worlds SET tick_ms = 10")
    database.execute(
        "SELECT waystone.define_action(name, handler, reach, needs_sight, 0, target) FROM waystone.actions"
    )
    settle(database)


@pytest.fixture(scope="module")
def shared(cluster):
    with cluster.create_database() as database:
        with Server(database, demo_game=True, messages_per_second=10_000) as server:
            hurry(database)
            yield database, server
    cluster.execute(f"DROP DATABASE {database.name} WITH (FORCE)")


@pytest.fixture
def db(shared):
    yield shared[0]
    assert shared[0].rows("SELECT handler, message FROM waystone.handler_failures") == []


@pytest.fixture
def join(shared, db):
    def player(at=None, world=None, **items):
        client = shared[1].join(fresh("player"), at, world=world)
        client.poll_until(lambda: bag(client))
        for item, count in items.items():
            db.execute("SELECT demo.give(%s, %s, %s)", client.character_id, item, count)
        players.append(client)
        return client

    players = []
    yield player
    for client in players:
        client.http.post("/v1/logout").ok()


def bag(player):
    return {item["label"]: item["count"] for item in player.model.private_state.get("bag", ())}


def refusal(result):
    return result["error"]["code"]


def fire_timers(db, key):
    db.execute("SELECT waystone.set_timer(world, timer_id, 0, data) FROM waystone.timers WHERE data ? %s", key)


def slay(player, npc_id, name="attack"):
    while player.act(name, target={"npc_id": npc_id})["result"]["hp"]:
        pass
    return player.expect("prop_updated", type="loot")["prop_id"]


@pytest.mark.parametrize("world", ["demo", "demo-free"])
def test_the_shop_sells_what_a_player_can_pay_for(join, world):
    ada = join(world=world)
    assert bag(ada) == {"gold": 10, "potion": 1, "bomb": 1} and ada.model.private_state["health"]["value"] == 20
    ada.post("action", name="trade", data="boots").error(400, "wrong_target")
    ada = join((37, 22), world)
    offers = ada.act("use", target=SHOPKEEPER)["result"]["actions"]
    assert [offer["data"] for offer in offers] == ["potion", "bomb", "boots", "boat", "sword", "bow", "stone"]
    assert ada.act("trade", "boots", SHOPKEEPER)["result"] == "You buy the boots."
    for ware, code in [
        ("boots", "not_for_sale"),
        ("crown", "not_for_sale"),
        ({}, "not_for_sale"),
        ("sword", "not_enough"),
    ]:
        assert refusal(ada.act("trade", ware, SHOPKEEPER)) == code
    assert bag(ada) == {"gold": 2, "potion": 1, "bomb": 1, "boots": 1}
    assert ada.model.characters[ada.character_id]["speed"] == 2


def test_the_readmes_handler_adds_a_star_to_wish_on(db, join):
    db.execute(re.search(r"```sql\n(.*?)```", README.read_text(), re.S)[1])
    ada = join()
    settle(db)
    assert ada.act("wish", target={"prop_id": "star"})["result"] == "You make a wish."
    assert ada.model.private_state["wishes"] == 1


def test_a_rat_notices_bites_flees_drops_gold_for_one_player_and_comes_back(db, join):
    rat, ada, bob = "rat 35,50", join((33, 49)), join((28, 48))
    ada.poll_until(lambda: ada.model.private_state["health"]["value"] < 20, "a bite")
    assert ada.model.npcs[rat]["metadata"]["label"] == "❗"
    assert ada.act("drink")["result"] == "You feel better."
    for hp in (4, 2):
        assert ada.act("attack", target={"npc_id": rat})["result"] == {"hp": hp}
    bob.expect("npc_state_update", lambda npc: npc["metadata"]["bars"] == [{"value": 2, "max": 6}], npc_id=rat)
    bob.expect("npc_state_update", npc_id=rat, current_state="fleeing")
    loot = {"prop_id": slay(ada, rat)}
    assert ada.act("take", target=loot)["result"]["count"] == 4 and bag(ada)["gold"] == 14
    bob.post("action", name="take", target=loot).error(404)
    assert refusal(bob.act("take", target={"prop_id": "stairs"})) == "gone"
    assert refusal(bob.act("attack", target={"npc_id": "farmer"})) == "no_monster"
    fire_timers(db, "revive")
    bob.expect("npc_left", npc_id=rat)
    assert bob.expect("npc_state_update", npc_id=rat)["metadata"]["bars"] == [{"value": 6, "max": 6}]


def test_healing_a_character_that_was_deleted_does_not_fail(shared, db):
    name = shared[1].join(fresh("player")).character_id
    assert db.command("delete_character(%s)", name) == "done"
    assert db.rows("SELECT demo.change_hp(%s, 6)", name) == [("",)]


def test_a_bow_shoots_from_afar_and_only_what_is_in_sight(db, join):
    ada = join((81, 39), bow=1)
    assert not call(db, "can_see('demo', 81, 39, 83, 44)")
    call(db, "teleport_npc('demo', 'skeleton 81,44', 85, 42)")
    call(db, """steer_npc('demo', 'skeleton 81,44', settings => '{"behavior": "static"}')""")
    settle(db)
    assert ada.act("shoot", target={"npc_id": "skeleton 81,44"})["result"] == {"hp": 19}
    x, y = ada.model.tile_of(ada.character_id)
    assert 1 < abs(x - 85) + abs(y - 42) <= 6 and (x, y) != (81, 39) and call(db, f"can_see('demo', {x}, {y}, 85, 42)")


def test_a_bomb_kills_the_monsters_round_it_and_spares_players(join):
    ada = join((43, 42))
    ada.act("throw", target=tile((45, 42)))
    ada.expect("prop_updated", lambda prop: prop["metadata"]["glyph"] == "💥")
    ada.poll_until(lambda: "rat 46,43" not in ada.model.npcs, "the rat's end")
    assert "bomb" not in bag(ada) and ada.payloads("prop_updated", type="loot")
    assert refusal(ada.act("throw", target=tile((45, 42)))) == "not_enough"


def test_the_dragons_fire_burns_only_whoever_stays_where_it_was_aimed(db, join):
    db.execute("""SELECT waystone.steer_npc('demo', 'dragon 86,7', settings => '{"repeat_ms": 60000}')""")
    stayer, runner = join((82, 8)), join((82, 9))
    aim = stayer.expect("prop_updated", type="fuse")
    db.command(f"teleport('{runner.character_id}', 31, 32)")
    stayer.poll_until(lambda: stayer.model.private_state["health"]["value"] == 8, "the burn")
    stayer.expect("prop_removed", prop_id=aim["prop_id"])
    assert runner.snapshot()["private_state"]["health"]["value"] == 20


def test_the_skeletons_key_opens_the_cave_and_one_chest(db, join):
    ada, chest = join((72, 29)), {"object": "chest"}
    db.execute("SELECT demo.drop_loot('demo', 'key', 72, 30, 'key', 1)")
    ada.expect("prop_updated", prop_id="key")
    ada.act("take", target={"prop_id": "key"})
    assert ada.model.access == {"cave_door": True}
    db.command(f"teleport('{ada.character_id}', 90, 7)")
    assert "result" in ada.act("use", target=chest) and bag(ada)["bomb"] == 6
    assert refusal(ada.act("use", target=chest)) == "not_enough"


def test_stones_are_mined_built_with_outside_the_square_and_mined_again_by_anyone(db, join):
    ada, bob, rock, site = join(), join(), (24, 38), (28, 41)
    assert refusal(ada.act("build", target=tile(site))) == "not_enough"
    ada.act("mine", target=tile(rock))
    assert refusal(bob.act("mine", target=tile(rock))) == "gone"
    for forbidden in ((26, 36), (29, 39), (26, 39)):  # The square, the stairs and a tree.
        assert refusal(ada.act("build", target=tile(forbidden))) == "not_here"
    assert bag(ada)["stone"] == 1 and "result" in ada.act("build", target=tile(site))
    assert ada.model.tiles[site] == "wall" and "stone" not in bag(ada)
    bob.act("mine", target=tile(site))
    assert bob.model.tiles.get(site, "open") == "open" and bag(bob)["stone"] == 1
    fire_timers(db, "rock")
    bob.poll_until(lambda: bob.model.tiles.get(rock) == "rock", "the rock to grow back")


def test_only_a_boat_reaches_the_floating_gold(join):
    ada, treasure = join((42, 54), boat=1), {"prop_id": "treasure"}
    ada.post("action", name="take", target=treasure).error(409)
    ada.act("row")
    assert ada.act("take", target=treasure)["result"]["count"] == 30


def test_a_party_gets_a_dungeon_of_its_own_which_goes_when_they_have_left(db, join):
    ada, bob, stranger = join((29, 37), sword=1), join((30, 37)), join((28, 37))
    bob.act("join", target={"character_id": ada.character_id})
    ada.act("use", target={"prop_id": "stairs"})
    for member in (ada, bob):
        member.poll_until(lambda: member.model.world != "demo", "the dungeon")
    dungeon = ada.model.world
    assert bob.model.world == dungeon and db.present()[stranger.character_id] == "demo"

    call(db, f"""configure_world('{dungeon}', '{{"tick_ms": 10, "remove_after_seconds": 1}}')""")
    ada.expect("world_snapshot", tick_ms=10)
    db.execute("SELECT demo.change_hp(%s, -20)", bob.character_id)
    bob.poll_until(lambda: bob.model.world == "demo", "waking in the square")
    # A slow machine must not lose the fight.
    db.execute("SELECT waystone.off_event('npc_caught', 'demo.strike')")
    ada.walk_to(*db.row("SELECT x, y FROM demo.monsters WHERE world = %s AND kind = 'skeleton'", dungeon))
    ada.act("take", target={"prop_id": slay(ada, "ogre")})
    assert bag(ada)["crown"] == 1 and "won" in ada.model.private_state["quest"]
    ada.act("use", target={"prop_id": "far ladder"})
    ada.poll_until(lambda: ada.model.world == "demo", "the way out")
    wait_until(lambda: not db.value("SELECT count(*) FROM demo.monsters WHERE world = %s", dungeon), "the removal")
    db.execute("SELECT waystone.on_event('npc_caught', 'demo.strike')")


def test_the_game_is_added_only_when_asked_and_to_old_data_and_survives_crashes(database, serve):
    plain = serve(demo=True)
    plain.join("veteran")
    assert database.value("SELECT to_regnamespace('demo')") is None
    plain.terminate()

    server = serve(demo_game=True)
    assert database.rows("SELECT item FROM demo.bags ORDER BY item") == [("bomb",), ("gold",), ("potion",)]
    hurry(database)

    def some_more_play(bots):
        before = sum(bot.results for bot in bots)
        wait_until(lambda: sum(bot.results for bot in bots) > before + 60, "the bots to play")

    deeds = demo_bots.run(database, server, 8, 2, some_more_play)
    assert deeds["mine"] and deeds["attack"]
    drained(database)
    assert database.value("SELECT count(*) FROM demo.monsters WHERE world = 'demo'") == 11
