#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Waystone
{
    /// <summary>Fetches the descriptions of worlds, and keeps the catalogs of the last few.</summary>
    internal sealed class WorldLoader
    {
        private const int KeptCatalogs = 8;
        private const double DescriptionSeconds = 60;
        private static readonly string[] IdentifyingFields = { "world", "catalog_version", "tick_ms" };

        private readonly Api _api;
        // In the order of their last use.
        private readonly List<(JsonValue Id, Catalog Catalog)> _catalogs = new();
        private long _definitionsVersion;

        public WorldLoader(Api api) => _api = api;

        public static bool MayNeedFetch(ServerMessage message) =>
            message.Type is "world_snapshot" or "definitions_changed";

        /// <summary>Returns the world of each snapshot in the batch, with its definitions up to date.</summary>
        public async Task<Dictionary<ServerMessage, World>> FetchForAsync(Batch batch, World? world)
        {
            var worlds = new Dictionary<ServerMessage, World>();
            var version = _definitionsVersion;
            foreach (var message in batch.Messages.Where(MayNeedFetch))
            {
                var payload = message.Payload;
                if (message.Type == "world_snapshot" && !Describes(payload, world))
                {
                    world = await LoadAsync(payload["world"].AsString());
                }
                else if (world == null) continue;
                else if (payload["definitions_version"].AsLong() != version)
                {
                    world.Define(await DescribeAsync(world.Name));
                }
                version = payload["definitions_version"].AsLong();
                worlds[message] = world;
            }
            _definitionsVersion = version;
            return worlds;
        }

        private static bool Describes(JsonValue snapshot, World? world) =>
            world != null && IdentifyingFields.All(name => world.Description[name].DeepEquals(snapshot[name]));

        private static string PathOf(string world) => $"/v1/worlds/{Uri.EscapeDataString(world)}";

        private async Task<World> LoadAsync(string name)
        {
            var description = await DescribeAsync(name);
            var id = description["catalog_id"];
            var catalog = _catalogs.Find(kept => kept.Id.DeepEquals(id)).Catalog ?? new Catalog(description, _api);
            catalog.WorldPath = PathOf(name);
            _catalogs.RemoveAll(kept => kept.Catalog == catalog);
            if (!id.IsNull) _catalogs.Add((id, catalog));
            if (_catalogs.Count > KeptCatalogs) _catalogs.RemoveAt(0);
            return new World(description, catalog);
        }

        private async Task<JsonValue> DescribeAsync(string world)
        {
            try
            {
                return await _api.SendAsync(new Request(PathOf(world)) { Seconds = DescriptionSeconds }, Http.Json);
            }
            catch (WaystoneException error) when (error.Status is 403 or 404)
            {
                // The character has already left a world that is private or gone. A new snapshot says where to.
                throw new WaystoneException("bad_answer", error.Message, error);
            }
        }
    }
}
