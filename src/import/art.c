#include "import/art.h"

#include "import/properties.h"
#include "import/tile_data.h"

enum { MAX_LAYOUT_MIB = 8, MAX_SHEET_TILES = 1 << 20 };

typedef struct {
    json_t *fields;
    Buffer chunks, sprites; /* The items of those lists, as JSON. */
    ArtHeight height;
} ArtLayer;

struct Art {
    Importer *importer;
    bool is_off;
    const char *limit_passed; /* Why it was turned off. */
    ShapePoint tile_pixels;
    bool is_isometric;
    ArtImages images;
    json_t *tilesets, *animations, *backgrounds;
    json_t *left_out; /* Counts, by what they are of. */
    uint32_t next_tile;
    ARRAY(ArtLayer) layers;
    size_t bytes; /* Of the layout so far, roughly, less the layer in hand. */

    size_t first_layer; /* Of the map in hand. */
    bool is_past_floor_layer;
    ArtLayer layer;     /* Its fields are NULL while the layer in hand is not drawn. */
    size_t block_start; /* To take back a block that turns out empty. */
    bool block_has_tiles;
    uint32_t last_cell;
    int64_t repeats; /* -1 before a block's first cell. */
};

Art *art_new(Importer *importer) {
    Art *art = NEW(Art);
    *art = (Art){importer,
                 !importer->options->with_assets,
                 .images = {.importer = importer},
                 .tilesets = json_array(),
                 .animations = json_object(),
                 .backgrounds = json_array(),
                 .left_out = json_object(),
                 .next_tile = 1};
    return art;
}

static void layer_free(ArtLayer *layer) {
    json_decref(layer->fields);
    buffer_free(&layer->chunks);
    buffer_free(&layer->sprites);
    *layer = (ArtLayer){0};
}

void art_free(Art *art) {
    ARRAY_EACH (layer, &art->layers)
        layer_free(layer);
    ARRAY_FREE(&art->layers);
    layer_free(&art->layer);
    art_images_free(&art->images);
    json_decref(art->tilesets);
    json_decref(art->animations);
    json_decref(art->backgrounds);
    json_decref(art->left_out);
    free(art);
}

static void check_limits(Art *art) {
    if (art_images_over_limit(&art->images))
        art->limit_passed = "its images are over the limit of 64 MiB or 2,000 files";
    else if (art->bytes + art->layer.chunks.size + art->layer.sprites.size > (size_t)MAX_LAYOUT_MIB << 20)
        art->limit_passed = "art.json would be over the limit of 8 MiB";
    if (!art->limit_passed)
        return;
    art->is_off = true;
    layer_free(&art->layer);
}

static void count_json(Art *art, const json_t *json) {
    art->bytes += json_dumpb(json, NULL, 0, JSON_COMPACT);
    check_limits(art);
}

static int64_t tiles_across(const ArtSheet *sheet, int32_t image_pixels, int32_t tile_pixels) {
    return (image_pixels - sheet->margin + sheet->spacing) / (tile_pixels + sheet->spacing);
}

/* Like Tiled, this counts tiles in the image as it is now, which may have grown since the map was saved. */
static bool count_tiles(ArtSheet *sheet) {
    sheet->tile_size = sheet->tile_size.x && sheet->tile_size.y ? sheet->tile_size : sheet->image_size;
    if (sheet->count != 1 && sheet->image_size.x && sheet->image_size.y) {
        int64_t columns = tiles_across(sheet, sheet->image_size.x, sheet->tile_size.x);
        int64_t rows = tiles_across(sheet, sheet->image_size.y, sheet->tile_size.y);
        sheet->columns = (int32_t)columns;
        sheet->count =
            rows > 0 && columns > 0 && columns * rows <= MAX_SHEET_TILES ? (int32_t)(columns * rows) : 0;
    }
    sheet->columns = sheet->count == 1 ? 1 : sheet->columns;
    return sheet->tile_size.x && sheet->tile_size.y && sheet->columns > 0 && sheet->count > 0;
}

static json_t *color_text(uint32_t color) {
    return json_sprintf("#%06x", color & 0xFFFFFF);
}

uint32_t art_add_sheet(Art *art, ArtSheet *sheet) {
    const char *image =
        art->is_off ? NULL : art_images_find(&art->images, sheet->referrer, sheet->image, &sheet->image_size);
    check_limits(art);
    if (!image || !count_tiles(sheet) || art->next_tile + (uint32_t)sheet->count > GID_MASK) {
        if (image || !*sheet->image)
            art_leave_out(art, "pictures with no image file, or of a size that makes no sense");
        sheet->count = 0;
        return NOT_DRAWN;
    }
    json_t *entry =
        json_pack("{sisisssisisisisisisiso}", "first_tile", (int)art->next_tile, "tile_count", sheet->count,
                  "image", image, "columns", sheet->columns, "tile_width", sheet->tile_size.x, "tile_height",
                  sheet->tile_size.y, "margin", sheet->margin, "spacing", sheet->spacing, "offset_x",
                  (int)sheet->offset.x, "offset_y", (int)sheet->offset.y, "transparent_color",
                  sheet->has_transparent_color ? color_text(sheet->transparent_color) : json_null());
    if (sheet->source.x || sheet->source.y)
        json_object_set_new(entry, "source", json_pack("[ii]", sheet->source.x, sheet->source.y));
    if (sheet->grid_scale.x)
        json_object_set_new(entry, "grid_scale", json_pack("[ff]", sheet->grid_scale.x, sheet->grid_scale.y));
    json_array_append_new(art->tilesets, entry);
    count_json(art, entry);
    art->next_tile += (uint32_t)sheet->count;
    return art->next_tile - (uint32_t)sheet->count;
}

