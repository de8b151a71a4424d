/* Gives the art what an LDtk level draws. */
#include "import/image_file.h"
#include "import/ldtk_level.h"

/* A cell of a layer may hold several tiles, and one of the art holds one: so a layer becomes a stack of
 * layers. */
enum { MAX_STACK = 8 };

typedef struct {
    uint32_t tile;
    ShapePoint corner; /* In the level's pixels. */
    bool flips_x, flips_y;
    double opacity;
} PlacedTile;

typedef ARRAY(PlacedTile) PlacedTiles;

typedef struct {
    uint32_t first_tile;
    int32_t columns, count;
} Sheet;

static Affine level_to_screen(const Ldtk *ldtk) {
    return affine_shift((double)ldtk->rect.x * ldtk->tile_pixels, (double)ldtk->rect.y * ldtk->tile_pixels);
}

/* Each sheet is added once. */
static Sheet find_sheet(Ldtk *ldtk, ArtSheet wanted) {
    char *key = text_format("%d %d %d %d %d %d %d %s", wanted.source.x, wanted.source.y, wanted.tile_size.x,
                            wanted.tile_size.y, wanted.margin, wanted.spacing, wanted.count, wanted.image);
    if (!json_object_get(ldtk->sheets, key)) {
        json_int_t first = art_add_sheet(ldtk->assembly.art, &wanted);
        json_object_set_new(ldtk->sheets, key, json_pack("[Iii]", first, wanted.columns, wanted.count));
    }
    json_int_t first = NOT_DRAWN;
    Sheet sheet = {0};
    json_unpack(json_object_get(ldtk->sheets, key), "[Iii]", &first, &sheet.columns, &sheet.count);
    sheet.first_tile = (uint32_t)first;
    free(key);
    return sheet;
}

static uint32_t find_part(Ldtk *ldtk, const char *image, Rect part) {
    ArtSheet sheet = {ldtk->path, image, .tile_size = {part.width, part.height}, .source = {part.x, part.y},
                      .count = 1};
    return rect_is_empty(part) ? NOT_DRAWN : find_sheet(ldtk, sheet).first_tile;
}

static int32_t item_pixels(const json_t *list, size_t index) {
    return (int32_t)fmin(fmax(round(json_number_value(json_array_get(list, index))), 0), MAX_IMAGE_PIXELS);
}

void ldtk_art_begin_level(Ldtk *ldtk, const json_t *level) {
    Art *art = ldtk->assembly.art;
    uint32_t background = 0;
    node_color(level, "__bgColor", &background);
    art_begin_map(art, ldtk->rect, (ShapePoint){ldtk->tile_pixels, ldtk->tile_pixels}, false, background);
    const json_t *place = json_object_get(level, "__bgPos"), *crop = json_object_get(place, "cropRect");
    ShapePoint corner = {0}, scale = {1, 1};
    Error ignored;
    art_begin_layer(
        art, &(Layer){LAYER_IMAGE, .name = "background", .opacity = 1, .tint = NO_TINT, .visible = true},
        false);
    if (!art_is_drawing(art) || !*node_text(level, "bgRelPath") ||
        !ldtk_pair(place, "topLeftPx", &corner, &ignored) || !ldtk_pair(place, "scale", &scale, &ignored))
        return;
    if (name_is(node_text(level, "bgPos"), "repeat"))
        art_leave_out(art, "the repeats of background images");
    Rect part = {item_pixels(crop, 0), item_pixels(crop, 1), item_pixels(crop, 2), item_pixels(crop, 3)};
    art_add_sprite(art, find_part(ldtk, node_text(level, "bgRelPath"), part),
                   affine_then((Affine){scale.x, 0, 0, scale.y, corner.x, corner.y}, level_to_screen(ldtk)),
                   1);
}

void ldtk_art_add_entity(Ldtk *ldtk, const json_t *entity, ShapePoint corner, ShapePoint size) {
    Art *art = ldtk->assembly.art;
    const json_t *tile = json_object_get(entity, "__tile");
    Rect part = {node_image_pixels(tile, "x", 0), node_image_pixels(tile, "y", 0),
                 node_image_pixels(tile, "w", 1), node_image_pixels(tile, "h", 1)};
    if (!art_is_drawing(art) || rect_is_empty(part))
        return;
    const char *mode = node_text(ldtk_definition(ldtk, "entities", entity, "defUid"), "tileRenderMode");
    ShapePoint scale = {size.x / part.width, size.y / part.height}, pivot = {0};
    Error ignored;
    if (!ldtk_pair(entity, "__pivot", &pivot, &ignored))
        return;
    if (name_is(mode, "fullsizeuncropped"))
        scale = (ShapePoint){1, 1};
    else if (!name_is(mode, "stretch"))
        scale.x = scale.y = fmin(scale.x, scale.y);
    if (!name_is(mode, "|fitinside|stretch|fullsizeuncropped"))
        art_leave_out(art, "the cropping or repeating of entities' pictures, which are fitted instead");
    Affine place = {scale.x,
                    0,
                    0,
                    scale.y,
                    corner.x + pivot.x * (size.x - part.width * scale.x),
                    corner.y + pivot.y * (size.y - part.height * scale.y)};
    const char *image = node_text(ldtk_definition(ldtk, "tilesets", tile, "tilesetUid"), "relPath");
    art_add_sprite(art, find_part(ldtk, image, part), affine_then(place, level_to_screen(ldtk)), 1);
}

