/* Things in order of when they are due, as a binary heap. A zeroed Schedule or Appointment is empty. */
#ifndef WAYSTONE_BASE_SCHEDULE_H
#define WAYSTONE_BASE_SCHEDULE_H
#include "base/array.h"

typedef struct {
    double due;
    size_t place; /* From 1; 0 while it is not in the schedule. */
} Appointment;

/* The time is kept here too, so that ordering thousands reads one array. */
typedef struct {
    double due;
    Appointment *appointment;
} ScheduleEntry;

typedef ARRAY(ScheduleEntry) Schedule;

void schedule_put(Schedule *schedule, Appointment *appointment, double due); /* Adds or moves it. */
void schedule_remove(Schedule *schedule, Appointment *appointment); /* Accepts one that is not in it. */

static inline Appointment *schedule_first(const Schedule *schedule) {
    return schedule->count ? schedule->items[0].appointment : NULL;
}
#endif
