/* A poll, a post or a socket, and the answers to its messages. */
#ifndef WAYSTONE_SESSION_CHANNEL_H
#define WAYSTONE_SESSION_CHANNEL_H
#include "session/answers.h"
#include "session/session.h"

/* A message whose answer waits for the world. */
typedef struct {
    int64_t input_number, sequence;
    char action_name[NAME_MAX_BYTES + 1];
} PendingAnswer;

/* Where a channel of an edge comes from; see holds.h. */
typedef struct {
    Channel *channel;
    struct Holds *holds;
    Link in_holds;
    int64_t token_no, hold_no, request_no;
    bool was_admitted;
    double idle_seconds;        /* How long the edge had had no client when it let go. */
    const Channel *socket_hold; /* The hold, for a message that came on a socket. */
} EdgeOrigin;

/* A request or a socket of a token. It waits for admission until it has a session. */
struct Channel {
    Clients *clients;
    ChannelKind kind;
    Request *request;
    Socket *socket;
    EdgeOrigin *origin; /* In place of those two and the hash. */
    TokenHash hash;
    Session *session;
    struct Lookup *lookup;
    Link in_clients, in_session, in_due, in_later;
    Timer timer;
    double admitting_since, answer_by, wake_at;

    Cursor cursor;
    Detail detail;
    bool binary;
    bool message_handled;      /* Of a POST. */
    bool has_read;             /* Of a poll. */
    bool owes_snapshot;        /* As an answer, */
    int64_t snapshot_sequence; /* to this. */
    int64_t confirmation_no;   /* At an edge: what its snapshot waits for, or 0. */
    ARRAY(PendingAnswer) awaited;
    Buffer answers; /* For a socket's next batch, each ended by a NUL. */
    double sent_at; /* Its last batch. For a poll, its session's last. */
    uint64_t sent_serial;
};

/* With neither a request nor a token for an edge's. */
Channel *channel_new(Clients *clients, ChannelKind kind, Request *request, const char *token);
void channel_free(Channel *channel);
void channel_refuse(Channel *channel, Refusal refusal); /* And frees it. */
/* Takes a message from clients->text, and frees a POST's channel. A lazy one may wait for the next tick. */
void channel_answer(Channel *channel, int64_t sequence, bool lazy);
void channel_answer_ack(Channel *channel, int64_t sequence, bool lazy);
void channel_answer_refusal(Channel *channel, int64_t sequence, Refusal refusal);
Channel *channel_take_awaiting(Session *session, int64_t input_number, PendingAnswer *taken);
void channel_wake(Channel *channel);
#endif
