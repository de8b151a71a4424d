/* Most tiles fill their cell and mark nothing, and cost one look-up in a table by gid. The rest are
 * "special": their footprint is traced once for each way that they are flipped, and stamped wherever they
 * lie. */
#include "import/tiled_tiles.h"

#include "import/conventions.h"
#include "import/tile_data.h"

typedef struct {
    Footprint picture, shapes; /* Around a cell at 0,0. */
} Stamp;

typedef struct {
    const Tileset *tileset;
    const TileInfo *tile;
    bool fills_cell; /* Its traits are then in the table. */
    Traits property_traits;
    bool has_solid_shapes;
    TerrainMark terrain;
    ObjectKind marks;
    size_t draft_number; /* From 1, of the object that it marks in the layer in hand. */
    const Layer *draft_layer;
    Stamp *stamps[8]; /* By flips. */
} Special;

struct TiledTiles {
    Assembly *assembly;
    TiledArt *art;
    const TiledMap *map;
    TileData *data;
    TraitTable traits;
    TerrainTable terrains;
    ARRAY(Special) specials;
    uint32_t *special_numbers; /* By gid, from 1, as many as traits; NULL while there are none. */

    const Layer *layer;
    TerrainMark layer_terrain;
    Draft marked; /* The spawn or exit that the whole layer marks, unless its kind is OBJECT_OTHER. */
    uint32_t rows[WORLD_MAX_SIDE]; /* As many as fit: zlib is slow to fill small buffers. */
};

/* On an isometric map, a picture's height and offset show how tall a thing is, not where it stands. */
static bool fills_cell(const TiledMap *map, const Tileset *tileset, const TileInfo *tile) {
    ShapePoint cell = map->tile_pixels, size = tileset_picture_size(tileset, tile, cell);
    if (map->is_isometric)
        return tileset->fits_grid || size.x <= cell.x;
    return (tileset->fits_grid || (size.x == cell.x && size.y == cell.y)) && !tileset->offset.x &&
           !tileset->offset.y;
}

static void index_tile(TiledTiles *tiles, uint32_t gid, const Tileset *tileset, const TileInfo *tile) {
    SolidRules *rules = tiles->assembly->rules;
    Special special = {tileset,
                       tile,
                       fills_cell(tiles->map, tileset, tile),
                       traits_of_verdict(solid_rules_judge_properties(rules, tile->properties)),
                       solid_rules_judge_tile_shapes(rules, tile->shapes.count, tile->has_lines),
                       terrains_of_properties(tiles->assembly->terrains, tile->properties),
                       .marks = conventions_tile_kind(tile->properties)};
    Traits traits = special.property_traits | (special.has_solid_shapes ? TRAIT_SHAPE : 0);
    if (special.fills_cell)
        tiles->traits.items[gid] = traits;
    if (special.fills_cell && special.terrain)
        tiles->terrains.items[gid] = special.terrain;
    if (special.marks == OBJECT_OTHER && (special.fills_cell || (!traits && !special.terrain)))
        return;
    if (!tiles->special_numbers)
        tiles->special_numbers = memory_zeroed(tiles->traits.count, sizeof *tiles->special_numbers);
    *ARRAY_ADD(&tiles->specials) = special;
    tiles->special_numbers[gid] = (uint32_t)tiles->specials.count;
}

static bool index_tiles(TiledTiles *tiles) {
    const TilesetUses *uses = &tiles->map->tilesets;
    ARRAY_EACH (use, uses) {
        size_t count = use->tileset->tiles.count;
        uint32_t end = count ? use->first_gid + use->tileset->tiles.items[count - 1].id + 1 : 0;
        end = end > GID_MASK ? GID_MASK + 1 : end;
        tiles->traits.count = end > tiles->traits.count ? end : tiles->traits.count;
        if (!importer_spend(tiles->assembly->importer, count))
            return false;
    }
    tiles->traits.items = memory_zeroed(tiles->traits.count, sizeof(Traits));
    if (tiles->assembly->importer->options->terrain_properties.count)
        tiles->terrains =
            (TerrainTable){memory_zeroed(tiles->traits.count, sizeof(TerrainMark)), tiles->traits.count};
    ARRAY_EACH (use, uses) {
        uint32_t end = use == &uses->items[uses->count - 1] ? GID_MASK + 1 : use[1].first_gid;
        ARRAY_EACH (tile, &use->tileset->tiles) {
            if (!importer_spend(tiles->assembly->importer, json_object_size(tile->properties)))
                return false;
            if (use->first_gid + tile->id < end)
                index_tile(tiles, use->first_gid + tile->id, use->tileset, tile);
        }
    }
    return true;
}

