#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Waystone
{
    /// <summary>
    /// A batch of messages, read from JSON or from a binary frame. A bad one throws a FormatException.
    /// </summary>
    internal sealed class Batch
    {
        public const byte BinaryMark = 255;
        private const int DirectionBits = 7;

        public Batch(string cursor, double serverTime, List<ServerMessage> messages) =>
            (Cursor, ServerTime, Messages) = (cursor, serverTime, messages);

        public string Cursor { get; }
        public double ServerTime { get; }
        public List<ServerMessage> Messages { get; }

        public static Batch FromJson(JsonValue batch) => new(
            batch["cursor"].AsStringOrNull() ?? throw new FormatException("a batch has no cursor"),
            batch["server_time"].AsDouble(),
            batch["messages"].Items.Select(message => new ServerMessage(message)).ToList());

        public static Batch FromBinary(byte[] frame)
        {
            var reader = new ByteReader(frame);
            reader.Byte();
            var batch = new Batch(reader.Text(reader.Varint()), reader.Float64(), new List<ServerMessage>());
            JsonValue tick = JsonValue.Null, tickTime = JsonValue.Null;
            while (reader.BytesLeft > 0)
            {
                switch (reader.Byte())
                {
                    case 0:
                        batch.Messages.Add(new ServerMessage(JsonValue.Parse(reader.Text(reader.Varint()))));
                        break;
                    case 1:
                        tick = reader.Varint();
                        tickTime = batch.ServerTime - reader.SignedVarint() / 1000.0;
                        break;
                    case 2:
                        var header =
                            new JsonObject { ["map_index"] = reader.Varint(), ["map_revision"] = reader.Varint() };
                        header["since_revision"] = header["map_revision"].AsLong() - reader.Varint();
                        header.With("tick", tick).With("tick_time", tickTime);
                        batch.Messages.Add(new ServerMessage(header, ReadRecords(reader)));
                        break;
                    case var tag:
                        throw new FormatException($"unknown item {tag} in a binary batch");
                }
            }
            return batch;
        }

        private static MovementRecord[] ReadRecords(ByteReader reader)
        {
            var count = reader.Varint();
            if (count == 0) return Array.Empty<MovementRecord>();
            if (count > reader.BytesLeft * 8L / DirectionBits)
            {
                throw new FormatException($"no room for {count} records");
            }
            var (leastX, leastY) = (reader.SignedVarint(), reader.SignedVarint());
            var (idBits, xBits, yBits) = (reader.Byte(), reader.Byte(), reader.Byte());
            var records = new MovementRecord[count];
            for (var i = 0; i < records.Length; i++)
            {
                var (id, x, y) = (reader.Bits(idBits), leastX + reader.Bits(xBits), leastY + reader.Bits(yBits));
                records[i] = new MovementRecord(id, x, y, (int)reader.Bits(DirectionBits));
            }
            reader.SkipToWholeByte();
            return records;
        }
    }
}
