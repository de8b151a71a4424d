#nullable enable
using System;

namespace Waystone
{
    /// <summary>A failure of the server or the network, or a refusal by the game.</summary>
    public sealed class WaystoneException : Exception
    {
        public WaystoneException(string code, string message, Exception? cause = null) : base(message, cause) =>
            Code = code;

        /// <summary>
        /// The server's, the game's, or unreachable, bad_answer, closed, outbox_full or result_missed.
        /// </summary>
        public string Code { get; }

        /// <summary>The HTTP status, or 0 if there was none.</summary>
        public int Status { get; internal set; }

        public double RetryAfterSeconds { get; internal set; }

        /// <summary>It is an action's result: the game's handler refused, or failed.</summary>
        public bool IsRefusal { get; internal set; }

        /// <summary>Whether trying again may help.</summary>
        public bool IsTransient =>
            !IsRefusal && Code is "unreachable" or "bad_answer" or "unavailable" or "rate_limited" or "wrong_server";

        /// <summary>The right server, for wrong_server.</summary>
        internal string? Url { get; private set; }

        internal static WaystoneException FromJson(JsonValue error) =>
            new(error["code"].AsString(), error["message"].AsString())
            {
                RetryAfterSeconds = error["retry_after_ms"].AsDouble() / 1000,
                Url = error["url"].AsStringOrNull(),
            };

        internal static WaystoneException ConnectionLost() => new("unreachable", "the connection was lost");
    }
}
