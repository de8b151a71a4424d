#include "store/tenure.h"

#include "store/statement.h"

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

bool tenure_claim(Tenure *tenure, Database *database, bool *owned, int64_t *stored_tick, Error *error) {
    Statement claim = {
        .sql = "SELECT epoch, tick, highest_revision, placed_version FROM waystone.claim_world($1, $2, $3)"};
    statement_text(&claim, tenure->world);
    statement_integer(&claim, tenure->server_id);
    statement_integer(&claim, tenure->epoch != 0);
    PGresult *result = database_query(database, &claim, error);
    if (!result)
        return false;
    *owned = PQntuples(result) == 1;
    if (*owned) {
        *stored_tick = field_integer(result, 0, 1);
        if (!tenure->epoch) {
            tenure->tick = *stored_tick;
            tenure->highest_revision = field_integer(result, 0, 2);
            tenure->placed_version = field_integer(result, 0, 3);
        }
        tenure->epoch = field_integer(result, 0, 0);
    }
    PQclear(result);
    return true;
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
