#nullable enable
using System;
using System.Linq;

namespace Waystone
{
    /// <summary>Decodes a stream's binary packet by its schema.</summary>
    internal static class StreamPacket
    {
        /// <summary>The estimate of the server's time undoes the wrap-around of the packet's timestamp.</summary>
        public static (JsonValue State, double ServerTime) Decode(byte[] frame, JsonValue schema, double estimatedTime)
        {
            var reader = new ByteReader(frame);
            reader.Byte();
            var hasState = (reader.Byte() & 1) != 0;
            var nearMs = (long)Math.Round(estimatedTime * 1000);
            var aheadMs = (short)(reader.Bits(16) - nearMs);
            return (hasState ? Read(reader, schema) : JsonValue.Null, (nearMs + aheadMs) / 1000.0);
        }

        private static JsonValue Read(ByteReader reader, JsonValue schema)
        {
            if (schema.Kind == JsonKind.String) return ReadScalar(reader, schema.AsString());
            if (!schema["string"].IsNull) return reader.Text(ReadCount(reader, schema["string"]));
            if (!schema["vector"].IsNull) return ReadItems(reader, schema["vector"], schema["size"].AsInt(2));
            if (!schema["array"].IsNull) return ReadItems(reader, schema["array"], ReadCount(reader, schema["max"]));
            var fields = new JsonObject();
            foreach (var (name, type) in schema["struct"].Fields.OrderBy(field => field.Key, StringComparer.Ordinal))
            {
                fields[name] = Read(reader, type);
            }
            return fields;
        }

        private static long ReadCount(ByteReader reader, JsonValue max) => reader.Bits(max.AsInt() > 255 ? 16 : 8);

        private static JsonValue ReadItems(ByteReader reader, JsonValue type, long count)
        {
            var items = new JsonArray();
            for (var i = 0; i < count; i++) items.Add(Read(reader, type));
            return items;
        }

        private static JsonValue ReadScalar(ByteReader reader, string type)
        {
            switch (type)
            {
                case "boolean": return reader.Byte() != 0;
                case "u8": return reader.Bits(8);
                case "u16": return reader.Bits(16);
                case "u32": return reader.Bits(32);
                case "i8": return (sbyte)reader.Bits(8);
                case "i16": return (short)reader.Bits(16);
                case "i32": return (int)reader.Bits(32);
                case "f16": return ReadFloat16(reader);
                case "f24": return BitConverter.Int32BitsToSingle((int)(reader.Bits(24) << 8));
                case "f32": return BitConverter.Int32BitsToSingle((int)reader.Bits(32));
                case "f64": return reader.Float64();
                default: throw new FormatException($"unknown type \"{type}\" in a stream's schema");
            }
        }

        private static double ReadFloat16(ByteReader reader)
        {
            var (fraction, exponent, sign) = (reader.Bits(10), reader.Bits(5), reader.Bits(1));
            var size = exponent == 0 ? fraction * Math.Pow(2, -24) : (1024 + fraction) * Math.Pow(2, exponent - 25);
            return sign == 0 ? size : -size;
        }
    }
}
