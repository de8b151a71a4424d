#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using static Waystone.Tests.Check;

namespace Waystone.Tests
{
    /// <summary>The promises that an engine depends on: its own thread, and no garbage for a frame's poses.</summary>
    internal static class GameLoopTests
    {
        public static void Events_and_awaits_run_within_Update_on_the_games_thread_and_in_its_context(Stage stage,
            Transport _)
        {
            stage.Start();
            var engine = new EngineContext();
            foreach (var context in new SynchronizationContext?[] { null, engine })
            {
                var ada = stage.NewClient(new ClientOptions { Login = () => stage.LogIn("ada") });
                var (thread, isUpdating, seen) = (Thread.CurrentThread, false, new List<string>());
                void Note(string what) =>
                    seen.Add(isUpdating && Thread.CurrentThread == thread &&
                        SynchronizationContext.Current == context ? what : "elsewhere");
                async Task Play()
                {
                    await ada.ConnectAsync();
                    Note("connected");
                    await ada.SayAsync("hello");
                    Note("said");
                    await ada.GetAsync("/v1/character");
                    Note("fetched");
                }
                ada.View.BodyEntered += _ => Note("entered");
                ada.View.ChatReceived += _ => Note("heard");
                stage.Clients.Clear();
                using (ada)
                using (new GameLoop.Scope(context))
                {
                    var game = Play();
                    stage.Until(() =>
                    {
                        isUpdating = true;
                        ada.Update();
                        isUpdating = false;
                        return game.IsCompleted && seen.Count >= 5;
                    });
                }
                Listed("connected entered fetched heard said", seen.OrderBy(what => what));
            }
            Equal(0, engine.Posted.Count);
        }

        public static void Another_thread_is_refused(Stage stage)
        {
            stage.Start();
            var ada = stage.Join("ada");
            Throws<InvalidOperationException>(() => stage.Wait(Task.Run(() => ada.Update())));
            Throws<InvalidOperationException>(() => stage.Wait(Task.Run(() => ada.StopAsync())));
        }

        public static void A_listener_that_throws_is_reported_by_Update_after_the_whole_batch(Stage stage)
        {
            stage.Start();
            stage.Join("bob");
            var ada = stage.NewClient(new ClientOptions { Login = () => stage.LogIn("ada") });
            ada.View.BodyEntered += body => throw new DivideByZeroException(body.Id);
            var thrown = Throws<AggregateException>(() => stage.Wait(ada.ConnectAsync()));
            Listed("ada bob", thrown.InnerExceptions.Select(error => error.Message).OrderBy(id => id));
            Equal((2, ConnectionStatus.Connected), (ada.View.Characters.Count, ada.Status));
            stage.Wait(ada.SayAsync("still here"));
        }

        public static void Update_leaves_what_arrives_meanwhile_to_the_next(Stage stage)
        {
            stage.Start();
            var (ada, bob) = (stage.Join("ada"), stage.Join("bob"));
            var (update, heardIn) = (0, new List<int>());
            stage.Clients.Remove(ada);
            // Stands for a listener that is slower than the server.
            ada.View.ChatReceived += _ =>
            {
                heardIn.Add(update);
                if (heardIn.Count == 4) return;
                stage.Wait(bob.SayAsync("more"));
                stage.Wait(bob.ActAsync("commit"));
            };
            stage.Wait(bob.SayAsync("first"));
            stage.Until(() =>
            {
                update++;
                ada.Update();
                return heardIn.Count == 4;
            });
            Equal(4, heardIn.Distinct().Count());
        }

        public static void A_game_that_stops_updating_holds_a_bounded_backlog_and_then_resumes(Stage stage)
        {
            stage.Start(settings: "{'grace_seconds': 0.1}");
            var ada = stage.Join("ada");
            var causes = new List<string?>();
            ada.StatusChanged += _ => causes.Add(ada.Error?.Message);
            stage.Clients.Clear();
            stage.Sql(@"SELECT waystone.define_stream('main', 's' || n, 60, keepalive => 0.01) FROM generate_series(1, 4) n;
                SELECT waystone.set_stream_state('main', 's' || n, to_jsonb(repeat('x', 30000))) FROM generate_series(1, 4) n");
            stage.Until(() => stage.Value("SELECT count(*) FROM waystone.map_presence").AsInt() == 0);
            stage.Sql("SELECT waystone.remove_stream('main', 's' || n) FROM generate_series(1, 4) n");
            stage.Clients.Add(ada);
            stage.Until(() => causes.Count == 2);
            Equal(("the socket was dropped because Update was not called for too long", null), (causes[0], causes[1]));
        }

        public static void A_frames_poses_and_an_idle_Update_allocate_nothing(Stage stage)
        {
            var lane = "S" + new string('.', 400) + "\n" + new string('.', 401);
            stage.Start(lane, "{'view_distance': 256}");
            stage.Import(lane, "{'view_distance': 256, 'motion': 'free'}", "free");
            stage.Sql(
                "SELECT waystone.define_terrain('mud', cost => 2); SELECT waystone.create_character('cy', 'free')");
            var (ada, bob) =
                (stage.Join("ada", options: new ClientOptions { Records = true }), stage.Join("bob", 0, 1));
            var login = Login.WithAdminKeyAsync(stage.Url, Stage.AdminKey, new JsonObject { ["character_id"] = "cy" });
            var cy = stage.Join("", options: new ClientOptions { Login = () => login });
            foreach (var client in stage.Clients)
            {
                foreach (var map in client.View.World!.Catalog.Maps)
                {
                    stage.Wait(client.View.World.Catalog.LoadMapAsync(map));
                }
            }
            foreach (var client in stage.Clients) stage.Wait(client.SteerAsync(1, 0));

            // Steps, records in a tile world, and free motion.
            foreach (var (client, id) in new[] { (bob, "ada"), (ada, "bob"), (cy, "cy") })
            {
                var (body, now) = (client.View.Characters[id]!, 0.0);
                stage.Until(() => client.PoseOf(body, now = client.ServerTime).IsMoving);
                DrawFrames(client, now, 1); // The first call compiles.
                var movingPoses = 0;
                Equal(0, BytesAllocatedBy(() => movingPoses = DrawFrames(client, now, 1000)), $"bytes for {id}");
                True(movingPoses > 0, $"{id} to move");
            }
            True(BytesAllocatedBy(() => GC.KeepAlive(new byte[1])) > 0, "the measure to see an allocation");

            // A few of these find a batch or a heartbeat to handle.
            var busyUpdates = Enumerable.Range(0, 1000).Count(_ => BytesAllocatedBy(ada.Update) > 0);
            True(busyUpdates < 100, $"few Updates to allocate, got {busyUpdates}");
        }

        private static long BytesAllocatedBy(Action work)
        {
            var before = GC.GetAllocatedBytesForCurrentThread();
            work();
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        private static int DrawFrames(WaystoneClient client, double from, int frames)
        {
            var moving = 0;
            for (var frame = 0; frame < frames; frame++)
            {
                var time = from + frame / 240.0;
                foreach (var body in client.View.Characters) moving += client.PoseOf(body, time).IsMoving ? 1 : 0;
                client.PoseOf(client.View.Me!);
                client.View.World!.IsSolid(frame % 400, 0);
            }
            return moving;
        }

        private sealed class EngineContext : SynchronizationContext
        {
            public readonly ConcurrentQueue<SendOrPostCallback> Posted = new();

            public override void Post(SendOrPostCallback callback, object? state) => Posted.Enqueue(callback);
        }
    }
}
