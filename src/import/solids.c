#include "import/solids.h"

#include "import/tile_data.h"

/* A cell's byte. Its high bits hold the number, from 1, of the property that makes it solid. Traits have the
 * same layout, with CLEARS in place of COVERED. */
enum {
    COVERED = 1,
    CLEARS = 1,
    HAS_TILE = TRAIT_HAS_TILE,
    BY_LAYER = TRAIT_SOLID,
    BY_SHAPE = TRAIT_SHAPE,
    PROPERTY_SHIFT = 4,
    BY_PROPERTY = MAX_SOLID_PROPERTIES << PROPERTY_SHIFT,
    BY_ANY_RULE = BY_LAYER | BY_SHAPE | BY_PROPERTY,
};

enum { MAX_OVERHANG_TILES = 64 }; /* How far a shape reaches into the maps beside its own. */

struct Solids {
    Importer *importer;
    SolidRules *rules;

    /* Of the map in hand. */
    Rect rect, reach;
    uint8_t *cells;
    uint8_t layer_traits;
    json_t *layer_tally;

    /* These wait for the whole world's grid. */
    RectList overhangs;
    ARRAY(CrossedStep) steps;

    /* For the summary. */
    size_t cells_by_byte[256];
    json_t *tallies; /* In order of arrival. */
    size_t point_count;
};

Traits traits_of_verdict(int verdict) {
    return verdict == VERDICT_OPEN ? CLEARS : (Traits)(verdict << PROPERTY_SHIFT);
}

Solids *solids_new(Importer *importer, SolidRules *rules) {
    Solids *solids = NEW(Solids);
    *solids = (Solids){importer, rules, .tallies = json_object()};
    return solids;
}

void solids_free(Solids *solids) {
    if (!solids)
        return;
    free(solids->cells);
    ARRAY_FREE(&solids->overhangs);
    ARRAY_FREE(&solids->steps);
    json_decref(solids->tallies);
    free(solids);
}

bool solids_begin_map(Solids *solids, Rect rect, bool has_chunks, bool has_neighbours) {
    size_t area = (size_t)rect.width * (size_t)rect.height;
    if (!importer_spend(solids->importer, area))
        return false;
    int32_t margin = has_neighbours ? MAX_OVERHANG_TILES : 0;
    solids->rect = rect;
    solids->reach =
        (Rect){rect.x - margin, rect.y - margin, rect.width + 2 * margin, rect.height + 2 * margin};
    solids->cells = memory_zeroed(area, 1);
    if (!has_chunks)
        memset(solids->cells, COVERED, area);
    return true;
}

static json_t *find_tally(Solids *solids, const char *cause) {
    if (!json_object_get(solids->tallies, cause))
        json_object_set_new_nocheck(solids->tallies, cause, json_integer(0));
    return json_object_get(solids->tallies, cause);
}

void solids_enter_layer(Solids *solids, const Layer *layer, bool is_solid) {
    solids->layer_traits = COVERED | (layer->is_ignored ? 0 : HAS_TILE) | (is_solid ? BY_LAYER : 0);
    solids->layer_tally = NULL;
    if (is_solid && layer->kind != LAYER_GROUP) {
        char *cause =
            text_format("%s layer \"%s\"", layer->kind == LAYER_TILES ? "tile" : "object", layer->name);
        solids->layer_tally = find_tally(solids, cause);
        free(cause);
    }
}

static uint8_t *cell_at(const Solids *solids, Tile tile) {
    Rect rect = solids->rect;
    return solids->cells + (size_t)(tile.y - rect.y) * (size_t)rect.width + (size_t)(tile.x - rect.x);
}

static void add_to_tally(json_t *tally, json_int_t count) {
    if (tally)
        json_integer_set(tally, json_integer_value(tally) + count);
}

void solids_count(Solids *solids, const char *cause, size_t tiles) {
    add_to_tally(find_tally(solids, cause), (json_int_t)tiles);
}

/* A tile that says anything about a solid property has the last word on those below it. */
static uint8_t with_traits(uint8_t cell, Traits traits) {
    return (traits & (BY_PROPERTY | CLEARS) ? cell & ~BY_PROPERTY : cell) | (traits & ~CLEARS);
}

void solids_add_row(Solids *solids, Tile first, const uint32_t *gids, int32_t count,
                    const TraitTable *table) {
    Rect row = rect_shared(solids->rect, (Rect){first.x, first.y, count, 1});
    if (rect_is_empty(row))
        return;
    gids += row.x - first.x;
    uint8_t *restrict cells = cell_at(solids, (Tile){row.x, row.y});
    const TraitTable known = *table;
    const uint8_t layer_traits = solids->layer_traits;
    json_int_t placed = 0;
    for (int32_t i = 0; i < row.width; i++) {
        uint32_t gid = gids[i] & GID_MASK;
        cells[i] =
            with_traits(cells[i], gid < known.count ? known.items[gid] : 0) | (gid ? layer_traits : COVERED);
        placed += gid != 0;
    }
    add_to_tally(solids->layer_tally, placed);
}

static void add_run(Solids *solids, Rect run, Traits traits) {
    Rect inside = rect_shared(solids->rect, run), reached = rect_shared(solids->reach, run);
    json_int_t added = 0;
    uint8_t *cells = inside.width ? cell_at(solids, rect_first(inside)) : NULL;
    for (int32_t i = 0; i < inside.width; i++) {
        added += (traits & ~cells[i] & BY_LAYER) != 0;
        cells[i] = with_traits(cells[i], traits);
    }
    add_to_tally(solids->layer_tally, added);
    if (!(traits & BY_ANY_RULE) || reached.width == inside.width)
        return;
    int32_t west = inside.width ? inside.x - reached.x : reached.width,
            east = reached.width - west - inside.width;
    if (west)
        *ARRAY_ADD(&solids->overhangs) = (Rect){reached.x, run.y, west, 1};
    if (east)
        *ARRAY_ADD(&solids->overhangs) = (Rect){inside.x + inside.width, run.y, east, 1};
}

