/* Regions cut along the outline of every gate, and which of the pieces touch. The same gates cover all of a
 * zone, so this small graph tells where a walker can go. Read-only once made: any thread may use it. */
#ifndef WAYSTONE_WORLD_ZONES_H
#define WAYSTONE_WORLD_ZONES_H
#include "world/regions.h"

typedef struct Zones Zones;

/* Both sides are NULL if the catalog has no gate. The caller frees them. */
Borders zones_outline_gates(const Catalog *catalog);

Zones *zones_new(const Catalog *catalog); /* Borrows the catalog. NULL if it has no gate. */
void zones_free(Zones *zones);            /* Accepts NULL. */
size_t zones_bytes(const Zones *zones);

/* As navigator_keep_reachable, for goals in the start's region. */
void zones_keep_reachable(const Zones *zones, const IndexList *closed, Tile start, TileList *goals);
/* As navigator_closest_free. `bounds` holds the start's region. */
void zones_closest(const Zones *zones, const IndexList *closed, Tile start, Rect bounds, Tile target,
                   TileSet held, TileList *closest);
#endif
