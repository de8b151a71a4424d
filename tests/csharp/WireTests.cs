#nullable enable
using System;
using System.Linq;
using System.Text;
using static Waystone.Tests.Check;

namespace Waystone.Tests
{
    internal static class WireTests
    {
        public static void The_motion_rules_give_every_position_of_the_shared_vectors()
        {
            var vectors = Vectors("motion");
            True(vectors["cases"].Items.Count > 50 && vectors["terrain_cases"].Items.Count > 5, "cases of both kinds");
            foreach (var one in vectors["cases"].Items.Concat(vectors["terrain_cases"].Items))
            {
                var motion = FreeMotion.FromJson(one["free_motion"]);
                var rule = new MotionRule(MovementRecord.FromJson(one["record"]), motion, new Grid(one), "walk",
                    one["speed"].AsDouble(1));
                foreach (var position in one["positions"].Items)
                {
                    rule.Tick();
                    Same(position, new JsonArray { rule.X, rule.Y }, one["name"].AsString());
                }
            }
        }

        public static void Every_stream_packet_of_the_shared_vectors_decodes()
        {
            var packets = Vectors("streams")["packets"].Items;
            True(packets.Count > 5, "packets");
            foreach (var one in packets)
            {
                var (state, time) =
                    StreamPacket.Decode(Hex(one["bytes"].AsString()), one["schema"], one["server_time"].AsDouble() + 3);
                Equal(one["server_time"].AsDouble(), time);
                Same(one["decoded"], state, one["name"].AsString());
            }
        }

        public static void A_stamps_wrap_is_undone_in_both_directions()
        {
            var stamps = Vectors("streams")["stamps"].Items;
            True(stamps.Count > 5, "stamps");
            foreach (var one in stamps)
            {
                var packet = new byte[] { 0, 0, (byte)one["stamp"].AsInt(), (byte)(one["stamp"].AsInt() >> 8) };
                Equal(one["server_time"].AsDouble(),
                    StreamPacket.Decode(packet, "u8", one["estimate"].AsDouble()).ServerTime);
            }
        }

        public static void A_binary_batch_keeps_revisions_above_32_bits_and_negative_coordinates()
        {
            var batch = Batch.FromBinary(SampleBatch());
            Equal(("c1", 1000.5, "chat"), (batch.Cursor, batch.ServerTime, batch.Messages[0].Type));
            var header = "{'map_index': 7, 'map_revision': 1099511627776, 'since_revision': 1099511627773, 'tick': 300, 'tick_time': 1000.25}";
            Same(Json(header), batch.Messages[1].Payload);
            Equal(new MovementRecord(5, -5, 2, 26), batch.Messages[1].Records[0]);
            Equal(new MovementRecord(2, -2, 2, 20), batch.Messages[1].Records[1]);
        }

        public static void A_damaged_batch_fails_only_as_a_format_error()
        {
            Throws<FormatException>(() => Batch.FromBinary(SampleBatch().SkipLast(1).ToArray()));
            var random = new Random(1);
            for (var round = 0; round < 2000; round++)
            {
                var frame = SampleBatch();
                for (var i = 0; i < 3; i++) frame[random.Next(frame.Length)] = (byte)random.Next(256);
                try
                {
                    Batch.FromBinary(frame);
                }
                catch (FormatException)
                {
                    // Any other exception fails the test.
                }
            }
        }

        public static void Json_is_written_as_it_was_read()
        {
            const string Text =
                @"{""a"":[-1.5,9007199254740993,-9223372036854775808,1E+300,true,null,{}],""é\""\\"":""🪨\n\u0001""}";
            Equal(Text, JsonValue.Parse(Text).ToString());
            Equal("🪨/\t", JsonValue.Parse("\uFEFF \"\\ud83e\\uDEA8\\/\\t\"\r\n").AsString());
            Equal("none", Json("{'a': 1}")["b"][3]["c"].AsString("none"));
            True(Json("{'a': 3, 'b': []}").DeepEquals(Json("{'b': [], 'a': 3.0}")), "order and 3.0 not to matter");
            foreach (var other in new[] { "[9007199254740992]", "['9007199254740993']", "[]", "[9007199254740993, 1]" })
            {
                True(!Json("[9007199254740993]").DeepEquals(Json(other)), $"{other} to differ");
            }
        }

        public static void Bad_json_is_refused_with_its_place()
        {
            var bad = new[] { "", "{", "[1,]", "{'a' 1}", "{a:1}", "01", "1.", "-", "1e999", "tru", "'\n'", @"'\x'", @"'\u12'", "1 2" };
            foreach (var text in bad.Append(new string('[', 100000))) Throws<FormatException>(() => Json(text));
            Equal("cannot read JSON: expected a comma or ] at character 4",
                Throws<FormatException>(() => Json("[1 2]")).Message);
        }

        private static byte[] Hex(string hex) =>
            Enumerable.Range(0, hex.Length / 2).Select(i => Convert.ToByte(hex.Substring(2 * i, 2), 16)).ToArray();

        private static byte[] SampleBatch() => new[]
        {
            Hex("ff026331"), BitConverter.GetBytes(1000.5),
            Hex("000f"), Encoding.ASCII.GetBytes(@"{""type"":""chat""}"),
            Hex("01ac02f403"), // Tick 300, 250 ms ago.
            Hex("020780808080802003020904030200"), // Two records. The least x is -5, and the least y 2.
            Hex("45a329"), // [5, +0, 26] and [2, +3, 20], in 12 bits each.
        }.SelectMany(part => part).ToArray();

        private sealed class Grid : ITileCosts
        {
            private readonly JsonValue _case;

            public Grid(JsonValue one) => _case = one;

            public int Cost(int x, int y, string movement)
            {
                var symbol = _case["grid"][y - _case["origin_y"].AsInt()].AsString().ElementAtOrDefault(
                    x - _case["origin_x"].AsInt());
                return _case["costs"].IsNull ? (symbol == '.' ? 1 : 0) : _case["costs"][symbol.ToString()].AsInt(0);
            }
        }
    }
}
