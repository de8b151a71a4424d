/* Takes worlds, and hands them back. */
#include "owner/ticker_state.h"

#include "base/clock.h"
#include "base/log.h"

void ticker_report_lost_commits(Ticker *ticker) {
    log_error(
        "THE DATABASE HAS LOST COMMITS: world \"%s\" is older than what clients were told of (an "
        "asynchronous replica was promoted, or a backup restored); reloading it, and every client gets a "
        "snapshot",
        ticker->ownership.world);
    ticker->commits_sent = 0;
}

void tickers_claim(Task **tasks, size_t count) {
    Claim claims[GROUP_MAX_TASKS];
    for (size_t i = 0; i < count; i++)
        claims[i].ownership = &ticker_of(tasks[i])->ownership;
    Error error;
    Database *database = tickers_begin_try(tasks, count, &error);
    bool done = database && ownerships_claim(database, claims, count, false,
                                             ticker_lock_timeout_ms(ticker_of(tasks[0])), &error);
    /* No other server keeps track of created worlds. */
    bool has_imported = false;
    for (size_t i = 0; done && i < count; i++)
        has_imported |= claims[i].owned && !claims[i].ownership->rules.is_created;
    if (has_imported)
        notice_send(database, NOTICE_WORLDS, "");
    tickers_end_try(tasks, count, database, done ? NULL : &error);
    for (size_t i = 0; done && i < count; i++) {
        Ticker *ticker = ticker_of(tasks[i]);
        if (claims[i].stored_commit_no < ticker->commits_sent)
            ticker_report_lost_commits(ticker);
        ticker->stored_placed_version = ticker->ownership.placed_version;
        ticker_enter(ticker, claims[i].owned ? STATE_READING_CATALOG : STATE_ENDED);
        ticker_needs(ticker, NEED_WAIT, clock_seconds());
    }
}

/* It is tried once: a world that is not handed back is free when the lease ends. */
void tickers_release(Task **tasks, size_t count) {
    Ownership *ownerships[GROUP_MAX_TASKS];
    for (size_t i = 0; i < count; i++) {
        ownerships[i] = &ticker_of(tasks[i])->ownership;
        ticker_enter(ticker_of(tasks[i]), STATE_ENDED);
        ticker_needs(ticker_of(tasks[i]), NEED_WAIT, clock_seconds());
    }
    Connections *connections = ticker_of(tasks[0])->context->connections;
    Error error;
    Database *database = connections_take(connections, &error);
    if (!database || !ownerships_release(database, ownerships, count, &error))
        log_warning("could not hand over world \"%s\"%s: %s", ticker_of(tasks[0])->ownership.world,
                    count > 1 ? " and others" : "", error.message);
    if (database)
        connections_give_back(connections, database);
}
