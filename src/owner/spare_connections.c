/* Lends a heavy tick spare connections, unless they have just failed. */
#include "owner/ticker_state.h"

#include "base/clock.h"
#include "base/log.h"

#include <math.h>

enum { LONGEST_REST_SECONDS = 300 };

/* The cause may last: a game's trigger can make two of our own transactions wait for each other. */
static void rest_spares(Ticker *ticker, const Error *cause) {
    ticker->spares_rest = fmin(fmax(2 * ticker->spares_rest, 1), LONGEST_REST_SECONDS);
    ticker->spares_from = clock_seconds() + ticker->spares_rest;
    log_warning("world \"%s\" writes on one connection for %g s: %s", ticker->ownership.world,
                ticker->spares_rest, cause->message);
}

Spares ticker_take_spares(Ticker *ticker) {
    Spares spares = {0};
    if (!tick_is_heavy(&ticker->commit) || clock_seconds() < ticker->spares_from)
        return spares;
    Error error = {0};
    Database *spare;
    while (spares.count + 1 < (size_t)ticker->context->runtime->settings->tick_connections &&
           (spare = connections_take_spare(ticker->context->connections, &error)))
        *ARRAY_ADD(&spares) = spare;
    if (error.message[0])
        rest_spares(ticker, &error);
    return spares;
}

void ticker_give_back_spares(Ticker *ticker, Spares *spares, const Error *failure) {
    if (spares->count && failure)
        rest_spares(ticker, failure);
    else if (spares->count && clock_seconds() >= ticker->spares_from)
        ticker->spares_rest = 0;
    ARRAY_EACH (spare, spares)
        connections_give_back(ticker->context->connections, *spare);
    ARRAY_FREE(spares);
}
