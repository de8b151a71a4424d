#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using static Waystone.Tests.Check;

namespace Waystone.Tests
{
    /// <summary>What a game sees and does, against the real server.</summary>
    internal static class PlayTests
    {
        public static void A_walk_across_maps_is_seen_step_by_step_by_the_walker_and_by_others(Stage stage, Transport _)
        {
            stage.Start(flags: "{'chunk_size': 2}");
            var (ada, bob) = (stage.Join("ada"), stage.Join("bob é/?", 0, 2, new ClientOptions { Records = true }));
            var (steps, left, lines) = (new List<string>(), new List<string>(), new List<string>());
            ada.View.Stepped += step => steps.Add($"{step.WorldTileX}:{step.Status}");
            ada.View.ChatReceived += line => lines.Add($"{line.CharacterId}:{line.Text}");
            bob.View.BodyLeft += body => left.Add(body.Id);
            var seen = bob.View.Characters["ada"]!;

            Equal("started", stage.Wait(ada.WalkToAsync(3, 0)).Payload["movement_status"].AsString());
            stage.Until(() => steps.Count == 3 && bob.PoseOf(seen) is { X: 3.5, IsMoving: false } &&
                ada.PoseOf(ada.View.Me!).X == 3.5);
            Listed("1:stepping 2:stepping 3:reached", steps);
            Equal(("main@1,0", Facing.East, 0), (seen.MapId, seen.Facing, left.Count));
            Equal(3, stage.Wait(ada.GetAsync("/v1/character"))["world_tile_x"].AsInt());

            stage.Wait(bob.SayAsync("\"hi\" 🪨"));
            stage.Wait(bob.FollowAsync(seen));
            stage.Until(() => lines.Count > 0 && bob.View.Me!.WorldTileX >= 2);
            Listed("bob é/?:\"hi\" 🪨", lines);
            stage.Wait(ada.LogoutAsync());
            stage.Until(() => left.Contains("ada"));
        }

        public static void Free_motion_is_drawn_up_to_a_wall_exactly_where_the_server_stops(Stage stage, Transport _)
        {
            stage.Start("S..#\n...#", "{'motion': 'free', 'speed_px': 200}");
            var (ada, bob) = (stage.Join("ada"), stage.Join("bob", 0, 1));
            var binaryRecords = 0;
            bob.MessageReceived += message =>
                binaryRecords += message.Payload["map_index"].IsNull ? 0 : message.Records.Length;
            stage.Wait(ada.SteerAsync(1, 0));
            const double AtWall = (3 * 16 - 5) / 16.0;
            stage.Until(() => stage.Clients.All(client =>
                client.PoseOf(client.View.Characters["ada"]!) is { X: AtWall, IsMoving: false }));
            stage.Wait(ada.StopAsync());
            stage.Until(() => stage.Value(
                "SELECT pixel_x FROM waystone.characters WHERE character_id = 'ada'").AsDouble() == AtWall * 16);
            Equal(bob.Transport == Transport.Socket, binaryRecords > 0);
        }

