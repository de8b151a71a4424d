#include "load/connection.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>
#include <wslay/wslay.h>

enum { READ_BYTES = 256 << 10, MOST_HEAD_BYTES = 16 << 10, MOST_MESSAGE_BYTES = 64 << 20 };

void connection_close(Connection *connection) {
    Loop *loop = connection->endpoint->loop;
    loop_cancel_timer(loop, &connection->failure_timer);
    loop_unwatch(loop, &connection->watch, connection->fd);
    if (connection->open && connection->fd >= 0)
        close(connection->fd);
    if (connection->framing)
        wslay_frame_context_free(connection->framing);
    buffer_free(&connection->incoming);
    buffer_free(&connection->unsent);
    *connection = (Connection){.endpoint = connection->endpoint, .handlers = connection->handlers};
}

static void lose(Connection *connection, const char *cause) {
    connection_close(connection);
    connection->handlers->lost(connection, cause);
}

static void report_failure(Timer *timer) {
    Connection *connection = CONTAINER_OF(timer, Connection, failure_timer);
    lose(connection, strerror(connection->failure));
}

/* The owner may be in the middle of a call, so it hears of errno from the loop. */
static void fail_soon(Connection *connection) {
    connection->failure = connection->failure ? connection->failure : errno;
    connection->failure_timer.fire = report_failure;
    loop_set_timer(connection->endpoint->loop, &connection->failure_timer, 0);
}

static void flush(Connection *connection) {
    Buffer *unsent = &connection->unsent;
    ssize_t count = send(connection->fd, unsent->data, unsent->size, MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN && errno != EINTR) {
        fail_soon(connection);
        return;
    }
    if (count > 0) {
        unsent->size -= (size_t)count;
        memmove(unsent->data, unsent->data + count, unsent->size);
    }
    if (connection->watch.added && connection->awaits_room == (unsent->size > 0))
        return;
    connection->awaits_room = unsent->size > 0;
    if (!loop_watch(connection->endpoint->loop, &connection->watch, connection->fd,
                    EPOLLIN | (connection->awaits_room ? EPOLLOUT : 0)))
        fail_soon(connection);
}

static ssize_t gather(const uint8_t *bytes, size_t size, int flags, void *context) {
    (void)flags;
    buffer_add(&((Connection *)context)->unsent, bytes, size);
    return (ssize_t)size;
}

static ssize_t supply(uint8_t *bytes, size_t size, int flags, void *context) {
    (void)flags;
    Connection *connection = context;
    size = size < connection->unread_size ? size : connection->unread_size;
    memcpy(bytes, connection->unread, size);
    connection->unread += size;
    connection->unread_size -= size;
    return size ? (ssize_t)size : -1;
}

static int make_mask(uint8_t *bytes, size_t size, void *context) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)random_next(&((Connection *)context)->endpoint->masks);
    return 0;
}

static void send_frame(Connection *connection, uint8_t opcode, const void *bytes, size_t size) {
    struct wslay_frame_iocb frame = {
        .fin = 1, .opcode = opcode, .mask = 1, .payload_length = size, .data = bytes, .data_length = size};
    wslay_frame_send(connection->framing, &frame);
    flush(connection);
}

void connection_send(Connection *connection, bool binary, const void *bytes, size_t size) {
    if (connection->upgraded && !connection->awaits_room)
        send_frame(connection, binary ? WSLAY_BINARY_FRAME : WSLAY_TEXT_FRAME, bytes, size);
}

static void take_close(Connection *connection, const struct wslay_frame_iocb *frame) {
    char cause[192];
    bool has_code = frame->data_length >= 2;
    snprintf(cause, sizeof cause, "the server closed the socket: %d %.*s",
             has_code ? frame->data[0] << 8 | frame->data[1] : WSLAY_CODE_NO_STATUS_RCVD,
             has_code ? (int)frame->data_length - 2 : 0, has_code ? (const char *)frame->data + 2 : "");
    lose(connection, cause);
}

/* Waystone never fragments a message, but a long frame comes in pieces. */
static void take_piece(Connection *connection, const struct wslay_frame_iocb *frame) {
    Buffer *pieces = &connection->incoming;
    const char *bytes = (const char *)frame->data;
    if (frame->data_length < frame->payload_length) {
        buffer_add(pieces, bytes, frame->data_length);
        if (pieces->size < frame->payload_length)
            return;
        bytes = pieces->data;
        pieces->size = 0;
    }
    if (frame->opcode == WSLAY_PING)
        send_frame(connection, WSLAY_PONG, bytes, frame->payload_length);
    else if (!wslay_is_ctrl_frame(frame->opcode))
        connection->handlers->received(connection, frame->opcode == WSLAY_BINARY_FRAME, bytes,
                                       frame->payload_length);
}

