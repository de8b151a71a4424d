/* A way round bodies that stand on a route, within a square around its start. */
#ifndef WAYSTONE_WORLD_DETOUR_H
#define WAYSTONE_WORLD_DETOUR_H
#include "base/buffer.h"
#include "world/mover.h"

enum {
    DETOUR_LOOKAHEAD = 8, /* It aims to rejoin the route so many steps past the first held tile. */
    DETOUR_MAX_RADIUS = 64,
};

typedef struct {
    Mover mover;
    Tile start;
    const uint8_t *steps; /* The route: a Facing each. */
    size_t step_count;
    TileSet held;
    TileSet ends;   /* Tiles that are as good as the route's own end. May be NO_TILES. */
    int32_t radius; /* It strays no farther from the start, along either axis. */
} DetourRequest;

/* Start with a zeroed one, which may be used again, and free its steps. */
typedef struct {
    Buffer steps;
    Tile end;
    size_t replaced_count; /* They take the place of this many of the route's first steps. */
    size_t visited_count;  /* A measure of the work, found or not. */
} Detour;

/* Finds a cheapest way over free tiles to one of the ends, or to a tile of the route past its first held one.
 * With avoid_portals it enters only portal tiles that the route does. False if there is no such way within
 * the radius, or if the route holds no held tile before it leaves that. */
MUST_CHECK bool detour_find(const DetourRequest *request, Detour *detour);
#endif
