#include "store/tick_commit.h"

#include "sim/committed_tick_new.h"
#include "store/sql_constants.h"
#include "store/tick_checks.h"
#include "store/tick_refusals.h"
#include "store/tick_sharing.h"

/* At 5 µs a step, 50 for each millisecond are a quarter of the tick. */
enum { HEAVY_STEPS = 16000, HEAVY_STEPS_PER_MILLISECOND = 50 };

/* A large tick gets a second more for each so many rows, so that a time-out never makes it impossible. */
enum { ROWS_PER_EXTRA_SECOND = 5000 };

static CommitResult accept(Commit *const *commits, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Commit *commit = commits[i];
        commit->ownership->tick = commit->tick->number;
        commit->ownership->commit_no++;
        commit->ownership->highest_revision = commit->tick->highest_revision;
        commit->outcome_unknown = false;
        commit->committed = committed_tick_new(commit->tick);
    }
    return COMMIT_DONE;
}

bool tick_is_heavy(const Commit *commit) {
    const Rules *rules = &commit->ownership->rules;
    size_t count = commit->tick->moves.count;
    return !rules->free_motion && count >= HEAVY_STEPS &&
           (double)count >= HEAVY_STEPS_PER_MILLISECOND * rules->tick_ms;
}

/* Fences the earlier try, and finds out what became of it. COMMIT_AGAIN with a known outcome: it did not
 * land. */
static CommitResult settle(const CommitMeans *means, Commit *commit, Error *error) {
    const Ownership *ownership = commit->ownership;
    Claim claim = {.ownership = commit->ownership};
    if (!ownerships_claim(means->database, &claim, 1, true, means->lock_timeout_ms, error))
        return COMMIT_AGAIN;
    if (ownership->is_removed)
        return COMMIT_REPLACED;
    if (claim.stored_commit_no < ownership->commit_no)
        return COMMIT_PAST_IS_LOST;
    bool unchanged = claim.stored_commit_no == ownership->commit_no && claim.stored_tick == ownership->tick;
    /* Owning it now does not show that nobody else has in between: an old claim of ours may land late. */
    if (!claim.owned || (!unchanged && !claim.tick_is_ours))
        return COMMIT_REPLACED;
    if (claim.stored_commit_no == ownership->commit_no + 1 && claim.tick_is_whole)
        return accept(&commit, 1);
    commit->outcome_unknown = false;
    return unchanged ? COMMIT_AGAIN : COMMIT_DIVERGED;
}

static bool write_ticks(const CommitMeans *means, Commit *const *commits, size_t count, Error *error) {
    TickWrites writes = {0};
    Statements statements = {0};
    for (size_t i = 0; i < count; i++)
        *ARRAY_ADD(&writes) = (TickWrite){commits[i]->ownership, commits[i]->tick, commits[i]->checks_rows};
    add_clock_statement(&statements, &writes, means->lock_timeout_ms);
    add_content_statements(&statements, &writes);
    ARRAY_FREE(&writes);
    return database_execute_list(means->database, &statements, error);
}

static bool write_once(const CommitMeans *means, Commit *const *commits, size_t count, Error *error) {
    return means->spares.count ? tick_write_shared(means, commits[0], error)
                               : write_ticks(means, commits, count, error);
}

static bool write_with_checks_if_needed(const CommitMeans *means, Commit *const *commits, size_t count,
                                        Error *error) {
    if (write_once(means, commits, count, error))
        return true;
    if (strcmp(error->sqlstate, STATE_UNCHECKED) != 0 || commits[0]->outcome_unknown)
        return false;
    for (size_t i = 0; i < count; i++)
        commits[i]->checks_rows = true;
    return write_once(means, commits, count, error);
}

static CommitResult try_commit(const CommitMeans *means, Commit *const *commits, size_t count, Error *error) {
    CommitResult settled = commits[0]->outcome_unknown ? settle(means, commits[0], error) : COMMIT_AGAIN;
    if (settled != COMMIT_AGAIN || commits[0]->outcome_unknown)
        return settled;
    if (write_with_checks_if_needed(means, commits, count, error))
        return accept(commits, count);
    bool alone = count == 1;
    if (alone && !commits[0]->outcome_unknown && tick_find_refusals(means, commits[0], error))
        return COMMIT_REFUSED;
    for (size_t i = 0; i < count; i++)
        commits[i]->outcome_unknown |=
            database_is_broken(means->database) || (alone && strcmp(error->sqlstate, STATE_FENCED) == 0);
    return alone && strcmp(error->sqlstate, STATE_DIVERGED) == 0 ? COMMIT_DIVERGED : COMMIT_AGAIN;
}

CommitResult ticks_commit(const CommitMeans *means, Commit *const *commits, size_t count, Error *error) {
    size_t extra_seconds = tick_row_count(commits[0]->tick) / ROWS_PER_EXTRA_SECOND;
    database_set_extra_time(means->database, (double)extra_seconds);
    CommitResult result = try_commit(means, commits, count, error);
    database_set_extra_time(means->database, 0);
    return result;
}

void ticks_notify(Database *database, Commit *const *commits, size_t count) {
    Statement call = {
        .sql = "SELECT waystone.announce_ticks(with_events => $with_events, destinations => $destinations)"};
    TextArray with_events = bind_texts(&call, "with_events"),
              destinations = bind_texts(&call, "destinations");
    for (size_t i = 0; i < count; i++) {
        const Tick *tick = commits[i]->tick;
        if (tick->events.count)
            add_text(with_events, commits[i]->ownership->world);
        ARRAY_EACH (transfer, &tick->transfers)
            if (transfer == tick->transfers.items || strcmp(transfer->world, transfer[-1].world) != 0)
                add_text(destinations, transfer->world);
    }
    Error ignored;
    if (with_events.parameter->length || destinations.parameter->length)
        PQclear(database_query(database, &call, &ignored));
    statements_free(&call, 1);
}
