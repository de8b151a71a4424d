/* The inside of the API, for this folder alone. */
#ifndef WAYSTONE_API_INSIDE_H
#define WAYSTONE_API_INSIDE_H
#include "api/api.h"
#include "feed/feed.h"
#include "net/socket.h"
#include "store/tokens.h"
#include "stream/stream_set.h"
#include "wire/client_message.h"

typedef struct StreamRunner StreamRunner;

typedef struct {
    Api *api;
    Inbox *inbox;
    Feed *feed;
    StreamSet *streams;
    StreamRunner *stream_runner;
    Link sessions, stream_sockets;
    int64_t epoch; /* When it was opened. */
    double publish_seconds;
} ServedWorld;

typedef struct {
    double level, filled_at;
} Allowance;

typedef struct Channel Channel;
typedef ARRAY(TokenReview) TokenReviews;

/* A token whose character is held present in a world of this server. */
typedef struct {
    ServedWorld *world;
    TokenHash hash;
    int64_t token_no, character_no, last_sequence;
    CharacterRow stored; /* Stands in for the feed until the character's presence is committed. */
    bool live;           /* If not, it only keeps the presence through its grace time. */
    bool used;           /* Since its use was last stored. */
    double idle_since;
    Link in_world, channels;
    size_t channel_count;
    Timer grace_timer, late_timer;
    Allowance messages, snapshots;
    Input late; /* The newest movement past the rate limit. */
    int64_t attach_number, walk_number, sequence_number, action_number; /* Of its last input of each sort. */
    Direction held;
    const Channel *held_by;
} Session;

typedef enum { CHANNEL_POLL, CHANNEL_POST, CHANNEL_SOCKET, CHANNEL_KINDS } ChannelKind;

typedef struct {
    int64_t input_number, sequence;
} Awaited;

/* A request or a socket of a token. It waits for admission until it has a session. */
struct Channel {
    Api *api;
    ChannelKind kind;
    Request *request;
    Socket *socket;
    TokenHash hash;
    Session *session;
    struct Lookup *lookup;
    Link in_api, in_session, in_due;
    Timer timer;
    double admit_until, answer_by;

    Cursor cursor;
    Detail detail;
    bool binary;
    bool message_handled;      /* Of a POST. */
    bool owes_snapshot;        /* As an answer, */
    int64_t snapshot_sequence; /* to this. */
    ARRAY(Awaited) awaited;
    Buffer answers; /* For a socket's next batch, each ended by a NUL. */
    double sent_at;
    uint64_t sent_serial;
};

/* Housekeeping that the loop's clock starts. */
typedef struct {
    Api *api;
    Job job;
    Timer timer;
    bool running, again;
} Chore;

/* Apart, so that a queue in one never holds up another. */
typedef enum {
    POOL_SESSION,
    POOL_LOGIN,
    POOL_DOCUMENT,
    POOL_ADMIN,
    POOL_STREAMS,
    POOL_SAVE,
    POOL_UPKEEP,
    POOL_SEARCH,
    POOL_COUNT
} PoolKind;

struct Api {
    Loop *loop;
    Http *http;
    const Settings *settings;
    int64_t server_id;
    char *listen_url;
    TokenHash admin_key_hash;
    JobPool *pools[POOL_COUNT];
    bool stopping, stopped;
    double longest_wait;

    Directory *directory;
    char *database_fault;
    Table worlds;

    Table sessions_by_hash, sessions_by_token, sessions_by_character;
    Link channels, due;
    size_t channel_counts[CHANNEL_KINDS];
    int64_t input_number;
    uint64_t token_notices, bytes_sent, snapshots_sent;
    TokenReviews reviews, reviews_running;
    Chore review, upkeep;
    Timer second_timer;
    double all_reviewed_at, forgotten_at, guests_counted_since;
    Table guests_by_address;

    /* Scratch. */
    Batch batch;
    Buffer text, packets;
    IndexList barred;
    TileList goals;
};

/* The scratch text, emptied. */
static inline Buffer *api_text(Api *api) {
    api->text.size = 0;
    return &api->text;
}

/* answers.c */
typedef struct {
    unsigned status;
    const char *code, *message, *url;
    const char *hint; /* For Retry-After or Allow. */
} Refusal;

#define REFUSAL(status, code, message) ((Refusal){status, code, message, NULL, NULL})