        public static void An_action_gives_its_handlers_result_with_the_effects_in_view(Stage stage, Transport _)
        {
            stage.Import();
            stage.Sql(File.ReadAllText("etc/examples/shop.sql"));
            stage.Sql("SELECT waystone.define_action('wave', cooldown_ms => 60000)");
            stage.Serve();
            var ada = stage.Join("ada");
            var (results, keys) = (new List<string>(), new List<string>());
            ada.ResultReceived += result => results.Add(result.Error?.Code ?? result.Name);
            stage.Until(() => ada.View.PrivateState.ContainsKey("gold"));

            Same("You buy a sword.", stage.Wait(ada.ActAsync("buy", new JsonObject { ["item"] = "sword" }))["text"]);
            Same(60, ada.View.PrivateState["gold"]);
            var refusal = stage.Fails(ada.ActAsync("buy", new JsonObject { ["item"] = "moon" }));
            Equal(("no_such_item", "I do not deal in that.", true), (refusal.Code, refusal.Message, refusal.IsRefusal));
            Same(JsonValue.Null, stage.Wait(ada.ActAsync("wave")));
            var cooling = stage.Fails(ada.ActAsync("wave"));
            True(cooling is { Code: "cooling_down", IsRefusal: false, RetryAfterSeconds: > 1 and <= 60 }, "a cooldown");

            // A snapshot repeats the results and the private state, and the game hears of neither again.
            var repeats = 0;
            ada.MessageReceived += message => repeats += message.Type == "action_result" ? 1 : 0;
            ada.View.PrivateStateChanged += keys.Add;
            ada.Resync();
            stage.Until(() => repeats == 2);
            stage.Wait(ada.ActAsync("sell", new JsonObject { ["item"] = "sword" }));
            Listed("buy no_such_item sell", results);
            Listed("gold goods", keys.OrderBy(key => key));
            Listed("gold", ada.View.PrivateState.Keys);
        }

