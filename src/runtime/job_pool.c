#include "runtime/job_pool.h"

#include "base/clock.h"

#include <pthread.h>

enum { MOST_QUEUED = 20000 };

struct JobPool {
    Loop *loop;
    const char *url;
    double timeout_seconds;
    pthread_t *threads;
    int thread_count;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    Link queue;
    size_t queued;
    bool stopped;
};

static void finish_job(void *job) {
    ((Job *)job)->finish(job);
}

static void fail_job(JobPool *pool, Job *job, const char *cause) {
    job->succeeded = FAIL(&job->error, "%s", cause);
    loop_post(pool->loop, finish_job, job);
}

static Job *next_job(JobPool *pool) {
    pthread_mutex_lock(&pool->lock);
    while (!pool->queued && !pool->stopped)
        pthread_cond_wait(&pool->wake, &pool->lock);
    Job *job = LIST_FIRST_OF(&pool->queue, Job, in_queue);
    if (job) {
        link_remove(&job->in_queue);
        pool->queued--;
    }
    pthread_mutex_unlock(&pool->lock);
    return job;
}

static void *run_jobs(void *context) {
    JobPool *pool = context;
    Database *database = NULL;
    Error failure;
    double retry_at = 0; /* While the database is away, a queue fails quickly. */
    for (Job *job; (job = next_job(pool));) {
        if (pool->url && clock_seconds() >= retry_at &&
            !database_reopen(&database, pool->url, pool->timeout_seconds, &failure))
            retry_at = clock_seconds() + 0.1;
        if (pool->url && !database) {
            fail_job(pool, job, failure.message);
            continue;
        }
        job->succeeded = job->work(job, database, &job->error);
        loop_post(pool->loop, finish_job, job);
    }
    database_close(database);
    return NULL;
}

JobPool *job_pool_new(Loop *loop, int thread_count, const char *url, double timeout_seconds) {
    JobPool *pool = NEW(JobPool);
    *pool = (JobPool){.loop = loop, .url = url, .timeout_seconds = timeout_seconds};
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->wake, NULL);
    pool->threads = memory_zeroed((size_t)thread_count, sizeof *pool->threads);
    while (pool->thread_count < thread_count &&
           pthread_create(&pool->threads[pool->thread_count], NULL, run_jobs, pool) == 0)
        pool->thread_count++;
    return pool;
}

void job_pool_submit(JobPool *pool, Job *job) {
    pthread_mutex_lock(&pool->lock);
    if (pool->stopped || !pool->thread_count || pool->queued >= MOST_QUEUED) {
        fail_job(pool, job, pool->stopped ? "the server is stopping" : "the server is too busy");
    } else {
        list_append(&pool->queue, &job->in_queue);
        pool->queued++;
        pthread_cond_signal(&pool->wake);
    }
    pthread_mutex_unlock(&pool->lock);
}

void job_pool_stop(JobPool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->stopped = true;
    pool->queued = 0;
    LIST_EACH (Job, job, &pool->queue, in_queue) {
        link_remove(&job->in_queue);
        fail_job(pool, job, "the server is stopping");
    }
    pthread_cond_broadcast(&pool->wake);
    pthread_mutex_unlock(&pool->lock);
    while (pool->thread_count)
        pthread_join(pool->threads[--pool->thread_count], NULL);
}

void job_pool_free(JobPool *pool) {
    pthread_mutex_destroy(&pool->lock);
    pthread_cond_destroy(&pool->wake);
    free(pool->threads);
    free(pool);
}
