#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;
using static Waystone.Tests.Check;

namespace Waystone.Tests
{
    /// <summary>
    /// One test's database, servers and clients. Waiting is the game's loop: it updates every client.
    /// </summary>
    internal sealed class Stage : IDisposable
    {
        public const string Field = "S...........\n............\n............";
        public const string AdminKey = "the-tests-admin-key";
        private const double PatienceSeconds = 30; // Only a failing test waits this long.

        private readonly Harness _harness;
        private readonly Transport? _transport;
        private readonly List<JsonValue> _servers = new();
        private readonly List<Proxy> _proxies = new();
        private JsonValue? _database;

        public Stage(Harness harness, Transport? transport) => (_harness, _transport) = (harness, transport);

        public List<WaystoneClient> Clients { get; } = new();

        /// <summary>The first server's.</summary>
        public string Url => _servers[0]["url"].AsString();

        private JsonValue Database => _database ??= _harness.Call(JsonValue.Null, "database", new JsonArray());

        public void Import(string grid = Field, string flags = "{}", string world = "main") =>
            _harness.Call(Database, "import_grid", new JsonArray { grid, world }, Json(flags));

        public string Serve(string settings = "{}")
        {
            _servers.Add(_harness.Call(JsonValue.Null, "server", new JsonArray { Database["url"] }, Json(settings)));
            return _servers[^1]["url"].AsString();
        }

        public void Start(string grid = Field, string flags = "{}", string settings = "{}")
        {
            Import(grid, flags);
            Serve(settings);
        }

        public void Server(string method) => _harness.Call(_servers[0], method, new JsonArray());
        public void Sql(string statements) => _harness.Call(Database, "execute", new JsonArray { statements });
        public JsonValue Value(string query) => _harness.Call(Database, "value", new JsonArray { query });

        public Proxy StartProxy()
        {
            _proxies.Add(new Proxy(new Uri(Url).Port));
            return _proxies[^1];
        }

        public Task<Login> LogIn(string id, int x = 0, int y = 0)
        {
            var fields = new JsonObject { ["character_id"] = id, ["world_tile_x"] = x, ["world_tile_y"] = y };
            return Login.WithAdminKeyAsync(Url, AdminKey, fields);
        }

        public WaystoneClient NewClient(ClientOptions options, string? url = null)
        {
            options.PollOnly |= _transport == Transport.Poll;
            Clients.Add(new WaystoneClient(url ?? Url, options));
            return Clients[^1];
        }

        public WaystoneClient Join(string id, int x = 0, int y = 0, ClientOptions? options = null, string? url = null)
        {
            options ??= new ClientOptions();
            options.Login ??= () => LogIn(id, x, y);
            var client = NewClient(options, url);
            Wait(client.ConnectAsync());
            // After a redirect, the first batch comes by a poll.
            if (_transport != null) Until(() => client.Transport == _transport);
            return client;
        }

        public void Until(Func<bool> condition)
        {
            for (var deadline = ServerClock.LocalTime + PatienceSeconds; !condition(); Thread.Sleep(2))
            {
                True(ServerClock.LocalTime < deadline, $"a condition within {PatienceSeconds} seconds");
                foreach (var client in Clients) client.Update();
            }
        }

        public void Wait(Task task)
        {
            Until(() => task.IsCompleted);
            task.GetAwaiter().GetResult();
        }

        public T Wait<T>(Task<T> task)
        {
            Wait((Task)task);
            return task.Result;
        }

        public WaystoneException Fails(Task task) => Throws<WaystoneException>(() => Wait(task));

        public void Dispose()
        {
            foreach (var client in Clients) client.Dispose();
            foreach (var proxy in _proxies) proxy.Dispose();
            foreach (var server in _servers) _harness.Call(server, "terminate", new JsonArray());
            if (_database != null) _harness.Call(_database, "close", new JsonArray());
        }
    }
}
