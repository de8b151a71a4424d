#include "import/tiled_map.h"

#include "import/assembly.h"
#include "import/properties.h"

#include <assert.h>
#include <math.h>

static void add_block(TiledMap *map, Layer *layer, Block block, Tile shift) {
    block.rect.x += map->origin.x + shift.x;
    block.rect.y += map->origin.y + shift.y;
    *ARRAY_ADD(&layer->blocks) = block;
    if (map->is_infinite)
        map->rect = rect_around(map->rect, block.rect);
}

static bool is_blank(const Document *document, const Span *span) {
    return !span || !span->length || strspn(document->text.data + span->offset, " \t\r\n") >= span->length;
}

static bool add_whole_layer(TiledMap *map, Layer *layer, Tile shift, Error *error) {
    Block block = {.span = document_span_of(map->document, layer->node, error)};
    /* An infinite map's layer has no chunks while it is empty, but still a size. */
    if (map->is_infinite && is_blank(map->document, block.span))
        return true;
    if (!map->is_infinite)
        block.rect = (Rect){0, 0, map->rect.width, map->rect.height};
    if (!block.span || !node_rect(layer->node, &block.rect, error))
        return false;
    add_block(map, layer, block, shift);
    return true;
}

static bool read_blocks(TiledMap *map, Layer *layer, Error *error) {
    /* On an isometric map an offset shows height, and moves nothing along the ground. */
    Tile shift = map->is_isometric ? (Tile){0} : nearest_whole_tiles(layer->offset_pixels, map->tile_pixels);
    layer->offset_pixels.x -= shift.x * map->tile_pixels.x;
    layer->offset_pixels.y -= shift.y * map->tile_pixels.y;
    const json_t *chunks = json_object_get(layer->node, "chunks"), *number;
    size_t index;
    json_array_foreach (chunks, index, number) {
        const Span *span = document_span(map->document, number);
        assert(span);
        add_block(map, layer, (Block){span, span->rect, true}, shift);
    }
    return json_is_array(chunks) || add_whole_layer(map, layer, shift, error);
}

static uint32_t multiply_colors(uint32_t a, uint32_t b) {
    uint32_t product = 0;
    for (int shift = 0; shift < 24; shift += 8)
        product |= ((a >> shift & 0xFF) * (b >> shift & 0xFF) + 127) / 255 << shift;
    return product;
}

static bool read_looks(Layer *layer, Error *error) {
    if (!node_pixels(layer->node, "offsetx", &layer->offset_pixels.x, error) ||
        !node_pixels(layer->node, "offsety", &layer->offset_pixels.y, error))
        return false;
    uint32_t tint = UINT32_MAX;
    node_color(layer->node, "tintcolor", &tint);
    layer->tint = multiply_colors(tint, layer->group ? layer->group->tint : NO_TINT);
    layer->opacity = 1;
    value_number(json_object_get(layer->node, "opacity"), &layer->opacity);
    layer->opacity = fmin(fmax(layer->opacity, 0), 1) * (tint >> 24) / 255;
    layer->visible = node_flag(layer->node, "visible", true);
    if (layer->group) {
        layer->offset_pixels.x += layer->group->offset_pixels.x;
        layer->offset_pixels.y += layer->group->offset_pixels.y;
        layer->opacity *= layer->group->opacity;
        layer->visible &= layer->group->visible;
        layer->is_ignored |= layer->group->is_ignored;
    }
    return true;
}

static bool read_layers(TiledLibrary *library, TiledMap *map, const json_t *parent, const Layer *group);

static bool read_layer(TiledLibrary *library, TiledMap *map, const json_t *node, const Layer *group) {
    Error *error = library->importer->error;
    const char *type = node_text(node, "type");
    if (map->layers.count == MAX_LAYERS)
        return FAIL(error, "it has over %d layers", MAX_LAYERS);
    Layer *layer = *ARRAY_ADD(&map->layers) = NEW(Layer);
    *layer = (Layer){.node = node, .name = node_text(node, "name"), .group = group};
    layer->properties = properties_of(node);
    tiled_project_add_defaults(&library->project, node_text(node, "class"), layer->properties);
    layer->is_ignored = name_list_has(&library->importer->options->ignored_layers, layer->name);
    bool ok = importer_spend_on_values(library->importer, json_object_size(layer->properties)) &&
              read_looks(layer, error);
    if (ok && name_is(type, "group")) {
        layer->kind = LAYER_GROUP;
        return read_layers(library, map, node, layer);
    }
    if (name_is(type, "imagelayer"))
        layer->kind = LAYER_IMAGE;
    else if (name_is(type, "objectgroup") || (!*type && json_object_get(node, "objects")))
        layer->kind = LAYER_OBJECTS;
    else if (name_is(type, "|tilelayer"))
        ok = ok && read_blocks(map, layer, error);
    else
        ok = ok && FAIL(error, "its type \"%s\" is not tilelayer, objectgroup, imagelayer or group", type);
    return ok || layer_blame(node, error);
}

