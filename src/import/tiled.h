/* A Tiled map or world to the importer's catalog, with its maps, objects and art. */
#ifndef WAYSTONE_IMPORT_TILED_H
#define WAYSTONE_IMPORT_TILED_H
#include "import/document.h"

/* The document is the file at path. It is freed early, to make room; freeing it again does no harm. */
MUST_CHECK bool tiled_read(Importer *importer, const char *path, Document *document);
#endif
