#nullable enable

namespace Waystone
{
    /// <summary>A character or an NPC. It remains the same object for as long as it is in view.</summary>
    public sealed class Body
    {
        internal Body(string id, bool isNpc) => (Id, IsNpc) = (id, isNpc);

        public string Id { get; }
        public bool IsNpc { get; }
        public string DisplayName { get; private set; } = "";
        public string? MapId { get; internal set; }

        /// <summary>With movement records this is the tile of the last record, so draw it where PoseOf says.</summary>
        public int WorldTileX { get; internal set; }
        public int WorldTileY { get; internal set; }
        public Facing Facing { get; internal set; }
        public JsonValue Metadata { get; private set; } = JsonValue.Null;
        public string Movement { get; private set; } = World.Walk;
        public double Speed { get; private set; } = 1;

        /// <summary>Only ever true of your own character.</summary>
        public bool IsHidden { get; private set; }

        /// <summary>Null for a character.</summary>
        public string? DefinitionId { get; private set; }

        /// <summary>Null for a character.</summary>
        public string? CurrentState { get; private set; }

        internal long? RecordId { get; set; }
        internal DeadReckoning? Reckoning { get; set; }
        internal StepGlide? Glide { get; set; }

        internal void Describe(JsonValue fields)
        {
            DisplayName = fields["display_name"].AsString();
            Metadata = fields["metadata"].IsNull ? new JsonObject() : fields["metadata"];
            Movement = fields["movement"].AsString(World.Walk);
            Speed = fields["speed"].AsDouble(1);
            IsHidden = fields["hidden"].AsBool();
            DefinitionId = fields["definition_id"].AsStringOrNull();
            CurrentState = fields["current_state"].AsStringOrNull();
            Face(fields["facing"]);
        }

        internal void Face(JsonValue name) => Facing = name.AsString() switch
        {
            "west" => Facing.West,
            "east" => Facing.East,
            "north" => Facing.North,
            _ => Facing.South,
        };
    }
}