static bool read_layers(TiledLibrary *library, TiledMap *map, const json_t *parent, const Layer *group) {
    json_t *nodes, *node;
    if (!node_list(parent, "layers", &nodes, library->importer->error))
        return false;
    size_t index;
    json_array_foreach (nodes, index, node)
        if (!read_layer(library, map, node, group))
            return false;
    return true;
}

static bool check_is_map(const json_t *root, Error *error) {
    const char *type = node_text(root, "type"), *orientation = node_text(root, "orientation");
    if (!name_is(type, "|map"))
        return FAIL(error, "it holds a \"%s\", not a Tiled map", type);
    if (!*type && !json_object_get(root, "layers"))
        return FAIL(error, "it has no layers, so it is not a Tiled map");
    if (!name_is(orientation, "|orthogonal|isometric"))
        return FAIL(error, "its orientation is %s; only orthogonal and isometric maps are a square grid",
                    orientation);
    return true;
}

static bool read_side(const json_t *root, const char *key, int32_t max, int32_t *side, Error *error) {
    return node_integer(root, key, 1, max, side, error) && (*side || FAIL(error, "it gives no %s", key));
}

static bool read_header(TiledMap *map, const json_t *root, Error *error) {
    Tile tile_size = {0};
    if (!check_is_map(root, error) || !read_side(root, "tilewidth", MAX_TILE_PIXELS, &tile_size.x, error) ||
        !read_side(root, "tileheight", MAX_TILE_PIXELS, &tile_size.y, error))
        return false;
    map->tile_pixels = (ShapePoint){tile_size.x, tile_size.y};
    map->is_isometric = name_is(node_text(root, "orientation"), "isometric");
    map->is_infinite = node_flag(root, "infinite", false);
    return map->is_infinite || (read_side(root, "width", WORLD_MAX_SIDE, &map->rect.width, error) &&
                                read_side(root, "height", WORLD_MAX_SIDE, &map->rect.height, error));
}

static void place(Importer *importer, TiledMap *map, ShapePoint pixels, int32_t first_rows) {
    /* A world's positions are on the screen. There an isometric map's axes run diagonally, from a top corner
     * that lies half a tile further right for each row. */
    if (map->is_isometric) {
        if (first_rows && !map->is_infinite)
            pixels.x += (map->rect.height - first_rows) * map->tile_pixels.x / 2;
        double aspect = map->tile_pixels.x / map->tile_pixels.y;
        pixels = (ShapePoint){pixels.x + pixels.y * aspect, pixels.y - pixels.x / aspect};
    }
    map->origin = assembly_origin(importer, map->path, pixels, map->tile_pixels);
    map->rect.x = map->origin.x;
    map->rect.y = map->origin.y;

    ShapePoint tile = map->tile_pixels;
    map->tiles_to_screen = map->is_isometric ? (Affine){tile.x / 2, tile.y / 2, -tile.x / 2, tile.y / 2, 0, 0}
                                             : affine_scale(tile.x, tile.y);
    /* An isometric map counts both of an object's axes in tile heights. */
    double across = tile.x / tile.y / 2;
    ShapePoint corner = affine_apply(map->tiles_to_screen, (ShapePoint){map->origin.x, map->origin.y});
    map->objects_to_screen = map->is_isometric ? (Affine){across, 0.5, -across, 0.5, corner.x, corner.y}
                                               : affine_shift(corner.x, corner.y);
}

bool tiled_map_read(TiledLibrary *library, const char *path, const Document *document,
                    ShapePoint origin_pixels, int32_t first_rows, TiledMap *map) {
    Error *error = library->importer->error;
    *map = (TiledMap){.path = path, .document = document};
    if (!read_header(map, document->root, error))
        return false;
    place(library->importer, map, origin_pixels, first_rows);
    return read_layers(library, map, document->root, NULL) &&
           (!rect_is_empty(map->rect) || FAIL(error, "it is infinite and has no tiles")) &&
           library_use_tilesets(library, path, document->root, &map->tilesets);
}

void tiled_map_free(TiledMap *map) {
    ARRAY_EACH (layer, &map->layers) {
        json_decref((*layer)->properties);
        ARRAY_FREE(&(*layer)->blocks);
        free(*layer);
    }
    ARRAY_FREE(&map->layers);
    ARRAY_FREE(&map->tilesets);
}
