/* A* on blocks of 8 by 8 tiles, a machine word each. It needs nothing prepared, and obeys closed gates,
 * costs and portals. It reads each block once, so tiles may change between slices. */
#ifndef WAYSTONE_WORLD_SWEEP_H
#define WAYSTONE_WORLD_SWEEP_H
#include "world/search.h"

typedef struct Sweep Sweep;

Sweep *sweep_new(void);
void sweep_free(Sweep *sweep); /* Accepts NULL. */

/* The search has no steps yet, and at least one goal. Sorts the goals. */
void sweep_begin(Sweep *sweep, Search *search);
SearchResult sweep_continue(Sweep *sweep, Search *search);
Price sweep_price(const Sweep *sweep); /* Of the path that it found. */
#endif
