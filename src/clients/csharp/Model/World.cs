#nullable enable
using System.Collections.Generic;
using System.Linq;

namespace Waystone
{
    /// <summary>
    /// A world: its description, its catalog, and the tiles that the game has changed on the watched maps.
    /// </summary>
    public sealed class World : ITileCosts
    {
        internal const string Open = "open", Solid = "solid", Walk = "walk";

        private static readonly JsonValue BuiltInTerrains = JsonValue.Parse(@"[
            {""terrain"": ""open"", ""symbol"": ""."", ""metadata"": {}},
            {""terrain"": ""solid"", ""symbol"": ""#"", ""metadata"": {}, ""solid"": true, ""blocks_sight"": true}]");

        private readonly Dictionary<string, Dictionary<int, string>> _changedTiles = new();
        private long _changes;

        internal World(JsonValue description, Catalog catalog)
        {
            (Description, Catalog) = (description, catalog);
            (Name, TickMs) = (description["world"].AsString(), description["tick_ms"].AsDouble());
            FreeMotion = FreeMotion.FromJson(description["free_motion"]);
            Define(description);
        }

        public string Name { get; }
        public double TickMs { get; }
        public bool IsFreeMotion => FreeMotion != null;

        /// <summary>
        /// The answer of GET /v1/worlds/{world} when the world was entered, with its bounds and objects.
        /// </summary>
        public JsonValue Description { get; }
        public Catalog Catalog { get; }
        public ById<TerrainDefinition> Terrains { get; } = new();
        public ById<MovementDefinition> Movements { get; } = new();

        /// <summary>Rises whenever an answer about a tile may have changed.</summary>
        public long TilesVersion => Catalog.LoadedMapCount + _changes;

        internal FreeMotion? FreeMotion { get; }
        internal bool HasOwnTerrains => Terrains.Count > BuiltInTerrains.Items.Count;

        /// <summary>
        /// The name of a tile's terrain. Null until its map has arrived, which the call then fetches.
        /// </summary>
        public string? TerrainAt(int x, int y) => Catalog.MapAt(x, y) is { } map ? TerrainIn(map, x, y) : Solid;

        /// <summary>
        /// What it costs to enter a tile, and 0 if that is impossible. Null until its map has arrived.
        /// </summary>
        public int? CostAt(int x, int y, string movement = Walk)
        {
            if (Catalog.MapAt(x, y) is not { } map) return 0;
            if (TerrainIn(map, x, y) is not { } name) return null;
            if (Movements[movement] is { } own && own.Costs.TryGetValue(name, out var cost)) return cost;
            return Terrains[name] is not { } terrain ? 1 : terrain.IsSolid ? 0 : terrain.Cost;
        }

        /// <summary>Whether a tile cannot be entered. Null until its map has arrived.</summary>
        public bool? IsSolid(int x, int y, string movement = Walk) =>
            CostAt(x, y, movement) is { } cost ? cost == 0 : null;

        int ITileCosts.Cost(int x, int y, string movement) => CostAt(x, y, movement) ?? 1;

        /// <summary>
        /// The cost of a step that was taken. Only a world with terrains is worth fetching a map for.
        /// </summary>
        internal int StepCost(int x, int y, string movement) =>
            HasOwnTerrains && CostAt(x, y, movement) is > 1 and int cost ? cost : 1;

        internal void Define(JsonValue description)
        {
            Terrains.Items.Clear();
            Movements.Items.Clear();
            foreach (var fields in BuiltInTerrains.Items.Concat(description["terrains"].Items))
            {
                Terrains.Items[fields["terrain"].AsString()] = new TerrainDefinition(fields);
            }
            foreach (var fields in description["movements"].Items)
            {
                Movements.Items[fields["movement"].AsString()] = new MovementDefinition(fields);
            }
            _changes++;
        }

        internal void ChangeTiles(MapExtent map, TileChange[] tiles)
        {
            if (!_changedTiles.TryGetValue(map.Id, out var changed)) _changedTiles[map.Id] = changed = new();
            foreach (var tile in tiles) changed[map.IndexOf(tile.WorldTileX, tile.WorldTileY)] = tile.Terrain;
            _changes++;
        }

        internal void ForgetChangedTiles(string mapId)
        {
            if (_changedTiles.Remove(mapId)) _changes++;
        }

        private string? TerrainIn(MapExtent map, int x, int y) =>
            _changedTiles.TryGetValue(map.Id, out var changed) &&
                changed.TryGetValue(map.IndexOf(x, y), out var terrain)
                ? terrain
                : Catalog.TerrainAt(map, x, y);
    }
}
