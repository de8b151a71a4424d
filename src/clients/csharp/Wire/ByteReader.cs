#nullable enable
using System;
using System.Text;

namespace Waystone
{
    /// <summary>
    /// Reads a binary frame's little-endian numbers, bits and text. Its end throws a FormatException.
    /// </summary>
    internal sealed class ByteReader
    {
        private readonly byte[] _bytes;
        private int _offset;
        private ulong _spareBits;
        private int _spareCount;

        public ByteReader(byte[] bytes) => _bytes = bytes;

        public int BytesLeft => _bytes.Length - _offset;

        public byte Byte() => _bytes[Take(1)];
        public string Text(long size) => Encoding.UTF8.GetString(_bytes, Take(size), (int)size);
        public double Float64() => BitConverter.Int64BitsToDouble(Bits(32) | Bits(32) << 32);

        public long Varint()
        {
            var value = 0L;
            for (var shift = 0; shift < 63; shift += 7)
            {
                var next = Byte();
                value |= (long)(next & 127) << shift;
                if (next < 128) return value;
            }
            throw new FormatException("a varint is longer than 63 bits");
        }

        public long SignedVarint()
        {
            var zigzag = Varint();
            return (zigzag >> 1) ^ -(zigzag & 1);
        }

        public long Bits(int count)
        {
            if (count > 32) throw new FormatException($"a field has {count} bits, expected at most 32");
            for (; _spareCount < count; _spareCount += 8) _spareBits |= (ulong)Byte() << _spareCount;
            var value = _spareBits & ((1UL << count) - 1);
            _spareBits >>= count;
            _spareCount -= count;
            return (long)value;
        }

        public void SkipToWholeByte() => Bits(_spareCount);

        private int Take(long size)
        {
            if (size > BytesLeft) throw new FormatException("the frame ends too early");
            _offset += (int)size;
            return _offset - (int)size;
        }
    }
}
