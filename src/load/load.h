/* A load generator: many players on one thread. All count what they get; the first few decode it too. */
#ifndef WAYSTONE_LOAD_LOAD_H
#define WAYSTONE_LOAD_LOAD_H
#include "base/array.h"
#include "base/list.h"
#include "base/table.h"
#include "load/connection.h"
#include "load/report.h"
#include "world/tile.h"

typedef struct Load Load;
typedef struct Player Player;
typedef struct Watcher Watcher;

typedef enum { WALK_INTENTS, WALK_TURNS, WALK_ZIGZAG, WALK_NONE } WalkKind;

typedef struct {
    const char *admin_key, *world, *action;
    double actions_per_second;
    int clients, watchers, area, seed;
    double seconds, window_seconds, warm_up_seconds;
    bool polls, binary, records, json, keep;
    WalkKind walk;
} LoadOptions;

typedef struct {
    Rect bounds;
    Tile spawn;
    bool free_motion;
    double tick_seconds, tiles_a_second;
} Stage;

/* An input that watchers should come to see. An intent has no direction. */
typedef struct {
    double sent_at;
    int64_t after_tick; /* The newest that anyone had heard of. */
    int dx, dy;
} SentMove;

enum { MOVES_KEPT = 16, ACTIONS_KEPT = 64, SENDER_COUNT = 128 };

struct Player {
    Load *load;
    char id[40], cursor[64];
    char *token;
    Connection connection;
    Timer move_timer, action_timer, retry_timer;
    int64_t sent_sequence, answered_sequence;
    double *actions_sent_at; /* The last ACTIONS_KEPT, by sequence. */
    bool served;             /* It has had a batch on this connection. */
    int refusals;
    double x, y; /* In tiles: where its inputs have led it, if no wall was in the way. */
    SentMove moves[MOVES_KEPT];
    uint32_t move_count;
    int64_t record_id;
    Watcher *watcher;
};

/* What depends on the server's protocol, so that a benchmark can put the same players on another server. */
typedef struct {
    void (*describe)(Load *load);   /* Fills in the stage, then calls load_begin. */
    void (*log_in)(Player *player); /* Sets the token, then connects. */
    void (*connect)(Player *player);
    void (*take)(Player *player, bool binary, const char *bytes, size_t size);
    void (*steer)(Player *player, int dx, int dy);
    void (*walk_to)(Player *player, Tile target);
    void (*remove)(Player *player);
} Protocol;

extern const Protocol waystone_protocol;
void protocol_send(Player *player, const char *message);

/* A status of 0 is a lost connection, and the body is then its cause. */
typedef void RequestDone(Load *load, Player *player, int status, const char *body, size_t size);

typedef struct {
    Load *load;
    Connection connection;
    struct QueuedRequest *request;
} RequestSender;

struct Load {
    LoadOptions options;
    const Protocol *protocol;
    Endpoint endpoint;
    Random random;
    Stage stage;
    Rect area;
    Player *players;
    Table players_by_id, players_by_record;
    RequestSender senders[SENDER_COUNT];
    Link requests;
    size_t queued_count; /* Waiting or under way. */
    int served;
    bool ending, failed;
    int64_t newest_tick;
    double progress_at, all_served_at;
    Error failure;
    char last_error[256];
    Tally tally;
    Buffer text; /* Scratch. */
};

/* command.c: a whole program. Returns the exit status. */
int load_main(int argc, char **argv, const Protocol *protocol);

/* load.c */
MUST_CHECK bool load_run(Load *load, Error *error);
void load_begin(Load *load);
PRINTF_LIKE(2) void load_fail(Load *load, const char *format, ...); /* Ends the run. */
void load_count_error(Load *load, int status, const char *text, size_t size);

/* request_queue.c: short requests, over a few connections that all players share. Copies the path and the
 * body. */
void request_queue_start(Load *load);
void request_queue_cancel(Load *load); /* Those that are waiting. */
void request_queue_free(Load *load);
void request_queue_send(Load *load, Player *player, const char *path, const char *bearer, const char *body,
                        RequestDone *done);

/* player.c */
void player_init(Player *player, Load *load, uint32_t run_tag);
void player_count_batch(Player *player);
void player_disconnect(Player *player);

/* actions.c */
void actions_start(Player *player);
void actions_take_results(Player *player, const char *bytes,
                          size_t size); /* Of a batch in either encoding. */

/* walker.c */
Tile walker_place(Player *player); /* Picks a tile of the area to start on. */
void walker_start(Player *player);

/* watcher.c */
Watcher *watcher_new(Player *player);
void watcher_free(Watcher *watcher); /* Accepts NULL. */
void watcher_take(Watcher *watcher, bool binary, const char *bytes, size_t size);
#endif
