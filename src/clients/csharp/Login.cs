#nullable enable
using System;
using System.Threading.Tasks;

namespace Waystone
{
    /// <summary>A token, and the ways to get one. These tasks complete by themselves, without Update.</summary>
    public sealed class Login
    {
        /// <summary>For a token that your own backend passed on.</summary>
        public Login(string token, string? url = null) =>
            (Token, Url) = (token?.Trim() ?? throw new ArgumentNullException(nameof(token)), url);

        public string Token { get; }

        /// <summary>The server that runs the character's world, if that is known.</summary>
        public string? Url { get; }

        /// <summary>Creates a guest.</summary>
        public static Task<Login> AsGuestAsync(string url, string? displayName = null, string? world = null) =>
            PostAsync(url, null, new JsonObject().With("display_name", displayName).With("world", world));

        /// <summary>Signs in with another service's JWT. The name is used only if the character is new.</summary>
        public static Task<Login> WithJwtAsync(string url, string jwt, string? displayName = null) =>
            PostAsync(url, jwt ?? throw new ArgumentNullException(nameof(jwt)),
                new JsonObject().With("display_name", displayName));

        /// <summary>
        /// For tools on a trusted machine. Never put the key in a game. The fields are those of POST /v1/login.
        /// </summary>
        public static Task<Login> WithAdminKeyAsync(string url, string adminKey, JsonObject fields) =>
            PostAsync(url, adminKey ?? throw new ArgumentNullException(nameof(adminKey)), fields);

        private static Task<Login> PostAsync(string url, string? secret, JsonObject fields) =>
            Http.SendAsync(Http.CheckUrl(url), secret, new Request("/v1/login", fields.ToString()), bytes =>
            {
                var answer = Http.Json(bytes);
                var token = answer["token"].AsStringOrNull() ?? throw new FormatException("a login has no token");
                return new Login(token, answer["url"].AsStringOrNull());
            });
    }
}
