/* A few threads that advance many worlds by turns. A task that waits holds none of them. */
#ifndef WAYSTONE_OWNER_WORKERS_H
#define WAYSTONE_OWNER_WORKERS_H
#include "base/list.h"
#include "base/schedule.h"

typedef struct Workers Workers;

/* What a task needs next. The first three are done for many tasks at once, since a commit costs as much as a
 * hundred rows. */
typedef enum {
    NEED_CLAIM,
    NEED_COMMIT,
    NEED_RELEASE,
    NEED_WAIT,   /* Until its time, or until it is woken. */
    NEED_SEARCH, /* The same, and meanwhile whatever turns can be spared. */
    NEED_LOCK, /* At its time, a turn among those that met a lock. Only one of them has a worker at a time. */
    NEED_NOTHING /* It has ended. */
} TaskNeed;

enum { GROUPED_NEEDS = NEED_RELEASE + 1 };

/* It lies inside its owner, whose calls set the first three. */
typedef struct {
    TaskNeed need;
    double at;   /* In clock_seconds, or INFINITY. */
    size_t rows; /* That its commit writes. */

    /* How long this turn may wait for a lock. 0 unless it is a turn for NEED_LOCK. */
    double lock_patience_seconds;

    /* The rest is the workers'. */
    Appointment when;
    Link in_queue;
    bool is_resting, woken;
} Task;

/* One thread at a time is in a call for a task. `advance` may be called early. */
typedef struct {
    void (*advance)(Task *task);
    void (*together[GROUPED_NEEDS])(Task **tasks, size_t count);
    void (*ended)(Task *task); /* The last call, after which the task may be freed. */
} TaskCalls;

enum { GROUP_MAX_TASKS = 256, GROUP_MAX_ROWS = 2000 };

Workers *workers_start(int count, const TaskCalls *calls); /* NULL if no thread could start. */
void workers_free(Workers *workers);                       /* Every task must have ended. Accepts NULL. */

/* From any thread. */
void workers_add(Workers *workers, Task *task);
void workers_wake(Workers *workers, Task *task);
#endif
