#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Waystone
{
    /// <summary>A stream and its newest state.</summary>
    public sealed class StreamState
    {
        internal StreamState(string name) => Name = name;

        public string Name { get; }

        /// <summary>JSON's null if the stream has no state.</summary>
        public JsonValue Value { get; internal set; } = JsonValue.Null;

        /// <summary>When the server sent the state, in Unix seconds.</summary>
        public double ServerTime { get; internal set; }

        internal JsonValue Schema { get; set; } = JsonValue.Null;

        /// <summary>No state has come since the stream was listed, or since the last snapshot.</summary>
        internal bool IsUnconfirmed { get; set; } = true;
    }

    /// <summary>Keeps the newest state of each of a world's streams.</summary>
    internal sealed class StreamSet
    {
        private readonly Dictionary<int, StreamState> _byIndex = new();
        private readonly Action<StreamState> _changed;
        private readonly Func<double> _serverTime;

        public StreamSet(Action<StreamState> changed, Func<double> serverTime) =>
            (_changed, _serverTime) = (changed, serverTime);

        public ById<StreamState> ByName { get; } = new();

        public void List(JsonValue streams, bool statesFollow)
        {
            _byIndex.Clear();
            foreach (var fields in streams.Items)
            {
                var name = fields["name"].AsString();
                var stream = ByName.Items[name] = ByName[name] ?? new StreamState(name);
                _byIndex[fields["index"].AsInt()] = stream;
                stream.Schema = fields["schema"];
                stream.IsUnconfirmed |= statesFollow;
            }
            foreach (var removed in ByName.Except(_byIndex.Values).ToList())
            {
                ByName.Items.Remove(removed.Name);
                Clear(removed);
            }
        }

        public void Apply(JsonValue payload)
        {
            var time = payload["server_time"].AsDouble();
            if (ByName[payload["stream"].AsString()] is not { } stream) return;
            // A packet's timestamp has lost what JSON's time has below a millisecond.
            if (!stream.IsUnconfirmed && time + 0.001 < stream.ServerTime) return;
            (stream.Value, stream.ServerTime, stream.IsUnconfirmed) = (payload["state"], time, false);
            _changed(stream);
        }

        /// <summary>The stream_state that a packet stands for, or null if its stream is unknown.</summary>
        public ServerMessage? Decode(byte[] packet, double estimatedTime)
        {
            if (!_byIndex.TryGetValue(packet[0], out var stream) || stream.Schema.IsNull) return null;
            var (state, time) = StreamPacket.Decode(packet, stream.Schema, estimatedTime);
            var payload = new JsonObject { ["stream"] = stream.Name, ["state"] = state, ["server_time"] = time };
            return new ServerMessage(new JsonObject { ["type"] = "stream_state", ["payload"] = payload });
        }

        public void ClearUnconfirmed()
        {
            foreach (var stream in ByName)
            {
                if (stream.IsUnconfirmed) Clear(stream);
            }
        }

        private void Clear(StreamState stream)
        {
            if (stream.Value.IsNull) return;
            (stream.Value, stream.ServerTime) = (JsonValue.Null, _serverTime());
            _changed(stream);
        }
    }
}
