/* The clients of one server: the worlds that it serves, their sessions, and their polls and sockets. All of
 * it belongs to the loop's thread. */
#ifndef WAYSTONE_SESSION_CLIENTS_H
#define WAYSTONE_SESSION_CLIENTS_H
#include "feed/feed.h"
#include "net/socket.h"
#include "runtime/outbox.h"
#include "runtime/periodic_job.h"
#include "session/action_budget.h"
#include "session/rate_limit.h"
#include "session/relay.h"
#include "store/tokens.h"

typedef struct ServedWorld ServedWorld;
typedef struct Session Session;
typedef struct Channel Channel;

typedef enum {
    CHANNEL_POLL,
    CHANNEL_POST,
    CHANNEL_SOCKET,
    CHANNEL_HOLD,    /* An edge has a session of the token. */
    CHANNEL_RELAYED, /* One message that came through an edge. */
    CHANNEL_KINDS
} ChannelKind;

/* How the service that runs the streams follows the worlds. */
typedef struct {
    void (*opened)(void *context, ServedWorld *world);
    void (*changed)(ServedWorld *world); /* The database has something new for its streams. */
    void (*closing)(ServedWorld *world);
    void *context;
} StreamHooks;

typedef ARRAY(TokenReview) TokenReviews;

typedef struct {
    Runtime *runtime;
    Loop *loop;               /* The runtime's, */
    const Settings *settings; /* as these are. */
    StreamHooks stream_hooks;
    Relay *relay; /* NULL without a bus. */
    Table worlds;
    Timer second_timer;

    Table sessions_by_hash, sessions_by_token, sessions_by_character;
    Link channels, due;
    size_t channel_counts[CHANNEL_KINDS];
    int64_t input_number;
    uint64_t token_notices, bytes_sent, snapshots_sent;
    PeriodicJob review;
    TokenReviews reviews, reviews_running;
    double all_reviewed_at;
    ActionBudgets action_budgets;
    RateLimit long_searches;

    /* Scratch. */
    Batch batch;
    Buffer text, packets;
    IndexList barred;
    TileList goals;
} Clients;

Clients *clients_new(Runtime *runtime, StreamHooks stream_hooks);
void clients_receive(void *clients, const OwnerMessage *message); /* For an Outbox. */
void clients_deliver_slice(Clients *clients);                     /* To some of the channels that are due. */
void clients_dismiss(Clients *clients); /* Gives every channel what it is owed, and closes it. */
void clients_free(Clients *clients);

/* The scratch text, emptied. */
static inline Buffer *clients_text(Clients *clients) {
    clients->text.size = 0;
    return &clients->text;
}
#endif
