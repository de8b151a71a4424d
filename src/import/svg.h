/* A picture of a catalog, for a designer to find mistakes in. */
#ifndef WAYSTONE_IMPORT_SVG_H
#define WAYSTONE_IMPORT_SVG_H
#include "world/catalog.h"

#include <stdio.h>

void svg_write(const Catalog *catalog, FILE *out);
#endif
