/* The last steps of every import, on a catalog that has its tiles, maps, objects and regions. */
#ifndef WAYSTONE_IMPORT_REVIEW_H
#define WAYSTONE_IMPORT_REVIEW_H
#include "import/importer.h"

void review_choose_spawn(Importer *importer);

/* Looks for a designer's mistakes, and writes the import's summary. */
void review_summarise(Importer *importer);
#endif
