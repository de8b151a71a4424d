/* Maps that are a character a tile. Each reader makes the catalog, with its maps and spawn objects. */
#ifndef WAYSTONE_IMPORT_GRID_FILE_H
#define WAYSTONE_IMPORT_GRID_FILE_H
#include "import/importer.h"

MUST_CHECK bool grid_file_read_text(Importer *importer, const char *path);
MUST_CHECK bool grid_file_read_moving_ai(Importer *importer, const char *path);
#endif
