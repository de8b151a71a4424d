#include "server/ticker_inside.h"

#include "base/clock.h"
#include "base/log.h"

#include <math.h>
#include <sodium.h>
#include <sys/eventfd.h>

/* How long searches that have just been asked for may hold up a tick, at most, as a share of it. */
static const double SEARCH_SHARE = 0.05;

void ticker_set_state(Ticker *ticker, TickerState state) {
    ticker->state = state;
    eventfd_write(ticker->context.wake_fd, 1);
}

static double tick_seconds(const Ticker *ticker) {
    return ticker->tenure.rules.tick_ms / 1000;
}

static double count_phase(Ticker *ticker, Phase phase, double began) {
    double now = clock_seconds();
    ticker->stats.phase_seconds[phase] += now - began;
    return now;
}

static void report_lost_commits(Ticker *ticker) {
    log_error("THE DATABASE HAS LOST COMMITS: world \"%s\" is older than tick %lld, which clients were told "
              "of (an asynchronous replica was promoted, or a backup restored); reloading it, and every "
              "client gets a snapshot",
              ticker->tenure.world, (long long)ticker->tick_sent);
    ticker->tick_sent = 0;
}

static bool claim_world(Ticker *ticker, Database *database, Error *error) {
    Claim claim;
    if (!tenure_claim(&ticker->tenure, database, &claim, error))
        return false;
    ticker->lost = !claim.owned;
    if (claim.stored_tick < ticker->tick_sent)
        report_lost_commits(ticker);
    ticker->stored_placed_version = ticker->tenure.placed_version;
    return claim.owned && lease_announce(database, error);
}

static bool load(Ticker *ticker, Database *database, Error *error) {
    Tenure *tenure = &ticker->tenure;
    sim_free(ticker->sim);
    ticker->sim = NULL;
    if (!tenure_load_catalog(tenure, database, error))
        return false;
    SimStart start = {tenure->tick, tenure->highest_revision, ticker->context.settings->grace_seconds, 0};
    randombytes_buf(&start.seed, sizeof start.seed);
    ticker->sim = sim_new(tenure->navigator, &tenure->rules, start);
    ticker->opening =
        (Opening){tenure->navigator, tenure->rules, tenure->highest_revision + 1, tenure->epoch};
    inbox_nudge(ticker->inbox, NUDGE_COMMANDS);
    return tenure_load_population(tenure, database, ticker->sim, error);
}

static bool load_newcomers(Ticker *ticker, Database *database, Error *error) {
    /* One may have come from another world, and its arrival must be in the same tick. */
    inbox_nudge(ticker->inbox, NUDGE_COMMANDS);
    return tenure_load_characters(&ticker->tenure, database, &ticker->newcomers, ticker->sim, error);
}

static bool apply_inputs(Ticker *ticker) {
    inbox_take(ticker->inbox, &ticker->inputs);
    ticker->newcomers.count = 0;
    ARRAY_EACH (input, &ticker->inputs)
        if (!sim_has_character(ticker->sim, input->character_no))
            *ARRAY_ADD(&ticker->newcomers) = input->character_no;
    if (ticker->newcomers.count && !ticker_insist(ticker, load_newcomers))
        return false;
    ARRAY_EACH (input, &ticker->inputs)
        sim_apply_input(ticker->sim, input);
    input_list_clear(&ticker->inputs);
    return true;
}

static bool apply_commands(Ticker *ticker, Database *database, Error *error) {
    bool more = false;
    bool done = tenure_apply_commands(&ticker->tenure, database, ticker->sim, &more, error);
    if (more)
        inbox_nudge(ticker->inbox, NUDGE_COMMANDS);
    return done;
}

static bool apply_arrivals(Ticker *ticker, Database *database, Error *error) {
    return tenure_apply_arrivals(&ticker->tenure, database, ticker->sim, error);
}

static bool load_world_names(Ticker *ticker, Database *database, Error *error) {
    return tenure_load_world_names(database, ticker->sim, error);
}

static bool load_misplaced(Ticker *ticker, Database *database, Error *error) {
    return tenure_load_misplaced(&ticker->tenure, database, ticker->sim, error);
}

