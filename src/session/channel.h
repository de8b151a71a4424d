/* A poll, a post or a socket, and the answers to its messages. */
#ifndef WAYSTONE_SESSION_CHANNEL_H
#define WAYSTONE_SESSION_CHANNEL_H
#include "session/answers.h"
#include "session/session.h"

/* A message whose answer waits for the world. */
typedef struct {
    int64_t input_number, sequence;
    char action_name[NAME_MAX_BYTES + 1];
} Awaited;

/* A request or a socket of a token. It waits for admission until it has a session. */
struct Channel {
    Clients *clients;
    ChannelKind kind;
    Request *request;
    Socket *socket;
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
    ARRAY(Awaited) awaited;
    Buffer answers; /* For a socket's next batch, each ended by a NUL. */
    double sent_at; /* Its last batch. For a poll, its session's last. */
    uint64_t sent_serial;
};

Channel *channel_new(Clients *clients, ChannelKind kind, Request *request, const char *token);
void channel_free(Channel *channel);
void channel_refuse(Channel *channel, Refusal refusal); /* And frees it. */
/* Takes a message from clients->text, and frees a POST's channel. A lazy one may wait for the next tick. */
void channel_answer(Channel *channel, int64_t sequence, bool lazy);
void channel_answer_ack(Channel *channel, int64_t sequence, bool lazy);
void channel_answer_refusal(Channel *channel, int64_t sequence, Refusal refusal);
Channel *channel_take_awaiting(Session *session, int64_t input_number, Awaited *taken);
void channel_wake(Channel *channel);
#endif
