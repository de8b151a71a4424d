#include "owner/housekeeping.h"

#include "base/clock.h"
#include "base/log.h"
#include "runtime/periodic_job.h"
#include "store/upkeep.h"

#include <math.h>

struct Housekeeping {
    PeriodicJob periodic;
    double forgotten_at;
};

static double interval_seconds(const Settings *settings) {
    return fmax(0.05,
                fmin(2, fmin(settings->step_retention_seconds, settings->event_retention_seconds) / 12));
}

static void begin(Timer *timer) {
    periodic_job_submit(CONTAINER_OF(timer, PeriodicJob, timer), POOL_UPKEEP);
}

static bool forget_if_due(Housekeeping *self, Database *database, Error *error) {
    const Settings *settings = self->periodic.runtime->settings;
    if (clock_seconds() < self->forgotten_at + fmin(60, settings->token_seconds / 2))
        return true;
    self->forgotten_at = clock_seconds();
    return upkeep_forget_aged(database, settings->token_seconds, settings->step_retention_seconds, error);
}

/* Deletions come last: they run the game's cascades and triggers, which may time out every time. */
static bool work(Job *job, Database *database, Error *error) {
    Housekeeping *self = CONTAINER_OF(job, Housekeeping, periodic.job);
    const Settings *settings = self->periodic.runtime->settings;
    return upkeep_rotate_history(database, settings->step_retention_seconds,
                                 settings->event_retention_seconds, error) &&
           forget_if_due(self, database, error) && upkeep_reroute_stray_commands(database, error) &&
           upkeep_finish_deletions(database, error);
}

static void finish(Job *job) {
    PeriodicJob *periodic = CONTAINER_OF(job, PeriodicJob, job);
    const Runtime *runtime = periodic->runtime;
    /* An outage is reported by the lease, and a lock is simply met again later. */
    if (!job->succeeded && !database_error_is_a_lock(&job->error) && !runtime->database_fault &&
        !runtime->stopping)
        log_warning("could not finish housekeeping: %s", job->error.message);
    periodic_job_rest(periodic, interval_seconds(runtime->settings));
}

Housekeeping *housekeeping_start(Runtime *runtime) {
    Housekeeping *self = NEW(Housekeeping);
    self->periodic =
        (PeriodicJob){.runtime = runtime, .job = {.work = work, .finish = finish}, .timer = {.fire = begin}};
    self->forgotten_at = clock_seconds();
    periodic_job_rest(&self->periodic, interval_seconds(runtime->settings));
    return self;
}

static void hurry(void *periodic) {
    periodic_job_hurry(periodic);
}

void housekeeping_hurry(Housekeeping *housekeeping) {
    loop_post(housekeeping->periodic.runtime->loop, hurry, &housekeeping->periodic);
}

void housekeeping_free(Housekeeping *housekeeping) {
    periodic_job_cancel(&housekeeping->periodic);
    free(housekeeping);
}
