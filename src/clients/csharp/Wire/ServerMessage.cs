#nullable enable
using System;
using System.Linq;

namespace Waystone
{
    /// <summary>A message as the protocol describes it.</summary>
    public sealed class ServerMessage
    {
        internal ServerMessage(JsonValue message)
        {
            Type = message["type"].AsStringOrNull() ?? throw new FormatException("a message has no type");
            Payload = message["payload"];
            IsAnswer = message.Fields.ContainsKey("reply_to");
            ReplyTo = message["reply_to"].IsNull ? null : message["reply_to"].AsLong();
            Records = Type == "movement_records"
                ? Payload["records"].Items.Select(MovementRecord.FromJson).ToArray()
                : Array.Empty<MovementRecord>();
        }

        internal ServerMessage(JsonValue header, MovementRecord[] records) =>
            (Type, Payload, Records) = ("movement_records", header, records);

        public string Type { get; }

        /// <summary>Binary movement_records have map_index in place of map_id here, and no records.</summary>
        public JsonValue Payload { get; }

        public bool IsAnswer { get; }

        /// <summary>The sequence of the message that this answers, if it had one.</summary>
        public long? ReplyTo { get; }

        internal MovementRecord[] Records { get; }
    }
}
