#include "world/catalog.h"
#include "world/bit_rows.h"

enum { MAX_CELL_ENTRIES = 1 << 25 };

Catalog *catalog_new(Rect bounds, Error *error) {
    if (bounds.width < 1 || bounds.height < 1 || bounds.width > WORLD_MAX_SIDE ||
        bounds.height > WORLD_MAX_SIDE) {
        error_set(error, "the world is %d by %d tiles; each side must be 1 to %d", bounds.width,
                  bounds.height, WORLD_MAX_SIDE);
        return NULL;
    }
    if (bounds.x < -WORLD_MAX_COORDINATE || bounds.x > WORLD_MAX_COORDINATE - bounds.width ||
        bounds.y < -WORLD_MAX_COORDINATE || bounds.y > WORLD_MAX_COORDINATE - bounds.height) {
        error_set(error, "the world starts at tile %d,%d; all of it must lie within %d tiles of 0,0",
                  bounds.x, bounds.y, WORLD_MAX_COORDINATE);
        return NULL;
    }
    Catalog *catalog = NEW(Catalog);
    catalog->bounds = bounds;
    catalog->words_per_row = ((size_t)bounds.width + 63) / 64;
    catalog->open = memory_zeroed(catalog->words_per_row * (size_t)bounds.height, sizeof(uint64_t));
    return catalog;
}

void catalog_free(Catalog *catalog) {
    if (!catalog)
        return;
    ARRAY_EACH (map, &catalog->maps)
        free(map->id);
    ARRAY_EACH (object, &catalog->objects) {
        free(object->name);
        free(object->type);
        free(object->mask);
        free(object->properties);
        free(object->settings);
    }
    ARRAY_EACH (name, &catalog->terrain_names)
        free(*name);
    ARRAY_FREE(&catalog->terrain_names);
    free(catalog->terrain);
    ARRAY_FREE(&catalog->maps);
    ARRAY_FREE(&catalog->objects);
    free(catalog->map_cells.starts);
    free(catalog->map_cells.indexes);
    free(catalog->object_cells.starts);
    free(catalog->object_cells.indexes);
    table_free(&catalog->maps_by_id);
    table_free(&catalog->objects_by_name);
    free(catalog->open);
    free(catalog);
}

void catalog_add_map(Catalog *catalog, const char *id, Rect rect) {
    *ARRAY_ADD(&catalog->maps) = (Map){text_copy(id), rect};
}

void catalog_add_object(Catalog *catalog, MapObject object) {
    *ARRAY_ADD(&catalog->objects) = object;
}

bool catalog_add_terrain(Catalog *catalog, const char *name, uint8_t *number, Error *error) {
    *number = 0;
    if (strcmp(name, "open") == 0 || strcmp(name, "solid") == 0)
        return true;
    size_t at = 0;
    while (at < catalog->terrain_names.count && strcmp(catalog->terrain_names.items[at], name) != 0)
        at++;
    if (at == CATALOG_MAX_TERRAINS)
        return FAIL(error, "cannot add terrain \"%s\": a world's maps may name at most %d terrains", name,
                    CATALOG_MAX_TERRAINS);
    if (!*name || strlen(name) > NAME_MAX_BYTES)
        return FAIL(error, "terrain \"%s\" must have a name of 1 to %d bytes", name, NAME_MAX_BYTES);
    if (at == catalog->terrain_names.count)
        *ARRAY_ADD(&catalog->terrain_names) = text_copy(name);
    if (!catalog->terrain)
        catalog->terrain = memory_zeroed((size_t)catalog->bounds.width, (size_t)catalog->bounds.height);
    *number = (uint8_t)(at + 1);
    return true;
}

TileCounts *catalog_count_terrain(const Catalog *catalog) {
    TileCounts *counts = memory_zeroed(catalog->terrain_names.count + 1, sizeof(TileCounts));
    Rect bounds = catalog->bounds;
    if (!catalog->terrain) {
        for (size_t word = 0; word < bit_rows_size(catalog); word++)
            counts->open += bits_count(catalog->open[word]);
        counts->solid = (uint32_t)(bounds.width * bounds.height) - counts->open;
        return counts;
    }
    for (Tile tile = rect_first(bounds); tile.y < bounds.y + bounds.height; tile.y++) {
        for (tile.x = bounds.x; tile.x < bounds.x + bounds.width; tile.x++) {
            TileCounts *count = &counts[catalog_terrain_at(catalog, tile)];
            ++*(catalog_is_open(catalog, tile) ? &count->open : &count->solid);
        }
    }
    return counts;
}

