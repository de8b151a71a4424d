/* Commits ticks: in one round trip and one transaction, unless a tick is heavy. */
#ifndef WAYSTONE_STORE_TICK_COMMIT_H
#define WAYSTONE_STORE_TICK_COMMIT_H
#include "sim/committed_tick.h"
#include "store/ownership.h"

typedef enum {
    COMMIT_DONE,
    COMMIT_AGAIN,        /* Try the same commit again, alone, on this connection or another. */
    COMMIT_REFUSED,      /* A rule of the game refused these parts of it. Take them out, and try again. */
    COMMIT_REPLACED,     /* Another server has had the world. */
    COMMIT_PAST_IS_LOST, /* The database no longer holds the last tick that was committed. */
    COMMIT_DIVERGED,     /* It no longer holds what this tick was made from. */
} CommitResult;

/* One world's tick, through as many tries as it takes. */
typedef struct {
    Ownership *ownership;
    Tick *tick;
    bool outcome_unknown;           /* An earlier try may have landed. */
    bool checks_rows;               /* Set for good once the game is found to have a trigger. */
    const CommittedTick *committed; /* After COMMIT_DONE, for the caller to take, */
    RuleRefusals refusals;          /* as these are after COMMIT_REFUSED. */
} Commit;

typedef ARRAY(Database *) Spares;

typedef struct {
    Database *database;
    Spares spares; /* More connections, for one heavy tick. */
    int lock_timeout_ms;
} CommitMeans;

/* Whether one connection would need much of the tick's time for it, and spare ones can help. */
bool tick_is_heavy(const Commit *commit);

/* The ticks of several worlds commit or fail together. One whose outcome is unknown must come alone. */
MUST_CHECK CommitResult ticks_commit(const CommitMeans *means, Commit *const *commits, size_t count,
                                     Error *error);

/* Wakes consumers of events, and the worlds that characters went to. Apart from the commit, because NOTIFY
 * takes a lock that the whole cluster shares; a wake-up that fails is made up for by polling. */
void ticks_notify(Database *database, Commit *const *commits, size_t count);
#endif
