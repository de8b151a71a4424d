#nullable enable
using System.Collections;
using System.Collections.Generic;

namespace Waystone
{
    /// <summary>Things by their id. Unlike with IReadOnlyDictionary, a foreach over them allocates nothing.</summary>
    public sealed class ById<T> : IReadOnlyCollection<T> where T : class
    {
        internal ById() { }

        public int Count => Items.Count;

        internal Dictionary<string, T> Items { get; } = new();

        /// <summary>Null if there is none.</summary>
        public T? this[string id] => Items.TryGetValue(id, out var item) ? item : null;

        public Dictionary<string, T>.ValueCollection.Enumerator GetEnumerator() => Items.Values.GetEnumerator();
        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}