static bool gather(Ticker *ticker) {
    const Tenure *tenure = &ticker->tenure;
    return apply_inputs(ticker) &&
           (!inbox_take_nudge(ticker->inbox, NUDGE_WORLDS) || ticker_insist(ticker, load_world_names)) &&
           (tenure->placed_version == tenure->rules.catalog_version ||
            ticker_insist(ticker, load_misplaced)) &&
           (!inbox_take_nudge(ticker->inbox, NUDGE_COMMANDS) || ticker_insist(ticker, apply_commands));
}

static void publish(Ticker *ticker, Database *database) {
    const Tick *tick = committed_tick_contents(ticker->commit.committed);
    bool has_events = tick->events.count, has_transfers = tick->transfers.count;
    ticker->tick_sent = tick->number;
    ticker->stored_placed_version = ticker->tenure.placed_version;
    ticker->stats.steps += tick->steps.count;
    ticker->stats.events += tick->events.count;
    ticker->stats.commands += tick->commands.count;
    if (ticker->context.settings->movement_debug)
        movement_log(&ticker->tenure, tick);
    if (ticker->opening.navigator)
        navigator_retain(ticker->opening.navigator);
    api_post_tick(ticker->context.api, ticker->inbox, ticker->opening.navigator ? &ticker->opening : NULL,
                  ticker->commit.committed);
    ticker->opening.navigator = NULL;
    if (has_events || has_transfers)
        tick_notify(&ticker->tenure, database, has_events, has_transfers);
}

static bool commit_and_publish(Ticker *ticker, Database *database, Error *error) {
    CommitResult result = ticker_commit(ticker, database, error);
    if (result == COMMIT_DONE)
        publish(ticker, database);
    else if (result == COMMIT_REPLACED)
        log_warning("world \"%s\" was taken by another server", ticker->tenure.world);
    else if (result == COMMIT_PAST_IS_LOST)
        report_lost_commits(ticker);
    else if (result == COMMIT_DIVERGED)
        log_warning("reloading world \"%s\": the database no longer holds what its tick was made from",
                    ticker->tenure.world);
    ticker->lost = result != COMMIT_DONE && result != COMMIT_AGAIN;
    return result == COMMIT_DONE;
}

/* Ends the simulation's tick, and commits it unless it has nothing to store or to tell. */
static bool finish_tick(Ticker *ticker, double began) {
    Tick *tick = sim_finish_tick(ticker->sim);
    tick->time = clock_unix_seconds() - (clock_seconds() - ticker->due_at);
    ticker->stats.movers = tick->mover_count;
    ticker->stats.present = tick->present_count;
    began = count_phase(ticker, PHASE_SIMULATE, began);
    ticker->commit = (Commit){.tick = tick};
    bool done = true;
    if (inbox_take_nudge(ticker->inbox, NUDGE_VERIFY) || !tick_is_empty(tick) || ticker->opening.navigator ||
        ticker->stored_placed_version != ticker->tenure.placed_version) {
        done = ticker_insist(ticker, commit_and_publish);
        histogram_add(&ticker->stats.commits, count_phase(ticker, PHASE_COMMIT, began) - began);
    }
    tick_free(ticker->commit.tick);
    return done;
}

static void schedule_next_tick(Ticker *ticker) {
    TickStats *stats = &ticker->stats;
    double now = clock_seconds(), took = now - ticker->due_at, period = tick_seconds(ticker);
    histogram_add(&stats->ticks, took);
    stats->overruns += took > period;
    if (now > ticker->longest_since + 10) {
        stats->longest_tick_seconds = ticker->longest_seconds;
        ticker->longest_seconds = 0;
        ticker->longest_since = now;
    }
    ticker->longest_seconds = fmax(ticker->longest_seconds, took);
    stats->longest_tick_seconds = fmax(stats->longest_tick_seconds, took);
    inbox_set_stats(ticker->inbox, stats);
    /* A small overrun is made up by the next tick. After a stall the clock starts afresh, with no burst. */
    ticker->due_at = took > 1.5 * period ? now + period : ticker->due_at + period;
}

static bool run_tick(Ticker *ticker) {
    double began = clock_seconds();
    if (!gather(ticker))
        return false;
    began = count_phase(ticker, PHASE_INPUT, began);
    for (double until = began + SEARCH_SHARE * tick_seconds(ticker);
         sim_plan(ticker->sim) && sim_has_unseen_plans(ticker->sim) && clock_seconds() < until;)
        continue;
    began = count_phase(ticker, PHASE_SEARCH, began);
    if (inbox_take_nudge(ticker->inbox, NUDGE_SAVE_NPCS))
        sim_save_everything(ticker->sim);
    sim_advance(ticker->sim);
    if (!finish_tick(ticker, began))
        return false;
    ticker_save_npcs(ticker);
    schedule_next_tick(ticker);
    return true;
}

