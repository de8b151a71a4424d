// What a game adds, as the client in Node gets it: results, private state, tiles, props, speeds and instances.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { Client } from "../../src/clients/waystone.js";
import { CUT, startProxy } from "./proxy.js";
import { dependency, Stage, until } from "./stage.js";

const FIELD = ["S".padEnd(24, "."), ".".repeat(24)].join("\n");
const TRANSPORTS = { "long polls": { transport: "poll" }, "a socket": {} };
const GAME = `
  CREATE TABLE public.purchases (character_id text);
  CREATE FUNCTION public.buy(event waystone.event) RETURNS jsonb LANGUAGE plpgsql AS $$
  BEGIN
      IF event.data -> 'data' = '"moon"' THEN PERFORM waystone.refuse('unavailable', 'the moon is not for sale'); END IF;
      INSERT INTO public.purchases VALUES (event.character_id);
      PERFORM waystone.set_private_state(event.character_id, 'bag', event.data -> 'data');
      RETURN jsonb_build_object('target', event.data -> 'target');
  END $$;
  SELECT waystone.define_action('buy', 'public.buy'), waystone.define_action('rest', cooldown_ms => 600000);
  SELECT waystone.define_terrain('mud', cost => 2)`;

const stage = new Stage();
after(() => stage.close());
const database = await stage.database();
await database.importGrid(FIELD, { chunk_size: 8, tick_ms: 50 });
await database.importGrid(FIELD, { world: "free", chunk_size: 8, motion: "free", speed_px: 200 });
await database.script(GAME);
const server = await database.serve();

let joins = 0;
async function join(t, world, options) {
  const id = `player ${++joins}`;
  const login = () => server.login(id, { world });
  const client = new Client({ url: server.url, WebSocket: dependency("ws"), login, ...options });
  t.after(() => client.close());
  await client.connect();
  return client;
}

async function newWorld(template = "main") {
  const world = `copy ${++joins}`;
  await server.admin("create_world", { world, template });
  return world;
}

for (const [name, options] of Object.entries(TRANSPORTS)) {
  test(`over ${name}, act gives the handler's result after its effects, a refusal, or the cooldown`, async (t) => {
    const world = await newWorld();
    await server.admin("place_prop", { world, prop_id: "stall", x: 4, y: 1 });
    const ada = await join(t, world, options);
    const stall = await until(() => ada.view.props.get("stall"));
    const { type, result } = await ada.act("buy", "pear", stall);
    assert.deepEqual(
      [type, result, ada.view.privateState.get("bag")],
      ["ack", { target: { prop_id: "stall" } }, "pear"],
    );
    await assert.rejects(ada.act("buy", "moon"), { code: "unavailable", refused: true, passing: false });
    assert.equal((await ada.act("rest")).type, "ack");
    await assert.rejects(ada.act("rest"), (error) => error.code === "cooling_down" && error.retryAfter > 500);
    const tile = { world_tile_x: 1, world_tile_y: 0 };
    assert.deepEqual((await ada.act("buy", "plot", tile)).result.target, tile);
  });

  test(`over ${name}, a result outlasts a lost answer, and is told once however often it comes`, async (t) => {
    const proxy = await startProxy(t, server.url);
    const ada = await join(t, "main", { ...options, url: proxy.url });
    const [toDrop, told, heard] = [new Set(["result_follows", "action_result"]), [], []];
    proxy.alter = (text) => ([...toDrop].some((word) => text.includes(word) && toDrop.delete(word)) ? CUT : text);
    ada.on("result", (result) => told.push(result));
    ada.on("message", ({ type }) => type === "action_result" && heard.push(type));
    assert.ok("target" in (await ada.act("buy", "fig")).result);
    const before = heard.length;
    ada.resync();
    await until(() => heard.length > before);
    const bought = await database.rows("SELECT 1 FROM public.purchases WHERE character_id = %s", ada.view.characterId);
    assert.deepEqual([toDrop.size, told.length, bought.length], [0, 1, 1]);
  });
}

for (const [motion, template, detail] of [
  ["steps", "main"],
  ["tile records", "main", "records"],
  ["free motion", "free"],
]) {
  test(`with ${motion}, a fast walker crosses mud and is drawn stopping at a wall that was just built`, async (t) => {
    const world = await newWorld(template);
    const [ada, bob] = [await join(t, world, { detail }), await join(t, world, { detail })];
    const terrain = `wall of ${world}`;
    await server.admin("define_terrain", { terrain, solid: true });
    await server.admin("set_tiles", { world, x: 4, y: 0, terrain: "mud", width: 3, height: 2 });
    await server.admin("set_tiles", { world, x: 12, y: 0, terrain, height: 2 });
    await server.admin("set_movement", { character_id: bob.view.characterId, speed: 1.5 });
    const seen = await until(() => ada.view.characters.get(bob.view.characterId));
    await until(() => seen.speed === 1.5 && ada.view.world.isSolid(12, 0) && ada.view.world.costAt(5, 0) === 2);
    await bob.steer(1, 0);
    const end = template === "free" ? 12 - 5 / 16 : 11.5;
    await until(() => ada.poseOf(seen).x === end);
    assert.equal(ada.poseOf(seen, ada.serverTime() + 1).x, end);
  });
}

test("a world's copies share its fetched maps, and keep their changes apart", async (t) => {
  const proxy = await startProxy(t, server.url);
  const [first, second] = [await newWorld(), await newWorld()];
  await server.admin("set_tiles", { world: first, x: 2, y: 0, terrain: "solid" });
  const ada = await join(t, first, {
    url: proxy.url,
    login: async () => ({ ...(await server.login("traveller", { world: first })), url: server.url }),
  });
  await until(() => ada.view.world.isSolid(2, 0) && ada.view.world.isSolid(1, 0) === false);
  await server.admin("teleport", { character_id: "traveller", x: 0, y: 0, world: second });
  await until(() => ada.view.world.description.world === second);
  assert.equal(ada.view.world.isSolid(2, 0), false);
  assert.equal(proxy.requests.filter((line) => line.includes("/maps/")).length, 1);
});
