#include "base/schedule.h"

static void place_at(Schedule *schedule, ScheduleEntry entry, size_t place) {
    schedule->items[place - 1] = entry;
    entry.appointment->place = place;
}

static void settle(Schedule *schedule, ScheduleEntry entry, size_t place) {
    const ScheduleEntry *heap = schedule->items;
    for (; place > 1 && heap[place / 2 - 1].due > entry.due; place /= 2)
        place_at(schedule, heap[place / 2 - 1], place);
    for (size_t child; (child = 2 * place) <= schedule->count; place = child) {
        child += child < schedule->count && heap[child].due < heap[child - 1].due;
        if (heap[child - 1].due >= entry.due)
            break;
        place_at(schedule, heap[child - 1], place);
    }
    place_at(schedule, entry, place);
}

void schedule_put(Schedule *schedule, Appointment *appointment, double due) {
    ScheduleEntry entry = {due, appointment};
    if (!appointment->place) {
        *ARRAY_ADD(schedule) = entry;
        appointment->place = schedule->count;
    }
    appointment->due = due;
    settle(schedule, entry, appointment->place);
}

void schedule_remove(Schedule *schedule, Appointment *appointment) {
    if (!appointment->place)
        return;
    ScheduleEntry last = schedule->items[--schedule->count];
    if (last.appointment != appointment)
        settle(schedule, last, appointment->place);
    appointment->place = 0;
}