/* The cells that a rectangle of tiles touches. */
static Rect cells_of(const Catalog *catalog, Rect rect) {
    Rect bounds = catalog->bounds;
    if (!rect_overlaps(bounds, rect))
        return (Rect){0};
    Tile first = rect_clamp(bounds, (Tile){rect.x, rect.y});
    Tile last = rect_clamp(bounds, (Tile){rect.x + rect.width - 1, rect.y + rect.height - 1});
    int32_t x = (first.x - bounds.x) / CELL_TILES, y = (first.y - bounds.y) / CELL_TILES;
    return (Rect){x, y, (last.x - bounds.x) / CELL_TILES - x + 1, (last.y - bounds.y) / CELL_TILES - y + 1};
}

static size_t cell_number(const Catalog *catalog, int32_t column, int32_t row) {
    return (size_t)row * (((size_t)catalog->bounds.width + CELL_TILES - 1) / CELL_TILES) + (size_t)column;
}

static size_t cell_at(const Catalog *catalog, Tile tile) {
    return cell_number(catalog, (tile.x - catalog->bounds.x) / CELL_TILES,
                       (tile.y - catalog->bounds.y) / CELL_TILES);
}

static Rect map_rect(const Catalog *catalog, size_t index) {
    return catalog->maps.items[index].rect;
}

static Rect object_rect(const Catalog *catalog, size_t index) {
    return catalog->objects.items[index].rect;
}

static bool index_cells(const Catalog *catalog, size_t count, Rect (*rect_of)(const Catalog *, size_t),
                        CellIndex *index) {
    size_t cell_count = cell_number(catalog, 0, cells_of(catalog, catalog->bounds).height), entries = 0;
    index->starts = memory_zeroed(cell_count + 1, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        Rect cells = cells_of(catalog, rect_of(catalog, i));
        entries += (size_t)cells.width * (size_t)cells.height;
        if (entries > MAX_CELL_ENTRIES)
            return false;
        for (int32_t row = cells.y; row < cells.y + cells.height; row++)
            for (int32_t column = cells.x; column < cells.x + cells.width; column++)
                index->starts[cell_number(catalog, column, row)]++;
    }
    for (size_t cell = 1; cell <= cell_count; cell++)
        index->starts[cell] += index->starts[cell - 1];
    /* Filling each cell from its end leaves its start in place, and its indexes rising. */
    index->indexes = memory_zeroed(entries, sizeof(uint32_t));
    for (size_t i = count; i-- > 0;) {
        Rect cells = cells_of(catalog, rect_of(catalog, i));
        for (int32_t row = cells.y; row < cells.y + cells.height; row++)
            for (int32_t column = cells.x; column < cells.x + cells.width; column++)
                index->indexes[--index->starts[cell_number(catalog, column, row)]] = (uint32_t)i;
    }
    return true;
}

static bool index_name(Table *table, const char *what, const char *name, void *value, Error *error) {
    if (strlen(name) > NAME_MAX_BYTES)
        return FAIL(error, "%s \"%s\" has a name of over %d bytes", what, name, NAME_MAX_BYTES);
    if (table_get(table, TEXT_KEY(name)))
        return FAIL(error, "two %ss are named \"%s\"", what, name);
    table_put(table, TEXT_KEY(name), value);
    return true;
}

bool catalog_finish(Catalog *catalog, Error *error) {
    if (catalog->maps.count > WORLD_MAX_MAPS)
        return FAIL(error, "the world has %zu maps, over the limit of %d; use a larger chunk size",
                    catalog->maps.count, WORLD_MAX_MAPS);
    if (catalog->objects.count > WORLD_MAX_OBJECTS)
        return FAIL(error, "the world has %zu objects, over the limit of %d", catalog->objects.count,
                    WORLD_MAX_OBJECTS);
    ARRAY_EACH (map, &catalog->maps)
        if (!index_name(&catalog->maps_by_id, "map", map->id, map, error))
            return false;
    ARRAY_EACH (object, &catalog->objects)
        if (!index_name(&catalog->objects_by_name, "object", object->name, object, error))
            return false;
    if (!index_cells(catalog, catalog->maps.count, map_rect, &catalog->map_cells) ||
        !index_cells(catalog, catalog->objects.count, object_rect, &catalog->object_cells))
        return FAIL(
            error, "maps or objects overlap too much: together they touch over %d squares of %d tiles a side",
            MAX_CELL_ENTRIES, CELL_TILES);
    return true;
}

