/* Imports a map again, on a thread of its own, whenever one of the files that it was read from is saved. */
#ifndef WAYSTONE_CLI_MAP_WATCH_H
#define WAYSTONE_CLI_MAP_WATCH_H
#include "cli/map_import.h"

typedef struct MapWatch MapWatch;

/* Takes over the map, whose reading.files_read must hold the files of its last import. The thread inherits
 * the caller's blocked signals. */
MapWatch *map_watch_start(MapImport *map, const Config *config);
void map_watch_stop(MapWatch *watch); /* Waits for an import that is under way. Accepts NULL. */
#endif
