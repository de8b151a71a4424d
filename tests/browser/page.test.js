// The page that the binary serves, and the client on other origins, in Chromium.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";

import { advance } from "../../src/clients/waystone.js";
import { CUT, listen, startProxy } from "./proxy.js";
import { ADMIN_KEY, inRepository, launchChromium, Stage, until } from "./stage.js";
import { clickTile, joined, launchUntamed, openTab, playIn, pointOf, restingPlace, seesAt, showsText } from "./tabs.js";
import { joinFromNode, serveYard, YARD } from "./yard.js";

const FREE = { motion: "free", tick_ms: null };

const stage = new Stage();
const browser = await launchChromium();
after(() => Promise.all([browser.close(), stage.close()]));
const serve = (...values) => serveYard(stage, ...values);
const play = (...values) => playIn(browser, ...values);

test("two tabs see each other walk, by click, tap and key, and chat", async (t) => {
  const { server } = await serve(t, { tick_ms: 100 });
  const ada = await play(t, server, { name: "Ada" });
  const phone = { viewport: { width: 390, height: 700 }, hasTouch: true };
  const bob = await play(t, server, { name: "Bob", transport: "poll" }, phone);
  await clickTile(ada, 8, 2);
  await bob.touchscreen.tap(...(await pointOf(bob, 5, 4)));
  await Promise.all([seesAt(bob, "Ada", 8, 2), seesAt(ada, "Bob", 5, 4)]);
  await ada.keyboard.down("w");
  await seesAt(bob, "Ada", 8, 0);
  await ada.keyboard.up("w");

  await ada.keyboard.press("Enter");
  await ada.keyboard.type("sad was I\n");
  await showsText(bob, "#chat-log", "sad was I");
  assert.deepEqual(await restingPlace(bob, "Ada"), [8.5, 0.5], "typing made her walk");
  await ada.reload();
  await joined(ada);
  await seesAt(ada, "Ada", 8, 0);
});

test("a key tapped between two ticks makes one step", async (t) => {
  const { database, server } = await serve(t, { tick_ms: 600 });
  const ada = await play(t, server, { name: "Ada" });
  await ada.evaluate(() => {
    for (const type of ["keydown", "keyup"]) dispatchEvent(new KeyboardEvent(type, { code: "ArrowRight" }));
  });
  await seesAt(ada, "Ada", 3, 2);
  assert.deepEqual(await database.rows("SELECT count(*) FROM waystone.steps WHERE kind = 'step'"), [[1]]);
});

test("a click on an NPC walks up to it and uses it, and the game's answer is shown", async (t) => {
  const { database, server } = await serve(t);
  await database.command("spawn_npc('main', 'smith', 9, 4)");
  const ada = await play(t, server, { name: "Ada" });
  await clickTile(ada, 9, 4);
  const actions = "SELECT character_id, data -> 'name', data -> 'target' FROM waystone.events WHERE type = 'action'";
  const [character_id, ...action] = await until(async () => (await database.rows(actions))[0]);
  assert.deepEqual(action, ["use", { npc_id: "smith" }]);
  await server.admin("send_to_character", { character_id, data: { text: "Welcome" } });
  await showsText(ada, "#chat-log", "Welcome");
});

/** The server's position after each tick, from the records that another client heard. */
function trackOf(batches, id, motion) {
  const tiles = { isSolid: (x, y) => (YARD[y]?.[x] ?? "#") === "#" };
  const records = batches.flatMap(({ records, tick }) =>
    records.filter((one) => one[0] === id).map((one) => [tick, one]),
  );
  return records.flatMap(([tick, [, x, y, d]], index) => {
    let position = [x * 1000, y * 1000];
    const length = (records[index + 1]?.[0] ?? tick + 1) - tick;
    return Array.from({ length }, (_, age) => (position = age ? advance(position, d, motion, tiles) : position));
  });
}

function distanceToTrack([x, y], track) {
  const distances = track.slice(1).map(([toX, toY], index) => {
    const [fromX, fromY] = track[index];
    const [dx, dy] = [toX - fromX, toY - fromY];
    const along = Math.max(0, Math.min(1, ((x - fromX) * dx + (y - fromY) * dy) / (dx * dx + dy * dy || 1)));
    return Math.hypot(fromX + along * dx - x, fromY + along * dy - y);
  });
  return Math.min(...distances);
}

