#include "owner/ticker_state.h"

#include "base/clock.h"
#include "store/npc_save.h"

static const double SAVE_SECONDS = 2;
enum { MOST_ROWS_IN_A_TICK = 100 };

/* The ticker and the job each hold it, and whichever lets go last frees it. */
typedef struct NpcSave {
    Job job;
    atomic_int holders;
    Inbox *inbox;
    int64_t tick;
    NpcRows rows;
} NpcSave;

static void let_go(NpcSave *save) {
    if (atomic_fetch_sub(&save->holders, 1) == 1)
        free(save);
}

static bool write_rows(Job *job, Database *database, Error *error) {
    NpcSave *save = CONTAINER_OF(job, NpcSave, job);
    return npcs_save(database, inbox_world(save->inbox), save->tick, &save->rows, error);
}

static void finish_save(Job *job) {
    NpcSave *save = CONTAINER_OF(job, NpcSave, job);
    if (!job->succeeded)
        inbox_request(save->inbox, TICKER_SAVE_NPCS);
    inbox_release(save->inbox);
    npc_rows_free(&save->rows);
    let_go(save);
}

void ticker_drop_npc_save(Ticker *ticker) {
    if (ticker->npc_save)
        let_go(ticker->npc_save);
    ticker->npc_save = NULL;
    npc_rows_free(&ticker->unsaved_npcs);
}

void ticker_collect_npcs(Ticker *ticker, Tick *tick) {
    double now = clock_seconds();
    if (now < ticker->npcs_saved_at + SAVE_SECONDS ||
        (ticker->npc_save && atomic_load(&ticker->npc_save->holders) > 1))
        return;
    ticker->npcs_saved_at = now;
    ticker_drop_npc_save(ticker);
    ticker->unsaved_npcs = sim_take_unsaved_npcs(ticker->sim);
    /* Created worlds come in thousands, and a commit of their own for each would cost more than their ticks.
     */
    if (!ticker->ownership.rules.is_created || ticker->unsaved_npcs.count > MOST_ROWS_IN_A_TICK)
        return;
    ARRAY_EACH (row, &ticker->unsaved_npcs)
        *ARRAY_ADD(&tick->npcs) = *row;
    ARRAY_FREE(&ticker->unsaved_npcs);
}

void ticker_save_npcs(Ticker *ticker) {
    NpcRows rows = ticker->unsaved_npcs;
    if (!rows.count)
        return;
    ticker->unsaved_npcs = (NpcRows){0};
    NpcSave *save = ticker->npc_save = NEW(NpcSave);
    save->job = (Job){.work = write_rows, .finish = finish_save};
    atomic_init(&save->holders, 2);
    save->inbox = inbox_retain(ticker->inbox);
    save->tick = ticker->ownership.tick;
    save->rows = rows;
    job_pool_submit(ticker->context->runtime->pools[POOL_SAVE], &save->job);
}
