#nullable enable
using System.Linq;
using System.Text;

namespace Waystone
{
    /// <summary>
    /// What no server can read. It is never sent: on a socket, the server could not say which message it was.
    /// </summary>
    internal static class MessageLimits
    {
        private const int MaxBytes = 16384;
        private const int MaxDepth = 64;

        /// <summary>The error that the server would answer with, if any.</summary>
        public static WaystoneException? Check(JsonValue message)
        {
            var failure = $"cannot send {message["type"].AsString()}";
            if (FindUnreadable(message, 0) is { } found)
            {
                return new WaystoneException("invalid_json", $"{failure}: it holds {found}") { Status = 400 };
            }
            var bytes = Encoding.UTF8.GetByteCount(message.ToString());
            if (bytes <= MaxBytes) return null;
            return new WaystoneException("too_large", $"{failure}: it has {bytes} bytes, over the limit of {MaxBytes}")
            {
                Status = 413,
            };
        }

        private static string? FindUnreadable(JsonValue value, int depth) => value.Kind switch
        {
            JsonKind.String => FindUnreadable(value.AsString()),
            JsonKind.Number when !double.IsFinite(value.AsDouble()) => "a number that is not finite",
            JsonKind.Array or JsonKind.Object when depth == MaxDepth => $"more than {MaxDepth} levels of nesting",
            JsonKind.Array or JsonKind.Object => value.Items.Concat(value.Fields.Values)
                .Select(part => FindUnreadable(part, depth + 1))
                .Concat(value.Fields.Keys.Select(name => FindUnreadable(name)))
                .FirstOrDefault(found => found != null),
            _ => null,
        };

        private static string? FindUnreadable(string text)
        {
            for (var i = 0; i < text.Length; i++)
            {
                if (text[i] == '\0') return "a NUL character";
                if (char.IsSurrogatePair(text, i)) i++;
                else if (char.IsSurrogate(text[i])) return "half of a surrogate pair";
            }
            return null;
        }
    }
}
