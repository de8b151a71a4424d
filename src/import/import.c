#include "import/import.h"

#include "import/grid_file.h"
#include "import/ldtk.h"
#include "import/private_properties.h"
#include "import/review.h"
#include "import/source.h"
#include "import/tiled.h"

/* The content decides, since both editors also save as .json. */
static bool read_editor_file(Importer *importer, const char *path) {
    Document document;
    bool ok = document_load(importer, path, &document), is_ldtk = ok && ldtk_is(path, document.root);
    ok = ok && (is_ldtk ? ldtk_read(importer, path, &document) : tiled_read(importer, path, &document));
    if (ok && importer->options->level && !is_ldtk)
        importer_warn(importer, "--level is not used, as this is no LDtk project");
    document_free(&document);
    return ok;
}

static const struct {
    const char *extension;
    bool (*read)(Importer *importer, const char *path);
} readers[] = {
    {"txt", grid_file_read_text}, {"map", grid_file_read_moving_ai}, {"tmx", read_editor_file},
    {"tmj", read_editor_file},    {"json", read_editor_file},        {"xml", read_editor_file},
    {"world", read_editor_file},  {"ldtk", read_editor_file},
};

static bool read_by_extension(Importer *importer, const char *path) {
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        if (path_has_extension(path, readers[i].extension))
            return readers[i].read(importer, path);
    if (path_has_extension(path, "ldtkl"))
        return FAIL(importer->error,
                    "it is one level of an LDtk project; give the .ldtk file and --level NAME");
    return FAIL(importer->error,
                "its name must end in .tmx, .tmj, .json or .world (Tiled), .ldtk (LDtk), .map "
                "(Moving AI) or .txt (a text grid)");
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
        private_properties_find(&importer);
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
    json_decref(import->private_properties);
    import->private_properties = NULL;
    import_drop_assets(import);
    buffer_free(&import->summary);
}
