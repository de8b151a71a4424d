#include "store/pooler.h"

#include "base/clock.h"
#include "store/notice.h"
#include "store/statement.h"

#include <poll.h>

enum { LISTEN_SECONDS = 3 };

static bool hears_a_notice(Database *listener) {
    for (double deadline = clock_seconds() + LISTEN_SECONDS; clock_seconds() < deadline;) {
        Notice notice;
        if (notice_next(listener, &notice)) {
            free(notice.subject);
            return true;
        }
        poll(&(struct pollfd){notices_socket(listener), POLLIN, 0}, 1, 100);
    }
    return false;
}

static bool keeps_a_session(Database *listener, Database *other, Error *error) {
    if (!database_script(listener, "LISTEN waystone_check", error) ||
        !database_script(other, "NOTIFY waystone_check", error))
        return false;
    return hears_a_notice(listener) ||
           FAIL(error,
                "cannot use this connection: LISTEN hears nothing, as behind PgBouncer in transaction or "
                "statement mode; connect to PostgreSQL directly, or use pool_mode = session");
}

bool pooler_check(const char *url, double timeout_seconds, Error *error) {
    Database *listener = database_open_plain(url, timeout_seconds, error);
    Database *other = listener ? database_open_plain(url, timeout_seconds, error) : NULL;
    bool usable = other && keeps_a_session(listener, other, error);
    database_close(listener);
    database_close(other);
    return usable;
}
