/* Tiled's .world files: which maps, and where. */
#ifndef WAYSTONE_IMPORT_WORLD_FILE_H
#define WAYSTONE_IMPORT_WORLD_FILE_H
#include "import/shape.h"

typedef struct {
    char *path;
    ShapePoint pixels;
} WorldEntry;

typedef ARRAY(WorldEntry) WorldEntries;

bool world_file_is(const json_t *root);

/* The listed maps, then those that match a pattern. Free the entries after a failure too. */
MUST_CHECK bool world_file_read(Importer *importer, const char *path, const json_t *root,
                                WorldEntries *entries);
void world_entries_free(WorldEntries *entries);
#endif
