#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Threading;
using System.Threading.Tasks;

namespace Waystone
{
    /// <summary>
    /// Keeps all of a client's state on the game's thread, so that nothing needs a lock. The client's own async methods
    /// resume here, within Update. The game's code always runs in the game's own synchronization context.
    /// </summary>
    internal sealed class GameLoop : SynchronizationContext
    {
        private readonly ConcurrentQueue<(SendOrPostCallback Callback, object? State)> _posted = new();
        private readonly Queue<Action> _completions = new();
        private readonly List<Exception> _faults = new();
        private SynchronizationContext? _gameContext;
        private int? _threadId;
        private bool _isUpdating;

        /// <summary>In local time.</summary>
        public double UpdateStartedAt { get; private set; }

        public override void Post(SendOrPostCallback callback, object? state) => _posted.Enqueue((callback, state));
        public override SynchronizationContext CreateCopy() => this;

        /// <summary>The first thread that calls this is the game's.</summary>
        public void CheckThread()
        {
            if ((_threadId ??= Environment.CurrentManagedThreadId) == Environment.CurrentManagedThreadId) return;
            throw new InvalidOperationException(
                "cannot use a Waystone client from two threads: use the one that calls Update");
        }

        /// <summary>
        /// Runs what is due, then completes the game's tasks, and then throws what its listeners threw.
        /// </summary>
        public void Update()
        {
            CheckThread();
            if (_isUpdating) throw new InvalidOperationException("cannot call Update from within Update");
            (_isUpdating, UpdateStartedAt) = (true, ServerClock.LocalTime);
            try
            {
                using (Enter())
                {
                    for (var due = _posted.Count; due > 0 && _posted.TryDequeue(out var posted); due--)
                    {
                        posted.Callback(posted.State);
                    }
                }
            }
            finally
            {
                _isUpdating = false;
            }
            Deliver();
        }

        /// <summary>Does what ends Update, for a call that cannot count on another Update.</summary>
        public void Deliver()
        {
            if (_isUpdating) return;
            while (_completions.Count > 0) _completions.Dequeue()();
            if (_faults.Count == 0) return;
            var fault = _faults.Count == 1 ? _faults[0] : new AggregateException(_faults);
            _faults.Clear();
            ExceptionDispatchInfo.Capture(fault).Throw();
        }

        /// <summary>Starts one of the client's async methods. If it fails, Update throws.</summary>
        public void Start(Func<Task> work)
        {
            using (Enter()) Run();

            async void Run() => await work();
        }

        /// <summary>A listener that throws does not stop the batch.</summary>
        public void Raise<T>(Action<T>? listeners, T value)
        {
            if (listeners == null) return;
            try
            {
                using (Leave()) listeners(value);
            }
            catch (Exception fault)
            {
                _faults.Add(fault);
            }
        }

        /// <summary>
        /// Completes a task at the end of Update, so that whoever awaits it never sees half of a batch.
        /// </summary>
        public void Complete<T>(TaskCompletionSource<T> source, T value) =>
            _completions.Enqueue(() => source.TrySetResult(value));

        public void Fail<T>(TaskCompletionSource<T> source, Exception error) => _completions.Enqueue(() =>
        {
            source.TrySetException(error);
            _ = source.Task.Exception; // Marks it as observed, since a game need not await each key press.
        });

        /// <summary>Puts the game's context back while the game's code is called.</summary>
        public Scope Leave() => new(Current == this ? _gameContext : Current);

        private Scope Enter()
        {
            if (Current != this) _gameContext = Current;
            return new Scope(this);
        }

        public readonly struct Scope : IDisposable
        {
            private readonly SynchronizationContext? _earlier;

            public Scope(SynchronizationContext? context)
            {
                _earlier = Current;
                SetSynchronizationContext(context);
            }

            public void Dispose() => SetSynchronizationContext(_earlier);
        }
    }
}