test("a remote avatar stays within 2.5 px of the server's track, and ends on the stop position", async (t) => {
  const { database, server } = await serve(t, FREE);
  const bob = await joinFromNode(t, server, "Bob");
  const batches = [];
  bob.on("message", ({ type, payload }) => type === "movement_records" && batches.push(payload));
  const ada = await play(t, server, { name: "Ada" }, { viewport: { width: 960, height: 400 } });
  await ada.evaluate(() => {
    const { client } = window.waystone;
    Object.assign(window, { poses: [], stalls: [] });
    let last = { tick: 0, tick_time: 0 };
    client.on("message", ({ type, payload }) => {
      if (type !== "movement_records") return;
      const due = Math.min(payload.tick_time, last.tick_time + (payload.tick - last.tick) / 15);
      if (client.serverTime() - due > 0.03) window.stalls.push([due, client.serverTime()]);
      last = payload;
    });
    (function sample() {
      const time = client.serverTime();
      window.poses.push({ time, ...client.poseOf(client.view.characters.get("Bob"), time) });
      requestAnimationFrame(sample);
    })();
  });

  // No client can draw a record that a busy machine has held up, so the frames of such a stall are not judged.
  const judged = () =>
    ada.evaluate(() =>
      window.poses.filter(
        ({ time, moving }) => moving && !window.stalls.some(([from, to]) => time > from && time < to + 0.1),
      ),
    );
  const passes = (hasPassed) => until(() => hasPassed(bob.poseOf(bob.view.me)));
  do {
    await bob.steer(1, 0).then(() => passes(({ x }) => x > 6.6));
    await bob.steer(1, 1).then(() => passes(({ x, y }) => x > 8 && y > 5));
    await bob.steer(-1, -1).then(() => passes(({ y }) => y < 1));
    await bob.walkTo(2, 2).then(() => seesAt(ada, "Bob", 2, 2));
  } while ((await judged()).length < 30);
  await bob.steer(1, 1).then(() => passes(({ x }) => x > 3.5));
  await bob.steer(0, 0);
  await until(() => batches.at(-1).records.some(([id, , , d]) => id === bob.view.me.record_id && (d & 60) === 20));

  const [stop] = await database.rows("SELECT pixel_x, pixel_y FROM waystone.characters WHERE character_id = 'Bob'");
  await until(async () => String((await restingPlace(ada, "Bob"))?.map((tiles) => tiles * 16)) === String(stop));
  const track = trackOf(batches, bob.view.me.record_id, bob.view.world.description.free_motion);
  const errors = (await judged()).map(({ x, y }) => distanceToTrack([x * 16000, y * 16000], track) / 1000);
  t.diagnostic(`${errors.length} frames, at worst ${Math.max(...errors).toFixed(2)} px off`);
  assert.ok(Math.max(...errors) <= 2.5);
});

test("a hidden tab extrapolates nobody, and catches up with a sync when it is shown", async (t) => {
  const { server } = await serve(t, FREE);
  const proxy = await startProxy(t, server.url);
  const untamed = await launchUntamed();
  const ada = await openTab(t, untamed.window, `${proxy.url}/?name=Ada`);
  const cover = await openTab(t, untamed.window, "about:blank");
  t.after(untamed.close);
  await ada.bringToFront();
  await joined(ada);
  await cover.bringToFront();
  await until(() => ada.evaluate(() => document.hidden));
  proxy.sent.length = 0;

  const bob = await joinFromNode(t, server, "Bob");
  await bob.steer(1, 0);
  const [now, later] = await until(() =>
    ada.evaluate(() => {
      const { client } = window.waystone;
      const bob = client.view.characters.get("Bob");
      return bob?.facing === "east" && [client.poseOf(bob).x, client.poseOf(bob, client.serverTime() + 1).x];
    }),
  );
  assert.equal(later, now);
  await until(() => bob.poseOf(bob.view.me).x * 16 === 107);
  await ada.bringToFront();
  await until(async () => String(await restingPlace(ada, "Bob")) === String([107 / 16, 2.5]));
  await until(() => proxy.sent.some(({ type }) => type === "sync"));
});

test("a dropped answer heals", async (t) => {
  const { server } = await serve(t);
  const proxy = await startProxy(t, server.url);
  const ada = await play(t, proxy, { name: "Ada", transport: "poll" });
  const toDrop = new Set(['"started"', '"reached"']);
  proxy.alter = (text) => ([...toDrop].some((status) => text.includes(status) && toDrop.delete(status)) ? CUT : text);
  await clickTile(ada, 8, 3);
  await seesAt(ada, "Ada", 8, 3);
  await clickTile(ada, 5, 0);
  await seesAt(ada, "Ada", 5, 0);
  assert.deepEqual([toDrop.size, proxy.sent.flatMap(({ sequence }) => sequence ?? [])], [0, [1, 1, 2]]);
});

test("a killed server is shown, and after its restart a click made meanwhile is carried out", async (t) => {
  const { server } = await serve(t);
  const ada = await play(t, server, { name: "Ada" });
  await server.kill();
  await showsText(ada, "#notice", "Reconnecting");
  await clickTile(ada, 8, 3);
  await server.restart();
  await seesAt(ada, "Ada", 8, 3);
  assert.equal(await ada.locator("#notice").isVisible(), false);
  assert.equal(await ada.evaluate(() => window.waystone.client.transport), "socket");
});

