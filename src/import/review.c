#include "import/review.h"

#include "import/conventions.h"
#include "import/names.h"
#include "import/reach.h"

static bool is_wholly_solid(const Importer *importer, const MapObject *object) {
    Tile open;
    return !reach_open_tile(importer->result->catalog, object, &open);
}

/* One with an open tile comes first, then one with a name such as "start", then the earliest. */
static const MapObject *main_spawn(Importer *importer) {
    const MapObject *best = NULL;
    int best_rank = -1;
    ARRAY_EACH (object, &importer->result->catalog->objects) {
        if (object->kind != OBJECT_SPAWN)
            continue;
        int rank = 2 * !is_wholly_solid(importer, object) + name_is(object->name, MAIN_SPAWN_NAMES);
        if (rank > best_rank) {
            best = object;
            best_rank = rank;
        }
    }
    return best;
}

static uint32_t largest_region(const Regions *regions) {
    uint32_t largest = 0;
    for (uint32_t region = 1; region < regions_count(regions); region++)
        if (regions_tile_count(regions, region) > regions_tile_count(regions, largest))
            largest = region;
    return largest;
}

void review_choose_spawn(Importer *importer) {
    Catalog *catalog = importer->result->catalog;
    const MapObject *object = main_spawn(importer);
    Tile *spawn = &catalog->spawn;
    if (!object) {
        uint32_t region = largest_region(importer->regions);
        if (regions_closest(importer->regions, region, rect_middle(regions_bounds(importer->regions, region)),
                            spawn))
            importer_note(importer, "spawn: %d,%d, chosen in the largest region as the file marks none",
                          spawn->x, spawn->y);
        return;
    }
    if (!reach_open_tile(catalog, object, spawn) &&
        regions_closest(importer->regions, NO_REGION, rect_middle(object->rect), spawn))
        importer_warn(importer, "spawn \"%s\" is solid; the closest open tile takes its place", object->name);
    importer_note(importer, "spawn: %d,%d, from \"%s\"", spawn->x, spawn->y, object->name);
}

static void review_objects(Importer *importer) {
    size_t counts[OBJECT_OTHER + 1] = {0};
    ARRAY_EACH (object, &importer->result->catalog->objects) {
        counts[object->kind]++;
        if ((object->kind == OBJECT_DOOR || object->kind == OBJECT_PORTAL) &&
            is_wholly_solid(importer, object))
            importer_warn(importer, "%s \"%s\" at %d,%d is wholly solid, so nobody can enter it",
                          object_kind_name(object->kind), object->name, object->rect.x, object->rect.y);
    }
    Buffer list = {0};
    for (ObjectKind kind = 0; kind <= OBJECT_OTHER; kind++)
        if (counts[kind])
            buffer_format(&list, "%s%zu %s%s", list.size ? ", " : "", counts[kind], object_kind_name(kind),
                          plural(counts[kind]));
    if (list.size)
        importer_note(importer, "objects: %s", buffer_text(&list));
    buffer_free(&list);
}

static void review_reach(Importer *importer, size_t open) {
    const Catalog *catalog = importer->result->catalog;
    const Regions *regions = importer->regions;
    bool *reached = reach_regions(catalog, regions);
    size_t cut_off = 0, cut_off_regions = 0;
    for (uint32_t region = 0; region < regions_count(regions); region++) {
        cut_off += reached[region] ? 0 : regions_tile_count(regions, region);
        cut_off_regions += !reached[region];
    }
    free(reached);
    size_t by_portal = open - cut_off - regions_tile_count(regions, regions_at(regions, catalog->spawn));
    if (cut_off)
        importer_note(importer, "the spawn cannot reach %zu open tile%s (%.1f%%) in %zu region%s", cut_off,
                      plural(cut_off), 100.0 * (double)cut_off / (double)open, cut_off_regions,
                      plural(cut_off_regions));
    else
        importer_note(importer, "the spawn reaches every open tile");
    if (by_portal)
        importer_note(importer, "only portals lead to %zu open tile%s", by_portal, plural(by_portal));
}

void review_summarise(Importer *importer) {
    const Catalog *catalog = importer->result->catalog;
    Rect bounds = catalog->bounds;
    size_t open = 0;
    for (uint32_t region = 0; region < regions_count(importer->regions); region++)
        open += regions_tile_count(importer->regions, region);
    review_reach(importer, open);
    review_objects(importer);
    buffer_format(&importer->result->summary,
                  "%d by %d tiles from %d,%d in %zu map%s: %zu open, %zu solid\n%s%s", bounds.width,
                  bounds.height, bounds.x, bounds.y, catalog->maps.count, plural(catalog->maps.count), open,
                  (size_t)bounds.width * (size_t)bounds.height - open, buffer_text(&importer->findings),
                  buffer_text(&importer->warnings));
}
