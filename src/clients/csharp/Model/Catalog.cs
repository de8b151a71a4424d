#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Waystone
{
    /// <summary>
    /// What the worlds with one catalog_id share: their maps as imported, and their assets. It is the same object for
    /// all of them, so a game can key its textures by it.
    /// </summary>
    public sealed class Catalog
    {
        private const int CellTiles = 64;
        private const double RetrySeconds = 1;
        private const double AssetSeconds = 120;

        private readonly Api _api;
        private readonly Dictionary<long, List<MapExtent>> _cells = new();
        private readonly Dictionary<string, (string[] Names, ushort[] Tiles)> _tiles = new();
        private readonly Dictionary<string, (Task Task, double StartedAt)> _loads = new();
        private readonly Dictionary<string, Task<byte[]>> _assets = new();

        internal Catalog(JsonValue description, Api api)
        {
            _api = api;
            foreach (var map in description["maps"].Items.Select(fields => new MapExtent(fields)))
            {
                Maps.Items[map.Id] = map;
                for (var row = CellOf(map.OriginY); row <= CellOf(map.OriginY + map.Height - 1); row++)
                {
                    for (var column = CellOf(map.OriginX); column <= CellOf(map.OriginX + map.Width - 1); column++)
                    {
                        if (!_cells.TryGetValue(CellKey(column, row), out var maps))
                        {
                            _cells[CellKey(column, row)] = maps = new();
                        }
                        maps.Insert(0, map); // A later map wins where two overlap.
                    }
                }
            }
        }

        public ById<MapExtent> Maps { get; } = new();

        /// <summary>
        /// The route of the world that was entered last, since an earlier one may be private or gone.
        /// </summary>
        internal string WorldPath { get; set; } = "";

        internal int LoadedMapCount => _tiles.Count;

        /// <summary>The map that holds a world tile, if any does.</summary>
        public MapExtent? MapAt(int x, int y)
        {
            if (!_cells.TryGetValue(CellKey(CellOf(x), CellOf(y)), out var maps)) return null;
            foreach (var map in maps)
            {
                if (map.Contains(x, y)) return map;
            }
            return null;
        }

        /// <summary>Fetches a map's tiles once. After a failure, a call a second later tries again.</summary>
        public Task LoadMapAsync(MapExtent map)
        {
            var isKept = _loads.TryGetValue(map.Id, out var load) &&
                !(load.Task.IsFaulted && ServerClock.LocalTime > load.StartedAt + RetrySeconds);
            if (!isKept) _loads[map.Id] = load = (StartLoading(map), ServerClock.LocalTime);
            return load.Task;
        }

        /// <summary>Fetches one of the description's assets once. A failure is not kept.</summary>
        public Task<byte[]> AssetAsync(string name)
        {
            if (_assets.TryGetValue(name, out var asset) && !asset.IsFaulted) return asset;
            var request = new Request($"{WorldPath}/assets/{Uri.EscapeDataString(name)}") { Seconds = AssetSeconds };
            return _assets[name] = _api.ForGame(() => _api.SendAsync(request, bytes => bytes));
        }

        internal string? TerrainAt(MapExtent map, int x, int y)
        {
            if (_tiles.TryGetValue(map.Id, out var loaded)) return loaded.Names[loaded.Tiles[map.IndexOf(x, y)]];
            LoadMapAsync(map);
            return null;
        }

        private static int CellOf(int tile) => MotionRule.FloorDivide(tile, CellTiles);
        private static long CellKey(int column, int row) => ((long)column << 32) + row * 65537L;

        private static (string[] Names, ushort[] Tiles) ReadTiles(MapExtent map, JsonValue answer)
        {
            var own = answer["terrain"]["names"].Items.Select(name => name.AsString());
            var names = new[] { World.Open, World.Solid }.Concat(own).ToArray();
            var tiles = new ushort[map.Width * map.Height];
            for (var y = 0; y < map.Height; y++)
            {
                var (solid, numbers) = (answer["solid"][y].AsString(), answer["terrain"]["rows"][y]);
                if (solid.Length != map.Width)
                {
                    throw new FormatException($"map \"{map.Id}\" has another size than described");
                }
                for (var x = 0; x < map.Width; x++)
                {
                    var number = numbers[x].AsInt();
                    tiles[y * map.Width + x] = (ushort)(number > 0 ? number + 1 : solid[x] == '#' ? 1 : 0);
                }
            }
            return (names, tiles);
        }

        // Apart from LoadMapAsync, which would otherwise allocate this closure at every call.
        private Task StartLoading(MapExtent map) => _api.ForGame(async () =>
        {
            var request = new Request($"{WorldPath}/maps/{Uri.EscapeDataString(map.Id)}");
            return _tiles[map.Id] = await _api.SendAsync(request, bytes => ReadTiles(map, Http.Json(bytes)));
        });
    }
}
