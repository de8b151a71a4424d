#include "owner/workers.h"

#include "base/clock.h"

#include <math.h>
#include <pthread.h>
#include <unistd.h>

/* The longest that a group waits for tasks that are being advanced to join it. */
static const double GATHER_SECONDS = 0.002;
/* Those that met a lock share this. It ends before deadlock_timeout can pick a game's transaction as the
 * victim. */
static const double LOCK_PATIENCE_SECONDS = 0.5;

typedef struct {
    Link tasks;
    size_t count, rows;
    double since;
} Group;

struct Workers {
    TaskCalls calls;
    ARRAY(pthread_t) threads;
    int most_searching;

    pthread_mutex_t lock;
    pthread_cond_t wake;
    double alarm_at; /* The earliest time at which a worker that sleeps will wake by itself. */
    bool stopping;

    Schedule schedule;
    Group groups[GROUPED_NEEDS];
    Link searchers, locked_out;
    size_t locked_out_count;
    int advancing, searching, retrying; /* Workers. */
};

static double first_due(const Workers *self) {
    const Appointment *first = schedule_first(&self->schedule);
    return first ? first->due : INFINITY;
}

static double group_due(const Group *group) {
    if (!group->count)
        return INFINITY;
    return group->count >= GROUP_MAX_TASKS || group->rows >= GROUP_MAX_ROWS ? group->since
                                                                            : group->since + GATHER_SECONDS;
}

static bool may_search(const Workers *self) {
    return !list_is_empty(&self->searchers) && self->searching < self->most_searching;
}

static bool may_retry(const Workers *self) {
    return self->locked_out_count && !self->retrying;
}

static double next_work_at(const Workers *self) {
    double at = may_search(self) || may_retry(self) ? 0 : first_due(self);
    for (size_t need = 0; need < GROUPED_NEEDS; need++)
        at = fmin(at, group_due(&self->groups[need]));
    return at;
}

/* One sleeping worker keeps the time for all. */
static void mind_the_time(Workers *self) {
    if (next_work_at(self) < self->alarm_at)
        pthread_cond_signal(&self->wake);
}

static void sleep_until_work(Workers *self) {
    double at = next_work_at(self);
    if (at >= self->alarm_at) {
        pthread_cond_wait(&self->wake, &self->lock);
        return;
    }
    self->alarm_at = at;
    pthread_cond_timedwait(&self->wake, &self->lock,
                           &(struct timespec){(time_t)at, (long)(fmod(at, 1) * 1e9)});
    if (self->alarm_at == at)
        self->alarm_at = INFINITY;
}

static void file_task(Workers *self, Task *task, double now) {
    if (task->need < NEED_WAIT) {
        Group *group = &self->groups[task->need];
        group->since = group->count++ ? group->since : now;
        group->rows += task->rows;
        list_append(&group->tasks, &task->in_queue);
        return;
    }
    task->is_resting = true;
    schedule_put(&self->schedule, &task->when, task->woken ? fmin(task->at, now) : task->at);
    if (task->need == NEED_SEARCH)
        list_append(&self->searchers, &task->in_queue);
}

static void take_task(Workers *self, Task *task) {
    task->is_resting = task->woken = false;
    schedule_remove(&self->schedule, &task->when);
    link_remove(&task->in_queue);
}

/* Runs without the lock. `workers` counts those that are doing the same sort of work. */
static void run(Workers *self, TaskNeed need, Task **tasks, size_t count, int *workers) {
    ++*workers;
    mind_the_time(self);
    pthread_mutex_unlock(&self->lock);
    if (need < NEED_WAIT)
        self->calls.together[need](tasks, count);
    else
        self->calls.advance(tasks[0]);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        tasks[i]->lock_patience_seconds = 0;
        if (tasks[i]->need == NEED_NOTHING)
            self->calls.ended(tasks[i]);
        else
            tasks[kept++] = tasks[i];
    }
    double now = clock_seconds();
    pthread_mutex_lock(&self->lock);
    --*workers;
    for (size_t i = 0; i < kept; i++)
        file_task(self, tasks[i], now);
}

