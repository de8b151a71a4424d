#include "runtime/statistics.h"

#include <math.h>

const double HISTOGRAM_BOUNDS[HISTOGRAM_BUCKETS] = {0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                                    0.066, 0.1,    0.2,   0.4,  0.6,   2};

void histogram_add(Histogram *histogram, double seconds) {
    histogram->count++;
    histogram->sum += seconds;
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        histogram->buckets[i] += seconds <= HISTOGRAM_BOUNDS[i];
}

void tick_stats_add_tick(TickStats *stats, double now, double took_seconds, double period_seconds) {
    enum { WINDOW_SECONDS = 10 };
    histogram_add(&stats->ticks, took_seconds);
    stats->overruns += took_seconds > period_seconds;
    if (now > stats->window_began_at + WINDOW_SECONDS) {
        stats->longest_tick_seconds = stats->longest_in_window;
        stats->longest_in_window = 0;
        stats->window_began_at = now;
    }
    stats->longest_in_window = fmax(stats->longest_in_window, took_seconds);
    stats->longest_tick_seconds = fmax(stats->longest_tick_seconds, took_seconds);
}

static void histogram_merge(Histogram *total, const Histogram *histogram) {
    total->count += histogram->count;
    total->sum += histogram->sum;
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        total->buckets[i] += histogram->buckets[i];
}

void tick_stats_add_counts(TickStats *total, const TickStats *stats) {
    histogram_merge(&total->ticks, &stats->ticks);
    histogram_merge(&total->commits, &stats->commits);
    for (size_t phase = 0; phase < PHASE_COUNT; phase++)
        total->phase_seconds[phase] += stats->phase_seconds[phase];
    total->overruns += stats->overruns;
    total->failed_commits += stats->failed_commits;
    total->steps += stats->steps;
    total->events += stats->events;
    total->commands += stats->commands;
}
