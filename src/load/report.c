#include "load/report.h"

#include "base/json.h"

#include <math.h>
#include <stdio.h>

static const double LEAST_MS = 0.01, GROWTH = 1.01;

static const CountKind SAMPLE_COUNTS[TIMED_KINDS] = {COUNT_LATENCIES, COUNT_RESULTS};

void tally_add_latency(Tally *tally, TimedKind kind, double seconds) {
    double bucket = log(fmax(seconds * 1000 / LEAST_MS, 1)) / log(GROWTH);
    tally->latencies[kind][(size_t)fmin(ceil(bucket), LATENCY_BUCKETS - 1)]++;
    tally->counts[SAMPLE_COUNTS[kind]]++;
}

void tally_add(Tally *total, const Tally *part) {
    total->seconds += part->seconds;
    total->cpu_seconds += part->cpu_seconds;
    for (size_t i = 0; i < COUNT_KINDS; i++)
        total->counts[i] += part->counts[i];
    for (size_t kind = 0; kind < TIMED_KINDS; kind++)
        for (size_t i = 0; i < LATENCY_BUCKETS; i++)
            total->latencies[kind][i] += part->latencies[kind][i];
}

/* The upper edge of the bucket that holds the percentile. */
static double latency_ms(const Tally *tally, TimedKind kind, unsigned percent) {
    size_t bucket = 0;
    for (uint64_t below = tally->latencies[kind][0];
         below * 100 < tally->counts[SAMPLE_COUNTS[kind]] * percent;)
        below += tally->latencies[kind][++bucket];
    return LEAST_MS * pow(GROWTH, (double)bucket);
}

static double rate(const Tally *tally, CountKind kind) {
    return (double)tally->counts[kind] / tally->seconds;
}

static void print_percentiles(const Tally *tally, TimedKind kind, const char *name) {
    if (tally->counts[SAMPLE_COUNTS[kind]])
        printf(",\"%s\":{\"p50\":%.2f,\"p95\":%.2f,\"p99\":%.2f}", name, latency_ms(tally, kind, 50),
               latency_ms(tally, kind, 95), latency_ms(tally, kind, 99));
    else
        printf(",\"%s\":null", name);
}

static void print_json(const Report *report) {
    static const char *const names[COUNT_KINDS] = {
        "bytes",         "batches",  "inputs",  "errors", "disconnects", "actions", "results",
        "action_errors", "messages", "records", "steps",  "snapshots",   "gaps",    "latency_samples"};
    const Tally *tally = report->tally;
    Buffer last_error = {0};
    buffer_add_quoted(&last_error, *report->last_error ? report->last_error : NULL);
    printf("{\"period\":\"%s\",\"seconds\":%.4f,\"cpu_seconds\":%.4f,\"clients\":%d,\"served\":%d,"
           "\"watchers\":%d,\"all_served_at\":%.3f,\"bytes_a_second\":%.0f",
           report->period, tally->seconds, tally->cpu_seconds, report->clients, report->served,
           report->watchers, report->all_served_at, rate(tally, COUNT_BYTES));
    for (size_t i = 0; i < COUNT_KINDS; i++)
        printf(",\"%s\":%llu", names[i], (unsigned long long)tally->counts[i]);
    print_percentiles(tally, TIMED_MOVE, "latency_ms");
    print_percentiles(tally, TIMED_RESULT, "result_ms");
    printf(",\"last_error\":%s}\n", buffer_text(&last_error));
    buffer_free(&last_error);
}

static void print_line(const Report *report) {
    const Tally *tally = report->tally;
    printf("%6d %9.3f %10.0f %9.0f", report->served, rate(tally, COUNT_BYTES) / 1e6,
           rate(tally, COUNT_BATCHES), rate(tally, COUNT_INPUTS));
    if (tally->counts[COUNT_LATENCIES])
        printf(" %7.1f %7.1f %7.1f", latency_ms(tally, TIMED_MOVE, 50), latency_ms(tally, TIMED_MOVE, 95),
               latency_ms(tally, TIMED_MOVE, 99));
    else
        printf(" %7s %7s %7s", "-", "-", "-");
    printf(" %5llu %6llu %5llu\n", (unsigned long long)tally->counts[COUNT_GAPS],
           (unsigned long long)tally->counts[COUNT_ERRORS],
           (unsigned long long)tally->counts[COUNT_DISCONNECTS]);
}

static void print_total(const Report *report) {
    const Tally *tally = report->tally;
    printf("over all %.1f s:\n", tally->seconds);
    print_line(report);
    if (report->watchers)
        printf("a watcher saw %.1f messages, %.1f records and %.1f steps a second\n",
               rate(tally, COUNT_MESSAGES) / report->watchers, rate(tally, COUNT_RECORDS) / report->watchers,
               rate(tally, COUNT_STEPS) / report->watchers);
    if (tally->counts[COUNT_RESULTS])
        printf("%.0f actions a second had a result, half within %.1f ms and 95%% within %.1f ms; %llu were "
               "errors\n",
               rate(tally, COUNT_RESULTS), latency_ms(tally, TIMED_RESULT, 50),
               latency_ms(tally, TIMED_RESULT, 95), (unsigned long long)tally->counts[COUNT_ACTION_ERRORS]);
    printf("this program used %.0f%% of a core\n", 100 * tally->cpu_seconds / tally->seconds);
    if (*report->last_error)
        printf("the last error: %s\n", report->last_error);
}

void report_print(const Report *report, bool as_json) {
    if (as_json)
        print_json(report);
    else if (strcmp(report->period, "start") == 0)
        printf("%d clients are walking after %.1f s\n"
               "served      MB/s  batches/s  inputs/s  p50 ms  p95 ms  p99 ms  gaps errors  lost\n",
               report->clients, report->tally->seconds);
    else if (strcmp(report->period, "window") == 0)
        print_line(report);
    else
        print_total(report);
    fflush(stdout);
}
