#include "store/tenure.h"

#include "store/statement.h"
#include "store/tick_sharing.h"

/* The tick yields to a lock before deadlock_timeout can pick a game's transaction as the victim. Its plans
 * are made once, when tables may be tiny, and must stay index look-ups when they are not. */
bool tenure_prepare_connection(Database *database, Error *error) {
    return database_script(database,
                           "SET lock_timeout = '500ms';"
                           "SET plan_cache_mode = force_generic_plan;"
                           "SET enable_seqscan = off;"
                           "SET enable_hashjoin = off;"
                           "SET enable_mergejoin = off;"
                           "SET enable_memoize = off;"
                           "SET enable_material = off;"
                           "SET work_mem = '64MB'",
                           error);
}

bool tenure_claim(Tenure *tenure, Database *database, Claim *claim, Error *error) {
    enum { SERVER_ID, EPOCH, TICK, COMMITTED_BY, HIGHEST_REVISION, PLACED_VERSION, SHARED_SINCE };
    Statement call = {.sql = "SELECT server_id, epoch, tick, committed_by, highest_revision, placed_version, "
                             "shared_since FROM waystone.claim_world($1, $2, $3)"};
    statement_text(&call, tenure->world);
    statement_integer(&call, tenure->server_id);
    statement_integer(&call, tenure->epoch != 0);
    PGresult *result = database_query(database, &call, error);
    if (!result)
        return false;
    *claim = (Claim){0};
    if (PQntuples(result))
        *claim = (Claim){.owned = field_integer(result, 0, SERVER_ID) == tenure->server_id,
                         .stored_tick = field_integer(result, 0, TICK),
                         .tick_is_ours = field_integer(result, 0, COMMITTED_BY) == tenure->server_id,
                         .tick_is_whole = !field_text(result, 0, SHARED_SINCE)};
    if (claim->owned && !tenure->epoch) {
        tenure->tick = claim->stored_tick;
        tenure->highest_revision = field_integer(result, 0, HIGHEST_REVISION);
        tenure->placed_version = field_integer(result, 0, PLACED_VERSION);
    }
    if (claim->owned)
        tenure->epoch = field_integer(result, 0, EPOCH);
    PQclear(result);
    /* In a transaction of its own: until the claim commits, a rival would end it. */
    return !claim->owned || claim->tick_is_whole ||
           tick_finish_shared(tenure, database, &claim->tick_is_whole, error);
}

bool tenure_release(const Tenure *tenure, Database *database, Error *error) {
    Statement release = {
        .sql = "UPDATE waystone.world_clocks SET server_id = NULL WHERE world = $1 AND server_id = $2 "
               "RETURNING pg_notify('waystone', 'w')"};
    statement_text(&release, tenure->world);
    statement_integer(&release, tenure->server_id);
    return database_execute(database, &release, error);
}

void tenure_free(Tenure *tenure) {
    navigator_release(tenure->navigator);
    free(tenure->map_nos);
    tenure->navigator = NULL;
    tenure->map_nos = NULL;
}
