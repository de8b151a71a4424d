#nullable enable

namespace Waystone
{
    /// <summary>
    /// A thing that the game has put on a tile. It remains the same object for as long as it is in view.
    /// </summary>
    public sealed class Prop
    {
        internal Prop(string id) => Id = id;

        public string Id { get; }

        /// <summary>Empty if it has none.</summary>
        public string Type { get; private set; } = "";
        public string MapId { get; private set; } = "";
        public int WorldTileX { get; private set; }
        public int WorldTileY { get; private set; }
        public JsonValue Metadata { get; private set; } = JsonValue.Null;

        internal void Describe(JsonValue fields, string mapId)
        {
            (Type, MapId, Metadata) = (fields["type"].AsString(), mapId, fields["metadata"]);
            (WorldTileX, WorldTileY) = (fields["world_tile_x"].AsInt(), fields["world_tile_y"].AsInt());
        }
    }
}
