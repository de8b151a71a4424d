/* A catalog with all that is prepared for walking it. Read-only once made: any thread may use it.
 *
 * `closed` lists the gates (indexes of objects, rising) that a walker may not enter; NULL means none.
 * The caller leaves out gates that cover the walker's own tile, so that nobody is locked in. */
#ifndef WAYSTONE_WORLD_NAVIGATOR_H
#define WAYSTONE_WORLD_NAVIGATOR_H
#include "world/corner_graph.h"
#include "world/regions.h"

typedef struct Navigator Navigator;

Navigator *navigator_new(Catalog *catalog); /* Takes a finished catalog. */
Navigator *navigator_retain(Navigator *navigator);
void navigator_release(Navigator *navigator); /* Accepts NULL. */

const Catalog *navigator_catalog(const Navigator *navigator);
const Regions *navigator_regions(const Navigator *navigator);
const CornerGraph *navigator_corners(const Navigator *navigator); /* NULL in a world too intricate for one. */
size_t navigator_bytes(const Navigator *navigator);               /* Without the catalog. */
const TileCounts *navigator_terrain_counts(const Navigator *navigator); /* By terrain number. */
bool navigator_has_portals(const Navigator *navigator);

/* Removes the goals that cannot be reached from start. Never searches tiles. */
void navigator_keep_reachable(const Navigator *navigator, const IndexList *closed, Tile start,
                              TileList *goals);

/* Replaces `closest` with every tile that is not held and is reachable from start, which is open, at the
 * least Manhattan distance from target, which is in bounds. There may be none. */
void navigator_closest_free(const Navigator *navigator, const IndexList *closed, Tile start, Tile target,
                            TileSet held, TileList *closest);

/* The open tile closest to one that may lie anywhere: itself, if it is open. */
Tile navigator_closest_open(const Navigator *navigator, Tile tile);
#endif
