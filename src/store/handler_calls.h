/* The queue of handlers' calls, and timers; sql/handler_runs.sql and sql/timers.sql do the work. */
#ifndef WAYSTONE_STORE_HANDLER_CALLS_H
#define WAYSTONE_STORE_HANDLER_CALLS_H
#include "base/array.h"
#include "store/database.h"

/* The start of a world's queue. */
typedef struct {
    int count; /* Up to the most that was asked for. The rest is set only if there are any. */
    int64_t event_id;
    char *handler;
} QueuedCalls;

typedef struct {
    const char *world;
    bool caller_wakes_world; /* So the transaction sends no notice for it. */
    int batch_ms;            /* No call starts after this. */
    int timeout_ms;          /* For each call. */
} HandlerTurn;

typedef struct {
    bool had_turn; /* If not, another transaction is running this world's handlers. */
    int calls, refusals, failures;
    int retry_no; /* If not 0, the next call failed, and stays queued for this retry. */
    bool timer_was_set;
    char *last_failure; /* For the log, or NULL. The caller frees it. */
} HandlerReport;

/* Replaces *queued, whose handler the caller frees at last. */
MUST_CHECK bool handler_calls_peek(Database *database, const char *world, int64_t from_event_id, int most,
                                   QueuedCalls *queued, Error *error);
/* Runs at most queued->count calls in one transaction. */
MUST_CHECK bool handler_calls_run(Database *database, const HandlerTurn *turn, const QueuedCalls *queued,
                                  HandlerReport *report, Error *error);
/* Records that the first call took its transaction with it. Does nothing if that has committed after all. */
MUST_CHECK bool handler_calls_fail(Database *database, const HandlerTurn *turn, const QueuedCalls *queued,
                                   const Error *cause, HandlerReport *report, Error *error);

typedef struct {
    bool has_handlers;
    ARRAY(char *) worlds; /* With calls waiting, and no other server to run them. */
    size_t furthest_behind;
    double lag_seconds; /* Of that one. */
} HandlerSweep;

MUST_CHECK bool handler_calls_sweep(Database *database, int64_t server_id, HandlerSweep *sweep, Error *error);
void handler_sweep_free(HandlerSweep *sweep);

MUST_CHECK bool handler_history_forget(Database *database, double failure_seconds, Error *error);

/* Checks that both connections lead to one database, and lets the second one's role run handlers. */
MUST_CHECK bool handler_role_prepare(Database *owner, Database *handler, Error *error);

/* next_seconds is infinite if no timer is waiting. */
MUST_CHECK bool timers_fire(Database *database, int *fired, double *next_seconds, Error *error);
#endif
