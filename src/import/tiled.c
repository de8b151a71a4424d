/* Each map is read in one pass over its layers, into a grid of its own, and its file is then let go. When all
 * are read, the grids are laid into the catalog, and the objects are placed on the result. */
#include "import/tiled.h"

#include "import/art.h"
#include "import/names.h"
#include "import/objects.h"
#include "import/tile_data.h"
#include "import/world_file.h"

typedef struct {
    Importer *importer;
    Library library;
    Solids *solids;
    Art *art;
    TileData *data;
    PieceList pieces;
    DraftList drafts;
    Rect bounds;
    uint32_t rows[WORLD_MAX_SIDE]; /* As many as fit: zlib is slow to fill small buffers. */
} Tiled;

static void add_rows(Tiled *tiled, Rect rect, Draft *draft) {
    const uint32_t *gids = tiled->rows;
    for (Tile first = {rect.x, rect.y}; first.y < rect.y + rect.height; first.y++, gids += rect.width) {
        solids_add_row(tiled->solids, first, gids, rect.width);
        art_add_row(tiled->art, gids, rect.width);
        if (draft)
            draft_add_row(draft, first, gids, rect.width);
    }
}

static bool read_block(Tiled *tiled, const TiledMap *map, const Layer *layer, const Block *block,
                       Draft *draft) {
    Importer *importer = tiled->importer;
    Rect rect = block->rect;
    size_t count = (size_t)rect.width * (size_t)rect.height;
    if (!importer_spend(importer, count + (size_t)rect.height) ||
        !tile_data_open(tiled->data, map->document, layer->node, block->span, count, importer->error))
        return false;
    art_begin_block(tiled->art, rect);
    int32_t rows_at_once = count ? WORLD_MAX_SIDE / rect.width : 0;
    for (int32_t y = 0; count && y < rect.height; y += rows_at_once) {
        Rect part = rect_shared(rect, (Rect){rect.x, rect.y + y, rect.width, rows_at_once});
        if (!tile_data_read(tiled->data, tiled->rows, (size_t)part.width * (size_t)part.height,
                            importer->error))
            return false;
        add_rows(tiled, part, draft);
        if (layer->blocks.count == 1)
            importer_progress(importer, layer->name, (size_t)y, (size_t)rect.height);
    }
    art_end_block(tiled->art);
    return tile_data_finish(tiled->data, importer->error);
}

static bool read_tile_layer(Tiled *tiled, const TiledMap *map, const Layer *layer, Piece *piece) {
    Draft *draft = drafts_begin_tile_layer(&tiled->drafts, layer, tiled->pieces.count - 1);
    for (size_t i = 0; i < layer->blocks.count; i++) {
        const Block *block = &layer->blocks.items[i];
        importer_progress(tiled->importer, layer->name, i, layer->blocks.count);
        if (!read_block(tiled, map, layer, block, draft)) {
            if (block->is_chunk)
                error_prefix(tiled->importer->error, "chunk at %d,%d", block->rect.x - map->origin.x,
                             block->rect.y - map->origin.y);
            return false;
        }
        if (map->is_infinite && !rect_is_empty(block->rect))
            *ARRAY_ADD(&piece->chunks) = block->rect;
    }
    if (draft)
        drafts_end_tile_layer(&tiled->drafts);
    return true;
}

static bool read_layer(Tiled *tiled, const TiledMap *map, const Layer *layer, Piece *piece) {
    art_enter_layer(tiled->art, map, layer);
    if (layer->kind == LAYER_OBJECTS)
        return drafts_read_layer(&tiled->drafts, &tiled->library, tiled->solids, map, layer,
                                 tiled->pieces.count - 1);
    solids_enter_layer(tiled->solids, layer);
    return layer->kind == LAYER_GROUP || read_tile_layer(tiled, map, layer, piece);
}

static bool read_piece(Tiled *tiled, const TiledMap *map) {
    Error *error = tiled->importer->error;
    ShapePoint first = tiled->pieces.count ? tiled->pieces.items[0].tile_pixels : map->tile_pixels;
    if (first.x != map->tile_pixels.x || first.y != map->tile_pixels.y)
        return FAIL(error, "its tiles are %g by %g pixels and the first map's %g by %g; a world has one grid",
                    map->tile_pixels.x, map->tile_pixels.y, first.x, first.y);
    Piece *piece = ARRAY_ADD(&tiled->pieces);
    *piece = (Piece){text_copy(map->path), .origin = map->origin, .rect = map->rect,
                     .tile_pixels = map->tile_pixels, .grid = catalog_new(map->rect, error)};
    if (!piece->grid || !solids_begin_map(tiled->solids, map))
        return false;
    ARRAY_EACH (layer, &map->layers)
        if (!read_layer(tiled, map, *layer, piece))
            return layer_blame((*layer)->node, error);
    solids_end_map(tiled->solids, piece->grid);
    tiled->bounds = rect_around(tiled->bounds, map->rect);
    return true;
}

