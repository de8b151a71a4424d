/* Fires timers, and sweeps for calls that no wake-up announced. While a game has neither handlers nor timers,
 * it holds no connection and runs no statement. For the loop's thread. */
#ifndef WAYSTONE_HANDLERS_WATCH_H
#define WAYSTONE_HANDLERS_WATCH_H
#include "handlers/turns.h"

typedef struct HandlerWatch HandlerWatch;

HandlerWatch *watch_start(Runtime *runtime, Turns *turns);
void watch_look_now(HandlerWatch *watch);                /* A timer or a handler may be new. */
bool watch_has_seen_handlers(const HandlerWatch *watch); /* From any thread. */
void watch_stop(HandlerWatch *watch);
void watch_free(HandlerWatch *watch);
#endif
