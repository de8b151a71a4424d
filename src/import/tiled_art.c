#include "import/tiled_art.h"

#include "import/image_file.h"
#include "import/tile_data.h"

struct TiledArt {
    Art *art;
    const TiledMap *map;
    struct {
        uint32_t gid, cell;
    } recent[4096]; /* By the gid's low bits. */
    uint32_t row[WORLD_MAX_SIDE];
};

TiledArt *tiled_art_new(Art *art, const TiledMap *map) {
    TiledArt *tiled = NEW(TiledArt);
    tiled->art = art;
    tiled->map = map;
    uint32_t background = 0;
    node_color(map->document->root, "backgroundcolor", &background);
    art_begin_map(art, map->rect, map->tile_pixels, map->is_isometric, background);
    return tiled;
}

/* node is a tileset, a tile of a collection, or an image layer. */
static ArtSheet sheet_of(const char *referrer, const json_t *node) {
    ArtSheet sheet = {
        referrer, node_text(node, "image"),
        .image_size = {node_image_pixels(node, "imagewidth", 1), node_image_pixels(node, "imageheight", 1)}};
    sheet.has_transparent_color = node_color(node, "transparentcolor", &sheet.transparent_color);
    return sheet;
}

static uint32_t add_tiles(const TiledArt *tiled, const Tileset *tileset, const TileInfo *tile,
                          ArtSheet *sheet) {
    ShapePoint cell = tiled->map->tile_pixels, size = tileset_picture_size(tileset, tile, cell);
    sheet->tile_size = (Tile){(int32_t)size.x, (int32_t)size.y};
    sheet->offset = tileset->offset;
    if (tileset->fits_grid) {
        Affine frame = tileset_picture_frame(tileset, size, cell, 0);
        sheet->grid_scale = (ShapePoint){frame.a, frame.d};
    }
    return art_add_sheet(tiled->art, sheet);
}

/* Images are read when a visible tile first needs them, so unused tilesets cost nothing. */
static uint32_t still_tile(const TiledArt *tiled, Tileset *tileset, uint32_t id) {
    const json_t *root = tileset->root;
    if (*node_text(root, "image") || !tileset->tiles.count) {
        if (!tileset->art_first_tile) {
            ArtSheet sheet = sheet_of(tileset->path, root);
            sheet.margin = node_image_pixels(root, "margin", 0);
            sheet.spacing = node_image_pixels(root, "spacing", 0);
            sheet.columns = node_image_pixels(root, "columns", 1);
            sheet.count = node_image_pixels(root, "tilecount", 2);
            tileset->art_first_tile = add_tiles(tiled, tileset, NULL, &sheet);
            tileset->art_tile_count = (uint32_t)sheet.count;
        }
        return id < tileset->art_tile_count ? tileset->art_first_tile + id : NOT_DRAWN;
    }
    TileInfo *tile = tileset_tile(tileset, id);
    if (tile && !tile->art_tile) {
        ArtSheet sheet = sheet_of(tileset->path, tile->node);
        sheet.source = (Tile){node_image_pixels(tile->node, "x", 0), node_image_pixels(tile->node, "y", 0)};
        sheet.count = 1;
        tile->art_tile = add_tiles(tiled, tileset, tile, &sheet);
    }
    return tile ? tile->art_tile : NOT_DRAWN;
}

static void add_animation(const TiledArt *tiled, Tileset *tileset, const TileInfo *tile, uint32_t number) {
    json_t *frames = json_array();
    size_t index;
    const json_t *frame;
    json_array_foreach (json_object_get(tile->node, "animation"), index, frame) {
        int32_t id = 0, duration_ms = 0;
        Error ignored;
        bool ok = node_integer(frame, "tileid", 0, GID_MASK, &id, &ignored) &&
                  node_integer(frame, "duration", 0, INT32_MAX, &duration_ms, &ignored);
        uint32_t shown = ok ? still_tile(tiled, tileset, (uint32_t)id) : NOT_DRAWN;
        if (shown != NOT_DRAWN)
            json_array_append_new(frames, json_pack("[ii]", (int)shown, duration_ms));
    }
    if (json_array_size(frames))
        art_add_animation(tiled->art, number, frames);
    else
        json_decref(frames);
}

static uint32_t tile_number(const TiledArt *tiled, Tileset *tileset, uint32_t id) {
    uint32_t number = still_tile(tiled, tileset, id);
    TileInfo *tile = tileset_tile(tileset, id);
    if (number != NOT_DRAWN && tile && !tile->is_animation_added) {
        tile->is_animation_added = true;
        add_animation(tiled, tileset, tile, number);
    }
    return number;
}

