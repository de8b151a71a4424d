// A game that shipped with the first release's waystone.js keeps working against today's server.
import assert from "node:assert/strict";
import { after, test } from "node:test";

import * as today from "../../src/clients/waystone.js";
import * as released from "../releases/0.1.0/waystone.js";
import { dependency, Stage, until } from "./stage.js";

const FIELD = ["S".padEnd(24, "."), "...#....".repeat(3), ".".repeat(24)].join("\n");
const WELL = { type: "portal", name: "well", x: 20 * 16, y: 0, width: 16, height: 16 };
const OBJECTS = [{ ...WELL, properties: [{ name: "world", type: "string", value: "cellar" }] }];
const TRANSPORTS = {
  "long polls": { transport: "poll" },
  "a JSON socket": { binary: false },
  "a binary socket": {},
};
const MOTIONS = {
  steps: {},
  "tile records": { detail: "records" },
  "free motion": { flags: { motion: "free", speed_px: 400 } },
};

const stage = new Stage();
after(() => stage.close());

/** Notes the events that the client emits, and the first byte of each binary frame. */
async function join(t, server, id, options) {
  const heard = { chat: [], game_message: [], snapshot: [], status: [], binary: new Set() };
  class WebSocket extends dependency("ws") {
    constructor(url) {
      super(url);
      this.on("message", (data, isBinary) => isBinary && heard.binary.add(new Uint8Array(data)[0]));
    }
  }
  const client = new released.Client({ url: server.url, WebSocket, login: () => server.login(id), ...options });
  for (const type of ["chat", "game_message", "snapshot", "status"]) client.on(type, (one) => heard[type].push(one));
  t.after(() => client.close());
  await client.connect();
  return Object.assign(client, { heard });
}

function standsAt(client, body, x, y) {
  const pose = body && client.poseOf(body);
  return pose && !pose.moving && Math.floor(pose.x) === x && Math.floor(pose.y) === y;
}

for (const [transport, options] of Object.entries(TRANSPORTS)) {
  for (const [motion, { flags, detail }] of Object.entries(MOTIONS)) {
    test(`the first release's client plays with ${motion} over ${transport}`, async (t) => {
      const database = await stage.database();
      await database.importGrid(FIELD, { chunk_size: 8, objects: OBJECTS, ...flags });
      await database.importGrid("S...", { world: "cellar" });
      const server = await database.serve();
      t.after(() => server.terminate());
      const ada = await join(t, server, "ada", { ...options, detail });
      const bob = await join(t, server, "bob", { ...options, detail });
      assert.equal(ada.transport, options.transport ?? "socket");

      await bob.walkTo(10, 2);
      await until(() => standsAt(ada, ada.view.characters.get("bob"), 10, 2) && standsAt(bob, bob.view.me, 10, 2));
      assert.deepEqual([ada.view.world.mapAt(10, 2).origin_x, ada.view.world.isSolid(-1, 0)], [8, true]);
      await until(() => ada.view.world.isSolid(3, 1));
      await assert.rejects(ada.steer(5, 0), { name: "WaystoneError", code: "invalid_request" });
      await ada.steer(0, 1);
      await until(() => standsAt(bob, bob.view.characters.get("ada"), 0, 2));
      await ada.stop();

      await bob.say("héllo");
      await server.admin("send_to_character", { character_id: "ada", data: { coins: 3 } });
      await until(() => ada.heard.chat.length && ada.heard.game_message.length);
      const chats = ada.heard.chat.map(({ character_id, text }) => [character_id, text]);
      assert.deepEqual([chats, ada.heard.game_message], [[["bob", "héllo"]], [{ coins: 3 }]]);

      await database.command("spawn_npc('main', 'smith', 6, 2)");
      const smith = await until(() => ada.view.npcs.get("smith"));
      assert.equal((await ada.act("trade", { item: "axe" }, smith)).type, "ack");
      const actions = "SELECT character_id, data -> 'name', data -> 'data' FROM waystone.events WHERE type = 'action'";
      assert.deepEqual(await database.rows(actions), [["ada", "trade", { item: "axe" }]]);

      const stream = { world: "main", stream: "lift" };
      let lift;
      ada.onStream("lift", (state) => (lift = state));
      await server.admin("define_stream", { ...stream, rate: 60, schema: { struct: { up: "boolean", at: "f16" } } });
      await server.admin("set_stream_state", { ...stream, state: { at: 1.5, up: true } });
      assert.deepEqual(await until(() => lift), { at: 1.5, up: true });

      assert.equal(ada.heard.snapshot.length, 1, "there was a gap in revisions");
      if (transport === "a binary socket") {
        assert.deepEqual([ada.heard.binary.has(0), ada.heard.binary.has(255)], [true, motion !== "steps"]);
      }

      await bob.walkTo(20, 0);
      await until(() => bob.view.world.description.world === "cellar" && !ada.view.characters.has("bob"));
      await bob.walkTo(3, 0);
      await until(() => standsAt(bob, bob.view.me, 3, 0));
      assert.deepEqual([ada.heard.status, bob.heard.status], [["connected"], ["connected"]]);
      await bob.logout();
    });
  }
}

test("today's client has every export, method and field of the first release's", () => {
  const namesIn = (module) => {
    const client = new module.Client({ url: "http://127.0.0.1:1" });
    const world = new module.World({ maps: [] }, () => {});
    const instances = [
      client,
      client.view,
      world,
      new module.Body("ada", false),
      new module.WaystoneError("closed", ""),
    ];
    return [
      ...Object.entries(module).flatMap(([name, value]) =>
        [value, value.prototype ?? {}].flatMap(Object.getOwnPropertyNames).map((member) => `${name}.${member}`),
      ),
      ...instances.flatMap((one) => Object.keys(one).map((field) => `${one.constructor.name}.${field}`)),
    ];
  };
  const names = new Set(namesIn(today));
  assert.deepEqual(
    namesIn(released).filter((name) => !names.has(name)),
    [],
  );
});