static bool read_map(Tiled *tiled, const char *path, const Document *document, ShapePoint origin_pixels) {
    TiledMap map;
    int32_t first_rows = tiled->pieces.count ? tiled->pieces.items[0].rect.height : 0;
    bool ok = tiled_map_read(&tiled->library, path, document, origin_pixels, first_rows, &map) &&
              read_piece(tiled, &map);
    tiled_map_free(&map);
    return ok;
}

static bool read_world(Tiled *tiled, const char *path, const json_t *root) {
    WorldEntries entries = {0};
    bool ok = world_file_read(tiled->importer, path, root, &entries);
    for (size_t i = 0; ok && i < entries.count; i++) {
        const WorldEntry *entry = &entries.items[i];
        Document document;
        ok = document_load(tiled->importer, entry->path, &document) &&
             read_map(tiled, entry->path, &document, entry->pixels);
        if (!ok)
            error_prefix(tiled->importer->error, "map \"%s\"", entry->path);
        document_free(&document);
    }
    world_entries_free(&entries);
    return ok;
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

static void name_pieces(Tiled *tiled, const char *world_path) {
    json_t *uses = json_object(), *taken = json_object();
    ARRAY_EACH (piece, &tiled->pieces) {
        piece->stem = importer_map_stem(piece->path);
        json_object_set_new(uses, piece->stem, json_boolean(json_object_get(uses, piece->stem)));
    }
    char *folder = path_resolve(world_path, "");
    ARRAY_EACH (piece, &tiled->pieces) {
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

static void warn_of_overlap(const Tiled *tiled, const Piece *piece) {
    for (const Piece *earlier = tiled->pieces.items; earlier < piece; earlier++) {
        if (!rect_overlaps(earlier->rect, piece->rect))
            continue;
        Rect shared = rect_shared(earlier->rect, piece->rect);
        importer_warn(tiled->importer,
                      "maps \"%s\" and \"%s\" overlap in %d by %d tiles at %d,%d; the later wins",
                      earlier->stem, piece->stem, shared.width, shared.height, shared.x, shared.y);
        return;
    }
}

static bool build_catalog(Tiled *tiled) {
    Importer *importer = tiled->importer;
    Piece *first = &tiled->pieces.items[0];
    bool is_alone = tiled->pieces.count == 1;
    Catalog *catalog = importer->result->catalog =
        is_alone ? first->grid : catalog_new(tiled->bounds, importer->error);
    if (!catalog)
        return false;
    if (is_alone)
        first->grid = NULL;
    ARRAY_EACH (piece, &tiled->pieces) {
        warn_of_overlap(tiled, piece);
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

static bool read_file(Tiled *tiled, const char *path) {
    Document document;
    bool ok = document_load(tiled->importer, path, &document) &&
              (world_file_is(document.root) ? read_world(tiled, path, document.root)
                                            : read_map(tiled, path, &document, (ShapePoint){0}));
    document_free(&document);
    if (!ok)
        return false;
    solids_report(tiled->solids);
    name_pieces(tiled, path);
    if (!build_catalog(tiled) || !importer_find_regions(tiled->importer) ||
        !objects_add(tiled->importer, &tiled->pieces, &tiled->drafts))
        return false;
    art_finish(tiled->art);
    return true;
}

bool tiled_read(Importer *importer, const char *path) {
    Solids *solids = solids_new(importer);
    if (!solids)
        return false;
    Tiled *tiled = NEW(Tiled);
    tiled->importer = importer;
    tiled->library = (Library){importer, .tilesets_optional = !solids_need_tilesets(solids)};
    tiled->solids = solids;
    tiled->art = art_new(importer);
    tiled->data = tile_data_new();

    bool ok = read_file(tiled, path);

    ARRAY_EACH (piece, &tiled->pieces) {
        free(piece->path);
        free(piece->stem);
        ARRAY_FREE(&piece->chunks);
        catalog_free(piece->grid);
    }
    ARRAY_FREE(&tiled->pieces);
    drafts_free(&tiled->drafts);
    tile_data_free(tiled->data);
    art_free(tiled->art);
    library_free(&tiled->library);
    solids_free(solids);
    free(tiled);
    return ok;
}
