// The client in Node against real servers, on each transport.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join as joinPath } from "node:path";
import { after, test } from "node:test";

import * as packaged from "../../src/clients/waystone.js";
import { Client, request } from "../../src/clients/waystone.js";
import { CUT, listen, startProxy, TOO_LARGE } from "./proxy.js";
import { ADMIN_KEY, dependency, inRepository, Stage, until } from "./stage.js";

const FIELD = ["S".padEnd(64, "."), ...Array(7).fill("...#....".repeat(8))].join("\n");
const TRANSPORTS = {
  "long polls": { transport: "poll" },
  "a JSON socket": { binary: false },
  "a binary socket": {},
};

const stage = new Stage();
after(() => stage.close());

async function serve(t, flags, settings) {
  const database = await stage.database();
  await database.importGrid(FIELD, { chunk_size: 8, ...flags });
  const server = await database.serve(settings);
  t.after(() => server.terminate());
  return { database, server };
}

async function join(t, server, id, options) {
  const client = new Client({
    url: server.url,
    WebSocket: dependency("ws"),
    login: () => server.login(id),
    ...options,
  });
  client.heard = [];
  client.on("message", (message) => client.heard.push(message));
  client.count = (type) => client.heard.filter((message) => message.type === type).length;
  t.after(() => client.close());
  await client.connect();
  return client;
}

function tileOf(client, id) {
  const body = client.view.characters.get(id);
  const pose = body && client.poseOf(body);
  return pose && !pose.moving ? `${Math.floor(pose.x)},${Math.floor(pose.y)}` : null;
}

const everyoneIn = (client) =>
  [...client.view.characters.values()].map((body) => [body.id, body.map_id, client.poseOf(body)]).sort();

for (const [name, options] of Object.entries(TRANSPORTS)) {
  for (const [kind, flags, detail] of [
    ["steps", {}],
    ["tile records", {}, "records"],
    ["free motion", { motion: "free", speed_px: 400 }],
  ]) {
    test(`over ${name}, a view built from ${kind} equals a fresh snapshot`, async (t) => {
      const { server } = await serve(t, flags);
      const ids = ["ada", "bob", "cy"];
      const clients = await Promise.all(ids.map((id) => join(t, server, id, { ...options, detail })));
      for (const stops of [
        [40, 9, 60],
        [12, 30, 21],
      ]) {
        clients.forEach((client, index) => client.walkTo(stops[index], index + 1));
        await until(() =>
          clients.every((client, index) => tileOf(client, ids[index]) === `${stops[index]},${index + 1}`),
        );
      }
      for (const client of clients) {
        await until(() => tileOf(client, "cy") === "21,3" && everyoneIn(client).every(([, , pose]) => !pose.moving));
        assert.equal(client.count("world_snapshot"), 1, "there was a gap");
        const fresh = await join(t, server, "", { token: client.token, detail });
        await until(() => JSON.stringify(everyoneIn(client)) === JSON.stringify(everyoneIn(fresh)));
        assert.deepEqual([...client.view.maps.keys()].sort(), [...fresh.view.maps.keys()].sort());
        assert.equal(client.transport, options.transport ?? "socket");
      }
    });
  }

  test(`over ${name}, a stream gives its states and then null`, async (t) => {
    const { server } = await serve(t);
    const stream = { world: "main", stream: "lift" };
    const ada = await join(t, server, "ada", options);
    const states = [];
    ada.onStream("lift", (state, time) => states.push({ state, age: ada.serverTime() - time }));
    await server.admin("define_stream", { ...stream, rate: 60, schema: { struct: { up: "boolean", at: "f16" } } });
    for (const at of [1.5, -2]) {
      await server.admin("set_stream_state", { ...stream, state: { at, up: true } });
      await until(() => states.at(-1)?.state.at === at);
    }
    await server.admin("clear_stream_state", stream);
    await until(() => states.at(-1).state === null);
    assert.ok(states.every(({ age }) => Math.abs(age) < 20));
  });

  test(`over ${name}, it follows its character to another server, and goes back when that one dies`, async (t) => {
    const database = await stage.database();
    await database.importGrid(FIELD);
    await database.importGrid(FIELD, { world: "cave" });
    const first = await database.serve({ world: "main" });
    const second = await database.serve({ world: "cave" });
    const ada = await join(t, first, "ada", options);
    await database.command("teleport('ada', 5, 0, 'cave')");
    await until(() => ada.view.world.description.world === "cave" && tileOf(ada, "ada") === "5,0");
    assert.equal(ada.url, second.url);
    await (name === "a binary socket" ? second.kill() : second.terminate()); // A lease takes seconds to lapse.
    const third = await database.serve({ world: "cave" });
    await ada.walkTo(7, 0);
    await until(() => tileOf(ada, "ada") === "7,0");
    assert.equal(ada.url, third.url);
    ada.close();
    await Promise.all([first.terminate(), third.terminate()]);
  });
}

