/* From a map file to a stored world, as `import` and `dev` do it. */
#ifndef WAYSTONE_CLI_MAP_IMPORT_H
#define WAYSTONE_CLI_MAP_IMPORT_H
#include "cli/config.h"
#include "cli/world_flags.h"
#include "import/import.h"

typedef struct {
    const char *path, *world;
    const Arguments *arguments;
    ImportOptions reading;
    WorldOptions options;
    WorldColumns columns;
    TextList forgotten;
    json_t *settings; /* From the columns. */
    Tile spawn;       /* After an import. */
} MapImport;

extern const Flag map_import_flags[]; /* Their group's target is a MapImport. */

/* Once the flags are parsed. Borrows the arguments, and returns an exit status. */
int map_import_prepare(MapImport *map, const Command *command, const Arguments *arguments);
/* Prints the summary. A failure leaves the stored world as it was. */
MUST_CHECK bool map_import_run(MapImport *map, const Config *config, Error *error);
void map_import_free(MapImport *map);
#endif
