#include "server/ticker_inside.h"

#include "base/clock.h"
#include "base/log.h"

#include <math.h>
#include <sodium.h>

/* A lock or a slow answer is ridden out for this long before clients are turned away. */
static const double PATIENCE_SECONDS = 3;

bool ticker_try(Ticker *ticker, DatabaseWork *work, Error *error) {
    Database *database = connections_take(ticker->context.connections, error);
    if (!database)
        return false;
    bool done = work(ticker, database, error);
    connections_give_back(ticker->context.connections, database);
    return done;
}

bool ticker_insist(Ticker *ticker, DatabaseWork *work) {
    const char *world = ticker->tenure.world;
    double began = clock_seconds(), delay = 0.01;
    Error error, logged = {0};
    inbox_pause_from(ticker->inbox, began + PATIENCE_SECONDS, "it is waiting for the database to answer");
    while (!ticker->lost && !ticker_try(ticker, work, &error) && !ticker->lost) {
        bool locked = database_error_is_a_lock(&error);
        if (locked)
            error_prefix(&error, "a row that the tick needs is locked by another transaction");
        ticker->stats.failed_commits++;
        inbox_set_stats(ticker->inbox, &ticker->stats);
        inbox_pause_from(ticker->inbox, locked ? began + PATIENCE_SECONDS : began, error.message);
        if (strcmp(error.message, logged.message) != 0)
            log_warning("world \"%s\" is paused: %s", world, error.message);
        logged = error;
        if (ticker->state == TICKER_OPENING)
            ticker_set_state(ticker, TICKER_RUNNING);
        if (inbox_take_nudge(ticker->inbox, NUDGE_STOP) && (delay > 0.01 || locked)) {
            log_warning("world \"%s\" stops without its last tick, of which nothing was sent", world);
            ticker->lost = true;
        }
        inbox_wait(ticker->inbox, clock_seconds() + delay * (0.5 + randombytes_uniform(1000) / 1000.0),
                   false);
        delay = locked ? delay : fmin(delay * 2, 0.5);
    }
    if (ticker->lost)
        return false;
    inbox_pause_from(ticker->inbox, 0, NULL);
    if (logged.message[0])
        log_info("world \"%s\" resumed after %.1f s", world, clock_seconds() - began);
    return true;
}
