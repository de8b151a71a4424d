#include "store/upkeep.h"

#include "store/statement.h"
#include "store/tokens.h"

static bool rotate(Database *database, const char *history, double seconds, Error *error) {
    Statement call = {.sql = "SELECT waystone.rotate_history($history, make_interval(secs => $seconds))"};
    bind_text(&call, "history", history);
    bind_real(&call, "seconds", seconds);
    return database_execute(database, &call, error);
}

bool upkeep_rotate_history(Database *database, double step_seconds, double event_seconds, Error *error) {
    return rotate(database, "step_batches", step_seconds, error) &&
           rotate(database, "events", event_seconds, error);
}

bool upkeep_reroute_stray_commands(Database *database, Error *error) {
    return database_execute(database, &(Statement){.sql = "SELECT waystone.reroute_stray_commands()"}, error);
}

bool upkeep_settle_events(Database *database, Error *error) {
    return database_execute(database, &(Statement){.sql = "SELECT waystone.settle_events()"}, error);
}

/* Runs a statement until it says that nothing more is waiting, or others have waited long enough. */
static bool run_batches(Database *database, const char *sql, Error *error) {
    enum { MOST_BATCHES = 40 };
    bool more = true;
    for (int batch = 0; more && batch < MOST_BATCHES; batch++) {
        Statement call = {.sql = sql};
        PGresult *result = database_query(database, &call, error);
        if (!result)
            return false;
        more = field_boolean(result, 0, 0);
        PQclear(result);
    }
    return true;
}

bool upkeep_finish_deletions(Database *database, Error *error) {
    return run_batches(database, "SELECT waystone.finish_deletions()", error);
}

bool upkeep_drop_unused_catalogs(Database *database, Error *error) {
    return run_batches(database, "SELECT waystone.drop_unused_catalogs()", error);
}

bool upkeep_remove_worlds(Database *database, void (*removed)(void *context, const char *world),
                          void *context, double *rest_seconds, Error *error) {
    enum { EXTRA_SECONDS = 300 }; /* For a world with a million characters, or the game's cascades. */
    Statement call = {.sql = "SELECT rest_seconds, world FROM waystone.finish_removals() "
                             "LEFT JOIN LATERAL pg_catalog.unnest(removed) AS world ON true"};
    database_set_extra_time(database, EXTRA_SECONDS);
    database_set_progress_check(database, "SELECT waystone.is_removing_worlds()");
    PGresult *result = database_query(database, &call, error);
    database_set_progress_check(database, NULL);
    database_set_extra_time(database, 0);
    if (!result)
        return false;
    if (field_text(result, 0, 0) && field_real(result, 0, 0) < *rest_seconds)
        *rest_seconds = field_real(result, 0, 0);
    for (int row = 0; removed && row < PQntuples(result) && field_text(result, row, 1); row++)
        removed(context, field_text(result, row, 1));
    PQclear(result);
    return true;
}

bool upkeep_forget_aged(Database *database, double token_seconds, double step_seconds, Error *error) {
    Statement call = {
        .sql = "SELECT waystone.forget_aged(token_lifetime => make_interval(secs => $token_seconds), "
               "step_retention => make_interval(secs => $step_seconds))"};
    bind_real(&call, "token_seconds", token_seconds * (1 + 2 * TOKEN_USE_PRECISION));
    bind_real(&call, "step_seconds", step_seconds);
    return database_execute(database, &call, error);
}
