#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Security.Cryptography;
using System.Text;
using static Waystone.Tests.Check;

namespace Waystone.Tests
{
    /// <summary>Logins, refusals and failures, against the real server.</summary>
    internal static class ConnectionTests
    {
        private const string Actions = "SELECT count(*) FROM waystone.events WHERE type = 'action'";

        public static void A_jwt_signs_in_and_a_forged_one_closes_the_client(Stage stage)
        {
            const string Secret = "a secret of at least thirty-two bytes";
            var keyFile = Path.GetTempFileName();
            File.WriteAllText(keyFile, Secret);
            stage.Start(settings: $"{{'jwt_key': '{keyFile}'}}");
            File.Delete(keyFile);
            var ada = stage.Join("",
                options: new ClientOptions { Login = () => Login.WithJwtAsync(stage.Url, Jwt(Secret) + "\n", "Ada") });
            Equal(("auth0|7", "Ada"), (ada.View.Me!.Id, ada.View.Me.DisplayName));
            var forger =
                stage.NewClient(new ClientOptions { Login = () => Login.WithJwtAsync(stage.Url, Jwt("another")) });
            Equal(("unauthorized", ConnectionStatus.Closed), (stage.Fails(forger.ConnectAsync()).Code, forger.Status));
        }

        public static void A_replaced_token_closes_the_client_and_fails_later_messages(Stage stage, Transport _)
        {
            stage.Start();
            var ada = stage.Join("ada");
            stage.Wait(stage.LogIn("ada"));
            stage.Until(() => ada.Status == ConnectionStatus.Closed);
            Equal(("token_replaced", 401), (ada.Error!.Code, ada.Error.Status));
            Equal(true, ada.SayAsync("anyone?").IsFaulted);
        }

        public static void An_expired_token_is_replaced_by_logging_in_again(Stage stage, Transport _)
        {
            stage.Start(settings: "{'token_seconds': 1, 'grace_seconds': 0.1}");
            var old = stage.Wait(stage.LogIn("ada")).Token;
            var unusedUntil = ServerClock.LocalTime + 1.5; // Asking whether it has expired would keep it alive.
            stage.Until(() => ServerClock.LocalTime > unusedUntil);
            True(stage.Join("ada", options: new ClientOptions { Token = old }).Token != old, "a new token");
        }

        public static void A_message_that_is_refused_fails_once_and_the_next_goes_on(Stage stage, Transport _)
        {
            stage.Start();
            var ada = stage.Join("ada");
            var endless = new JsonObject();
            endless["self"] = endless;
            var refused = new[]
            {
                ada.ActAsync("a", new string('é', 9000)), ada.ActAsync("a", "\0"),
                ada.ActAsync("a", new JsonObject { ["\ud800"] = 1 }), ada.ActAsync("a", double.NaN),
                ada.ActAsync("a", endless), ada.ActAsync("a", target: ActionTarget.Npc("nobody")),
            };
            var (unknown, steer) = (ada.SendAsync("dance"), ada.SteerAsync(2, 0));
            stage.Wait(ada.ActAsync("a", new JsonArray { 1e19, long.MinValue, -0.25 }));
            Listed("too_large invalid_json invalid_json invalid_json invalid_json not_found",
                refused.Select(task => stage.Fails(task).Code));
            Equal(("unknown_message_type", "invalid_request"), (stage.Fails(unknown).Code, stage.Fails(steer).Code));
            Same(1, stage.Value(Actions));
            Same(true, stage.Value("SELECT data -> 'data' = '[1e19, -9223372036854775808, -0.25]' FROM waystone.events WHERE type = 'action'"));
        }

        public static void Messages_above_the_rate_limit_all_arrive_once(Stage stage, Transport _)
        {
            stage.Start(settings: "{'messages_per_second': 20, 'message_burst': 4}");
            var ada = stage.Join("ada");
            foreach (var action in Enumerable.Range(0, 7).Select(number => ada.ActAsync("count", number)).ToList())
            {
                stage.Wait(action);
            }
            Same(Json("[0, 1, 2, 3, 4, 5, 6]"), stage.Value(
                "SELECT jsonb_agg(data -> 'data' ORDER BY data -> 'data') FROM waystone.events WHERE type = 'action'"));
        }

