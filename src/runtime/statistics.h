/* What a world's ticker counts, for /metrics. */
#ifndef WAYSTONE_RUNTIME_STATISTICS_H
#define WAYSTONE_RUNTIME_STATISTICS_H
#include <stddef.h>
#include <stdint.h>

typedef enum { PHASE_INPUT, PHASE_SEARCH, PHASE_SIMULATE, PHASE_COMMIT, PHASE_COUNT } Phase;

enum { HISTOGRAM_BUCKETS = 12 };
extern const double HISTOGRAM_BOUNDS[HISTOGRAM_BUCKETS];

typedef struct {
    uint64_t buckets[HISTOGRAM_BUCKETS], count;
    double sum;
} Histogram;

void histogram_add(Histogram *histogram, double seconds);

typedef struct {
    Histogram ticks, commits;
    double phase_seconds[PHASE_COUNT];
    double longest_tick_seconds; /* Of this window and the last. */
    double longest_in_window, window_began_at;
    uint64_t overruns, failed_commits, steps, events, commands;
    size_t movers, present;
} TickStats;

void tick_stats_add_tick(TickStats *stats, double now, double took_seconds, double period_seconds);
void tick_stats_add_counts(TickStats *total, const TickStats *stats); /* Only what never falls. */
#endif
