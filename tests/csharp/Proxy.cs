#nullable enable
using System;
using System.Collections.Concurrent;
using System.Net;
using System.Net.Sockets;
using System.Text;
using System.Threading.Tasks;

namespace Waystone.Tests
{
    /// <summary>Stands between a client and a test's server, to lose and to alter what passes.</summary>
    internal sealed class Proxy : IDisposable
    {
        /// <summary>
        /// Gets what the server sends, one character per byte. An empty text loses it, and null cuts the connection.
        /// </summary>
        public volatile Func<string, string?> Down = text => text;

        /// <summary>The same for what the client sends.</summary>
        public volatile Func<string, string?> Up = text => text;

        private static readonly Encoding Bytes = Encoding.GetEncoding("iso-8859-1");
        private readonly TcpListener _listener = new(IPAddress.Loopback, 0);
        private readonly ConcurrentQueue<TcpClient> _connections = new();

        public Proxy(int serverPort)
        {
            _listener.Start();
            _ = Task.Run(async () =>
            {
                while (true) _ = RelayAsync(await _listener.AcceptTcpClientAsync(), serverPort);
            });
        }

        public string Url => $"http://{_listener.LocalEndpoint}";

        /// <summary>Cuts every connection, and refuses new ones until Mend.</summary>
        public void Break()
        {
            Up = _ => null;
            while (_connections.TryDequeue(out var connection)) connection.Dispose();
        }

        public void Mend() => Up = Down = text => text;

        public void Dispose()
        {
            _listener.Stop();
            Break();
        }

        private static async Task CopyAsync(NetworkStream from, NetworkStream to, Func<string, string?> alter)
        {
            var buffer = new byte[65536];
            while (await from.ReadAsync(buffer, 0, buffer.Length) is > 0 and var size &&
                alter(Bytes.GetString(buffer, 0, size)) is { } text)
            {
                await to.WriteAsync(Bytes.GetBytes(text), 0, text.Length);
            }
        }

        private async Task RelayAsync(TcpClient near, int serverPort)
        {
            using (near)
            using (var far = new TcpClient(AddressFamily.InterNetwork) { NoDelay = near.NoDelay = true })
            {
                _connections.Enqueue(near);
                await far.ConnectAsync(IPAddress.Loopback, serverPort);
                var (client, server) = (near.GetStream(), far.GetStream());
                await Task.WhenAny(CopyAsync(client, server, text => Up(text)),
                    CopyAsync(server, client, text => Down(text)));
            }
        }
    }
}