void art_add_animation(Art *art, uint32_t tile, json_t *frames) {
    char *key = text_format("%u", tile);
    json_object_set_new(art->animations, key, frames);
    count_json(art, frames);
    free(key);
}

void art_leave_out(Art *art, const char *what) {
    json_object_set_new(art->left_out, what,
                        json_integer(json_integer_value(json_object_get(art->left_out, what)) + 1));
}

void art_begin_map(Art *art, Rect rect, ShapePoint tile_pixels, bool is_isometric, uint32_t background) {
    if (art->tile_pixels.x && is_isometric != art->is_isometric && !art->is_off) {
        art->limit_passed = "some of its maps are isometric and some are not";
        art->is_off = true;
    }
    art->tile_pixels = tile_pixels;
    art->is_isometric = is_isometric;
    art->first_layer = art->layers.count;
    art->is_past_floor_layer = false;
    if (background >> 24)
        json_array_append_new(art->backgrounds,
                              json_pack("{sisisisiso}", "x", rect.x, "y", rect.y, "width", rect.width,
                                        "height", rect.height, "color",
                                        json_sprintf("#%06x%02x", background & 0xFFFFFF, background >> 24)));
}

static bool is_named_above(const char *name) {
    return strcasestr(name, "above") || strcasestr(name, "foreground") ||
           (strncasecmp(name, "over", 4) == 0 && strncasecmp(name, "overworld", 9) != 0) ||
           name_ends_with(name, "over|overplayer|up|top|roof|roofs|canopy");
}

/* Objects, images and a visible collision layer often come last in a file, wherever they belong. */
static ArtHeight height_of(const Layer *layer, bool is_solid) {
    ArtHeight height = layer->kind == LAYER_TILES && !is_solid ? HEIGHT_BELOW : HEIGHT_ANY;
    for (; layer; layer = layer->group) {
        if (properties_flag(layer->properties, "above|aboveplayer|alwaysontop|gealwaystop"))
            return HEIGHT_ABOVE;
        height = is_named_above(layer->name) ? HEIGHT_LIKELY_ABOVE : height;
    }
    return height;
}

static void end_layer(Art *art) {
    size_t bytes = art->layer.chunks.size + art->layer.sprites.size;
    if (!bytes) {
        layer_free(&art->layer);
        return;
    }
    ArtLayer *kept = ARRAY_ADD(&art->layers);
    *kept = art->layer;
    art->layer = (ArtLayer){0};
    art->bytes += bytes;
    count_json(art, kept->fields);
}

void art_begin_layer(Art *art, const Layer *layer, bool is_solid) {
    end_layer(art);
    if (!art->is_off && layer->visible && layer->opacity > 0) {
        art->layer.fields =
            json_pack("{sssfsbsfsf}", "name", layer->name, "opacity", layer->opacity, "above", false,
                      "offset_x", layer->offset_pixels.x, "offset_y", layer->offset_pixels.y);
        art->layer.height = art->is_past_floor_layer ? HEIGHT_ABOVE : height_of(layer, is_solid);
    }
    if (layer->tint != NO_TINT)
        art_set_field(art, "tint", color_text(layer->tint));
    /* WorkAdventure draws its players at the object layer of this name. */
    art->is_past_floor_layer |= layer->kind == LAYER_OBJECTS && name_is(layer->name, "floorlayer");
}

bool art_is_drawing(const Art *art) {
    return art->layer.fields != NULL;
}

void art_set_field(Art *art, const char *key, json_t *value) {
    if (art_is_drawing(art))
        json_object_set(art->layer.fields, key, value);
    json_decref(value);
}

/* The characters go in at one place, so that the layers keep their order. A name is only a guess, and a plain
 * tile layer over it proves that guess wrong. */
void art_end_map(Art *art) {
    end_layer(art);
    size_t first_above = art->layers.count;
    bool may_guess = true;
    for (size_t i = art->layers.count; i-- > art->first_layer;) {
        ArtHeight height = art->layers.items[i].height;
        if (height == HEIGHT_ABOVE || (height == HEIGHT_LIKELY_ABOVE && may_guess)) {
            first_above = i;
            may_guess = true;
        }
        may_guess &= height != HEIGHT_BELOW;
    }
    for (size_t i = first_above; i < art->layers.count; i++)
        json_object_set_new(art->layers.items[i].fields, "above", json_true());
}

