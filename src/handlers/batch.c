#include "handlers/batch.h"

#include "base/clock.h"

#include <math.h>
#include <stdio.h>

enum { MOST_CALLS = 50, BATCH_MS = 10 };

/* PostgreSQL ends a handler at its time-out. This is for one that catches that error and goes on. */
double batch_deadline_seconds(const Settings *settings) {
    return settings->handler_timeout_ms / 1000.0 + fmin(2, settings->database_timeout_seconds);
}

static void note_failed_transaction(Batch *batch, const Settings *settings, double seconds,
                                    const Error *error) {
    if (batch->queued.count > 1) {
        batch->calls_to_run_alone = batch->queued.count;
        return;
    }
    batch->has_unrecorded_failure = true;
    batch->failure = *error;
    if (error->sqlstate[0] && strcmp(error->sqlstate, "25006") != 0)
        return;
    /* A commit that waits for a standby looks like a time-out too, but then the call has left the queue. */
    bool has_timed_out = seconds >= batch_deadline_seconds(settings);
    if (has_timed_out)
        error_set(&batch->failure, "the handler ran for more than %d ms, and had to be disconnected",
                  settings->handler_timeout_ms);
    snprintf(batch->failure.sqlstate, sizeof batch->failure.sqlstate, "%s",
             has_timed_out ? "57014" : "08006");
}

static bool run_calls(Batch *batch, const HandlerTurn *turn, const Settings *settings, Database *database,
                      Error *error) {
    int most = batch->calls_to_run_alone ? 1 : MOST_CALLS;
    if (!handler_calls_peek(database, batch->world, batch->from_event_id, most, &batch->queued, error))
        return false;
    if (!batch->queued.count) {
        batch->calls_to_run_alone = 0;
        batch->is_drained = true;
        return true;
    }
    batch->from_event_id = batch->queued.event_id;
    double began_at = clock_seconds();
    bool done = handler_calls_run(database, turn, &batch->queued, &batch->report, error);
    batch->seconds = clock_seconds() - began_at;
    if (!done)
        note_failed_transaction(batch, settings, batch->seconds, error);
    batch->is_drained = done && batch->report.calls == batch->queued.count && batch->queued.count < most;
    return done;
}

bool batch_run(Batch *batch, const Runtime *runtime, Database *database, Error *error) {
    HandlerTurn turn = {batch->world, batch->is_served_here, BATCH_MS, runtime->settings->handler_timeout_ms};
    free(batch->report.last_failure);
    batch->report = (HandlerReport){0};
    batch->is_drained = false;
    batch->seconds = 0;
    bool done;
    if (batch->has_unrecorded_failure) {
        done = handler_calls_fail(database, &turn, &batch->queued, &batch->failure, &batch->report, error);
        batch->has_unrecorded_failure = !batch->report.had_turn;
    } else {
        done = run_calls(batch, &turn, runtime->settings, database, error);
    }
    if (batch->calls_to_run_alone && batch->report.calls)
        batch->calls_to_run_alone--;
    /* A transaction that seems to have failed may have committed. */
    if (batch->is_served_here && (batch->report.calls || !done))
        runtime_wake_world(runtime, batch->world);
    return done;
}

void batch_free(Batch *batch) {
    free(batch->queued.handler);
    free(batch->report.last_failure);
}
