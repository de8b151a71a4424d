#nullable enable
using System;
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Waystone
{
    /// <summary>Logs in, receives by socket or by polls, applies each batch, and reconnects.</summary>
    internal sealed class Connection
    {
        public const int LongestPollSeconds = 25;

        // The outbox never uses 0. A server that does not know the type answers with an error, which is as good.
        private const string Ping = @"{""type"":""ping"",""sequence"":0}";
        private const string SnapshotRequest = @"{""type"":""world_resync_request"",""payload"":{}}";
        private static readonly TimeSpan OneSecond = TimeSpan.FromSeconds(1);

        private readonly GameLoop _loop;
        private readonly Api _api;
        private readonly ServerClock _clock;
        private readonly WorldView _view;
        private readonly ClientOptions _options;
        private readonly string[] _urls;
        private readonly WorldLoader _worlds;
        private readonly Backoff _backoff = new();
        private CancellationTokenSource? _polling;
        private string _cursor = "";
        private bool _wantsSnapshot;

        public Connection(GameLoop loop, Api api, ServerClock clock, WorldView view, string[] urls,
            ClientOptions options)
        {
            (_loop, _api, _clock, _view, _urls, _options) = (loop, api, clock, view, urls, options);
            _worlds = new WorldLoader(api);
            Sender = new Sender(loop, api, this);
        }

        public event Action? StatusChanged;
        public event Action<ServerMessage>? MessageApplied;

        public Sender Sender { get; }
        public ConnectionStatus Status { get; private set; }
        public WaystoneException? Error { get; private set; }
        public Transport? Transport { get; private set; }

        /// <summary>Null unless one is open.</summary>
        public FrameSocket? Socket { get; private set; }

        public bool CanSend =>
            !IsClosed && _cursor != "" && (Socket != null || (IsConnected && Transport == Waystone.Transport.Poll));

        private bool IsConnected => Status == ConnectionStatus.Connected;
        private bool IsClosed => _api.ClosedBy != null;

        public async Task RunAsync()
        {
            while (!IsClosed)
            {
                try
                {
                    if (_api.Token == null) await LogInAsync();
                    await ReceiveAsync();
                }
                catch (Exception error)
                {
                    await RecoverAsync(error as WaystoneException ??
                        new WaystoneException("bad_answer", error.Message, error));
                }
            }
        }

        public void Close(WaystoneException cause)
        {
            if (IsClosed) return;
            _api.Close(cause);
            Sender.FailAll(cause);
            SetStatus(ConnectionStatus.Closed, cause);
        }

        public void Resync()
        {
            if (_wantsSnapshot) return;
            _wantsSnapshot = true;
            Socket?.Send(SnapshotRequest);
            _polling?.Cancel();
        }

        private async Task LogInAsync()
        {
            Task<Login> loggingIn;
            using (_loop.Leave()) loggingIn = _options.Login?.Invoke() ?? Login.AsGuestAsync(_api.Url);
            var login = await loggingIn;
            (_api.Token, _api.OwnerUrl, _cursor) = (login.Token, login.Url, "");
        }

        private async Task RecoverAsync(WaystoneException error)
        {
            if (IsClosed) return;
            var isFirst = Status == ConnectionStatus.Connecting;
            var neverReached = isFirst && error.Code is "unreachable" or "bad_answer" &&
                _backoff.Failures > _urls.Length;
            if (error.Code == "token_expired" && (_options.Login != null || _options.Token == null)) _api.Token = null;
            else if (!error.IsTransient || neverReached)
            {
                Close(error);
                return;
            }
            if (error.Code == "bad_answer") _cursor = ""; // Half of a batch may have been applied.
            if (!isFirst) SetStatus(ConnectionStatus.Reconnecting, error);
            // The owner may be dead. Any server that lives knows who took over.
            if (error.Code != "rate_limited") _api.Url = _urls[_backoff.Failures % _urls.Length];
            await _backoff.WaitAsync(error);
        }

        private void SetStatus(ConnectionStatus status, WaystoneException? error)
        {
            if (status == ConnectionStatus.Connected) _backoff.Reset();
            if (status == Status) return;
            (Status, Error) = (status, error);
            _view.Animator.SetFrozen(!IsConnected);
            if (IsConnected) Sender.RepeatHeldInput();
            StatusChanged?.Invoke();
        }

        /// <summary>Returns when the connection is to be made afresh, and throws when it fails.</summary>
        private async Task ReceiveAsync()
        {
            // A poll tells where a socket should have gone, or that the server is there and only sockets are not.
            for (var tries = 0; !_options.PollOnly && tries < 2; tries++)
            {
                if (await ListenAsync()) return;
                await PollAsync(0);
            }
            for (var url = _api.Url; _api.Url == url;) await PollAsync(IsConnected ? _options.HeartbeatSeconds : 0);
        }

        private async Task PollAsync(int waitSeconds)
        {
            if (_api.ClosedBy != null) throw _api.ClosedBy;
            var frame = await (_wantsSnapshot && _cursor != "" ? PostForSnapshotAsync() : GetBatchAsync(waitSeconds));
            if (frame == null) return;
            Transport = Waystone.Transport.Poll;
            _clock.AddSample(frame.Batch!.ServerTime, frame.ReceivedAt);
            await ApplyAsync(frame.Batch);
        }

        private Task<Frame?> PostForSnapshotAsync() =>
            _api.SendAsync<Frame?>(new Request("/v1/messages" + _api.Query(), SnapshotRequest), bytes =>
            {
                var answer = new ServerMessage(Http.Json(bytes));
                var (cursor, time) = (answer.Payload["cursor"].AsString(), answer.Payload["server_time"].AsDouble());
                return new Frame { Batch = new Batch(cursor, time, new List<ServerMessage> { answer }) };
            });

        /// <summary>Returns null if Resync gave the poll up.</summary>
        private async Task<Frame?> GetBatchAsync(int waitSeconds)
        {
            // The first poll of a connection may have to wait for a tick, and any batch may be long in arriving.
            var query = _api.Query(("cursor", _cursor), ("wait", waitSeconds.ToString()));
            var request = new Request("/v1/messages" + query) { Seconds = LongestPollSeconds + Http.AnswerSeconds };
            if (_cursor != "")
            {
                request.FirstByteSeconds =
                    waitSeconds > 0 ? waitSeconds + _options.HeartbeatSeconds : Http.AnswerSeconds;
            }
            using var polling = _polling = CancellationTokenSource.CreateLinkedTokenSource(_api.Closing);
            try
            {
                return await _api.SendAsync(
                    request, bytes => new Frame { Batch = Batch.FromJson(Http.Json(bytes)) }, polling.Token);
            }
            catch (WaystoneException) when (polling.IsCancellationRequested)
            {
                return null;
            }
            finally
            {
                _polling = null;
            }
        }

        /// <summary>Returns false if no socket is to be had at this URL.</summary>
        private async Task<bool> ListenAsync()
        {
            if (_api.ClosedBy != null) throw _api.ClosedBy;
            if (_wantsSnapshot) _cursor = "";
            var url = _api.Url;
            var query =
                _api.Query(("token", _api.Token), ("cursor", _cursor), ("encoding", _options.Binary ? "binary" : null));
            using var socket = new FrameSocket();
            if (!await socket.OpenAsync($"{url}/v1/socket{query}", _api.Closing)) return false;
            try
            {
                (Socket, Transport) = (socket, Waystone.Transport.Socket);
                if (_cursor != "") Sender.RepeatHeldInput();
                if (_cursor != "" && _wantsSnapshot) socket.Send(SnapshotRequest);
                Sender.Flush();
                await ReadFramesAsync(socket, url);
                return true;
            }
            catch (WaystoneException error) when (error.Status == 421)
            {
                return false;
            }
            finally
            {
                Socket = null;
                Sender.TakeBackFromSocket(socket.RefusedMessage);
            }
        }

        /// <summary>ClientWebSocket does not show the server's pings, so the client sends its own.</summary>
        private async Task ReadFramesAsync(FrameSocket socket, string url)
        {
            // Silence is counted in waits, not by the clock, so a game that was paused does not blame the server.
            var silentSeconds = 0;
            double? deadline = null;
            // An open socket proves nothing behind a proxy. Only an answer shows that it has resumed in a quiet world.
            if (!IsConnected && _cursor != "") SendPing();
            while (_api.Url == url && !IsClosed)
            {
                if (await socket.NextAsync(OneSecond) is { } frame)
                {
                    (silentSeconds, deadline) = (0, null);
                    // Otherwise, listeners that are slower than the server would never let Update return.
                    if (frame.ReceivedAt > _loop.UpdateStartedAt) await Task.Yield();
                    await ApplyAsync(frame);
                }
                else if (++silentSeconds >= deadline)
                {
                    throw new WaystoneException("unreachable", $"could not reach {url}: no answer in time");
                }
                else if (deadline == null && silentSeconds >= _options.HeartbeatSeconds) SendPing();
            }

            void SendPing()
            {
                deadline = silentSeconds + (IsConnected ? _options.HeartbeatSeconds : Http.AnswerSeconds);
                socket.Send(Ping);
            }
        }

        private Task ApplyAsync(Frame frame)
        {
            if (frame.Batch is { } batch)
            {
                _clock.AddSample(batch.ServerTime, frame.ReceivedAt);
                batch.Messages.RemoveAll(message => message.ReplyTo == 0);
                if (batch.Messages.Count > 0 || _cursor != "") return ApplyAsync(batch);
            }
            else if (!IsClosed && _view.StreamSet.Decode(frame.Packet!, _clock.At(frame.ReceivedAt)) is { } state)
            {
                _view.Apply(state);
                MessageApplied?.Invoke(state);
            }
            return Task.CompletedTask;
        }

        private async Task ApplyAsync(Batch batch)
        {
            // Whatever can fail comes first, so that a batch is applied whole or not at all.
            var worlds = batch.Messages.Exists(WorldLoader.MayNeedFetch)
                ? await _worlds.FetchForAsync(batch, _view.World)
                : null;
            _cursor = batch.Cursor;
            foreach (var message in batch.Messages)
            {
                if (IsClosed) return;
                if (message.Type == "world_snapshot") ApplySnapshot(message.Payload, worlds![message]);
                else if (message.Type == "world_changed") FollowWorld(message.Payload["url"].AsStringOrNull());
                else if (!message.IsAnswer) _view.Apply(message);
                var isOursToHandle = message.IsAnswer && !Sender.TakeSocketAnswer(message);
                if (isOursToHandle && message.Type == "error" && _wantsSnapshot)
                {
                    _loop.Start(RepeatSnapshotRequestAsync);
                }
                MessageApplied?.Invoke(message);
            }
            _view.EndBatch();
            if (IsClosed) return;
            if (_view.HasGap) Resync();
            if (_view.World != null) SetStatus(ConnectionStatus.Connected, null);
            Sender.Flush();
        }

        private void ApplySnapshot(JsonValue snapshot, World world)
        {
            _wantsSnapshot = false;
            Sender.ContinueAfter(snapshot["last_sequence"].AsLong());
            if (world != _view.World) Sender.RepeatHeldInput();
            _view.ApplySnapshot(snapshot, world);
        }

        /// <summary>The URL is null while no server has the world.</summary>
        private void FollowWorld(string? url)
        {
            if (url == null || url == (_api.OwnerUrl ?? _api.Url)) return;
            _api.MoveTo(url);
            _cursor = "";
        }

        private async Task RepeatSnapshotRequestAsync()
        {
            await Task.Delay(OneSecond);
            if (_wantsSnapshot) Socket?.Send(SnapshotRequest);
        }
    }
}
