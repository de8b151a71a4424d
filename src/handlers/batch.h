/* One world's turn on a connection. */
#ifndef WAYSTONE_HANDLERS_BATCH_H
#define WAYSTONE_HANDLERS_BATCH_H
#include "runtime/runtime.h"
#include "store/handler_calls.h"

typedef struct {
    /* The caller sets these. */
    const char *world;
    bool is_served_here;
    int64_t from_event_id; /* No queued call has a lower one. */

    /* These last from turn to turn. */
    QueuedCalls queued;
    int calls_to_run_alone; /* After a transaction of several failed as a whole. */
    bool has_unrecorded_failure;
    Error failure; /* Of the first queued call. */

    /* What the last turn did. */
    HandlerReport report;
    bool is_drained;
    double seconds;
} Batch;

/* False if the database is in trouble, or a transaction failed as a whole. Either way, try again soon. */
MUST_CHECK bool batch_run(Batch *batch, const Runtime *runtime, Database *database, Error *error);
void batch_free(Batch *batch);

double batch_deadline_seconds(const Settings *settings); /* For the connections that run batches. */
#endif
