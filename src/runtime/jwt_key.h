/* The keys that verify another service's JWTs. A key's kind decides its algorithm. */
#ifndef WAYSTONE_RUNTIME_JWT_KEY_H
#define WAYSTONE_RUNTIME_JWT_KEY_H
#include "base/array.h"
#include "base/error.h"

typedef struct {
    const char *algorithm; /* Static: HS256, RS256 or ES256. */
    char *text;            /* The shared secret, or the public key as PEM. */
} JwtKey;

typedef ARRAY(JwtKey) JwtKeys;

/* Adds the keys in a file's text. An error holds no part of it. */
MUST_CHECK bool jwt_keys_add(JwtKeys *keys, const char *text, Error *error);
void jwt_keys_free(JwtKeys *keys);
#endif
