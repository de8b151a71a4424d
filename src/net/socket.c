#include "net/socket.h"

#include "base/clock.h"

#include <errno.h>
#include <gnutls/crypto.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sodium.h>
#include <wslay/wslay.h>

enum {
    PING_SECONDS = 15,
    SILENT_SECONDS = 45,
    CLOSING_SECONDS = 1,
    READ_BYTES_A_TURN = 16 << 10,
    KERNEL_UNSENT_BYTES = 64 << 10, /* What waits beyond it stays with us, where it can be dropped. */
};

struct Socket {
    Http *http;
    Request *handshake; /* Until the library hands over the connection. */
    int fd;             /* -1 until then. */
    wslay_event_context_ptr framing;
    Watch watch;
    uint32_t watched_events;
    Timer timer;
    const SocketHandlers *handlers;
    void *owner; /* NULL once it is closing. */
    Buffer early, unsent;
    size_t sent, read_budget;
    bool reading, failed;
    bool framing_ended; /* wslay reads no more. */
    double heard_at;
};

static Loop *loop_of(const Socket *socket) {
    return http_loop(socket->http);
}

static void destroy(Socket *socket) {
    if (socket->owner)
        socket->handlers->closed(socket->owner);
    loop_cancel_timer(loop_of(socket), &socket->timer);
    loop_unwatch(loop_of(socket), &socket->watch, socket->fd);
    if (socket->fd >= 0)
        http_close_taken(socket->http, socket->fd);
    wslay_event_context_free(socket->framing);
    buffer_free(&socket->early);
    buffer_free(&socket->unsent);
    free(socket);
}

bool socket_is_congested(const Socket *socket) {
    return socket->handshake || socket->unsent.size || socket->failed;
}

/* Not reading while congested bounds what a client's own messages and pings can queue. */
static bool may_read(const Socket *socket) {
    return socket->reading && !socket->unsent.size && !socket->framing_ended;
}

static bool is_finished(const Socket *socket) {
    return socket->failed || (!socket->unsent.size && socket->framing_ended);
}

static void rewatch(Socket *socket) {
    /* Being writable brings the loop back for work that cannot be done inside a caller. */
    bool has_work = socket->unsent.size || is_finished(socket) || (socket->early.size && may_read(socket));
    uint32_t events =
        (may_read(socket) ? EPOLLIN : EPOLLRDHUP * !socket->reading) | (has_work ? EPOLLOUT : 0);
    if (!socket->handshake && (!socket->watch.added || events != socket->watched_events))
        socket->failed |= !loop_watch(loop_of(socket), &socket->watch, socket->fd, events);
    socket->watched_events = events;
    if (socket->failed)
        loop_set_timer(loop_of(socket), &socket->timer, 0);
}

void socket_flush(Socket *socket) {
    if (socket->handshake)
        return;
    if (socket->unsent.size) {
        ssize_t count = send(socket->fd, socket->unsent.data + socket->sent,
                             socket->unsent.size - socket->sent, MSG_NOSIGNAL);
        socket->failed |= count < 0 && errno != EAGAIN && errno != EINTR;
        socket->sent += count > 0 ? (size_t)count : 0;
        if (socket->sent == socket->unsent.size) {
            buffer_free(&socket->unsent);
            socket->sent = 0;
        }
    }
    rewatch(socket);
}

/* Sends wslay's own frames too: a ping, a pong or a close. */
static void flush_framing(Socket *socket) {
    socket->failed |= wslay_event_send(socket->framing) != 0;
    socket->framing_ended = !wslay_event_want_read(socket->framing);
    socket_flush(socket);
}

/* wslay hands over a frame's header and its payload apart; gathering them saves a system call. */
static ssize_t gather(wslay_event_context_ptr framing, const uint8_t *bytes, size_t size, int flags,
                      void *context) {
    (void)framing;
    (void)flags;
    buffer_add(&((Socket *)context)->unsent, bytes, size);
    return (ssize_t)size;
}

static ssize_t supply(wslay_event_context_ptr framing, uint8_t *bytes, size_t size, int flags,
                      void *context) {
    (void)flags;
    Socket *socket = context;
    Buffer *early = &socket->early;
    if (early->size) {
        size = size < early->size ? size : early->size;
        memcpy(bytes, early->data, size);
        early->size -= size;
        memmove(early->data, early->data + size, early->size);
        return (ssize_t)size;
    }
    errno = EAGAIN;
    ssize_t count = socket->read_budget ? recv(socket->fd, bytes, size, 0) : -1;
    if (count <= 0) {
        bool later = count < 0 && (errno == EAGAIN || errno == EINTR);
        wslay_event_set_error(framing, later ? WSLAY_ERR_WOULDBLOCK : WSLAY_ERR_CALLBACK_FAILURE);
        return -1;
    }
    /* A short read means that the next would block. */
    socket->read_budget =
        (size_t)count < size || (size_t)count > socket->read_budget ? 0 : socket->read_budget - (size_t)count;
    socket->heard_at = clock_seconds();
    return count;
}

