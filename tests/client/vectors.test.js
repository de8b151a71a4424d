// The cases that the server's C code passes too.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { advance, advanceOnTiles, decodeBatch, decodePacket } from "../../src/clients/waystone.js";

const vectors = (name) => JSON.parse(readFileSync(new URL(`../vectors/${name}.json`, import.meta.url)));
const frame = (...parts) => new Uint8Array(Buffer.concat(parts.map((part) => Buffer.from(part)))).buffer;

test("the movement rule gives every position of the shared vectors", () => {
  const { cases } = vectors("motion");
  assert.ok(cases.length > 50);
  for (const { name, origin_x, origin_y, grid, free_motion, record, positions } of cases) {
    const tiles = { isSolid: (x, y) => grid[y - origin_y]?.[x - origin_x] !== "." };
    let position = [record[1] * 1000, record[2] * 1000];
    const track = positions.map(() => (position = advance(position, record[3], free_motion, tiles)));
    assert.equal(JSON.stringify(track), JSON.stringify(positions), name);
  }
});

test("the rules give every position of the shared vectors with speeds and terrain", () => {
  const { terrain_cases } = vectors("motion");
  assert.ok(terrain_cases.some((one) => one.free_motion) && terrain_cases.some((one) => !one.free_motion));
  for (const { name, origin_x, origin_y, grid, costs, speed, free_motion, record, positions } of terrain_cases) {
    const costAt = (x, y) => costs[grid[y - origin_y]?.[x - origin_x]] ?? null;
    const tiles = { costAt, isSolid: (x, y) => costAt(x, y) === null };
    const [, x, y, d] = record;
    let state = free_motion ? [x * 1000, y * 1000] : [x, y];
    const next = () =>
      free_motion ? advance(state, d, free_motion, tiles, speed) : advanceOnTiles(state, d, tiles, speed);
    const track = positions.map(() => (state = next()).slice(0, 2));
    assert.equal(JSON.stringify(track), JSON.stringify(positions), name);
  }
});

test("every stream packet of the shared vectors decodes", () => {
  const { packets } = vectors("streams");
  assert.ok(packets.length > 5);
  for (const { name, schema, server_time, decoded, bytes } of packets) {
    const packet = decodePacket(frame(Buffer.from(bytes, "hex")), schema, server_time + 3);
    assert.deepEqual(packet, { state: decoded, server_time }, name);
  }
});

test("a stamp's wrap is undone in both directions", () => {
  for (const { name, stamp, estimate, server_time } of vectors("streams").stamps) {
    assert.equal(decodePacket(frame([0, 0, stamp & 255, stamp >> 8]), "u8", estimate).server_time, server_time, name);
  }
});

test("a binary batch keeps revisions above 32 bits and negative coordinates, and a cut one is refused", () => {
  const time = new Uint8Array(new Float64Array([1000.5]).buffer);
  const chat = '{"type":"chat"}';
  const clock = [1, 0xac, 0x02, 0xf4, 0x03]; // Tick 300, 250 ms ago.
  const header = [2, 7, 0x80, 0x80, 0x80, 0x80, 0x80, 0x20, 3, 2, 9, 4, 3, 2, 0]; // Least x -5, least y 2.
  const packed = [0b010_00_101, 0b1_010_0011, 0b0010100_1]; // [5, +0, 26] and [2, +3, 20], in 12 bits each.
  const batch = frame([255, 2], "c1", time, [0, chat.length], chat, clock, header, packed);
  const records = [
    [5, -5, 2, 26],
    [2, -2, 2, 20],
  ];
  const revisions = { map_index: 7, map_revision: 2 ** 40, since_revision: 2 ** 40 - 3 };
  assert.deepEqual(decodeBatch(batch), {
    cursor: "c1",
    server_time: 1000.5,
    messages: [
      { type: "chat" },
      { type: "movement_records", payload: { ...revisions, records, tick: 300, tick_time: 1000.25 } },
    ],
  });
  assert.throws(() => decodeBatch(batch.slice(0, -1)), RangeError);
});
