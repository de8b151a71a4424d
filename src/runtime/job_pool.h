/* Threads for work that would stall the loop. Each opens its own database connection when it needs one. */
#ifndef WAYSTONE_RUNTIME_JOB_POOL_H
#define WAYSTONE_RUNTIME_JOB_POOL_H
#include "base/list.h"
#include "net/loop.h"
#include "store/database.h"

typedef struct JobPool JobPool;

/* It lies inside its owner. */
typedef struct Job {
    bool (*work)(struct Job *job, Database *database, Error *error); /* On a pool thread. */
    void (*finish)(struct Job *job);                                 /* Then on the loop, always and once. */
    bool succeeded;
    Error error;
    Link in_queue;
} Job;

/* With a NULL url, work gets no database. */
JobPool *job_pool_new(Loop *loop, int thread_count, const char *url, double timeout_seconds);
void job_pool_submit(JobPool *pool, Job *job); /* From any thread. It fails if the pool is full or stopped. */
void job_pool_stop(JobPool *pool);             /* Fails what is queued, and waits for what runs. */
void job_pool_free(JobPool *pool);             /* After job_pool_stop. */
#endif
