#include "world/navigator.h"
#include "world/zones.h"

#include <stdatomic.h>

struct Navigator {
    atomic_size_t references;
    Catalog *catalog;
    Regions *regions;
    Zones *zones;
    CornerGraph *corners;
    TileCounts *terrain_counts;
    bool has_portals;
};

Navigator *navigator_new(Catalog *catalog) {
    Navigator *navigator = NEW(Navigator);
    atomic_init(&navigator->references, 1);
    navigator->catalog = catalog;
    navigator->regions = regions_new(catalog);
    navigator->zones = zones_new(catalog);
    navigator->corners = corner_graph_new(catalog);
    navigator->terrain_counts = catalog_count_terrain(catalog);
    ARRAY_EACH (object, &catalog->objects)
        navigator->has_portals |= object->kind == OBJECT_PORTAL;
    return navigator;
}

Navigator *navigator_retain(Navigator *navigator) {
    atomic_fetch_add(&navigator->references, 1);
    return navigator;
}

void navigator_release(Navigator *navigator) {
    if (!navigator || atomic_fetch_sub(&navigator->references, 1) > 1)
        return;
    free(navigator->terrain_counts);
    corner_graph_free(navigator->corners);
    zones_free(navigator->zones);
    regions_free(navigator->regions);
    catalog_free(navigator->catalog);
    free(navigator);
}

const Catalog *navigator_catalog(const Navigator *navigator) {
    return navigator->catalog;
}

const Regions *navigator_regions(const Navigator *navigator) {
    return navigator->regions;
}

const CornerGraph *navigator_corners(const Navigator *navigator) {
    return navigator->corners;
}

size_t navigator_bytes(const Navigator *navigator) {
    return regions_bytes(navigator->regions) + (navigator->zones ? zones_bytes(navigator->zones) : 0) +
           (navigator->corners ? corner_graph_bytes(navigator->corners) : 0);
}

const TileCounts *navigator_terrain_counts(const Navigator *navigator) {
    return navigator->terrain_counts;
}

bool navigator_has_portals(const Navigator *navigator) {
    return navigator->has_portals;
}

static bool gates_matter(const Navigator *navigator, const IndexList *closed) {
    return navigator->zones && closed && closed->count;
}

void navigator_keep_reachable(const Navigator *navigator, const IndexList *closed, Tile start,
                              TileList *goals) {
    uint32_t region = regions_at(navigator->regions, start);
    size_t kept = 0;
    ARRAY_EACH (goal, goals)
        if (region != NO_REGION && regions_at(navigator->regions, *goal) == region)
            goals->items[kept++] = *goal;
    goals->count = kept;
    if (kept && gates_matter(navigator, closed))
        zones_keep_reachable(navigator->zones, closed, start, goals);
}

void navigator_closest_free(const Navigator *navigator, const IndexList *closed, Tile start, Tile target,
                            TileSet held, TileList *closest) {
    uint32_t region = regions_at(navigator->regions, start);
    if (region == NO_REGION)
        closest->count = 0;
    else if (gates_matter(navigator, closed))
        zones_closest(navigator->zones, closed, start, regions_bounds(navigator->regions, region), target,
                      held, closest);
    else
        regions_all_closest(navigator->regions, region, target, held, closest);
}

Tile navigator_closest_open(const Navigator *navigator, Tile tile) {
    const Catalog *catalog = navigator_catalog(navigator);
    if (catalog_is_open(catalog, tile) ||
        regions_closest(navigator_regions(navigator), NO_REGION, rect_clamp(catalog->bounds, tile), &tile))
        return tile;
    return catalog->spawn;
}
