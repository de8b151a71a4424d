#include "session/answers.h"

#include "base/clock.h"
#include "base/json.h"
#include "base/log.h"
#include "store/connection_error.h"
#include "wire/fields.h"

#include <stdarg.h>
#include <stdio.h>

#define JSON_HEADERS "Content-Type", "application/json", "Cache-Control", "no-store"

void answer_json(Request *request, const char *json, size_t size) {
    request_answer(request, 200, json, size, (const char *const[]){JSON_HEADERS, NULL});
}

void request_set_account(Request *request, const TokenHash *hash) {
    memcpy(&request->account, hash, sizeof request->account);
}

static void write_retry_time(Buffer *out, Refusal refusal) {
    if (refusal.retry_after_ms)
        WIRE_INTEGER(out, "retry_after_ms", refusal.retry_after_ms);
}

void refusal_write(Buffer *out, Refusal refusal) {
    char *message = memory_copy(refusal.message, connection_error_public_size(refusal.message));
    wire_error(out, refusal.code, message, refusal.url);
    free(message);
    write_retry_time(out, refusal);
}

void answer_refusal(Request *request, Refusal refusal) {
    const char *headers[] = {JSON_HEADERS, "Access-Control-Expose-Headers", "Retry-After", NULL, NULL, NULL};
    const char **more = &headers[COUNT_OF(headers) - 3];
    if (refusal.status == 429 || refusal.status == 503) {
        more[0] = "Retry-After";
        more[1] = refusal.hint ? refusal.hint : "1";
    } else if (refusal.status == 401 || refusal.status == 405) {
        more[0] = refusal.status == 401 ? "WWW-Authenticate" : "Allow";
        more[1] = refusal.status == 401 ? "Bearer" : refusal.hint;
    }
    Buffer body = {0};
    buffer_add_text(&body, "{\"error\":{");
    refusal_write(&body, refusal);
    buffer_add_byte(&body, '}');
    write_retry_time(&body, refusal);
    if (refusal.url) {
        buffer_add_text(&body, ",\"url\":");
        buffer_add_quoted(&body, refusal.url);
    }
    buffer_add_byte(&body, '}');
    request_answer(request, refusal.status, body.data, body.size, headers);
    buffer_free(&body);
}

void refuse(Request *request, unsigned status, const char *code, const char *format, ...) {
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&message, format, arguments);
    va_end(arguments);
    answer_refusal(request, REFUSAL(status, code, size < 0 ? code : message));
    if (size >= 0)
        free(message);
}

/* The client is not told why a connection failed, so the operator must be. For the loop's thread. */
static void log_connection_error(const Error *error) {
    enum { EVERY_SECONDS = 10 };
    static double quiet_until;
    if (!error->message[connection_error_public_size(error->message)] || clock_seconds() < quiet_until)
        return;
    quiet_until = clock_seconds() + EVERY_SECONDS;
    log_warning("refused a request: %s", error->message);
}

Refusal refusal_of_failure(const Error *error) {
    static const struct {
        const char *sqlstate_prefix;
        unsigned status;
        const char *code;
    } meanings[] = {{"22", 400, "invalid_request"}, {"54", 400, "invalid_request"},
                    {"P0002", 404, "not_found"},    {"42883", 404, "not_found"},
                    {"42501", 403, "forbidden"},    {"23", 409, "conflict"},
                    {"55000", 409, "conflict"}};
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (strncmp(error->sqlstate, meanings[i].sqlstate_prefix, strlen(meanings[i].sqlstate_prefix)) == 0)
            return REFUSAL(meanings[i].status, meanings[i].code, error->message);
    log_connection_error(error);
    return REFUSAL(503, "unavailable", error->message);
}

Refusal refusal_of_token(TokenState state) {
    switch (state) {
    case TOKEN_EXPIRED:
        return REFUSAL(401, "token_expired", "the token has expired; log in again");
    case TOKEN_REPLACED:
        return REFUSAL(401, "token_replaced", "a newer login has replaced the token");
    case TOKEN_REVOKED:
        return REFUSAL(401, "token_revoked", "the token was revoked");
    default:
        return REFUSAL(401, "unauthorized",
                       "the token is missing or unknown; send \"Authorization: Bearer TOKEN\" with one from "
                       "POST /v1/login");
    }
}

Refusal refusal_of_room(Room room) {
    if (room == ROOM_NONE_FOR_ACCOUNT)
        return REFUSAL(429, "rate_limited",
                       "this token's other connections have too much to read; read or close them first");
    return REFUSAL(503, "unavailable", "the server has no memory for an answer this large now");
}

json_t *request_json_object(Request *request) {
    Error error;
    json_t *body =
        request->body.size ? client_json_read(request->body.data, request->body.size, &error) : json_object();
    if (json_is_object(body))
        return body;
    if (body)
        refuse(request, 400, "invalid_request", "the body must be a JSON object");
    else
        refuse(request, 400, "invalid_json", "%s", error.message);
    json_decref(body);
    return NULL;
}
