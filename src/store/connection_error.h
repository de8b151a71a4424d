/* How the errors of a connection begin. What follows is libpq's text, which names the host, the port, the
 * role and the database: it is for the log, and for no client. */
#ifndef WAYSTONE_STORE_CONNECTION_ERROR_H
#define WAYSTONE_STORE_CONNECTION_ERROR_H
#include <stddef.h>

#define COULD_NOT_CONNECT "could not connect to the database"
#define LOST_CONNECTION "lost the database connection"

size_t connection_error_public_size(const char *message); /* Of any message: how much a client may see. */
#endif
