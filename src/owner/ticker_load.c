/* From a claimed world to a simulation. A re-import or a change of settings comes this way again, as a
 * restart does. */
#include "owner/ticker_state.h"

#include "base/clock.h"
#include "store/population.h"
#include "store/stored_catalog.h"

#include <math.h>
#include <sodium.h>

/* Preparing a large catalog takes seconds, so it is done on a pool thread, with no connection held. */
typedef struct CatalogJob {
    Job job;
    Inbox *inbox;
    CatalogRows *rows;
    Navigator *navigator;
} CatalogJob;

void ticker_unload(Ticker *ticker) {
    sim_free(ticker->sim);
    navigator_release(ticker->navigator);
    free(ticker->map_nos);
    ticker->sim = NULL;
    ticker->navigator = NULL;
    ticker->map_nos = NULL;
}

static bool prepare(Job *job, Database *database, Error *error) {
    (void)database;
    CatalogJob *self = CONTAINER_OF(job, CatalogJob, job);
    Catalog *catalog = catalog_rows_build(self->rows, error);
    self->navigator = catalog ? navigator_new(catalog) : NULL;
    return catalog != NULL;
}

static void finish_preparing(Job *job) {
    Inbox *inbox = CONTAINER_OF(job, CatalogJob, job)->inbox;
    inbox_request(inbox, TICKER_TAKE_CATALOG);
    inbox_release(inbox);
}

static bool read_catalog(Ticker *ticker, Database *database, Error *error) {
    CatalogRows *rows = catalog_rows_read(database, ticker->ownership.world, error);
    if (!rows)
        return false;
    ticker->catalog_job = NEW(CatalogJob);
    *ticker->catalog_job =
        (CatalogJob){{.work = prepare, .finish = finish_preparing}, inbox_retain(ticker->inbox), rows, NULL};
    return true;
}

bool ticker_read_catalog(Ticker *ticker) {
    ticker_unload(ticker);
    if (!ticker_try(ticker, read_catalog))
        return false;
    job_pool_submit(ticker->context->runtime->pools[POOL_CATALOG], &ticker->catalog_job->job);
    return ticker_enter(ticker, STATE_PREPARING_CATALOG);
}

bool ticker_await_catalog(Ticker *ticker) {
    if (!inbox_take_request(ticker->inbox, TICKER_TAKE_CATALOG))
        return ticker_needs(ticker, NEED_WAIT, INFINITY);
    CatalogJob *prepared = ticker->catalog_job;
    Ownership *ownership = &ticker->ownership;
    ticker->navigator = prepared->navigator;
    ticker_enter(ticker, ticker->navigator ? STATE_READING_POPULATION : STATE_READING_CATALOG);
    if (ticker->navigator) {
        ownership->rules = catalog_rows_rules(prepared->rows);
        ownership->catalog = navigator_catalog(ticker->navigator);
        ownership->map_nos = ticker->map_nos = catalog_rows_map_nos(prepared->rows);
        ticker->placed_through = 0;
    } else {
        ticker->retry.delay = 1; /* It fails in the same way until the world is imported again. */
        ticker_fail(ticker, &prepared->job.error);
    }
    catalog_rows_free(prepared->rows);
    free(prepared);
    return ticker->navigator != NULL;
}

static bool read_population(Ticker *ticker, Database *database, Error *error) {
    const Ownership *ownership = &ticker->ownership;
    Population population = {0};
    if (!population_read(database, ownership, &population, error))
        return false;
    SimStart start = {ownership->tick, ownership->highest_revision,
                      ticker->context->runtime->settings->grace_seconds, 0};
    randombytes_buf(&start.seed, sizeof start.seed);
    Sim *sim = ticker->sim = sim_new(ticker->navigator, &ownership->rules, start);
    ARRAY_EACH (lock, &population.locks)
        sim_set_locked(sim, lock->gate, lock->locked);
    ARRAY_EACH (npc, &population.npcs)
        sim_add_npc(sim, npc->id, npc->tile, npc->home, npc->facing, npc->settings);
    ARRAY_EACH (row, &population.characters)
        sim_add_character(sim, row);
    population_free(&population);
    return true;
}

bool ticker_read_population(Ticker *ticker) {
    if (!ticker_try(ticker, read_population))
        return false;
    inbox_request(ticker->inbox, TICKER_READ_COMMANDS | TICKER_READ_WORLDS);
    ticker->due_at = clock_seconds();
    return ticker_finish_tick(ticker, TICK_FIRST, ticker->due_at);
}
