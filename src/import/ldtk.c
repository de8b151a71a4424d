/* Chooses a project's levels, places them, and goes through their layers. */
#include "import/ldtk.h"

#include "import/ldtk_level.h"

enum { MAX_LEVELS = 10000 };

typedef ARRAY(const json_t *) LevelList;

bool ldtk_is(const char *path, const json_t *root) {
    return path_has_extension(path, "ldtk") ||
           (json_object_get(root, "defs") && json_object_get(root, "jsonVersion"));
}

static char *definition_key(const char *kind, const json_t *uid) {
    double number = -1;
    value_number(uid, &number);
    return text_format("%s %.15g", kind, number);
}

const json_t *ldtk_definition(const Ldtk *ldtk, const char *kind, const json_t *node, const char *key) {
    char *name = definition_key(kind, json_object_get(node, key));
    const json_t *definition = json_object_get(ldtk->definitions, name);
    free(name);
    return definition;
}

bool ldtk_pair(const json_t *node, const char *key, ShapePoint *pair, Error *error) {
    const json_t *list = json_object_get(node, key);
    return !list ||
           (value_number(json_array_get(list, 0), &pair->x) &&
            value_number(json_array_get(list, 1), &pair->y) && fabs(pair->x) <= MAX_PIXELS &&
            fabs(pair->y) <= MAX_PIXELS) ||
           FAIL(error, "%s must be a list of two numbers from %d to %d", key, -MAX_PIXELS, MAX_PIXELS);
}

Affine ldtk_pixels_to_tiles(const Ldtk *ldtk) {
    return (Affine){1.0 / ldtk->tile_pixels, 0, 0, 1.0 / ldtk->tile_pixels, ldtk->rect.x, ldtk->rect.y};
}

bool ldtk_cell_pixels(const Ldtk *ldtk, const Layer *layer, int32_t *pixels) {
    *pixels = ldtk->tile_pixels;
    return node_integer(layer->node, "__gridSize", 1, MAX_TILE_PIXELS, pixels,
                        ldtk->assembly.importer->error);
}

static bool index_definitions(Ldtk *ldtk, const json_t *root, Error *error) {
    static const char *const kinds[] = {"layers", "tilesets", "entities"};
    if (!json_is_object(json_object_get(root, "defs")))
        return FAIL(error, "it has no defs, so it is not an LDtk project");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        json_t *list, *definition;
        if (!node_list(json_object_get(root, "defs"), kinds[i], &list, error))
            return false;
        size_t index;
        json_array_foreach (list, index, definition) {
            char *key = definition_key(kinds[i], json_object_get(definition, "uid"));
            json_object_set(ldtk->definitions, key, definition);
            free(key);
        }
    }
    return true;
}

/* A world tile is a cell of the finest IntGrid layer, so that no wall is lost. */
static bool choose_grid(Ldtk *ldtk, const json_t *root) {
    Importer *importer = ldtk->assembly.importer;
    size_t index;
    const json_t *layer;
    json_array_foreach (json_object_get(json_object_get(root, "defs"), "layers"), index, layer) {
        int32_t pixels = 0;
        if (!name_is(node_text(layer, "type"), "intgrid") ||
            name_list_has(&importer->options->ignored_layers, node_text(layer, "identifier")))
            continue;
        if (!node_integer(layer, "gridSize", 1, MAX_TILE_PIXELS, &pixels, importer->error))
            return false;
        if (pixels && (!ldtk->tile_pixels || pixels < ldtk->tile_pixels))
            ldtk->tile_pixels = pixels;
    }
    return ldtk->tile_pixels ||
           (node_integer(root, "defaultGridSize", 1, MAX_TILE_PIXELS, &ldtk->tile_pixels, importer->error) &&
            (ldtk->tile_pixels || FAIL(importer->error, "it gives no defaultGridSize")));
}

