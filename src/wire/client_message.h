/* Reads what a client sends. */
#ifndef WAYSTONE_WIRE_CLIENT_MESSAGE_H
#define WAYSTONE_WIRE_CLIENT_MESSAGE_H
#include "base/error.h"
#include "sim/input.h"
#include "sim/private_data.h"

enum { MESSAGE_MAX_BYTES = 16 << 10, MESSAGE_MAX_DEPTH = 64, CHAT_MAX_BYTES = 1000 };

#define NO_SEQUENCE SEQUENCE_NONE

typedef struct {
    int64_t sequence;
    bool wants_snapshot;
    char *world; /* An intent's, if it names one. */
    Input input;
} ClientMessage;

/* Returns NULL, or the code of the error that it filled. Even then, the sequence is set if it was readable.
 */
const char *client_message_read(const char *bytes, size_t size, ClientMessage *message, Error *error);
void client_message_free(ClientMessage *message);

/* Any JSON value, after a byte order mark if there is one. NULL, with the cause, if it is broken or too deep.
 */
json_t *client_json_read(const char *bytes, size_t size, Error *error);
#endif
