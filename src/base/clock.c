#include "base/clock.h"

#include <time.h>

static double read_seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_seconds(void) {
    return read_seconds(CLOCK_MONOTONIC);
}

double clock_unix_seconds(void) {
    return read_seconds(CLOCK_REALTIME);
}
