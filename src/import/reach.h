/* Where a character can get to from the spawn, with every door open. */
#ifndef WAYSTONE_IMPORT_REACH_H
#define WAYSTONE_IMPORT_REACH_H
#include "world/regions.h"

/* The object's centre if that is open, else its first open tile. False if it is wholly solid. */
bool reach_open_tile(const Catalog *catalog, const MapObject *object, Tile *found);

/* A flag for each region: reached on foot and through the world's own portals. The caller frees it. */
NEVER_NULL bool *reach_regions(const Catalog *catalog, const Regions *regions);
#endif
