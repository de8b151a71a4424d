#nullable enable
using System;
using System.Collections.Generic;

namespace Waystone
{
    /// <summary>Follows one body's records, and blends each into the next.</summary>
    internal sealed class DeadReckoning
    {
        private const double BlendSeconds = 0.08;
        private const double SnapPx = 24;
        private const int TileWorldPx = 16; // A tile world has no pixels, so SnapPx is taken against this.
        private const double StaleMs = 500;
        private const int KeptTrajectories = 64;

        // Oldest first. The tick being drawn may still lie on an earlier one.
        private readonly List<Trajectory> _trajectories = new();
        // Each fades by itself, so a later record prolongs none.
        private readonly List<(Point Offset, double Time)> _corrections = new();
        private (long Tick, Trajectory? Next, long TilesVersion, Point From, Point To) _span;

        public void Add(Trajectory trajectory, double drawnTick, double time, bool snap)
        {
            if (!snap && _trajectories.Count > 0 && Blend(trajectory, drawnTick, time)) return;
            _trajectories.Clear();
            _trajectories.Add(trajectory);
            _corrections.Clear();
        }

        public BodyPose Pose(double tick, double time)
        {
            var whole = (long)Math.Floor(tick);
            var (current, next) = (TrajectoryAt(whole), TrajectoryAt(whole + 1));
            if (_span.Tick != whole || _span.Next != next || _span.TilesVersion != current.World.TilesVersion)
            {
                _span = (whole, next, current.World.TilesVersion, current.At(whole), next.At(whole + 1));
            }
            var way = _span.To - _span.From;
            var at = _span.From + way * (tick - whole);
            foreach (var (offset, since) in _corrections)
            {
                at += offset * Math.Clamp(1 - (time - since) / BlendSeconds, 0, 1);
            }
            return new BodyPose(at, current.Record.Facing, way.X != 0 || way.Y != 0);
        }

        /// <summary>Returns false if the body must jump instead.</summary>
        private bool Blend(Trajectory trajectory, double drawnTick, double time)
        {
            var (last, world) = (_trajectories[_trajectories.Count - 1], trajectory.World);
            trajectory.ContinueFrom(last);
            // Blending runs both trajectories up to now, which would further slow a client that is behind.
            if ((drawnTick - trajectory.Tick) * world.TickMs > StaleMs || trajectory.Tick < _trajectories[0].Tick)
            {
                return false;
            }
            var snapDistance = SnapPx * Math.Max(1, trajectory.Speed) / (world.FreeMotion?.TilePx ?? TileWorldPx);
            if ((last.At(trajectory.Tick) - trajectory.At(trajectory.Tick)).Length > snapDistance) return false;

            var shown = Pose(drawnTick, double.PositiveInfinity).At;
            _trajectories.Add(trajectory);
            while (_trajectories.Count > 1 &&
                (_trajectories[1].Tick <= drawnTick || _trajectories.Count > KeptTrajectories))
            {
                _trajectories.RemoveAt(0);
            }
            var offset = shown - Pose(drawnTick, double.PositiveInfinity).At;
            while (_corrections.Count > 0 && _corrections[0].Time <= time - BlendSeconds) _corrections.RemoveAt(0);
            _corrections.Add((offset, time));
            return offset.Length <= snapDistance;
        }

        private Trajectory TrajectoryAt(long tick)
        {
            var index = _trajectories.Count - 1;
            while (index > 0 && _trajectories[index].Tick > tick) index--;
            return _trajectories[index];
        }
    }
}
