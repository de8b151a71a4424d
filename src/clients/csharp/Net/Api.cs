#nullable enable
using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

namespace Waystone
{
    /// <summary>A client's way to the server: which one it uses, with which token, and until when.</summary>
    internal sealed class Api
    {
        private const int MostRedirects = 3;

        private readonly GameLoop _loop;
        private readonly CancellationTokenSource _closing = new();
        private readonly bool _wantsRecords;

        public Api(GameLoop loop, string url, ClientOptions options) =>
            (_loop, Url, Token, _wantsRecords) = (loop, url, options.Token?.Trim(), options.Records);

        public string Url { get; set; }

        /// <summary>What the world's owner calls itself. A proxy may have given us another name for it.</summary>
        public string? OwnerUrl { get; set; }
        public string? Token { get; set; }
        public WaystoneException? ClosedBy { get; private set; }
        public CancellationToken Closing => _closing.Token;

        public void Close(WaystoneException cause)
        {
            ClosedBy = cause;
            _closing.Cancel();
        }

        public void MoveTo(string ownerUrl) => Url = (OwnerUrl = ownerUrl).TrimEnd('/');

        /// <summary>A query with the client's detail, and those of the fields that are not empty.</summary>
        public string Query(params (string Name, string? Value)[] fields) => "?" + string.Join("&", fields
            .Append((Name: "detail", Value: _wantsRecords ? "records" : null))
            .Where(field => !string.IsNullOrEmpty(field.Value))
            .Select(field => $"{field.Name}={Uri.EscapeDataString(field.Value!)}"));

        /// <summary>Sends a request with the token, and follows 421.</summary>
        public async Task<T> SendAsync<T>(Request request, Func<byte[], T> read, CancellationToken? cancel = null)
        {
            for (var redirects = 0; ; redirects++)
            {
                try
                {
                    return await Http.SendAsync(Url, Token, request, read, cancel ?? Closing);
                }
                catch (WaystoneException error)
                    when (error is { Status: 421, Url: { } url } && redirects < MostRedirects)
                {
                    MoveTo(url);
                }
            }
        }

        /// <summary>Runs work for the game. Its task completes within Update, or when the client closes.</summary>
        public Task<T> ForGame<T>(Func<Task<T>> work)
        {
            _loop.CheckThread();
            if (ClosedBy != null) return Task.FromException<T>(ClosedBy);
            var outcome = new TaskCompletionSource<T>();
            _loop.Start(async () =>
            {
                using var whenClosed = Closing.Register(() => _loop.Fail(outcome, ClosedBy!));
                try
                {
                    _loop.Complete(outcome, await work());
                }
                catch (WaystoneException error)
                {
                    _loop.Fail(outcome, error);
                }
            });
            return outcome.Task;
        }
    }
}
