#nullable enable
using System;
using System.Linq;

namespace Waystone
{
    internal interface ITileCosts
    {
        /// <summary>0 for a tile that cannot be entered.</summary>
        int Cost(int x, int y, string movement);
    }

    /// <summary>A world's free_motion settings.</summary>
    internal sealed class FreeMotion
    {
        public readonly int TilePx, HitboxWidth, HitboxHeight;
        public readonly long[] Steps;

        private FreeMotion(JsonValue settings)
        {
            TilePx = settings["tile_px"].AsInt();
            HitboxWidth = settings["hitbox_width"].AsInt();
            HitboxHeight = settings["hitbox_height"].AsInt();
            Steps = settings["steps"].Items.Select(step => step.AsLong()).ToArray();
        }

        public static FreeMotion? FromJson(JsonValue settings) => settings.IsNull ? null : new FreeMotion(settings);
    }

    /// <summary>
    /// Runs one record by the rules of docs/motion.md, which must give the same positions as the server's.
    /// </summary>
    internal struct MotionRule
    {
        private const long LongestSlide = 4000;

        /// <summary>In thousandths of a pixel with free motion, and otherwise in world tiles.</summary>
        public long X, Y;

        private readonly MovementRecord _record;
        private readonly FreeMotion? _motion;
        private readonly ITileCosts _tiles;
        private readonly string _movement;
        private readonly long _speedThousandths;
        private long _gained;

        public MotionRule(MovementRecord record, FreeMotion? motion, ITileCosts tiles, string movement, double speed)
        {
            (_record, _motion, _tiles, _movement) = (record, motion, tiles, movement);
            (X, Y) = motion == null ? (record.X, record.Y) : (record.X * 1000, record.Y * 1000);
            _speedThousandths = (long)Math.Round(speed * 1000, MidpointRounding.AwayFromZero);
            _gained = 0;
        }

        public static int FloorDivide(long value, long divisor) =>
            (int)(value / divisor - (value % divisor < 0 ? 1 : 0));

        public void Tick()
        {
            if (_record.IsStill) return;
            if (_motion == null) TickOnTiles();
            else TickFreely(_motion);
        }

        private void TickOnTiles()
        {
            for (_gained += _speedThousandths; ; X += _record.Dx, Y += _record.Dy)
            {
                var price = 1000 * _tiles.Cost((int)X + _record.Dx, (int)Y + _record.Dy, _movement);
                if (price == 0) _gained = 0;
                if (price == 0 || _gained < price) return;
                _gained -= price;
            }
        }

        private void TickFreely(FreeMotion motion)
        {
            var tile = motion.TilePx * 1000L;
            var cost = Math.Max(1, _tiles.Cost(FloorDivide(X, tile), FloorDivide(Y, tile), _movement));
            var distance = motion.Steps[(_record.IsRunning ? 2 : 0) + (_record.Dx != 0 && _record.Dy != 0 ? 1 : 0)];
            for (var left = Math.Max(1, distance * _speedThousandths / (1000 * cost)); left > 0; left -= LongestSlide)
            {
                X = Slide(motion, alongX: true, _record.Dx * Math.Min(left, LongestSlide));
                Y = Slide(motion, alongX: false, _record.Dy * Math.Min(left, LongestSlide));
            }
        }

        private long Slide(FreeMotion motion, bool alongX, long by)
        {
            var tile = motion.TilePx * 1000L;
            var (along, across) = alongX ? (X, Y) : (Y, X);
            var (before, after) = Halves(alongX ? motion.HitboxWidth : motion.HitboxHeight);
            var edge = along + (by > 0 ? after - 1 : -before);
            var line = FloorDivide(edge + by, tile);
            if (line == FloorDivide(edge, tile)) return along + by;

            var (beforeAcross, afterAcross) = Halves(alongX ? motion.HitboxHeight : motion.HitboxWidth);
            var last = FloorDivide(across + afterAcross - 1, tile);
            for (var at = FloorDivide(across - beforeAcross, tile); at <= last; at++)
            {
                var cost = alongX ? _tiles.Cost(line, at, _movement) : _tiles.Cost(at, line, _movement);
                if (cost == 0) return by > 0 ? line * tile - after : (line + 1) * tile + before;
            }
            return along + by;
        }

        private static (long Before, long After) Halves(int px) => (px / 2 * 1000, (px - px / 2) * 1000);
    }
}