static Tile shifted(Tile tile, Tile shift) {
    return (Tile){tile.x + shift.x, tile.y + shift.y};
}

static bool may_stay_open(const Solids *solids, Tile tile, uint8_t closing) {
    return rect_contains(solids->rect, tile) ? !(*cell_at(solids, tile) & closing)
                                             : rect_contains(solids->reach, tile);
}

bool solids_add_footprint(Solids *solids, const Footprint *footprint, Tile shift, Traits traits) {
    enum { TILES_PER_KEPT_ITEM = 100 };
    if (!importer_spend(solids->importer, footprint->area + footprint->steps.count))
        return false;
    size_t kept_before = solids->overhangs.count + solids->steps.count;
    ARRAY_EACH (run, &footprint->runs)
        add_run(solids, (Rect){run->x + shift.x, run->y + shift.y, run->width, 1}, traits);
    /* A bridge may yet open what a property closed, and then another shape's crossing counts again. */
    uint8_t closing = BY_LAYER | BY_SHAPE | (traits & BY_PROPERTY ? BY_PROPERTY : 0);
    for (size_t i = 0; (traits & BY_ANY_RULE) && i < footprint->steps.count; i++) {
        const CrossedStep *own = &footprint->steps.items[i];
        CrossedStep step = {shifted(own->tile, shift), shifted(own->other, shift)};
        if (may_stay_open(solids, step.tile, closing) && may_stay_open(solids, step.other, closing))
            *ARRAY_ADD(&solids->steps) = step;
    }
    return importer_spend(solids->importer, TILES_PER_KEPT_ITEM * (solids->overhangs.count +
                                                                   solids->steps.count - kept_before));
}

bool solids_add_shape(Solids *solids, const Shape *shape, Traits traits, bool belongs_to_tile) {
    if (!solids->layer_tally && (traits & BY_LAYER))
        solids->layer_tally = find_tally(solids, "objects marked solid");
    solids->point_count += shape->kind == SHAPE_POINT && !belongs_to_tile;
    Footprint footprint = {0};
    bool ok = footprint_add(solids->importer, &footprint, shape, solids->reach, belongs_to_tile) &&
              solids_add_footprint(solids, &footprint, (Tile){0}, traits);
    footprint_free(&footprint);
    return ok;
}

void solids_end_map(Solids *solids, Catalog *grid) {
    uint8_t needed = COVERED | (solids->importer->options->solid_void ? HAS_TILE : 0);
    uint8_t judged = needed | BY_ANY_RULE;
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

bool solids_found_nothing(const Solids *solids) {
    return count_cells(solids, BY_ANY_RULE, 0) == count_cells(solids, 0, 0) && !solids->steps.count;
}

static size_t close_tile(Catalog *catalog, Tile tile) {
    if (!catalog_is_open(catalog, tile))
        return 0;
    catalog_set_open(catalog, tile, false);
    return 1;
}

static size_t close_overhangs(const Solids *solids, Catalog *catalog) {
    size_t closed = 0;
    ARRAY_EACH (run, &solids->overhangs)
        for (int32_t x = run->x; x < run->x + run->width; x++)
            closed += close_tile(catalog, (Tile){x, run->y});
    return closed;
}

/* All steps are judged before any tile closes, so that the order of the shapes does not matter. */
static size_t close_crossed_steps(const Solids *solids, Catalog *catalog) {
    TileList tiles = {0};
    ARRAY_EACH (step, &solids->steps)
        if (catalog_is_open(catalog, step->tile) && catalog_is_open(catalog, step->other))
            *ARRAY_ADD(&tiles) = step->tile;
    size_t closed = 0;
    ARRAY_EACH (tile, &tiles)
        closed += close_tile(catalog, *tile);
    ARRAY_FREE(&tiles);
    return closed;
}

void solids_finish(Solids *solids, Catalog *catalog) {
    const char *property;
    for (int verdict = 1; (property = solid_rules_property(solids->rules, verdict)); verdict++) {
        char *cause = text_format("tile property \"%s\"", property);
        note_cause(solids, cause, count_cells(solids, BY_PROPERTY, traits_of_verdict(verdict)));
        free(cause);
    }
    const char *label;
    const json_t *tally;
    json_object_foreach (solids->tallies, label, tally)
        note_cause(solids, label, (size_t)json_integer_value(tally));
    note_cause(solids, "collision shapes of tiles", count_cells(solids, BY_SHAPE, BY_SHAPE));
    note_cause(solids, "shapes that reach in from another map", close_overhangs(solids, catalog));
    note_cause(solids, "thin shapes and lines between open tiles", close_crossed_steps(solids, catalog));
    note_cause(solids, "lying outside every chunk", count_cells(solids, COVERED, 0));
    if (solids->importer->options->solid_void)
        note_cause(solids, "having no tile (--solid-void)", count_cells(solids, COVERED | HAS_TILE, COVERED));
    solid_rules_warn(solids->rules, solids_found_nothing(solids));
    if (solids->point_count)
        importer_warn(solids->importer, "points block nothing: %zu of the solid objects",
                      solids->point_count);
}
