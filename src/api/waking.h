/* When, and in what order, a world's channels come due for delivery. */
#ifndef WAYSTONE_API_WAKING_H
#define WAYSTONE_API_WAKING_H
#include "api/inside.h"

void world_wake(ServedWorld *world);

/* Wakes it a little over a tick from now, unless it is delivered to first, as it nearly always is. */
void channel_wake_later(Channel *channel);
#endif
