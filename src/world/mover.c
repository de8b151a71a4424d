#include "world/mover.h"
#include "world/cost_grid.h"

/* NULL while the movement's walls are the catalog's, so that the navigator can answer. */
static BlockZones *own_zones(const Mover *mover) {
    CostSummary summary = landscape_summary(mover->landscape, mover->movement);
    if (!summary.opened_count && !summary.closed_count)
        return NULL;
    return cost_grid_zones(landscape_grid(mover->landscape, mover->movement));
}

bool mover_can_enter(const Mover *mover, Tile tile) {
    return landscape_cost(mover->landscape, mover->movement, tile) &&
           !catalog_any_covers(mover->landscape->catalog, mover->barred, tile);
}

void mover_keep_reachable(const Mover *mover, Tile start, TileList *goals) {
    BlockZones *zones = own_zones(mover);
    if (zones)
        block_zones_keep_reachable(zones, mover->barred, start, goals);
    else
        navigator_keep_reachable(mover->landscape->navigator, mover->barred, start, goals);
}

bool mover_can_reach(const Mover *mover, Tile start, Tile goal) {
    TileList goals = {.items = &goal, .count = 1};
    mover_keep_reachable(mover, start, &goals);
    return goals.count > 0;
}

static void closest_free(const Mover *mover, Tile start, Tile target, TileSet held, TileList *closest) {
    BlockZones *zones = own_zones(mover);
    if (zones)
        block_zones_closest(zones, mover->barred, start, target, held, closest);
    else
        navigator_closest_free(mover->landscape->navigator, mover->barred, start, target, held, closest);
}

void mover_closest(const Mover *mover, Tile start, Tile target, TileList *closest) {
    closest_free(mover, start, target, NO_TILES, closest);
}

typedef struct {
    const Mover *mover;
    TileSet held;
} Placing;

static bool is_unfit(void *context, Tile tile) {
    const Placing *placing = context;
    return !mover_can_enter(placing->mover, tile) || tile_set_has(placing->held, tile);
}

static void closest_in_own_region(const Mover *mover, Tile tile, TileSet unfit, TileList *closest) {
    const Landscape *landscape = mover->landscape;
    if (mover_can_enter(mover, tile)) {
        closest_free(mover, tile, tile, unfit, closest);
        return;
    }
    const MovementCost *costs = landscape->movements.items[mover->movement].costs;
    if (costs[landscape_imported_terrain(landscape, tile)].cost) {
        bool is_barred = catalog_any_covers(landscape->catalog, mover->barred, tile);
        navigator_closest_free(landscape->navigator, is_barred ? NULL : mover->barred, tile, tile, unfit,
                               closest);
    }
}

static void closest_of_any(const Mover *mover, Tile tile, TileSet unfit, TileList *closest) {
    BlockZones *zones = own_zones(mover);
    if (zones)
        block_zones_closest_of_any(zones, tile, unfit, closest);
    else
        regions_all_closest(navigator_regions(mover->landscape->navigator), NO_REGION, tile, unfit, closest);
}

bool mover_place(const Mover *mover, Tile tile, TileSet held, Tile *place) {
    TileSet unfit = {is_unfit, &(Placing){mover, held}};
    tile = rect_clamp(mover->landscape->catalog->bounds, tile);
    if (!tile_set_has(unfit, tile)) {
        *place = tile;
        return true;
    }
    TileList closest = {0};
    closest_in_own_region(mover, tile, unfit, &closest);
    if (!closest.count)
        closest_of_any(mover, tile, unfit, &closest);
    bool found = closest.count > 0;
    if (found)
        *place = closest.items[0];
    ARRAY_FREE(&closest);
    return found;
}
