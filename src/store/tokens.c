#include "store/tokens.h"

#include "store/character_row.h"

static TokenState state_named(const char *name) {
    if (!name)
        return TOKEN_LIVE;
    if (strcmp(name, "token_expired") == 0)
        return TOKEN_EXPIRED;
    return strcmp(name, "token_replaced") == 0 ? TOKEN_REPLACED : TOKEN_REVOKED;
}

bool token_login(Database *database, const char *request_json, const TokenHash *hash, bool as_guest,
                 Login *login, Error *error) {
    Statement call = {.sql = "SELECT login ->> 'character_no', login ->> 'character_id', login ->> 'world' "
                             "FROM waystone.login($1, $2, $3)"};
    statement_text(&call, request_json);
    statement_bytes(&call, hash->bytes, sizeof hash->bytes);
    statement_integer(&call, as_guest);
    PGresult *result = database_query(database, &call, error);
    if (!result)
        return false;
    *login = (Login){field_integer(result, 0, 0), text_copy(field_text(result, 0, 1)),
                     text_copy(field_text(result, 0, 2))};
    PQclear(result);
    return true;
}

void token_holder_free(TokenHolder *holder) {
    free(holder->world);
    character_row_free(&holder->character);
    *holder = (TokenHolder){0};
}

/* A row that a game's open transaction has locked is skipped: that token is about to end. */
static const char FIND_TOKEN[] =
    "WITH used AS ("
    "  UPDATE waystone.tokens SET used_at = now() WHERE token_no = ("
    "    SELECT token_no FROM waystone.tokens WHERE token_hash = $1 AND ended IS NULL "
    "      AND used_at BETWEEN now() - make_interval(secs => $2) AND now() - make_interval(secs => $3) "
    "    FOR NO KEY UPDATE SKIP LOCKED)) "
    "SELECT " CHARACTER_COLUMNS ", c.world, t.token_no, coalesce(t.ended, CASE "
    "  WHEN t.used_at < now() - make_interval(secs => $2) THEN 'token_expired' "
    "  WHEN c.character_no IS NULL OR NOT " CHARACTER_IS_IN_PLAY " THEN 'token_revoked' END) "
    "FROM waystone.tokens AS t "
    "LEFT JOIN waystone.characters AS c USING (character_no) "
    "WHERE t.token_hash = $1";

bool token_find(Database *database, const TokenHash *hash, double lifetime_seconds, TokenHolder *holder,
                Error *error) {
    enum { WORLD = CHARACTER_COLUMN_COUNT, TOKEN_NO, STATE };
    Statement query = {.sql = FIND_TOKEN};
    statement_bytes(&query, hash->bytes, sizeof hash->bytes);
    statement_real(&query, lifetime_seconds * (1 + 2 * TOKEN_USE_PRECISION));
    statement_real(&query, lifetime_seconds * TOKEN_USE_PRECISION);
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    *holder =
        (TokenHolder){.state = PQntuples(result) ? state_named(field_text(result, 0, STATE)) : TOKEN_UNKNOWN};
    if (holder->state == TOKEN_LIVE) {
        holder->token_no = field_integer(result, 0, TOKEN_NO);
        holder->world = text_copy(field_text(result, 0, WORLD));
        holder->character = character_row_read(result, 0, NULL);
    }
    PQclear(result);
    return true;
}

bool token_revoke(Database *database, int64_t token_no, Error *error) {
    Statement revoke = {
        .sql = "UPDATE waystone.tokens SET ended = 'token_revoked' WHERE token_no = $1 AND ended IS NULL "
               "RETURNING pg_notify('waystone', 't' || token_no)"};
    statement_integer(&revoke, token_no);
    return database_execute(database, &revoke, error);
}

static const char REVIEW_TOKENS[] =
    "WITH asked AS ("
    "  SELECT * FROM unnest($1::bigint[], $2::boolean[]) WITH ORDINALITY AS _ (no, used, place)), "
    "used AS ("
    "  UPDATE waystone.tokens SET used_at = now() WHERE token_no = ANY (ARRAY("
    "    SELECT token_no FROM waystone.tokens WHERE token_no = ANY (ARRAY(SELECT no FROM asked WHERE used)) "
    "    FOR NO KEY UPDATE SKIP LOCKED))) "
    "SELECT coalesce(t.ended, CASE WHEN t.token_no IS NULL THEN 'token_revoked' END) "
    "FROM asked LEFT JOIN waystone.tokens AS t ON t.token_no = asked.no ORDER BY place";

bool tokens_review(Database *database, TokenReview *reviews, size_t count, Error *error) {
    Statement query = {.sql = REVIEW_TOKENS};
    statement_columns(&query, "8b");
    for (size_t i = 0; i < count; i++) {
        cell_integer(&query, reviews[i].token_no);
        cell_integer(&query, reviews[i].used);
    }
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    for (size_t i = 0; i < count; i++)
        reviews[i].state = state_named(field_text(result, (int)i, 0));
    PQclear(result);
    return true;
}
