// The model and the animation, on a clock that the test turns.
import assert from "node:assert/strict";
import { test } from "node:test";

import { View, World } from "../../src/clients/waystone.js";

const [STILL, EAST, SOUTH] = [20, 26, 36];
const FREE = { tile_px: 16, hitbox_width: 10, hitbox_height: 6, steps: [8000, 5657, 16000, 11314] };
const extent = (index) => ({
  map_id: "abc"[index],
  map_index: index,
  origin_x: 32 * index,
  origin_y: 0,
  width: 32,
  height: 2,
});
const person = (character_id, world_tile_x, more) => ({ character_id, world_tile_x, world_tile_y: 0, ...more });
const recorded = (x, y, d) => person("bob", 1, { record_id: 7, record: [7, x, y, d], record_tick: 0 });
const near = (actual, expected) => assert.ok(Math.abs(actual - expected) < 1e-6, `${actual} is not ${expected}`);

/** Ada watches the maps a and b at revision 10. Tick 0 is at time 0, and a tick takes 0.1 s. */
async function watch(others, free_motion = null, terrains = undefined) {
  const events = [];
  const clock = { time: 0 };
  const view = new View(
    (type, ...values) => events.push([type, ...values]),
    () => clock.time,
    0,
  );
  const description = { world: "w", tick_ms: 100, free_motion, terrains, maps: [0, 1, 2].map(extent) };
  const world = new World(description, async () => ({ solid: Array(2).fill(`${".".repeat(20)}#${".".repeat(11)}`) }));
  await world.loadMap("a");
  view.setWorld(world);
  const batch = (time, ...messages) => {
    clock.time = time;
    events.length = 0;
    for (const [type, payload] of messages) view.apply({ type, payload });
    view.settle();
    return events.map(
      ([type, subject]) =>
        `${type} ${subject.id ?? subject.prop_id ?? subject.text ?? subject.character_id ?? subject}`,
    );
  };
  const snapshot = (characters, map_revision = 10) => {
    const maps = [characters, []].map((all, index) => ({ ...extent(index), map_revision, characters: all, npcs: [] }));
    const streams = [{ name: "lift", index: 0, schema: null }];
    return ["world_snapshot", { character_id: "ada", tick: 0, tick_time: 0, tick_ms: 100, streams, maps }];
  };
  batch(0, snapshot([person("ada", 0), ...others]));
  let revision = 10;
  const record = (tick, x, y, d, map_index = 0) => [
    "movement_records",
    { map_index, since_revision: 10, map_revision: ++revision, tick, tick_time: tick / 10, records: [[7, x, y, d]] },
  ];
  const bob = (time) => view.poseOf(view.characters.get("bob"), time);
  return { view, batch, snapshot, record, bob, bobPx: (time) => bob(time).x * 16 };
}

const on = (map_id, map_revision, fields) => ({ map_id, map_revision, ...fields });

test("an old revision is skipped, an unknown message is counted, and a missed one is a gap", async () => {
  const { view, batch } = await watch([]);
  assert.deepEqual(batch(0, ["chat", on("a", 10, { text: "old" })], ["chat", on("a", 11, { text: "new" })]), [
    "chat new",
  ]);
  batch(
    0,
    ["from_the_future", on("a", 12)],
    ["chat", on("a", 13, { text: "" })],
    ["chat", on("a", 20, { text: "", since_revision: 13 })],
  );
  assert.equal(view.hasGap, false);
  batch(0, ["chat", on("a", 22, { text: "" })]);
  assert.equal(view.hasGap, true);
});

test("my own step is never skipped, even on a map that I do not watch", async () => {
  const { view, batch } = await watch([]);
  assert.deepEqual(batch(0, ["movement_applied", on("a", 10, person("ada", 1))]), ["change ada", "step ada"]);
  batch(0, ["map_left", { map_id: "b" }], ["movement_applied", on("c", 99, person("ada", 64))]);
  assert.deepEqual([view.me.world_tile_x, view.hasGap], [64, false]);
});

test("a crossing keeps the body, and a map that drops out of view takes its people along", async () => {
  const { batch } = await watch([person("bob", 31)]);
  const crossing = [
    ["character_left", on("a", 11, { character_id: "bob" })],
    ["character_entered", on("b", 11, person("bob", 32))],
  ];
  assert.deepEqual(batch(0, ...crossing), ["change bob"]);
  assert.deepEqual(batch(0, ["map_left", { map_id: "b" }]), ["leave bob"]);
});