static bool read_layer(Ldtk *ldtk, const json_t *node) {
    Importer *importer = ldtk->assembly.importer;
    const char *type = node_text(node, "__type");
    Layer layer = {name_is(type, "entities") ? LAYER_OBJECTS : LAYER_TILES,
                   node,
                   node_text(node, "__identifier"),
                   .opacity = 1,
                   .tint = NO_TINT,
                   .visible = node_flag(node, "visible", true)};
    layer.is_ignored = name_list_has(&importer->options->ignored_layers, layer.name);
    value_number(json_object_get(node, "__opacity"), &layer.opacity);
    layer.opacity = fmin(fmax(layer.opacity, 0), 1);
    bool ok = node_pixels(node, "__pxTotalOffsetX", &layer.offset_pixels.x, importer->error) &&
              node_pixels(node, "__pxTotalOffsetY", &layer.offset_pixels.y, importer->error);
    if (name_is(type, "entities"))
        ok = ok && ldtk_read_entities(ldtk, &layer);
    else if (name_is(type, "intgrid"))
        ok = ok && ldtk_read_int_grid(ldtk, &layer) && ldtk_art_add_tiles(ldtk, &layer);
    else if (name_is(type, "tiles|autolayer"))
        ok = ok && ldtk_read_tile_cells(ldtk, &layer) && ldtk_art_add_tiles(ldtk, &layer);
    else
        ok = FAIL(importer->error, "its type \"%s\" is not IntGrid, Entities, Tiles or AutoLayer", type);
    if (!ok)
        error_prefix(importer->error, "layer \"%.200s\"", layer.name);
    return ok;
}

static bool read_content(Ldtk *ldtk, const json_t *level, const char *name, Tile origin) {
    Assembly *assembly = &ldtk->assembly;
    Error *error = assembly->importer->error;
    Tile size = {0};
    json_t *layers;
    if (!node_integer(level, "pxWid", 1, MAX_PIXELS, &size.x, error) ||
        !node_integer(level, "pxHei", 1, MAX_PIXELS, &size.y, error) ||
        !node_list(level, "layerInstances", &layers, error))
        return false;
    if (!size.x || !size.y || !json_is_array(layers))
        return FAIL(error, "it gives no %s", !size.x ? "pxWid" : !size.y ? "pxHei" : "layerInstances");
    if (json_array_size(layers) > MAX_LAYERS)
        return FAIL(error, "it has over %d layers", MAX_LAYERS);
    int32_t side = ldtk->tile_pixels;
    ldtk->rect = (Rect){origin.x, origin.y, (size.x - 1) / side + 1, (size.y - 1) / side + 1};
    char *as_file = text_format("%s.ldtkl", name);
    bool ok = assembly_begin_map(assembly, as_file, origin, ldtk->rect, (ShapePoint){side, side}, false);
    free(as_file);
    if (!ok)
        return false;
    ldtk_art_begin_level(ldtk, level);
    for (size_t i = json_array_size(layers); i-- > 0;) /* The file lists the topmost first. */
        if (!read_layer(ldtk, json_array_get(layers, i)))
            return false;
    assembly_end_map(assembly);
    return true;
}

static bool read_level(Ldtk *ldtk, const Document *project, const json_t *level, Tile origin) {
    Importer *importer = ldtk->assembly.importer;
    const char *name = node_text(level, "identifier"), *reference = node_text(level, "externalRelPath");
    ldtk->document = project;
    if (!*reference || json_is_array(json_object_get(level, "layerInstances")))
        return read_content(ldtk, level, name, origin);
    char *path = path_resolve(ldtk->path, reference);
    Document own;
    ldtk->document = &own;
    bool ok = document_load(importer, path, &own) && read_content(ldtk, own.root, name, origin);
    if (!ok)
        error_prefix(importer->error, "file \"%s\"", path);
    ldtk->document = NULL;
    document_free(&own);
    free(path);
    return ok;
}

static bool read_levels(Ldtk *ldtk, const Document *project, const LevelList *levels, bool has_positions) {
    Importer *importer = ldtk->assembly.importer;
    ldtk->assembly.has_several_maps = levels->count > 1 && has_positions;
    if (!has_positions && levels->count > 1)
        importer_note(importer,
                      "%zu levels have no positions, and lie side by side with a solid column between",
                      levels->count);
    Tile origin = {0};
    ARRAY_EACH (level, levels) {
        const char *name = node_text(*level, "identifier");
        ShapePoint pixels = {0};
        bool ok = !has_positions || (node_pixels(*level, "worldX", &pixels.x, importer->error) &&
                                     node_pixels(*level, "worldY", &pixels.y, importer->error));
        if (ok && has_positions)
            origin =
                assembly_origin(importer, name, pixels, (ShapePoint){ldtk->tile_pixels, ldtk->tile_pixels});
        if (!ok || !read_level(ldtk, project, *level, origin)) {
            error_prefix(importer->error, "level \"%.200s\"", name);
            return false;
        }
        origin.x += ldtk->rect.width + 1;
    }
    return true;
}

