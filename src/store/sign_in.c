#include "store/sign_in.h"

#include "store/statement.h"

bool sign_in(Database *database, const char *character_id, const char *request_json, const TokenHash *hash,
             Login *login, Error *error) {
    Statement call = {.sql =
                          "SELECT character_no, world "
                          "FROM waystone.sign_in(subject => $id, request => $request, token_hash => $hash)"};
    bind_text(&call, "id", character_id);
    bind_json(&call, "request", request_json);
    bind_bytes(&call, "hash", hash->bytes, sizeof hash->bytes);
    PGresult *result = database_query(database, &call, error);
    if (!result)
        return false;
    *login = (Login){.character_no = field_integer(result, 0, 0),
                     .character_id = text_copy(character_id),
                     .world = text_copy(field_text(result, 0, 1))};
    PQclear(result);
    return true;
}
