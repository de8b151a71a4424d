/* One import in progress: what the readers of all formats share. */
#ifndef WAYSTONE_IMPORT_IMPORTER_H
#define WAYSTONE_IMPORT_IMPORTER_H
#include "import/import.h"
#include "world/regions.h"

typedef struct {
    const ImportOptions *options;
    Import *result;
    Error *error;
    Regions *regions;
    Buffer findings, warnings; /* Lines of the summary. */
    size_t warning_count;
    uint64_t tiles_visited;
    double next_progress_seconds;
    bool progress_shown;
} Importer;

void importer_free(Importer *importer);       /* Leaves the result alone. */
void importer_start_over(Importer *importer); /* Before the catalog is made. */
void import_drop_assets(Import *import);

PRINTF_LIKE(2) void importer_note(Importer *importer, const char *format, ...);
PRINTF_LIKE(2) void importer_warn(Importer *importer, const char *format, ...);

/* Counts work that a small file can ask much of, and fails past the limit. */
MUST_CHECK bool importer_spend(Importer *importer, uint64_t tiles);

/* A template, a class or a tile lends its values to all that use it, which a small file can multiply. */
MUST_CHECK bool importer_spend_on_values(Importer *importer, size_t values);

/* Cheap enough to call for every row. Shows nothing for a small import. Count in tiles or bytes. */
void importer_progress(Importer *importer, const char *step, size_t done, size_t total);

/* Once the catalog has its tiles. Fails if none is open. */
MUST_CHECK bool importer_find_regions(Importer *importer);

/* The file's stem, made fit to start a map's id. The caller frees it. */
NEVER_NULL char *importer_map_stem(const char *path);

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