test("a record under another map is a crossing", async () => {
  const { view, batch, record } = await watch([recorded(31, 0, EAST)]);
  batch(0.1, record(1, 32, 0, EAST, 1), ["map_left", { map_id: "a" }]);
  assert.equal(view.characters.get("bob").map_id, "b");
});

test("a snapshot replaces everything, even with lower revisions", async () => {
  const { view, batch, snapshot } = await watch([person("bob", 1)]);
  assert.deepEqual(batch(0, snapshot([person("ada", 0), person("cy", 2)], 3)), ["change ada", "enter cy", "leave bob"]);
  assert.equal(view.maps.get("a").map_revision, 3);
});

test("a confirmed step is animated and never overshot, and a teleport is not animated", async () => {
  const { batch, bob } = await watch([person("bob", 1)]);
  batch(1, ["movement_applied", on("a", 11, person("bob", 2))]);
  assert.deepEqual([bob(1).x, bob(1.05).moving, bob(1.2).x, bob(60).x], [1.5, true, 2.5, 2.5]);
  batch(2, ["movement_applied", on("a", 12, person("bob", 3, { teleported: true }))]);
  assert.equal(bob(2).x, 3.5);
});

test("records in a tile world show only ticks that have passed", async () => {
  const { batch, record, bob } = await watch([recorded(1, 0, EAST)]);
  near(bob(0.3).x, 3.5);
  batch(0.3, record(3, 4, 0, STILL));
  near(bob(0.35).x, 4);
  near(bob(9).x, 4.5);
});

test("a late record is blended in over 80 ms, whatever follows it", async () => {
  const { batch, record, bobPx } = await watch([recorded(24, 8, EAST)], FREE);
  near(bobPx(0.3), 48);
  batch(0.3, record(2, 40, 8, STILL));
  near(bobPx(0.3), 48);
  batch(0.34, record(3, 40, 8, STILL));
  near(bobPx(0.34), 44);
  assert.equal(bobPx(0.381), 40);
});

test("a correction of over 24 px snaps", async () => {
  for (const [time, shown] of [
    [0.49, 63.2],
    [0.51, 40],
  ]) {
    const { batch, record, bobPx } = await watch([recorded(24, 8, EAST)], FREE);
    batch(time, record(2, 40, 8, STILL));
    near(bobPx(time), shown);
  }
});

test("a record that comes before it is due waits its turn", async () => {
  const { batch, record, bob, bobPx } = await watch([recorded(24, 8, EAST)], FREE);
  batch(0.15, record(2, 40, 8, SOUTH));
  near(bobPx(0.175), 38);
  assert.deepEqual(bob(0.25), { x: 2.5, y: 0.75, facing: "south", moving: true });
});

test("extrapolation stops at a wall, when frozen, and when records cease", async () => {
  assert.equal((await watch([recorded(300, 8, EAST)], FREE)).bobPx(2), 315);
  const { view, batch, bobPx } = await watch([recorded(24, 8, EAST)], FREE);
  assert.equal(bobPx(3600), 24 + 25 * 8);
  batch(0.2);
  view.setFrozen(true);
  near(bobPx(1), 40);
});

test("my access overrides a gate's lock until it is reset", async () => {
  const { view, batch } = await watch([]);
  const closedAfter = (type, fields) => batch(0, [type, { name: "door", ...fields }]) && view.isClosed("door");
  assert.equal(closedAfter("gate_locked", { locked: true }), true);
  assert.equal(closedAfter("gate_access", { allowed: true }), false);
  assert.equal(closedAfter("gate_access", { allowed: null }), true);
  assert.equal(closedAfter("gate_locked", { locked: false }), false);
  assert.equal(closedAfter("gate_access", { allowed: false }), true);
});

