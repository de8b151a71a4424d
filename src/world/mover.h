/* Where someone can go on a landscape. None of these searches tiles, even just after a change.
 * The first question about a movement whose walls differ from the catalog's labels the whole world. */
#ifndef WAYSTONE_WORLD_MOVER_H
#define WAYSTONE_WORLD_MOVER_H
#include "world/landscape.h"

/* A plain value: make one for each question. */
typedef struct {
    Landscape *landscape;
    MovementId movement;
    const IndexList *barred; /* As `closed` in navigator.h; NULL means none. */
    bool avoid_portals;      /* Bears only on paths and detours. */
} Mover;

/* Whether its movement can enter any tile, and no barred gate covers it. */
bool mover_can_enter(const Mover *mover, Tile tile);

/* Nothing can be reached from a start that its movement cannot enter. */
bool mover_can_reach(const Mover *mover, Tile start, Tile goal);
void mover_keep_reachable(const Mover *mover, Tile start, TileList *goals); /* Removes the others. */

/* Replaces `closest` with every reachable tile at the least Manhattan distance from a target in bounds. */
void mover_closest(const Mover *mover, Tile start, Tile target, TileList *closest);

/* The tile closest to one that may lie anywhere, of those that it can enter and that are not held: the tile
 * itself if possible, else one in its own region, else any. False if there is none.
 * A tile's own region is what can be reached from it or, if a change closed it, its region in the catalog. */
MUST_CHECK bool mover_place(const Mover *mover, Tile tile, TileSet held, Tile *place);
#endif