for (const name of ["long polls", "a JSON socket"]) {
  test(`over ${name}, a message whose answer is lost is applied once`, async (t) => {
    const { database, server } = await serve(t);
    const proxy = await startProxy(t, server.url);
    const ada = await join(t, server, "ada", { ...TRANSPORTS[name], url: proxy.url });
    let cuts = 0;
    proxy.alter = (text) => (text.includes('"ack"') && cuts++ === 0 ? CUT : text);
    assert.equal((await ada.act("buy")).type, "duplicate");
    assert.deepEqual(await database.rows("SELECT count(*) FROM waystone.events WHERE type = 'action'"), [[1]]);
    assert.equal((await ada.act("buy")).type, "ack");
  });

  test(`over ${name}, a lost batch comes again from the cursor, and a missing message brings a snapshot`, async (t) => {
    const { server } = await serve(t);
    const proxy = await startProxy(t, server.url);
    const ada = await join(t, server, "ada", { ...TRANSPORTS[name], url: proxy.url });
    const bob = await join(t, server, "bob");
    let cuts = 0;
    proxy.alter = (text) => (text.includes("hello") && cuts++ === 0 ? CUT : text);
    await bob.say("hello");
    await until(() => ada.count("chat") === 1);
    assert.deepEqual([cuts, ada.count("world_snapshot")], [2, 1]);

    proxy.alter = (text) => {
      const batch = JSON.parse(text);
      return JSON.stringify({ ...batch, messages: batch.messages?.filter(({ payload }) => payload.text !== "lost") });
    };
    await bob.say("lost");
    await bob.say("after");
    await until(() => ada.count("world_snapshot") === 2);
    assert.equal(proxy.sent.at(-1).type, "world_resync_request");
  });

  test(`over ${name}, a refusal rejects that message alone, and a replaced token closes the client`, async (t) => {
    const { server } = await serve(t);
    const ada = await join(t, server, "ada", TRANSPORTS[name]);
    const refused = ada.send("movement_intent", { target_tile_x: 1.5, target_tile_y: 0 });
    await assert.rejects(refused, { code: "invalid_request", message: /target_tile_x/ });
    assert.equal((await ada.say("still here")).type, "ack");
    await server.login("ada");
    await until(() => ada.status === "closed");
    await assert.rejects(ada.stop(), { code: "token_replaced" });
  });

  test(`over ${name}, a message that the server cannot read rejects, and the connection stays`, async (t) => {
    const { server } = await serve(t);
    const ada = await join(t, server, "ada", TRANSPORTS[name]);
    const statuses = [];
    ada.on("status", (status) => statuses.push(status));
    const nested = (levels) => (levels === 0 ? 1 : [nested(levels - 1)]);
    const unreadable = ["\ud83d", "a\0", { "\0": 1 }, 1e19, -(2 ** 63), nested(63)];
    for (const [data, code] of [["é".repeat(8200), "too_large"], ...unreadable.map((one) => [one, "invalid_json"])]) {
      const [refused, next] = [ada.act("save", data), ada.act("next")];
      await assert.rejects(refused, { code });
      assert.equal((await next).type, "ack");
      const body = { type: "action", payload: { name: "save", data } };
      await assert.rejects(ada.request("/v1/messages", { body }), { code }, "the server would have taken it");
    }
    for (const data of ["é".repeat(8100), "😀", 2 ** 62, 1e21, nested(62)]) {
      assert.equal((await ada.act("save", data)).type, "ack");
    }
    assert.deepEqual(statuses, []);
  });

  test(`over ${name}, a refusal that names no message rejects the right one, and the others go on`, async (t) => {
    const { database, server } = await serve(t);
    const proxy = await startProxy(t, server.url);
    const ada = await join(t, server, "ada", { ...TRANSPORTS[name], url: proxy.url });
    proxy.alterSent = (text) => (text.includes("huge") ? TOO_LARGE : text.replace("garbled", "\\u0000"));
    for (const [bad, code] of Object.entries({ garbled: "invalid_json", huge: "too_large" })) {
      const outcomes = await Promise.allSettled(["before", bad, "after"].map((action) => ada.act(action)));
      assert.deepEqual(
        outcomes.map(({ reason }) => reason?.code),
        [undefined, code, undefined],
      );
    }
    const actions = "SELECT data ->> 'name' FROM waystone.events WHERE type = 'action' ORDER BY event_id";
    assert.deepEqual((await database.rows(actions)).flat(), ["before", "after", "before", "after"]);
  });

  test(`over ${name}, a quiet server costs no snapshot, and a frozen one is noticed`, async (t) => {
    const { server } = await serve(t);
    const proxy = await startProxy(t, server.url);
    const ada = await join(t, server, "ada", { ...TRANSPORTS[name], url: proxy.url, heartbeatSeconds: 1 });
    await until(() => proxy.sent.length >= 2 || proxy.requests.filter((line) => line.includes("wait=1")).length >= 3);
    assert.deepEqual(
      ada.heard.map(({ type }) => type),
      ["world_snapshot"],
    );
    await server.freeze();
    await until(() => ada.status === "reconnecting").finally(server.thaw);
    await until(() => ada.status === "connected");
  });

  test(`over ${name}, messages past the rate limit all arrive, once`, async (t) => {
    const { server } = await serve(t, {}, { messages_per_second: 10, message_burst: 3 });
    const ada = await join(t, server, "ada", TRANSPORTS[name]);
    const lines = [..."abcdef"];
    await Promise.all(lines.map((line) => ada.say(line)));
    await until(() => ada.count("chat") >= lines.length);
    assert.deepEqual(ada.heard.flatMap(({ payload }) => payload.text ?? []).sort(), lines);
  });
}

