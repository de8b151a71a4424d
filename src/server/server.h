/* The running service: it wires the owner side, the client side and the routes together. */
#ifndef WAYSTONE_SERVER_SERVER_H
#define WAYSTONE_SERVER_SERVER_H
#include "stream_service/stream_runner.h"

typedef struct {
    void (*ready)(const char *url,
                  void *context); /* Once, when the worlds that it could claim answer requests. */
    void *context;
    const StreamFeeder *feeder; /* May be NULL. */
} ServerHooks;

/* Serves a migrated database until SIGTERM or SIGINT, which it blocks and takes itself. */
MUST_CHECK bool server_run(const Settings *settings, ServerHooks hooks, Error *error);
#endif
