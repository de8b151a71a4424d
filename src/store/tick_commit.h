/* Commits a tick: in one round trip and one transaction, unless it is heavy. */
#ifndef WAYSTONE_STORE_TICK_COMMIT_H
#define WAYSTONE_STORE_TICK_COMMIT_H
#include "store/committed_tick.h"
#include "store/tenure.h"

typedef enum {
    COMMIT_DONE,
    COMMIT_AGAIN,        /* Try the same commit again, on this connection or another. */
    COMMIT_REPLACED,     /* Another server has had the world. */
    COMMIT_PAST_IS_LOST, /* The database no longer holds the last tick that was committed. */
    COMMIT_DIVERGED,     /* It no longer holds what this tick was made from. */
} CommitResult;

typedef ARRAY(Database *) Spares;

typedef struct {
    Tick *tick;    /* Taken on COMMIT_DONE. */
    bool in_doubt; /* An earlier try may have landed. */
    CommittedTick *committed;
} Commit;

/* Whether one connection would need much of the tick's time for it, and spare ones can help. */
bool tick_is_heavy(const Tenure *tenure, const Tick *tick);

MUST_CHECK CommitResult tick_commit(Tenure *tenure, Database *database, const Spares *spares, Commit *commit,
                                    Error *error);

/* Wakes consumers of events and other worlds. Apart from the commit, because NOTIFY takes a lock that the
 * whole cluster shares; a wake-up that fails is made up for by polling. */
void tick_notify(const Tenure *tenure, Database *database, bool has_events, bool has_transfers);
#endif
