/* Gives the worlds that have calls waiting their turns on the handlers' connections. For the loop's thread.
 */
#ifndef WAYSTONE_HANDLERS_TURNS_H
#define WAYSTONE_HANDLERS_TURNS_H
#include "runtime/runtime.h"

typedef struct Turns Turns;

/* timer_was_set is called after a handler has committed a timer. */
Turns *turns_new(Runtime *runtime, void (*timer_was_set)(void *context), void *context);
/* is_served_here: this server has just committed events of the world. Otherwise a sweep found its calls. */
void turns_wake(Turns *turns, const char *world, bool is_served_here);
void turns_stop(Turns *turns);
void turns_free(Turns *turns);
#endif
