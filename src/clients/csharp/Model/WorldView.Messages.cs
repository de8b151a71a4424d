#nullable enable
using System.Collections.Generic;
using System.Linq;

namespace Waystone
{
    // Applies the server's messages to the view.
    public sealed partial class WorldView
    {
        private readonly Dictionary<string, long> _revisions = new();
        private readonly Dictionary<int, string> _mapIds = new();
        private readonly Dictionary<long, Body> _recordOwners = new();
        // Removed by this batch, unless it brings them back. A body is marked by a null MapId instead.
        private readonly HashSet<Prop> _departedProps = new();
        private bool _someoneLeft;

        /// <summary>A message was missed, and only a snapshot brings the view up to date again.</summary>
        internal bool HasGap { get; private set; }

        private IEnumerable<Body> Bodies => Characters.Concat(Npcs);

        internal void ApplySnapshot(JsonValue snapshot, World world)
        {
            var isNewWorld = world != World;
            if (isNewWorld) EnterWorld(world);
            CharacterId = snapshot["character_id"].AsString();
            HasGap = false;
            Animator.SetClock(world, snapshot["tick"].AsLong(), snapshot["tick_time"].AsDouble());
            _lockedGates.Clear();
            _lockedGates.UnionWith(snapshot["locked_gates"].Items.Select(name => name.AsString()));
            _access.Clear();
            foreach (var (name, allowed) in snapshot["access"].Fields) _access[name] = allowed;
            StreamSet.List(snapshot["streams"], statesFollow: true);

            foreach (var map in Maps.ToList()) LeaveMap(world, map.Id);
            _mapIds.Clear();
            foreach (var map in snapshot["maps"].Items) EnterMap(world, map);
            RemoveDeparted();

            var state = snapshot["private_state"];
            foreach (var key in _privateState.Keys.Union(state.Fields.Keys).ToList())
            {
                if (!_privateState.TryGetValue(key, out var held) || !held.DeepEquals(state[key]))
                {
                    SetPrivateState(key, state[key]);
                }
            }
            if (isNewWorld) _loop.Raise(WorldChanged, world);
            _loop.Raise(SnapshotApplied, this);
        }

        /// <summary>Applies a message that is neither an answer nor a snapshot. Call EndBatch after the last.</summary>
        internal void Apply(ServerMessage message)
        {
            if (World is not { } world) return;
            var payload = message.Payload;
            if (message.Type == "map_entered")
            {
                EnterMap(world, payload);
                return;
            }
            var mapId = payload["map_id"].AsStringOrNull() ??
                _mapIds.GetValueOrDefault(payload["map_index"].AsInt(-1), "");
            var isMyStep = message.Type == "movement_applied" && payload["character_id"].AsString() == CharacterId;
            if (!AcceptRevision(mapId, payload) && !isMyStep && !payload["hidden"].AsBool()) return;
            switch (message.Type)
            {
                case "character_entered" or "character_updated" or "npc_state_update":
                    AddOrUpdateBody(world, payload, mapId);
                    break;
                case "character_left":
                    MarkDeparted(Characters[payload["character_id"].AsString()], mapId);
                    break;
                case "npc_left":
                    MarkDeparted(Npcs[payload["npc_id"].AsString()], mapId);
                    break;
                case "map_left":
                    LeaveMap(world, mapId);
                    break;
                case "movement_applied":
                    ApplyStep(world, payload, mapId);
                    if (isMyStep) _loop.Raise(Stepped, new WalkStep(payload));
                    break;
                case "movement_records":
                    ApplyRecords(world, message, mapId);
                    break;
                case "tiles_changed":
                    ChangeTiles(world, mapId, payload["tiles"]);
                    break;
                case "prop_updated":
                    AddOrUpdateProp(payload, mapId);
                    break;
                case "prop_removed":
                    if (Props[payload["prop_id"].AsString()] is { } prop && prop.MapId == mapId)
                    {
                        _departedProps.Add(prop);
                    }
                    break;
                case "private_state":
                    SetPrivateState(payload["key"].AsString(), payload["value"]);
                    break;
                case "gate_locked":
                    if (payload["locked"].AsBool()) _lockedGates.Add(payload["name"].AsString());
                    else _lockedGates.Remove(payload["name"].AsString());
                    _loop.Raise(GateChanged, payload["name"].AsString());
                    break;
                case "gate_access":
                    _access[payload["name"].AsString()] = payload["allowed"];
                    _loop.Raise(GateChanged, payload["name"].AsString());
                    break;
                case "streams_changed":
                    StreamSet.List(payload["streams"], statesFollow: false);
                    break;
                case "stream_state":
                    StreamSet.Apply(payload);
                    break;
                case "chat":
                    _loop.Raise(ChatReceived, new ChatLine(payload));
                    break;
                case "game_message":
                    _loop.Raise(GameMessageReceived, payload["data"]);
                    break;
            }
        }

