// Reads the numbers, bits and text of a binary frame.

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Reading past the end throws a RangeError. */
export class ByteReader {
  /** @param {ArrayBuffer} buffer */
  constructor(buffer) {
    this.data = new DataView(buffer);
    this.offset = 0;
    this.bufferedBits = this.bufferedCount = 0;
  }

  /** @param {number} size @returns {number} Where those bytes start. */
  take(size) {
    return (this.offset += size) - size;
  }

  byte() {
    return this.data.getUint8(this.take(1));
  }

  // Multiplies, since shifts stop at 32 bits and revisions do not.
  varint() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  signedVarint() {
    const value = this.varint();
    return value % 2 ? -(value + 1) / 2 : value / 2;
  }

  /** @param {number} size */
  text(size) {
    return utf8.decode(new Uint8Array(this.data.buffer, this.take(size), size));
  }

  /** @param {number} count */
  bits(count) {
    for (; this.bufferedCount < count; this.bufferedCount += 8)
      this.bufferedBits += this.byte() * 2 ** this.bufferedCount;
    const value = this.bufferedBits % 2 ** count;
    this.bufferedBits = (this.bufferedBits - value) / 2 ** count;
    this.bufferedCount -= count;
    return value;
  }
}
