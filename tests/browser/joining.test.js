// Nobody loses a character, or becomes another one, by surprise.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import { ADMIN_KEY, inEachBrowser, Stage, until } from "./stage.js";
import { joined, newProfile, openTab, playIn, press, showsText } from "./tabs.js";
import { serveYard } from "./yard.js";

const stage = new Stage();
after(() => stage.close());

async function serve(t, settings) {
  const made = await serveYard(stage, t, {}, settings);
  await made.database.importGrid("..S.", { world: "cellar" });
  await made.database.script("UPDATE waystone.worlds SET guests = true");
  await until(async () => (await fetch(`${made.server.url}/readyz?world=cellar`)).ok);
  return made;
}

const whoAndWhere = (tab) =>
  tab.evaluate(() => {
    const { status, view } = window.waystone?.client ?? {};
    return status === "connected" ? [view.characterId, view.world.description.world] : [];
  });
const arrivesIn = (tab, world) => until(() => whoAndWhere(tab).then(([id, at]) => at === world && id));
const characterCount = async (database) => (await database.rows("SELECT count(*) FROM waystone.characters"))[0][0];

async function submitJoin(tab, name, key) {
  if (name !== null) await tab.fill("#join-name", name);
  await tab.fill("#join-key", key);
  await tab.press("#join-key", "Enter");
}

inEachBrowser((browser) => {
  test("a guest outlasts a world's button, a wrong key, Enter after the dialog, and the tab", async (t) => {
    const { database, server } = await serve(t);
    const profile = await newProfile(t, browser);
    const tab = await playIn(profile, t, server, {});
    const id = await arrivesIn(tab, "main");
    await press(tab, "cellar");
    assert.notEqual(await arrivesIn(tab, "cellar"), id);
    await showsText(tab, "#notice", "waits in main");
    await press(tab, "main");
    assert.equal(await arrivesIn(tab, "main"), id);

    await tab.click("#me");
    await submitJoin(tab, null, "mistyped");
    await showsText(tab, "#join-reason", "not this server's admin key");
    await press(tab, "Cancel");
    await until(() => tab.evaluate(() => document.activeElement === document.body));
    await tab.keyboard.press("Enter");
    await tab.keyboard.type("still me\n");
    await showsText(tab, "#chat-log", "still me");
    assert.deepEqual([await arrivesIn(tab, "main"), await characterCount(database)], [id, 2]);

    await tab.close();
    const again = await playIn(profile, t, server, {});
    assert.equal(await arrivesIn(again, "main"), id);
    const second = await playIn(profile, t, server, { world: "main" });
    assert.notEqual(await arrivesIn(second, "main"), id, "a second tab is a second player");

    await server.admin("revoke_token", { character_id: id });
    await showsText(again, "#join-reason", "You have been signed out.");
  });

  test("with the key and no guests, a world's button moves the same character, also after a reload", async (t) => {
    const { database, server } = await serve(t, {});
    const id = "a".repeat(120);
    const tab = await openTab(t, browser, server.url);
    await showsText(tab, "#join-reason", "does not let guests in");
    await press(tab, "Cancel");
    await press(tab, "Join");
    await tab.focus("#join-name");
    await tab.fill("#join-name", "");
    await tab.keyboard.insertText(id);
    await submitJoin(tab, null, ADMIN_KEY);
    await showsText(tab, "#join-reason", "No character has the id");
    assert.equal(await characterCount(database), 0);
    await press(tab, "Create");
    assert.equal(await arrivesIn(tab, "main"), id);
    await press(tab, "cellar");
    assert.equal(await arrivesIn(tab, "cellar"), id);

    await tab.reload();
    await joined(tab);
    await press(tab, "main");
    await showsText(tab, "#join-reason", "takes the admin key");
    await submitJoin(tab, null, ADMIN_KEY);
    assert.deepEqual([await arrivesIn(tab, "main"), await characterCount(database)], [id, 1]);
    assert.ok(!(await tab.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).includes(ADMIN_KEY));
  });
});
