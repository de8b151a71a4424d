/* A token's hold on its character. */
#ifndef WAYSTONE_SESSION_SESSION_H
#define WAYSTONE_SESSION_SESSION_H
#include "session/rate_limit.h"
#include "session/served_world.h"

typedef struct {
    int64_t sequence;
    ReceiptKind kind;
} FailedAction;

typedef ARRAY(FailedAction) FailedActions;

/* A token whose character is held present in a world of this server. */
struct Session {
    ServedWorld *world;
    TokenHash hash;
    int64_t token_no, character_no, last_sequence;
    CharacterRow stored; /* Stands in for the feed until the character's presence is committed. */
    bool live;           /* If not, it only keeps the presence through its grace time. */
    bool used;           /* Since its use was last stored. */
    double idle_since, polled_at;
    FailedActions failed_actions; /* The last of its numbered actions that raised no event. */
    Link in_world, channels;
    size_t channel_count;
    Timer grace_timer, late_timer;
    RateLimit messages, snapshots, long_searches;
    Input late; /* The newest movement past the rate limit. */
    int64_t attach_number, walk_number, sequence_number, action_number; /* Of its last input of each sort. */
    Direction held;
    const Channel *held_by;
    struct Forwarding *forwarding; /* While it is live in another server's world. */
};

/* Takes the holder's character row. NULL if a newer token has a session. */
Session *session_open(ServedWorld *world, const TokenHash *hash, TokenHolder *holder);
Session *session_find(Clients *clients, const TokenHash *hash);
int64_t session_send(Session *session, Input *input); /* Takes the input, and returns its number. */
void session_attach(Session *session);
void session_add_channel(Session *session, Channel *channel);
void session_remove_channel(Session *session, Channel *channel);
void session_wake(Session *session);
void session_let_go(Session *session); /* Of the direction that it holds. */
/* Its channels must be admitted again; its presence stays for the grace time. */
void session_recheck(Session *session);
void session_close(Session *session); /* The same, and it is freed, with nothing sent to its world. */
void session_deliver_and_close(Session *session); /* Its clients first get what is owed. */
/* Ends the presence at once, if the world is this server's, unless a newer token has the character. */
void session_log_out(Clients *clients, const char *world, int64_t character_no, int64_t token_no);
CharacterState session_character(const Session *session);
#endif
