/* When one state may be sent. Its beats lie an interval apart, counted from the last one that it took, so
 * it keeps what a step overran by and need not take the beats at which there is nothing to do. */
#ifndef WAYSTONE_STREAM_SEND_CLOCK_H
#define WAYSTONE_STREAM_SEND_CLOCK_H
#include <math.h>
#include <stdbool.h>

#define SEND_CLOCK_TOLERANCE 1e-6 /* Six steps of 1/60 s fall just short of 0.1 s. */
#define SEND_CLOCK_AT_ONCE (-INFINITY)

typedef struct {
    double beat, sent_at;
} SendClock;

static inline bool send_clock_is_due(double due, double now) {
    return due <= now + SEND_CLOCK_TOLERANCE;
}

/* The first beat that a step at `after` did not reach. */
static inline double send_clock_next_beat(const SendClock *clock, double interval, double after) {
    double passed = floor((after + SEND_CLOCK_TOLERANCE - clock->beat) / interval);
    double next = clock->beat + (fmax(passed, 0) + 1) * interval;
    return send_clock_is_due(next, after) ? next + interval : next;
}

static inline double send_clock_keepalive_beat(const SendClock *clock, double interval, double keepalive,
                                               double after) {
    double just_before = clock->sent_at + keepalive - 2 * SEND_CLOCK_TOLERANCE;
    return send_clock_next_beat(clock, interval, fmax(after, just_before));
}

/* Takes the beat that was `due`, in a step at `now` that came `step_seconds` after the one before. */
static inline void send_clock_take_beat(SendClock *clock, double interval, double due, double now,
                                        double step_seconds) {
    bool stalled = step_seconds > interval + SEND_CLOCK_TOLERANCE;
    clock->beat = stalled || isinf(due) ? now : due;
}

static inline bool send_clock_needs_keepalive(const SendClock *clock, double keepalive) {
    return send_clock_is_due(clock->sent_at + keepalive, clock->beat);
}
#endif
