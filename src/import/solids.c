#include "import/solids.h"

#include "import/names.h"
#include "import/properties.h"
#include "import/tile_data.h"

/* A cell's byte. Its high bits hold the number, from 1, of the property that makes it solid. A tile's traits
 * are a byte of the same layout, with CLEARS in place of COVERED. */
enum {
    COVERED = 1,
    CLEARS = 1,
    HAS_TILE = 2,
    BY_LAYER = 4,
    BY_SHAPE = 8,
    PROPERTY_SHIFT = 4,
    BY_PROPERTY = 0xF0,
    MAX_PROPERTIES = 15,
};

static const char *const usual_properties[] = {"collides", "collide", "collision", "collidable",
                                               "solid",    "isSolid", "blocked",   "ge_collide"};

struct Solids {
    Importer *importer;
    bool is_guessing;
    const char *const *properties;
    size_t property_count;

    /* Of the map in hand. */
    Rect rect;
    uint8_t *cells, *traits;
    uint32_t trait_count;
    uint8_t layer_traits;
    json_t *layer_tally;

    /* For the report. The objects keep their keys in order of arrival. */
    size_t cells_by_byte[256];
    json_t *tallies, *layers_seen, *properties_seen;
    size_t shapes_without_area;
};

Solids *solids_new(Importer *importer) {
    const ImportOptions *options = importer->options;
    if (options->solid_properties.count > MAX_PROPERTIES) {
        error_set(importer->error, "--solid-property may be given at most %d times", MAX_PROPERTIES);
        return NULL;
    }
    bool guess = !options->solid_layers.count && !options->solid_properties.count && !options->solid_shapes;
    Solids *solids = NEW(Solids);
    *solids = (Solids){importer,
                       guess,
                       guess ? usual_properties : options->solid_properties.items,
                       guess ? COUNT_OF(usual_properties) : options->solid_properties.count,
                       .tallies = json_object(),
                       .layers_seen = json_object(),
                       .properties_seen = json_object()};
    return solids;
}

void solids_free(Solids *solids) {
    if (!solids)
        return;
    free(solids->cells);
    free(solids->traits);
    json_decref(solids->tallies);
    json_decref(solids->layers_seen);
    json_decref(solids->properties_seen);
    free(solids);
}

static bool uses_shapes(const Solids *solids) {
    return solids->is_guessing || solids->importer->options->solid_shapes;
}

bool solids_need_tilesets(const Solids *solids) {
    return solids->property_count || uses_shapes(solids);
}

/* BY_PROPERTY bits if a solid property is true; else CLEARS if one is false; else 0. */
static uint8_t property_traits(Solids *solids, const json_t *properties) {
    uint8_t traits = 0;
    const char *name;
    const json_t *value;
    json_object_foreach ((json_t *)properties, name, value) {
        json_object_set_new(solids->properties_seen, name, json_true());
        bool flag;
        for (size_t i = 0; i < solids->property_count && !(traits & BY_PROPERTY); i++)
            if (name_equal(name, solids->properties[i]) && value_flag(value, &flag))
                traits = flag ? (uint8_t)((i + 1) << PROPERTY_SHIFT) : CLEARS;
    }
    return traits;
}

static void judge_tiles(Solids *solids, Tileset *tileset) {
    if (tileset->has_solid_traits)
        return;
    ARRAY_EACH (tile, &tileset->tiles)
        tile->solid_traits = property_traits(solids, tile->properties) |
                             (tile->has_solid_shape && uses_shapes(solids) ? BY_SHAPE : 0);
    tileset->has_solid_traits = true;
}

/* A table by gid, so that a placed tile costs one look-up. */
static bool index_traits(Solids *solids, const TilesetUses *uses) {
    solids->trait_count = 0;
    ARRAY_EACH (use, uses) {
        judge_tiles(solids, use->tileset);
        size_t count = use->tileset->tiles.count;
        uint32_t end = count ? use->first_gid + use->tileset->tiles.items[count - 1].id + 1 : 0;
        solids->trait_count = end > solids->trait_count ? end : solids->trait_count;
        if (!importer_spend(solids->importer, count))
            return false;
    }
    free(solids->traits);
    solids->traits = memory_zeroed(solids->trait_count, 1);
    ARRAY_EACH (use, uses) {
        bool is_last = use == &uses->items[uses->count - 1];
        ARRAY_EACH (tile, &use->tileset->tiles)
            if (is_last || use->first_gid + tile->id < use[1].first_gid)
                solids->traits[use->first_gid + tile->id] = tile->solid_traits;
    }
    return true;
}