/* Searches use the time between ticks. False if the ticker is lost. */
static bool await_tick(Ticker *ticker) {
    for (double now;
         (now = clock_seconds()) < ticker->due_at && !inbox_take_nudge(ticker->inbox, NUDGE_STOP);) {
        if (!apply_inputs(ticker))
            return false;
        now = count_phase(ticker, PHASE_INPUT, now);
        bool busy = true;
        for (double until = fmin(ticker->due_at, now + 0.002); busy && clock_seconds() < until;)
            busy = sim_plan(ticker->sim);
        count_phase(ticker, PHASE_SEARCH, now);
        if (!busy)
            inbox_wait(ticker->inbox, ticker->due_at, true);
    }
    return true;
}

/* One catalog's time: until the world is imported again, or the ticker stops or is lost. */
static bool run_simulation(Ticker *ticker) {
    if (!ticker_insist(ticker, load))
        return false;
    ticker->due_at = clock_seconds();
    if (!finish_tick(ticker, ticker->due_at))
        return false;
    ticker_set_state(ticker, TICKER_RUNNING);
    log_info("serving world \"%s\": %zu maps, a tick every %.4g ms", ticker->tenure.world,
             navigator_catalog(ticker->tenure.navigator)->maps.count, ticker->tenure.rules.tick_ms);
    ticker->due_at = clock_seconds() + tick_seconds(ticker);
    while (await_tick(ticker) && !inbox_take_nudge(ticker->inbox, NUDGE_STOP) &&
           inbox_catalog_version(ticker->inbox) <= ticker->tenure.rules.catalog_version)
        if (!run_tick(ticker))
            return false;
    /* A last tick in which nobody moves stores all that the next simulation starts from. */
    if (ticker->lost || !apply_inputs(ticker) ||
        (inbox_take_nudge(ticker->inbox, NUDGE_COMMANDS) && !ticker_insist(ticker, apply_arrivals)))
        return false;
    sim_save_everything(ticker->sim);
    ticker->due_at = clock_seconds();
    return finish_tick(ticker, ticker->due_at) && !inbox_take_nudge(ticker->inbox, NUDGE_STOP);
}

static bool release(Ticker *ticker, Database *database, Error *error) {
    return tenure_release(&ticker->tenure, database, error);
}

static void *run(void *context) {
    Ticker *ticker = context;
    if (ticker_insist(ticker, claim_world))
        while (run_simulation(ticker))
            continue;
    api_post_world_closed(ticker->context.api, ticker->inbox);
    Error error;
    if (!ticker->lost && !ticker_try(ticker, release, &error))
        log_warning("could not hand over world \"%s\": %s", ticker->tenure.world, error.message);
    ticker_set_state(ticker, TICKER_ENDED);
    return NULL;
}

static void ticker_free(Ticker *ticker) {
    ticker_drop_npc_save(ticker);
    sim_free(ticker->sim);
    tenure_free(&ticker->tenure);
    input_list_clear(&ticker->inputs);
    ARRAY_FREE(&ticker->inputs);
    ARRAY_FREE(&ticker->newcomers);
    inbox_release(ticker->inbox);
    free(ticker);
}

Ticker *ticker_start(const TickerContext *context, const char *world, int64_t tick_sent) {
    Ticker *ticker = NEW(Ticker);
    ticker->context = *context;
    ticker->inbox = inbox_new(world);
    ticker->tenure = (Tenure){.world = inbox_world(ticker->inbox), .server_id = context->server_id};
    ticker->tick_sent = tick_sent;
    if (pthread_create(&ticker->thread, NULL, run, ticker) == 0)
        return ticker;
    ticker_free(ticker);
    return NULL;
}

TickerState ticker_state(const Ticker *ticker) {
    return ticker->state;
}

Inbox *ticker_inbox(const Ticker *ticker) {
    return ticker->inbox;
}

int64_t ticker_join(Ticker *ticker) {
    pthread_join(ticker->thread, NULL);
    int64_t tick_sent = ticker->tick_sent;
    ticker_free(ticker);
    return tick_sent;
}
