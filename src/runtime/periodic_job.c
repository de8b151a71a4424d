#include "runtime/periodic_job.h"

#include "base/clock.h"

void periodic_job_submit(PeriodicJob *periodic, PoolKind pool) {
    periodic->running = true;
    periodic->hurried = false;
    job_pool_submit(periodic->runtime->pools[pool], &periodic->job);
}

void periodic_job_rest(PeriodicJob *periodic, double seconds) {
    periodic->running = false;
    if (!periodic->runtime->stopping)
        loop_set_timer(periodic->runtime->loop, &periodic->timer,
                       periodic->hurried ? 0 : clock_seconds() + seconds);
}

void periodic_job_hurry(PeriodicJob *periodic) {
    periodic->hurried = true;
    if (!periodic->running)
        periodic_job_rest(periodic, 0);
}

void periodic_job_cancel(PeriodicJob *periodic) {
    loop_cancel_timer(periodic->runtime->loop, &periodic->timer);
}
