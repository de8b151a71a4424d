#nullable enable
using System;
using System.Linq;
using System.Threading.Tasks;

namespace Waystone
{
    public enum ConnectionStatus { Connecting, Connected, Reconnecting, Closed }

    public enum Transport { Socket, Poll }

    /// <summary>
    /// One player's connection to Waystone. Use it from one thread, and call <see cref="Update"/> there in every frame:
    /// the view changes, events are raised and tasks complete only within that call. So never block on its tasks.
    /// </summary>
    public sealed class WaystoneClient : IDisposable
    {
        private readonly GameLoop _loop = new();
        private readonly ServerClock _clock = new();
        private readonly Api _api;
        private readonly Connection _connection;
        private readonly ActionResults _results;
        private TaskCompletionSource<bool>? _connected;

        public WaystoneClient(string url, ClientOptions? options = null)
        {
            options = (options ?? new ClientOptions()).CheckedCopy();
            var urls = options.OtherUrls.Prepend(url).Select(Http.CheckUrl).ToArray();
            View = new WorldView(_loop, _clock.Now, options.DelayMs);
            _api = new Api(_loop, urls[0], options);
            _results = new ActionResults(_loop);
            _connection = new Connection(_loop, _api, _clock, View, urls, options);
            _connection.StatusChanged += OnStatusChanged;
            _connection.MessageApplied += OnMessageApplied;
        }

        /// <summary><see cref="Error"/> holds the cause of Reconnecting and Closed.</summary>
        public event Action<ConnectionStatus>? StatusChanged;

        /// <summary>Each result, once. A new client also gets those of its token's last 60 seconds.</summary>
        public event Action<ActionResult>? ResultReceived;

        /// <summary>Everything that the server sends in batches and packets, after it was applied.</summary>
        public event Action<ServerMessage>? MessageReceived;

        public WorldView View { get; }
        public ConnectionStatus Status => _connection.Status;
        public WaystoneException? Error => _connection.Error;
        public Transport? Transport => _connection.Transport;

        /// <summary>The server in use.</summary>
        public string Url => _api.Url;

        /// <summary>Keep it to continue as the same guest later.</summary>
        public string? Token => _api.Token;

        /// <summary>In Unix seconds. It trails the server's clock by the least delay of the network.</summary>
        public double ServerTime => _clock.Now();

        /// <summary>Completes once the view is filled. From then on, the client reconnects by itself.</summary>
        public Task ConnectAsync()
        {
            _loop.CheckThread();
            if (_api.ClosedBy != null) return Task.FromException(_api.ClosedBy);
            if (_connected != null) return _connected.Task;
            _connected = new TaskCompletionSource<bool>();
            _loop.Start(_connection.RunAsync);
            return _connected.Task;
        }

        /// <summary>
        /// Applies what has arrived, and never waits. If a listener throws, so does this, after all is applied.
        /// </summary>
        public void Update()
        {
            _loop.Update();
            _results.Expire(ServerClock.LocalTime);
        }

        /// <summary>Where to draw a body now. It allocates nothing.</summary>
        public BodyPose PoseOf(Body body) => PoseOf(body, ServerTime);

        /// <summary>The same, with one <see cref="ServerTime"/> for all the bodies of a frame.</summary>
        public BodyPose PoseOf(Body body, double serverTime) => View.Animator.PoseOf(body, serverTime);

        public Task<ServerMessage> WalkToAsync(int worldTileX, int worldTileY, bool nearest = false)
        {
            var intent = new JsonObject { ["target_tile_x"] = worldTileX, ["target_tile_y"] = worldTileY };
            return SendAsync("movement_intent", intent.With("nearest", nearest).With("world", View.World?.Name));
        }

        /// <summary>Holds a direction until the next one. Each of dx and dy is -1, 0 or 1.</summary>
        public Task<ServerMessage> SteerAsync(int dx, int dy, bool run = false) =>
            SendAsync("movement_input", new JsonObject { ["dx"] = dx, ["dy"] = dy, ["run"] = run });

