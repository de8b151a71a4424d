/* Retention, expiry, deletions and the removal of worlds, on a pool thread and never on a tick's connection.
 */
#ifndef WAYSTONE_OWNER_HOUSEKEEPING_H
#define WAYSTONE_OWNER_HOUSEKEEPING_H
#include "runtime/runtime.h"

typedef struct Housekeeping Housekeeping;

Housekeeping *housekeeping_start(Runtime *runtime);
void housekeeping_hurry(Housekeeping *housekeeping);          /* From any thread. */
void housekeeping_hurry_removals(Housekeeping *housekeeping); /* So is this. */
void housekeeping_free(
    Housekeeping *housekeeping); /* After the pools have stopped and the loop has turned. */
#endif
