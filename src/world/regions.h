/* Which open tiles are connected, with every gate open. Read-only once made: any thread may use it. */
#ifndef WAYSTONE_WORLD_REGIONS_H
#define WAYSTONE_WORLD_REGIONS_H
#include "world/catalog.h"

#define NO_REGION UINT32_MAX

typedef struct Regions Regions;

/* Borrows the catalog, and reads only its bounds and open tiles. */
Regions *regions_new(const Catalog *catalog);
void regions_free(Regions *regions); /* Accepts NULL. */

uint32_t regions_count(const Regions *regions);
uint32_t regions_at(const Regions *regions, Tile tile); /* NO_REGION if solid or out of bounds. */
uint32_t regions_tile_count(const Regions *regions, uint32_t region);

/* The tile of a region (of any, for NO_REGION) closest to target, which may lie anywhere. False if there is
 * none. */
MUST_CHECK bool regions_closest(const Regions *regions, uint32_t region, Tile target, Tile *closest);

/* Rows of bits, like the catalog's. A set bit parts a tile from its neighbour on that side. */
typedef struct {
    uint64_t *west, *north;
} Borders;

/* Regions that also end at borders, each of which must be a closed outline. */
Regions *regions_new_within(const Catalog *catalog, const Borders *borders);
Rect regions_bounds(const Regions *regions, uint32_t region);
size_t regions_bytes(const Regions *regions);

typedef struct {
    bool (*has)(void *context, uint32_t region);
    void *context;
    Rect bounds; /* Around all that it has. */
    TileSet left_out;
} RegionSet;

/* Replaces `closest` with every tile of the set at the least Manhattan distance from target. */
void regions_closest_in_set(const Regions *regions, const RegionSet *set, Tile target, TileList *closest);
/* The same for one region, or all for NO_REGION. */
void regions_all_closest(const Regions *regions, uint32_t region, Tile target, TileSet left_out,
                         TileList *closest);
#endif
