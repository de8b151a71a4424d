/* What the cells of an LDtk level's layers make solid, and which terrains they give. */
#include "import/ldtk_level.h"
#include "import/tile_data.h"

enum { MAX_VALUE = 65535 };

typedef struct {
    Ldtk *ldtk;
    const Layer *layer;
    int32_t cell_pixels;
    Tile size; /* In its own cells. */
    TraitTable traits;
    TerrainTable terrains;  /* Empty unless a value gives one. */
    size_t *tiles_by_value; /* As many as traits. */
    uint32_t *cells, *row;  /* A row of its own, and one of the world. */
} IntGrid;

static const char *group_name(const json_t *definition, const json_t *value) {
    size_t index;
    const json_t *group;
    json_array_foreach (json_object_get(definition, "intGridValuesGroups"), index, group)
        if (json_equal(json_object_get(group, "uid"), json_object_get(value, "groupUid")))
            return node_text(group, "identifier");
    return "";
}

/* Old projects number their values by their places. */
static bool read_number(const json_t *value, size_t index, int32_t *number, Error *error) {
    *number = index < MAX_VALUE ? (int32_t)index + 1 : MAX_VALUE;
    return node_integer(value, "value", 1, MAX_VALUE, number, error);
}

static void judge_value(IntGrid *grid, bool in_solid_layer, int32_t number, const char *name,
                        const char *group) {
    Assembly *assembly = &grid->ldtk->assembly;
    if (solid_rules_judge_value(assembly->rules, in_solid_layer, number, name, group))
        grid->traits.items[number] = TRAIT_SOLID;
    TerrainMark terrain = terrains_of_value(assembly->terrains, grid->layer, number, name, group);
    if (!terrain)
        return;
    if (!grid->terrains.items)
        grid->terrains =
            (TerrainTable){memory_zeroed(grid->traits.count, sizeof terrain), grid->traits.count};
    grid->terrains.items[number] = terrain;
}

static bool judge_values(IntGrid *grid, const json_t *definition, bool in_solid_layer) {
    Assembly *assembly = &grid->ldtk->assembly;
    const json_t *values = json_object_get(definition, "intGridValues"), *value;
    size_t index, groups = json_array_size(json_object_get(definition, "intGridValuesGroups"));
    int32_t number;
    json_array_foreach (values, index, value) {
        if (!read_number(value, index, &number, assembly->importer->error))
            return false;
        grid->traits.count =
            (uint32_t)number >= grid->traits.count ? (uint32_t)number + 1 : grid->traits.count;
    }
    grid->traits.items = memory_zeroed(grid->traits.count, sizeof(Traits));
    grid->tiles_by_value = memory_zeroed(grid->traits.count, sizeof(size_t));
    if (!importer_spend(assembly->importer, grid->traits.count) ||
        !importer_spend_on_values(assembly->importer, json_array_size(values) * (1 + groups)))
        return false;
    json_array_foreach (values, index, value)
        if (read_number(value, index, &number, assembly->importer->error))
            judge_value(grid, in_solid_layer, number, node_text(value, "identifier"),
                        group_name(definition, value));
    return true;
}

/* The layer's cell that holds the centre of a world tile, counted from the level's corner. */
static double cell_under(const IntGrid *grid, int32_t tile, double offset_pixels) {
    return floor(((tile + 0.5) * grid->ldtk->tile_pixels - offset_pixels) / grid->cell_pixels);
}

static bool add_row(IntGrid *grid, int32_t y) {
    Ldtk *ldtk = grid->ldtk;
    for (int32_t x = 0; x < ldtk->rect.width; x++) {
        double column = cell_under(grid, x, grid->layer->offset_pixels.x);
        uint32_t value = grid->row[x] =
            column >= 0 && column < grid->size.x ? grid->cells[(size_t)column] : 0;
        if (value >= grid->traits.count)
            return FAIL(ldtk->assembly.importer->error, "it holds the value %u, which its definition lacks",
                        value);
        grid->tiles_by_value[value]++;
    }
    Tile first = {ldtk->rect.x, ldtk->rect.y + y};
    solids_add_row(ldtk->assembly.solids, first, grid->row, ldtk->rect.width, &grid->traits);
    terrains_add_row(assembly_map(&ldtk->assembly), first, grid->row, ldtk->rect.width, &grid->terrains,
                     NO_TERRAIN);
    return true;
}

