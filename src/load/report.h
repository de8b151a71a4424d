/* What a run counts, and how it is printed. */
#ifndef WAYSTONE_LOAD_REPORT_H
#define WAYSTONE_LOAD_REPORT_H
#include <stdbool.h>
#include <stdint.h>

enum { LATENCY_BUCKETS = 1600 };

typedef enum {
    COUNT_BYTES,
    COUNT_BATCHES,
    COUNT_INPUTS,
    COUNT_ERRORS,
    COUNT_DISCONNECTS,
    COUNT_ACTIONS,
    COUNT_RESULTS,
    COUNT_ACTION_ERRORS, /* Those of the results that are a refusal or a failure. */
    /* The rest are the watchers' alone. */
    COUNT_MESSAGES,
    COUNT_RECORDS,
    COUNT_STEPS,
    COUNT_SNAPSHOTS,
    COUNT_GAPS,
    COUNT_LATENCIES,
    COUNT_KINDS
} CountKind;

typedef enum { TIMED_MOVE, TIMED_RESULT, TIMED_KINDS } TimedKind;

typedef struct {
    double seconds, cpu_seconds;
    uint64_t counts[COUNT_KINDS];
    uint64_t latencies[TIMED_KINDS][LATENCY_BUCKETS]; /* Each bucket is 1% wider than the one before. */
} Tally;

void tally_add_latency(Tally *tally, TimedKind kind, double seconds);
void tally_add(Tally *total, const Tally *part);

typedef struct {
    const char *period; /* "start", "window" or "total". */
    int clients, served, watchers;
    double all_served_at; /* Unix time at which the last client that was missing got a batch. */
    const char *last_error;
    const Tally *tally;
} Report;

void report_print(const Report *report, bool as_json);
#endif