static double depth_of(const json_t *level) {
    double depth = 0;
    value_number(json_object_get(level, "worldDepth"), &depth);
    return depth;
}

static void choose_first_depth(Importer *importer, const json_t *all, LevelList *levels) {
    double depth = depth_of(json_array_get(all, 0));
    size_t index;
    const json_t *level;
    json_array_foreach (all, index, level)
        if (depth_of(level) == depth)
            *ARRAY_ADD(levels) = level;
    size_t others = json_array_size(all) - levels->count;
    if (others)
        importer_note(importer,
                      "only depth %g is read, which leaves out %zu level%s; --level NAME reads any one",
                      depth, others, plural(others));
}

/* An exact name wins over one that differs in letter case or underscores. */
static bool choose_named(Importer *importer, const json_t *worlds, LevelList *levels) {
    const char *wanted = importer->options->level;
    const json_t *world, *level, *found = NULL;
    Buffer names = {0};
    size_t world_index, index;
    json_array_foreach (worlds, world_index, world) {
        json_array_foreach (json_object_get(world, "levels"), index, level) {
            const char *name = node_text(level, "identifier");
            bool is_exact = strcmp(name, wanted) == 0 && strcmp(node_text(found, "identifier"), wanted) != 0;
            found = is_exact || (!found && name_equal(name, wanted)) ? level : found;
            buffer_format(&names, "%s\"%.100s\"", names.size ? ", " : "", name);
        }
    }
    if (found)
        *ARRAY_ADD(levels) = found;
    else
        error_set(importer->error, "it has no level \"%.100s\"; its levels are %.400s", wanted,
                  buffer_text(&names));
    buffer_free(&names);
    return found != NULL;
}

static bool choose_levels(Importer *importer, const json_t *worlds, LevelList *levels) {
    const json_t *first = json_array_get(worlds, 0);
    json_t *all;
    if (!node_list(first, "levels", &all, importer->error))
        return false;
    if (importer->options->level)
        return choose_named(importer, worlds, levels);
    if (json_array_size(worlds) > 1)
        importer_note(importer,
                      "only the first of %zu worlds is read, \"%s\"; --level NAME reads a level of any",
                      json_array_size(worlds), node_text(first, "identifier"));
    choose_first_depth(importer, all, levels);
    return (levels->count || FAIL(importer->error, "it has no levels")) &&
           (levels->count <= MAX_LEVELS || FAIL(importer->error, "it has over %d levels", MAX_LEVELS));
}

static bool read_project(Ldtk *ldtk, const Document *project) {
    Importer *importer = ldtk->assembly.importer;
    json_t *listed;
    if (!index_definitions(ldtk, project->root, importer->error) || !choose_grid(ldtk, project->root) ||
        !node_list(project->root, "worlds", &listed, importer->error))
        return false;
    /* Without the option for several worlds, the project itself holds a world's fields. */
    json_t *worlds = json_array_size(listed) ? json_incref(listed) : json_pack("[O]", project->root);
    bool has_positions = !importer->options->level &&
                         name_is(node_text(json_array_get(worlds, 0), "worldLayout"), "free|gridvania");
    LevelList levels = {0};
    bool ok = choose_levels(importer, worlds, &levels) && read_levels(ldtk, project, &levels, has_positions);
    ARRAY_FREE(&levels);
    json_decref(worlds);
    return ok;
}

bool ldtk_read(Importer *importer, const char *path, const Document *document) {
    Ldtk ldtk = {.path = path, .definitions = json_object(), .sheets = json_object()};
    bool ok = assembly_start(&ldtk.assembly, importer, true) && read_project(&ldtk, document) &&
              assembly_finish(&ldtk.assembly, path, path);
    assembly_free(&ldtk.assembly);
    json_decref(ldtk.definitions);
    json_decref(ldtk.sheets);
    return ok;
}
