#nullable enable
using System;
using System.Threading.Tasks;

namespace Waystone
{
    /// <summary>
    /// Waits longer after each failure, with jitter, so that a restarted server's clients do not return at once.
    /// </summary>
    internal sealed class Backoff
    {
        private const double LongestSeconds = 5;
        private const double LongestRetryAfterSeconds = 3600;

        // Mono would seed it from the clock, alike for clients that are made together.
        private readonly Random _random = new(Guid.NewGuid().GetHashCode());

        public int Failures { get; private set; }

        public void Reset() => Failures = 0;

        public Task WaitAsync(WaystoneException error)
        {
            var seconds = Math.Min(LongestSeconds, 0.1 * Math.Pow(2, Failures++)) * (0.5 + _random.NextDouble() / 2);
            return Task.Delay(
                TimeSpan.FromSeconds(seconds + Math.Clamp(error.RetryAfterSeconds, 0, LongestRetryAfterSeconds)));
        }
    }
}
