#nullable enable
using System.Collections.Generic;
using System.Linq;

namespace Waystone
{
    /// <summary>A map's place in its world, in world tiles.</summary>
    public sealed class MapExtent
    {
        internal MapExtent(JsonValue map)
        {
            Id = map["map_id"].AsString();
            (OriginX, OriginY) = (map["origin_x"].AsInt(), map["origin_y"].AsInt());
            (Width, Height) = (map["width"].AsInt(), map["height"].AsInt());
        }

        public string Id { get; }
        public int OriginX { get; }
        public int OriginY { get; }
        public int Width { get; }
        public int Height { get; }

        public bool Contains(int x, int y) =>
            x >= OriginX && y >= OriginY && x < OriginX + Width && y < OriginY + Height;

        internal int IndexOf(int x, int y) => (y - OriginY) * Width + x - OriginX;
    }

    public sealed class TerrainDefinition
    {
        internal TerrainDefinition(JsonValue terrain)
        {
            (Name, IsSolid, Cost) =
                (terrain["terrain"].AsString(), terrain["solid"].AsBool(), terrain["cost"].AsInt(1));
            (BlocksSight, Symbol) = (terrain["blocks_sight"].AsBool(), terrain["symbol"].AsStringOrNull());
            Metadata = terrain["metadata"];
        }

        public string Name { get; }
        public bool IsSolid { get; }
        public int Cost { get; }
        public bool BlocksSight { get; }
        public string? Symbol { get; }
        public JsonValue Metadata { get; }
    }

    public sealed class MovementDefinition
    {
        internal MovementDefinition(JsonValue movement)
        {
            (Name, Blocks) = (movement["movement"].AsString(), movement["blocks"].AsBool());
            Costs = movement["costs"].Fields.ToDictionary(cost => cost.Key, cost => cost.Value.AsInt(0));
        }

        public string Name { get; }
        public bool Blocks { get; }

        /// <summary>What it overrides, by terrain. 0 cannot be entered.</summary>
        public IReadOnlyDictionary<string, int> Costs { get; }
    }
}
