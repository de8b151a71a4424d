/* From a prepared catalog to a simulation: who and what is in the world. */
#include "owner/ticker_state.h"

#include "base/clock.h"
#include "store/population.h"

#include <sodium.h>

void ticker_set_definitions(Ticker *ticker, const char *json) {
    Definitions *definitions = definitions_from_json(json);
    ticker->definitions_version = definitions_version(definitions);
    sim_set_definitions(ticker->sim, definitions);
    definitions_release(definitions);
}

static void set_tiles(Sim *sim, const StoredTiles *stored) {
    const Tile *tiles = stored->tiles.items;
    for (size_t first = 0, end; first < stored->tiles.count; first = end) {
        for (end = first + 1;
             end < stored->tiles.count && tile_equal(tiles[end], tile_step(tiles[end - 1], FACING_EAST));)
            end++;
        sim_set_tiles(sim, tiles[first], (int32_t)(end - first), stored->terrain);
    }
}

static void populate(Ticker *ticker, const Population *population) {
    const Ownership *ownership = &ticker->ownership;
    SimStart start = {ownership->tick, ownership->highest_revision,
                      ticker->context->runtime->settings->grace_seconds, 0};
    randombytes_buf(&start.seed, sizeof start.seed);
    Sim *sim = ticker->sim = sim_new(ticker->navigator, &ownership->rules, start);
    sim_set_time(sim, clock_unix_seconds());
    ticker_set_definitions(ticker, population->definitions);
    ARRAY_EACH (stored, &population->terrains)
        set_tiles(sim, stored);
    ARRAY_EACH (prop, &population->props)
        sim_set_prop(sim, prop->id, prop->tile, prop->type, prop->metadata, prop->triggers);
    ARRAY_EACH (lock, &population->locks)
        sim_set_locked(sim, lock->gate, lock->locked);
    ARRAY_EACH (npc, &population->npcs)
        sim_add_npc(sim, npc->id, npc->tile, npc->home, npc->facing, npc->settings);
    ARRAY_EACH (row, &population->characters)
        sim_add_character(sim, row);
}

bool ticker_load_population(Ticker *ticker) {
    Task *task = &ticker->task;
    Population population = {0};
    Error error;
    Database *database = tickers_begin_try(&task, 1, &error);
    bool done = database && population_read(database, &ticker->ownership, &population, &error);
    tickers_end_try(&task, 1, database, done ? NULL : &error);
    if (!done)
        return false;
    populate(ticker, &population);
    population_free(&population);
    inbox_request(ticker->inbox, TICKER_READ_COMMANDS | TICKER_READ_WORLDS);
    ticker->due_at = clock_seconds();
    return ticker_finish_tick(ticker, TICK_FIRST, ticker->due_at);
}