static void gather_tiles(Ldtk *ldtk, const json_t *tileset, const json_t *nodes, PlacedTiles *tiles) {
    int32_t side = node_image_pixels(tileset, "tileGridSize", 1);
    ArtSheet wanted = {ldtk->path,
                       node_text(tileset, "relPath"),
                       {node_image_pixels(tileset, "pxWid", 1), node_image_pixels(tileset, "pxHei", 1)},
                       {side, side},
                       .margin = node_image_pixels(tileset, "padding", 0),
                       .spacing = node_image_pixels(tileset, "spacing", 0)};
    Sheet sheet = find_sheet(ldtk, wanted);
    for (size_t i = 0; side && sheet.count && i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i), *source = json_object_get(node, "src");
        int32_t flips = node_image_pixels(node, "f", 0), step = side + wanted.spacing;
        int64_t column = (item_pixels(source, 0) - wanted.margin) / step;
        int64_t number = (int64_t)((item_pixels(source, 1) - wanted.margin) / step) * sheet.columns + column;
        PlacedTile tile = {sheet.first_tile + (uint32_t)number, .flips_x = flips & 1, .flips_y = flips & 2,
                           .opacity = 1};
        value_number(json_object_get(node, "a"), &tile.opacity);
        Error ignored;
        if (column < sheet.columns && number >= 0 && number < sheet.count &&
            ldtk_pair(node, "px", &tile.corner, &ignored))
            *ARRAY_ADD(tiles) = tile;
    }
}

/* Gives each tile its cell's index and its place in that cell's stack. Returns the tallest stack, or 0 if a
 * tile is not a plain one in a cell. */
static size_t stack_tiles(const Ldtk *ldtk, const PlacedTiles *tiles, size_t *cells, uint8_t *places) {
    Rect level = {0, 0, ldtk->rect.width, ldtk->rect.height};
    uint8_t *heights = memory_zeroed((size_t)level.width * (size_t)level.height, 1);
    size_t tallest = 0;
    for (size_t i = 0; i < tiles->count; i++) {
        const PlacedTile *tile = &tiles->items[i];
        ShapePoint exact = {tile->corner.x / ldtk->tile_pixels, tile->corner.y / ldtk->tile_pixels};
        Tile cell = point_tile(exact);
        cells[i] = (size_t)cell.y * (size_t)level.width + (size_t)cell.x;
        if (cell.x != exact.x || cell.y != exact.y || tile->opacity != 1 || !rect_contains(level, cell) ||
            heights[cells[i]] == MAX_STACK) {
            tallest = 0;
            break;
        }
        places[i] = heights[cells[i]]++;
        tallest = places[i] >= tallest ? places[i] + 1u : tallest;
    }
    free(heights);
    return tallest;
}

/* False if the tiles do not fit into cells. */
static bool add_as_cells(Ldtk *ldtk, const Layer *layer, const PlacedTiles *tiles) {
    Art *art = ldtk->assembly.art;
    size_t area = (size_t)ldtk->rect.width * (size_t)ldtk->rect.height;
    size_t *cells = memory_zeroed(tiles->count, sizeof *cells);
    uint8_t *places = memory_zeroed(tiles->count, 1);
    size_t tallest = stack_tiles(ldtk, tiles, cells, places);
    for (size_t place = 0; place < tallest; place++) {
        uint32_t *block = memory_zeroed(area, sizeof *block);
        for (size_t i = 0; i < tiles->count; i++) {
            const PlacedTile *tile = &tiles->items[i];
            if (places[i] == place)
                block[cells[i]] =
                    art_cell(tile->tile, tile->flips_x * ART_FLIP_X + tile->flips_y * ART_FLIP_Y);
        }
        art_begin_layer(art, layer, false);
        art_begin_block(art, ldtk->rect);
        for (size_t start = 0; start < area; start += (size_t)ldtk->rect.width)
            art_add_cells(art, block + start, (size_t)ldtk->rect.width);
        art_end_block(art);
        free(block);
    }
    free(cells);
    free(places);
    return tallest > 0;
}

static void add_as_sprites(Ldtk *ldtk, const PlacedTiles *tiles, double side) {
    ARRAY_EACH (tile, tiles) {
        Affine place = {tile->flips_x ? -1 : 1,
                        0,
                        0,
                        tile->flips_y ? -1 : 1,
                        tile->corner.x + tile->flips_x * side,
                        tile->corner.y + tile->flips_y * side};
        art_add_sprite(ldtk->assembly.art, tile->tile, affine_then(place, level_to_screen(ldtk)),
                       tile->opacity);
    }
}

bool ldtk_art_add_tiles(Ldtk *ldtk, const Layer *layer) {
    Art *art = ldtk->assembly.art;
    const json_t *nodes = ldtk_tiles_of(layer);
    art_begin_layer(art, layer, false);
    if (!art_is_drawing(art))
        return true;
    const json_t *tileset = ldtk_definition(ldtk, "tilesets", layer->node, "__tilesetDefUid");
    if (!tileset && name_is(node_text(layer->node, "__type"), "intgrid"))
        art_leave_out(art, "the colours of IntGrid layers that have no tiles");
    if (!json_array_size(nodes))
        return true;
    const json_t *definition = ldtk_definition(ldtk, "layers", layer->node, "layerDefUid");
    if (json_number_value(json_object_get(definition, "parallaxFactorX")) != 0 ||
        json_number_value(json_object_get(definition, "parallaxFactorY")) != 0)
        art_leave_out(art, "the parallax of layers");
    if (!importer_spend(ldtk->assembly.importer,
                        (uint64_t)MAX_STACK * (uint64_t)ldtk->rect.width * (uint64_t)ldtk->rect.height))
        return false;
    PlacedTiles tiles = {0};
    gather_tiles(ldtk, tileset, nodes, &tiles);
    int32_t side = node_image_pixels(tileset, "tileGridSize", 1);
    if (side != ldtk->tile_pixels || !add_as_cells(ldtk, layer, &tiles))
        add_as_sprites(ldtk, &tiles, side);
    ARRAY_FREE(&tiles);
    return true;
}
