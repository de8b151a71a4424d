// The operator's view, and its replay.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { startProxy } from "./proxy.js";
import { ADMIN_KEY, inEachBrowser, Stage, until } from "./stage.js";
import { newProfile, openTab, press, showsText } from "./tabs.js";
import { joinFromNode, serveYard } from "./yard.js";

const stage = new Stage();
after(() => stage.close());

async function enterKey(tab, key) {
  await tab.fill("#key", key);
  await tab.press("#key", "Enter");
}

/** With guests off, so that no client of the page knows the server's time. */
async function operate(t, owner, { url }) {
  const tab = await openTab(t, owner, url);
  await press(tab, "Cancel");
  await press(tab, "Operate");
  await enterKey(tab, ADMIN_KEY);
  await showsText(tab, "#world-state", "Running");
  return tab;
}

inEachBrowser((browser) => {
  test("the operator sees a pause, a new import and a new world, and can change the key", async (t) => {
    const { database, server } = await serveYard(stage, t, {}, {});
    const bob = await joinFromNode(t, server, "Bob");
    const tab = await operate(t, browser, server);
    const showsVersion = async () => {
      const [[version]] = await database.rows("SELECT catalog_version FROM waystone.worlds WHERE world = 'main'");
      await showsText(tab, "#counts", `catalog version${version}`);
    };
    await showsVersion();
    const release = await database.hold("SELECT FROM waystone.characters FOR UPDATE");
    void bob.walkTo(0, 0);
    await showsText(tab, "#world-state", "Paused").finally(release);
    await showsText(tab, "#world-state", "Running");

    await database.importGrid("S...");
    await database.importGrid("S.", { world: "cellar" });
    await showsVersion();
    await tab.selectOption("#operated-world", "cellar");
    await showsText(tab, "#counts", "present0");

    await press(tab, "Change key");
    await enterKey(tab, "another");
    await showsText(tab, "#key-error", "not this server's admin key");
    await enterKey(tab, ADMIN_KEY);
    await showsText(tab, "#world-state", "Running");
  });

  test("the operator finds one world among thousands, awake or asleep, and sees a handler fail", async (t) => {
    const { database, server } = await serveYard(stage, t, {}, {});
    await database.rows("SELECT count(waystone.create_world('house ' || n, 'main')) FROM generate_series(1, 2000) n");
    await database.script(`CREATE FUNCTION public.broken(event waystone.event) RETURNS jsonb
      LANGUAGE plpgsql AS $$ BEGIN RAISE 'out of <b>cheese'; END $$; SELECT waystone.define_action('eat', 'public.broken')`);
    const bob = await joinFromNode(t, server, "Bob", { world: "house 1984" });
    await assert.rejects(bob.act("eat"), { code: "failed" });
    const tab = await operate(t, browser, server);
    await showsText(tab, "#failures", /broken.*out of <b>cheese.*house 1984/);
    assert.ok((await tab.locator("#operated-world option").count()) < 110);
    await tab.fill("#world-search", "house 1984");
    await showsText(tab, "#counts", "present1");
    await showsText(tab, "#world-state", "Running");
    await tab.fill("#world-search", "house 7");
    await showsText(tab, "#world-state", "Asleep");
  });

  test("a replay has the right people with their names, by the server's clock, and holds still when paused", async (t) => {
    const { database, server } = await serveYard(stage, t, {}, {});
    await database.importGrid("S.", { world: "cellar" });
    await database.rows(
      "SELECT count(waystone.create_character('absent ' || n, 'main', 0, 5)) FROM generate_series(1, 40) n",
    );
    const [bob, proxy] = [await joinFromNode(t, server, "Bob"), await startProxy(t, server.url)];
    const profile = await newProfile(t, browser);
    await profile.addInitScript(() => (Date.now = () => 1e12));
    const tab = await operate(t, profile, proxy);
    const before = bob.serverTime();
    await until(() => bob.serverTime() > before + 0.5);
    await database.command("move('Bob', 4, 2)");
    await database.command("teleport('Bob', 0, 0, 'cellar')");
    await joinFromNode(t, server, "cy", { display_name: "Cy", world_tile_x: 9, world_tile_y: 0 });
    const settled = bob.serverTime();
    await until(() => tab.evaluate((time) => window.waystone.operator.timeline.now() > time + 1.5, settled));

    const names = () => tab.evaluate(() => window.waystone.operator.tags.map(({ text }) => text).join());
    const time = () => tab.evaluate(() => window.waystone.operator.timeline.time);
    const nudge = () => tab.locator("#replay-time").dispatchEvent("input");
    proxy.alter = (text) => (text.includes("absent 1") ? "{" : text);
    await tab.locator("#replay-time").evaluate((slider, time) => {
      slider.valueAsNumber = time - window.waystone.operator.timeline.now();
      slider.dispatchEvent(new Event("input"));
    }, before);
    await showsText(tab, "#operator-error", "JSON");
    proxy.alter = (text) => text;
    await until(async () => (await names()) === "Bob");
    assert.equal(await tab.textContent("#operator-error"), "");
    const paused = await time();
    await nudge();
    assert.ok(Math.abs((await time()) - paused) < 0.001, "the slider has drifted from the moment shown");
    await tab.click("#replay-play");
    await until(async () => (await names()) === "Cy" && (await time()) !== null);
  });
});
