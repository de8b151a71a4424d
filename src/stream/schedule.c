#include "stream/schedule.h"

static Appointment *at(const Schedule *schedule, size_t place) {
    return schedule->items[place - 1];
}

static void place_at(Schedule *schedule, Appointment *appointment, size_t place) {
    schedule->items[place - 1] = appointment;
    appointment->place = place;
}

static void settle(Schedule *schedule, Appointment *appointment, size_t place) {
    for (; place > 1 && appointment->due < at(schedule, place / 2)->due; place /= 2)
        place_at(schedule, at(schedule, place / 2), place);
    for (size_t child = place * 2; child <= schedule->count; place = child, child *= 2) {
        if (child < schedule->count && at(schedule, child + 1)->due < at(schedule, child)->due)
            child++;
        if (at(schedule, child)->due >= appointment->due)
            break;
        place_at(schedule, at(schedule, child), place);
    }
    place_at(schedule, appointment, place);
}

void schedule_put(Schedule *schedule, Appointment *appointment, double due) {
    if (!appointment->place) {
        *ARRAY_ADD(schedule) = appointment;
        appointment->place = schedule->count;
    }
    appointment->due = due;
    settle(schedule, appointment, appointment->place);
}

void schedule_remove(Schedule *schedule, Appointment *appointment) {
    if (!appointment->place)
        return;
    Appointment *last = schedule->items[--schedule->count];
    if (last != appointment)
        settle(schedule, last, appointment->place);
    appointment->place = 0;
}
