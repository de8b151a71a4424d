#nullable enable
using System;
using System.Threading.Tasks;

namespace Waystone
{
    /// <summary>Sends the outbox's messages by socket or by POST, until each is answered.</summary>
    internal sealed class Sender
    {
        private const double TargetedActionSeconds = 600;
        private static readonly TimeSpan TargetedActionHeadStart = TimeSpan.FromSeconds(0.5);

        private readonly GameLoop _loop;
        private readonly Api _api;
        private readonly Connection _connection;
        private readonly Outbox _outbox = new();
        private readonly Backoff _backoff = new();
        private JsonValue? _heldInput;
        private int _pauses;
        private bool _isBackingOff;

        public Sender(GameLoop loop, Api api, Connection connection) =>
            (_loop, _api, _connection) = (loop, api, connection);

        public void Send(string type, JsonValue payload, Settled? settled)
        {
            var pending = new PendingMessage(type, payload) { Settled = settled };
            if ((_api.ClosedBy ?? _outbox.Add(pending)) is { } refusal)
            {
                settled?.Invoke(null, refusal);
                return;
            }
            if (pending.IsMovement || pending.WalksToTarget)
            {
                var heldBefore = _heldInput;
                var holds = type == "movement_input" && (payload["dx"].AsInt() != 0 || payload["dy"].AsInt() != 0);
                _heldInput = holds ? pending.Payload : null;
                pending.Settled += (_, error) =>
                {
                    if (error != null && _heldInput == pending.Payload)
                    {
                        _heldInput = heldBefore?.DeepEquals(_heldInput) == true ? null : heldBefore;
                    }
                };
            }
            Flush();
        }

        public void ContinueAfter(long sequence) => _outbox.LastSequence = Math.Max(_outbox.LastSequence, sequence);

        /// <summary>The server forgets a held direction with the socket that sent it.</summary>
        public void RepeatHeldInput()
        {
            if (_heldInput == null || _outbox.Unanswered.Exists(pending => pending.IsMovement)) return;
            Send("movement_input", _heldInput, null);
        }

        /// <summary>
        /// Over polls the server cannot tell that the client has gone, so it would keep the character walking.
        /// </summary>
        public Task ReleaseHeldInputAsync()
        {
            var isSteering = _heldInput != null ||
                _outbox.Unanswered.Exists(pending => pending.Type == "movement_input");
            if (!isSteering || _connection.Transport != Transport.Poll) return Task.CompletedTask;
            // Its number makes a duplicate of any direction that is still on its way.
            var release = new PendingMessage("movement_input", new JsonObject { ["dx"] = 0, ["dy"] = 0 });
            var request = new Request("/v1/messages", _outbox.Take(release, Transport.Poll));
            // If it fails, the character stops when it is no longer present.
            return Http.SendAsync(_api.Url, _api.Token, request, Http.Json)
                .ContinueWith(sent => sent.Exception, TaskScheduler.Default);
        }

        public void FailAll(WaystoneException error) => _outbox.FailAll(error);

        public void Flush()
        {
            while (_pauses == 0 && _connection.CanSend && _outbox.Next is { } pending)
            {
                if (_connection.Socket is { } socket && !pending.NeedsHttp)
                {
                    socket.Send(_outbox.Take(pending, Transport.Socket));
                }
                else PauseFor(() => PostAsync(pending));
            }
        }

        /// <summary>Returns false if the answer is to none of the outbox's messages.</summary>
        public bool TakeSocketAnswer(ServerMessage answer)
        {
            var error = answer.Type == "error" ? WaystoneException.FromJson(answer.Payload) : null;
            var pending = _outbox.Unanswered.Find(one =>
                (one.InFlightOn != null || one.NeedsHttp) && one.Sequence != null && one.Sequence == answer.ReplyTo);
            if (pending != null && error != null) Fail(pending, error);
            else if (pending != null) Answer(pending, answer);
            else if (error is { IsTransient: false } && answer.ReplyTo == null) TakeBackFromSocket(needsHttp: true);
            else return false;
            return true;
        }

        /// <summary>
        /// Queues again what the socket has not answered. If it refused one of them, they go over HTTP, where each gets
        /// an answer that is surely its own.
        /// </summary>
        public void TakeBackFromSocket(bool needsHttp)
        {
            foreach (var pending in _outbox.Unanswered.FindAll(one => one.InFlightOn == Transport.Socket))
            {
                pending.NeedsHttp = needsHttp;
                _outbox.Fail(pending, WaystoneException.ConnectionLost());
            }
        }

        /// <summary>Ends when the next message may follow.</summary>
        private Task PostAsync(PendingMessage pending)
        {
            var request = new Request("/v1/messages" + _api.Query(), _outbox.Take(pending, Transport.Poll));
            if (!pending.WalksToTarget) return SettleAsync(pending, request);
            // Such an action is answered only after its walk, which the player must be able to cancel.
            request.Seconds = TargetedActionSeconds;
            return Task.WhenAny(SettleAsync(pending, request), Task.Delay(TargetedActionHeadStart));
        }

        private async Task SettleAsync(PendingMessage pending, Request request)
        {
            try
            {
                Answer(pending, await _api.SendAsync(request, bytes => new ServerMessage(Http.Json(bytes))));
            }
            catch (WaystoneException error)
            {
                Fail(pending, error);
            }
        }

        private void Answer(PendingMessage pending, ServerMessage answer)
        {
            _outbox.Answer(pending, answer);
            _backoff.Reset();
            Flush();
        }

        private void Fail(PendingMessage pending, WaystoneException error)
        {
            if (!_outbox.Fail(pending, error)) Flush();
            else if (!_isBackingOff) PauseFor(() => BackOffAsync(error));
        }

        /// <summary>Messages that fail together count as one failure.</summary>
        private async Task BackOffAsync(WaystoneException error)
        {
            _isBackingOff = true;
            await _backoff.WaitAsync(error);
            _isBackingOff = false;
        }

        private void PauseFor(Func<Task> work) => _loop.Start(async () =>
        {
            _pauses++;
            await work();
            _pauses--;
            Flush();
        });
    }
}
