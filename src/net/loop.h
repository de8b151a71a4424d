/* The network thread's event loop. Only loop_post may be called from another thread. */
#ifndef WAYSTONE_NET_LOOP_H
#define WAYSTONE_NET_LOOP_H
#include "base/error.h"
#include "base/schedule.h"

#include <stdint.h>
#include <sys/epoll.h>

typedef struct Loop Loop;

/* These two lie inside their owners. */
typedef struct Watch {
    void (*ready)(struct Watch *watch, uint32_t events);
    bool added;
} Watch;

typedef struct Timer {
    void (*fire)(struct Timer *timer);
    Appointment when;
} Timer;

Loop *loop_new(Error *error);
void loop_free(Loop *loop); /* Accepts NULL. */

/* Waits at most that long, then runs what is ready. */
void loop_turn(Loop *loop, double longest_wait_seconds);

bool loop_watch(Loop *loop, Watch *watch, int fd, uint32_t events); /* Adds or changes. */
void loop_unwatch(Loop *loop, Watch *watch, int fd);                /* Then the watch may be freed at once. */

void loop_set_timer(Loop *loop, Timer *timer, double at); /* In clock_seconds. Fires once. */
void loop_cancel_timer(Loop *loop, Timer *timer);

void loop_post(Loop *loop, void (*call)(void *context), void *context); /* Calls run in the order posted. */
#endif
