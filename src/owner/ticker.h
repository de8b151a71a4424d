/* The state machine that owns one world: it claims it, loads it, ticks it, and hands it back. Workers advance
 * it. */
#ifndef WAYSTONE_OWNER_TICKER_H
#define WAYSTONE_OWNER_TICKER_H
#include "owner/connections.h"
#include "owner/housekeeping.h"
#include "owner/workers.h"
#include "runtime/outbox.h"

typedef struct Ticker Ticker;

/* What all tickers share. */
typedef struct {
    Runtime *runtime;
    Outbox outbox;
    Housekeeping *housekeeping;
    Connections *connections;
    Workers *workers;
    int wake_fd; /* An eventfd that is raised when a ticker's status changes. */
} TickerContext;

extern const TaskCalls TICKER_CALLS;

typedef enum { TICKER_OPENING, TICKER_RUNNING, TICKER_ENDED } TickerStatus;

/* `commits_sent` is the last commit_no of this world that this process published, or 0. Borrows the context.
 */
Ticker *ticker_start(const TickerContext *context, const char *world, int64_t commits_sent);
TickerStatus ticker_status(const Ticker *ticker);
Inbox *ticker_inbox(const Ticker *ticker);
int64_t ticker_free(Ticker *ticker); /* Once it has ended. Returns the last commit_no that it published. */
#endif
