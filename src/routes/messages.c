/* The routes that open a channel: polls, posts and sockets. */
#include "session/messages.h"
#include "base/clock.h"
#include "routes/auth.h"
#include "routes/routes.h"
#include "session/admission.h"
#include "session/answers.h"
#include "session/channel.h"

#include <math.h>

enum { DEFAULT_WAIT_SECONDS = 25, LONGEST_WAIT_SECONDS = 30 };

/* Whether a query argument is absent or one of its two values; *is_second says which. */
static bool read_choice(Request *request, const char *name, const char *first, const char *second,
                        bool *is_second, Error *error) {
    const char *value = request_query(request, name);
    *is_second = value && strcasecmp(value, second) == 0;
    if (!value || !*value || *is_second || strcasecmp(value, first) == 0)
        return true;
    return FAIL(error, "%s must be %s or %s, got \"%s\"", name, first, second, value);
}

static bool read_place(Channel *channel, Request *request, Error *error) {
    bool records;
    if (!read_choice(request, "detail", "full", "records", &records, error))
        return false;
    channel->detail = records ? DETAIL_RECORDS : DETAIL_FULL;
    const char *cursor = request_query(request, "cursor");
    channel->cursor = cursor_read(cursor ? cursor : request_header(request, CURSOR_HEADER));
    return true;
}

static Channel *open_channel(Router *router, ChannelKind kind, Request *request, const char *token) {
    if (!token) {
        answer_refusal(request, refusal_of_token(TOKEN_UNKNOWN));
        return NULL;
    }
    Error error;
    Channel *channel = channel_new(router->clients, kind, request, token);
    if (read_place(channel, request, &error))
        return channel;
    channel_refuse(channel, REFUSAL(400, "invalid_request", error.message));
    return NULL;
}

void route_poll(Router *router, Request *request, char **names) {
    (void)names;
    const char *wait_text = request_query(request, "wait");
    char *end = NULL;
    double wait = wait_text && *wait_text ? strtod(wait_text, &end) : DEFAULT_WAIT_SECONDS;
    if ((end && *end) || !(wait >= 0)) {
        refuse(request, 400, "invalid_request", "wait must be a number of seconds from 0 to %d, got \"%s\"",
               LONGEST_WAIT_SECONDS, wait_text);
        return;
    }
    Channel *channel = open_channel(router, CHANNEL_POLL, request, request_bearer(request));
    if (channel) {
        channel->answer_by = clock_seconds() + fmin(wait, LONGEST_WAIT_SECONDS);
        channel_admit(channel);
    }
}

void route_post(Router *router, Request *request, char **names) {
    (void)names;
    Channel *channel = open_channel(router, CHANNEL_POST, request, request_bearer(request));
    if (channel)
        channel_admit(channel);
}

static void take_message(void *owner, const char *bytes, size_t size) {
    Channel *channel = owner;
    if (channel->session)
        message_handle(channel, bytes, size);
}

static void take_drained(void *channel) {
    channel_wake(channel);
}

static void take_closed(void *channel) {
    channel_free(channel);
}

void route_socket(Router *router, Request *request, char **names) {
    static const SocketHandlers handlers = {take_message, take_drained, take_closed, MESSAGE_MAX_BYTES};
    (void)names;
    const char *token = request_query(request, "token");
    if (!token)
        token = request_bearer(request);
    Error error;
    Channel *channel = channel_new(router->clients, CHANNEL_SOCKET, request, token ? token : "");
    bool valid = read_place(channel, request, &error) &&
                 read_choice(request, "encoding", "json", "binary", &channel->binary, &error);
    channel->request = NULL;
    channel->socket = socket_accept(request, &handlers, channel);
    if (!channel->socket) {
        refuse(request, 400, "invalid_request", "this route needs a WebSocket handshake, version 13");
        channel_free(channel);
    } else if (valid) {
        channel_admit(channel);
    } else {
        channel_refuse(channel, REFUSAL(400, "invalid_request", error.message));
    }
}