TiledTiles *tiled_tiles_new(Assembly *assembly, TiledArt *art, const TiledMap *map) {
    TiledTiles *tiles = NEW(TiledTiles);
    tiles->assembly = assembly;
    tiles->art = art;
    tiles->map = map;
    tiles->data = tile_data_new();
    if (index_tiles(tiles))
        return tiles;
    tiled_tiles_free(tiles);
    return NULL;
}

static void stamp_free(Stamp *stamp) {
    if (!stamp)
        return;
    footprint_free(&stamp->picture);
    footprint_free(&stamp->shapes);
    free(stamp);
}

void tiled_tiles_free(TiledTiles *tiles) {
    if (!tiles)
        return;
    ARRAY_EACH (special, &tiles->specials)
        for (size_t i = 0; i < COUNT_OF(special->stamps); i++)
            stamp_free(special->stamps[i]);
    ARRAY_FREE(&tiles->specials);
    free(tiles->special_numbers);
    free(tiles->traits.items);
    free(tiles->terrains.items);
    tile_data_free(tiles->data);
    free(tiles);
}

/* Takes the shape. */
static bool trace(const TiledTiles *tiles, Footprint *footprint, Shape shape) {
    bool ok = footprint_add(tiles->assembly->importer, footprint, &shape,
                            rect_within((Tile){0}, WORLD_MAX_SIDE), true);
    ARRAY_FREE(&shape.points);
    return ok;
}

static bool trace_stamp(const TiledTiles *tiles, const Special *special, uint32_t gid, Stamp *stamp) {
    const TiledMap *map = tiles->map;
    ShapePoint cell = map->tile_pixels, size = tileset_picture_size(special->tileset, special->tile, cell);
    Affine frame =
        tileset_picture_frame(special->tileset, size, special->tileset->fits_grid ? cell : size, gid);
    frame = affine_then(frame, affine_shift(map->is_isometric ? -cell.x / 2 : 0, cell.y));
    frame = affine_then(frame, affine_inverse(map->tiles_to_screen));
    if (special->fills_cell || map->is_isometric)
        footprint_add_run(&stamp->picture, (Tile){0}, 1);
    else if (!trace(tiles, &stamp->picture, shape_box(size, frame)))
        return false;
    for (size_t i = 0; special->has_solid_shapes && !special->fills_cell && i < special->tile->shapes.count;
         i++)
        if (!trace(tiles, &stamp->shapes, shape_copy(&special->tile->shapes.items[i], frame)))
            return false;
    return true;
}

static Draft marker(ObjectKind kind, const char *name, json_t *properties) {
    return (Draft){kind, .name = name_clean(name, NAME_MAX_BYTES), .type = text_copy(""),
                   .properties = json_incref(properties)};
}

/* All of one tile's places in one layer are one object. */
static bool mark(TiledTiles *tiles, Special *special, const Footprint *picture, Tile cell) {
    DraftList *drafts = &tiles->assembly->drafts;
    if (special->draft_layer != tiles->layer) {
        Draft draft = marker(special->marks, "", special->tile->properties);
        draft_add_tile(&draft, (Tile){cell.x + picture->runs.items[0].x, cell.y + picture->runs.items[0].y});
        if (!assembly_add_draft(tiles->assembly, &draft))
            return false;
        special->draft_layer = tiles->layer;
        special->draft_number = drafts->count;
    }
    ARRAY_EACH (run, &picture->runs)
        for (int32_t x = run->x; x < run->x + run->width; x++)
            draft_add_tile(&drafts->items[special->draft_number - 1], (Tile){cell.x + x, cell.y + run->y});
    return importer_spend(tiles->assembly->importer, 16 * picture->area);
}

