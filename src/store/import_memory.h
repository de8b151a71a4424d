/* What an import takes over from earlier ones, and leaves for later ones: its flags, and terrains. */
#ifndef WAYSTONE_STORE_IMPORT_MEMORY_H
#define WAYSTONE_STORE_IMPORT_MEMORY_H
#include "store/statement.h"
#include "world/catalog.h"

#include <jansson.h>

/* Each returns a new JSON object, or NULL on failure. */
json_t *import_flags_load(Database *database, const char *world, Error *error);
json_t *import_terrains_load(Database *database, Error *error); /* By name, whether each is solid. */

/* Each fills a zeroed statement, for the import's transaction. */
void import_flags_store(Statement *statement, const char *world, const char *flags);
/* Defines those of the catalog's terrains that are missing. One with no open tile is solid. */
void import_terrains_define(Statement *statement, const Catalog *catalog);
#endif
