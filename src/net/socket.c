#include "net/socket.h"

#include "base/clock.h"
#include "net/framing.h"

#include <errno.h>
#include <gnutls/crypto.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sodium.h>

enum {
    PING_SECONDS = 15,
    SILENT_SECONDS = 45,
    CLOSING_SECONDS = 1,
    READ_BYTES_A_TURN = 16 << 10,
    MOST_POSTPONED_BYTES = 4 << 10, /* More is written at once, while it is in the cache. */
    KERNEL_UNSENT_BYTES = 64 << 10, /* What waits beyond it stays with us, where it can be dropped. */
};

struct Socket {
    Http *http;
    Request *handshake; /* Until the library hands over the connection. */
    int fd;             /* -1 until then. */
    Framing framing;
    Watch watch;
    uint32_t watched_events;
    Timer timer;
    const SocketHandlers *handlers;
    void *owner;  /* NULL once it is closing. */
    Buffer early; /* What came with the handshake. */
    size_t sent;  /* Of the framing's output. */
    Link in_postponed;
    uint64_t account;
    UnreadAnswer unread;
    bool reading, failed;
    double heard_at;
};

static Loop *loop_of(const Socket *socket) {
    return http_loop(socket->http);
}

static void leave_postponed(Socket *socket) {
    http_postponed(socket->http)->count -= link_is_listed(&socket->in_postponed);
    link_remove(&socket->in_postponed);
}

static void destroy(Socket *socket) {
    if (socket->owner)
        socket->handlers->closed(socket->owner);
    leave_postponed(socket);
    loop_cancel_timer(loop_of(socket), &socket->timer);
    loop_unwatch(loop_of(socket), &socket->watch, socket->fd);
    if (socket->fd >= 0)
        http_close_taken(socket->http, socket->fd);
    unread_release(&socket->unread);
    framing_free(&socket->framing);
    buffer_free(&socket->early);
    free(socket);
}

bool socket_is_congested(Socket *socket) {
    if (link_is_listed(&socket->in_postponed))
        socket_flush(socket);
    return socket->handshake || socket->framing.output.size || socket->failed;
}

/* Not reading while congested bounds what a client's own messages and pings can queue. */
static bool may_read(const Socket *socket) {
    return socket->reading && !socket->framing.output.size && !socket->framing.ended;
}

static bool is_finished(const Socket *socket) {
    return socket->failed || (!socket->framing.output.size && socket->framing.ended);
}

static void rewatch(Socket *socket) {
    /* Being writable brings the loop back for work that cannot be done inside a caller. */
    bool has_work =
        socket->framing.output.size || is_finished(socket) || (socket->early.size && may_read(socket));
    uint32_t events =
        (may_read(socket) ? EPOLLIN : EPOLLRDHUP * !socket->reading) | (has_work ? EPOLLOUT : 0);
    if (!socket->handshake && (!socket->watch.added || events != socket->watched_events))
        socket->failed |= !loop_watch(loop_of(socket), &socket->watch, socket->fd, events);
    socket->watched_events = events;
    if (socket->failed)
        loop_set_timer(loop_of(socket), &socket->timer, 0);
}

static Send begin_send(Socket *socket) {
    const Buffer *output = &socket->framing.output;
    leave_postponed(socket);
    return (Send){
        .fd = socket->fd, .bytes = output->data + socket->sent, .size = output->size - socket->sent};
}

static void end_send(Socket *socket, ssize_t result) {
    socket->failed |= result < 0 && result != -EAGAIN && result != -EINTR;
    socket->sent += result > 0 ? (size_t)result : 0;
    if (socket->sent == socket->framing.output.size) {
        buffer_free(&socket->framing.output);
        unread_release(&socket->unread);
        socket->sent = 0;
    }
}

void socket_flush(Socket *socket) {
    if (socket->handshake)
        return;
    socket->failed |= socket->framing.failed;
    if (socket->framing.output.size) {
        Send send = begin_send(socket);
        send_all(NULL, &send, 1);
        end_send(socket, send.result);
    }
    rewatch(socket);
}

