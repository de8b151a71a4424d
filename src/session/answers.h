/* HTTP answers and refusals. */
#ifndef WAYSTONE_SESSION_ANSWERS_H
#define WAYSTONE_SESSION_ANSWERS_H
#include "net/http.h"
#include "store/tokens.h"
#include "wire/client_message.h"
#include "wire/server_message.h"

typedef struct {
    unsigned status;
    const char *code, *message, *url;
    const char *hint;       /* For Retry-After or Allow. */
    int64_t retry_after_ms; /* 0 if it has none. */
} Refusal;

#define REFUSAL(status, code, message) ((Refusal){status, code, message, NULL, NULL, 0})

void refusal_write(Buffer *out, Refusal refusal);                  /* An error's members. */
void request_set_account(Request *request, const TokenHash *hash); /* Of the secret that it came with. */

void answer_json(Request *request, const char *json, size_t size);
void answer_refusal(Request *request, Refusal refusal);
PRINTF_LIKE(4) void refuse(Request *request, unsigned status, const char *code, const char *format, ...);
Refusal refusal_of_failure(const Error *error); /* Of a job, by its SQLSTATE. */
Refusal refusal_of_token(TokenState state);
Refusal refusal_of_room(Room room);
/* An empty body is {}. Refuses the request if it returns NULL. */
json_t *request_json_object(Request *request);
#endif