        public static void A_cut_connection_resumes_from_its_cursor_and_repeats_no_action(Stage stage, Transport _)
        {
            stage.Start();
            var proxy = stage.StartProxy();
            var (ada, bob) = (stage.Join("ada", url: proxy.Url), stage.Join("bob"));
            var heard = new List<string>();
            ada.View.SnapshotApplied += _ => heard.Add("snapshot");
            ada.View.ChatReceived += line => heard.Add(line.Text);
            proxy.Down = _ => "";
            var action = ada.ActAsync("once");
            stage.Until(() => stage.Value(Actions).AsInt() == 1);
            stage.Wait(bob.SayAsync("lost"));
            proxy.Break();
            stage.Until(() => ada.Status == ConnectionStatus.Reconnecting);
            stage.Wait(bob.SayAsync("missed"));
            proxy.Mend();
            stage.Wait(action);
            stage.Until(() => heard.Contains("missed") && ada.Status == ConnectionStatus.Connected);
            Listed("lost missed", heard);
            Same(1, stage.Value(Actions));
        }

        public static void A_gap_in_revisions_brings_a_snapshot(Stage stage, Transport _)
        {
            stage.Start();
            var proxy = stage.StartProxy();
            var ada = stage.Join("ada", url: proxy.Url);
            var snapshots = 0;
            ada.View.SnapshotApplied += _ => snapshots++;
            proxy.Down = text => text.Contains("hide this") ? text.Replace("map_revision", "xxx_revision") : text;
            var heard = false;
            ada.View.ChatReceived += _ => heard = true;
            stage.Wait(ada.SayAsync("hide this"));
            stage.Until(() => heard);
            Equal(0, snapshots);
            stage.Wait(ada.SayAsync("next"));
            stage.Until(() => snapshots == 1);
        }

        public static void A_silent_server_is_given_up_after_two_heartbeats(Stage stage, Transport _)
        {
            stage.Start();
            var proxy = stage.StartProxy();
            var ada = stage.Join("ada", options: new ClientOptions { HeartbeatSeconds = 1 }, url: proxy.Url);
            proxy.Down = _ => "";
            stage.Until(() => ada.Status == ConnectionStatus.Reconnecting);
            Equal($"could not reach {proxy.Url}: no answer in time", ada.Error!.Message);
        }

        public static void A_held_direction_and_the_bodies_outlast_a_crash(Stage stage, Transport _)
        {
            stage.Start("S" + new string('.', 2000));
            var ada = stage.Join("ada");
            var me = ada.View.Me!;
            stage.Wait(ada.SteerAsync(1, 0));
            stage.Until(() => me.WorldTileX > 0);
            stage.Server("kill");
            stage.Until(() => ada.Status == ConnectionStatus.Reconnecting);
            var reached = me.WorldTileX;
            stage.Server("restart");
            stage.Until(() => me.WorldTileX > reached + 5);
            Equal((me, ConnectionStatus.Connected), (ada.View.Me, ada.Status));
        }

        public static void The_client_finds_the_owner_and_follows_a_takeover(Stage stage, Transport _)
        {
            stage.Start();
            var standby = stage.Serve();
            var ada = stage.Join("ada", url: standby);
            Equal(stage.Url, ada.Url);
            stage.Server("kill");
            stage.Wait(ada.WalkToAsync(2, 0));
            stage.Until(() => ada.View.Me!.WorldTileX == 2);
            Equal(standby, ada.Url);
        }

        public static void The_client_follows_its_character_to_another_servers_world(Stage stage, Transport _)
        {
            stage.Start(settings: "{'world': 'main'}");
            stage.Import(world: "far");
            var far = stage.Serve("{'world': 'far'}");
            var ada = stage.Join("ada");
            stage.Join("bob");
            var worlds = new List<string>();
            ada.View.WorldChanged += world => worlds.Add($"{world.Name}:{ada.View.Characters.Count}");
            stage.Sql("SELECT waystone.teleport('ada', 4, 1, 'far')");
            stage.Until(() => worlds.Count > 0);
            stage.Wait(ada.WalkToAsync(5, 1));
            stage.Until(() => ada.View.Me!.WorldTileX == 5);
            Equal(("far:1", far), (worlds.Single(), ada.Url));
        }

