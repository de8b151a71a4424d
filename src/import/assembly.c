#include "import/assembly.h"

#include "import/conventions.h"
#include "import/objects.h"
#include "import/properties.h"

bool assembly_start(Assembly *assembly, Importer *importer, bool walls_count) {
    *assembly = (Assembly){importer, solid_rules_new(importer, walls_count), .art = art_new(importer)};
    assembly->solids = solids_new(importer, assembly->rules);
    assembly->terrains = terrains_new(importer);
    return assembly->rules != NULL;
}

void assembly_free(Assembly *assembly) {
    ARRAY_EACH (piece, &assembly->pieces) {
        free(piece->path);
        free(piece->stem);
        ARRAY_FREE(&piece->chunks);
        catalog_free(piece->grid);
        free(piece->terrain);
    }
    ARRAY_FREE(&assembly->pieces);
    ARRAY_EACH (draft, &assembly->drafts)
        draft_free(draft);
    ARRAY_FREE(&assembly->drafts);
    art_free(assembly->art);
    terrains_free(assembly->terrains);
    solids_free(assembly->solids);
    solid_rules_free(assembly->rules);
}

Tile nearest_whole_tiles(ShapePoint pixels, ShapePoint tile_pixels) {
    ShapePoint tiles = {pixels.x / tile_pixels.x, pixels.y / tile_pixels.y};
    return point_tile((ShapePoint){copysign(ceil(fabs(tiles.x) - 0.5), tiles.x),
                                   copysign(ceil(fabs(tiles.y) - 0.5), tiles.y)});
}

Tile assembly_origin(Importer *importer, const char *map_name, ShapePoint pixels, ShapePoint tile_pixels) {
    Tile origin = nearest_whole_tiles(pixels, tile_pixels);
    if (fmod(pixels.x, tile_pixels.x) != 0 || fmod(pixels.y, tile_pixels.y) != 0)
        importer_warn(importer, "map \"%s\" sits off the tile grid; its origin is rounded to tile %d,%d",
                      map_name, origin.x, origin.y);
    return origin;
}

bool assembly_begin_map(Assembly *assembly, const char *path, Tile origin, Rect rect, ShapePoint tile_pixels,
                        bool has_chunks) {
    Error *error = assembly->importer->error;
    ShapePoint first = assembly->pieces.count ? assembly->pieces.items[0].tile_pixels : tile_pixels;
    if (first.x != tile_pixels.x || first.y != tile_pixels.y)
        return FAIL(error, "its tiles are %g by %g pixels and the first map's %g by %g; a world has one grid",
                    tile_pixels.x, tile_pixels.y, first.x, first.y);
    Piece *piece = ARRAY_ADD(&assembly->pieces);
    *piece = (Piece){text_copy(path), .origin = origin, .rect = rect, .tile_pixels = tile_pixels,
                     .grid = catalog_new(rect, error)};
    return piece->grid && solids_begin_map(assembly->solids, rect, has_chunks, assembly->has_several_maps);
}

Piece *assembly_map(const Assembly *assembly) {
    return &assembly->pieces.items[assembly->pieces.count - 1];
}

void assembly_end_map(Assembly *assembly) {
    solids_end_map(assembly->solids, assembly_map(assembly)->grid);
    art_end_map(assembly->art);
}

bool assembly_add_draft(Assembly *assembly, Draft *draft) {
    draft->piece = assembly->pieces.count - 1;
    *ARRAY_ADD(&assembly->drafts) = *draft;
    return assembly->drafts.count <= WORLD_MAX_OBJECTS ||
           FAIL(assembly->importer->error, "the world has over %d objects", WORLD_MAX_OBJECTS);
}

/* Walls and scenery are not objects of the world. A line may be a patrol's route. */
static bool is_worth_keeping(const Draft *draft, bool in_solid_layer, bool is_solid) {
    if (draft->kind != OBJECT_OTHER && (draft->kind != OBJECT_AREA || !is_solid))
        return true;
    if (is_solid)
        return !in_solid_layer && !name_is(draft->name, "|wall|walls");
    return *draft->name || *draft->type || json_object_size(draft->properties) || !draft->is_tile_object;
}

/* Nothing of its own says that it is an NPC: only its layer's name, or the end of its type. */
static bool is_doubtful_npc(const Draft *draft) {
    return draft->kind == OBJECT_NPC && !name_is(draft->type, "npc|npcspawn") &&
           !properties_find(draft->properties, DEFINITION_NAMES);
}

static bool add_terrain(Assembly *assembly, const Layer *layer, const Draft *draft) {
    TerrainMark of_layer = terrains_of_layer(assembly->terrains, layer),
                own = terrains_of_properties(assembly->terrains, draft->properties);
    return terrains_add_shape(assembly->terrains, assembly_map(assembly), &draft->shape, own ? own : of_layer,
                              draft->is_tile_object);
}

