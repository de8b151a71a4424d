/* The secrets that requests bring. */
#ifndef WAYSTONE_API_AUTH_H
#define WAYSTONE_API_AUTH_H
#include "api/inside.h"

TokenHash token_hash_of(const char *token);
const char *request_bearer(const Request *request); /* NULL if there is none. */
bool is_admin_key(const Api *api, const char *secret);
bool require_admin(Api *api, Request *request); /* Refuses the request if it returns false. */
#endif
