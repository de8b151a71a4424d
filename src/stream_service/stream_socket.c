#include "stream_service/stream_socket.h"

#include "base/json.h"
#include "stream/value.h"

enum { MOST_FRAME_BYTES = 1 << 20 };

typedef struct {
    ServedWorld *world;
    Socket *socket;
    Link in_world;
    StreamWaiter waiter;
    json_t *held; /* Messages that wait, in order, for a look at the definitions; or NULL. */
} StreamSocket;

static void answer(StreamSocket *self, int64_t sequence, Refusal refusal) {
    Buffer *text = clients_text(self->world->clients);
    buffer_format(text, "{\"type\":\"%s\",\"payload\":{", refusal.status ? "error" : "ack");
    if (refusal.status)
        wire_error(text, refusal.code, refusal.message, NULL);
    buffer_add_text(text, "}}");
    wire_reply_to(text, sequence);
    socket_queue(self->socket, false, text->data, text->size);
}

static bool read_arguments(const json_t *message, int64_t *sequence, StreamCall *call, Error *error) {
    const json_t *payload = json_object_get(message, "payload"), *number = json_optional(message, "sequence");
    const json_t *stream = json_object_get(payload, "stream"),
                 *character_id = json_optional(payload, "character_id");
    call->stream = json_string_value(stream);
    call->character_id = json_string_value(character_id);
    call->value = json_object_get(payload, call->kind == STREAM_SET_FAST ? "fast" : "state");
    if (number && !json_whole_number(number, 0, JSON_MAX_WHOLE, sequence))
        return REFUSE(error, number, "sequence must be a whole number, 0 or more");
    if (!call->stream)
        return REFUSE(error, stream, "stream must be a string");
    return !character_id || call->character_id ||
           REFUSE(error, character_id, "character_id must be a string");
}

/* Returns false, with nothing done, if `may_wait` and the game may have defined the stream a moment ago. */
static bool handle(StreamSocket *self, const json_t *message, bool may_wait) {
    StreamCall call = {0};
    int64_t sequence = NO_SEQUENCE;
    Error cause;
    bool is_known = stream_call_kind_read(json_text_field(message, "type"), &call.kind);
    bool is_sound = read_arguments(message, &sequence, &call, &cause);
    Refusal refusal = REFUSAL(400, "invalid_request", cause.message);
    if (!is_known)
        refusal =
            REFUSAL(400, "unknown_message_type",
                    "type must be set_stream_state, clear_stream_state, set_stream_fast or stream_urgent");
    else if (is_sound)
        refusal = stream_runner_call(self->world->stream_runner, &call, &cause);
    if (refusal.status == 404 && may_wait)
        return false;
    if (refusal.status || sequence != NO_SEQUENCE)
        answer(self, sequence, refusal);
    return true;
}

static void release_held(StreamWaiter *waiter, const Refusal *failure) {
    (void)failure;
    StreamSocket *self = CONTAINER_OF(waiter, StreamSocket, waiter);
    for (size_t i = 0; i < json_array_size(self->held); i++)
        handle(self, json_array_get(self->held, i), false);
    json_decref(self->held);
    self->held = NULL;
    socket_set_reading(self->socket, true);
    socket_flush(self->socket);
}

static void take_message(StreamSocket *self, json_t *message) {
    if (!self->held && handle(self, message, true))
        return;
    if (!self->held) {
        self->held = json_array();
        socket_set_reading(self->socket, false);
        stream_runner_refresh(self->world->stream_runner, &self->waiter);
    }
    json_array_append(self->held, message);
}

static void take_frame(void *owner, const char *bytes, size_t size) {
    enum { MOST_MESSAGES = 10000 }; /* Each could be answered with an error many times its size. */
    Error error;
    json_t *frame = client_json_read(bytes, size, &error);
    if (!frame)
        answer(owner, NO_SEQUENCE, REFUSAL(400, "invalid_json", error.message));
    else if (json_array_size(frame) > MOST_MESSAGES)
        answer(owner, NO_SEQUENCE, REFUSAL(413, "too_large", "a frame holds at most 10000 messages"));
    else if (!json_is_array(frame))
        take_message(owner, frame);
    else
        for (size_t i = 0; i < json_array_size(frame); i++)
            take_message(owner, json_array_get(frame, i));
    json_decref(frame);
}

static void take_drained(void *owner) {
    (void)owner;
}

static void free_socket(void *owner) {
    StreamSocket *self = owner;
    link_remove(&self->in_world);
    link_remove(&self->waiter.in_runner);
    json_decref(self->held);
    free(self);
}

static void close_socket(StreamSocket *self, Refusal refusal) {
    socket_close(self->socket, 4000 + refusal.status, refusal.code);
    free_socket(self);
}

void stream_sockets_close(ServedWorld *world) {
    LIST_EACH (StreamSocket, self, stream_runner_sockets(world->stream_runner), in_world)
        close_socket(self, REFUSAL(503, "unavailable", NULL));
}

void stream_socket_accept(Request *request, ServedWorld *world, Refusal refusal) {
    static const SocketHandlers handlers = {take_frame, take_drained, free_socket, MOST_FRAME_BYTES};
    /* A stranger's frames are never read into memory. */
    static const SocketHandlers refused = {take_frame, take_drained, free_socket, 125};
    StreamSocket *self = NEW(StreamSocket);
    *self = (StreamSocket){.world = world, .waiter = {.resume = release_held}};
    self->socket = socket_accept(request, refusal.status ? &refused : &handlers, self);
    if (!self->socket) {
        refuse(request, 400, "invalid_request", "this route needs a WebSocket handshake, version 13");
        free(self);
    } else if (refusal.status || !world) {
        close_socket(self, refusal);
    } else {
        list_append(stream_runner_sockets(world->stream_runner), &self->in_world);
        socket_set_reading(self->socket, true);
    }
}
