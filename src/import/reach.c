#include "import/reach.h"

#include <jansson.h>

typedef struct {
    uint32_t to;
    uint32_t next; /* The number, from 1, of another link out of the same region; 0 for none. */
} Link;

bool reach_open_tile(const Catalog *catalog, const MapObject *object, Tile *found) {
    Rect rect = object->rect;
    *found = rect_middle(rect);
    if (catalog_is_open(catalog, *found) && object_covers(object, *found))
        return true;
    for (found->y = rect.y; found->y < rect.y + rect.height; found->y++)
        for (found->x = rect.x; found->x < rect.x + rect.width; found->x++)
            if (catalog_is_open(catalog, *found) && object_covers(object, *found))
                return true;
    return false;
}

static uint32_t region_of(const Catalog *catalog, const Regions *regions, const MapObject *object) {
    Tile tile;
    return object && reach_open_tile(catalog, object, &tile) ? regions_at(regions, tile) : NO_REGION;
}

static uint32_t destination_of(const Catalog *catalog, const Regions *regions, const MapObject *portal) {
    json_t *settings = json_loads(portal->settings, 0, NULL);
    const char *target;
    Tile tile;
    uint32_t region = NO_REGION;
    bool stays = !json_object_get(settings, "world");
    if (stays && json_unpack(settings, "{sisi}", "tile_x", &tile.x, "tile_y", &tile.y) == 0)
        region = regions_at(regions, tile);
    else if (stays && json_unpack(settings, "{ss}", "target", &target) == 0)
        region = region_of(catalog, regions, catalog_find_object(catalog, target));
    json_decref(settings);
    return region;
}

bool *reach_regions(const Catalog *catalog, const Regions *regions) {
    uint32_t *first_link = memory_zeroed(regions_count(regions), sizeof *first_link);
    Link *links = memory_zeroed(catalog->objects.count + 1, sizeof *links);
    uint32_t link_count = 0;
    ARRAY_EACH (object, &catalog->objects) {
        uint32_t from = object->kind == OBJECT_PORTAL ? region_of(catalog, regions, object) : NO_REGION;
        uint32_t to = from == NO_REGION ? NO_REGION : destination_of(catalog, regions, object);
        if (to == NO_REGION)
            continue;
        links[++link_count] = (Link){to, first_link[from]};
        first_link[from] = link_count;
    }
    bool *reached = memory_zeroed(regions_count(regions), sizeof *reached);
    IndexList pending = {0};
    *ARRAY_ADD(&pending) = regions_at(regions, catalog->spawn);
    while (pending.count) {
        uint32_t region = pending.items[--pending.count];
        for (uint32_t link = reached[region] ? 0 : first_link[region]; link; link = links[link].next)
            *ARRAY_ADD(&pending) = links[link].to;
        reached[region] = true;
    }
    ARRAY_FREE(&pending);
    free(links);
    free(first_link);
    return reached;
}