        /// <summary>
        /// Drops what the batch took away and did not bring back: a crossing is a leaving and an entering.
        /// </summary>
        internal void EndBatch()
        {
            RemoveDeparted();
            StreamSet.ClearUnconfirmed();
        }

        private bool AcceptRevision(string mapId, JsonValue payload)
        {
            if (payload["map_revision"].IsNull) return true;
            var revision = payload["map_revision"].AsLong();
            if (!_revisions.TryGetValue(mapId, out var held) || revision <= held) return false;
            HasGap |= payload["since_revision"].AsLong(revision - 1) > held;
            _revisions[mapId] = revision;
            return true;
        }

        private void EnterWorld(World world)
        {
            if (world.Name != World?.Name)
            {
                foreach (var body in Bodies.ToList()) Remove(body);
                _departedProps.UnionWith(Props);
                RemoveDeparted();
                StreamSet.List(JsonValue.Null, statesFollow: false);
            }
            foreach (var body in Bodies) body.Reckoning = null;
            World = world;
        }

        private void EnterMap(World world, JsonValue fields)
        {
            var map = new MapExtent(fields);
            if (Maps[map.Id] != null) LeaveMap(world, map.Id);
            if (_someoneLeft)
            {
                foreach (var body in Bodies) MarkDeparted(body, map.Id);
            }
            Maps.Items[map.Id] = map;
            _revisions[map.Id] = fields["map_revision"].AsLong();
            _mapIds[fields["map_index"].AsInt()] = map.Id;
            if (world.IsFreeMotion) world.Catalog.LoadMapAsync(map);
            ChangeTiles(world, map.Id, fields["tiles"]);
            foreach (var prop in fields["props"].Items) AddOrUpdateProp(prop, map.Id);
            foreach (var body in fields["characters"].Items.Concat(fields["npcs"].Items))
            {
                AddOrUpdateBody(world, body, map.Id);
            }
        }

        private void LeaveMap(World world, string mapId)
        {
            Maps.Items.Remove(mapId);
            _revisions.Remove(mapId);
            world.ForgetChangedTiles(mapId);
            _departedProps.UnionWith(Props.Where(prop => prop.MapId == mapId));
            // Its bodies stay for now: in a binary batch, a record that follows may bring one to a watched map.
            _someoneLeft = true;
        }

        private void MarkDeparted(Body? body, string mapId)
        {
            if (body == null || body.MapId != mapId) return;
            body.MapId = null;
            _someoneLeft = true;
        }

        private void RemoveDeparted()
        {
            foreach (var prop in _departedProps)
            {
                Props.Items.Remove(prop.Id);
                _loop.Raise(PropRemoved, prop);
            }
            _departedProps.Clear();
            if (!_someoneLeft) return;
            _someoneLeft = false;
            foreach (var body in Bodies.ToList())
            {
                if (body != Me && (body.MapId == null || Maps[body.MapId] == null)) Remove(body);
            }
        }

