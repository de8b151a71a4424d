#ifndef WAYSTONE_STORE_POOLER_H
#define WAYSTONE_STORE_POOLER_H
#include "base/error.h"

/* Refuses a connection pooler that does not keep a session. Call it before database_open, whose settings and
 * prepared statements such a pooler would pass on to its other clients. */
MUST_CHECK bool pooler_check(const char *url, double timeout_seconds, Error *error);
#endif
