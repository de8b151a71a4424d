/* One import in progress: what the readers of all formats share. */
#ifndef WAYSTONE_IMPORT_IMPORTER_H
#define WAYSTONE_IMPORT_IMPORTER_H
#include "import/import.h"

typedef struct {
    const ImportOptions *options;
    Import *result;
    Error *error;
    Buffer findings, warnings; /* Lines of the summary. */
    size_t warning_count;
    double next_progress_seconds;
    bool progress_shown;
} Importer;

PRINTF_LIKE(2) void importer_note(Importer *importer, const char *format, ...);
PRINTF_LIKE(2) void importer_warn(Importer *importer, const char *format, ...);

/* Cheap enough to call for every row. Shows nothing until the import has run for a while. */
void importer_progress(Importer *importer, const char *step, size_t done, size_t total);
void importer_clear_progress(Importer *importer);

/* Cuts one file's rectangle into the catalog's maps. With chunks, only the maps that touch one are kept. */
typedef ARRAY(Rect) RectList;
MUST_CHECK bool importer_add_maps(Importer *importer, const char *stem, Rect rect, const RectList *chunks);

/* Adds a spawn object of one tile, named "spawn", "spawn_2" and so on. */
void importer_add_spawn(Importer *importer, Tile tile);

enum { STEM_MAX_BYTES = NAME_MAX_BYTES - 24 }; /* Leaves room for a number and for @COL,ROW. */

static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}
#endif