void sockets_write_postponed(PostponedWrites *postponed) {
    Socket *sockets[SEND_RING_MOST_SENDS];
    Send sends[SEND_RING_MOST_SENDS];
    size_t count = 0;
    LIST_EACH (Socket, socket, &postponed->sockets, in_postponed) {
        sockets[count] = socket;
        sends[count++] = begin_send(socket);
    }
    send_all(postponed->ring, sends, count);
    for (size_t i = 0; i < count; i++) {
        end_send(sockets[i], sends[i].result);
        rewatch(sockets[i]);
    }
}

void socket_flush_soon(Socket *socket) {
    PostponedWrites *postponed = http_postponed(socket->http);
    size_t size = socket->framing.output.size;
    if (!postponed->ring || socket->handshake || socket->framing.failed || !size ||
        size > MOST_POSTPONED_BYTES) {
        socket_flush(socket);
        return;
    }
    leave_postponed(socket);
    list_append(&postponed->sockets, &socket->in_postponed);
    if (++postponed->count == SEND_RING_MOST_SENDS)
        sockets_write_postponed(postponed);
}

static void pass_on(Framing *framing, const char *bytes, size_t size) {
    Socket *socket = CONTAINER_OF(framing, Socket, framing);
    if (socket->owner)
        socket->handlers->received(socket->owner, bytes, size);
}

/* One piece of input: 0 bytes if none has come. Fails the socket at its end. */
static size_t receive(Socket *socket, char bytes[READ_BYTES_A_TURN]) {
    ssize_t count = recv(socket->fd, bytes, READ_BYTES_A_TURN, 0);
    socket->failed |= count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
    return count > 0 ? (size_t)count : 0;
}

static void read_input(Socket *socket) {
    if (socket->early.size) {
        framing_read(&socket->framing, socket->early.data, socket->early.size);
        buffer_free(&socket->early);
        return;
    }
    char bytes[READ_BYTES_A_TURN];
    size_t size = receive(socket, bytes);
    if (size) {
        socket->heard_at = clock_seconds();
        framing_read(&socket->framing, bytes, size);
    }
}

static void discard_input(Watch *watch, uint32_t events) {
    (void)events;
    Socket *socket = CONTAINER_OF(watch, Socket, watch);
    char bytes[READ_BYTES_A_TURN];
    receive(socket, bytes);
    if (socket->failed)
        destroy(socket);
}

/* After a bad frame, closing over its unread rest would reset the connection, and lose our close frame. */
static void finish(Socket *socket) {
    if (socket->failed || socket->framing.close_received ||
        !loop_watch(loop_of(socket), &socket->watch, socket->fd, EPOLLIN)) {
        destroy(socket);
        return;
    }
    if (socket->owner)
        socket->handlers->closed(socket->owner);
    socket->owner = NULL;
    socket->watch.ready = discard_input;
    loop_set_timer(loop_of(socket), &socket->timer, clock_seconds() + CLOSING_SECONDS);
}

static void take_events(Watch *watch, uint32_t events) {
    Socket *socket = CONTAINER_OF(watch, Socket, watch);
    if (link_is_listed(&socket->in_postponed))
        socket_flush(socket);
    /* A client that is always behind is never watched for input, and so is read each time that it drains. */
    bool took_more = events & EPOLLOUT && socket->framing.output.size;
    if (took_more) {
        socket->heard_at = clock_seconds();
        socket_flush(socket);
    }
    if (may_read(socket) && (events & EPOLLIN || socket->early.size || took_more))
        read_input(socket);
    else if (events & (EPOLLERR | EPOLLHUP | EPOLLRDHUP))
        socket->failed = true;
    socket_flush(socket);
    if (is_finished(socket))
        finish(socket);
    else if (events & EPOLLOUT && !socket->framing.output.size && socket->owner)
        socket->handlers->drained(socket->owner);
}