test("a name and a chat full of markup stay text, in the log and in the inspector", async (t) => {
  const markup = '<img id="made" src="x" onerror="window.ran = true"><b>&amp;';
  const { server } = await serve(t);
  const ada = await play(t, server, { name: markup });
  await ada.fill("#chat-text", markup);
  await ada.press("#chat-text", "Enter");
  await ada.getByRole("button", { name: "Inspect" }).click();
  await showsText(ada, "#chat-log", markup + markup);
  for (const selector of ["#my-name", "#row", "#messages"]) await showsText(ada, selector, markup);
  assert.deepEqual(await ada.evaluate(() => [document.getElementById("made"), window.ran]), [null, undefined]);
  assert.match((await fetch(server.url)).headers.get("Content-Security-Policy"), /default-src 'self'/);
  await clickTile(ada, 0, 5);
  await showsText(ada, "#row", "world_tile_x0world_tile_y5");
});

test("where guests are not let in, the page says so and takes the admin key", async (t) => {
  const { database, server } = await serve(t, {}, {});
  await server.login("ada");
  const tab = await openTab(t, browser, server.url);
  await showsText(tab, "#join-reason", /guest/i);
  await tab.fill("#join-name", "ada");
  await tab.fill("#join-key", ADMIN_KEY);
  await tab.press("#join-key", "Enter");
  await joined(tab);
  assert.deepEqual(await database.tileOf("ada"), [2, 2]);
});

test("the operator sees everyone, the tick's times, and where they were earlier", async (t) => {
  const { server } = await serve(t);
  const bob = await joinFromNode(t, server, "Bob");
  const tab = await play(t, server, { name: "Ada" });
  const before = bob.serverTime();
  await tab.getByRole("button", { name: "Operate" }).click();
  await tab.fill("#key", "not the key");
  await tab.press("#key", "Enter");
  await showsText(tab, "#key-error", /key/);
  await tab.fill("#key", ADMIN_KEY);
  await tab.press("#key", "Enter");
  await showsText(tab, "#counts", "present2");
  await until(() => bob.serverTime() > before + 2);
  await bob.walkTo(11, 5);
  for (const id of ["#tick-now", "#commit-now"]) await showsText(tab, id, /\d ms/);

  const bobIsAt = (x) =>
    until(() =>
      tab.evaluate(
        (x) => window.waystone.operator.positions.some((one) => one.character_id === "Bob" && one.world_tile_x === x),
        x,
      ),
    );
  await bobIsAt(11);
  await tab.locator("#replay-time").evaluate((slider, time) => {
    slider.valueAsNumber = time - window.waystone.operator.timeline.now();
    slider.dispatchEvent(new Event("input"));
  }, before + 1);
  await bobIsAt(2);
  await tab.click("#replay-play");
  await bobIsAt(11);
});

test("the demo is drawn with its own art, NPCs and birds, in both of its worlds", async (t) => {
  const server = await (await stage.database()).serve({ demo: true });
  t.after(() => server.terminate());
  const tab = await play(t, server, { name: "Ada" });
  for (const world of ["demo-free", "demo"]) {
    const image = tab.waitForResponse((answer) => answer.url().includes(`/${world}/assets/image-0`) && answer.ok());
    await tab.getByRole("button", { name: world, exact: true }).click();
    await image;
    await joined(tab);
    const birds = () =>
      tab.evaluate(() => JSON.stringify(window.waystone.scene.flock.at(window.waystone.client.serverTime())));
    const first = await until(async () => (await birds()).includes("At") && birds());
    await until(async () => (await birds()) !== first);
    assert.ok(await tab.evaluate(() => window.waystone.client.view.npcs.size > 0));
  }
});

test("a page on another origin can use the client, read its errors and run the manual's example", async (t) => {
  const { server } = await serve(t);
  const { url } = await listen(t, (_, response) => response.end("<!doctype html>"));
  const tab = await openTab(t, browser, url);
  const told = await tab.evaluate(async (url) => {
    const { Client } = await import(`${url}/waystone.js`);
    const told = [
      await new Client({ url, token: "made-up" }).connect().catch((error) => `${error.status} ${error.code}`),
    ];
    for (const transport of ["auto", "poll"]) {
      const client = new Client({ url, transport });
      await client.connect();
      told.push(client.transport, (await client.walkTo(0, 0)).payload.movement_status);
      told.push(await client.steer(5, 0).catch((error) => error.message.includes("dx") && error.code));
    }
    return told;
  }, server.url);
  const walk = ["started", "invalid_request"];
  assert.deepEqual(told, ["401 unauthorized", "socket", ...walk, "poll", ...walk]);

  const [, example] = /```js\n(.*?)```/s.exec(await readFile(inRepository("docs/javascript.md"), "utf8"));
  const chat = tab.waitForEvent("console", (line) => line.text() === "Ada hello");
  await tab.addScriptTag({ type: "module", content: example.replaceAll("http://127.0.0.1:8080", server.url) });
  await chat;
});
