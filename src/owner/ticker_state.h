/* The inside of a ticker, for this folder alone. */
#ifndef WAYSTONE_OWNER_TICKER_STATE_H
#define WAYSTONE_OWNER_TICKER_STATE_H
#include "owner/command_bisection.h"
#include "owner/ticker.h"
#include "sim/sim.h"
#include "store/tick_commit.h"

typedef enum {
    STATE_CLAIMING,
    STATE_READING_CATALOG,
    STATE_PREPARING_CATALOG,
    STATE_READING_POPULATION,
    STATE_BETWEEN_TICKS,
    STATE_TICKING,
    STATE_SAVING_ALL, /* Before the world is loaded again, or handed back. */
    STATE_COMMITTING,
    STATE_UNDOING_REFUSED,
    STATE_RELEASING,
    STATE_ENDED,
} TickerState;

typedef enum { TICK_FIRST, TICK_STEP, TICK_BETWEEN_STEPS, TICK_LAST } TickPurpose;

/* Of a piece of database work that has not succeeded yet. */
typedef struct {
    double since, at, delay; /* `since` is 0 if there is none. */
    bool alone;              /* It failed with others, and now tries by itself. */
    bool met_a_lock;
    char *logged;
} Retry;

struct Ticker {
    const TickerContext *context;
    Task task;
    TickerState state;
    _Atomic TickerStatus status;
    Inbox *inbox;
    Retry retry;

    Ownership ownership;
    SharedCatalog *catalog;
    Navigator *navigator;   /* The catalog's. */
    int64_t placed_through; /* The last character_no that was checked against a new catalog. */
    int64_t stored_placed_version, commits_sent;

    Sim *sim;
    InputList inputs; /* Taken from the inbox, and not yet applied. */
    int64_t definitions_version;
    double due_at;
    double step_time;  /* Unix seconds at which the last step was due. */
    double idle_since; /* 0 while somebody is present. */

    /* Between steps: when the next commit may begin, when the last one did, and how long it took. */
    double between_from, between_began_at, between_seconds;

    /* What the coming commit has taken in, in case the game refuses a part of it. */
    InputList applied_inputs;
    CommandList applied_commands;
    InputList inputs_of_next_commit; /* Those that a refusal moved on to it. */
    Bisections bisections;
    bool owes_bisection; /* The next step waits for one commit, however late that makes it. */
    double refusal_logged_at;

    Commit commit;
    TickPurpose purpose;
    double commit_began_at;
    double spares_from, spares_rest; /* When they may be tried again, and how long that was after. */

    struct NpcSave *npc_save;
    NpcRows unsaved_npcs;
    double npcs_saved_at;
    TickStats stats;
};

/* A state's work. It returns true if the ticker can go straight on; else it has set what the task needs. */
typedef bool StateWork(Ticker *ticker);

/* ticker.c */
bool ticker_enter(Ticker *ticker, TickerState state);        /* Returns true. */
bool ticker_needs(Ticker *ticker, TaskNeed need, double at); /* Returns false. */
void ticker_set_status(Ticker *ticker, TickerStatus status);
void ticker_close(Ticker *ticker,
                  TickerState next); /* Tells the client side that the world is not served here. */
double ticker_count_phase(Ticker *ticker, Phase phase, double began); /* Returns the time. */

static inline Ticker *ticker_of(Task *task) {
    return CONTAINER_OF(task, Ticker, task);
}

static inline double ticker_period(const Ticker *ticker) {
    return ticker->ownership.rules.tick_ms / 1000;
}

/* ticker_retry.c. After a failure the world is paused, and its state's work is done again later. */
typedef bool DatabaseWork(Ticker *ticker, Database *database, Error *error);
MUST_CHECK bool ticker_try(Ticker *ticker, DatabaseWork *work);
Database *tickers_begin_try(Task **tasks, size_t count, Error *error);
void tickers_end_try(Task **tasks, size_t count, Database *database,
                     const Error *failure); /* NULL if it worked. */
void ticker_fail(Ticker *ticker, const Error *failure);
int ticker_lock_timeout_ms(const Ticker *ticker);

/* ticker_claim.c */
void tickers_claim(Task **tasks, size_t count);
void tickers_release(Task **tasks, size_t count);
void ticker_report_lost_commits(Ticker *ticker);

/* ticker_load.c */
StateWork ticker_read_catalog, ticker_await_catalog;
void ticker_unload(Ticker *ticker);

/* ticker_population.c */
StateWork ticker_load_population;
void ticker_set_definitions(Ticker *ticker, const char *json);

/* ticker_gather.c: each brings something into the simulation, and is false if the database failed. */
MUST_CHECK bool ticker_apply_inputs(Ticker *ticker);
MUST_CHECK bool ticker_apply_commands(Ticker *ticker);
MUST_CHECK bool ticker_apply_arrivals(Ticker *ticker);
MUST_CHECK bool ticker_learn_of_worlds(Ticker *ticker);
MUST_CHECK bool ticker_place_misplaced(Ticker *ticker);
void ticker_forget_causes(Ticker *ticker);

/* ticker_tick.c */
StateWork ticker_await_tick, ticker_run_tick, ticker_save_all;
bool ticker_finish_tick(Ticker *ticker, TickPurpose purpose, double began);
void ticker_after_commit(Ticker *ticker);

/* ticker_commit.c */
StateWork ticker_commit;
void tickers_commit(Task **tasks, size_t count);
void ticker_give_up(Ticker *ticker, CommitResult result);

/* ticker_refusal.c */
StateWork ticker_undo_refused;

/* spare_connections.c */
Spares ticker_take_spares(Ticker *ticker);
void ticker_give_back_spares(Ticker *ticker, Spares *spares, const Error *failure); /* NULL if they worked. */

/* npc_saver.c. If it is time to, the first takes the NPCs that changed up to a step, and the second hands
 * them to the save pool once that step is committed. */
void ticker_collect_npcs(Ticker *ticker, Tick *tick);
void ticker_save_npcs(Ticker *ticker);
void ticker_drop_npc_save(Ticker *ticker);
#endif
