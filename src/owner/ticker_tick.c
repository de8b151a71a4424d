/* A tick's order, and its rhythm. */
#include "owner/ticker_state.h"

#include "base/clock.h"
#include "base/log.h"

#include <math.h>

/* How long searches that have just been asked for may hold up a tick, at most, as a share of it. */
static const double SEARCH_SHARE = 0.05;
static const double SEARCH_TURN_SECONDS = 0.002;

/* Worlds with one tick_ms are due at this many moments of a period, so that they can commit together. */
enum { PHASES = 4 };

static double first_phase_from(const Ticker *ticker, double earliest) {
    double period = ticker_period(ticker), spacing = period / PHASES;
    /* Servers differ, so that they do not all come to the database at once. */
    double offset = spacing * (double)(ticker->ownership.server_id % 1024) / 1024;
    return offset + ceil((earliest - offset) / spacing) * spacing;
}

static void schedule_next_tick(Ticker *ticker) {
    double now = clock_seconds(), took = now - ticker->due_at, period = ticker_period(ticker);
    tick_stats_add_tick(&ticker->stats, now, took, period);
    inbox_set_stats(ticker->inbox, &ticker->stats);
    /* A small overrun is made up by the next tick. After a stall the clock starts afresh, with no burst. */
    ticker->due_at = took > 1.5 * period ? first_phase_from(ticker, now + period) : ticker->due_at + period;
}

static void begin_ticking(Ticker *ticker) {
    const Ownership *ownership = &ticker->ownership;
    ticker_set_status(ticker, TICKER_RUNNING);
    log_info("serving world \"%s\": %zu maps, a tick every %.4g ms", ownership->world,
             ownership->catalog->maps.count, ownership->rules.tick_ms);
    ticker->due_at =
        first_phase_from(ticker, clock_seconds() + ticker_period(ticker) * (PHASES - 1) / PHASES);
}

void ticker_after_commit(Ticker *ticker) {
    tick_free(ticker->commit.tick);
    ticker->commit.tick = NULL;
    ticker_enter(ticker, STATE_BETWEEN_TICKS);
    if (ticker->purpose == TICK_FIRST) {
        begin_ticking(ticker);
    } else if (ticker->purpose == TICK_STEP) {
        ticker_save_npcs(ticker);
        schedule_next_tick(ticker);
    } else if (inbox_take_request(ticker->inbox, TICKER_STOP)) {
        ticker_close(ticker, STATE_RELEASING);
    } else {
        ticker_enter(ticker, STATE_READING_CATALOG);
    }
    if (ticker->state == STATE_BETWEEN_TICKS && !inbox_take_request(ticker->inbox, TICKER_STOP))
        ticker_needs(ticker, sim_has_plans(ticker->sim) ? NEED_SEARCH : NEED_WAIT, ticker->due_at);
    else
        ticker_needs(ticker, NEED_WAIT, clock_seconds());
}

/* Ends the simulation's tick, and commits it unless it has nothing to store or to tell. */
bool ticker_finish_tick(Ticker *ticker, TickPurpose purpose, double began) {
    Tick *tick = ticker->commit.tick = sim_finish_tick(ticker->sim);
    tick->time = clock_unix_seconds() - (clock_seconds() - ticker->due_at);
    ticker->purpose = purpose;
    ticker->stats.movers = tick->mover_count;
    ticker->stats.present = tick->present_count;
    ticker->commit_began_at = ticker_count_phase(ticker, PHASE_SIMULATE, began);
    if (inbox_take_request(ticker->inbox, TICKER_VERIFY) || !tick_is_empty(tick) || purpose == TICK_FIRST ||
        ticker->stored_placed_version != ticker->ownership.placed_version)
        return ticker_enter(ticker, STATE_COMMITTING);
    ticker_after_commit(ticker);
    return false;
}

static void search_for_new_walks(Ticker *ticker, double until) {
    while (sim_plan(ticker->sim) && sim_has_unseen_plans(ticker->sim) && clock_seconds() < until)
        continue;
}

bool ticker_run_tick(Ticker *ticker) {
    double began = clock_seconds();
    if (!ticker_apply_inputs(ticker) || !ticker_learn_of_worlds(ticker) || !ticker_place_misplaced(ticker) ||
        !ticker_apply_commands(ticker))
        return false;
    began = ticker_count_phase(ticker, PHASE_INPUT, began);
    search_for_new_walks(ticker, began + SEARCH_SHARE * ticker_period(ticker));
    began = ticker_count_phase(ticker, PHASE_SEARCH, began);
    if (inbox_take_request(ticker->inbox, TICKER_SAVE_NPCS))
        sim_save_everything(ticker->sim);
    sim_advance(ticker->sim);
    return ticker_finish_tick(ticker, TICK_STEP, began);
}

/* Searches use the time between ticks, a short turn at a time. */
bool ticker_await_tick(Ticker *ticker) {
    double now = clock_seconds();
    if (inbox_take_request(ticker->inbox, TICKER_STOP))
        return ticker_enter(ticker, STATE_SAVING_ALL);
    if (now >= ticker->due_at)
        return ticker_enter(ticker,
                            inbox_catalog_version(ticker->inbox) > ticker->ownership.rules.catalog_version
                                ? STATE_SAVING_ALL
                                : STATE_TICKING);
    if (!ticker_apply_inputs(ticker))
        return false;
    now = ticker_count_phase(ticker, PHASE_INPUT, now);
    for (double until = fmin(ticker->due_at, now + SEARCH_TURN_SECONDS);
         clock_seconds() < until && sim_plan(ticker->sim);)
        continue;
    ticker_count_phase(ticker, PHASE_SEARCH, now);
    return ticker_needs(ticker, sim_has_plans(ticker->sim) ? NEED_SEARCH : NEED_WAIT, ticker->due_at);
}

/* A last tick in which nobody moves stores all that the next simulation starts from. */
bool ticker_save_all(Ticker *ticker) {
    if (!ticker_apply_inputs(ticker) || !ticker_apply_arrivals(ticker))
        return false;
    sim_save_everything(ticker->sim);
    ticker->due_at = clock_seconds();
    return ticker_finish_tick(ticker, TICK_LAST, ticker->due_at);
}