void answer_json(Request *request, const char *json, size_t size);
void answer_refusal(Request *request, Refusal refusal);
PRINTF_LIKE(4) void refuse(Request *request, unsigned status, const char *code, const char *format, ...);
Refusal refusal_of_failure(const Error *error); /* Of a job, by its SQLSTATE. */
Refusal refusal_of_token(TokenState state);
json_t *
request_json_object(Request *request); /* An empty body is {}. Refuses the request if it returns NULL. */

/* auth.c */
TokenHash token_hash_of(const char *token);
const char *request_bearer(const Request *request); /* NULL if there is none. */
bool is_admin_key(const Api *api, const char *secret);
bool require_admin(Api *api, Request *request); /* Refuses the request if it returns false. */

/* worlds.c */
ServedWorld *world_find(const Api *api, const char *name);
const char *world_url(const Api *api, const char *name);
/* Another server may have moved it on, so the feed's view must not be shown as the present one. */
bool world_may_be_stale(const ServedWorld *world);
void world_dismiss_if_adrift(ServedWorld *world);
bool world_is_paused(const ServedWorld *world, Error *reason);
/* Why this server cannot serve a world that world_find does not find. The message is in `cause`. */
Refusal world_refusal(const Api *api, const char *name, Error *cause);
Session *world_session(const ServedWorld *world, int64_t character_no); /* NULL if it has none there. */
void world_wake(ServedWorld *world);                                    /* Everyone may be owed something. */

/* session.c */
Session *session_open(ServedWorld *world, const TokenHash *hash,
                      TokenHolder *holder); /* NULL if a newer token has one. */
Session *session_find(Api *api, const TokenHash *hash);
int64_t session_send(Session *session, Input *input); /* Takes the input, and returns its number. */
void session_attach(Session *session);
void session_add_channel(Session *session, Channel *channel);
void session_remove_channel(Session *session, Channel *channel);
void session_wake(Session *session);
void session_doubt(
    Session *session); /* Its channels must be admitted again; its presence stays for the grace time. */
void session_close(Session *session); /* The same, and it is freed, with nothing sent to its world. */
Standing session_standing(const Session *session);
/* Takes one, or says in how many seconds there will be one. */
double allowance_take(Allowance *allowance, double per_second, double most);

/* channel.c */
Channel *channel_new(Api *api, ChannelKind kind, Request *request, const char *token);
void channel_free(Channel *channel);
void channel_refuse(Channel *channel, Refusal refusal); /* And frees it. */
/* Takes a message from api->text. It frees a POST's channel. A lazy one may wait for the next tick's batch.
 */
void channel_answer(Channel *channel, int64_t sequence, bool lazy);
void channel_answer_ack(Channel *channel, int64_t sequence, bool lazy);
void channel_answer_refusal(Channel *channel, int64_t sequence, Refusal refusal);
Channel *channel_take_awaiting(Session *session, int64_t input_number, int64_t *sequence);
void channel_wake(Channel *channel);

/* admission.c */
void channel_admit(Channel *channel);
void lookup_abandon(struct Lookup *lookup);

/* delivery.c. Either may free the channel. */
void channel_deliver(Channel *channel);
bool channel_recall(Channel *channel); /* True if it is a poll with news, which http_run will deliver. */
void channel_deliver_last(Channel *channel); /* The server is stopping. */

/* messages.c and intent.c */
void message_handle(Channel *channel, const char *bytes, size_t size);
void message_send_late(Timer *timer);
void message_settle(Session *session, const Receipt *receipt);
void intent_handle(Channel *channel, ClientMessage *message);

/* chores.c */
void chores_start(Api *api);
void chores_stop(Api *api);
void chore_hurry(Chore *chore);
void review_add(Api *api, Session *session);
void review_all(Api *api);

/* routes.c, and a file for each group. `names` holds what the path's wildcards matched. */
typedef void Route(Api *api, Request *request, char **names);
void routes_dispatch(Request *request, void *context); /* The context is the Api. */
Route route_login, route_logout, route_poll, route_post, route_socket, route_character, route_admin_call;
Route route_worlds, route_world, route_map, route_asset, route_health, route_ready, route_metrics;
Route route_stream_define, route_stream_remove, route_stream_set, route_stream_clear, route_stream_fast;
Route route_stream_urgent, route_stream_socket;
void guests_forget(Api *api);
#endif
