/* Where a character can get to from the spawn, with every door open. */
#ifndef WAYSTONE_IMPORT_REACH_H
#define WAYSTONE_IMPORT_REACH_H
#include "world/regions.h"

static inline Tile rect_middle(Rect rect) {
    return (Tile){rect.x + rect.width / 2, rect.y + rect.height / 2};
}

/* The object's centre if that is open, else its first open tile. False if it is wholly solid. */
bool reach_open_tile(const Catalog *catalog, const MapObject *object, Tile *found);

/* A flag for each region: reached on foot and through the world's own portals. The caller frees it. */
NEVER_NULL bool *reach_regions(const Catalog *catalog, const Regions *regions);
#endif