test("where sockets are refused it polls", async (t) => {
  const { server } = await serve(t);
  const proxy = Object.assign(await startProxy(t, server.url), { allowsSockets: false });
  const ada = await join(t, server, "ada", { url: proxy.url });
  await ada.walkTo(2, 0);
  await until(() => tileOf(ada, "ada") === "2,0");
  assert.equal(ada.transport, "poll");
});

test("two clients with one token do not lose messages to each other's numbers", async (t) => {
  const { server } = await serve(t);
  const ada = await join(t, server, "ada");
  const twin = await join(t, server, "", { token: ada.token });
  await ada.act("first");
  assert.equal((await twin.act("second")).type, "ack");
});

test("over long polls, a walk towards an action's target can be called off", async (t) => {
  const { server } = await serve(t, { tick_ms: 1000 });
  await server.login("bob", { world_tile_x: 15, world_tile_y: 7 });
  await join(t, server, "bob");
  const ada = await join(t, server, "ada", { transport: "poll" });
  const action = ada.act("wave", {}, ada.view.characters.get("bob"));
  await ada.stop();
  await assert.rejects(action, { code: "conflict" });
});

test("a refused direction is not sent again after a reconnection", async (t) => {
  const { server } = await serve(t);
  const proxy = await startProxy(t, server.url);
  const ada = await join(t, server, "ada", { url: proxy.url, transport: "poll" });
  await assert.rejects(ada.steer(5, 0), { code: "invalid_request" });
  await server.restart();
  await until(() => ada.count("world_snapshot") === 2);
  await ada.say("back");
  assert.equal(proxy.sent.filter(({ type }) => type === "movement_input").length, 1);
});

