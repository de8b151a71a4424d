#include "runtime/catalog_cache.h"

#include "base/clock.h"

#include <pthread.h>

/* A template whose copies come and go is kept in between, unless it is large. */
static const double KEEP_SECONDS = 10;
enum { MOST_KEPT_BYTES = 64 << 20 };

struct CatalogCache {
    JobPool *pool;
    pthread_mutex_t lock;
    Table by_key;
    Link unused; /* The longest first. */
    size_t unused_bytes;
};

struct SharedCatalog {
    CatalogCache *cache;
    CatalogKey key;
    size_t holders; /* The job is one. */
    bool is_finished;
    ARRAY(Inbox *) waiting;
    Link in_unused;
    double unused_since;

    Job job;
    CatalogRows *rows;
    Navigator *navigator;
    int32_t *map_nos;
    size_t bytes;
};

CatalogCache *catalog_cache_new(JobPool *pool) {
    CatalogCache *cache = NEW(CatalogCache);
    cache->pool = pool;
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

static void shared_catalog_free(SharedCatalog *shared) {
    navigator_release(shared->navigator);
    free(shared->map_nos);
    free(shared);
}

static void drop_unused(CatalogCache *cache, double unused_before) {
    Link dropped = {0};
    pthread_mutex_lock(&cache->lock);
    LIST_EACH (SharedCatalog, shared, &cache->unused, in_unused) {
        if (shared->unused_since > unused_before && cache->unused_bytes <= MOST_KEPT_BYTES)
            break;
        cache->unused_bytes -= shared->bytes;
        table_remove(&cache->by_key, VALUE_KEY(shared->key));
        list_append(&dropped, &shared->in_unused);
    }
    pthread_mutex_unlock(&cache->lock);
    LIST_EACH (SharedCatalog, shared, &dropped, in_unused)
        shared_catalog_free(shared);
}

void catalog_cache_sweep(CatalogCache *cache) {
    drop_unused(cache, clock_seconds() - KEEP_SECONDS);
}

void catalog_cache_free(CatalogCache *cache) {
    drop_unused(cache, clock_seconds());
    table_free(&cache->by_key);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

void shared_catalog_release(SharedCatalog *shared) {
    if (!shared)
        return;
    CatalogCache *cache = shared->cache;
    pthread_mutex_lock(&cache->lock);
    bool is_last = --shared->holders == 0, is_kept = is_last && shared->navigator;
    if (is_kept) {
        shared->unused_since = clock_seconds();
        cache->unused_bytes += shared->bytes;
        list_append(&cache->unused, &shared->in_unused);
    }
    pthread_mutex_unlock(&cache->lock);
    if (is_kept)
        catalog_cache_sweep(cache);
    else if (is_last)
        shared_catalog_free(shared);
}

static bool prepare(Job *job, Database *database, Error *error) {
    (void)database;
    SharedCatalog *shared = CONTAINER_OF(job, SharedCatalog, job);
    Catalog *catalog = catalog_rows_build(shared->rows, error);
    if (!catalog)
        return false;
    shared->map_nos = catalog_rows_map_nos(shared->rows);
    shared->navigator = navigator_new(catalog);
    shared->bytes =
        navigator_bytes(shared->navigator) + (size_t)catalog->bounds.width * (size_t)catalog->bounds.height;
    return true;
}

/* One that failed leaves the table, so that the next try starts afresh. */
static void finish(Job *job) {
    SharedCatalog *shared = CONTAINER_OF(job, SharedCatalog, job);
    CatalogCache *cache = shared->cache;
    catalog_rows_free(shared->rows);
    pthread_mutex_lock(&cache->lock);
    shared->is_finished = true;
    if (!shared->navigator)
        table_remove(&cache->by_key, VALUE_KEY(shared->key));
    pthread_mutex_unlock(&cache->lock);
    ARRAY_EACH (inbox, &shared->waiting) {
        inbox_request(*inbox, TICKER_TAKE_CATALOG);
        inbox_release(*inbox);
    }
    ARRAY_FREE(&shared->waiting);
    shared_catalog_release(shared);
}

SharedCatalog *catalog_cache_hold(CatalogCache *cache, const CatalogKey *key, Inbox *inbox,
                                  Database *database) {
    pthread_mutex_lock(&cache->lock);
    SharedCatalog *shared = table_get(&cache->by_key, VALUE_KEY(*key));
    bool is_first = !shared;
    if (is_first) {
        shared = NEW(SharedCatalog);
        *shared = (SharedCatalog){
            .cache = cache, .key = *key, .holders = 1, .job = {.work = prepare, .finish = finish}};
        table_put(&cache->by_key, VALUE_KEY(shared->key), shared);
    } else if (!shared->holders) {
        link_remove(&shared->in_unused);
        cache->unused_bytes -= shared->bytes;
    }
    shared->holders++;
    bool is_finished = shared->is_finished;
    if (!is_finished)
        *ARRAY_ADD(&shared->waiting) = inbox_retain(inbox);
    pthread_mutex_unlock(&cache->lock);

    if (is_finished)
        inbox_request(inbox, TICKER_TAKE_CATALOG);
    if (is_first) {
        shared->rows = catalog_rows_read(database, key, &shared->job.error);
        if (shared->rows)
            job_pool_submit(cache->pool, &shared->job);
        else
            finish(&shared->job);
    }
    return shared; /* NOLINT(clang-analyzer-unix.Malloc): finish released the job's hold, not the caller's. */
}

bool shared_catalog_has_key(const SharedCatalog *shared, const CatalogKey *key) {
    return shared->key.catalog_id == key->catalog_id && tile_equal(shared->key.spawn, key->spawn);
}

Navigator *shared_catalog_navigator(const SharedCatalog *shared, Error *error) {
    if (!shared->navigator)
        *error = shared->job.error;
    return shared->navigator;
}

const int32_t *shared_catalog_map_nos(const SharedCatalog *shared) {
    return shared->map_nos;
}
