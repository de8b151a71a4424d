#ifndef WAYSTONE_BASE_CLOCK_H
#define WAYSTONE_BASE_CLOCK_H

double clock_seconds(void);      /* Monotonic: for deadlines and durations. */
double clock_unix_seconds(void); /* The wall clock: for what clients are told. */
#endif