        private void Remove(Body body)
        {
            (body.IsNpc ? Npcs : Characters).Items.Remove(body.Id);
            ReleaseRecordId(body);
            _loop.Raise(BodyLeft, body);
        }

        private void ReleaseRecordId(Body body)
        {
            if (body.RecordId is { } id && _recordOwners.GetValueOrDefault(id) == body) _recordOwners.Remove(id);
            body.RecordId = null;
        }

        private void AddOrUpdateBody(World world, JsonValue fields, string mapId)
        {
            var isNpc = !fields["npc_id"].IsNull;
            var (bodies, id) =
                isNpc ? (Npcs, fields["npc_id"].AsString()) : (Characters, fields["character_id"].AsString());
            var known = bodies[id];
            var body = bodies.Items[id] = known ?? new Body(id, isNpc);
            body.Describe(fields);
            body.MapId = mapId;
            Animator.Place(world, body, fields["world_tile_x"].AsInt(), fields["world_tile_y"].AsInt(),
                snap: known == null);
            if (!fields["record"].IsNull && (body != Me || world.IsFreeMotion))
            {
                ReleaseRecordId(body);
                body.RecordId = fields["record_id"].AsLong();
                _recordOwners[body.RecordId.Value] = body;
                Animator.AddRecord(world, body, MovementRecord.FromJson(fields["record"]),
                    fields["record_tick"].AsLong());
            }
            _loop.Raise(known == null ? BodyEntered : BodyChanged, body);
        }

        private void ApplyStep(World world, JsonValue step, string mapId)
        {
            if (Characters[step["character_id"].AsString()] is not { } body) return;
            body.MapId = mapId;
            body.Face(step["facing"]);
            Animator.Place(world, body, step["world_tile_x"].AsInt(), step["world_tile_y"].AsInt(),
                step["teleported"].AsBool());
            _loop.Raise(BodyChanged, body);
        }

        private void ApplyRecords(World world, ServerMessage message, string mapId)
        {
            var (tick, tickTime) = (message.Payload["tick"].AsLong(), message.Payload["tick_time"]);
            if (!tickTime.IsNull) Animator.SetClock(world, tick, tickTime.AsDouble());
            var tilePx = world.FreeMotion?.TilePx ?? 1;
            foreach (var record in message.Records)
            {
                if (!_recordOwners.TryGetValue(record.Id, out var body)) continue;
                // A binary batch tells of a crossing by this alone.
                if (body.MapId != null) body.MapId = mapId;
                body.WorldTileX = MotionRule.FloorDivide(record.X, tilePx);
                body.WorldTileY = MotionRule.FloorDivide(record.Y, tilePx);
                body.Facing = record.Facing;
                Animator.AddRecord(world, body, record, tick);
                _loop.Raise(BodyChanged, body);
            }
        }

        private void ChangeTiles(World world, string mapId, JsonValue tiles)
        {
            if (Maps[mapId] is not { } map || tiles.Items.Count == 0) return;
            var changes = tiles.Items
                .Select(tile =>
                    new TileChange(map.OriginX + tile[0].AsInt(), map.OriginY + tile[1].AsInt(), tile[2].AsString()))
                .ToArray();
            world.ChangeTiles(map, changes);
            _loop.Raise(TilesChanged, changes);
        }

        private void AddOrUpdateProp(JsonValue fields, string mapId)
        {
            var id = fields["prop_id"].AsString();
            var prop = Props.Items[id] = Props[id] ?? new Prop(id);
            prop.Describe(fields, mapId);
            _departedProps.Remove(prop);
            _loop.Raise(PropChanged, prop);
        }

        private void SetPrivateState(string key, JsonValue value)
        {
            if (value.IsNull) _privateState.Remove(key);
            else _privateState[key] = value;
            _loop.Raise(PrivateStateChanged, key);
        }
    }
}
