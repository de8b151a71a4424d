/* The seam's way in: a world's inputs, requests to its ticker, and the ticker's health. Any thread may call.
 */
#ifndef WAYSTONE_RUNTIME_INBOX_H
#define WAYSTONE_RUNTIME_INBOX_H
#include "base/error.h"
#include "runtime/statistics.h"
#include "sim/input.h"

typedef struct Inbox Inbox;

typedef enum {
    TICKER_READ_COMMANDS = 1,
    TICKER_READ_WORLDS = 2, /* There may be a new one for portals to lead to. */
    TICKER_VERIFY = 4,      /* Commit even if nothing changed, to learn whether the world is still ours. */
    TICKER_SAVE_NPCS = 8,   /* A deferred save failed. */
    TICKER_STOP = 16,
    TICKER_TAKE_CATALOG = 32, /* It has been prepared. */
} TickerRequest;

Inbox *inbox_new(const char *world);
Inbox *inbox_retain(Inbox *inbox);
void inbox_release(Inbox *inbox);
const char *inbox_world(const Inbox *inbox);

void inbox_push(Inbox *inbox, Input *input); /* Takes its memory, and zeroes it. */
void inbox_request(Inbox *inbox, TickerRequest request);
void inbox_set_catalog_version(Inbox *inbox, int64_t version);
bool inbox_is_paused(Inbox *inbox, Error *reason);
TickStats inbox_stats(Inbox *inbox);

/* The rest is for the ticker. */

/* `wake` is called, under the inbox's lock, for what cannot wait for the next tick. NULL ends that. */
void inbox_set_waker(Inbox *inbox, void (*wake)(void *context), void *context);
void inbox_take(Inbox *inbox, InputList *inputs);             /* Appends. */
bool inbox_take_request(Inbox *inbox, TickerRequest request); /* TICKER_STOP stays set. */
bool inbox_has_request(Inbox *inbox, TickerRequest request);
int64_t inbox_catalog_version(Inbox *inbox);
/* The world counts as paused for that reason from that moment on; a NULL reason ends it. */
void inbox_pause_from(Inbox *inbox, double moment, const char *reason);
void inbox_set_stats(Inbox *inbox, const TickStats *stats);
#endif
