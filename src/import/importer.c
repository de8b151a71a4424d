#include "import/importer.h"

#include "base/clock.h"
#include "import/names.h"
#include "import/source.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_WARNINGS = 40, MAX_LINE_BYTES = 1000, MAX_MILLIONS_OF_TILES = 2500, LONG_IMPORT_TILES = 4000000 };

/* Names in a line come from the file, and must not be able to steer the terminal. */
__attribute__((format(printf, 2, 0))) static void add_line(Buffer *lines, const char *format,
                                                           va_list arguments) {
    char line[MAX_LINE_BYTES + 8];
    vsnprintf(line, sizeof line, format, arguments);
    char *clean = name_clean(line, MAX_LINE_BYTES);
    buffer_format(lines, "%s\n", clean);
    free(clean);
}

void importer_note(Importer *importer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_line(&importer->findings, format, arguments);
    va_end(arguments);
}

void importer_warn(Importer *importer, const char *format, ...) {
    if (++importer->warning_count == MAX_WARNINGS + 1)
        buffer_add_text(&importer->warnings, "warning: further warnings are left out\n");
    if (importer->warning_count > MAX_WARNINGS)
        return;
    buffer_add_text(&importer->warnings, "warning: ");
    va_list arguments;
    va_start(arguments, format);
    add_line(&importer->warnings, format, arguments);
    va_end(arguments);
}

bool importer_spend(Importer *importer, uint64_t tiles) {
    importer->tiles_visited += tiles;
    return importer->tiles_visited <= (uint64_t)MAX_MILLIONS_OF_TILES * 1000000 ||
           FAIL(importer->error, "layers and shapes together cover over the limit of %d million tiles",
                MAX_MILLIONS_OF_TILES);
}

bool importer_spend_on_values(Importer *importer, size_t values) {
    enum { TILES_PER_VALUE = 200 };
    return importer_spend(importer, (uint64_t)TILES_PER_VALUE * values);
}

void importer_progress(Importer *importer, const char *step, size_t done, size_t total) {
    bool is_long = importer->tiles_visited > LONG_IMPORT_TILES || total > LONG_IMPORT_TILES;
    if (!importer->options->show_progress || !is_long || clock_seconds() < importer->next_progress_seconds)
        return;
    char *label = name_clean(step, 40);
    fprintf(stderr, "\rimporting: %s %zu%%\033[K", label, total ? done * 100 / total : 0);
    free(label);
    importer->next_progress_seconds = clock_seconds() + 0.1;
    importer->progress_shown = true;
}

void importer_free(Importer *importer) {
    if (importer->progress_shown)
        fputs("\r\033[K", stderr);
    regions_free(importer->regions);
    buffer_free(&importer->findings);
    buffer_free(&importer->warnings);
}

void importer_start_over(Importer *importer) {
    importer->findings.size = importer->warnings.size = importer->warning_count = importer->tiles_visited = 0;
    import_drop_assets(importer->result);
}

void import_drop_assets(Import *import) {
    ARRAY_EACH (asset, &import->assets) {
        free(asset->name);
        buffer_free(&asset->content);
    }
    ARRAY_FREE(&import->assets);
}

bool importer_find_regions(Importer *importer) {
    importer->regions = regions_new(importer->result->catalog);
    if (regions_count(importer->regions))
        return true;
    return FAIL(importer->error, "every tile is solid, so there is nowhere to stand%s%s",
                importer->findings.size ? "; " : "", buffer_text(&importer->findings));
}

char *importer_map_stem(const char *path) {
    char *stem = path_stem(path), *clean = name_clean(stem, STEM_MAX_BYTES);
    free(stem);
    if (*clean)
        return clean;
    free(clean);
    return text_format("map");
}

/* A flag for each square of the cut, set where a chunk touches it. */
static bool *squares_touched(Rect rect, int32_t size, int32_t columns, int32_t rows, const RectList *chunks) {
    bool *touched = memory_zeroed((size_t)columns * (size_t)rows, sizeof *touched);
    ARRAY_EACH (chunk, chunks) {
        Tile first = {chunk->x - rect.x, chunk->y - rect.y};
        for (int32_t row = first.y / size; row <= (first.y + chunk->height - 1) / size; row++)
            for (int32_t column = first.x / size; column <= (first.x + chunk->width - 1) / size; column++)
                touched[row * columns + column] = true;
    }
    return touched;
}

bool importer_add_maps(Importer *importer, const char *stem, Rect rect, const RectList *chunks) {
    Catalog *catalog = importer->result->catalog;
    int32_t size = importer->options->chunk_size ? importer->options->chunk_size : IMPORT_DEFAULT_CHUNK_SIZE;
    int32_t columns = (rect.width - 1) / size + 1, rows = (rect.height - 1) / size + 1;
    size_t total = catalog->maps.count + (size_t)columns * (size_t)rows;
    if (total > WORLD_MAX_MAPS)
        return FAIL(importer->error,
                    "a chunk size of %d gives %zu maps, over the limit of %d; use a larger --chunk-size",
                    size, total, WORLD_MAX_MAPS);
    bool *touched = chunks ? squares_touched(rect, size, columns, rows, chunks) : NULL;
    for (int32_t square = 0; square < columns * rows; square++) {
        if (touched && !touched[square])
            continue;
        int32_t column = square % columns, row = square / columns;
        Tile first = {rect.x + column * size, rect.y + row * size};
        Tile last = rect_clamp(rect, (Tile){first.x + size - 1, first.y + size - 1});
        char *id = columns * rows == 1 ? text_copy(stem) : text_format("%s@%d,%d", stem, column, row);
        catalog_add_map(catalog, id, (Rect){first.x, first.y, last.x - first.x + 1, last.y - first.y + 1});
        free(id);
    }
    free(touched);
    return true;
}

void importer_add_spawn(Importer *importer, Tile tile) {
    Catalog *catalog = importer->result->catalog;
    size_t number = catalog->objects.count + 1;
    catalog_add_object(
        catalog, (MapObject){.kind = OBJECT_SPAWN,
                             .name = number == 1 ? text_copy("spawn") : text_format("spawn_%zu", number),
                             .type = text_copy(""),
                             .rect = {tile.x, tile.y, 1, 1},
                             .properties = text_copy("{}"),
                             .settings = text_copy("{}")});
}
