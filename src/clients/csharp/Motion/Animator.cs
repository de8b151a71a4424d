#nullable enable
using System;

namespace Waystone
{
    /// <summary>Turns the steps and records of bodies into poses, on the clock of the world's ticks.</summary>
    internal sealed class Animator
    {
        private readonly Func<double> _serverTime;
        private readonly double? _delayMs;
        private long _tick;
        private double _tickTime;
        private double? _frozenTick;
        private World? _world;

        public Animator(Func<double> serverTime, double? delayMs) => (_serverTime, _delayMs) = (serverTime, delayMs);

        private double TickSeconds => (_world?.TickMs ?? 1000) / 1000;

        public void SetClock(World world, long tick, double tickTime) =>
            (_world, _tick, _tickTime) = (world, tick, tickTime);

        /// <summary>While frozen, nobody is extrapolated.</summary>
        public void SetFrozen(bool frozen) => _frozenTick = frozen ? DrawnTick(_serverTime()) : null;

        public BodyPose PoseOf(Body body, double time)
        {
            if (body.Reckoning?.Pose(DrawnTick(time), time) is { } pose)
            {
                return new BodyPose(pose.At, pose.Facing, pose.IsMoving && _frozenTick == null);
            }
            var gliding = body.Glide?.At(time);
            var at = gliding ?? Point.CentreOf(body.WorldTileX, body.WorldTileY);
            return new BodyPose(at, body.Facing, gliding != null);
        }

        public void AddRecord(World world, Body body, MovementRecord record, long tick)
        {
            var time = _serverTime();
            body.Reckoning ??= new DeadReckoning();
            body.Reckoning.Add(new Trajectory(record, tick, world, body), DrawnTick(time), time, _frozenTick != null);
        }

        /// <summary>Puts a body on a tile, and lets it glide there if that is a step away.</summary>
        public void Place(World world, Body body, int x, int y, bool snap)
        {
            var (from, to) = (Point.CentreOf(body.WorldTileX, body.WorldTileY), Point.CentreOf(x, y));
            var distance = Math.Abs(to.X - from.X) + Math.Abs(to.Y - from.Y);
            var stepsPerTick = Math.Ceiling(body.Speed);
            (body.WorldTileX, body.WorldTileY) = (x, y);
            if (snap || distance > stepsPerTick) body.Glide?.Clear();
            else if (distance > 0)
            {
                var tilesPerTick = body.Speed / world.StepCost(x, y, body.Movement);
                var length =
                    (body.Glide ??= new StepGlide()).AddStep(from, to, _serverTime(), tilesPerTick, TickSeconds);
                // Steps that were held up and come in a bunch are too many to animate.
                if (length > 1.5 * stepsPerTick + 1) body.Glide.Clear();
            }
        }

        /// <summary>
        /// A whole tick late, unless set: a turn or a stop within a tick is heard of only at its end.
        /// </summary>
        private double DrawnTick(double time)
        {
            var delay = _world is { IsFreeMotion: true } && _delayMs is { } ms ? ms / 1000 : TickSeconds;
            return _frozenTick ?? _tick + (time - delay - _tickTime) / TickSeconds;
        }
    }
}
