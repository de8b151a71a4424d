#include "owner/housekeeping.h"

#include "base/clock.h"
#include "base/log.h"
#include "runtime/periodic_job.h"
#include "store/upkeep.h"

#include <math.h>

struct Housekeeping {
    PeriodicJob periodic, removals;
    double forgotten_at, removals_rest_seconds;
};

static const double LONGEST_REMOVALS_REST_SECONDS = 1;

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
    return upkeep_settle_events(database, error) &&
           upkeep_rotate_history(database, settings->step_retention_seconds,
                                 settings->event_retention_seconds, error) &&
           forget_if_due(self, database, error) && upkeep_reroute_stray_commands(database, error) &&
           upkeep_drop_unused_catalogs(database, error) && upkeep_finish_deletions(database, error);
}

/* An outage is reported by the lease, and a lock is simply met again later. */
static void report(const Job *job, const Runtime *runtime, const char *what) {
    if (!job->succeeded && !database_error_is_a_lock(&job->error) && !runtime->database_fault &&
        !runtime->stopping)
        log_warning("could not %s: %s", what, job->error.message);
}

static void finish(Job *job) {
    PeriodicJob *periodic = CONTAINER_OF(job, PeriodicJob, job);
    report(job, periodic->runtime, "finish housekeeping");
    periodic_job_rest(periodic, interval_seconds(periodic->runtime->settings));
}

static void announce_removal(void *runtime, const char *world) {
    runtime_announce_events(runtime, world);
}

static bool remove_worlds(Job *job, Database *database, Error *error) {
    Housekeeping *self = CONTAINER_OF(job, Housekeeping, removals.job);
    return upkeep_remove_worlds(database, announce_removal, self->removals.runtime,
                                &self->removals_rest_seconds, error);
}

static void finish_removals(Job *job) {
    Housekeeping *self = CONTAINER_OF(job, Housekeeping, removals.job);
    report(job, self->removals.runtime, "remove worlds");
    periodic_job_rest(&self->removals, self->removals_rest_seconds);
    self->removals_rest_seconds = LONGEST_REMOVALS_REST_SECONDS;
}

Housekeeping *housekeeping_start(Runtime *runtime) {
    Housekeeping *self = NEW(Housekeeping);
    self->periodic =
        (PeriodicJob){.runtime = runtime, .job = {.work = work, .finish = finish}, .timer = {.fire = begin}};
    self->removals = (PeriodicJob){.runtime = runtime,
                                   .job = {.work = remove_worlds, .finish = finish_removals},
                                   .timer = {.fire = begin}};
    self->removals_rest_seconds = LONGEST_REMOVALS_REST_SECONDS;
    periodic_job_rest(&self->removals, LONGEST_REMOVALS_REST_SECONDS);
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

void housekeeping_hurry_removals(Housekeeping *housekeeping) {
    loop_post(housekeeping->removals.runtime->loop, hurry, &housekeeping->removals);
}

void housekeeping_free(Housekeeping *housekeeping) {
    periodic_job_cancel(&housekeeping->removals);
    periodic_job_cancel(&housekeeping->periodic);
    free(housekeeping);
}
