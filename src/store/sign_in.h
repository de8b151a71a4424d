/* A login for a character that another service has vouched for. */
#ifndef WAYSTONE_STORE_SIGN_IN_H
#define WAYSTONE_STORE_SIGN_IN_H
#include "store/tokens.h"

#define SIGN_IN_REFUSED "28000" /* The SQLSTATE for an id that no other service may vouch for. */

MUST_CHECK bool sign_in(Database *database, const char *character_id, const char *request_json,
                        const TokenHash *hash, Login *login, Error *error);
#endif
