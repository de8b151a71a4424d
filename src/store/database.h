/* A connection to PostgreSQL whose every wait has a deadline. One thread at a time uses it. */
#ifndef WAYSTONE_STORE_DATABASE_H
#define WAYSTONE_STORE_DATABASE_H
#include "base/error.h"

typedef struct Database Database;

/* Connects to a server that takes writes. An empty URL means libpq's own variables. A statement that has
 * no answer after timeout_seconds (0: no limit) fails and breaks the connection. Errors hold no password. */
Database *database_open(const char *url, double timeout_seconds, Error *error);
/* The same, but it changes no setting of the session. */
Database *database_open_plain(const char *url, double timeout_seconds, Error *error);
void database_close(Database *database); /* Accepts NULL. */

/* After this, the outcome of the last statement is unknown, and the connection is only good for closing. */
bool database_is_broken(const Database *database);

/* A lock time-out or a deadlock: the same statement may work later. */
bool database_error_is_a_lock(const Error *error);

/* False too if the server closed it while it was idle. */
bool database_is_usable(Database *database);

/* Replaces *database if it is NULL or not usable. */
MUST_CHECK bool database_reopen(Database **database, const char *url, double timeout_seconds, Error *error);
#endif
