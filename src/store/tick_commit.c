#include "store/tick_commit.h"

#include "store/tick_sharing.h"
#include "store/tick_statements.h"

/* At 5 µs a step, 50 for each millisecond are a quarter of the tick. */
enum { HEAVY_STEPS = 16000, HEAVY_STEPS_A_MILLISECOND = 50 };

struct CommittedTick {
    Tick *tick;
};

Tick *committed_tick_contents(CommittedTick *committed) {
    return committed->tick;
}

void committed_tick_free(CommittedTick *committed) {
    tick_free(committed->tick);
    free(committed);
}

static CommitResult accept(Tenure *tenure, Commit *commit) {
    tenure->tick = commit->tick->number;
    tenure->highest_revision = commit->tick->highest_revision;
    commit->committed = NEW(CommittedTick);
    commit->committed->tick = commit->tick;
    commit->tick = NULL;
    return COMMIT_DONE;
}

bool tick_is_heavy(const Tenure *tenure, const Tick *tick) {
    size_t count = tick->moves.count;
    return !tenure->rules.free_motion && count >= HEAVY_STEPS &&
           (double)count >= HEAVY_STEPS_A_MILLISECOND * tenure->rules.tick_ms;
}

static bool write_tick(const Tenure *tenure, Database *database, const Tick *tick, Error *error) {
    Statement statements[TICK_MAX_STATEMENTS] = {0};
    return database_execute_all(database, statements, tick_statements(tenure, tick, statements), error);
}

CommitResult tick_commit(Tenure *tenure, Database *database, const Spares *spares, Commit *commit,
                         Error *error) {
    if (commit->in_doubt) {
        Claim claim;
        if (!tenure_claim(tenure, database, &claim, error))
            return COMMIT_AGAIN;
        if (claim.stored_tick < tenure->tick)
            return COMMIT_PAST_IS_LOST;
        /* Owning it now does not show that nobody else has in between: an old claim of ours may land late. */
        if (!claim.owned || (claim.stored_tick > tenure->tick && !claim.tick_is_ours))
            return COMMIT_REPLACED;
        if (claim.stored_tick == commit->tick->number)
            return claim.tick_is_whole ? accept(tenure, commit) : COMMIT_DIVERGED;
        if (claim.stored_tick != tenure->tick)
            return COMMIT_DIVERGED;
    }
    commit->in_doubt = false;
    if (spares->count ? tick_write_shared(tenure, database, spares, commit->tick, &commit->in_doubt, error)
                      : write_tick(tenure, database, commit->tick, error))
        return accept(tenure, commit);
    commit->in_doubt |= database_is_broken(database) || strcmp(error->sqlstate, "WS001") == 0;
    return strcmp(error->sqlstate, "WS002") == 0 ? COMMIT_DIVERGED : COMMIT_AGAIN;
}

void tick_notify(const Tenure *tenure, Database *database, bool has_events, bool has_transfers) {
    Statement notify = {.sql = "SELECT CASE WHEN $2 THEN pg_notify('waystone_events', $1) END, "
                               "CASE WHEN $3 THEN pg_notify('waystone', 'w') END"};
    statement_text(&notify, tenure->world);
    statement_integer(&notify, has_events);
    statement_integer(&notify, has_transfers);
    Error ignored;
    PQclear(database_query(database, &notify, &ignored));
}
