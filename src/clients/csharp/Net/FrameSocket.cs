#nullable enable
using System;
using System.Collections.Concurrent;
using System.IO;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Waystone
{
    /// <summary>What a socket received: a batch, a stream's packet, or the error that ended it.</summary>
    internal sealed class Frame
    {
        public readonly double ReceivedAt = ServerClock.LocalTime;
        public Batch? Batch;
        public byte[]? Packet;
        public WaystoneException? Error;
        public long Weight;
    }

    /// <summary>
    /// A WebSocket that is read and decoded on the thread pool, and taken frame by frame on the game's thread.
    /// </summary>
    internal sealed class FrameSocket : IDisposable
    {
        /// <summary>
        /// A game that stops calling Update loses its socket at this, and later resumes from its cursor.
        /// </summary>
        public const int MaxWaitingBytes = 4 << 20;
        private const int BytesPerFrame = 64;
        private const double OpenSeconds = 5;

        private readonly ClientWebSocket _socket = new();
        private readonly ConcurrentQueue<Frame> _frames = new();
        private readonly SemaphoreSlim _frameCount = new(0);
        private readonly StringBuilder _parts = new();
        private Task _lastSend = Task.CompletedTask;
        private long _waitingBytes;
        private volatile bool _refusedMessage;

        /// <summary>The other end closed it because of a message's size.</summary>
        public bool RefusedMessage => _refusedMessage;

        /// <summary>Returns false if no socket is to be had there.</summary>
        public Task<bool> OpenAsync(string httpUrl, CancellationToken closing) => Task.Run(async () =>
        {
            try
            {
                using var deadline = new CancellationTokenSource(TimeSpan.FromSeconds(OpenSeconds));
                using var whenClosed = closing.Register(Dispose);
                await _socket.ConnectAsync(new Uri("ws" + httpUrl.Substring("http".Length)), deadline.Token);
            }
            catch (Exception)
            {
                // Each runtime has its own exceptions for this, and the poll that follows names the cause.
                return false;
            }
            _ = ReceiveAsync(closing);
            return true;
        });

        /// <summary>Returns null after that long a silence, and throws the error that ended the socket.</summary>
        public async Task<Frame?> NextAsync(TimeSpan patience)
        {
            if (!await _frameCount.WaitAsync(patience) || !_frames.TryDequeue(out var frame)) return null;
            Interlocked.Add(ref _waitingBytes, -frame.Weight);
            return frame.Error == null ? frame : throw frame.Error;
        }

        public void Send(string text)
        {
            var earlier = _lastSend;
            _lastSend = Task.Run(async () =>
            {
                await earlier;
                try
                {
                    await _socket.SendAsync(Encoding.UTF8.GetBytes(text), WebSocketMessageType.Text, true,
                        CancellationToken.None);
                }
                catch (Exception)
                {
                    // The receiver reports the loss, with the server's reason if there is one.
                }
            });
        }

        public void Dispose()
        {
            _socket.Abort();
            _socket.Dispose();
        }

        private async Task ReceiveAsync(CancellationToken closing)
        {
            using var whenClosed = closing.Register(Dispose);
            WaystoneException ending;
            try
            {
                ending = await ReceiveUntilClosedAsync();
            }
            catch (FormatException error)
            {
                ending = new WaystoneException("bad_answer", $"could not read a frame: {error.Message}", error);
            }
            catch (Exception)
            {
                ending = WaystoneException.ConnectionLost();
            }
            Push(new Frame { Error = ending });
            Dispose();
        }

        private async Task<WaystoneException> ReceiveUntilClosedAsync()
        {
            var chunk = new ArraySegment<byte>(new byte[16384]);
            using var message = new MemoryStream();
            while (true)
            {
                var received = await _socket.ReceiveAsync(chunk, CancellationToken.None);
                if (received.MessageType == WebSocketMessageType.Close) return ErrorFromClose(received);
                if (Interlocked.Read(ref _waitingBytes) > MaxWaitingBytes)
                {
                    return new WaystoneException("unreachable",
                        "the socket was dropped because Update was not called for too long");
                }
                message.Write(chunk.Array!, 0, received.Count);
                if (!received.EndOfMessage) continue;
                var frame = received.MessageType == WebSocketMessageType.Text
                    ? DecodeText(Encoding.UTF8.GetString(message.GetBuffer(), 0, (int)message.Length))
                    : DecodeBinary(message.ToArray());
                message.SetLength(0);
                if (frame != null) Push(frame);
            }
        }

        private WaystoneException ErrorFromClose(WebSocketReceiveResult close)
        {
            _refusedMessage = close.CloseStatus == WebSocketCloseStatus.MessageTooBig;
            var (status, code) = ((int)(close.CloseStatus ?? 0) - 4000, close.CloseStatusDescription ?? "");
            if (status < 0) return WaystoneException.ConnectionLost();
            return new WaystoneException(code, $"the server closed the socket: {code}") { Status = status };
        }

        private static Frame DecodeBinary(byte[] bytes) => new ByteReader(bytes).Byte() == Batch.BinaryMark
            ? new Frame { Batch = Batch.FromBinary(bytes), Weight = bytes.Length + BytesPerFrame }
            : new Frame { Packet = bytes, Weight = bytes.Length + BytesPerFrame };

        /// <summary>Returns null for a part of a batch that is not its last.</summary>
        private Frame? DecodeText(string text)
        {
            var json = JsonValue.Parse(text);
            if (json["part"].AsStringOrNull() is { } part)
            {
                _parts.Append(part);
                if (json["more"].AsBool()) return null;
                json = JsonValue.Parse(text = _parts.ToString());
                _parts.Clear();
            }
            return new Frame { Batch = Batch.FromJson(json), Weight = text.Length + BytesPerFrame };
        }

        private void Push(Frame frame)
        {
            Interlocked.Add(ref _waitingBytes, frame.Weight);
            _frames.Enqueue(frame);
            _frameCount.Release();
        }
    }
}
