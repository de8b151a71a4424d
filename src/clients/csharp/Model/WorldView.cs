#nullable enable
using System;
using System.Collections.Generic;

namespace Waystone
{
    /// <summary>The part of the world that the server shows this client. It changes only within Update.</summary>
    public sealed partial class WorldView
    {
        private readonly GameLoop _loop;
        private readonly Dictionary<string, JsonValue> _privateState = new();
        private readonly HashSet<string> _lockedGates = new();
        private readonly Dictionary<string, JsonValue> _access = new();

        internal WorldView(GameLoop loop, Func<double> serverTime, double? delayMs)
        {
            _loop = loop;
            Animator = new Animator(serverTime, delayMs);
            StreamSet = new StreamSet(stream => loop.Raise(StreamChanged, stream), serverTime);
        }

        /// <summary>The character is in another world, or its world was imported again.</summary>
        public event Action<World>? WorldChanged;
        public event Action<WorldView>? SnapshotApplied;
        public event Action<Body>? BodyEntered;
        public event Action<Body>? BodyChanged;
        public event Action<Body>? BodyLeft;
        public event Action<WalkStep>? Stepped;

        /// <summary>The prop has come into view, or changed.</summary>
        public event Action<Prop>? PropChanged;

        /// <summary>The prop is gone, or out of view.</summary>
        public event Action<Prop>? PropRemoved;

        /// <summary>Also raised for the changed tiles of a map that comes into view.</summary>
        public event Action<IReadOnlyList<TileChange>>? TilesChanged;

        /// <summary>Gives the key, whose value in <see cref="PrivateState"/> is new or gone.</summary>
        public event Action<string>? PrivateStateChanged;

        /// <summary>Gives the name of the door or area.</summary>
        public event Action<string>? GateChanged;
        public event Action<StreamState>? StreamChanged;
        public event Action<ChatLine>? ChatReceived;
        public event Action<JsonValue>? GameMessageReceived;

        /// <summary>Null until the client has connected.</summary>
        public World? World { get; private set; }
        public string CharacterId { get; private set; } = "";
        public Body? Me => Characters[CharacterId];
        public ById<Body> Characters { get; } = new();
        public ById<Body> Npcs { get; } = new();
        public ById<Prop> Props { get; } = new();

        /// <summary>The watched maps.</summary>
        public ById<MapExtent> Maps { get; } = new();
        public ById<StreamState> Streams => StreamSet.ByName;

        /// <summary>What the game tells only this character.</summary>
        public IReadOnlyDictionary<string, JsonValue> PrivateState => _privateState;

        internal Animator Animator { get; }
        internal StreamSet StreamSet { get; }

        /// <summary>Whether a door or an area is closed to this character.</summary>
        public bool IsClosed(string gate) =>
            _access.TryGetValue(gate, out var allowed) && !allowed.IsNull
                ? !allowed.AsBool()
                : _lockedGates.Contains(gate);
    }
}
