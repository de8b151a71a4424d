/* A world's catalog and rules, from the database. */
#ifndef WAYSTONE_STORE_STORED_CATALOG_H
#define WAYSTONE_STORE_STORED_CATALOG_H
#include "sim/rules.h"
#include "store/database.h"

/* As they were read. Making a catalog of them takes long, and needs no connection. */
typedef struct CatalogRows CatalogRows;

CatalogRows *catalog_rows_read(Database *database, const char *world, Error *error);
void catalog_rows_free(CatalogRows *rows); /* Accepts NULL. */
Rules catalog_rows_rules(const CatalogRows *rows);
int32_t *catalog_rows_map_nos(const CatalogRows *rows); /* By map index. For the caller to free. */
Catalog *catalog_rows_build(const CatalogRows *rows, Error *error);
#endif
