#include "import/import.h"

#include "base/clock.h"
#include "import/grid_file.h"
#include "import/source.h"

static bool choose_spawn(Importer *importer) {
    Catalog *catalog = importer->result->catalog;
    if (catalog->objects.count) {
        catalog->spawn = (Tile){catalog->objects.items[0].rect.x, catalog->objects.items[0].rect.y};
        return true;
    }
    for (int32_t y = 0; y < catalog->bounds.height; y++)
        for (int32_t x = 0; x < catalog->bounds.width; x++)
            if (catalog_is_open(catalog, catalog->spawn = (Tile){x, y}))
                return true;
    return FAIL(importer->error, "it has no open tile");
}

static bool read_by_extension(Importer *importer, const char *path) {
    if (path_has_extension(path, "txt"))
        return grid_file_read_text(importer, path);
    if (path_has_extension(path, "map"))
        return grid_file_read_moving_ai(importer, path);
    return FAIL(importer->error, "its name must end in .txt or .map");
}

bool import_file(const char *path, const ImportOptions *options, Import *import, Error *error) {
    *import = (Import){0};
    Importer importer = {options, import, error, .next_progress_seconds = clock_seconds() + 0.3};
    bool ok = read_by_extension(&importer, path) && choose_spawn(&importer) &&
              catalog_finish(import->catalog, error);
    importer_clear_progress(&importer);
    if (!ok) {
        error_prefix(error, "could not read map \"%s\"", path);
        import_free(import);
    }
    return ok;
}

void import_free(Import *import) {
    catalog_free(import->catalog);
    ARRAY_EACH (asset, &import->assets) {
        free(asset->name);
        buffer_free(&asset->content);
    }
    ARRAY_FREE(&import->assets);
    buffer_free(&import->summary);
    import->catalog = NULL;
}
