/* Decides when this server polls for notices and sends them, so that the game's transactions need not.
 * sql/notices.sql says why. A zeroed NoticeRelay is off. */
#ifndef WAYSTONE_OWNER_NOTICE_RELAY_H
#define WAYSTONE_OWNER_NOTICE_RELAY_H
#include "store/notice.h"

typedef struct {
    int heard; /* Since counted_from. */
    double counted_from, frequent_until, due_at, vacuumed_at;
    bool is_on;
} NoticeRelay;

void notice_relay_count(NoticeRelay *relay, NoticeKind kind); /* For each notice that this server hears. */
double notice_relay_due_at(const NoticeRelay *relay);         /* INFINITY while there is nothing to do. */
void notice_relay_run_if_due(NoticeRelay *relay, Database *database);
#endif
