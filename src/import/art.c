#include "import/art.h"

#include "import/names.h"
#include "import/properties.h"
#include "import/tile_data.h"

enum {
    MAX_LAYOUT_MIB = 8,
    MAX_IMAGE_MIB = 16,
    MAX_ALL_IMAGES_MIB = 64,
    MAX_IMAGES = 2000,
    MAX_SHEET_TILES = 1 << 20,
    MAX_IMAGE_PIXELS = 1 << 20, /* A side. */
};

#define NOT_DRAWN UINT32_MAX

struct Art {
    Importer *importer;
    bool is_off;
    const char *limit_passed; /* Why it was turned off. */
    ShapePoint tile_pixels;
    json_t *tilesets;
    json_t *images; /* By path: its asset's name, or null. */
    size_t image_bytes;
    uint32_t next_tile;
    Buffer layers;
    char *first_miss;
    size_t miss_count;

    const TiledMap *map;
    const Layer *layer; /* NULL while the layer is not drawn. */
    bool is_past_floor_layer, layer_has_tiles, block_has_tiles;
    size_t layer_start, block_start; /* In layers, to take back one that turns out empty. */
    uint32_t last_cell;
    int64_t repeats; /* -1 before a block's first cell. */
    struct {
        uint32_t gid, cell;
    } recent[4096]; /* Of the map in hand, by the gid's low bits. */
};

Art *art_new(Importer *importer) {
    Art *art = NEW(Art);
    *art = (Art){importer, !importer->options->with_assets, .tilesets = json_array(), .images = json_object(),
                 .next_tile = 1};
    return art;
}

void art_free(Art *art) {
    json_decref(art->tilesets);
    json_decref(art->images);
    buffer_free(&art->layers);
    free(art->first_miss);
    free(art);
}

static void give_up(Art *art, const char *limit) {
    art->is_off = true;
    art->limit_passed = limit;
    art->layer = NULL;
}

/* By its signature: a file's name proves nothing, and the server hands these to browsers. */
static const char *image_type(const Buffer *image) {
    if (image->size < 12)
        return NULL;
    if (memcmp(image->data, "\x89PNG\r\n\x1A\n", 8) == 0)
        return "image/png";
    if (memcmp(image->data, "\xFF\xD8\xFF", 3) == 0)
        return "image/jpeg";
    if (memcmp(image->data, "GIF87a", 6) == 0 || memcmp(image->data, "GIF89a", 6) == 0)
        return "image/gif";
    return memcmp(image->data, "RIFF", 4) == 0 && memcmp(image->data + 8, "WEBP", 4) == 0 ? "image/webp"
                                                                                          : NULL;
}

static json_t *load_image(Art *art, const char *path) {
    Import *import = art->importer->result;
    Buffer content = {0};
    Error error;
    bool ok = source_read(art->importer->options, path, MAX_IMAGE_MIB, &content, &error);
    const char *type = ok ? image_type(&content) : NULL;
    if (!type) {
        if (!art->miss_count++)
            art->first_miss =
                text_format("\"%s\": %s", path, ok ? "it is no PNG, JPEG, GIF or WebP" : error.message);
        buffer_free(&content);
        return json_null();
    }
    const char *extension = strcmp(type, "image/jpeg") == 0 ? "jpg" : strchr(type, '/') + 1;
    char *name = text_format("image-%zu.%s", import->assets.count, extension);
    *ARRAY_ADD(&import->assets) = (Asset){name, type, content};
    art->image_bytes += content.size;
    if (art->image_bytes > (size_t)MAX_ALL_IMAGES_MIB << 20 || import->assets.count > MAX_IMAGES)
        give_up(art, "its images are over the limit of 64 MiB or 2,000 files");
    return json_string(name);
}

/* The asset's name for the node's image, or NULL. */
static const char *find_image(Art *art, const Tileset *tileset, const json_t *node) {
    if (!*node_text(node, "image"))
        return NULL;
    char *path = path_resolve(tileset->path, node_text(node, "image"));
    if (!json_object_get(art->images, path))
        json_object_set_new_nocheck(art->images, path, load_image(art, path));
    const char *name = json_string_value(json_object_get(art->images, path));
    free(path);
    return name;
}

/* 0 if it is absent or makes no sense. */
static int32_t pixels(const json_t *node, const char *key, int32_t min) {
    int32_t value = 0;
    Error ignored;
    return node_integer(node, key, min, MAX_IMAGE_PIXELS, &value, &ignored) ? value : 0;
}

