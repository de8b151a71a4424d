#nullable enable
using System;

namespace Waystone
{
    /// <summary>Where one record puts its body at the record's tick and at each later one.</summary>
    internal sealed class Trajectory
    {
        /// <summary>A free mover's record is renewed each second, unless its world is paused.</summary>
        private const double RecordLifeMs = 2500;

        private readonly string _movement;
        private MotionRule _rule;
        private long _ruleAge;
        private long _tilesVersion = -1;
        private (Point From, double Ticks)? _slowStep;

        public Trajectory(MovementRecord record, long tick, World world, Body body) =>
            (Record, Tick, World, Speed, _movement) = (record, tick, world, body.Speed, body.Movement);

        public MovementRecord Record { get; }
        public long Tick { get; }
        public World World { get; }
        public double Speed { get; }

        /// <summary>
        /// In a tile world, a body that needs several ticks for a step has a still record after each.
        /// </summary>
        public void ContinueFrom(Trajectory earlier)
        {
            if (World.IsFreeMotion || !Record.IsStill) return;
            var ticks = World.StepCost((int)Record.X, (int)Record.Y, _movement) / Speed;
            var from = earlier.At(Tick - 1);
            if (ticks > 1 && (Point.CentreOf(Record.X, Record.Y) - from).Length < 2) _slowStep = (from, ticks);
        }

        public Point At(long tick)
        {
            var age = Math.Max(0, tick - Tick);
            if (World.FreeMotion is { } motion)
            {
                RunRule(Math.Min(age, (long)Math.Ceiling(RecordLifeMs / World.TickMs)));
                return new Point(_rule.X / (motion.TilePx * 1000.0), _rule.Y / (motion.TilePx * 1000.0));
            }
            var start = Point.CentreOf(Record.X, Record.Y);
            if (_slowStep is { } step) return start + (step.From - start) * Math.Max(0, 1 - (age + 1) / step.Ticks);
            // This needs no map, and a record comes wherever it would be wrong.
            if (Speed == 1 && !World.HasOwnTerrains) return start + new Point(Record.Dx, Record.Dy) * age;
            RunRule(age);
            return Point.CentreOf(_rule.X, _rule.Y);
        }

        /// <summary>
        /// Keeps only the newest position, so that drawing allocates nothing. Going back starts again.
        /// </summary>
        private void RunRule(long age)
        {
            if (age < _ruleAge || _tilesVersion != World.TilesVersion)
            {
                _rule = new MotionRule(Record, World.FreeMotion, World, _movement, Speed);
                (_ruleAge, _tilesVersion) = (0, World.TilesVersion);
            }
            for (; _ruleAge < age && !Record.IsStill; _ruleAge++) _rule.Tick();
        }
    }
}