test("an older stream state is dropped, and one that a snapshot does not bring back is cleared", async () => {
  const { view, batch, snapshot } = await watch([]);
  const lift = (state, server_time) => ["stream_state", { stream: "lift", state, server_time }];
  batch(0, lift("new", 5), lift("old", 4));
  assert.equal(view.streams.get("lift").state, "new");
  assert.deepEqual(batch(0, snapshot([person("ada", 0)]), lift("back", 1)), ["change ada", "stream lift"]);
  assert.deepEqual(batch(0, snapshot([person("ada", 0)])), ["change ada", "stream lift"]);
  assert.equal(view.streams.get("lift").state, null);
});

const MUD = [{ terrain: "mud", solid: false, cost: 3 }];
const mudAt = (x, revision = 11) => ["tiles_changed", on("a", revision, { tiles: [[x, 0, "mud"]] })];

test("two steps in one tick are drawn round their corner", async () => {
  const { batch, bob } = await watch([person("bob", 1, { speed: 2 })]);
  const step = (revision, y) => ["movement_applied", on("a", revision, person("bob", 2, { world_tile_y: y }))];
  batch(0, step(11, 0), step(12, 1));
  const at = (part) => [bob(0.105 * part).x, bob(0.105 * part).y].map((one) => Math.round(one * 1000) / 1000);
  assert.deepEqual([0.25, 0.5, 0.75, 1].map(at).join(" "), "2,0.5 2.5,0.5 2.5,1 2.5,1.5");
});

test("a step into mud is drawn over as many ticks as it costs, from a step or a record", async () => {
  const stepped = await watch([person("bob", 1)], null, MUD);
  stepped.batch(0, mudAt(2), ["movement_applied", on("a", 12, person("bob", 2))]);
  near(stepped.bob(0.105).x, 1.5 + 1 / 3);

  const { view, batch, record, bob } = await watch([recorded(1, 0, STILL)], null, MUD);
  view.world.changeTiles(extent(0), [[2, 0, "mud"]]);
  batch(0.1, record(1, 2, 0, STILL));
  [0.1, 0.2, 0.3, 0.4].forEach((time, ticks) => near(bob(time).x, 1.5 + ticks / 3));
});

test("free motion runs at the body's speed on the changed map", async () => {
  const { batch, bobPx } = await watch([{ ...recorded(24, 8, EAST), speed: 1.5 }], FREE, MUD);
  near(bobPx(0.1), 36);
  batch(0, mudAt(1), ["tiles_changed", on("a", 12, { tiles: [[3, 0, "solid"]] })]);
  near(bobPx(0.1), 28);
  near(bobPx(1), 43);
});

test("tiles, props and private state last until their map is left or a snapshot replaces them", async () => {
  const { view, batch, snapshot } = await watch([], null, MUD);
  const coin = (map, revision, x) => ["prop_updated", on(map, revision, { prop_id: "coin", world_tile_x: x })];
  batch(0, mudAt(20), coin("a", 12, 3), ["private_state", { key: "__proto__", value: 5 }]);
  assert.deepEqual(
    [view.world.terrainAt(20, 0), view.world.isSolid(20, 0), view.privateState.get("__proto__")],
    ["mud", false, 5],
  );
  const moved = batch(0, coin("b", 11, 40), ["prop_removed", on("a", 13, { prop_id: "coin" })]);
  assert.deepEqual([moved, view.props.get("coin").world_tile_x], [["prop coin"], 40]);
  assert.deepEqual(batch(0, ["map_left", { map_id: "b" }]), ["prop_removed coin"]);
  batch(0, coin("a", 14, 3));
  assert.deepEqual(batch(0, snapshot([person("ada", 0)], 20)), [
    "change ada",
    "prop_removed coin",
    "private_state __proto__",
  ]);
  assert.deepEqual([view.world.terrainAt(20, 0), view.props.size, view.privateState.size], ["solid", 0, 0]);
});

test("what I am told of my hidden self needs no new revision, and a field that is left out has its default", async () => {
  const { view, batch } = await watch([]);
  batch(0, ["character_updated", on("a", 11, person("ada", 0, { hidden: true, speed: 2 }))]);
  assert.deepEqual(batch(0, ["chat", on("a", 11, { text: "boo", hidden: true })]), ["chat boo"]);
  assert.deepEqual([view.me.hidden, view.me.speed], [true, 2]);
  batch(0, ["character_entered", on("a", 12, person("ada", 0))]);
  assert.deepEqual([view.me.hidden, view.me.speed, view.hasGap], [false, 1, false]);
});
