/* The running service. */
#ifndef WAYSTONE_SERVER_SERVER_H
#define WAYSTONE_SERVER_SERVER_H
#include "base/error.h"
#include "server/settings.h"

typedef void ServerReady(const char *url, void *context);

/* Serves a migrated database until SIGTERM or SIGINT, which it blocks and takes itself.
 * Calls `ready` once, when the worlds that it could claim answer requests. */
MUST_CHECK bool server_run(const Settings *settings, ServerReady *ready, void *context, Error *error);
#endif