static bool read_rows(IntGrid *grid, TileData *data) {
    const Ldtk *ldtk = grid->ldtk;
    Importer *importer = ldtk->assembly.importer;
    const Span *span = document_span(ldtk->document, json_object_get(grid->layer->node, SPAN_KEY));
    if (!span || !span->is_list)
        return FAIL(importer->error,
                    "its intGridCsv is missing or is no flat list of numbers; if the project is "
                    "older than LDtk 0.8, save it with a newer LDtk");
    size_t count = (size_t)grid->size.x * (size_t)grid->size.y;
    if (!importer_spend(importer, count + 4 * (size_t)ldtk->rect.width * (size_t)ldtk->rect.height) ||
        !tile_data_open(data, ldtk->document, grid->layer->node, span, count, importer->error))
        return false;
    for (int32_t row = 0, y = 0; row < grid->size.y; row++) {
        if (!tile_data_read(data, grid->cells, (size_t)grid->size.x, importer->error))
            return false;
        for (; y < ldtk->rect.height && cell_under(grid, y, grid->layer->offset_pixels.y) <= row; y++)
            if (cell_under(grid, y, grid->layer->offset_pixels.y) == row && !add_row(grid, y))
                return false;
    }
    return tile_data_finish(data, importer->error);
}

static void count_solid_values(const IntGrid *grid, const json_t *definition) {
    size_t index;
    const json_t *value;
    json_array_foreach (json_object_get(definition, "intGridValues"), index, value) {
        int32_t number;
        Error ignored;
        if (!read_number(value, index, &number, &ignored) || !grid->traits.items[number])
            continue;
        const char *name = node_text(value, "identifier");
        char *cause = *name ? text_format("value \"%s\" of layer \"%s\"", name, grid->layer->name)
                            : text_format("value %d of layer \"%s\"", number, grid->layer->name);
        solids_count(grid->ldtk->assembly.solids, cause, grid->tiles_by_value[number]);
        free(cause);
    }
}

bool ldtk_read_int_grid(Ldtk *ldtk, const Layer *layer) {
    Assembly *assembly = &ldtk->assembly;
    Error *error = assembly->importer->error;
    bool is_solid = solid_rules_judge_layer(assembly->rules, layer);
    if (layer->is_ignored)
        return true;
    solids_enter_layer(assembly->solids, layer, false); /* Each value decides for itself. */
    const json_t *definition = ldtk_definition(ldtk, "layers", layer->node, "layerDefUid");
    IntGrid grid = {ldtk, layer, .traits.count = 1};
    if (!ldtk_cell_pixels(ldtk, layer, &grid.cell_pixels) ||
        !node_integer(layer->node, "__cWid", 0, WORLD_MAX_SIDE, &grid.size.x, error) ||
        !node_integer(layer->node, "__cHei", 0, WORLD_MAX_SIDE, &grid.size.y, error))
        return false;
    grid.cells = memory_zeroed((size_t)grid.size.x, sizeof *grid.cells);
    grid.row = memory_zeroed((size_t)ldtk->rect.width, sizeof *grid.row);
    TileData *data = tile_data_new();
    bool ok = judge_values(&grid, definition, is_solid) && read_rows(&grid, data);
    if (ok)
        count_solid_values(&grid, definition);
    tile_data_free(data);
    free(grid.cells);
    free(grid.row);
    free(grid.traits.items);
    free(grid.terrains.items);
    free(grid.tiles_by_value);
    return ok;
}

const json_t *ldtk_tiles_of(const Layer *layer) {
    const json_t *placed = json_object_get(layer->node, "gridTiles");
    return json_array_size(placed) ? placed : json_object_get(layer->node, "autoLayerTiles");
}

/* A layer of tiles is art, whatever its name, unless an option names it. Its tiles count for --solid-void. */
bool ldtk_read_tile_cells(Ldtk *ldtk, const Layer *layer) {
    Assembly *assembly = &ldtk->assembly;
    const ImportOptions *options = assembly->importer->options;
    bool is_solid = solid_rules_judge_art_layer(assembly->rules, layer,
                                                name_is(node_text(layer->node, "__type"), "autolayer"));
    TerrainMark terrain = terrains_of_layer(assembly->terrains, layer);
    if (layer->is_ignored || (!is_solid && !terrain && !options->solid_void))
        return true;
    solids_enter_layer(assembly->solids, layer, is_solid);
    int32_t cell_pixels;
    bool ok = ldtk_cell_pixels(ldtk, layer, &cell_pixels);
    const json_t *tiles = ldtk_tiles_of(layer);
    for (size_t i = 0; ok && i < json_array_size(tiles); i++) {
        ShapePoint corner = {0};
        ok = ldtk_pair(json_array_get(tiles, i), "px", &corner, assembly->importer->error);
        Affine place =
            affine_then(affine_shift(corner.x + layer->offset_pixels.x, corner.y + layer->offset_pixels.y),
                        ldtk_pixels_to_tiles(ldtk));
        Shape box = shape_box((ShapePoint){cell_pixels, cell_pixels}, place);
        ok = ok &&
             solids_add_shape(assembly->solids, &box, TRAIT_HAS_TILE | (is_solid ? TRAIT_SOLID : 0), true) &&
             terrains_add_shape(assembly->terrains, assembly_map(assembly), &box, terrain, true);
        ARRAY_FREE(&box.points);
    }
    return ok;
}
