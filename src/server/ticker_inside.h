/* The inside of a ticker, for this folder alone. */
#ifndef WAYSTONE_SERVER_TICKER_INSIDE_H
#define WAYSTONE_SERVER_TICKER_INSIDE_H
#include "server/ticker.h"
#include "store/tick_commit.h"

#include <pthread.h>

struct Ticker {
    TickerContext context;
    pthread_t thread;
    _Atomic TickerState state;
    Inbox *inbox;
    Tenure tenure;
    Sim *sim;
    Opening opening; /* Until the simulation's first tick is published. */
    InputList inputs;
    NumberList newcomers;
    Commit commit;
    double spares_from, spares_rest; /* When they may be tried again, and how long that was after. */
    int64_t tick_sent, stored_placed_version;
    bool lost; /* The world is no longer this ticker's, or it gave up on the database in order to stop. */
    double due_at, npcs_saved_at;
    struct NpcSave *npc_save;
    TickStats stats;
    double longest_seconds, longest_since; /* In the current window. */
};

typedef bool DatabaseWork(Ticker *ticker, Database *database, Error *error);

void ticker_set_state(Ticker *ticker, TickerState state);

/* ticker_retry.c: tries until it works, with the world paused meanwhile. False if the ticker is lost. */
MUST_CHECK bool ticker_insist(Ticker *ticker, DatabaseWork *work);
bool ticker_try(Ticker *ticker, DatabaseWork *work, Error *error);

/* ticker_spares.c: one try at committing ticker->commit. */
MUST_CHECK CommitResult ticker_commit(Ticker *ticker, Database *database, Error *error);

/* npc_saver.c: hands the NPCs that changed to the save worker, if it is time to. Call it right after a
 * commit. */
void ticker_save_npcs(Ticker *ticker);
void ticker_drop_npc_save(Ticker *ticker);

/* movement_log.c */
void movement_log(const Tenure *tenure, const Tick *tick);
#endif
