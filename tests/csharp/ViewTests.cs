#nullable enable
using System.Collections.Generic;
using System.Linq;
using static Waystone.Tests.Check;

namespace Waystone.Tests
{
    /// <summary>
    /// The view and the outbox on a clock of the test's own, for orders of messages that a server seldom makes.
    /// </summary>
    internal static class ViewTests
    {
        private const string Bob = "'character_id': 'bob', 'world_tile_x': 1, 'world_tile_y': 0";
        private const string BobWalkingEast = Bob + ", 'record_id': 5, 'record': [5, 1, 0, 26], 'record_tick': 10";

        public static void An_old_revision_is_skipped_unless_the_step_is_ones_own_or_hidden()
        {
            var scene = new Scene(Bob);
            scene.Apply(Step("bob", 2, 1), Step("me", 1, 1));
            Equal((1, 1), (scene.Bob.WorldTileX, scene.View.Me!.WorldTileX));
            scene.Apply("{'type': 'character_updated', 'payload': {'character_id': 'me', 'map_id': 'a', 'map_revision': 1, 'hidden': true}}");
            Equal((true, false), (scene.View.Me.IsHidden, scene.View.HasGap));
        }

        public static void A_message_of_an_unknown_type_counts_as_a_revision()
        {
            var scene = new Scene(Bob);
            scene.Apply("{'type': 'novelty', 'payload': {'map_id': 'a', 'map_revision': 2}}", Step("bob", 2, 3));
            Equal(false, scene.View.HasGap);
            scene.Apply(Step("bob", 3, 5));
            Equal(true, scene.View.HasGap);
        }

        public static void A_binary_record_keeps_a_body_whose_old_map_has_left_the_view()
        {
            var scene = new Scene(BobWalkingEast);
            var records = "{'type': 'movement_records', 'payload': {'map_index': 1, 'map_revision': 2, 'tick': 11, 'records': [[5, 8, 0, 20]]}}";
            scene.Apply("{'type': 'map_left', 'payload': {'map_id': 'a'}}", records);
            Equal("b", scene.Bob.MapId);
            scene.Apply("{'type': 'map_left', 'payload': {'map_id': 'b'}}");
            Listed("me", scene.View.Characters.Select(body => body.Id));
        }

        public static void A_step_glides_to_its_tile_and_never_past_it()
        {
            var scene = new Scene(Bob);
            scene.Apply(Step("bob", 2, 2));
            Near(1.5, scene.PoseAfter(0).X);
            Near(2, scene.PoseAfter(0.0525).X);
            Equal((true, false), (scene.PoseAfter(0.1).IsMoving, scene.PoseAfter(0.11).IsMoving));
            Near(2.5, scene.PoseAfter(5).X);
            scene.Apply(Step("bob", 6, 3));
            Near(6.5, scene.PoseAfter(0).X);
        }

        public static void Records_are_drawn_a_tick_late_and_not_extrapolated_while_frozen()
        {
            var scene = new Scene(BobWalkingEast);
            Near(1.5, scene.PoseAfter(0.1).X);
            Near(3, scene.PoseAfter(0.25).X);
            scene.Now += 0.25;
            scene.View.Animator.SetFrozen(true);
            Near(3, scene.PoseAfter(9).X);
            Equal((false, Facing.East), (scene.PoseAfter(9).IsMoving, scene.PoseAfter(9).Facing));
        }

        public static void A_late_stop_is_blended_in()
        {
            var scene = new Scene(BobWalkingEast);
            scene.Now += 0.25;
            scene.Apply("{'type': 'movement_records', 'payload': {'map_id': 'a', 'map_revision': 2, 'tick': 11, 'records': [[5, 2, 0, 22]]}}");
            Near(3, scene.PoseAfter(0).X);
            Near(2.75, scene.PoseAfter(0.04).X);
            Near(2.5, scene.PoseAfter(0.08).X);
        }

        public static void An_older_stream_state_is_ignored()
        {
            var scene = new Scene(Bob);
            static string State(int value, int time) =>
                $"{{'type': 'stream_state', 'payload': {{'stream': 's', 'state': {value}, 'server_time': {time}}}}}";
            scene.Apply("{'type': 'streams_changed', 'payload': {'streams': [{'name': 's', 'index': 0}]}}", State(1, 5),
                State(2, 5), State(3, 4));
            Same(2, scene.View.Streams["s"]!.Value);
        }

        public static void A_result_may_come_before_its_answer_or_never()
        {
            var loop = new GameLoop();
            var results = new ActionResults(loop);
            System.Threading.Tasks.TaskCompletionSource<JsonValue> early = new(), missed = new();
            var result = new ActionResult(Json("{'sequence': 1, 'result': 7}"));
            Equal((true, false), (results.Add(result), results.Add(result)));
            results.WaitFor(1, early);
            results.WaitFor(2, missed);
            results.Expire(ServerClock.LocalTime + 60);
            loop.Update();
            Equal((true, false), (early.Task.IsCompleted, missed.Task.IsCompleted));
            Same(7, early.Task.Result);
            results.Expire(ServerClock.LocalTime + 91);
            loop.Update();
            Equal("result_missed", (missed.Task.Exception?.InnerException as WaystoneException)?.Code);
        }

        private static string Step(string id, int x, int revision) =>
            $"{{'type': 'movement_applied', 'payload': {{'character_id': '{id}', 'world_tile_x': {x}, 'map_id': 'a', 'map_revision': {revision}}}}}";

        private sealed class Scene
        {
            public readonly WorldView View;
            public double Now = 1000;
            private readonly GameLoop _loop = new();

            public Scene(string bob)
            {
                View = new WorldView(_loop, () => Now, null);
                var description = Json("{'world': 'main', 'tick_ms': 100}");
                var maps = new List<string>
                {
                    $"{{'map_id': 'a', 'map_index': 0, 'map_revision': 1, 'characters': [{{'character_id': 'me'}}, {{{bob}}}]}}",
                    "{'map_id': 'b', 'map_index': 1, 'map_revision': 1}",
                };
                var snapshot = Json(
                    $"{{'character_id': 'me', 'tick': 10, 'tick_time': 1000, 'maps': [{string.Join(",", maps)}]}}");
                View.ApplySnapshot(snapshot,
                    new World(description, new Catalog(description, new Api(_loop, "", new ClientOptions()))));
            }

            public Body Bob => View.Characters["bob"]!;

            public BodyPose PoseAfter(double seconds) => View.Animator.PoseOf(Bob, Now + seconds);

            public void Apply(params string[] batch)
            {
                foreach (var message in batch) View.Apply(new ServerMessage(Json(message)));
                View.EndBatch();
            }
        }
    }
}
