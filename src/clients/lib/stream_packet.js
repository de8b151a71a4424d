// Decodes a stream's binary packet by its schema.
import { ByteReader } from "./byte_reader.js";

const floatBytes = new DataView(new ArrayBuffer(4));

/** @type {Record<string, (reader: ByteReader) => number | boolean>} */
const SCALARS = {
  boolean: (reader) => reader.byte() !== 0,
  u8: (reader) => reader.byte(),
  u16: (reader) => reader.data.getUint16(reader.take(2), true),
  u32: (reader) => reader.data.getUint32(reader.take(4), true),
  i8: (reader) => reader.data.getInt8(reader.take(1)),
  i16: (reader) => reader.data.getInt16(reader.take(2), true),
  i32: (reader) => reader.data.getInt32(reader.take(4), true),
  f16(reader) {
    const [fraction, exponent, sign] = [reader.bits(10), reader.bits(5), reader.bits(1)];
    return (sign ? -1 : 1) * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
  },
  f24(reader) {
    floatBytes.setUint32(0, reader.bits(24) * 256);
    return floatBytes.getFloat32(0);
  },
  f32: (reader) => reader.data.getFloat32(reader.take(4), true),
  f64: (reader) => reader.data.getFloat64(reader.take(8), true),
};

/** @param {ByteReader} reader @param {any} schema @returns {any} */
function decodeState(reader, schema) {
  if (typeof schema === "string") return SCALARS[schema](reader);
  const count = (/** @type {number} */ max) => reader.bits(max > 255 ? 16 : 8);
  if (schema.string) return reader.text(count(schema.string));
  if (schema.struct) {
    const names = Object.keys(schema.struct).sort();
    return Object.fromEntries(names.map((name) => [name, decodeState(reader, schema.struct[name])]));
  }
  const length = schema.vector ? (schema.size ?? 2) : count(schema.max);
  return Array.from({ length }, () => decodeState(reader, schema.vector ?? schema.array));
}

/**
 * Decodes a stream packet.
 * @param {ArrayBuffer} frame @param {any} schema
 * @param {number} serverTime An estimate, to undo the timestamp's wrap-around.
 * @returns {{state: any, server_time: number}}
 */
export function decodePacket(frame, schema, serverTime) {
  const reader = new ByteReader(frame);
  reader.take(1);
  const present = reader.byte() & 1;
  const near = Math.round(serverTime * 1000);
  const ahead = (((reader.bits(16) - near) % 65536) + 65536) % 65536;
  return {
    state: present ? decodeState(reader, schema) : null,
    server_time: (near + (ahead < 32768 ? ahead : ahead - 65536)) / 1000,
  };
}
