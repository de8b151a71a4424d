#nullable enable
using System.Globalization;
using System.Text;

namespace Waystone
{
    /// <summary>Writes compact JSON, the same in every culture.</summary>
    internal static class JsonWriter
    {
        public static string Write(JsonValue value) => Append(new StringBuilder(), value).ToString();

        private static StringBuilder Append(StringBuilder text, JsonValue value) => value.Kind switch
        {
            JsonKind.Boolean => text.Append(value.AsBool() ? "true" : "false"),
            JsonKind.Number when value is JsonValue.Integer =>
                text.Append(value.AsLong().ToString(CultureInfo.InvariantCulture)),
            JsonKind.Number => text.Append(value.AsDouble().ToString("R", CultureInfo.InvariantCulture)),
            JsonKind.String => AppendString(text, value.AsString()),
            JsonKind.Array => AppendArray(text, value),
            JsonKind.Object => AppendObject(text, value),
            _ => text.Append("null"),
        };

        private static StringBuilder AppendArray(StringBuilder text, JsonValue array)
        {
            text.Append('[');
            for (var i = 0; i < array.Items.Count; i++) Append(text.Append(i > 0 ? "," : ""), array[i]);
            return text.Append(']');
        }

        private static StringBuilder AppendObject(StringBuilder text, JsonValue value)
        {
            var separator = "";
            text.Append('{');
            foreach (var (name, field) in value.Fields)
            {
                Append(AppendString(text.Append(separator), name).Append(':'), field);
                separator = ",";
            }
            return text.Append('}');
        }

        private static StringBuilder AppendString(StringBuilder text, string value)
        {
            text.Append('"');
            foreach (var character in value)
            {
                if (character is '"' or '\\') text.Append('\\').Append(character);
                else if (character == '\n') text.Append("\\n");
                else if (character < ' ') text.Append("\\u").Append(((int)character).ToString("x4"));
                else text.Append(character);
            }
            return text.Append('"');
        }
    }
}
