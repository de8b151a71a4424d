/* What other threads share with a world's tick thread: inputs and nudges for it, and its health. All under
 * one lock. */
#ifndef WAYSTONE_API_INBOX_H
#define WAYSTONE_API_INBOX_H
#include "base/error.h"
#include "sim/input.h"

typedef struct Inbox Inbox;

typedef enum {
    NUDGE_COMMANDS = 1,
    NUDGE_WORLDS = 2,    /* There may be a new one for portals to lead to. */
    NUDGE_VERIFY = 4,    /* Commit even if nothing changed, to learn whether the world is still ours. */
    NUDGE_SAVE_NPCS = 8, /* A deferred save failed. */
    NUDGE_STOP = 16,
} Nudge;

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
    double phase_seconds[PHASE_COUNT], longest_tick_seconds;
    uint64_t overruns, failed_commits, steps, events, commands;
    size_t movers, present;
} TickStats;

Inbox *inbox_new(const char *world);
Inbox *inbox_retain(Inbox *inbox);
void inbox_release(Inbox *inbox);
const char *inbox_world(const Inbox *inbox);

void inbox_push(Inbox *inbox, Input *input); /* Takes its memory, and zeroes it. */
void inbox_nudge(Inbox *inbox, Nudge nudge);
void inbox_set_catalog_version(Inbox *inbox, int64_t version);
bool inbox_is_paused(Inbox *inbox, Error *reason);
TickStats inbox_stats(Inbox *inbox);

/* The rest is for the tick thread. */
void inbox_take(Inbox *inbox, InputList *inputs); /* Appends. */
bool inbox_take_nudge(Inbox *inbox, Nudge nudge); /* NUDGE_STOP stays set. */
int64_t inbox_catalog_version(Inbox *inbox);
/* Until the deadline, NUDGE_STOP or, if wanted, an input that needs a search. */
void inbox_wait(Inbox *inbox, double until, bool for_inputs);
/* The world counts as paused for that reason from that moment on; a NULL reason ends it. */
void inbox_pause_from(Inbox *inbox, double moment, const char *reason);
void inbox_set_stats(Inbox *inbox, const TickStats *stats);
#endif
