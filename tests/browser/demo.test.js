// The demo's game, played as a person would: by clicks on what the page shows, with no help from SQL.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launchChromium, Stage, until } from "./stage.js";
import { colorAt, playIn, showsText } from "./tabs.js";

const GOAL_MS = 180000;
const SHOP = [38, 22];
const RATS = [38, 42];
const LAKE = [51, 48];
const STAIRS = [29, 39];
const LAST_ROOM = [35, 7];

const stage = new Stage();
const browser = await launchChromium();
after(() => Promise.all([browser.close(), stage.close()]));

/** Runs in the page. What the player sees: their panel, and the things on the screen, nearest first. */
function look() {
  const { client, scene } = window.waystone;
  const { view } = client;
  const me = client.poseOf(view.me);
  const thing = (id, offers, { x, y }) => ({
    id,
    action: offers?.[0].name ?? offers?.[0],
    distance: Math.hypot(x - me.x, y - me.y),
    point: scene.camera.toCanvas(x, y),
  });
  const things = [
    ...[...view.npcs.values()].map((npc) => thing(npc.id, npc.metadata.actions, client.poseOf(npc))),
    ...[...view.props.values()].map(({ prop_id, metadata, world_tile_x: x, world_tile_y: y }) =>
      thing(prop_id, metadata.actions, { x: x + 0.5, y: y + 0.5 }),
    ),
  ];
  const rows = [...document.querySelectorAll("#state .row")].map((row) =>
    [".label", ".count"].map((part) => row.querySelector(part)?.textContent),
  );
  return {
    world: view.world.description.world,
    isBusy: Boolean(scene.selected ?? scene.target),
    has: Object.fromEntries(rows.map(([label, count]) => [label.toLowerCase(), parseInt(count)])),
    things: things
      .filter(({ point }) => document.elementFromPoint(point.x, point.y)?.id === "scene")
      .sort((a, b) => a.distance - b.distance),
  };
}

/** Runs in the page. Where a tile is, or else the spot nearest to it that no panel covers. */
function pointTowards([x, y]) {
  const point = window.waystone.scene.camera.toCanvas(x + 0.5, y + 0.5);
  const within = (value, margin, size) => Math.max(margin, Math.min(size - margin, value));
  return { x: within(point.x, 220, innerWidth), y: within(point.y, 200, innerHeight) };
}

/** Clicks whatever `choose` wants, a thing or a tile, each time that the last click has been carried out. */
async function playUntil(tab, isDone, choose) {
  for (const deadline = Date.now() + GOAL_MS; ;) {
    const seen = await until(async () => {
      const seen = await tab.evaluate(look);
      return (!seen.isBusy || (await isDone(seen))) && seen;
    });
    if (await isDone(seen)) return seen;
    assert.ok(Date.now() < deadline, `could not reach ${isDone}: ${JSON.stringify(seen)}`);
    const wanted = await choose(seen);
    const { x, y } = wanted.point ?? (await tab.evaluate(pointTowards, wanted));
    await tab.mouse.click(x, y);
  }
}

const named = ({ things }, id) => things.find((thing) => thing.id === id);
const fightOrLoot = ({ things }, range) =>
  things.find(({ action, distance }) => ["attack", "take"].includes(action) && distance <= range);

test("a guest hunts rats, buys a sword, wins the ogre's crown in a dungeon and climbs out", async (t) => {
  const database = await stage.database();
  const server = await database.serve({ demo_game: true });
  t.after(() => server.terminate());
  // The one liberty: walks through the village are quicker.
  await database.script("UPDATE waystone.worlds SET tick_ms = 50 WHERE world = 'demo'");
  const tab = await playIn(browser, t, server, { name: "Ada" }, { viewport: { width: 900, height: 640 } });
  await showsText(tab, "#state", "Hunt the rats");
  await tab.mouse.move(450, 320);
  await tab.mouse.wheel(0, 100);

  await playUntil(
    tab,
    ({ has }) => has.gold >= 20,
    ({ things }) => things.find(({ id }) => /^(rat|loot)/.test(id)) ?? RATS,
  );
  await showsText(tab, "#state", "Buy a sword");
  await tab.waitForFunction(([x, y]) => window.waystone.client.view.world.terrainAt(x, y) === "water", LAKE);
  // The game's terrain must not hide the lake's art.
  await until(async () => {
    const [red, , blue] = (await colorAt(tab, ...LAKE)).split(",");
    return blue > 2 * red;
  });
  await playUntil(
    tab,
    () => tab.isVisible("#menu"),
    (seen) => named(seen, "shopkeeper") ?? SHOP,
  );
  await tab.getByRole("button", { name: "Buy bow" }).click();
  await showsText(tab, "#notice", "You need 35 gold.");
  await tab.getByRole("button", { name: "Buy sword" }).click();
  await showsText(tab, "#state", "Win the ogre's crown");

  // One who faints wakes in the square, and goes down again.
  const { world: dungeon } = await playUntil(
    tab,
    ({ has }) => has.crown === 1,
    async (seen) => {
      if (seen.has.health < 10 && seen.has.potion) await tab.locator("#state button", { hasText: "potion" }).click();
      return seen.world === "demo" ? (named(seen, "stairs") ?? STAIRS) : (fightOrLoot(seen, 15) ?? LAST_ROOM);
    },
  );
  assert.match(dungeon, /^dungeon /);
  await showsText(tab, "#state", "You have won a crown!");
  await playUntil(
    tab,
    ({ world }) => world === "demo",
    (seen) => named(seen, "far ladder") ?? LAST_ROOM,
  );
  assert.deepEqual(await database.rows("SELECT count FROM demo.bags WHERE item IN ('sword', 'crown')"), [[1], [1]]);
  assert.deepEqual(await database.rows("SELECT handler, message FROM waystone.handler_failures"), []);
});