static void check_health(Timer *timer) {
    Socket *socket = CONTAINER_OF(timer, Socket, timer);
    double now = clock_seconds();
    if (!socket->owner || socket->failed || now > socket->heard_at + SILENT_SECONDS) {
        destroy(socket);
        return;
    }
    loop_set_timer(loop_of(socket), timer, now + PING_SECONDS);
    framing_write(&socket->framing, FRAME_PING, NULL, 0);
    socket_flush(socket);
}

static void take_connection(void *context, struct MHD_Connection *connection, void *request,
                            const char *early, size_t early_size, MHD_socket fd,
                            struct MHD_UpgradeResponseHandle *upgrade) {
    (void)connection;
    (void)request;
    (void)fd;
    Socket *socket = context;
    int yes = 1, unsent_bytes = KERNEL_UNSENT_BYTES;
    socket->handshake->ended = NULL;
    socket->fd = request_take_connection(socket->handshake, upgrade);
    socket->handshake = NULL;
    socket->heard_at = clock_seconds();
    setsockopt(socket->fd, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    setsockopt(socket->fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_bytes, sizeof unsent_bytes);
    buffer_add(&socket->early, early, early_size);
    loop_set_timer(loop_of(socket), &socket->timer,
                   socket->heard_at + (socket->owner ? PING_SECONDS : CLOSING_SECONDS));
    socket->watched_events = EPOLLOUT;
    socket->failed = !loop_watch(loop_of(socket), &socket->watch, socket->fd, EPOLLOUT);
    if (socket->failed)
        loop_set_timer(loop_of(socket), &socket->timer, 0);
}

static void lose_handshake(Request *request) {
    destroy(request->owner);
}

Socket *socket_accept(Request *request, const SocketHandlers *handlers, void *owner) {
    const char *upgrade = request_header(request, "Upgrade"),
               *key = request_header(request, "Sec-WebSocket-Key");
    const char *version = request_header(request, "Sec-WebSocket-Version");
    if (!upgrade || strcasecmp(upgrade, "websocket") != 0 || !key || !version || strcmp(version, "13") != 0)
        return NULL;
    Socket *socket = NEW(Socket);
    *socket = (Socket){.http = request->http,
                       .handshake = request,
                       .fd = -1,
                       .account = request->account,
                       .framing = {.received = pass_on, .most_message_bytes = handlers->most_message_bytes},
                       .watch = {.ready = take_events},
                       .timer = {.fire = check_health},
                       .handlers = handlers,
                       .owner = owner};

    unsigned char digest[20];
    char accept[sodium_base64_ENCODED_LEN(sizeof digest, sodium_base64_VARIANT_ORIGINAL)];
    char *challenge = text_format("%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key);
    gnutls_hash_fast(GNUTLS_DIG_SHA1, challenge, strlen(challenge), digest);
    sodium_bin2base64(accept, sizeof accept, digest, sizeof digest, sodium_base64_VARIANT_ORIGINAL);
    free(challenge);

    struct MHD_Response *response = MHD_create_response_for_upgrade(take_connection, socket);
    MHD_add_response_header(response, "Upgrade", "websocket");
    MHD_add_response_header(response, "Sec-WebSocket-Accept", accept);
    request->owner = socket;
    request->ended = lose_handshake;
    request_stop_watching(request);
    request_answer_with(request, MHD_HTTP_SWITCHING_PROTOCOLS, response);
    return socket;
}

void socket_set_reading(Socket *socket, bool reading) {
    socket->reading = reading;
    if (!socket->handshake)
        rewatch(socket);
}

Room socket_make_room(Socket *socket, size_t size) {
    return unread_add(http_unread(socket->http), &socket->unread, socket->account, socket->fd, size);
}

void socket_queue(Socket *socket, bool binary, const char *bytes, size_t size) {
    framing_write(&socket->framing, binary ? FRAME_BINARY : FRAME_TEXT, bytes, size);
}

void socket_close(Socket *socket, unsigned code, const char *reason) {
    framing_close(&socket->framing, code, reason);
    socket->owner = NULL;
    socket->reading = true;
    if (!socket->handshake)
        loop_set_timer(loop_of(socket), &socket->timer, clock_seconds() + CLOSING_SECONDS);
    socket_flush(socket);
}
