#nullable enable
using System.Collections.Generic;

namespace Waystone
{
    /// <summary>Builds an object: <c>new JsonObject { ["item"] = "pear", ["count"] = 2 }</c>.</summary>
    public sealed class JsonObject : JsonValue
    {
        private readonly Dictionary<string, JsonValue> _fields = new();

        public JsonObject() : base(JsonKind.Object) { }

        public override IReadOnlyDictionary<string, JsonValue> Fields => _fields;

        public new JsonValue this[string name]
        {
            get => base[name];
            set => _fields[name] = value ?? Null;
        }

        /// <summary>Sets a field, unless the value is null.</summary>
        internal JsonObject With(string name, JsonValue? value)
        {
            if (value is { IsNull: false }) _fields[name] = value;
            return this;
        }
    }
}
