/* Turns the patterns of --private-property into the names that the catalog's objects use. */
#ifndef WAYSTONE_IMPORT_PRIVATE_PROPERTIES_H
#define WAYSTONE_IMPORT_PRIVATE_PROPERTIES_H
#include "import/importer.h"

void private_properties_find(Importer *importer);
#endif
