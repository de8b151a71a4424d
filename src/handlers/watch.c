#include "handlers/watch.h"

#include "base/clock.h"
#include "base/log.h"
#include "runtime/periodic_job.h"
#include "store/handler_calls.h"

#include <math.h>

static const double SWEEP_SECONDS = 1;
static const double LEAST_GAP_SECONDS = 0.01; /* Timers that come due within it share a transaction. */
static const double RETRY_SECONDS = 0.25, FORGET_SECONDS = 10, LAG_TO_LOG_SECONDS = 5, LOG_SECONDS = 30;

struct HandlerWatch {
    Runtime *runtime;
    Turns *turns;
    JobPool *pool;
    Job job;
    Timer timer;
    bool is_running, was_hurried, stopped;
    double began_at, logged_at;
    atomic_bool has_handlers;
    PeriodicJob forgetting;
    bool is_forgetting;

    /* The pool's thread has these while the job runs. */
    Database *database;
    double swept_at, next_timer_at;
    bool has_swept;
    HandlerSweep sweep;
    int fired;
};

static bool work(Job *job, Database *none, Error *error) {
    (void)none;
    HandlerWatch *watch = CONTAINER_OF(job, HandlerWatch, job);
    const Settings *settings = watch->runtime->settings;
    double next_seconds;
    if (!database_reopen(&watch->database, settings->database_url, settings->database_timeout_seconds,
                         error) ||
        !timers_fire(watch->database, &watch->fired, &next_seconds, error))
        return false;
    watch->next_timer_at = clock_seconds() + next_seconds;
    if (clock_seconds() < watch->swept_at + SWEEP_SECONDS)
        return true;
    watch->swept_at = clock_seconds();
    watch->has_swept = handler_calls_sweep(watch->database, watch->runtime->server_id, &watch->sweep, error);
    if (watch->has_swept && !watch->sweep.has_handlers && !watch->sweep.worlds.count && isinf(next_seconds) &&
        !watch->fired) {
        database_close(watch->database);
        watch->database = NULL;
    }
    return watch->has_swept;
}

static void begin(Timer *timer) {
    HandlerWatch *watch = CONTAINER_OF(timer, HandlerWatch, timer);
    if (watch->was_hurried && !watch->has_handlers)
        watch->swept_at = -INFINITY;
    watch->is_running = true;
    watch->was_hurried = watch->has_swept = false;
    watch->fired = 0;
    watch->began_at = clock_seconds();
    job_pool_submit(watch->pool, &watch->job);
}

static void look_at(HandlerWatch *watch, double time) {
    if (!watch->stopped)
        loop_set_timer(watch->runtime->loop, &watch->timer, fmax(time, watch->began_at + LEAST_GAP_SECONDS));
}

static bool may_log(HandlerWatch *watch) {
    /* An outage is reported by the lease. */
    if (watch->runtime->database_fault || watch->stopped || clock_seconds() < watch->logged_at + LOG_SECONDS)
        return false;
    watch->logged_at = clock_seconds();
    return true;
}

static void take_sweep(HandlerWatch *watch) {
    HandlerSweep *sweep = &watch->sweep;
    /* Events that were committed during the sweep woke nobody, so a second one follows. */
    if (sweep->has_handlers && !watch->has_handlers) {
        watch->swept_at = -INFINITY;
        watch->was_hurried = true;
    }
    watch->has_handlers = sweep->has_handlers;
    if (sweep->has_handlers && !watch->is_forgetting) {
        watch->is_forgetting = true;
        periodic_job_rest(&watch->forgetting, 0);
    }
    ARRAY_EACH (world, &sweep->worlds)
        turns_wake(watch->turns, *world, false);
    watch->runtime->handler_stats.lag_seconds = sweep->lag_seconds;
    if (sweep->lag_seconds > LAG_TO_LOG_SECONDS && may_log(watch))
        log_warning("the handlers of world \"%s\" are %.0f s behind its events",
                    sweep->worlds.items[sweep->furthest_behind], sweep->lag_seconds);
    handler_sweep_free(sweep);
}

static void finish(Job *job) {
    HandlerWatch *watch = CONTAINER_OF(job, HandlerWatch, job);
    watch->is_running = false;
    watch->runtime->handler_stats.timers_fired += (uint64_t)watch->fired;
    if (watch->has_swept)
        take_sweep(watch);
    if (!job->succeeded) {
        if (may_log(watch))
            log_warning("could not look for timers and handlers' work: %s", job->error.message);
        look_at(watch, clock_seconds() + RETRY_SECONDS);
    } else if (watch->was_hurried) {
        look_at(watch, 0);
    } else if (watch->database) {
        look_at(watch, fmin(watch->next_timer_at, watch->swept_at + SWEEP_SECONDS));
    }
}

void watch_look_now(HandlerWatch *watch) {
    watch->was_hurried = true;
    if (!watch->is_running)
        look_at(watch, 0);
}

bool watch_has_seen_handlers(const HandlerWatch *watch) {
    return watch->has_handlers;
}

static void begin_forgetting(Timer *timer) {
    periodic_job_submit(CONTAINER_OF(timer, PeriodicJob, timer), POOL_UPKEEP);
}

static bool forget(Job *job, Database *database, Error *error) {
    const Runtime *runtime = CONTAINER_OF(job, PeriodicJob, job)->runtime;
    return handler_history_forget(database, runtime->settings->event_retention_seconds, error);
}

static void finish_forgetting(Job *job) {
    HandlerWatch *watch = CONTAINER_OF(job, HandlerWatch, forgetting.job);
    if (!job->succeeded && !database_error_is_a_lock(&job->error) && may_log(watch))
        log_warning("could not remove old results and failures: %s", job->error.message);
    periodic_job_rest(&watch->forgetting,
                      fmin(FORGET_SECONDS, watch->runtime->settings->event_retention_seconds));
}

HandlerWatch *watch_start(Runtime *runtime, Turns *turns) {
    HandlerWatch *watch = NEW(HandlerWatch);
    *watch = (HandlerWatch){.runtime = runtime,
                            .turns = turns,
                            .pool = job_pool_new(runtime->loop, 1, NULL, 0),
                            .job = {.work = work, .finish = finish},
                            .timer = {.fire = begin},
                            .logged_at = -INFINITY,
                            .forgetting = {.runtime = runtime,
                                           .job = {.work = forget, .finish = finish_forgetting},
                                           .timer = {.fire = begin_forgetting}}};
    watch_look_now(watch);
    return watch;
}

void watch_stop(HandlerWatch *watch) {
    watch->stopped = true;
    loop_cancel_timer(watch->runtime->loop, &watch->timer);
    job_pool_stop(watch->pool);
}

void watch_free(HandlerWatch *watch) {
    periodic_job_cancel(&watch->forgetting);
    database_close(watch->database);
    job_pool_free(watch->pool);
    free(watch);
}
