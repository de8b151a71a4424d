/* A short way round bodies that stand on a route. It allocates nothing, and its work is bounded. */
#ifndef WAYSTONE_WORLD_DETOUR_H
#define WAYSTONE_WORLD_DETOUR_H
#include "world/mover.h"

enum {
    DETOUR_LOOKAHEAD = 8,   /* It rejoins the route within so many steps of the first held tile. */
    DETOUR_RADIUS = 16,     /* It strays no farther from the start, along either axis. */
    DETOUR_MAX_TILES = 256, /* It gives up after going on from so many. */
};

typedef struct {
    uint8_t steps[DETOUR_MAX_TILES]; /* A Facing each. */
    size_t step_count;
    size_t replaced_count; /* They lead where this many of the route's first steps did. */
} Detour;

/* For a route from `start`, finds a cheapest way over free tiles to the farthest tile that it can of those
 * past the first held one. With avoid_portals it enters only portal tiles that the route does. False if there
 * is no such way within the limits, or if none of the first DETOUR_LOOKAHEAD steps is held. */
MUST_CHECK bool detour_find(const Mover *mover, Tile start, const uint8_t *steps, size_t step_count,
                            TileSet held, Detour *detour);
#endif
