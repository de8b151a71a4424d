#include "runtime/runtime.h"

#include <sodium.h>

static const struct {
    int threads;
    bool has_database;
} POOLS[POOL_COUNT] = {
    [POOL_SESSION] = {2, true}, [POOL_LOGIN] = {2, true},    [POOL_DOCUMENT] = {2, true},
    [POOL_ADMIN] = {3, true},   [POOL_STREAMS] = {1, true},  [POOL_SAVE] = {1, true},
    [POOL_UPKEEP] = {1, true},  [POOL_CATALOG] = {2, false},
};

Runtime *runtime_new(Loop *loop, const Settings *settings) {
    uint64_t random;
    randombytes_buf(&random, sizeof random);
    Runtime *runtime = NEW(Runtime);
    *runtime = (Runtime){.loop = loop, .settings = settings, .server_id = (int64_t)(random >> 2 | 1)};
    runtime->waker = world_waker_new();
    for (PoolKind kind = 0; kind < POOL_COUNT; kind++)
        runtime->pools[kind] =
            job_pool_new(loop, POOLS[kind].threads, POOLS[kind].has_database ? settings->database_url : NULL,
                         settings->database_timeout_seconds);
    runtime->catalogs = catalog_cache_new(runtime->pools[POOL_CATALOG]);
    return runtime;
}

void runtime_stop_pools(Runtime *runtime) {
    for (PoolKind kind = 0; kind < POOL_COUNT; kind++)
        job_pool_stop(runtime->pools[kind]);
}

void runtime_free(Runtime *runtime) {
    for (PoolKind kind = 0; kind < POOL_COUNT; kind++)
        job_pool_free(runtime->pools[kind]);
    world_waker_free(runtime->waker);
    catalog_cache_free(runtime->catalogs);
    directory_release(runtime->directory);
    free(runtime->database_fault);
    free(runtime->listen_url);
    free(runtime);
}

const char *runtime_url(const Runtime *runtime) {
    return runtime->settings->advertise_url ? runtime->settings->advertise_url : runtime->listen_url;
}

void runtime_announce_events(const Runtime *runtime, const char *world) {
    if (runtime->on_events)
        runtime->on_events(runtime->handlers, world);
}

void runtime_wake_world(const Runtime *runtime, const char *world) {
    world_waker_wake(runtime->waker, world);
}
