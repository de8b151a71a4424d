#nullable enable
using System;
using System.IO;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Waystone
{
    internal sealed class Request
    {
        /// <summary>A body makes it a POST.</summary>
        public Request(string path, string? body = null) => (Path, Body) = (path, body);

        public string Path { get; }
        public string? Body { get; }
        public double Seconds { get; set; } = Http.AnswerSeconds;

        /// <summary>How long to wait for the answer to begin, if that is less than Seconds.</summary>
        public double? FirstByteSeconds { get; set; }
    }

    /// <summary>
    /// Single HTTP requests. They are sent and read on the thread pool, and fail as a WaystoneException.
    /// </summary>
    internal static class Http
    {
        public const double AnswerSeconds = 10;

        private static readonly HttpClient Client = new() { Timeout = Timeout.InfiniteTimeSpan };

        public static JsonValue Json(byte[] body) => JsonValue.Parse(Encoding.UTF8.GetString(body));

        public static string CheckUrl(string url) =>
            Uri.TryCreate(url, UriKind.Absolute, out var parsed) && parsed.Scheme is "http" or "https"
                ? url.Trim().TrimEnd('/')
                : throw new ArgumentException(
                    $"url must start with http:// or https:// and name a host, got \"{url}\"");

        public static Task<T> SendAsync<T>(string url, string? secret, Request request, Func<byte[], T> read,
            CancellationToken cancel = default) => Task.Run(async () =>
        {
            using var deadline = CancellationTokenSource.CreateLinkedTokenSource(cancel);
            byte[] body;
            try
            {
                body = await ExchangeAsync(url, secret, request, deadline);
            }
            catch (Exception error) when (error is not WaystoneException)
            {
                var cause = deadline.IsCancellationRequested ? "no answer in time" : error.GetBaseException().Message;
                throw new WaystoneException("unreachable", $"could not reach {url}: {cause}", error);
            }
            try
            {
                return read(body);
            }
            catch (FormatException error)
            {
                throw new WaystoneException("bad_answer", $"could not read the answer of {url}: {error.Message}",
                    error);
            }
        });

        private static async Task<byte[]> ExchangeAsync(string url, string? secret, Request request,
            CancellationTokenSource deadline)
        {
            using var message =
                new HttpRequestMessage(request.Body == null ? HttpMethod.Get : HttpMethod.Post, url + request.Path);
            if (secret != null) message.Headers.Authorization = Bearer(secret);
            if (request.Body != null)
            {
                message.Content = new StringContent(request.Body, Encoding.UTF8, "application/json");
            }
            deadline.CancelAfter(TimeSpan.FromSeconds(request.FirstByteSeconds ?? request.Seconds));
            using var response =
                await Client.SendAsync(message, HttpCompletionOption.ResponseHeadersRead, deadline.Token);
            deadline.CancelAfter(TimeSpan.FromSeconds(request.Seconds));
            using var body = new MemoryStream();
            // .NET Standard's way to read a body takes no token.
            using (deadline.Token.Register(response.Dispose)) await response.Content.CopyToAsync(body);
            return response.IsSuccessStatusCode ? body.ToArray() : throw ErrorFrom(response, body.ToArray());
        }

        /// <summary>
        /// Forgives the line ending of a secret that was read from a file, and never repeats a bad one.
        /// </summary>
        private static AuthenticationHeaderValue Bearer(string secret)
        {
            foreach (var character in secret.Trim())
            {
                if (character is > ' ' and <= '~') continue;
                throw new WaystoneException("unauthorized", "cannot send a token or key that is not printable ASCII");
            }
            return new AuthenticationHeaderValue("Bearer", secret.Trim());
        }

        private static WaystoneException ErrorFrom(HttpResponseMessage response, byte[] body)
        {
            var status = (int)response.StatusCode;
            var error = ServersError(body) ?? (status == 413
                ? new WaystoneException("too_large", "a proxy refused the request as too large")
                : new WaystoneException("bad_answer", $"something other than Waystone answered {status}"));
            error.Status = status;
            if (error.RetryAfterSeconds == 0)
            {
                error.RetryAfterSeconds = response.Headers.RetryAfter?.Delta?.TotalSeconds ?? 0;
            }
            return error;
        }

        private static WaystoneException? ServersError(byte[] body)
        {
            try
            {
                var error = Json(body)["error"];
                return error["code"].Kind == JsonKind.String ? WaystoneException.FromJson(error) : null;
            }
            catch (FormatException)
            {
                return null;
            }
        }
    }
}
