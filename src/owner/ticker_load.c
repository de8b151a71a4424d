/* From a claimed world to its prepared catalog. A re-import or a change of settings comes this way again, as
 * a restart does. */
#include "owner/ticker_state.h"

#include "store/stored_catalog.h"

#include <math.h>

void ticker_unload(Ticker *ticker) {
    sim_free(ticker->sim);
    shared_catalog_release(ticker->catalog);
    ticker->sim = NULL;
    ticker->catalog = NULL;
    ticker->navigator = NULL;
}

/* Preparing a large catalog takes seconds, so that is done on a pool thread, with no connection held. */
static bool read_world(Ticker *ticker, Database *database, Error *error) {
    Ownership *ownership = &ticker->ownership;
    StoredWorld stored;
    if (!stored_world_read(database, ownership->world, &stored, error))
        return false;
    ownership->is_removed = !stored.exists || stored.rules.world_no != ownership->rules.world_no;
    if (ownership->is_removed)
        return true;
    /* It is kept through a change of settings, but never beside the one that replaces it. */
    SharedCatalog *kept = NULL;
    if (ticker->catalog && shared_catalog_has_key(ticker->catalog, &stored.key)) {
        kept = ticker->catalog;
        ticker->catalog = NULL;
    }
    ticker_unload(ticker);
    ownership->rules = stored.rules;
    ticker->catalog =
        catalog_cache_hold(ticker->context->runtime->catalogs, &stored.key, ticker->inbox, database);
    shared_catalog_release(kept);
    return true;
}

bool ticker_read_catalog(Ticker *ticker) {
    if (!ticker_try(ticker, read_world))
        return false;
    if (!ticker->ownership.is_removed)
        return ticker_enter(ticker, STATE_PREPARING_CATALOG);
    ticker_close(ticker, STATE_ENDED);
    return false;
}

bool ticker_await_catalog(Ticker *ticker) {
    if (!inbox_take_request(ticker->inbox, TICKER_TAKE_CATALOG))
        return ticker_needs(ticker, NEED_WAIT, INFINITY);
    Error error;
    ticker->navigator = shared_catalog_navigator(ticker->catalog, &error);
    if (!ticker->navigator) {
        ticker_enter(ticker, STATE_READING_CATALOG);
        ticker->retry.delay = 1; /* It may fail in the same way until the world is imported again. */
        ticker_fail(ticker, &error);
        return false;
    }
    ticker->ownership.catalog = navigator_catalog(ticker->navigator);
    ticker->ownership.map_nos = shared_catalog_map_nos(ticker->catalog);
    ticker->placed_through = 0;
    return ticker_enter(ticker, STATE_READING_POPULATION);
}
