/* A tick's order, and its rhythm. */
#include "owner/ticker_state.h"

#include "base/clock.h"
#include "base/log.h"

#include <math.h>

/* How long searches that have just been asked for may hold up a tick, at most, as a share of it. */
static const double SEARCH_SHARE = 0.05;
static const double SEARCH_TURN_SECONDS = 0.002;

/* Commits between steps are at least this far apart, so that what arrives together shares one. */
static const double BETWEEN_STEPS_GAP_SECONDS = 0.002;
/* A world that sleeps does so once it has been idle for this long. */
static const double IDLE_SECONDS = 3;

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
    if (!ownership->rules.is_created)
        log_info("serving world \"%s\": %zu maps, a tick every %.4g ms", ownership->world,
                 ownership->catalog->maps.count, ownership->rules.tick_ms);
    ticker->idle_since = 0;
    ticker->due_at =
        first_phase_from(ticker, clock_seconds() + ticker_period(ticker) * (PHASES - 1) / PHASES);
}

/* A rest as long as the commit leaves a busy world's worker and connection to others half of the time. */
static void rest_between_steps(Ticker *ticker) {
    double now = clock_seconds();
    ticker->between_seconds = fmin(now - ticker->between_began_at, ticker_period(ticker) / 4);
    ticker->between_from = now + fmax(BETWEEN_STEPS_GAP_SECONDS, ticker->between_seconds);
}

void ticker_after_commit(Ticker *ticker) {
    ticker_forget_causes(ticker);
    tick_free(ticker->commit.tick);
    ticker->commit.tick = NULL;
    ticker_enter(ticker, STATE_BETWEEN_TICKS);
    if (ticker->purpose == TICK_FIRST) {
        begin_ticking(ticker);
    } else if (ticker->purpose == TICK_STEP) {
        ticker_save_npcs(ticker);
        schedule_next_tick(ticker);
        ticker->owes_bisection = ticker->bisections.all.count > 0;
    } else if (ticker->purpose == TICK_BETWEEN_STEPS) {
        rest_between_steps(ticker);
    } else if (ticker->ownership.falls_asleep || inbox_take_request(ticker->inbox, TICKER_STOP)) {
        ticker_close(ticker, STATE_RELEASING);
    } else {
        ticker_enter(ticker, STATE_READING_CATALOG);
    }
    ticker_needs(ticker, NEED_WAIT, clock_seconds());
}

/* Ends the simulation's tick, and commits it unless it has nothing to store or to tell. */
bool ticker_finish_tick(Ticker *ticker, TickPurpose purpose, double began) {
    Tick *tick = ticker->commit.tick = sim_finish_tick(ticker->sim);
    if (tick->is_step) {
        ticker->step_time = clock_unix_seconds() - (clock_seconds() - ticker->due_at);
        ticker->stats.movers = tick->mover_count;
        ticker->stats.present = tick->present_count;
    }
    if (purpose == TICK_STEP)
        ticker_collect_npcs(ticker, tick);
    tick->time = ticker->step_time;
    ticker->purpose = purpose;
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
    sim_set_time(ticker->sim, clock_unix_seconds());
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

static bool wants_commit(Ticker *ticker) {
    return sim_wants_commit(ticker->sim) || ticker->applied_commands.count ||
           inbox_has_request(ticker->inbox, TICKER_VERIFY);
}

static bool has_waiting_work(Ticker *ticker) {
    return wants_commit(ticker) || inbox_has_request(ticker->inbox, TICKER_READ_COMMANDS);
}

/* A commit that would make the step late waits for it, and the step then takes its work along. */
static bool may_commit_between_steps(const Ticker *ticker, double now) {
    return now >= ticker->between_from && now + ticker->between_seconds < ticker->due_at;
}

static bool must_save_all(Ticker *ticker) {
    return inbox_take_request(ticker->inbox, TICKER_STOP) ||
           inbox_catalog_version(ticker->inbox) > ticker->ownership.rules.catalog_version;
}

static double sleeps_at(Ticker *ticker, double now) {
    if (!ticker->ownership.rules.sleeps || !sim_is_idle(ticker->sim) || has_waiting_work(ticker) ||
        ticker->stored_placed_version != ticker->ownership.rules.catalog_version)
        ticker->idle_since = 0;
    else if (!ticker->idle_since)
        ticker->idle_since = now;
    return ticker->idle_since ? ticker->idle_since + IDLE_SECONDS : INFINITY;
}

static void search_for_a_turn(Ticker *ticker, double began) {
    for (double until = fmin(ticker->due_at, began + SEARCH_TURN_SECONDS);
         clock_seconds() < until && sim_plan(ticker->sim);)
        continue;
}

/* Between steps a world commits what should not wait, and searches a short turn at a time. */
bool ticker_await_tick(Ticker *ticker) {
    double now = ticker->between_began_at = clock_seconds();
    sim_set_time(ticker->sim, clock_unix_seconds());
    if (must_save_all(ticker))
        return ticker_enter(ticker, STATE_SAVING_ALL);
    if (now >= ticker->due_at && !ticker->owes_bisection)
        return ticker_enter(ticker, STATE_TICKING);
    bool may_commit = ticker->owes_bisection || may_commit_between_steps(ticker, now);
    if (!ticker_apply_inputs(ticker) || (may_commit && !ticker_apply_commands(ticker)))
        return false;
    ticker->owes_bisection = false;
    now = ticker_count_phase(ticker, PHASE_INPUT, now);
    /* A search can end a walk at once, so it comes first. Long ones wait if something else is to be
     * committed. */
    if (may_commit && wants_commit(ticker))
        search_for_new_walks(ticker, now + SEARCH_TURN_SECONDS);
    else
        search_for_a_turn(ticker, now);
    now = ticker_count_phase(ticker, PHASE_SEARCH, now);
    if (may_commit && wants_commit(ticker))
        return ticker_finish_tick(ticker, TICK_BETWEEN_STEPS, now);
    double next = sleeps_at(ticker, now);
    if ((ticker->ownership.falls_asleep = next <= now))
        return ticker_enter(ticker, STATE_SAVING_ALL);
    double commit_at = fmax(now, ticker->between_from);
    if (has_waiting_work(ticker) && may_commit_between_steps(ticker, commit_at))
        next = fmin(next, commit_at);
    return ticker_needs(ticker, sim_has_plans(ticker->sim) ? NEED_SEARCH : NEED_WAIT,
                        fmin(next, ticker->due_at));
}

/* A last commit, in which nobody moves, stores all that the next simulation starts from. */
bool ticker_save_all(Ticker *ticker) {
    if (!ticker_apply_inputs(ticker) || !ticker_apply_arrivals(ticker))
        return false;
    ticker->ownership.falls_asleep &= sim_is_idle(ticker->sim);
    if (!ticker->ownership.falls_asleep && !must_save_all(ticker))
        return ticker_enter(ticker, STATE_BETWEEN_TICKS);
    sim_save_everything(ticker->sim);
    ticker->due_at = clock_seconds();
    return ticker_finish_tick(ticker, TICK_LAST, ticker->due_at);
}