static uint32_t cell_of(TiledArt *tiled, uint32_t gid) {
    size_t slot = gid % COUNT_OF(tiled->recent);
    if (tiled->recent[slot].gid == gid)
        return tiled->recent[slot].cell;
    const TilesetUse *use = tileset_use_of(&tiled->map->tilesets, gid & GID_MASK);
    uint32_t tile = use ? tile_number(tiled, use->tileset, (gid & GID_MASK) - use->first_gid) : NOT_DRAWN;
    tiled->recent[slot].gid = gid;
    return tiled->recent[slot].cell = art_cell(tile, gid >> GID_FLIPS_SHIFT);
}

void tiled_art_add_row(TiledArt *tiled, const uint32_t *gids, int32_t count) {
    if (!art_is_drawing(tiled->art))
        return;
    for (int32_t i = 0; i < count; i++)
        tiled->row[i] = cell_of(tiled, gids[i]);
    art_add_cells(tiled->art, tiled->row, (size_t)count);
}

/* An image layer counts from the top left corner of the map's picture, and repeats as far as that reaches. */
static void add_image_layer(const TiledArt *tiled, const Layer *layer) {
    const TiledMap *map = tiled->map;
    if (!*node_text(layer->node, "image"))
        return;
    ArtSheet sheet = sheet_of(map->path, layer->node);
    sheet.count = 1;
    Rect rect = map->rect;
    Shape outline = shape_box((ShapePoint){rect.width, rect.height},
                              affine_then(affine_shift(rect.x, rect.y), map->tiles_to_screen));
    ShapePoint low, high;
    shape_extent(&outline, &low, &high);
    ARRAY_FREE(&outline.points);
    ShapePoint corner = {map->objects_to_screen.e, map->objects_to_screen.f};
    if (map->is_isometric)
        corner.x -= node_image_pixels(map->document->root, "height", 0) * map->tile_pixels.x / 2;
    art_add_sprite(tiled->art, art_add_sheet(tiled->art, &sheet), affine_shift(corner.x, corner.y), 1);
    bool across = node_flag(layer->node, "repeatx", false), down = node_flag(layer->node, "repeaty", false);
    if (across || down)
        art_set_field(tiled->art, "repeat",
                      json_pack("{sbsbs[ffff]}", "x", across, "y", down, "within", low.x, low.y,
                                high.x - low.x, high.y - low.y));
}

static bool has_parallax(const json_t *node) {
    ShapePoint factor = {1, 1};
    value_number(json_object_get(node, "parallaxx"), &factor.x);
    value_number(json_object_get(node, "parallaxy"), &factor.y);
    return factor.x != 1 || factor.y != 1;
}

void tiled_art_enter_layer(TiledArt *tiled, const Layer *layer, bool is_solid) {
    Art *art = tiled->art;
    art_begin_layer(art, layer, is_solid);
    if (!art_is_drawing(art))
        return;
    if (has_parallax(layer->node))
        art_leave_out(art, "the parallax of layers");
    if (!name_is(node_text(layer->node, "mode"), "|normal"))
        art_leave_out(art, "the blend modes of layers");
    const char *order = node_text(tiled->map->document->root, "renderorder");
    bool is_unusual = !strcmp(order, "right-up") || !strcmp(order, "left-down") || !strcmp(order, "left-up");
    if (layer->kind == LAYER_TILES && is_unusual && !tiled->map->is_isometric)
        art_set_field(art, "render_order", json_string(order));
    if (layer->kind == LAYER_IMAGE)
        add_image_layer(tiled, layer);
}

static int compare_depths(const void *a, const void *b) {
    const ObjectPicture *first = a, *second = b;
    if (first->screen_y != second->screen_y)
        return first->screen_y < second->screen_y ? -1 : 1;
    return (first->order > second->order) - (first->order < second->order);
}

void tiled_art_add_objects(TiledArt *tiled, const Layer *layer, ObjectPictures *pictures) {
    if (pictures->count && !name_is(node_text(layer->node, "draworder"), "index"))
        qsort(pictures->items, pictures->count, sizeof *pictures->items, compare_depths);
    ARRAY_EACH (picture, pictures)
        art_add_sprite(tiled->art, tile_number(tiled, picture->tileset, picture->id), picture->frame,
                       picture->opacity);
}
