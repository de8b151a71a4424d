#include "store/tokens.h"

#include "store/character_row.h"

#include <sodium.h>

TokenHash token_hash_of(const char *token) {
    TokenHash hash;
    crypto_hash_sha256(hash.bytes, (const unsigned char *)token, strlen(token));
    return hash;
}

static TokenState state_named(const char *name) {
    if (!name)
        return TOKEN_LIVE;
    if (strcmp(name, "token_expired") == 0)
        return TOKEN_EXPIRED;
    return strcmp(name, "token_replaced") == 0 ? TOKEN_REPLACED : TOKEN_REVOKED;
}

bool token_probe_login(Database *database, Error *error) {
    return database_script(database,
                           "SET LOCAL lock_timeout = '1s';"
                           "LOCK TABLE waystone.characters, waystone.commands IN ROW EXCLUSIVE MODE;"
                           "DELETE FROM waystone.tokens WHERE false",
                           error);
}

bool token_login(Database *database, const char *request_json, const TokenHash *hash, bool as_guest,
                 Login *login, Error *error) {
    Statement call = {
        .sql = "SELECT login ->> 'character_no', login ->> 'character_id', login ->> 'world', "
               "(SELECT server_id FROM waystone.world_clocks WHERE world = login ->> 'world') "
               "FROM waystone.login(request => $request, token_hash => $hash, as_guest => $as_guest)"};
    bind_json(&call, "request", request_json);
    bind_bytes(&call, "hash", hash->bytes, sizeof hash->bytes);
    bind_boolean(&call, "as_guest", as_guest);
    PGresult *result = database_query(database, &call, error);
    if (!result)
        return false;
    *login = (Login){field_integer(result, 0, 0), text_copy(field_text(result, 0, 1)),
                     text_copy(field_text(result, 0, 2)), field_integer(result, 0, 3)};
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
    "    SELECT token_no FROM waystone.tokens WHERE token_hash = $hash AND ended IS NULL "
    "      AND used_at BETWEEN now() - make_interval(secs => $lifetime) AND now() - make_interval(secs => "
    "$precision) "
    "    FOR NO KEY UPDATE SKIP LOCKED)) "
    "SELECT " CHARACTER_COLUMNS ", c.world, t.token_no, coalesce(t.ended, CASE "
    "  WHEN t.used_at < now() - make_interval(secs => $lifetime) THEN 'token_expired' "
    "  WHEN c.character_no IS NULL THEN 'token_revoked' END), "
    "  NOT " CHARACTER_IS_IN_PLAY ", p.claimant_id, p.opens_on_request "
    "FROM waystone.tokens AS t "
    "LEFT JOIN waystone.characters AS c USING (character_no) "
    "LEFT JOIN LATERAL (SELECT * FROM waystone.world_places WHERE world = c.world OFFSET 0) AS p ON true "
    "WHERE t.token_hash = $hash";

bool token_find(Database *database, const TokenHash *hash, double lifetime_seconds, TokenHolder *holder,
                Error *error) {
    enum { WORLD = CHARACTER_COLUMN_COUNT, TOKEN_NO, STATE, IS_BEING_DELETED, CLAIMANT_ID, OPENS_ON_REQUEST };
    Statement query = {.sql = FIND_TOKEN};
    bind_bytes(&query, "hash", hash->bytes, sizeof hash->bytes);
    bind_real(&query, "lifetime", lifetime_seconds * (1 + 2 * TOKEN_USE_PRECISION));
    bind_real(&query, "precision", lifetime_seconds * TOKEN_USE_PRECISION);
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    *holder =
        (TokenHolder){.state = PQntuples(result) ? state_named(field_text(result, 0, STATE)) : TOKEN_UNKNOWN};
    if (holder->state == TOKEN_LIVE) {
        holder->token_no = field_integer(result, 0, TOKEN_NO);
        holder->world = text_copy(field_text(result, 0, WORLD));
        holder->place = (WorldPlace){true, field_boolean(result, 0, OPENS_ON_REQUEST),
                                     field_integer(result, 0, CLAIMANT_ID)};
        holder->is_being_deleted = field_boolean(result, 0, IS_BEING_DELETED);
        holder->character = character_row_read(result, 0, NULL);
    }
    PQclear(result);
    return true;
}

bool token_read_hash(Database *database, int64_t token_no, TokenHash *hash, Error *error) {
    Statement query = {.sql = "SELECT token_hash FROM waystone.tokens WHERE token_no = $token_no",
                       .binary_result = true};
    bind_int64(&query, "token_no", token_no);
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    if (PQntuples(result) && PQgetlength(result, 0, 0) == sizeof hash->bytes)
        memcpy(hash->bytes, PQgetvalue(result, 0, 0), sizeof hash->bytes);
    PQclear(result);
    return true;
}

bool token_revoke(Database *database, int64_t token_no, Error *error) {
    Statement revoke = {
        .sql =
            "UPDATE waystone.tokens SET ended = 'token_revoked' WHERE token_no = $token_no AND ended IS NULL "
            "RETURNING waystone.notify_servers(@NOTICE_TOKEN_ENDED@, token_no::text)"};
    bind_int64(&revoke, "token_no", token_no);
    return database_execute(database, &revoke, error);
}

static const char REVIEW_TOKENS[] =
    "WITH asked AS ("
    "  SELECT * FROM unnest($token_nos, $used) WITH ORDINALITY AS _ (no, used, place)), "
    "used AS ("
    "  UPDATE waystone.tokens SET used_at = now() WHERE token_no = ANY (ARRAY("
    "    SELECT token_no FROM waystone.tokens WHERE token_no = ANY (ARRAY(SELECT no FROM asked WHERE used)) "
    "    FOR NO KEY UPDATE SKIP LOCKED))) "
    "SELECT coalesce(t.ended, CASE WHEN t.token_no IS NULL THEN 'token_revoked' END) "
    "FROM asked LEFT JOIN waystone.tokens AS t ON t.token_no = asked.no ORDER BY place";

bool tokens_review(Database *database, TokenReview *reviews, size_t count, Error *error) {
    Statement query = {.sql = REVIEW_TOKENS};
    Int64Array token_nos = bind_int64s(&query, "token_nos");
    BooleanArray used = bind_booleans(&query, "used");
    for (size_t i = 0; i < count; i++) {
        add_int64(token_nos, reviews[i].token_no);
        add_boolean(used, reviews[i].used);
    }
    PGresult *result = database_query(database, &query, error);
    if (!result)
        return false;
    for (size_t i = 0; i < count; i++)
        reviews[i].state = state_named(field_text(result, (int)i, 0));
    PQclear(result);
    return true;
}
