#nullable enable

namespace Waystone
{
    /// <summary>A step of your own character, or the end of its walk.</summary>
    public sealed class WalkStep
    {
        private readonly JsonValue _fields;

        internal WalkStep(JsonValue fields) => _fields = fields;

        public int WorldTileX => _fields["world_tile_x"].AsInt();
        public int WorldTileY => _fields["world_tile_y"].AsInt();

        /// <summary>stepping, reached, partial or blocked.</summary>
        public string Status => _fields["movement_status"].AsString();
        public bool EndsWalk => Status != "stepping";

        /// <summary>Why the walk was blocked.</summary>
        public string? Reason => _fields["reason"].AsStringOrNull();
        public bool IsTeleport => _fields["teleported"].AsBool();
    }

    public sealed class ChatLine
    {
        private readonly JsonValue _fields;

        internal ChatLine(JsonValue fields) => _fields = fields;

        public string CharacterId => _fields["character_id"].AsString();
        public string DisplayName => _fields["display_name"].AsString();
        public string Text => _fields["text"].AsString();
    }

    public readonly struct TileChange
    {
        internal TileChange(int x, int y, string terrain) => (WorldTileX, WorldTileY, Terrain) = (x, y, terrain);

        public int WorldTileX { get; }
        public int WorldTileY { get; }
        public string Terrain { get; }
    }

    /// <summary>What an action's handler returned, or why it refused.</summary>
    public sealed class ActionResult
    {
        internal ActionResult(JsonValue fields)
        {
            Sequence = fields["sequence"].IsNull ? null : fields["sequence"].AsLong();
            (Name, Value) = (fields["name"].AsString(), fields["result"]);
            if (fields["error"].IsNull) return;
            Error = WaystoneException.FromJson(fields["error"]);
            Error.IsRefusal = true;
        }

        public long? Sequence { get; }
        public string Name { get; }
        public JsonValue Value { get; }
        public WaystoneException? Error { get; }
    }
}
