/* Requests that wait for a world that is asleep, or on its way to a server. For the loop's thread. */
#ifndef WAYSTONE_SESSION_WORLD_WAITING_H
#define WAYSTONE_SESSION_WORLD_WAITING_H
#include "session/served_world.h"

/* It lies inside its owner, which takes it out of the list when it stops waiting. */
typedef struct WorldWaiter {
    const char *world;
    void (*opened)(struct WorldWaiter *waiter);
    Link in_waiters;
} WorldWaiter;

/* For a request that began at that time and met a 503: wakes the world and lists the waiter. Returns when to
 * look again if the world does not open here first, or 0 if the request has waited long enough. */
double world_waiter_begin(WorldWaiter *waiter, Clients *clients, const WorldPlace *place, double began_at);
void world_waiters_resume(Clients *clients, const char *world);

/* Calls `done` once, later: with the world when it is open here, or else with the reason. Borrows the name.
 */
typedef void WorldReached(void *context, ServedWorld *world, Refusal refusal);
void world_reach(Clients *clients, const char *name, WorldReached *done, void *context);
#endif