uint32_t catalog_map_at(const Catalog *catalog, Tile tile) {
    if (!rect_contains(catalog->bounds, tile))
        return NO_MAP;
    const CellIndex *index = &catalog->map_cells;
    size_t cell = cell_at(catalog, tile);
    for (uint32_t at = index->starts[cell + 1]; at-- > index->starts[cell];)
        if (rect_contains(map_rect(catalog, index->indexes[at]), tile))
            return index->indexes[at];
    return NO_MAP;
}

const Map *catalog_find_map(const Catalog *catalog, const char *id) {
    return table_get(&catalog->maps_by_id, TEXT_KEY(id));
}

const MapObject *catalog_find_object(const Catalog *catalog, const char *name) {
    return table_get(&catalog->objects_by_name, TEXT_KEY(name));
}

static void insert_in_order(IndexList *list, uint32_t index) {
    size_t at = list->count;
    while (at && list->items[at - 1] > index)
        at--;
    if (at && list->items[at - 1] == index)
        return;
    *ARRAY_ADD(list) = index;
    memmove(&list->items[at + 1], &list->items[at], (list->count - 1 - at) * sizeof index);
    list->items[at] = index;
}

void catalog_maps_in(const Catalog *catalog, Rect rect, IndexList *maps) {
    const CellIndex *index = &catalog->map_cells;
    Rect cells = cells_of(catalog, rect);
    maps->count = 0;
    for (int32_t row = cells.y; row < cells.y + cells.height; row++) {
        size_t cell = cell_number(catalog, cells.x, row);
        for (uint32_t at = index->starts[cell]; at < index->starts[cell + (size_t)cells.width]; at++)
            if (rect_overlaps(map_rect(catalog, index->indexes[at]), rect))
                insert_in_order(maps, index->indexes[at]);
    }
}

IndexList catalog_objects_near(const Catalog *catalog, Tile tile) {
    const uint32_t *starts = &catalog->object_cells.starts[cell_at(catalog, tile)];
    return (IndexList){.items = catalog->object_cells.indexes + starts[0], .count = starts[1] - starts[0]};
}

void catalog_objects_at(const Catalog *catalog, Tile tile, IndexList *objects) {
    objects->count = 0;
    if (!catalog->objects.count || !rect_contains(catalog->bounds, tile))
        return;
    IndexList near = catalog_objects_near(catalog, tile);
    ARRAY_EACH (index, &near)
        if (object_covers(&catalog->objects.items[*index], tile))
            *ARRAY_ADD(objects) = *index;
}

bool catalog_any_covers(const Catalog *catalog, const IndexList *objects, Tile tile) {
    if (!objects || !objects->count)
        return false;
    IndexList near = catalog_objects_near(catalog, tile);
    ARRAY_EACH (index, &near)
        if (object_covers(&catalog->objects.items[*index], tile) && rising_list_has(objects, *index))
            return true;
    return false;
}

bool object_covers(const MapObject *object, Tile tile) {
    if (!rect_contains(object->rect, tile))
        return false;
    size_t bit =
        (size_t)(tile.y - object->rect.y) * (size_t)object->rect.width + (size_t)(tile.x - object->rect.x);
    return !object->mask || (object->mask[bit / 8] >> (bit % 8) & 1);
}

const char *object_kind_name(ObjectKind kind) {
    static const char *const names[] = {"spawn", "npc", "area", "portal", "door", "other"};
    return names[kind];
}

bool index_list_has(const IndexList *list, uint32_t index) {
    ARRAY_EACH (item, list)
        if (*item == index)
            return true;
    return false;
}

size_t rising_list_place(const IndexList *list, uint32_t index) {
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (list->items[middle] < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool rising_list_has(const IndexList *list, uint32_t index) {
    size_t at = rising_list_place(list, index);
    return at < list->count && list->items[at] == index;
}