/* wslay's frame layer: its event layer would copy each message twice more and check its UTF-8. */
static void take_frames(Connection *connection, const char *bytes, size_t size) {
    connection->unread = bytes;
    connection->unread_size = size;
    while (connection->upgraded) {
        struct wslay_frame_iocb frame;
        ssize_t result = wslay_frame_recv(connection->framing, &frame);
        if (result == WSLAY_ERR_WANT_READ && !connection->unread_size)
            return;
        if (result == WSLAY_ERR_WANT_READ)
            continue;
        if (result < 0 || !frame.fin || frame.payload_length > MOST_MESSAGE_BYTES)
            lose(connection, "a WebSocket frame is malformed, fragmented or over 64 MiB");
        else if (frame.opcode == WSLAY_CONNECTION_CLOSE)
            take_close(connection, &frame);
        else
            take_piece(connection, &frame);
    }
}

static void begin_frames(Connection *connection, const char *bytes, size_t size) {
    static const struct wslay_frame_callbacks callbacks = {gather, supply, make_mask};
    connection->upgraded = wslay_frame_context_init(&connection->framing, &callbacks, connection) == 0;
    take_frames(connection, bytes, size);
}

/* Returns false if the answer is not whole yet. `text` ends with a NUL. */
static bool take_answer(Connection *connection, char *text, size_t size) {
    static const char length_name[] = "\r\nContent-Length:";
    char *head_end = strstr(text, "\r\n\r\n");
    if (!head_end && size <= MOST_HEAD_BYTES)
        return false;
    if (!head_end || strncmp(text, "HTTP/1.", strlen("HTTP/1.")) != 0) {
        lose(connection, "the answer is not HTTP");
        return true;
    }
    *head_end = '\0';
    int status = (int)strtol(text + strlen("HTTP/1.1"), NULL, 10);
    const char *length = strcasestr(text, length_name), *body = head_end + strlen("\r\n\r\n");
    size_t body_size = length ? strtoull(length + strlen(length_name), NULL, 10) : SIZE_MAX;
    size_t received = size - (size_t)(body - text);
    *head_end = '\r';
    if (status == 101)
        begin_frames(connection, body, received);
    else if (body_size > MOST_MESSAGE_BYTES)
        lose(connection, "an answer has no Content-Length, or one over 64 MiB");
    else if (received < body_size)
        return false;
    else
        connection->handlers->answered(connection, status, body, body_size);
    return true;
}

static void take_http(Connection *connection, char *bytes, size_t size) {
    /* A handler may close the connection, so the bytes are taken out of it first. */
    Buffer gathered = connection->incoming;
    connection->incoming = (Buffer){0};
    bytes[size] = '\0';
    if (!gathered.size) {
        if (!take_answer(connection, bytes, size))
            buffer_add(&connection->incoming, bytes, size);
        return;
    }
    buffer_add(&gathered, bytes, size);
    if (take_answer(connection, buffer_text(&gathered), gathered.size))
        buffer_free(&gathered);
    else
        connection->incoming = gathered;
}

static void take_events(Watch *watch, uint32_t events) {
    static char bytes[READ_BYTES + 1];
    Connection *connection = CONTAINER_OF(watch, Connection, watch);
    if (events & EPOLLOUT)
        flush(connection);
    if (events == EPOLLOUT || connection->failure)
        return;
    ssize_t count = recv(connection->fd, bytes, READ_BYTES, 0);
    if (count <= 0) {
        if (count == 0 || (errno != EAGAIN && errno != EINTR))
            lose(connection, count ? strerror(errno) : "the server closed the connection");
        return;
    }
    connection->endpoint->reads++;
    connection->endpoint->bytes_received += (size_t)count;
    if (connection->upgraded)
        take_frames(connection, bytes, (size_t)count);
    else
        take_http(connection, bytes, (size_t)count);
}

static void add_texts(Buffer *out, const char *const *texts) {
    for (; *texts; texts++)
        buffer_add_text(out, *texts);
}

static void begin_request(Connection *connection, const char *method, const char *path) {
    const Endpoint *endpoint = connection->endpoint;
    if (!connection->open) {
        int yes = 1;
        connection->open = true;
        connection->watch.ready = take_events;
        connection->fd = socket(endpoint->address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (connection->fd < 0 ||
            setsockopt(connection->fd, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes) != 0 ||
            (connect(connection->fd, endpoint->address->ai_addr, endpoint->address->ai_addrlen) != 0 &&
             errno != EINPROGRESS))
            fail_soon(connection);
    }
    add_texts(&connection->unsent,
              (const char *const[]){method, " ", endpoint->path_prefix, path,
                                    " HTTP/1.1\r\nHost: ", endpoint->authority, "\r\n", NULL});
}

void connection_request(Connection *connection, const char *path, const char *bearer, const char *body) {
    Buffer *out = &connection->unsent;
    begin_request(connection, body ? "POST" : "GET", path);
    if (bearer)
        add_texts(out, (const char *const[]){"Authorization: Bearer ", bearer, "\r\n", NULL});
    if (body)
        buffer_format(out, "Content-Type: application/json\r\nContent-Length: %zu\r\n", strlen(body));
    add_texts(out, (const char *const[]){"\r\n", body, NULL});
    flush(connection);
}

void connection_upgrade(Connection *connection, const char *path) {
    begin_request(connection, "GET", path);
    buffer_add_text(&connection->unsent,
                    "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                    "Sec-WebSocket-Key: d2F5c3RvbmUtbG9hZC4uLg==\r\n\r\n");
    flush(connection);
}
