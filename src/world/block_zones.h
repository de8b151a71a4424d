/* Zones, as in zones.h, for open tiles that change. One thread at a time uses them. */
#ifndef WAYSTONE_WORLD_BLOCK_ZONES_H
#define WAYSTONE_WORLD_BLOCK_ZONES_H
#include "world/catalog.h"

typedef struct BlockZones BlockZones;

BlockZones *block_zones_new(const Catalog *catalog); /* Borrows the catalog. */
void block_zones_free(BlockZones *zones);            /* Accepts NULL. */

/* Call it for each tile that opens or closes. The repair waits for the next question. */
void block_zones_note_change(BlockZones *zones, Tile tile);

/* As navigator_keep_reachable and navigator_closest_free. */
void block_zones_keep_reachable(BlockZones *zones, const IndexList *closed, Tile start, TileList *goals);
void block_zones_closest(BlockZones *zones, const IndexList *closed, Tile start, Tile target, TileSet held,
                         TileList *closest);
/* The same among all open tiles. */
void block_zones_closest_of_any(BlockZones *zones, Tile target, TileSet held, TileList *closest);
#endif
