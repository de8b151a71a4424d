#include "api/inbox.h"

#include "base/clock.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

const double HISTOGRAM_BOUNDS[HISTOGRAM_BUCKETS] = {0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                                    0.066, 0.1,    0.2,   0.4,  0.6,   2};

void histogram_add(Histogram *histogram, double seconds) {
    histogram->count++;
    histogram->sum += seconds;
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        histogram->buckets[i] += seconds <= HISTOGRAM_BOUNDS[i];
}

struct Inbox {
    atomic_uint references;
    char *world;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    InputList inputs;
    bool needs_search;
    unsigned nudges;
    int64_t catalog_version;
    double paused_from;
    Error pause_reason;
    TickStats stats;
};

Inbox *inbox_new(const char *world) {
    Inbox *inbox = NEW(Inbox);
    atomic_init(&inbox->references, 1);
    inbox->world = text_copy(world);
    inbox->paused_from = INFINITY;
    pthread_mutex_init(&inbox->lock, NULL);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&inbox->wake, &attributes);
    pthread_condattr_destroy(&attributes);
    return inbox;
}

Inbox *inbox_retain(Inbox *inbox) {
    atomic_fetch_add(&inbox->references, 1);
    return inbox;
}

void inbox_release(Inbox *inbox) {
    if (atomic_fetch_sub(&inbox->references, 1) != 1)
        return;
    input_list_clear(&inbox->inputs);
    ARRAY_FREE(&inbox->inputs);
    pthread_mutex_destroy(&inbox->lock);
    pthread_cond_destroy(&inbox->wake);
    free(inbox->world);
    free(inbox);
}

const char *inbox_world(const Inbox *inbox) {
    return inbox->world;
}

void inbox_push(Inbox *inbox, Input *input) {
    pthread_mutex_lock(&inbox->lock);
    *ARRAY_ADD(&inbox->inputs) = *input;
    /* Anything else can wait for the tick, which saves waking the thread. */
    if (!inbox->needs_search && (input->kind == INPUT_INTENT || input->target.kind)) {
        inbox->needs_search = true;
        pthread_cond_signal(&inbox->wake);
    }
    pthread_mutex_unlock(&inbox->lock);
    *input = (Input){0};
}

void inbox_take(Inbox *inbox, InputList *inputs) {
    pthread_mutex_lock(&inbox->lock);
    ARRAY_EACH (input, &inbox->inputs)
        *ARRAY_ADD(inputs) = *input;
    inbox->inputs.count = 0;
    inbox->needs_search = false;
    pthread_mutex_unlock(&inbox->lock);
}

void inbox_nudge(Inbox *inbox, Nudge nudge) {
    pthread_mutex_lock(&inbox->lock);
    inbox->nudges |= nudge;
    if (nudge == NUDGE_STOP)
        pthread_cond_signal(&inbox->wake);
    pthread_mutex_unlock(&inbox->lock);
}

bool inbox_take_nudge(Inbox *inbox, Nudge nudge) {
    pthread_mutex_lock(&inbox->lock);
    bool was_set = inbox->nudges & nudge;
    inbox->nudges &= ~nudge | NUDGE_STOP;
    pthread_mutex_unlock(&inbox->lock);
    return was_set;
}

void inbox_set_catalog_version(Inbox *inbox, int64_t version) {
    pthread_mutex_lock(&inbox->lock);
    inbox->catalog_version = version;
    pthread_mutex_unlock(&inbox->lock);
}

int64_t inbox_catalog_version(Inbox *inbox) {
    pthread_mutex_lock(&inbox->lock);
    int64_t version = inbox->catalog_version;
    pthread_mutex_unlock(&inbox->lock);
    return version;
}

void inbox_wait(Inbox *inbox, double until, bool for_inputs) {
    struct timespec deadline = {(time_t)until, (long)(fmod(until, 1) * 1e9)};
    pthread_mutex_lock(&inbox->lock);
    while (!(inbox->nudges & NUDGE_STOP) && !(for_inputs && inbox->needs_search) &&
           pthread_cond_timedwait(&inbox->wake, &inbox->lock, &deadline) == 0)
        continue;
    pthread_mutex_unlock(&inbox->lock);
}

void inbox_pause_from(Inbox *inbox, double moment, const char *reason) {
    pthread_mutex_lock(&inbox->lock);
    inbox->paused_from = reason ? moment : INFINITY;
    if (reason)
        error_set(&inbox->pause_reason, "%s", reason);
    pthread_mutex_unlock(&inbox->lock);
}

bool inbox_is_paused(Inbox *inbox, Error *reason) {
    double now = clock_seconds();
    pthread_mutex_lock(&inbox->lock);
    bool paused = now >= inbox->paused_from;
    if (paused)
        *reason = inbox->pause_reason;
    pthread_mutex_unlock(&inbox->lock);
    return paused;
}

TickStats inbox_stats(Inbox *inbox) {
    pthread_mutex_lock(&inbox->lock);
    TickStats stats = inbox->stats;
    pthread_mutex_unlock(&inbox->lock);
    return stats;
}

void inbox_set_stats(Inbox *inbox, const TickStats *stats) {
    pthread_mutex_lock(&inbox->lock);
    inbox->stats = *stats;
    pthread_mutex_unlock(&inbox->lock);
}
