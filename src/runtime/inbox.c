#include "runtime/inbox.h"

#include "base/clock.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

struct Inbox {
    atomic_uint references;
    char *world;
    pthread_mutex_t lock;
    void (*wake)(void *context);
    void *wake_context;
    InputList inputs;
    bool is_urgent; /* The ticker has been woken for one of them. */
    unsigned requests;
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
    free(inbox->world);
    free(inbox);
}

const char *inbox_world(const Inbox *inbox) {
    return inbox->world;
}

void inbox_set_waker(Inbox *inbox, void (*wake)(void *context), void *context) {
    pthread_mutex_lock(&inbox->lock);
    inbox->wake = wake;
    inbox->wake_context = context;
    pthread_mutex_unlock(&inbox->lock);
}

static void wake_ticker(const Inbox *inbox) {
    if (inbox->wake)
        inbox->wake(inbox->wake_context);
}

/* Anything else can wait for the step, which saves waking a worker. */
static bool is_urgent(const Input *input) {
    return input->kind == INPUT_INTENT || input->kind == INPUT_FOLLOW || input->kind == INPUT_ATTACH ||
           input->kind == INPUT_CHAT || input->kind == INPUT_ACTION;
}

void inbox_push(Inbox *inbox, Input *input) {
    pthread_mutex_lock(&inbox->lock);
    *ARRAY_ADD(&inbox->inputs) = *input;
    if (!inbox->is_urgent && is_urgent(input)) {
        inbox->is_urgent = true;
        wake_ticker(inbox);
    }
    pthread_mutex_unlock(&inbox->lock);
    *input = (Input){0};
}

void inbox_take(Inbox *inbox, InputList *inputs) {
    pthread_mutex_lock(&inbox->lock);
    ARRAY_EACH (input, &inbox->inputs)
        *ARRAY_ADD(inputs) = *input;
    inbox->inputs.count = 0;
    inbox->is_urgent = false;
    pthread_mutex_unlock(&inbox->lock);
}

void inbox_request(Inbox *inbox, TickerRequest request) {
    pthread_mutex_lock(&inbox->lock);
    if (request &
        (TICKER_STOP | TICKER_TAKE_CATALOG | ((TICKER_READ_COMMANDS | TICKER_VERIFY) & ~inbox->requests)))
        wake_ticker(inbox);
    inbox->requests |= request;
    pthread_mutex_unlock(&inbox->lock);
}

bool inbox_has_request(Inbox *inbox, TickerRequest request) {
    pthread_mutex_lock(&inbox->lock);
    bool is_set = inbox->requests & request;
    pthread_mutex_unlock(&inbox->lock);
    return is_set;
}

bool inbox_take_request(Inbox *inbox, TickerRequest request) {
    pthread_mutex_lock(&inbox->lock);
    bool was_set = inbox->requests & request;
    inbox->requests &= ~request | TICKER_STOP;
    pthread_mutex_unlock(&inbox->lock);
    return was_set;
}

void inbox_set_catalog_version(Inbox *inbox, int64_t version) {
    pthread_mutex_lock(&inbox->lock);
    if (version > inbox->catalog_version) {
        inbox->catalog_version = version;
        wake_ticker(inbox);
    }
    pthread_mutex_unlock(&inbox->lock);
}

int64_t inbox_catalog_version(Inbox *inbox) {
    pthread_mutex_lock(&inbox->lock);
    int64_t version = inbox->catalog_version;
    pthread_mutex_unlock(&inbox->lock);
    return version;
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
