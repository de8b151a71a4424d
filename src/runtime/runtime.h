/* What the client side and the owner side of one server share. */
#ifndef WAYSTONE_RUNTIME_RUNTIME_H
#define WAYSTONE_RUNTIME_RUNTIME_H
#include "runtime/job_pool.h"
#include "runtime/settings.h"
#include "store/directory.h"

/* Apart, so that a queue in one never holds up another. */
typedef enum {
    POOL_SESSION,
    POOL_LOGIN,
    POOL_DOCUMENT,
    POOL_ADMIN,
    POOL_STREAMS,
    POOL_SAVE,
    POOL_UPKEEP,
    POOL_SEARCH,
    POOL_CATALOG,
    POOL_COUNT
} PoolKind;

typedef struct {
    /* These are set before any other thread starts. */
    Loop *loop;
    const Settings *settings;
    int64_t server_id;
    char *listen_url;
    JobPool *pools[POOL_COUNT];

    /* These belong to the loop's thread. */
    bool stopping;        /* No input is taken any more. */
    Directory *directory; /* NULL until the first has been read. */
    char *database_fault; /* Why the database is away, or NULL. */
} Runtime;

Runtime *runtime_new(Loop *loop, const Settings *settings);
void runtime_stop_pools(Runtime *runtime); /* Fails the jobs that are queued, and waits for those that run. */
void runtime_free(Runtime *runtime);       /* After runtime_stop_pools. */
const char *runtime_url(const Runtime *runtime); /* The advertised one. */
#endif
