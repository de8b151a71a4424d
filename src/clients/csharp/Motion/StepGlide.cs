#nullable enable
using System;
using System.Collections.Generic;

namespace Waystone
{
    /// <summary>
    /// Where to draw a body that is heard of step by step: on its way along the tiles that it really entered.
    /// </summary>
    internal sealed class StepGlide
    {
        /// <summary>
        /// A little longer than the steps take, so that a walk does not stutter when its next step is late.
        /// </summary>
        private const double Slack = 1.05;

        // Each with the length of the way from it to the end.
        private readonly List<(Point At, double Left)> _way = new();
        private double _startedAt;
        private double _seconds = 1;

        /// <summary>Null once it has arrived.</summary>
        public Point? At(double time)
        {
            var left = LengthLeft(time);
            if (left <= 0) return null;
            var index = FirstAhead(left);
            var (from, to) = (_way[index - 1], _way[index]);
            return to.At + (from.At - to.At) * ((left - to.Left) / (from.Left - to.Left));
        }

        /// <summary>Returns how many tiles are now left to glide.</summary>
        public double AddStep(Point from, Point to, double time, double tilesPerTick, double tickSeconds)
        {
            var start = At(time) ?? from;
            _way.RemoveRange(0, FirstAhead(LengthLeft(time)));
            _way.Insert(0, (start, 0));
            _way.Add((to, 0));
            for (var i = _way.Count - 2; i >= 0; i--)
            {
                _way[i] = (_way[i].At, _way[i + 1].Left + (_way[i].At - _way[i + 1].At).Length);
            }
            // At a speed such as 1.5 the ticks bring unequal numbers of steps, which a little more lag evens out.
            var isEven = tilesPerTick % 1 == 0 || 1 / tilesPerTick % 1 == 0;
            var ticks = Math.Min(_way[0].Left / tilesPerTick, Math.Max(1, 1 / tilesPerTick) + (isEven ? 0 : 0.5));
            (_startedAt, _seconds) = (time, ticks * Math.Min(1, tickSeconds * Slack));
            return _way[0].Left;
        }

        public void Clear() => _way.Clear();

        private double LengthLeft(double time) =>
            _way.Count == 0 ? 0 : _way[0].Left * Math.Min(1, 1 - (time - _startedAt) / _seconds);

        private int FirstAhead(double left)
        {
            var index = 0;
            while (index < _way.Count && _way[index].Left >= left) index++;
            return index;
        }
    }
}
