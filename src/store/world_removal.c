#include "store/world_removal.h"

#include "store/statement.h"
#include "store/upkeep.h"

bool world_removal_ask(Database *database, const char *world, int64_t *command_id, Error *error) {
    Statement call = {.sql = "SELECT waystone.remove_world($world)"};
    bind_text(&call, "world", world);
    PGresult *result = database_query(database, &call, error);
    if (!result)
        return false;
    *command_id = field_integer(result, 0, 0);
    PQclear(result);
    return true;
}

bool world_removal_try(Database *database, const char *world, int64_t command_id, bool *is_done,
                       Error *error) {
    double rest_seconds = 0;
    if (!upkeep_remove_worlds(database, NULL, NULL, &rest_seconds, error))
        return false;
    Statement query = {.sql =
                           "SELECT ending ->> 'outcome', coalesce(ending ->> 'reason', ending ->> 'outcome') "
                           "FROM waystone.outcome_of_removal($world, $command_id) AS ending"};
    bind_text(&query, "world", world);
    bind_int64(&query, "command_id", command_id);
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    const char *outcome = field_text(result, 0, 0), *reason = field_text(result, 0, 1);
    *is_done = outcome && strcmp(outcome, "done") == 0;
    bool is_refused = outcome && !*is_done;
    if (is_refused)
        error_set(error, "cannot remove world \"%s\": %s", world,
                  strcmp(outcome, "referenced") == 0
                      ? "a foreign key of the game refers to it or to what it holds"
                      : reason);
    PQclear(result);
    return !is_refused;
}