bool assembly_add_object(Assembly *assembly, const Layer *layer, bool in_solid_layer, Draft *draft,
                         const json_t *own_properties) {
    bool may_be_wall = draft->kind == OBJECT_OTHER || draft->kind == OBJECT_AREA;
    bool is_solid =
        solid_rules_judge_properties(assembly->rules, own_properties) > VERDICT_NONE || in_solid_layer ||
        solid_rules_judge_object(assembly->rules, layer, may_be_wall ? draft->name : "", draft->type);
    bool ok =
        !is_solid || solids_add_shape(assembly->solids, &draft->shape, TRAIT_SOLID, draft->is_tile_object);
    if (ok && may_be_wall && shape_has_area(&draft->shape))
        ok = add_terrain(assembly, layer, draft);
    assembly->doubtful_npcs += is_doubtful_npc(draft);
    if (ok && is_worth_keeping(draft, in_solid_layer, is_solid))
        return assembly_add_draft(assembly, draft);
    draft_free(draft);
    return ok;
}

void assembly_end_object_layer(Assembly *assembly, const Layer *layer) {
    enum { MANY_NPCS = 100 };
    if (assembly->doubtful_npcs >= MANY_NPCS)
        importer_warn(
            assembly->importer,
            "layer \"%.200s\" gives %zu NPCs; if they are scenery, --ignore-layer \"%.200s\" leaves them out",
            layer->name, assembly->doubtful_npcs, layer->name);
    assembly->doubtful_npcs = 0;
}

/* The name of the folder that holds the file, and then its stem, as in "goldenfields-main". */
static char *stem_with_folder(const char *path) {
    const char *end = strrchr(path, '/');
    const char *start = end ? memrchr(path, '/', (size_t)(end - path)) : NULL;
    start = start ? start + 1 : path;
    char *stem = path_stem(path), *both = text_format("%.*s-%s", end ? (int)(end - start) : 0, start, stem);
    free(stem);
    return both;
}

static void name_pieces(Assembly *assembly, const char *world_path) {
    json_t *uses = json_object(), *taken = json_object();
    ARRAY_EACH (piece, &assembly->pieces) {
        piece->stem = importer_map_stem(piece->path);
        json_object_set_new(uses, piece->stem, json_boolean(json_object_get(uses, piece->stem)));
    }
    char *folder = path_resolve(world_path, "");
    ARRAY_EACH (piece, &assembly->pieces) {
        /* Only folders below the world's count, or the ids would depend on where it was imported from. */
        const char *path = piece->path + (strncmp(piece->path, folder, strlen(folder)) ? 0 : strlen(folder));
        bool needs_folder = json_is_true(json_object_get(uses, piece->stem)) && strchr(path, '/');
        char *wanted = needs_folder ? stem_with_folder(path) : text_copy(piece->stem);
        char *clean = name_clean(wanted, STEM_MAX_BYTES);
        free(piece->stem);
        piece->stem = name_claim(taken, clean);
        free(clean);
        free(wanted);
    }
    free(folder);
    json_decref(uses);
    json_decref(taken);
}

static void copy_tiles(Catalog *catalog, const Catalog *grid, Rect rect) {
    for (int32_t y = rect.y; y < rect.y + rect.height; y++)
        for (int32_t x = rect.x; x < rect.x + rect.width; x++)
            catalog_set_open(catalog, (Tile){x, y}, catalog_is_open(grid, (Tile){x, y}));
}

static void warn_of_overlap(const Assembly *assembly, const Piece *piece) {
    for (const Piece *earlier = assembly->pieces.items; earlier < piece; earlier++) {
        if (!rect_overlaps(earlier->rect, piece->rect))
            continue;
        Rect shared = rect_shared(earlier->rect, piece->rect);
        importer_warn(assembly->importer,
                      "maps \"%s\" and \"%s\" overlap in %d by %d tiles at %d,%d; the later wins",
                      earlier->stem, piece->stem, shared.width, shared.height, shared.x, shared.y);
        return;
    }
}

static bool build_catalog(Assembly *assembly) {
    Importer *importer = assembly->importer;
    Piece *first = &assembly->pieces.items[0];
    bool is_alone = assembly->pieces.count == 1;
    Rect bounds = {0};
    ARRAY_EACH (piece, &assembly->pieces)
        bounds = rect_around(bounds, piece->rect);
    Catalog *catalog = importer->result->catalog =
        is_alone ? first->grid : catalog_new(bounds, importer->error);
    if (!catalog)
        return false;
    if (is_alone)
        first->grid = NULL;
    ARRAY_EACH (piece, &assembly->pieces) {
        warn_of_overlap(assembly, piece);
        if (piece->grid && !piece->chunks.count)
            copy_tiles(catalog, piece->grid, piece->rect);
        for (size_t i = 0; piece->grid && i < piece->chunks.count; i++)
            copy_tiles(catalog, piece->grid, piece->chunks.items[i]);
        if (!importer_add_maps(importer, piece->stem, piece->rect,
                               piece->chunks.count ? &piece->chunks : NULL))
            return false;
    }
    return true;
}

bool assembly_finish(Assembly *assembly, const char *path, const char *project_path) {
    Importer *importer = assembly->importer;
    name_pieces(assembly, path);
    if (!build_catalog(assembly))
        return false;
    solids_finish(assembly->solids, importer->result->catalog);
    if (!terrains_finish(assembly->terrains, &assembly->pieces, importer->result->catalog) ||
        !importer_find_regions(importer) || !objects_add(importer, &assembly->pieces, &assembly->drafts))
        return false;
    art_finish(assembly->art, project_path);
    return true;
}