static json_t *transparent_color(const json_t *node) {
    const char *digits = node_text(node, "transparentcolor");
    digits += *digits == '#';
    bool is_color = strlen(digits) == 6 && strspn(digits, "0123456789abcdefABCDEF") == 6;
    return is_color ? json_sprintf("#%s", digits) : json_null();
}

static int32_t tiles_across(int32_t image_pixels, int32_t tile_pixels, int32_t margin, int32_t spacing) {
    return (image_pixels - margin + spacing) / (tile_pixels + spacing);
}

/* node is the tileset itself, or one tile of an image collection. Returns its first tile's number. */
static uint32_t add_sheet(Art *art, const Tileset *tileset, const json_t *node, uint32_t *tile_count) {
    bool is_single = node != tileset->root;
    int32_t width = pixels(node, is_single ? "imagewidth" : "tilewidth", 1);
    int32_t height = pixels(node, is_single ? "imageheight" : "tileheight", 1);
    int32_t margin = pixels(node, "margin", 0), spacing = pixels(node, "spacing", 0);
    if (!width || !height)
        return NOT_DRAWN;
    int64_t columns = pixels(node, "columns", 1), count = pixels(node, "tilecount", 1);
    columns = columns ? columns : tiles_across(pixels(node, "imagewidth", 1), width, margin, spacing);
    count = count ? count : columns * tiles_across(pixels(node, "imageheight", 1), height, margin, spacing);
    if (columns < 1 || count < 1 || count > MAX_SHEET_TILES || art->next_tile + count > GID_MASK)
        return NOT_DRAWN;
    const char *image = find_image(art, tileset, node);
    if (!image)
        return NOT_DRAWN;
    const json_t *offset = json_object_get(tileset->root, "tileoffset");
    json_array_append_new(art->tilesets,
                          json_pack("{sisisssisisisisisisiso}", "first_tile", (int)art->next_tile,
                                    "tile_count", (int)count, "image", image, "columns", (int)columns,
                                    "tile_width", width, "tile_height", height, "margin", margin, "spacing",
                                    spacing, "offset_x", pixels(offset, "x", -MAX_IMAGE_PIXELS), "offset_y",
                                    pixels(offset, "y", -MAX_IMAGE_PIXELS), "transparent_color",
                                    transparent_color(node)));
    *tile_count = (uint32_t)count;
    art->next_tile += *tile_count;
    return art->next_tile - *tile_count;
}

/* Images are read when a visible tile first needs them, so unused tilesets cost nothing. */
static uint32_t tile_number(Art *art, Tileset *tileset, uint32_t id) {
    if (json_object_get(tileset->root, "image")) {
        if (!tileset->art_first_tile)
            tileset->art_first_tile = add_sheet(art, tileset, tileset->root, &tileset->art_tile_count);
        return id < tileset->art_tile_count ? tileset->art_first_tile + id : NOT_DRAWN;
    }
    TileInfo *tile = tileset_tile(tileset, id);
    uint32_t count;
    if (tile && !tile->art_tile)
        tile->art_tile = add_sheet(art, tileset, tile->node, &count);
    return tile ? tile->art_tile : NOT_DRAWN;
}

static uint32_t cell_of(Art *art, uint32_t gid) {
    size_t slot = gid % COUNT_OF(art->recent);
    if (art->recent[slot].gid == gid)
        return art->recent[slot].cell;
    const TilesetUse *use = tileset_use_of(&art->map->tilesets, gid & GID_MASK);
    uint32_t tile = use ? tile_number(art, use->tileset, (gid & GID_MASK) - use->first_gid) : NOT_DRAWN;
    art->recent[slot].gid = gid;
    art->recent[slot].cell = tile == NOT_DRAWN ? 0 : tile * 8 + (gid >> GID_FLIPS_SHIFT);
    return art->recent[slot].cell;
}

static bool is_above(const Layer *layer) {
    for (; layer; layer = layer->group) {
        const char *name = layer->name;
        if (properties_flag(layer->properties, "above|aboveplayer|alwaysontop|gealwaystop") ||
            strcasestr(name, "above") || strcasestr(name, "foreground") ||
            (strncasecmp(name, "over", 4) == 0 && strncasecmp(name, "overworld", 9) != 0) ||
            name_ends_with(name, "over|overplayer|up|top|roof|roofs|canopy"))
            return true;
    }
    return false;
}

