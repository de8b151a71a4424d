#nullable enable
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace Waystone
{
    /// <summary>A client copies these when it is made.</summary>
    public sealed class ClientOptions
    {
        /// <summary>A token to start with.</summary>
        public string? Token { get; set; }

        /// <summary>
        /// Called when there is no token, and when one has expired. With neither this nor a token, it is a guest.
        /// </summary>
        public Func<Task<Login>>? Login { get; set; }

        /// <summary>More servers of the same database, which are tried in turn.</summary>
        public IReadOnlyList<string> OtherUrls { get; set; } = Array.Empty<string>();

        /// <summary>Never opens a WebSocket. Otherwise the client polls only if it cannot open one.</summary>
        public bool PollOnly { get; set; }

        /// <summary>False keeps a socket to JSON.</summary>
        public bool Binary { get; set; } = true;

        /// <summary>In a tile world, the movement of others arrives as records.</summary>
        public bool Records { get; set; }

        /// <summary>
        /// A silent server is tested after this long, and given up after twice as long. From 1 to 25.
        /// </summary>
        public int HeartbeatSeconds { get; set; } = 4;

        /// <summary>
        /// How far behind the server free motion is drawn, from 0 to 10,000. It is one tick unless set.
        /// </summary>
        public double? DelayMs { get; set; }

        internal ClientOptions CheckedCopy()
        {
            if (HeartbeatSeconds is < 1 or > Connection.LongestPollSeconds)
            {
                throw new ArgumentException(
                    $"HeartbeatSeconds must be from 1 to {Connection.LongestPollSeconds}, got {HeartbeatSeconds}");
            }
            if (DelayMs is not (null or >= 0 and <= 10000))
            {
                throw new ArgumentException($"DelayMs must be from 0 to 10000, got {DelayMs}");
            }
            return (ClientOptions)MemberwiseClone();
        }
    }
}
