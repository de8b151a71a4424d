/* A Tiled map or world to the importer's catalog, with its maps, objects and art. */
#ifndef WAYSTONE_IMPORT_TILED_H
#define WAYSTONE_IMPORT_TILED_H
#include "import/importer.h"

MUST_CHECK bool tiled_read(Importer *importer, const char *path);
#endif
