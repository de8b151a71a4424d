/* The input is files with a form feed between them, each starting with a line that is its name. The first is
 * imported. An import must end in one clean line of error, or in a catalog that keeps its promises. */
#include "import/import.h"
#include "import/svg.h"

#include <assert.h>
#include <jansson.h>
#include <sodium.h>

enum { MAX_FILES = 8, MAX_DRAWN_TILES = 10000 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void split(char *text, char *end, EmbeddedFile *files) {
    for (size_t count = 0; count < MAX_FILES && text < end; count++) {
        char *file_end = memchr(text, '\f', (size_t)(end - text));
        file_end = file_end ? file_end : end;
        char *name_end = memchr(text, '\n', (size_t)(file_end - text));
        if (!name_end)
            return;
        *name_end = *file_end = '\0';
        files[count] = (EmbeddedFile){text, name_end + 1, (size_t)(file_end - name_end - 1)};
        text = file_end + 1;
    }
}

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
        if (strcmp(asset->name, "art.json") == 0)
            check_json(buffer_text(&asset->content));
    FILE *nowhere =
        catalog->bounds.width * catalog->bounds.height <= MAX_DRAWN_TILES ? fopen("/dev/null", "w") : NULL;
    if (nowhere) {
        svg_write(catalog, nowhere);
        fclose(nowhere);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (sodium_init() < 0)
        abort();
    char *text = memory_copy(data, size);
    EmbeddedFile files[MAX_FILES + 1] = {{0}};
    split(text, text + size, files);
    const char *layer = "walls";
    ImportOptions options = {.chunk_size = size % 3 ? 0 : 3,
                             .solid_layers = {&layer, size % 7 == 0, 1},
                             .solid_void = size % 5 == 0,
                             .with_assets = true,
                             .files = files};
    Import import;
    Error error;
    if (import_file(files[0].name ? files[0].name : "", &options, &import, &error))
        check_import(&import);
    else
        check_line(error.message, sizeof error.message);
    import_free(&import);
    free(text);
    return 0;
}