void art_begin_block(Art *art, Rect rect) {
    if (!art_is_drawing(art))
        return;
    Buffer *chunks = &art->layer.chunks;
    art->block_start = chunks->size;
    art->block_has_tiles = false;
    art->last_cell = 0;
    art->repeats = -1;
    buffer_format(chunks, "%s{\"x\":%d,\"y\":%d,\"width\":%d,\"height\":%d,\"cells\":[",
                  chunks->size ? "," : "", rect.x, rect.y, rect.width, rect.height);
}

static void end_run(Art *art) {
    if (art->repeats <= 0)
        return;
    buffer_add_byte(&art->layer.chunks, ',');
    buffer_add_integer(&art->layer.chunks, -art->repeats);
}

void art_add_cells(Art *art, const uint32_t *cells, size_t count) {
    if (!art_is_drawing(art))
        return;
    for (size_t i = 0; i < count; i++) {
        if (cells[i] == art->last_cell && art->repeats >= 0) {
            art->repeats++;
            continue;
        }
        end_run(art);
        if (art->repeats >= 0)
            buffer_add_byte(&art->layer.chunks, ',');
        buffer_add_integer(&art->layer.chunks, cells[i]);
        art->last_cell = cells[i];
        art->repeats = 0;
        art->block_has_tiles |= cells[i] != 0;
    }
    check_limits(art);
}

void art_end_block(Art *art) {
    if (!art_is_drawing(art))
        return;
    end_run(art);
    buffer_add_text(&art->layer.chunks, "]}");
    if (!art->block_has_tiles)
        art->layer.chunks.size = art->block_start;
}

void art_add_sprite(Art *art, uint32_t tile, Affine place, double opacity) {
    if (!art_is_drawing(art) || tile == NOT_DRAWN || !(opacity > 0))
        return;
    Buffer *sprites = &art->layer.sprites;
    /* Adding 0 turns -0 into 0. */
    buffer_format(sprites, "%s[%u,%.7g,%.7g,%.7g,%.7g,%.12g,%.12g,%.4g]", sprites->size ? "," : "", tile,
                  place.a + 0, place.b + 0, place.c + 0, place.d + 0, place.e + 0, place.f + 0,
                  fmin(opacity, 1));
    check_limits(art);
}

static void write_fields(Buffer *text, const json_t *object) {
    char *fields = json_dumps(object, JSON_COMPACT | JSON_EMBED | JSON_REAL_PRECISION(12));
    buffer_format(text, "{%s", fields);
    free(fields);
}

static Buffer write_layout(Art *art) {
    json_t *head = json_pack("{sisisO}", "tile_width", (int)art->tile_pixels.x, "tile_height",
                             (int)art->tile_pixels.y, "tilesets", art->tilesets);
    if (art->is_isometric)
        json_object_set_new(head, "isometric", json_true());
    if (json_array_size(art->backgrounds))
        json_object_set(head, "backgrounds", art->backgrounds);
    if (json_object_size(art->animations))
        json_object_set(head, "animations", art->animations);
    Buffer text = {0};
    write_fields(&text, head);
    json_decref(head);
    buffer_add_text(&text, ",\"layers\":[");
    ARRAY_EACH (layer, &art->layers) {
        buffer_add_text(&text, layer == art->layers.items ? "" : ",");
        write_fields(&text, layer->fields);
        buffer_format(&text, ",\"chunks\":[%s]", buffer_text(&layer->chunks));
        if (layer->sprites.size)
            buffer_format(&text, ",\"sprites\":[%s]", buffer_text(&layer->sprites));
        buffer_add_byte(&text, '}');
    }
    buffer_add_text(&text, "]}");
    return text;
}

/* A client that knows only upright tile layers would draw such art wrongly, or draw nothing. Without an
 * art.json it shows plain colours. */
static const char *layout_name(const Art *art) {
    ARRAY_EACH (layer, &art->layers)
        if (layer->chunks.size && !art->is_isometric)
            return "art.json";
    return "art-extended.json";
}

void art_finish(Art *art, const char *project_path) {
    Importer *importer = art->importer;
    Import *import = importer->result;
    if (art->limit_passed) {
        importer_note(importer, "art is left out: %s", art->limit_passed);
    } else {
        art_images_note_misses(&art->images);
        const char *what;
        const json_t *count;
        json_object_foreach (art->left_out, what, count)
            importer_note(importer, "art: left out %s (%zu)", what, (size_t)json_integer_value(count));
    }
    if (art->is_off || !art->layers.count) {
        import_drop_assets(import);
        return;
    }
    importer_note(importer, "art: %zu image%s", import->assets.count, plural(import->assets.count));
    art_images_note_outsiders(&art->images, project_path);
    *ARRAY_ADD(&import->assets) = (Asset){text_copy(layout_name(art)), "application/json", write_layout(art)};
}
