// The page shows a game that it does not know, by the keys of docs/screen.md.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";

import { inEachBrowser, inRepository, Stage, until } from "./stage.js";
import { clickTile, colorAt, joined, openTab, pointOf, press, showsText, touch } from "./tabs.js";
import { joinFromNode, serveYard } from "./yard.js";

const MANUAL = await readFile(inRepository("docs/screen.md"), "utf8");
const GAME = `
  CREATE SEQUENCE public.blows;
  CREATE FUNCTION public.handle(event waystone.event) RETURNS jsonb LANGUAGE plpgsql AS $$
  DECLARE
      x integer := event.data ->> 'target_tile_x';
      y integer := event.data ->> 'target_tile_y';
  BEGIN
      CASE event.data ->> 'name'
      WHEN 'attack' THEN
          IF nextval('public.blows') = 3 THEN PERFORM waystone.refuse('tired', 'your arm is <i>tired'); END IF;
          PERFORM waystone.set_npc_metadata('main', 'rat', jsonb_set(n.settings -> 'metadata', '{bars,0,value}', '4'))
          FROM waystone.npcs n;
      WHEN 'build' THEN PERFORM waystone.set_tiles('main', x, y, event.data #>> '{data,terrain}');
      WHEN 'mine' THEN PERFORM waystone.set_tiles('main', x, y, NULL);
      WHEN 'browse' THEN RETURN '{"title": "Wares", "actions": [{"name": "buy", "label": "A pear", "data": 3}]}';
      WHEN 'buy' THEN
          PERFORM waystone.set_private_state('ada', 'bag', '[{"label": "Pear", "count": 1, "actions": ["eat"]}]');
          RETURN to_jsonb('Paid ' || (event.data ->> 'data') || ' at the ' || (event.data #>> '{target,prop_id}'));
      WHEN 'eat' THEN PERFORM waystone.set_private_state('ada', 'health', '{"value": 7, "max": 10}');
      END CASE;
      RETURN NULL;
  END $$;
  SELECT waystone.define_action(name, 'public.handle', cooldown_ms => CASE name WHEN 'attack' THEN 400 ELSE 0 END)
  FROM unnest('{attack,build,mine,browse,buy,eat}'::text[]) name;
  SELECT waystone.define_terrain('wall', true, metadata => '{"color": "#c80000", "actions": ["mine"]}');
  SELECT waystone.place_prop('main', 'stall', 1, 4, 'stall', '{"label": "Stall", "actions": ["browse", "rob"]}');
  SELECT waystone.place_prop('main', 'odd', 9, 0, '', '{"glyph": {}, "color": 7, "size": "big", "bars": [null, 3], "actions": [null, {}]}');
  SELECT waystone.set_private_state('ada', '_secret', '1'), waystone.set_private_state('ada', 'odd', '[null, [], {"a": {}}]')`;

const stage = new Stage();
after(() => stage.close());

inEachBrowser((browser) => {
  test("the manual's game is shown, and is played by mouse, keys and touch", async (t) => {
    const { database, server } = await serveYard(stage, t);
    const { token } = await server.login("ada");
    for (const [, example] of MANUAL.matchAll(/```sql\n(.*?)```/gs)) await database.script(example);
    await database.script(GAME);
    await until(async () => (await database.rows("SELECT 1 FROM waystone.npcs")).length);
    const tab = await openTab(t, browser, `${server.url}/#token=${token}`);
    await joined(tab);
    await showsText(tab, "#state", "Gold12");
    assert.doesNotMatch(await tab.textContent("#state"), /secret/);
    await until(() =>
      tab.evaluate(() =>
        ["Rat", "Stall"].every((name) => window.waystone.scene.tags.some(({ text }) => text === name)),
      ),
    );

    const floated = tab.waitForFunction(() => window.waystone.scene.effects.active.some(({ text }) => text === "−2"));
    await clickTile(tab, 5, 2);
    await Promise.all([floated, showsText(tab, "#notice", "Your arm is <i>tired.")]);

    await tab.keyboard.press("2");
    await showsText(tab, "#notice", "Build: pick a tile.");
    await clickTile(tab, 4, 4);
    await until(async () => (await colorAt(tab, 4, 4)) === "200,0,0,255");
    await tab.keyboard.press("e");
    await until(async () => (await colorAt(tab, 4, 4)) !== "200,0,0,255");

    const point = await pointOf(tab, 1, 4);
    await touch(tab, ["down", 1, ...point], ["up", 1, ...point]);
    await press(tab, "Browse");
    await showsText(tab, "#menu-title", "Wares");
    await tab.keyboard.press("1");
    await showsText(tab, "#chat-log", "Paid 3 at the stall");
    await tab.locator("#state button", { hasText: "Pear" }).click();
    await showsText(tab, "#state .bar", "Health7 / 10");
    await database.command("teleport('ada', 9, 5)");
    await tab.locator("#menu").waitFor({ state: "hidden" });
    await tab.reload();
    await showsText(tab, "#state", /Health7 \/ 10.*Gold12.*Pear1/);

    await database.rows("SELECT waystone.set_private_state('ada', 'quest', to_jsonb(repeat('far and ', 9) || 'away'))");
    await showsText(tab, "#state", "and away");
    const isWhole = (part) => part.scrollWidth <= part.clientWidth;
    const bob = await joinFromNode(t, server, "Bob", { world_tile_x: 4, world_tile_y: 0 });
    const isBubbleClear = () => {
      const bubble = window.waystone.scene.tags.find(({ text }) => text === "Can anybody see this?");
      const { right, bottom } = document.getElementById("state").getBoundingClientRect();
      return bubble && (bubble.x - bubble.tag.width / 2 >= right - 1 || bubble.y - bubble.tag.height >= bottom - 1);
    };
    for (const width of [720, 360]) {
      await tab.setViewportSize({ width, height: 560 });
      for (const text of ["Quest", "and away"]) assert.ok(await tab.getByText(text).evaluate(isWhole), text);
      await until(() => bob.say("Can anybody see this?").then(() => tab.evaluate(isBubbleClear)));
    }
  });
});
