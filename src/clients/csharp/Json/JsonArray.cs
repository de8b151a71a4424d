#nullable enable
using System.Collections;
using System.Collections.Generic;

namespace Waystone
{
    /// <summary>Builds an array: <c>new JsonArray { 1, "two", false }</c>.</summary>
    public sealed class JsonArray : JsonValue, IEnumerable<JsonValue>
    {
        private readonly List<JsonValue> _items = new();

        public JsonArray() : base(JsonKind.Array) { }

        public override IReadOnlyList<JsonValue> Items => _items;

        public void Add(JsonValue? item) => _items.Add(item ?? Null);
        public IEnumerator<JsonValue> GetEnumerator() => _items.GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}
