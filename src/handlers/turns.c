#include "handlers/turns.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/table.h"
#include "handlers/batch.h"

#include <math.h>
#include <sodium.h>

static const double SLOW_SECONDS = 0.1, FORGET_SECONDS = 30, SERVED_SECONDS = 1, LOG_SECONDS = 1;

/* A world that has had calls lately. */
typedef struct {
    Turns *turns;
    char *world;
    enum { LANE_IDLE, LANE_IN_LINE, LANE_RUNNING, LANE_PAUSED } state;
    Link in_line;
    Timer timer; /* Ends a pause, or forgets an idle lane. */
    Job job;
    Batch batch;               /* A pool thread has it while the lane runs. */
    bool was_woken, was_swept; /* Since its last turn began. */
    bool is_slow;
    int setbacks; /* Turns in a row that got no further. */
    double served_at, logged_at;
    int unlogged_failures;
} Lane;

struct Turns {
    Runtime *runtime;
    void (*timer_was_set)(void *context);
    void *context;
    JobPool *pool; /* NULL until a game has a handler. */
    Table lanes;
    Link line;
    int running, running_slow;
    bool stopped;
};

static bool work(Job *job, Database *database, Error *error) {
    Lane *lane = CONTAINER_OF(job, Lane, job);
    return batch_run(&lane->batch, lane->turns->runtime, database, error);
}

static void start_turn(Lane *lane) {
    Turns *turns = lane->turns;
    const Settings *settings = turns->runtime->settings;
    if (!turns->pool)
        turns->pool = job_pool_new(turns->runtime->loop, settings->handler_connections,
                                   settings->handler_database_url ? settings->handler_database_url
                                                                  : settings->database_url,
                                   batch_deadline_seconds(settings));
    link_remove(&lane->in_line);
    lane->state = LANE_RUNNING;
    lane->batch.is_served_here = clock_seconds() < lane->served_at + SERVED_SECONDS;
    lane->batch.seconds = 0;
    if (lane->was_swept)
        lane->batch.from_event_id = 0;
    lane->was_woken = lane->was_swept = false;
    turns->running++;
    turns->running_slow += lane->is_slow;
    job_pool_submit(turns->pool, &lane->job);
}

static void start_turns(Turns *turns) {
    int connections = turns->runtime->settings->handler_connections;
    LIST_EACH (Lane, lane, &turns->line, in_line) {
        if (turns->stopped || turns->running == connections)
            break;
        if (!lane->is_slow || turns->running_slow < (connections + 1) / 2)
            start_turn(lane);
    }
}

static void join_line(Lane *lane) {
    loop_cancel_timer(lane->turns->runtime->loop, &lane->timer);
    lane->state = LANE_IN_LINE;
    list_append(&lane->turns->line, &lane->in_line);
}

static void lane_free(Lane *lane) {
    loop_cancel_timer(lane->turns->runtime->loop, &lane->timer);
    batch_free(&lane->batch);
    free(lane->world);
    free(lane);
}

static void end_wait(Timer *timer) {
    Lane *lane = CONTAINER_OF(timer, Lane, timer);
    if (lane->state == LANE_PAUSED) {
        join_line(lane);
        start_turns(lane->turns);
    } else {
        table_remove(&lane->turns->lanes, TEXT_KEY(lane->world));
        lane_free(lane);
    }
}

/* A handler that fails for every event would otherwise fill the log. */
static void log_failures(Lane *lane, int count, const char *last) {
    lane->unlogged_failures += count;
    if (clock_seconds() < lane->logged_at + LOG_SECONDS)
        return;
    if (lane->unlogged_failures > 1)
        log_warning("world \"%s\": %s; %d more are in waystone.handler_failures", lane->world, last,
                    lane->unlogged_failures - 1);
    else
        log_warning("world \"%s\": %s", lane->world, last);
    lane->logged_at = clock_seconds();
    lane->unlogged_failures = 0;
}

static void take_report(Lane *lane, const HandlerReport *report) {
    Turns *turns = lane->turns;
    HandlerStats *stats = &turns->runtime->handler_stats;
    stats->calls += (uint64_t)report->calls;
    stats->refusals += (uint64_t)report->refusals;
    stats->failures += (uint64_t)report->failures;
    stats->retries += report->retry_no > 0;
    if (report->last_failure)
        log_failures(lane, report->failures, report->last_failure);
    if (report->timer_was_set)
        turns->timer_was_set(turns->context);
}

/* From 2 ms up to half a second, and uneven, so that two worlds that met on a lock do not meet again. */
static double pause_seconds(int setbacks) {
    return ldexp(1 + randombytes_uniform(1000) / 1000.0, setbacks < 8 ? setbacks : 8) / 1000;
}

static void end_turn(Job *job) {
    enum { SETBACKS_TO_LOG = 20 };
    Lane *lane = CONTAINER_OF(job, Lane, job);
    Turns *turns = lane->turns;
    const Batch *batch = &lane->batch;
    turns->running--;
    turns->running_slow -= lane->is_slow;
    turns->runtime->handler_stats.seconds += batch->seconds;
    if (batch->seconds > 0)
        lane->is_slow = batch->seconds > SLOW_SECONDS;
    if (job->succeeded)
        take_report(lane, &batch->report);
    bool got_further =
        job->succeeded && !batch->report.retry_no && (batch->report.calls || batch->is_drained);
    lane->setbacks = got_further ? 0 : lane->setbacks + 1;
    /* An outage is reported by the lease. */
    if (!job->succeeded && lane->setbacks % SETBACKS_TO_LOG == 0 && !turns->runtime->database_fault)
        log_warning("could not run the handlers of world \"%s\": %s", lane->world, job->error.message);

    if (got_further && (!batch->is_drained || lane->was_woken)) {
        join_line(lane);
    } else {
        lane->state = got_further ? LANE_IDLE : LANE_PAUSED;
        loop_set_timer(turns->runtime->loop, &lane->timer,
                       clock_seconds() + (got_further ? FORGET_SECONDS : pause_seconds(lane->setbacks)));
    }
    start_turns(turns);
}

void turns_wake(Turns *turns, const char *world, bool is_served_here) {
    Lane *lane = table_get(&turns->lanes, TEXT_KEY(world));
    if (!lane) {
        lane = NEW(Lane);
        *lane = (Lane){.turns = turns,
                       .world = text_copy(world),
                       .timer = {.fire = end_wait},
                       .job = {.work = work, .finish = end_turn},
                       .served_at = -INFINITY,
                       .logged_at = -INFINITY};
        lane->batch.world = lane->world;
        table_put(&turns->lanes, TEXT_KEY(lane->world), lane);
    }
    lane->was_woken = true;
    if (is_served_here)
        lane->served_at = clock_seconds();
    else
        lane->was_swept = true;
    if (lane->state == LANE_IDLE) {
        join_line(lane);
        start_turns(turns);
    }
}

Turns *turns_new(Runtime *runtime, void (*timer_was_set)(void *context), void *context) {
    Turns *turns = NEW(Turns);
    *turns = (Turns){.runtime = runtime, .timer_was_set = timer_was_set, .context = context};
    return turns;
}

void turns_stop(Turns *turns) {
    turns->stopped = true;
    if (turns->pool)
        job_pool_stop(turns->pool);
}

void turns_free(Turns *turns) {
    Lane *lane;
    for (size_t position = 0; (lane = table_next(&turns->lanes, &position));)
        lane_free(lane);
    table_free(&turns->lanes);
    if (turns->pool)
        job_pool_free(turns->pool);
    free(turns);
}
