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

bool upkeep_finish_deletions(Database *database, Error *error) {
    enum { MOST_BATCHES = 40 };
    bool more = true;
    for (int batch = 0; more && batch < MOST_BATCHES; batch++) {
        Statement call = {.sql = "SELECT waystone.finish_deletions()"};
        PGresult *result = database_query(database, &call, error);
        if (!result)
            return false;
        more = field_boolean(result, 0, 0);
        PQclear(result);
    }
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
