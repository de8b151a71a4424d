#include "store/stream_updates.h"

#include "base/json.h"
#include "store/statement.h"

json_t *stream_updates_take(Database *database, const char *world, int64_t server_id,
                            const char *known_version, Error *error) {
    Statement query = {.sql = "SELECT waystone.take_stream_updates(world => $world, server_id => $server_id, "
                              "known_version => $version)"};
    bind_text(&query, "world", world);
    bind_int64(&query, "server_id", server_id);
    bind_text(&query, "version", known_version);
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return NULL;
    json_error_t cause;
    json_t *updates = json_loads(field_text(result, 0, 0), 0, &cause), *call;
    PQclear(result);
    if (!updates)
        error_set(error, "cannot read the rows of waystone.streams: %s", cause.text);
    size_t i;
    json_array_foreach (json_object_get(updates, "calls"), i, call) {
        const char *value = json_text_field(call, "value");
        if (value)
            json_object_set_new(call, "value", json_read_any(value));
    }
    return updates;
}
