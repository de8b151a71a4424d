#include "routes/guest_limit.h"

#include "base/clock.h"
#include "session/answers.h"

#include <math.h>
#include <stdio.h>

enum { MOST_GUEST_ADDRESSES = 100000 };

typedef struct {
    unsigned char address[16];
    int logins;
} GuestCount;

void guest_limit_free(GuestLimit *limit) {
    GuestCount *count;
    for (size_t position = 0; (count = table_next(&limit->counts_by_address, &position));)
        free(count);
    table_free(&limit->counts_by_address);
    limit->counted_since = clock_seconds();
}

bool guest_limit_admit(GuestLimit *limit, const Settings *settings, Request *request) {
    if (clock_seconds() >= limit->counted_since + 60)
        guest_limit_free(limit);
    GuestCount own = {0};
    request_address(request, settings->proxies, own.address);
    GuestCount *count = table_get(&limit->counts_by_address, VALUE_KEY(own.address));
    if (!count && limit->counts_by_address.count < MOST_GUEST_ADDRESSES) {
        count = memory_copy(&own, sizeof own);
        table_put(&limit->counts_by_address, VALUE_KEY(count->address), count);
    }
    if (count && count->logins < settings->guest_logins_per_minute) {
        count->logins++;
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