static void open_layer(Art *art) {
    const Layer *layer = art->layer;
    json_t *head = json_pack("{sssfsbsfsf}", "name", layer->name, "opacity", layer->opacity, "above",
                             art->is_past_floor_layer || is_above(layer), "offset_x", layer->offset_pixels.x,
                             "offset_y", layer->offset_pixels.y);
    char *fields = json_dumps(head, JSON_COMPACT | JSON_EMBED | JSON_REAL_PRECISION(6));
    buffer_format(&art->layers, "%s{%s,\"chunks\":[", art->layers.size ? "," : "", fields);
    free(fields);
    json_decref(head);
}

static void close_layer(Art *art) {
    if (art->layer_has_tiles)
        buffer_add_text(&art->layers, "]}");
    else
        art->layers.size = art->layer_start;
    art->layer_start = art->layers.size;
    art->layer_has_tiles = false;
}

void art_enter_layer(Art *art, const TiledMap *map, const Layer *layer) {
    close_layer(art);
    if (layer == map->layers.items[0]) {
        art->is_past_floor_layer = false;
        memset(art->recent, 0, sizeof art->recent);
    }
    /* WorkAdventure draws its players at the object layer of this name. */
    art->is_past_floor_layer |= layer->kind == LAYER_OBJECTS && name_is(layer->name, "floorlayer");
    art->is_off |= map->is_isometric;
    art->map = map;
    art->tile_pixels = map->tile_pixels;
    art->layer = !art->is_off && layer->visible && layer->opacity > 0 ? layer : NULL;
    if (art->layer)
        open_layer(art);
}

void art_begin_block(Art *art, Rect rect) {
    if (!art->layer)
        return;
    art->block_start = art->layers.size;
    art->block_has_tiles = false;
    art->last_cell = 0;
    art->repeats = -1;
    if (art->layer_has_tiles)
        buffer_add_byte(&art->layers, ',');
    buffer_format(&art->layers, "{\"x\":%d,\"y\":%d,\"width\":%d,\"height\":%d,\"cells\":[", rect.x, rect.y,
                  rect.width, rect.height);
}

static void end_run(Art *art) {
    if (art->repeats <= 0)
        return;
    buffer_add_byte(&art->layers, ',');
    buffer_add_integer(&art->layers, -art->repeats);
}

void art_add_row(Art *art, const uint32_t *gids, int32_t count) {
    for (int32_t i = 0; art->layer && i < count; i++) {
        uint32_t cell = cell_of(art, gids[i]);
        if (cell == art->last_cell && art->repeats >= 0) {
            art->repeats++;
            continue;
        }
        end_run(art);
        if (art->repeats >= 0)
            buffer_add_byte(&art->layers, ',');
        buffer_add_integer(&art->layers, cell);
        art->last_cell = cell;
        art->repeats = 0;
        art->block_has_tiles |= cell != 0;
    }
    if (art->layer && art->layers.size > (size_t)MAX_LAYOUT_MIB << 20)
        give_up(art, "art.json would be over the limit of 8 MiB");
}

void art_end_block(Art *art) {
    if (!art->layer)
        return;
    end_run(art);
    buffer_add_text(&art->layers, "]}");
    art->layer_has_tiles |= art->block_has_tiles;
    if (!art->block_has_tiles)
        art->layers.size = art->block_start;
}

void art_finish(Art *art) {
    Importer *importer = art->importer;
    Import *import = importer->result;
    close_layer(art);
    if (art->limit_passed)
        importer_note(importer, "art is left out: %s", art->limit_passed);
    else if (art->miss_count)
        importer_note(importer, "art: could not read %zu image%s, such as %s", art->miss_count,
                      plural(art->miss_count), art->first_miss);
    if (art->is_off || !art->layers.size) {
        import_drop_assets(import);
        return;
    }
    importer_note(importer, "art: %zu image%s", import->assets.count, plural(import->assets.count));
    Buffer content = {0};
    char *tilesets = json_dumps(art->tilesets, JSON_COMPACT);
    buffer_format(&content, "{\"tile_width\":%.0f,\"tile_height\":%.0f,\"tilesets\":%s,\"layers\":[%s]}",
                  art->tile_pixels.x, art->tile_pixels.y, tilesets, buffer_text(&art->layers));
    free(tilesets);
    *ARRAY_ADD(&import->assets) = (Asset){text_copy("art.json"), "application/json", content};
}
