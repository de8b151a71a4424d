/* When, and in what order, a world's channels come due for delivery. */
#ifndef WAYSTONE_SESSION_WAKING_H
#define WAYSTONE_SESSION_WAKING_H
#include "session/clients.h"

void world_wake(ServedWorld *world);

/* Wakes it a little over a tick from now, unless it is delivered to first, as it nearly always is. */
void channel_wake_later(Channel *channel);
#endif
