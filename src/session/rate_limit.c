#include "session/rate_limit.h"

#include "base/clock.h"

#include <math.h>

double rate_limit_take(RateLimit *limit, double per_second, double most) {
    return rate_limit_take_many(limit, 1, per_second, most);
}

double rate_limit_take_many(RateLimit *limit, double count, double per_second, double most) {
    double now = clock_seconds();
    limit->level = limit->filled_at ? fmin(most, limit->level + (now - limit->filled_at) * per_second) : most;
    limit->filled_at = now;
    if (limit->level < count)
        return (count - limit->level) / per_second + 1e-4;
    limit->level -= count;
    return 0;
}
