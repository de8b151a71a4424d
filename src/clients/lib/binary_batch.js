// Decodes a batch that a socket sent in binary.
import { ByteReader } from "./byte_reader.js";

/** @import { Batch } from "./types.js" */

/** Its movement_records have a map_index in place of a map_id. @param {ArrayBuffer} frame @returns {Batch} */
export function decodeBatch(frame) {
  const reader = new ByteReader(frame);
  reader.take(1);
  const cursor = reader.text(reader.varint());
  const server_time = reader.data.getFloat64(reader.take(8), true);
  const messages = [];
  let clock = {};
  while (reader.offset < frame.byteLength) {
    const tag = reader.byte();
    if (tag === 0) messages.push(JSON.parse(reader.text(reader.varint())));
    else if (tag === 1) clock = { tick: reader.varint(), tick_time: server_time - reader.signedVarint() / 1000 };
    else if (tag === 2) messages.push({ type: "movement_records", payload: { ...decodeRecords(reader), ...clock } });
    else throw new RangeError(`unknown item ${tag} in a binary batch`);
  }
  return { cursor, server_time, messages };
}

/** @param {ByteReader} reader */
function decodeRecords(reader) {
  const map_index = reader.varint();
  const map_revision = reader.varint();
  const since_revision = map_revision - reader.varint();
  const count = reader.varint();
  const records = [];
  if (count > 0) {
    const [minX, minY] = [reader.signedVarint(), reader.signedVarint()];
    const [idBits, xBits, yBits] = [reader.byte(), reader.byte(), reader.byte()];
    while (records.length < count) {
      records.push([reader.bits(idBits), minX + reader.bits(xBits), minY + reader.bits(yBits), reader.bits(7)]);
    }
    reader.bufferedBits = reader.bufferedCount = 0;
  }
  return { map_index, map_revision, since_revision, records };
}
