#include "session/rate_limit.h"

#include "base/clock.h"

#include <math.h>

double rate_limit_take(RateLimit *limit, double per_second, double most) {
    double now = clock_seconds();
    limit->level = limit->filled_at ? fmin(most, limit->level + (now - limit->filled_at) * per_second) : most;
    limit->filled_at = now;
    if (limit->level < 1)
        return (1 - limit->level) / per_second + 1e-4;
    limit->level--;
    return 0;
}
