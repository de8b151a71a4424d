/* Runs the game's handlers and fires its timers; see the README. For the loop's thread. */
#ifndef WAYSTONE_HANDLERS_HANDLERS_H
#define WAYSTONE_HANDLERS_HANDLERS_H
#include "runtime/runtime.h"

typedef struct Handlers Handlers;

/* Before the server starts. `database` is a connection of the server's own role. */
MUST_CHECK bool handlers_check_database(const Settings *settings, Database *database, Error *error);

Handlers *
handlers_start(Runtime *runtime); /* Sets the runtime's hooks, so call it before the coordinator starts. */
void handlers_stop(Handlers *handlers); /* Waits for the handlers that are running. */
void handlers_free(Handlers *handlers); /* After the pools have stopped and the loop has turned once more. */
#endif
