/* An LDtk project to the importer's catalog, with its maps, objects and art. */
#ifndef WAYSTONE_IMPORT_LDTK_H
#define WAYSTONE_IMPORT_LDTK_H
#include "import/document.h"

bool ldtk_is(const char *path, const json_t *root);
MUST_CHECK bool ldtk_read(Importer *importer, const char *path, const Document *document);
#endif