static bool place_special(TiledTiles *tiles, Special *special, uint32_t gid, Tile cell) {
    Stamp **stamp = &special->stamps[gid >> GID_FLIPS_SHIFT];
    if (!*stamp && !trace_stamp(tiles, special, gid, *stamp = NEW(Stamp)))
        return false;
    Solids *solids = tiles->assembly->solids;
    const Footprint *picture = &(*stamp)->picture;
    bool marks = special->marks != OBJECT_OTHER && special->marks != tiles->marked.kind && picture->area;
    if (!special->fills_cell)
        terrains_add_footprint(assembly_map(tiles->assembly), picture, cell, special->terrain);
    return (!marks || mark(tiles, special, picture, cell)) &&
           (!special->terrain || importer_spend(tiles->assembly->importer, picture->area)) &&
           (special->fills_cell || !special->property_traits ||
            solids_add_footprint(solids, picture, cell, special->property_traits)) &&
           solids_add_footprint(solids, &(*stamp)->shapes, cell, TRAIT_SHAPE);
}

static bool add_row(TiledTiles *tiles, Tile first, const uint32_t *gids, int32_t count) {
    bool is_ignored = tiles->layer->is_ignored;
    tiled_art_add_row(tiles->art, gids, count);
    solids_add_row(tiles->assembly->solids, first, gids, count,
                   is_ignored ? &(TraitTable){0} : &tiles->traits);
    if (!is_ignored)
        terrains_add_row(assembly_map(tiles->assembly), first, gids, count, &tiles->terrains,
                         tiles->layer_terrain);
    for (int32_t i = 0; tiles->marked.kind != OBJECT_OTHER && i < count; i++)
        if (gids[i] & GID_MASK)
            draft_add_tile(&tiles->marked, (Tile){first.x + i, first.y});
    for (int32_t i = 0; tiles->special_numbers && !is_ignored && i < count; i++) {
        uint32_t gid = gids[i] & GID_MASK,
                 number = gid < tiles->traits.count ? tiles->special_numbers[gid] : 0;
        if (number &&
            !place_special(tiles, &tiles->specials.items[number - 1], gids[i], (Tile){first.x + i, first.y}))
            return false;
    }
    return true;
}

static bool read_block(TiledTiles *tiles, const Block *block) {
    Importer *importer = tiles->assembly->importer;
    const Layer *layer = tiles->layer;
    Rect rect = block->rect;
    size_t count = (size_t)rect.width * (size_t)rect.height;
    if (!importer_spend(importer, count + (size_t)rect.height) ||
        !tile_data_open(tiles->data, tiles->map->document, layer->node, block->span, count, importer->error))
        return false;
    art_begin_block(tiles->assembly->art, rect);
    int32_t rows_at_once = count ? WORLD_MAX_SIDE / rect.width : 0;
    for (int32_t y = 0; count && y < rect.height; y += rows_at_once) {
        Rect part = rect_shared(rect, (Rect){rect.x, rect.y + y, rect.width, rows_at_once});
        if (!tile_data_read(tiles->data, tiles->rows, (size_t)part.width * (size_t)part.height,
                            importer->error))
            return false;
        for (int32_t row = 0; row < part.height; row++)
            if (!add_row(tiles, (Tile){part.x, part.y + row}, tiles->rows + row * part.width, part.width))
                return false;
        if (layer->blocks.count == 1)
            importer_progress(importer, layer->name, (size_t)y, (size_t)rect.height);
    }
    art_end_block(tiles->assembly->art);
    return tile_data_finish(tiles->data, importer->error);
}

static bool read_blocks(TiledTiles *tiles, const Layer *layer) {
    const TiledMap *map = tiles->map;
    Importer *importer = tiles->assembly->importer;
    for (size_t i = 0; i < layer->blocks.count; i++) {
        const Block *block = &layer->blocks.items[i];
        importer_progress(importer, layer->name, i, layer->blocks.count);
        if (!read_block(tiles, block)) {
            if (block->is_chunk)
                error_prefix(importer->error, "chunk at %d,%d", block->rect.x - map->origin.x,
                             block->rect.y - map->origin.y);
            return false;
        }
        if (map->is_infinite && !rect_is_empty(block->rect))
            *ARRAY_ADD(&assembly_map(tiles->assembly)->chunks) = block->rect;
    }
    return true;
}

bool tiled_tiles_read_layer(TiledTiles *tiles, const Layer *layer) {
    tiles->layer = layer;
    tiles->layer_terrain = terrains_of_layer(tiles->assembly->terrains, layer);
    tiles->marked = marker(layer->is_ignored ? OBJECT_OTHER : conventions_tile_layer_kind(layer), layer->name,
                           layer->properties);
    bool ok = read_blocks(tiles, layer);
    if (ok && tiles->marked.tiles.count)
        return assembly_add_draft(tiles->assembly, &tiles->marked);
    draft_free(&tiles->marked);
    return ok;
}