test("a held direction goes on after a restart", async (t) => {
  const { server } = await serve(t, { tick_ms: 100 });
  const ada = await join(t, server, "ada");
  await ada.steer(1, 0);
  await server.restart();
  await until(() => ada.count("world_snapshot") === 2);
  const resumedAt = ada.view.me.world_tile_x;
  await until(() => ada.view.me.world_tile_x > resumedAt + 2);
});

test("after its token expires it logs in again", async (t) => {
  const { database, server } = await serve(t);
  const { token } = await server.login("ada");
  await database.rows("UPDATE waystone.tokens SET used_at = now() - interval '2 days' RETURNING 1");
  const ada = await join(t, server, "ada", { token });
  assert.notEqual(ada.token, token);
});

test("a snapshot too large for one frame is joined from its parts", async (t) => {
  const { database, server } = await serve(t);
  const ids = Array.from({ length: 40 }, (_, index) => `guest${index}`);
  for (const id of ids) await join(t, server, id, { transport: "poll" });
  await database.rows(
    "SELECT waystone.set_metadata(character_id, jsonb_build_object('note', repeat('é', 900))) FROM waystone.characters",
  );
  await database.command("stop('guest0')");
  const ada = await join(t, server, "ada");
  assert.deepEqual(new Set(ids.map((id) => ada.view.characters.get(id).metadata.note)), new Set(["é".repeat(900)]));
});

test("connect says why when the address is not a server's, or guests are not let in", async (t) => {
  const { url } = await listen(t, (_, response) => response.writeHead(404).end("<h1>Not here</h1>"));
  await assert.rejects(new Client({ url }).connect(), { code: "bad_answer", message: /other than Waystone.*404/ });
  assert.throws(() => new Client({ url: "localhost:8080" }), /must start with http/);
  const { server } = await serve(t);
  await assert.rejects(new Client({ url: server.url }).connect(), { message: /guest/ });
  await assert.rejects(request(server.url, "/v1/worlds/nowhere", { secret: ADMIN_KEY }), { status: 404 });
});

test("the served waystone.js works alone, with the package's exports and no others", async (t) => {
  const { server } = await serve(t);
  const text = await request(server.url, "/waystone.js", { as: "text" });
  const served = await import(`data:text/javascript,${encodeURIComponent(text)}`); // It can import no file from there.
  assert.deepEqual(Object.keys(served), Object.keys(packaged));
  const ada = new served.Client({ url: server.url, login: () => server.login("ada") });
  t.after(() => ada.close());
  await ada.connect();
  await ada.walkTo(2, 0);
  await until(() => tileOf(ada, "ada") === "2,0");
});

test("the packed client installs, runs and has its types", (t) => {
  const folder = mkdtempSync(joinPath(tmpdir(), "waystone-pack-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const run = (program, ...values) => execFileSync(program, values, { cwd: folder, encoding: "utf8" }).trim();
  writeFileSync(joinPath(folder, "package.json"), '{"type": "module"}');
  writeFileSync(
    joinPath(folder, "game.js"),
    `import { Client } from "waystone-client";
     const client = new Client({ url: "http://127.0.0.1:1" });
     // @ts-expect-error A chat has no such field.
     client.on("chat", (chat) => chat.txet);
     /** @type {import("waystone-client").Status} */
     // @ts-expect-error There is no such status.
     const status = "asleep";
     console.log(client.status);`,
  );
  const archive = run("npm", "pack", "--silent", inRepository("src/clients"));
  run("npm", "install", "--offline", "--silent", `./${archive}`);
  assert.equal(run(process.execPath, "game.js"), "connecting");
  const strictly = ["--allowJs", "--checkJs", "--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext"];
  run(process.execPath, dependency.resolve("typescript/bin/tsc"), "game.js", ...strictly);
});
