#include "owner/notice_relay.h"

#include "base/clock.h"

#include <math.h>

/* Below 20 notices a second, their commits seldom meet, even on a slow disk. */
enum { FREQUENT_COUNT = 8 };
static const double COUNT_SECONDS = 0.4, POLL_SECONDS = 0.004, LONGEST_REST_SECONDS = 0.02;
/* Every poll reads the whole table, and autovacuum comes only once a minute. */
static const double VACUUM_SECONDS = 2;

void notice_relay_count(NoticeRelay *relay, NoticeKind kind) {
    if (kind != NOTICE_COMMANDS && kind != NOTICE_TIMERS)
        return;
    double now = clock_seconds();
    if (now > relay->counted_from + COUNT_SECONDS) {
        relay->counted_from = now;
        relay->heard = 0;
    }
    if (++relay->heard >= FREQUENT_COUNT)
        relay->frequent_until = now + COUNT_SECONDS;
}

double notice_relay_due_at(const NoticeRelay *relay) {
    return relay->is_on || relay->frequent_until > fmax(relay->due_at, clock_seconds()) ? relay->due_at
                                                                                        : INFINITY;
}

void notice_relay_run_if_due(NoticeRelay *relay, Database *database) {
    double began = clock_seconds();
    if (began < notice_relay_due_at(relay))
        return;
    relay->is_on = notices_relay(database, !relay->is_on, began < relay->frequent_until);
    double now = clock_seconds();
    double rest = fmax(POLL_SECONDS, fmin(now - began, LONGEST_REST_SECONDS));
    relay->due_at = now + (relay->is_on ? rest : COUNT_SECONDS);
    if (relay->is_on && now > relay->vacuumed_at + VACUUM_SECONDS) {
        notices_vacuum(database);
        relay->vacuumed_at = clock_seconds();
    }
}
