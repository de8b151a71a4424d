#include "import/tiled.h"

#include "import/tiled_objects.h"
#include "import/tiled_tiles.h"
#include "import/world_file.h"

typedef struct {
    Assembly assembly;
    TiledLibrary library;
} Tiled;

static bool read_layers(Tiled *tiled, const TiledMap *map, TiledArt *art, TiledTiles *tiles) {
    Assembly *assembly = &tiled->assembly;
    ARRAY_EACH (item, &map->layers) {
        const Layer *layer = *item;
        bool is_solid = solid_rules_judge_layer(assembly->rules, layer);
        solids_enter_layer(assembly->solids, layer, is_solid);
        tiled_art_enter_layer(art, layer, is_solid);
        bool ok = true;
        if (layer->kind == LAYER_TILES)
            ok = tiled_tiles_read_layer(tiles, layer);
        else if (layer->kind == LAYER_OBJECTS)
            ok = tiled_objects_read_layer(assembly, &tiled->library, art, map, layer, is_solid);
        if (!ok)
            return layer_blame(layer->node, assembly->importer->error);
    }
    return true;
}

static bool read_content(Tiled *tiled, const TiledMap *map) {
    Assembly *assembly = &tiled->assembly;
    if (!assembly_begin_map(assembly, map->path, map->origin, map->rect, map->tile_pixels, map->is_infinite))
        return false;
    TiledArt *art = tiled_art_new(assembly->art, map);
    TiledTiles *tiles = tiled_tiles_new(assembly, art, map);
    bool ok = tiles && read_layers(tiled, map, art, tiles);
    tiled_tiles_free(tiles);
    free(art);
    if (ok)
        assembly_end_map(assembly);
    return ok;
}

static bool read_map(Tiled *tiled, const char *path, const Document *document, ShapePoint origin_pixels) {
    const PieceList *pieces = &tiled->assembly.pieces;
    if (!pieces->count)
        tiled_project_find(tiled->assembly.importer, path, &tiled->library.project);
    TiledMap map;
    int32_t first_rows = pieces->count ? pieces->items[0].rect.height : 0;
    bool ok = tiled_map_read(&tiled->library, path, document, origin_pixels, first_rows, &map) &&
              read_content(tiled, &map);
    tiled_map_free(&map);
    return ok;
}

static bool read_world(Tiled *tiled, const char *path, const json_t *root) {
    Importer *importer = tiled->assembly.importer;
    WorldEntries entries = {0};
    bool ok = world_file_read(importer, path, root, &entries);
    tiled->assembly.has_several_maps = entries.count > 1;
    for (size_t i = 0; ok && i < entries.count; i++) {
        const WorldEntry *entry = &entries.items[i];
        Document document;
        ok = document_load(importer, entry->path, &document) &&
             read_map(tiled, entry->path, &document, entry->pixels);
        if (!ok)
            error_prefix(importer->error, "map \"%s\"", entry->path);
        document_free(&document);
    }
    world_entries_free(&entries);
    return ok;
}

static bool read_maps(Tiled *tiled, Importer *importer, const char *path, Document *document,
                      bool walls_count) {
    tiled->library = (TiledLibrary){.importer = importer};
    if (!assembly_start(&tiled->assembly, importer, walls_count))
        return false;
    tiled->library.tilesets_optional = !solid_rules_need_tilesets(tiled->assembly.rules);
    bool ok = world_file_is(document->root) ? read_world(tiled, path, document->root)
                                            : read_map(tiled, path, document, (ShapePoint){0});
    document_free(document);
    return ok;
}

static void tiled_free(Tiled *tiled) {
    assembly_free(&tiled->assembly);
    library_free(&tiled->library);
}

bool tiled_read(Importer *importer, const char *path, Document *document) {
    Tiled tiled;
    bool ok = read_maps(&tiled, importer, path, document, false);
    /* "Walls" often names a picture of walls, so it counts only once all maps have shown nothing better. */
    if (ok && solids_found_nothing(tiled.assembly.solids) &&
        solid_rules_would_take_walls(tiled.assembly.rules)) {
        tiled_free(&tiled);
        importer_start_over(importer);
        importer_note(importer, "no other rule found a solid tile, so what is named wall or walls is solid");
        if (!document_load(importer, path, document))
            return false;
        ok = read_maps(&tiled, importer, path, document, true);
    }
    ok = ok && assembly_finish(&tiled.assembly, path,
                               tiled.library.project.path ? tiled.library.project.path : path);
    tiled_free(&tiled);
    return ok;
}
