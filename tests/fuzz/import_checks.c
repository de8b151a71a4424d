#include "import_checks.h"

#include "import/svg.h"

#include <assert.h>
#include <sodium.h>

enum { MAX_DRAWN_TILES = 10000 };

static void check_line(const char *text, size_t max_bytes) {
    json_t *valid = json_string(text);
    assert(valid && *text && strlen(text) <= max_bytes);
    json_decref(valid);
    for (; *text; text++)
        assert((unsigned char)*text >= ' ');
}

static void check_json(const char *text) {
    json_t *json = json_loads(text, 0, NULL);
    assert(json_is_object(json));
    json_decref(json);
}

static void check_import(Import *import) {
    const Catalog *catalog = import->catalog;
    assert(catalog_is_open(catalog, catalog->spawn) && catalog_map_at(catalog, catalog->spawn) != NO_MAP);
    ARRAY_EACH (map, &catalog->maps)
        check_line(map->id, NAME_MAX_BYTES);
    ARRAY_EACH (object, &catalog->objects) {
        Rect rect = object->rect;
        Tile first = {rect.x, rect.y}, last = {rect.x + rect.width - 1, rect.y + rect.height - 1};
        assert(rect.width > 0 && rect.height > 0);
        assert(rect_contains(catalog->bounds, first) && rect_contains(catalog->bounds, last));
        assert(object->kind != OBJECT_NPC || (tile_equal(first, last) && catalog_is_open(catalog, first)));
        check_line(object->name, NAME_MAX_BYTES);
        check_json(object->properties);
        check_json(object->settings);
    }
    ARRAY_EACH (asset, &import->assets)
        if (strcmp(asset->content_type, "application/json") == 0)
            check_json(buffer_text(&asset->content));
    FILE *nowhere =
        catalog->bounds.width * catalog->bounds.height <= MAX_DRAWN_TILES ? fopen("/dev/null", "w") : NULL;
    if (nowhere) {
        svg_write(catalog, nowhere);
        fclose(nowhere);
    }
}

void import_and_check(const char *path, const ImportOptions *options) {
    if (sodium_init() < 0)
        abort();
    Import import;
    Error error;
    if (import_file(path, options, &import, &error))
        check_import(&import);
    else
        check_line(error.message, sizeof error.message);
    import_free(&import);
}
