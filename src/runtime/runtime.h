/* What the client side and the owner side of one server share. */
#ifndef WAYSTONE_RUNTIME_RUNTIME_H
#define WAYSTONE_RUNTIME_RUNTIME_H
#include "runtime/catalog_cache.h"
#include "runtime/job_pool.h"
#include "runtime/settings.h"
#include "runtime/world_waker.h"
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
    POOL_CATALOG,
    POOL_COUNT
} PoolKind;

typedef struct {
    uint64_t calls, refusals, failures, retries, timers_fired;
    double seconds, lag_seconds;
} HandlerStats;

typedef struct {
    /* These are set before any other thread starts. */
    Loop *loop;
    const Settings *settings;
    int64_t server_id;
    char *listen_url;
    JobPool *pools[POOL_COUNT];
    WorldWaker *waker;
    CatalogCache *catalogs;

    /* So are these, or they stay NULL. Any thread may call them, with `handlers`. */
    void (*on_events)(void *handlers, const char *world); /* This server has committed events of it. */
    void (*on_logic_notice)(void *handlers);              /* Timers or definitions may have changed. */
    void *handlers;

    /* These belong to the loop's thread. */
    bool stopping;        /* No input is taken any more. */
    Directory *directory; /* NULL until the first has been read. */
    char *database_fault; /* Why the database is away, or NULL. */
    HandlerStats handler_stats;
    Link world_waiters;             /* Requests that wait for a world to open. */
    struct LoginProbe *login_probe; /* The one that /readyz waits for, if any, */
    double logins_worked_at;        /* and when the last one passed. */
    TickStats closed_worlds_stats;  /* Of the created worlds that were open here. */
    double closed_worlds_publish_seconds;
} Runtime;

Runtime *runtime_new(Loop *loop, const Settings *settings);
void runtime_stop_pools(Runtime *runtime); /* Fails the jobs that are queued, and waits for those that run. */
void runtime_free(Runtime *runtime);       /* After runtime_stop_pools. */
const char *runtime_url(const Runtime *runtime); /* The advertised one. */

/* These two are for any thread. */
void runtime_announce_events(const Runtime *runtime, const char *world);
/* The world has commands, or is asked for. It may run here, run elsewhere, or be asleep. */
void runtime_wake_world(const Runtime *runtime, const char *world);
#endif
