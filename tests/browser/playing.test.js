// Walking, chatting and zooming on the page, and the Phaser example.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";

import { listen, startProxy } from "./proxy.js";
import { inEachBrowser, inRepository, Stage, until } from "./stage.js";
import { clickTile, joined, openTab, playIn, pointOf, press, restingPlace, seesAt, showsText, touch } from "./tabs.js";
import { joinFromNode, serveYard } from "./yard.js";

const HOUSE = ["S..#....", "........", "...#...."].join("\n");
const LOCKED = [{ name: "locked", type: "bool", value: true }];
const DOOR = { type: "door", name: "front", x: 3 * 16, y: 16, width: 16, height: 16, properties: LOCKED };

const stage = new Stage();
after(() => stage.close());

const servePhaser = (t) =>
  listen(t, async ({ url: path }, response) => {
    const name = path.startsWith("/?") ? "/index.html" : path;
    const folder = name.startsWith("/node_modules/") ? "src/clients" : "etc/examples/phaser";
    response.setHeader("Content-Type", name.endsWith(".js") ? "text/javascript" : "text/html");
    response.end(await readFile(inRepository(folder + name)));
  });

inEachBrowser((browser) => {
  test("a double click acts once, and a locked door says so to a click and to a key", async (t) => {
    const database = await stage.database();
    await database.importGrid(HOUSE, { objects: [DOOR] });
    const server = await database.serve({ guests: true });
    t.after(() => server.terminate());
    await database.command("spawn_npc('main', 'smith', 1, 0)");
    const ada = await playIn(browser, t, server, { name: "Ada" });
    await ada.mouse.dblclick(...(await pointOf(ada, 1, 0)));
    const actions = async () =>
      (await database.rows("SELECT count(*) FROM waystone.events WHERE type = 'action'"))[0][0];
    await until(actions);
    await clickTile(ada, 6, 1);
    await showsText(ada, "#notice", "The door is locked.");
    await seesAt(ada, "Ada", 2, 1);
    assert.equal(await actions(), 1);
    await ada.evaluate(() => (document.getElementById("notice").textContent = ""));
    await ada.keyboard.down("d");
    await showsText(ada, "#notice", "The door is locked.");
  });

  test("over polls a held key ends with a reload, and a dead server is noticed within 12 seconds", async (t) => {
    const database = await stage.database();
    await database.importGrid("S".padEnd(2000, "."), { tick_ms: 100 });
    const server = await database.serve({ guests: true });
    t.after(() => server.terminate());
    const ada = await playIn(browser, t, server, { name: "Ada", transport: "poll" });
    await ada.keyboard.down("d");
    await until(() => ada.evaluate(() => window.waystone.client.view.me.world_tile_x > 1));
    await ada.reload();
    await joined(ada);
    await until(async () => {
      const [before] = await database.rows("SELECT world_tile_x FROM waystone.characters, pg_sleep(0.4)");
      return (await restingPlace(ada, "Ada"))?.[0] === before[0] + 0.5;
    });

    await server.freeze();
    const noticed = ada.locator("#notice", { hasText: "The server is not answering. Reconnecting…" });
    await noticed.waitFor({ timeout: 12000 }).finally(server.thaw);
    await noticed.waitFor({ state: "hidden" });
  });

  test("on a phone, chat scrolls in a small box that stops taps, names stay apart, and a pinch zooms", async (t) => {
    const { server } = await serveYard(stage, t);
    const proxy = await startProxy(t, server.url);
    const ada = await playIn(browser, t, proxy, { name: "Ada" }, { viewport: { width: 390, height: 700 } });
    const [bob, cy] = [await joinFromNode(t, server, "Bob"), await joinFromNode(t, server, "Cy")];
    for (let line = 0; line < 12; line++) await bob.say(`line ${line} ${"and on ".repeat(20)}`);
    await cy.say("me too");
    await ada.fill("#chat-text", "hello");
    await press(ada, "Send");
    await showsText(ada, "#chat-log", "hello");
    const tags = await until(async () => {
      await Promise.all([
        bob.say("and on ".repeat(20)),
        cy.say("me too"),
        ada.evaluate(() => window.waystone.client.say("hi")),
      ]);
      const drawn = await ada.evaluate(() =>
        window.waystone.scene.tags.map(({ x, y, text, tag }) => ({
          text,
          top: y - tag.height,
          y,
          left: x - tag.width / 2,
        })),
      );
      return drawn.length === 6 && drawn.sort((a, b) => a.y - b.y);
    });
    tags.forEach(({ top, left, text }, index) => assert.ok(left >= 0 && top >= (tags[index - 1]?.y ?? 0), text));

    const log = await ada.locator("#chat-log").boundingBox();
    assert.ok(log.height < 100);
    const scrolled = () => ada.evaluate(() => document.getElementById("chat-log").scrollTop);
    const atEnd = await scrolled();
    await ada.mouse.move(log.x + 20, log.y + 20);
    await ada.mouse.wheel(0, -300);
    await until(async () => (await scrolled()) < atEnd);
    await ada.mouse.click(log.x + 20, log.y + 20);

    const tilePx = () => ada.evaluate(() => window.waystone.scene.camera.tilePx);
    const before = await tilePx();
    await touch(
      ada,
      ["down", 1, 150, 300],
      ["down", 2, 200, 300],
      ["move", 2, 260, 300],
      ["up", 1, 150, 300],
      ["up", 2, 260, 300],
    );
    await until(async () => (await tilePx()) > before);
    const [x, y] = await pointOf(ada, 3, 1);
    await touch(ada, ["down", 1, x, y], ["up", 1, x, y]);
    await seesAt(ada, "Ada", 3, 1);
    assert.equal(proxy.sent.filter(({ type }) => type === "movement_intent").length, 1, "the log or the pinch walked");
  });

  test("across origins, polls share their preflight", async (t) => {
    const { server } = await serveYard(stage, t);
    const proxy = await startProxy(t, server.url);
    const { url } = await listen(t, (_, response) => response.end("<!doctype html>"));
    const tab = await openTab(t, browser, url);
    await tab.evaluate(async (url) => {
      const client = new (await import(`${url}/waystone.js`)).Client({ url, transport: "poll" });
      await client.connect();
      for (let count = 0; count < 10; count++)
        await new Promise((heard) => client.on("chat", heard) && client.say("hi"));
    }, proxy.url);
    const count = (method) => proxy.requests.filter((line) => new RegExp(`^${method} .*wait=[1-9]`).test(line)).length;
    // Firefox repeats its first preflight once.
    assert.ok([1, 2].includes(count("OPTIONS")) && count("GET") >= 10, proxy.requests.join("\n"));
  });

  test("the Phaser example shows others, walks by click, stops when it loses the focus, and shows errors", async (t) => {
    const { server } = await serveYard(stage, t);
    const [{ url }, proxy] = [await servePhaser(t), await startProxy(t, server.url)];
    const tab = await openTab(t, browser, `${url}/?server=${server.url}&world=nowhere`);
    await showsText(tab, "#status", /Could not join.*nowhere/);
    await tab.goto(`${url}/?server=${proxy.url}`);
    const figures = () =>
      tab.evaluate(() =>
        [...(window.game?.scene?.scenes[0]?.figures.values() ?? [])].map(({ x, y }) => [x, y]).join(" "),
      );
    await until(async () => (await figures()) === "80,80");
    const bob = await joinFromNode(t, server, "Bob", { world_tile_x: 0, world_tile_y: 0 });
    await until(async () => (await figures()) === "80,80 16,16");
    await tab.mouse.click(400 + 64, 300);
    await until(async () => (await figures()) === "144,80 16,16");
    await bob.logout();
    await until(async () => (await figures()) === "144,80");

    const heldDx = () => proxy.sent.findLast(({ type }) => type === "movement_input")?.payload.dx;
    await tab.keyboard.down("ArrowLeft");
    await until(() => heldDx() === -1);
    await tab.evaluate(() => dispatchEvent(new Event("blur")));
    await until(() => heldDx() === 0);
  });
});
