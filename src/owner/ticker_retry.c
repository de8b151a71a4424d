/* Tries at the database. A connection is held only for one try, and between tries the world holds nothing. */
#include "owner/ticker_state.h"

#include "base/clock.h"
#include "base/log.h"
#include "store/sql_constants.h"

#include <math.h>
#include <sodium.h>

/* A lock or a slow answer is ridden out for this long before clients are turned away, */
static const double PATIENCE_SECONDS = 3;
/* and a lock for this long before it counts as a failure. */
static const double QUIET_SECONDS = 0.4;
static const double FIRST_DELAY_SECONDS = 0.01, LONGEST_DELAY_SECONDS = 0.5;

int ticker_lock_timeout_ms(const Ticker *ticker) {
    enum { LEAST_MS = 10, MOST_MS = 500, ROWS_PER_MS = 40 };
    /* A large tick is dear to write again. */
    double for_size = ticker->commit.tick ? (double)tick_row_count(ticker->commit.tick) / ROWS_PER_MS : 0;
    return (int)fmin(MOST_MS, LEAST_MS + fmax(for_size, ticker->task.lock_patience_seconds * 1000));
}

Database *tickers_begin_try(Task **tasks, size_t count, Error *error) {
    double now = clock_seconds();
    for (size_t i = 0; i < count; i++) {
        Ticker *ticker = ticker_of(tasks[i]);
        if (ticker->retry.since)
            continue;
        ticker->retry.since = now;
        inbox_pause_from(ticker->inbox, now + PATIENCE_SECONDS, "it is waiting for the database to answer");
    }
    return connections_take(ticker_of(tasks[0])->context->connections, error);
}

static void report(Ticker *ticker, const Error *error) {
    Retry *retry = &ticker->retry;
    ticker->stats.failed_commits++;
    inbox_set_stats(ticker->inbox, &ticker->stats);
    inbox_pause_from(ticker->inbox, retry->since + (retry->met_a_lock ? PATIENCE_SECONDS : 0),
                     error->message);
    if (!retry->logged || strcmp(error->message, retry->logged) != 0)
        log_warning("world \"%s\" is paused: %s", ticker->ownership.world, error->message);
    free(retry->logged);
    retry->logged = text_copy(error->message);
    if (ticker->status == TICKER_OPENING)
        ticker_set_status(ticker, TICKER_RUNNING);
}

void ticker_fail(Ticker *ticker, const Error *failure) {
    Retry *retry = &ticker->retry;
    double now = clock_seconds();
    Error error = *failure;
    retry->since = retry->since ? retry->since : now;
    retry->alone = true;
    retry->met_a_lock = database_error_is_a_lock(&error);
    if (retry->met_a_lock)
        error_prefix(&error, "a row that the tick needs is locked by another transaction");
    /* The try after a fenced commit finds out why, and most often the world was removed. */
    bool is_quiet = (retry->met_a_lock && now < retry->since + QUIET_SECONDS) ||
                    strcmp(error.sqlstate, STATE_FENCED) == 0;
    if (!is_quiet)
        report(ticker, &error);
    if (!is_quiet && (retry->delay || retry->met_a_lock) && inbox_take_request(ticker->inbox, TICKER_STOP)) {
        log_warning("world \"%s\" stops without its last tick, of which nothing was sent",
                    ticker->ownership.world);
        ticker_close(ticker, STATE_ENDED);
        return;
    }
    retry->delay = retry->met_a_lock || !retry->delay ? FIRST_DELAY_SECONDS
                                                      : fmin(retry->delay * 2, LONGEST_DELAY_SECONDS);
    retry->at = now + retry->delay * (0.5 + randombytes_uniform(1000) / 1000.0);
    ticker_needs(ticker, retry->met_a_lock ? NEED_LOCK : NEED_WAIT, retry->at);
}

static void succeed(Ticker *ticker) {
    inbox_pause_from(ticker->inbox, 0, NULL);
    if (ticker->retry.logged)
        log_info("world \"%s\" resumed after %.1f s", ticker->ownership.world,
                 clock_seconds() - ticker->retry.since);
    free(ticker->retry.logged);
    ticker->retry = (Retry){0};
}

void tickers_end_try(Task **tasks, size_t count, Database *database, const Error *failure) {
    /* The statement's failure may be one world's alone. The connection's is everyone's. */
    bool is_shared = count == 1 || !database || database_is_broken(database);
    if (database)
        connections_give_back(ticker_of(tasks[0])->context->connections, database);
    for (size_t i = 0; i < count; i++) {
        Ticker *ticker = ticker_of(tasks[i]);
        if (!failure) {
            succeed(ticker);
        } else if (is_shared) {
            ticker_fail(ticker, failure);
        } else {
            ticker->retry.alone = true;
            ticker_needs(ticker, NEED_WAIT, clock_seconds());
        }
    }
}

bool ticker_try(Ticker *ticker, DatabaseWork *work) {
    Task *task = &ticker->task;
    Error error;
    Database *database = tickers_begin_try(&task, 1, &error);
    bool done = database && work(ticker, database, &error);
    tickers_end_try(&task, 1, database, done ? NULL : &error);
    return done;
}
