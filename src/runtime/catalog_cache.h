/* Catalogs that are prepared for walking, each once, however many worlds share it. Any thread may call. */
#ifndef WAYSTONE_RUNTIME_CATALOG_CACHE_H
#define WAYSTONE_RUNTIME_CATALOG_CACHE_H
#include "runtime/inbox.h"
#include "runtime/job_pool.h"
#include "store/stored_catalog.h"
#include "world/navigator.h"

typedef struct CatalogCache CatalogCache;
typedef struct SharedCatalog SharedCatalog;

CatalogCache *catalog_cache_new(JobPool *pool); /* They are prepared there. */
void catalog_cache_free(CatalogCache *cache);   /* Once none is held, and the pool's jobs have finished. */
void catalog_cache_sweep(CatalogCache *cache);  /* Frees those that no world has used for a while. */

/* The first to ask reads the catalog's rows, and is the only one to use the database. The inbox gets
 * TICKER_TAKE_CATALOG once the outcome is known, which may be at once. */
SharedCatalog *catalog_cache_hold(CatalogCache *cache, const CatalogKey *key, Inbox *inbox,
                                  Database *database);
void shared_catalog_release(SharedCatalog *shared); /* Accepts NULL. */
bool shared_catalog_has_key(const SharedCatalog *shared, const CatalogKey *key);

/* After TICKER_TAKE_CATALOG. Both are borrowed. The first is NULL if it could not be read or prepared. */
Navigator *shared_catalog_navigator(const SharedCatalog *shared, Error *error);
const int32_t *shared_catalog_map_nos(const SharedCatalog *shared);
#endif