bool solids_begin_map(Solids *solids, const TiledMap *map) {
    size_t area = (size_t)map->rect.width * (size_t)map->rect.height;
    if (!importer_spend(solids->importer, area) || !index_traits(solids, &map->tilesets))
        return false;
    solids->rect = map->rect;
    solids->cells = memory_zeroed(area, 1);
    if (!map->is_infinite)
        memset(solids->cells, COVERED, area);
    return true;
}

static bool is_named_solid(const Solids *solids, const char *name) {
    if (solids->is_guessing)
        return strcasestr(name, "collision") || strcasestr(name, "collide") || name_is(name, "blocked");
    ARRAY_EACH (chosen, &solids->importer->options->solid_layers)
        if (name_equal(name, *chosen))
            return true;
    return false;
}

static json_t *find_tally(Solids *solids, const char *label) {
    if (!json_object_get(solids->tallies, label))
        json_object_set_new(solids->tallies, label, json_integer(0));
    return json_object_get(solids->tallies, label);
}

bool solids_enter_layer(Solids *solids, const Layer *layer) {
    json_object_set_new(solids->layers_seen, layer->name, json_true());
    bool is_solid = false;
    for (const Layer *part = layer; part; part = part->group)
        is_solid |=
            (property_traits(solids, part->properties) & BY_PROPERTY) || is_named_solid(solids, part->name);
    solids->layer_traits = COVERED | HAS_TILE | (is_solid ? BY_LAYER : 0);
    solids->layer_tally = NULL;
    if (is_solid && layer->kind != LAYER_GROUP) {
        char *label =
            text_format("%s layer \"%s\"", layer->kind == LAYER_TILES ? "tile" : "object", layer->name);
        solids->layer_tally = find_tally(solids, label);
        free(label);
    }
    return is_solid;
}

static uint8_t *cell_at(const Solids *solids, Tile tile) {
    Rect rect = solids->rect;
    return solids->cells + (size_t)(tile.y - rect.y) * (size_t)rect.width + (size_t)(tile.x - rect.x);
}

static void add_to_tally(json_t *tally, json_int_t count) {
    if (tally)
        json_integer_set(tally, json_integer_value(tally) + count);
}

void solids_add_row(Solids *solids, Tile first, const uint32_t *gids, int32_t count) {
    Rect row = rect_shared(solids->rect, (Rect){first.x, first.y, count, 1});
    if (rect_is_empty(row))
        return;
    gids += row.x - first.x;
    uint8_t *restrict cells = cell_at(solids, (Tile){row.x, row.y});
    json_int_t placed = 0;
    for (int32_t i = 0; i < row.width; i++) {
        uint32_t gid = gids[i] & GID_MASK;
        uint8_t traits = gid < solids->trait_count ? solids->traits[gid] : 0;
        uint8_t kept = traits & (BY_PROPERTY | CLEARS) ? cells[i] & ~BY_PROPERTY : cells[i];
        cells[i] = kept | traits | (gid ? solids->layer_traits : COVERED);
        placed += gid != 0;
    }
    add_to_tally(solids->layer_tally, placed);
}

bool solids_object_says_solid(Solids *solids, const char *type, const json_t *properties) {
    return (property_traits(solids, properties) & BY_PROPERTY) ||
           (solids->is_guessing && name_is(type, "collision|collider"));
}

static void fill_run(void *context, Tile first, int32_t length) {
    Solids *solids = context;
    uint8_t *cells = cell_at(solids, first);
    json_int_t added = 0;
    for (int32_t i = 0; i < length; i++) {
        added += !(cells[i] & BY_LAYER);
        cells[i] |= BY_LAYER;
    }
    add_to_tally(solids->layer_tally, added);
}

bool solids_add_shape(Solids *solids, const Shape *shape) {
    if (!solids->layer_tally)
        solids->layer_tally = find_tally(solids, "objects marked solid");
    solids->shapes_without_area += !shape_has_area(shape);
    return shape_fill(solids->importer, shape, solids->rect, fill_run, solids);
}

