#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Waystone
{
    public enum JsonKind { Null, Boolean, Number, String, Array, Object }

    /// <summary>
    /// Any JSON value. Reading never throws: a missing part is <see cref="Null"/>, and a value of another kind gives
    /// the fallback. Strings, numbers and booleans convert to it by themselves.
    /// </summary>
    public class JsonValue
    {
        public static readonly JsonValue Null = new(JsonKind.Null);
        private static readonly JsonValue True = new(JsonKind.Boolean);
        private static readonly JsonValue False = new(JsonKind.Boolean);
        private static readonly Dictionary<string, JsonValue> NoFields = new();

        private protected JsonValue(JsonKind kind) => Kind = kind;

        public JsonKind Kind { get; }
        public bool IsNull => Kind == JsonKind.Null;
        public virtual IReadOnlyList<JsonValue> Items => Array.Empty<JsonValue>();
        public virtual IReadOnlyDictionary<string, JsonValue> Fields => NoFields;

        public JsonValue this[string name] => Fields.TryGetValue(name, out var value) ? value : Null;
        public JsonValue this[int index] => index >= 0 && index < Items.Count ? Items[index] : Null;

        public static implicit operator JsonValue(bool value) => value ? True : False;
        public static implicit operator JsonValue(long value) => new Integer(value);
        public static implicit operator JsonValue(double value) => new Real(value);
        public static implicit operator JsonValue(string? value) => value == null ? Null : new Text(value);

        /// <exception cref="FormatException">The text is not JSON.</exception>
        public static JsonValue Parse(string text) => JsonParser.Parse(text);

        public bool AsBool(bool fallback = false) => Kind == JsonKind.Boolean ? this == True : fallback;
        public string AsString(string fallback = "") => AsStringOrNull() ?? fallback;
        public string? AsStringOrNull() => (this as Text)?.Value;
        public int AsInt(int fallback = 0) => (int)Math.Clamp(AsLong(fallback), int.MinValue, int.MaxValue);

        /// <summary>A whole number of up to 64 bits is exact, and a fraction is cut off.</summary>
        public long AsLong(long fallback = 0) => this switch
        {
            Integer number => number.Value,
            Real number when Math.Abs(number.Value) < long.MaxValue => (long)number.Value,
            _ => fallback,
        };

        public double AsDouble(double fallback = 0) => this switch
        {
            Integer number => number.Value,
            Real number => number.Value,
            _ => fallback,
        };

        /// <summary>Compares contents. The order of fields does not matter, and 3 equals 3.0.</summary>
        public bool DeepEquals(JsonValue other) => Kind == other.Kind && Kind switch
        {
            JsonKind.Number => AsDouble() == other.AsDouble() && AsLong() == other.AsLong(),
            JsonKind.String => AsString() == other.AsString(),
            JsonKind.Array => Items.Count == other.Items.Count &&
                Items.Zip(other.Items, (ours, theirs) => ours.DeepEquals(theirs)).All(same => same),
            JsonKind.Object => Fields.Count == other.Fields.Count &&
                Fields.All(ours => other.Fields.TryGetValue(ours.Key, out var theirs) && ours.Value.DeepEquals(theirs)),
            _ => this == other,
        };

        /// <summary>The value as compact JSON.</summary>
        public override string ToString() => JsonWriter.Write(this);

        internal sealed class Integer : JsonValue
        {
            public readonly long Value;
            public Integer(long value) : base(JsonKind.Number) => Value = value;
        }

        private sealed class Real : JsonValue
        {
            public readonly double Value;
            public Real(double value) : base(JsonKind.Number) => Value = value;
        }

        private sealed class Text : JsonValue
        {
            public readonly string Value;
            public Text(string value) : base(JsonKind.String) => Value = value;
        }
    }
}