        public static void Without_sockets_the_client_polls_and_closing_releases_its_direction(Stage stage)
        {
            stage.Start();
            var proxy = stage.StartProxy();
            proxy.Up = text => text.Contains("/v1/socket") ? null : text;
            var ada = stage.Join("ada", url: proxy.Url);
            Equal(Transport.Poll, ada.Transport);
            stage.Wait(ada.SteerAsync(1, 0));
            var sent = new System.Collections.Concurrent.ConcurrentQueue<string>();
            proxy.Up = text =>
            {
                sent.Enqueue(text);
                return text;
            };
            stage.Clients.Clear();
            stage.Wait(ada.CloseAsync());
            True(string.Concat(sent).Contains(@"""sequence"":2,""payload"":{""dx"":0,""dy"":0}"), "a release");
        }

        public static void A_stop_cancels_the_walk_to_an_actions_target(Stage stage, Transport _)
        {
            stage.Start("S" + new string('.', 250), "{'view_distance': 256, 'tick_ms': 100}");
            var ada = stage.Join("ada");
            var action = ada.ActAsync("dig", target: ActionTarget.Tile(250, 0));
            stage.Until(() => ada.View.Me!.WorldTileX > 0);
            stage.Wait(ada.StopAsync());
            Equal("conflict", stage.Fails(action).Code);
            Same(0, stage.Value(Actions));
        }

        public static void Two_holders_of_one_token_lose_no_message(Stage stage, Transport _)
        {
            stage.Start();
            var first = stage.Join("ada");
            var second = stage.Join("ada", options: new ClientOptions { Token = first.Token });
            foreach (var client in new[] { first, second, first }) stage.Wait(client.ActAsync("count"));
            Same(3, stage.Value(Actions));
        }

        public static void Connecting_tries_the_other_urls_and_then_names_the_cause(Stage stage)
        {
            stage.Start(settings: "{'guests': true}");
            var dead = stage.StartProxy();
            dead.Break();
            stage.Wait(
                stage.NewClient(new ClientOptions { OtherUrls = new[] { stage.Url + "/" } }, dead.Url).ConnectAsync());
            var error = stage.Fails(stage.NewClient(new ClientOptions(), dead.Url).ConnectAsync());
            True(error.Code == "unreachable" && error.Message.Contains(dead.Url), $"the URL in \"{error.Message}\"");
            Throws<ArgumentException>(() => new WaystoneClient("localhost:8080"));
            Throws<ArgumentException>(() => new WaystoneClient(stage.Url, new ClientOptions { HeartbeatSeconds = 0 }));
        }

        public static void Waiting_moves_are_merged_the_outbox_is_bounded_and_closing_fails_the_rest(Stage stage)
        {
            stage.Start();
            var ada = stage.NewClient(new ClientOptions { Login = () => stage.LogIn("ada") });
            var moves = Enumerable.Range(0, 1000).Select(number => ada.WalkToAsync(number % 3, 1)).ToList();
            stage.Wait(ada.ConnectAsync());
            Listed("1", moves.Select(move => stage.Wait(move).ReplyTo).Distinct());
            var said = Enumerable.Range(0, Outbox.Limit + 1).Select(_ => ada.SayAsync("hi")).ToList();
            var fetch = ada.GetAsync("/v1/character");
            stage.Clients.Clear();
            ada.Dispose();
            Equal(("closed", "outbox_full", "closed"),
                (stage.Fails(said[^2]).Code, stage.Fails(said[^1]).Code, stage.Fails(fetch).Code));
        }

        private static string Jwt(string secret)
        {
            static string Encode(byte[] bytes) =>
                Convert.ToBase64String(bytes).TrimEnd('=').Replace('+', '-').Replace('/', '_');
            var claims =
                new JsonObject { ["sub"] = "auth0|7", ["exp"] = DateTimeOffset.UtcNow.ToUnixTimeSeconds() + 600 };
            var text = string.Join(".", new[] { Json("{'alg': 'HS256'}"), claims }.Select(part =>
                Encode(Encoding.UTF8.GetBytes(part.ToString()))));
            using var hmac = new HMACSHA256(Encoding.UTF8.GetBytes(secret));
            return $"{text}.{Encode(hmac.ComputeHash(Encoding.UTF8.GetBytes(text)))}";
        }
    }
}
