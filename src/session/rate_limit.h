/* A token bucket. A zeroed one is full. */
#ifndef WAYSTONE_SESSION_RATE_LIMIT_H
#define WAYSTONE_SESSION_RATE_LIMIT_H

typedef struct {
    double level, filled_at;
} RateLimit;

/* Takes one and returns 0, or says in how many seconds there will be one. */
double rate_limit_take(RateLimit *limit, double per_second, double most);
double rate_limit_take_many(RateLimit *limit, double count, double per_second, double most);
#endif
