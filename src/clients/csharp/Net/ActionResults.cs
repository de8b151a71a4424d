#nullable enable
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Waystone
{
    /// <summary>
    /// Matches results to those who wait for them. A result may come before its action's answer, or twice.
    /// </summary>
    internal sealed class ActionResults
    {
        private const int Remembered = 4096;

        /// <summary>The server repeats a result for 60 seconds, so one that takes much longer was missed.</summary>
        private const double ResultSeconds = 90;

        private readonly GameLoop _loop;
        private readonly Dictionary<long, ActionResult> _received = new();
        private readonly Queue<long> _oldestFirst = new();
        private readonly List<(long Sequence, double Deadline, TaskCompletionSource<JsonValue> Outcome)> _waiting =
            new();

        public ActionResults(GameLoop loop) => _loop = loop;

        /// <summary>Returns whether the result is new.</summary>
        public bool Add(ActionResult result)
        {
            if (result.Sequence is not { } sequence) return true;
            if (!_received.TryAdd(sequence, result)) return false;
            _oldestFirst.Enqueue(sequence);
            if (_oldestFirst.Count > Remembered) _received.Remove(_oldestFirst.Dequeue());
            foreach (var waiter in _waiting.Where(waiter => waiter.Sequence == sequence))
            {
                Settle(waiter.Outcome, result);
            }
            _waiting.RemoveAll(waiter => waiter.Sequence == sequence);
            return true;
        }

        public void WaitFor(long sequence, TaskCompletionSource<JsonValue> outcome)
        {
            if (_received.TryGetValue(sequence, out var result)) Settle(outcome, result);
            else _waiting.Add((sequence, ServerClock.LocalTime + ResultSeconds, outcome));
        }

        public void Expire(double localTime)
        {
            for (; _waiting.Count > 0 && _waiting[0].Deadline < localTime; _waiting.RemoveAt(0))
            {
                var cause = $"the action was committed, but its result did not arrive within {ResultSeconds} seconds";
                _loop.Fail(_waiting[0].Outcome, new WaystoneException("result_missed", cause));
            }
        }

        public void FailAll(WaystoneException error)
        {
            foreach (var waiter in _waiting) _loop.Fail(waiter.Outcome, error);
            _waiting.Clear();
        }

        private void Settle(TaskCompletionSource<JsonValue> outcome, ActionResult result)
        {
            if (result.Error != null) _loop.Fail(outcome, result.Error);
            else _loop.Complete(outcome, result.Value);
        }
    }
}