static void pass_on(wslay_event_context_ptr framing, const struct wslay_event_on_msg_recv_arg *message,
                    void *context) {
    (void)framing;
    Socket *socket = context;
    if (socket->owner && !wslay_is_ctrl_frame(message->opcode))
        socket->handlers->received(socket->owner, (const char *)message->msg, message->msg_length);
}

static void discard_input(Watch *watch, uint32_t events) {
    (void)events;
    Socket *socket = CONTAINER_OF(watch, Socket, watch);
    char bytes[READ_BYTES_A_TURN];
    ssize_t count = recv(socket->fd, bytes, sizeof bytes, 0);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))
        destroy(socket);
}

/* After a bad frame, closing over its unread rest would reset the connection, and lose our close frame. */
static void finish(Socket *socket) {
    if (socket->failed || wslay_event_get_close_received(socket->framing) ||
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
    /* A client that is always behind is never watched for input, and so is read each time that it drains. */
    bool took_more = events & EPOLLOUT && socket->unsent.size;
    if (took_more) {
        socket->heard_at = clock_seconds();
        socket_flush(socket);
    }
    if (may_read(socket) && (events & EPOLLIN || socket->early.size || took_more)) {
        socket->read_budget = READ_BYTES_A_TURN;
        socket->failed |= wslay_event_recv(socket->framing) != 0;
    } else if (events & (EPOLLERR | EPOLLHUP | EPOLLRDHUP)) {
        socket->failed = true;
    }
    flush_framing(socket);
    if (is_finished(socket))
        finish(socket);
    else if (events & EPOLLOUT && !socket->unsent.size && socket->owner)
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
    wslay_event_queue_msg(socket->framing, &(struct wslay_event_msg){WSLAY_PING, NULL, 0});
    flush_framing(socket);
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
    static const struct wslay_event_callbacks callbacks = {
        .recv_callback = supply, .send_callback = gather, .on_msg_recv_callback = pass_on};
    const char *upgrade = request_header(request, "Upgrade"),
               *key = request_header(request, "Sec-WebSocket-Key");
    const char *version = request_header(request, "Sec-WebSocket-Version");
    if (!upgrade || strcasecmp(upgrade, "websocket") != 0 || !key || !version || strcmp(version, "13") != 0)
        return NULL;
    Socket *socket = NEW(Socket);
    *socket = (Socket){.http = request->http,
                       .handshake = request,
                       .fd = -1,
                       .watch = {.ready = take_events},
                       .timer = {.fire = check_health},
                       .handlers = handlers,
                       .owner = owner};
    if (wslay_event_context_server_init(&socket->framing, &callbacks, socket) != 0) {
        free(socket);
        return NULL;
    }
    wslay_event_config_set_max_recv_msg_length(socket->framing, handlers->most_message_bytes);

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

static ssize_t gather_frame(const uint8_t *bytes, size_t size, int flags, void *socket) {
    return gather(NULL, bytes, size, flags, *(Socket **)socket);
}

/* One framer serves all sockets, since it is never left in mid-frame. A socket's own would copy each message
 * into a queue, and be cold in the cache. */
void socket_queue(Socket *socket, bool binary, const char *bytes, size_t size) {
    enum { MOST_HEADER_BYTES = 10 };
    static wslay_frame_context_ptr framer;
    static Socket *receiver;
    if (!framer)
        socket->failed |=
            wslay_frame_context_init(&framer, &(struct wslay_frame_callbacks){.send_callback = gather_frame},
                                     &receiver) != 0;
    if (socket->failed || socket->framing_ended)
        return;
    receiver = socket;
    if (!socket->unsent.data)
        buffer_grow(&socket->unsent, MOST_HEADER_BYTES + size);
    wslay_frame_send(framer,
                     &(struct wslay_frame_iocb){.fin = 1,
                                                .opcode = binary ? WSLAY_BINARY_FRAME : WSLAY_TEXT_FRAME,
                                                .payload_length = size,
                                                .data = (const uint8_t *)bytes,
                                                .data_length = size});
}

void socket_close(Socket *socket, unsigned code, const char *reason) {
    wslay_event_queue_close(socket->framing, (uint16_t)code, (const uint8_t *)reason, strlen(reason));
    socket->owner = NULL;
    socket->reading = true;
    if (!socket->handshake)
        loop_set_timer(loop_of(socket), &socket->timer, clock_seconds() + CLOSING_SECONDS);
    flush_framing(socket);
}
