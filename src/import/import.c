#include "import/import.h"

#include "import/grid_file.h"
#include "import/names.h"
#include "import/review.h"
#include "import/source.h"
#include "import/tiled.h"

static const struct {
    const char *extension;
    bool (*read)(Importer *importer, const char *path);
} readers[] = {
    {"txt", grid_file_read_text}, {"map", grid_file_read_moving_ai},
    {"tmx", tiled_read},          {"tmj", tiled_read},
    {"json", tiled_read},         {"xml", tiled_read},
    {"world", tiled_read},
};

static bool read_by_extension(Importer *importer, const char *path) {
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (path_has_extension(path, readers[i].extension))
            return readers[i].read(importer, path);
    return FAIL(importer->error, "its name must end in .tmx, .tmj, .json or .world (Tiled), .map (Moving AI) "
                                 "or .txt (a text grid)");
}

/* The message may quote the file, and must be one line of valid UTF-8 whatever that holds. */
static void clean_error(Error *error, const char *path) {
    error_prefix(error, "could not read map \"%s\"", path);
    char *clean = name_clean(error->message, sizeof error->message - 2);
    error_set(error, "%s", clean);
    free(clean);
}

bool import_file(const char *path, const ImportOptions *options, Import *import, Error *error) {
    *import = (Import){0};
    Importer importer = {.options = options, .result = import, .error = error};
    bool ok = read_by_extension(&importer, path) && catalog_finish(import->catalog, error);
    if (ok) {
        review_choose_spawn(&importer);
        review_summarise(&importer);
    } else {
        clean_error(error, path);
    }
    importer_free(&importer);
    if (!ok)
        import_free(import);
    return ok;
}

void import_free(Import *import) {
    catalog_free(import->catalog);
    import->catalog = NULL;
    import_drop_assets(import);
    buffer_free(&import->summary);
}
