/* The secrets that requests bring. */
#ifndef WAYSTONE_ROUTES_AUTH_H
#define WAYSTONE_ROUTES_AUTH_H
#include "routes/router.h"
const char *request_bearer(const Request *request); /* NULL if there is none. */
bool is_admin_key(const Router *router, const char *secret);
bool require_admin(Router *router, Request *request); /* Refuses the request if it returns false. */
#endif
