/* The state of the API, for this folder alone. */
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
    double sorted_at; /* The sessions. */
    Link later;       /* Channels, by wake_at. */
    Timer later_timer;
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
    Link in_api, in_session, in_due, in_later;
    Timer timer;
    double admit_until, answer_by, wake_at;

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
#endif