        public Task<ServerMessage> StopAsync() => SendAsync("stop");
        public Task<ServerMessage> FollowAsync(Body body) => SendAsync("follow", ((ActionTarget)body).Json);
        public Task<ServerMessage> SayAsync(string text) => SendAsync("chat", new JsonObject { ["text"] = text });

        /// <summary>
        /// Gives what the action's handler returned, whose effects are in the view by then, or JSON's null if it has
        /// no handler.
        /// </summary>
        public Task<JsonValue> ActAsync(string name, JsonValue? data = null, ActionTarget? target = null)
        {
            var action = new JsonObject { ["name"] = name }.With("data", data).With("target", target?.Json);
            return Send<JsonValue>("action", action, (answer, outcome) =>
            {
                if (answer.Payload["result_follows"].AsBool() && answer.ReplyTo is { } sequence)
                {
                    _results.WaitFor(sequence, outcome);
                }
                else _loop.Complete(outcome, JsonValue.Null);
            });
        }

        /// <summary>
        /// Sends a message until it is answered. The answer is duplicate if an earlier try had got through.
        /// </summary>
        public Task<ServerMessage> SendAsync(string type, JsonValue? payload = null)
        {
            if (type is "sync" or "world_resync_request")
            {
                throw new ArgumentException($"cannot send {type}: call Resync");
            }
            return Send<ServerMessage>(type, payload ?? new JsonObject(), (answer, outcome) =>
                _loop.Complete(outcome, answer));
        }

        /// <summary>Asks for a snapshot.</summary>
        public void Resync()
        {
            _loop.CheckThread();
            _connection.Resync();
        }

        /// <summary>Fetches a route, such as /v1/character, with the client's token.</summary>
        public Task<JsonValue> GetAsync(string path)
        {
            if (!path.StartsWith('/')) throw new ArgumentException($"path must start with /, got \"{path}\"");
            return _api.ForGame(() => _api.SendAsync(new Request(path), Http.Json));
        }

        /// <summary>
        /// Disconnects at once, and fails all that is unanswered. The task needs no Update, and completes when a held
        /// direction has been released.
        /// </summary>
        public Task CloseAsync()
        {
            _loop.CheckThread();
            if (_api.ClosedBy != null) return Task.CompletedTask;
            var released = _connection.Sender.ReleaseHeldInputAsync();
            _connection.Close(new WaystoneException("closed", "the client is closed"));
            _loop.Deliver();
            return released;
        }

        /// <summary>Closes, and ends the token and the character's presence. The task needs no Update.</summary>
        public Task LogoutAsync()
        {
            var closed = CloseAsync();
            return Token == null ? closed : Http.SendAsync(Url, Token, new Request("/v1/logout", "{}"), bytes => bytes);
        }

        public void Dispose() => CloseAsync();

        private Task<T> Send<T>(string type, JsonValue payload, Action<ServerMessage, TaskCompletionSource<T>> answered)
        {
            _loop.CheckThread();
            var outcome = new TaskCompletionSource<T>();
            _connection.Sender.Send(type, payload, (answer, error) =>
            {
                if (answer != null) answered(answer, outcome);
                else _loop.Fail(outcome, error!);
            });
            if (_api.ClosedBy != null) _loop.Deliver();
            return outcome.Task;
        }

        private void OnStatusChanged()
        {
            if (Status == ConnectionStatus.Closed) _results.FailAll(Error!);
            if (_connected != null && Status == ConnectionStatus.Connected) _loop.Complete(_connected, true);
            if (_connected != null && Status == ConnectionStatus.Closed) _loop.Fail(_connected, Error!);
            _loop.Raise(StatusChanged, Status);
        }

        private void OnMessageApplied(ServerMessage message)
        {
            if (message.Type == "action_result")
            {
                var result = new ActionResult(message.Payload);
                if (_results.Add(result)) _loop.Raise(ResultReceived, result);
            }
            _loop.Raise(MessageReceived, message);
        }
    }
}
