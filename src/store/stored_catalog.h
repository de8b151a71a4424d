/* A world's catalog and rules, from the database. */
#ifndef WAYSTONE_STORE_STORED_CATALOG_H
#define WAYSTONE_STORE_STORED_CATALOG_H
#include "sim/rules.h"
#include "store/database.h"

/* Worlds with equal keys can share a prepared catalog. It has no padding, so its bytes can be compared. */
typedef struct {
    int64_t catalog_id;
    Rect bounds;
    Tile spawn;
} CatalogKey;

typedef struct {
    bool exists;
    Rules rules;
    CatalogKey key;
} StoredWorld;

MUST_CHECK bool stored_world_read(Database *database, const char *world, StoredWorld *stored, Error *error);

/* As they were read. Making a catalog of them takes long, and needs no connection. */
typedef struct CatalogRows CatalogRows;

CatalogRows *catalog_rows_read(Database *database, const CatalogKey *key, Error *error);
void catalog_rows_free(CatalogRows *rows);              /* Accepts NULL. */
int32_t *catalog_rows_map_nos(const CatalogRows *rows); /* By map index. For the caller to free. */
Catalog *catalog_rows_build(const CatalogRows *rows, Error *error);
#endif
