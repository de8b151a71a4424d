#include "store/world_list.h"

#include "store/statement.h"

bool world_place_read(Database *database, const char *world, WorldPlace *place, Error *error) {
    Statement query = {
        .sql = "SELECT opens_on_request, claimant_id FROM waystone.world_places WHERE world = $world"};
    bind_text(&query, "world", world);
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    *place = PQntuples(result) ? (WorldPlace){true, field_boolean(result, 0, 0), field_integer(result, 0, 1)}
                               : (WorldPlace){0};
    PQclear(result);
    return true;
}

bool worlds_list(Database *database, const WorldQuery *query, ListedWorlds *worlds, Error *error) {
    Statement call = {.sql =
                          "SELECT * FROM waystone.page_of_worlds(prefix => $prefix, after_world => $after, "
                          "most => $limit, only_for_guests => $only_for_guests)"};
    bind_text(&call, "prefix", query->prefix);
    bind_text(&call, "after", query->after);
    bind_int32(&call, "limit", query->limit);
    bind_boolean(&call, "only_for_guests", query->only_for_guests);
    PGresult *result = database_query(database, &call, error);
    if (!result)
        return false;
    for (int row = 0; row < PQntuples(result); row++)
        *ARRAY_ADD(worlds) =
            (ListedWorld){text_copy(field_text(result, row, 0)), field_boolean(result, row, 1),
                          field_integer(result, row, 2), field_boolean(result, row, 3)};
    PQclear(result);
    return true;
}

void listed_worlds_free(ListedWorlds *worlds) {
    ARRAY_EACH (listed, worlds)
        free(listed->world);
    ARRAY_FREE(worlds);
}
