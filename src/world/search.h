/* One search as the path finder's parts see it. Its tiles are local.
 * Searches run from the goals to the start: there is one tile to aim at, and the trail reads forwards. */
#ifndef WAYSTONE_WORLD_SEARCH_H
#define WAYSTONE_WORLD_SEARCH_H
#include "base/buffer.h"
#include "world/cost_grid.h"
#include "world/path_finder.h"

/* Work is counted in units of a few nanoseconds: about one look at a row of bits. */
enum { WORK_PER_EFFORT = 8 };

/* What a path is judged by: first the portal tiles that it should avoid, then its cost. */
typedef uint64_t Price;

static inline Price price_of(uint32_t portal_count, uint64_t cost) {
    return ((Price)portal_count << 34) + cost; /* No cost reaches 16 times the tiles of the largest world. */
}

typedef struct {
    const Catalog *catalog;
    const CostGrid *costs; /* NULL if all tiles cost the same, which then counts as 1. */
    uint32_t least_cost;
    bool avoids_portals;
    IndexList closed;
    Tile start;
    TileList goals;
    int64_t work_left; /* In this slice. */
    Buffer steps;
    Tile end; /* Where the steps lead so far. */
} Search;

typedef enum { LEG_VERTICAL_FIRST, LEG_HORIZONTAL_FIRST } LegOrder;

/* A leg is two straight lines, from the end of the steps to a tile. */
bool search_leg_is_open(Search *search, Tile to, LegOrder order);
bool search_leg_is_gated(Search *search, Tile to, LegOrder order);
uint32_t search_leg_cost(Search *search, Tile to, LegOrder order); /* For one that is open. */
/* The portal tiles to avoid, of which the end of the steps is not one. A goal does not count. */
uint32_t search_leg_portal_count(Search *search, Tile to, LegOrder order, bool ends_at_goal);
void search_add_leg(Search *search, Tile to, LegOrder order);

/* The tiles that closed gates cover, as bit 8 * row + column, in the 8 by 8 block that starts at `first`. */
uint64_t search_gated_tiles(Search *search, Tile first);
uint64_t search_portal_tiles(Search *search, Tile first); /* The same for portals to avoid. */
#endif
