/* Takes out of a tick what the game refuses, so that the rest can commit. */
#include "owner/ticker_state.h"

#include "base/clock.h"
#include "base/log.h"
#include "store/population.h"

/* A game may use a trigger as a wall, and then refuses all day. */
static const double LOG_EVERY_SECONDS = 60;

static bool read_stored_rows(Ticker *ticker, Population *stored) {
    NumberList character_nos = {0};
    IdList npc_ids = {0};
    ARRAY_EACH (refusal, &ticker->commit.refusals) {
        if (refusal->npc_id)
            *ARRAY_ADD(&npc_ids) = refusal->npc_id;
        else if (refusal->character_no)
            *ARRAY_ADD(&character_nos) = refusal->character_no;
    }
    Task *task = &ticker->task;
    Error error;
    Database *database = tickers_begin_try(&task, 1, &error);
    bool done = database &&
                characters_read(database, &ticker->ownership, &character_nos, &stored->characters, &error) &&
                (!npc_ids.count || npcs_read(database, &ticker->ownership, &npc_ids, stored, &error));
    tickers_end_try(&task, 1, database, done ? NULL : &error);
    ARRAY_FREE(&character_nos);
    ARRAY_FREE(&npc_ids);
    return done;
}

static void log_refusal(Ticker *ticker) {
    if (ticker->refusal_logged_at && clock_seconds() < ticker->refusal_logged_at + LOG_EVERY_SECONDS)
        return;
    ticker->refusal_logged_at = clock_seconds();
    log_warning("a rule of the game refused a change in world \"%s\": %s", ticker->ownership.world,
                ticker->commit.refusals.items[0].reason);
}

static bool undo(Ticker *ticker, const Population *stored) {
    RefusedTick refused = {.tick = ticker->commit.tick,
                           .refusals = &ticker->commit.refusals,
                           .characters = &stored->characters,
                           .npcs = &stored->npcs,
                           .commands = &ticker->applied_commands,
                           .inputs = &ticker->applied_inputs,
                           .next_inputs = &ticker->inputs_of_next_commit};
    log_refusal(ticker);
    bool done = sim_undo_refused(ticker->sim, &refused);
    bisections_narrow(&ticker->bisections, &refused.suspects);
    rule_refusals_free(&ticker->commit.refusals);
    return done;
}

bool ticker_undo_refused(Ticker *ticker) {
    Population stored = {0};
    bool has_rows = read_stored_rows(ticker, &stored), is_undone = has_rows && undo(ticker, &stored);
    population_free(&stored);
    if (has_rows && !is_undone)
        ticker_give_up(ticker, COMMIT_DIVERGED);
    if (!is_undone)
        return false;
    inbox_request(ticker->inbox, TICKER_READ_COMMANDS);
    /* What follows from the refusal needs a commit too. */
    if (ticker->purpose == TICK_LAST && sim_wants_commit(ticker->sim)) {
        ticker->purpose = TICK_BETWEEN_STEPS;
        ticker->ownership.falls_asleep = false;
    }
    ticker->retry.alone = true;
    return ticker_enter(ticker, STATE_COMMITTING);
}