static bool run_a_group(Workers *self, double now) {
    bool nobody_can_join = !self->advancing && first_due(self) > now;
    for (TaskNeed need = 0; need < NEED_WAIT; need++) {
        Group *group = &self->groups[need];
        if (!group->count || (group_due(group) > now && !nobody_can_join))
            continue;
        Task *tasks[GROUP_MAX_TASKS];
        size_t count = 0;
        for (size_t rows = 0; group->count && count < GROUP_MAX_TASKS && rows < GROUP_MAX_ROWS;
             group->count--) {
            Task *task = tasks[count++] = CONTAINER_OF(group->tasks.next, Task, in_queue);
            link_remove(&task->in_queue);
            rows += task->rows;
            group->rows -= task->rows;
        }
        run(self, need, tasks, count, &(int){0});
        return true;
    }
    return false;
}

static bool run_a_due_task(Workers *self, double now) {
    if (first_due(self) > now)
        return false;
    Task *task = CONTAINER_OF(schedule_first(&self->schedule), Task, when);
    take_task(self, task);
    if (task->need == NEED_LOCK) {
        list_append(&self->locked_out, &task->in_queue);
        self->locked_out_count++;
    } else {
        run(self, NEED_WAIT, &task, 1, &self->advancing);
    }
    return true;
}

static bool run_a_retry(Workers *self) {
    if (!may_retry(self))
        return false;
    Task *task = LIST_FIRST_OF(&self->locked_out, Task, in_queue);
    take_task(self, task);
    task->lock_patience_seconds =
        self->threads.count > 1 ? LOCK_PATIENCE_SECONDS / (double)self->locked_out_count : 0;
    self->locked_out_count--;
    run(self, NEED_LOCK, &task, 1, &self->retrying);
    return true;
}

static bool run_a_search(Workers *self) {
    if (!may_search(self))
        return false;
    Task *task = LIST_FIRST_OF(&self->searchers, Task, in_queue);
    take_task(self, task);
    run(self, NEED_SEARCH, &task, 1, &self->searching);
    return true;
}

static void *work(void *context) {
    Workers *self = context;
    pthread_mutex_lock(&self->lock);
    while (!self->stopping) {
        double now = clock_seconds();
        if (!run_a_group(self, now) && !run_a_due_task(self, now) && !run_a_retry(self) &&
            !run_a_search(self))
            sleep_until_work(self);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

Workers *workers_start(int count, const TaskCalls *calls) {
    Workers *self = NEW(Workers);
    /* A core is left for the network, and a worker for ticks. */
    int most_searching = (int)fmax(1, fmin(count, (double)sysconf(_SC_NPROCESSORS_ONLN)) - 1);
    *self = (Workers){.calls = *calls, .most_searching = most_searching, .alarm_at = INFINITY};
    pthread_mutex_init(&self->lock, NULL);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&self->wake, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_lock(&self->lock);
    for (pthread_t thread; count-- && pthread_create(&thread, NULL, work, self) == 0;)
        *ARRAY_ADD(&self->threads) = thread;
    pthread_mutex_unlock(&self->lock);
    if (self->threads.count)
        return self;
    workers_free(self);
    return NULL;
}

void workers_free(Workers *workers) {
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    pthread_cond_broadcast(&workers->wake);
    pthread_mutex_unlock(&workers->lock);
    ARRAY_EACH (thread, &workers->threads)
        pthread_join(*thread, NULL);
    ARRAY_FREE(&workers->threads);
    ARRAY_FREE(&workers->schedule);
    pthread_mutex_destroy(&workers->lock);
    pthread_cond_destroy(&workers->wake);
    free(workers);
}

void workers_add(Workers *workers, Task *task) {
    pthread_mutex_lock(&workers->lock);
    file_task(workers, task, clock_seconds());
    mind_the_time(workers);
    pthread_mutex_unlock(&workers->lock);
}

void workers_wake(Workers *workers, Task *task) {
    double now = clock_seconds();
    pthread_mutex_lock(&workers->lock);
    task->woken = true;
    if (task->is_resting && task->when.due > now) {
        schedule_put(&workers->schedule, &task->when, now);
        mind_the_time(workers);
    }
    pthread_mutex_unlock(&workers->lock);
}
