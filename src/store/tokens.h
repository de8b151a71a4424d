/* Logins and tokens. Only a token's hash ever reaches the database. */
#ifndef WAYSTONE_STORE_TOKENS_H
#define WAYSTONE_STORE_TOKENS_H
#include "sim/tick.h"
#include "store/database.h"
#include "store/directory.h"

typedef struct {
    unsigned char bytes[32];
} TokenHash;

TokenHash token_hash_of(const char *token);

typedef enum { TOKEN_LIVE, TOKEN_UNKNOWN, TOKEN_EXPIRED, TOKEN_REPLACED, TOKEN_REVOKED } TokenState;

typedef struct {
    int64_t character_no;
    char *character_id, *world;
    int64_t claimant_id; /* Of the world. */
} Login;

MUST_CHECK bool token_login(Database *database, const char *request_json, const TokenHash *hash,
                            bool as_guest, Login *login, Error *error);

/* Fails as a login would now, if its tables are locked or cannot be written. It changes nothing. */
MUST_CHECK bool token_probe_login(Database *database, Error *error);

typedef struct {
    TokenState state;
    int64_t token_no;
    char *world; /* This and the rest only for a live token. */
    WorldPlace place;
    bool is_being_deleted; /* The game may yet refuse that. */
    CharacterRow character;
} TokenHolder;

void token_holder_free(TokenHolder *holder);

/* Counts as a use. */
MUST_CHECK bool token_find(Database *database, const TokenHash *hash, double lifetime_seconds,
                           TokenHolder *holder, Error *error);
/* Leaves the hash alone if there is no such token. */
MUST_CHECK bool token_read_hash(Database *database, int64_t token_no, TokenHash *hash, Error *error);
MUST_CHECK bool token_revoke(Database *database, int64_t token_no, Error *error);

typedef struct {
    int64_t token_no;
    bool used;
    TokenState state; /* Filled in. */
} TokenReview;

/* Stores that the used ones were used, and tells which have ended. */
MUST_CHECK bool tokens_review(Database *database, TokenReview *reviews, size_t count, Error *error);

/* A use is stored once the last stored one is this much of the lifetime old; expiry allows for twice that. */
#define TOKEN_USE_PRECISION 0.01
#endif
