#nullable enable

namespace Waystone
{
    /// <summary>What a character walks up to before it acts. A Body and a Prop convert to one by themselves.</summary>
    public sealed class ActionTarget
    {
        private ActionTarget(JsonValue json) => Json = json;

        internal JsonValue Json { get; }

        public static implicit operator ActionTarget(Body body) => body.IsNpc ? Npc(body.Id) : Character(body.Id);
        public static implicit operator ActionTarget(Prop prop) => Prop(prop.Id);

        public static ActionTarget Character(string id) => new(new JsonObject { ["character_id"] = id });
        public static ActionTarget Npc(string id) => new(new JsonObject { ["npc_id"] = id });
        public static ActionTarget Prop(string id) => new(new JsonObject { ["prop_id"] = id });
        public static ActionTarget MapObject(string name) => new(new JsonObject { ["object"] = name });
        public static ActionTarget Tile(int x, int y) =>
            new(new JsonObject { ["world_tile_x"] = x, ["world_tile_y"] = y });
    }
}