void solids_end_map(Solids *solids, Catalog *grid) {
    uint8_t needed = COVERED | (solids->importer->options->solid_void ? HAS_TILE : 0);
    uint8_t judged = needed | BY_LAYER | BY_SHAPE | BY_PROPERTY;
    Rect rect = solids->rect;
    for (Tile first = {rect.x, rect.y}; first.y < rect.y + rect.height; first.y++) {
        const uint8_t *cells = cell_at(solids, first);
        uint64_t *words = catalog_word(grid, first);
        for (int32_t x = 0; x < rect.width; x++) {
            words[x / 64] |= (uint64_t)((cells[x] & judged) == needed) << (x % 64);
            solids->cells_by_byte[cells[x]]++;
        }
    }
    free(solids->cells);
    solids->cells = NULL;
}

static size_t count_cells(const Solids *solids, unsigned mask, unsigned value) {
    size_t count = 0;
    for (unsigned byte = 0; byte < COUNT_OF(solids->cells_by_byte); byte++)
        count += (byte & mask) == value ? solids->cells_by_byte[byte] : 0;
    return count;
}

static void note_cause(const Solids *solids, const char *cause, size_t count) {
    if (count)
        importer_note(solids->importer, "solid by %s: %zu tile%s", cause, count, plural(count));
}

static char *list_keys(json_t *seen) {
    enum { MAX_LIST_BYTES = 700 };
    Buffer list = {0};
    const char *name;
    const json_t *value;
    json_object_foreach (seen, name, value) {
        if (list.size > MAX_LIST_BYTES) {
            buffer_add_text(&list, " and more");
            break;
        }
        buffer_format(&list, "%s\"%.100s\"", list.size ? ", " : "", name);
    }
    buffer_add_text(&list, list.size ? "" : "none");
    return buffer_take(&list);
}

static bool was_seen(json_t *seen, const char *wanted) {
    const char *name;
    const json_t *value;
    json_object_foreach (seen, name, value)
        if (name_equal(name, wanted))
            return true;
    return false;
}

static size_t warn_of_unseen(const Solids *solids, const NameList *chosen, json_t *seen, const char *what) {
    size_t unseen = 0;
    ARRAY_EACH (name, chosen) {
        if (was_seen(seen, *name))
            continue;
        importer_warn(solids->importer, "--solid-%s \"%s\" names no %s of the map", what, *name, what);
        unseen++;
    }
    return unseen;
}

static void warn_of_misses(const Solids *solids) {
    Importer *importer = solids->importer;
    const ImportOptions *options = importer->options;
    size_t misses = warn_of_unseen(solids, &options->solid_layers, solids->layers_seen, "layer");
    misses += warn_of_unseen(solids, &options->solid_properties, solids->properties_seen, "property");
    bool nothing = count_cells(solids, BY_LAYER | BY_SHAPE | BY_PROPERTY, 0) == count_cells(solids, 0, 0);
    if (nothing)
        importer_warn(importer, "no rule found a solid tile; say what is solid with --solid-layer or "
                                "--solid-property");
    if (nothing || misses) {
        char *layers = list_keys(solids->layers_seen), *properties = list_keys(solids->properties_seen);
        importer_warn(importer, "layers seen: %s", layers);
        importer_warn(importer, "properties seen: %s", properties);
        free(layers);
        free(properties);
    }
    if (solids->shapes_without_area)
        importer_warn(importer,
                      "lines and points block nothing, as they have no area: %zu of the solid objects",
                      solids->shapes_without_area);
}

void solids_report(const Solids *solids) {
    for (unsigned i = 0; i < solids->property_count; i++) {
        char *cause = text_format("tile property \"%s\"", solids->properties[i]);
        note_cause(solids, cause, count_cells(solids, BY_PROPERTY, (i + 1) << PROPERTY_SHIFT));
        free(cause);
    }
    const char *label;
    const json_t *tally;
    json_object_foreach (solids->tallies, label, tally)
        note_cause(solids, label, (size_t)json_integer_value(tally));
    note_cause(solids, "collision shapes of tiles", count_cells(solids, BY_SHAPE, BY_SHAPE));
    note_cause(solids, "lying outside every chunk", count_cells(solids, COVERED, 0));
    if (solids->importer->options->solid_void)
        note_cause(solids, "having no tile (--solid-void)", count_cells(solids, COVERED | HAS_TILE, COVERED));
    warn_of_misses(solids);
}