        public static void Tiles_and_props_follow_the_games_changes(Stage stage, Transport _)
        {
            stage.Start("S....#\n......", "{'chunk_size': 3}");
            var ada = stage.Join("ada");
            var (world, heard) = (ada.View.World!, new List<string>());
            ada.View.TilesChanged += tiles =>
                heard.AddRange(tiles.Select(tile => $"{tile.WorldTileX},{tile.WorldTileY}:{tile.Terrain}"));
            ada.View.PropChanged += prop => heard.Add($"+{prop.Id}");
            ada.View.PropRemoved += prop => heard.Add($"-{prop.Id}");
            Equal(null, world.IsSolid(5, 0));
            stage.Wait(world.Catalog.LoadMapAsync(world.Catalog.MapAt(5, 0)!));
            Equal(("solid", "open", "solid", 0),
                (world.TerrainAt(5, 0), world.TerrainAt(4, 0), world.TerrainAt(-1, 0), world.CostAt(-1, 0)));

            stage.Sql(@"SELECT waystone.define_terrain('mud', cost => 3), waystone.define_movement('boat', '{""mud"": null, ""solid"": 2}');
                SELECT waystone.set_tiles('main', 4, 0, 'mud'), waystone.place_prop('main', 'ore', 4, 1, 'loot', '{""n"": 2}')");
            stage.Until(() => heard.Count == 2);
            Equal((3, 0, 2), (world.CostAt(4, 0), world.CostAt(4, 0, "boat"), world.CostAt(5, 0, "boat")));
            var ore = ada.View.Props["ore"]!;
            Equal(("loot", 4, 1, 2), (ore.Type, ore.WorldTileX, ore.WorldTileY, ore.Metadata["n"].AsInt()));
            var bob = stage.Join("bob");
            Equal((3, 1), (bob.View.World!.CostAt(4, 0), bob.View.Props.Count));

            stage.Wait(ada.ActAsync("look", target: ore));
            stage.Until(() => Math.Abs(ada.View.Me!.WorldTileX - 4) + Math.Abs(ada.View.Me.WorldTileY - 1) == 1);
            stage.Sql("SELECT waystone.set_tiles('main', 4, 0, NULL), waystone.take_prop('main', 'ore')");
            stage.Until(() => heard.Count == 4);
            Listed("+ore -ore 4,0:mud 4,0:open", heard.OrderBy(one => one, StringComparer.Ordinal));
            Equal((1, 0), (world.CostAt(4, 0), ada.View.Props.Count));
        }

        public static void Npcs_gates_imported_terrain_and_game_messages_reach_the_view(Stage stage)
        {
            stage.Start();
            stage.Sql(@"SELECT waystone.define_terrain('water', solid => true, symbol => '~');
                SELECT waystone.create_world('pond', grid => ARRAY['S.~#'])");
            stage.Import("S...",
                "{'objects': [{'type': 'Door', 'name': 'gate', 'x': 32, 'y': 0, 'width': 16, 'height': 16}]}", "yard");
            var ada = stage.Join("ada");
            var messages = new List<JsonValue>();
            ada.View.GameMessageReceived += messages.Add;
            stage.Sql("SELECT waystone.teleport('ada', 0, 0, 'yard')");
            stage.Until(() => ada.View.World!.Name == "yard");
            stage.Sql(@"SELECT waystone.lock_door('yard', 'gate'), waystone.spawn_npc('yard', 'cat', 1, 0, '{""display_name"": ""Tom""}'),
                waystone.send_to_character('ada', '[1.5]')");
            stage.Until(() => ada.View.IsClosed("gate") &&
                ada.View.Npcs["cat"] is { IsNpc: true, DisplayName: "Tom" } && messages.Count > 0);
            Listed("[1.5]", messages);
            stage.Sql("SELECT waystone.grant_access('ada', 'gate'), waystone.remove_npc('yard', 'cat')");
            stage.Until(() => !ada.View.IsClosed("gate") && ada.View.Npcs.Count == 0);
            Equal("not_found", stage.Fails(ada.View.World!.Catalog.AssetAsync("none.png")).Code);

            stage.Sql("SELECT waystone.teleport('ada', 0, 0, 'pond')");
            stage.Until(() => ada.View.World!.Name == "pond" && ada.View.World.TerrainAt(0, 0) != null);
            Listed("open open water solid", Enumerable.Range(0, 4).Select(x => ada.View.World!.TerrainAt(x, 0)));
        }

        public static void A_streams_states_arrive_and_are_cleared(Stage stage, Transport transport)
        {
            stage.Start();
            var ada = stage.Join("ada");
            var states = new List<string>();
            ada.View.StreamChanged += stream => states.Add(stream.Value.ToString());
            stage.Sql(@"SELECT waystone.define_stream('main', 'lift', 60, keepalive => 0.05, schema => '{""vector"": ""f16""}')");
            stage.Sql("SELECT waystone.set_stream_state('main', 'lift', '[2049, -0.5]')");
            // Only a binary packet rounds.
            stage.Until(() => states.Contains(transport == Transport.Socket ? "[2048,-0.5]" : "[2049,-0.5]"));
            True(Math.Abs(ada.View.Streams["lift"]!.ServerTime - ada.ServerTime) < 20, "the server's time");
            stage.Sql("SELECT waystone.remove_stream('main', 'lift')");
            stage.Until(() => ada.View.Streams.Count == 0);
            Equal("null", states[^1]);
        }

        public static void A_snapshot_that_comes_in_parts_is_joined(Stage stage)
        {
            stage.Import();
            stage.Sql("SELECT waystone.place_prop('main', 'p' || n, 1, 1, 'é', jsonb_build_object('t', repeat('🪨', 100))) FROM generate_series(1, 200) n");
            stage.Serve();
            var ada = stage.Join("ada", options: new ClientOptions { Binary = false });
            Equal((Transport.Socket, 200),
                (ada.Transport, ada.View.Props.Count(prop => prop.Metadata["t"].AsString().Length == 200)));
        }

        public static void The_console_example_walks(Stage stage)
        {
            stage.Start(settings: "{'guests': true}");
            var arguments = $"run --no-build -c Release --project etc/examples/console -- {stage.Url}";
            var command = new ProcessStartInfo("dotnet", arguments)
            {
                UseShellExecute = false,
                RedirectStandardOutput = true,
            };
            using var example = Process.Start(command)!;
            stage.Until(() => example.HasExited);
            Equal("Walker is at 0,0\nWalker says: hello\nstepping 1,0\nstepping 2,0\nreached 3,0\n",
                example.StandardOutput.ReadToEnd());
            Equal(0, example.ExitCode);
        }
    }
}
