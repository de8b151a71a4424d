/* The thread that owns one world: it claims it, loads it, ticks it, and hands it back. */
#ifndef WAYSTONE_SERVER_TICKER_H
#define WAYSTONE_SERVER_TICKER_H
#include "api/api.h"
#include "server/connections.h"

typedef struct Ticker Ticker;

typedef struct {
    const Settings *settings;
    Api *api;
    Connections *connections;
    int64_t server_id;
    int wake_fd; /* An eventfd that is raised when a ticker's state changes. */
} TickerContext;

typedef enum { TICKER_OPENING, TICKER_RUNNING, TICKER_ENDED } TickerState;

/* `tick_sent` is the last tick of this world that this process published, or 0. NULL if no thread could
 * start. */
Ticker *ticker_start(const TickerContext *context, const char *world, int64_t tick_sent);
TickerState ticker_state(const Ticker *ticker);
Inbox *ticker_inbox(const Ticker *ticker);
int64_t ticker_join(Ticker *ticker); /* Frees it, and returns the last tick that it published. */
#endif
