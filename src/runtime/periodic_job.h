/* A job that runs again some time after each run has ended. For the loop's thread. */
#ifndef WAYSTONE_RUNTIME_PERIODIC_JOB_H
#define WAYSTONE_RUNTIME_PERIODIC_JOB_H
#include "runtime/runtime.h"

/* It lies inside its owner, whose timer.fire calls periodic_job_submit or periodic_job_rest. */
typedef struct {
    Runtime *runtime;
    Job job;
    Timer timer;
    bool running, hurried;
} PeriodicJob;

void periodic_job_submit(PeriodicJob *periodic, PoolKind pool);
void periodic_job_rest(PeriodicJob *periodic, double seconds); /* Until the next run, unless it is hurried. */
void periodic_job_hurry(PeriodicJob *periodic);                /* Runs it now, or as soon as this run ends. */
void periodic_job_cancel(PeriodicJob *periodic);
#endif
