#include "routes/guest_limit.h"

#include "base/clock.h"
#include "session/answers.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

enum { MOST_GUEST_ADDRESSES = 100000, ADDRESS_BYTES = 16 };

typedef struct {
    unsigned char address[ADDRESS_BYTES];
    int logins;
} GuestCount;

void guest_limit_free(GuestLimit *limit) {
    GuestCount *count;
    for (size_t position = 0; (count = table_next(&limit->counts_by_address, &position));)
        free(count);
    table_free(&limit->counts_by_address);
    limit->counted_since = clock_seconds();
}

/* NULL if there are too many addresses. */
static GuestCount *count_of(GuestLimit *limit, const void *address) {
    if (clock_seconds() >= limit->counted_since + 60)
        guest_limit_free(limit);
    GuestCount *count = table_get(&limit->counts_by_address, address, ADDRESS_BYTES);
    if (!count && limit->counts_by_address.count < MOST_GUEST_ADDRESSES) {
        count = NEW(GuestCount);
        memcpy(count->address, address, ADDRESS_BYTES);
        table_put(&limit->counts_by_address, VALUE_KEY(count->address), count);
    }
    return count;
}

void guest_limit_count_other(void *limit, const char *address, size_t size) {
    GuestCount *count = size == ADDRESS_BYTES ? count_of(limit, address) : NULL;
    if (count && count->logins < INT_MAX)
        count->logins++;
}

static void tell_others(const Clients *clients, const GuestCount *count) {
    const Runtime *runtime = clients->runtime;
    if (!clients->relay || !runtime->directory)
        return;
    RelayMessage message = {
        .kind = RELAY_GUEST, .body = (const char *)count->address, .body_size = ADDRESS_BYTES};
    ARRAY_EACH (server, &runtime->directory->servers)
        if (server->server_id != runtime->server_id)
            clients->relay->tell(clients->relay, server->server_id, message);
}

bool guest_limit_admit(GuestLimit *limit, const Clients *clients, Request *request) {
    const Settings *settings = clients->settings;
    unsigned char address[ADDRESS_BYTES] = {0};
    request_address(request, settings->proxies, address);
    GuestCount *count = count_of(limit, address);
    if (count && count->logins < settings->guest_logins_per_minute) {
        count->logins++;
        tell_others(clients, count);
        return true;
    }
    char seconds[16];
    Error cause;
    snprintf(seconds, sizeof seconds, "%d", (int)ceil(limit->counted_since + 60 - clock_seconds()));
    error_set(&cause, "this address has made %d guests within a minute, which is the limit",
              settings->guest_logins_per_minute);
    if (!count)
        error_set(&cause, "guests have come from %d addresses within a minute, which is the limit",
                  MOST_GUEST_ADDRESSES);
    answer_refusal(request, (Refusal){429, "rate_limited", cause.message, NULL, seconds, 0});
    return false;
}
