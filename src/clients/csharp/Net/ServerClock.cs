#nullable enable
using System;
using System.Diagnostics;

namespace Waystone
{
    /// <summary>
    /// Estimates the server's time. The least delayed batch tells it best, so the highest recent offset is kept.
    /// </summary>
    internal sealed class ServerClock
    {
        private const double WindowSeconds = 15;

        private double _offset = double.NegativeInfinity;
        private double _earlierOffset = double.NegativeInfinity;
        private double _windowStart = double.NegativeInfinity;

        /// <summary>Monotonic, in seconds. Any thread may read it.</summary>
        public static double LocalTime => Stopwatch.GetTimestamp() / (double)Stopwatch.Frequency;

        public double Now() => At(LocalTime);

        public double At(double localTime) => double.IsInfinity(_windowStart)
            ? DateTimeOffset.UtcNow.ToUnixTimeMilliseconds() / 1000.0
            : localTime + Math.Max(_offset, _earlierOffset);

        public void AddSample(double serverTime, double receivedAt)
        {
            if (receivedAt - _windowStart > WindowSeconds)
            {
                (_earlierOffset, _offset, _windowStart) = (_offset, double.NegativeInfinity, receivedAt);
            }
            _offset = Math.Max(_offset, serverTime - receivedAt);
        }
    }
}
