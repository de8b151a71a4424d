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
#endif
