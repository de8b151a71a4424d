/* What each client of one world is owed, made from committed ticks alone. For the network thread. */
#ifndef WAYSTONE_FEED_FEED_H
#define WAYSTONE_FEED_FEED_H
#include "sim/committed_tick.h"
#include "sim/definitions.h"
#include "sim/rules.h"
#include "wire/batch.h"
#include "world/mover.h"

enum { FEED_BACKLOG_SECONDS = 32, FEED_BACKLOG_BYTES = 256 << 20 };
enum { BATCH_ENOUGH_BYTES = 4 << 20, SMALL_BATCH_ENOUGH_BYTES = 256 << 10 };

typedef struct Feed Feed;

/* For one simulation, from its first tick on. Retains the navigator. */
Feed *feed_new(Navigator *navigator, const Rules *rules, int64_t first_revision);
void feed_free(Feed *feed); /* Accepts NULL. */

void feed_log_movement(Feed *feed); /* From now on, every step that is published is logged. */
void feed_limit_backlog(Feed *feed, size_t most_bytes); /* In place of FEED_BACKLOG_BYTES. */
void feed_publish(Feed *feed, const CommittedTick *tick, double now);
/* For another server's tick. After false, the feed has only a part of it, and must not be read again. */
MUST_CHECK bool feed_publish_checked(Feed *feed, const CommittedTick *tick, double now);
/* A tick that gives a new feed, with the same first revision, all that this one would show in a snapshot. */
const CommittedTick *feed_restate(const Feed *feed);

/* Visits each viewer that the last commit, which was no step, may owe something: first those whom it is
 * about, with `own` set. False, with only those visited, if it owes everyone. */
typedef void OwedVisitor(void *context, int64_t character_no, bool own);
MUST_CHECK bool feed_visit_owed(Feed *feed, OwedVisitor *visit, void *context);
void feed_forget(Feed *feed, double now); /* Drops the backlog and the viewers that have aged. */

const Rules *feed_rules(const Feed *feed);
Navigator *feed_navigator(const Feed *feed);
const Definitions *feed_definitions(const Feed *feed); /* May be NULL. */
/* `barred` is borrowed, and may be NULL. */
Mover feed_mover(const Feed *feed, const Profile *profile, const IndexList *barred);
const Gates *feed_gates(const Feed *feed);
int64_t feed_first_revision(const Feed *feed);
int64_t feed_last_input_number(const Feed *feed);

/* A character as last committed. */
typedef struct {
    Profile *profile;
    Tile tile;
    Facing facing;
    bool frozen, busy;
    const AccessList *access;
    double muted_until;
    int64_t sequence_token_no, last_sequence, action_sequence; /* As in a CharacterStatus. */
} CharacterState;

MUST_CHECK bool feed_find(const Feed *feed, int64_t character_no,
                          CharacterState *state);                      /* False unless present. */
int64_t feed_character_no(const Feed *feed, const char *character_id); /* 0 unless present. */
/* Whether a client whose character is at `from` is shown it. */
bool feed_can_see(const Feed *feed, Tile from, bool is_npc, const char *id);
bool feed_can_see_prop(const Feed *feed, Tile from, const char *id);
bool feed_can_see_tile(const Feed *feed, Tile from, Tile tile);

/* The movement_applied that answers an intent. It takes no revision. */
void feed_write_receipt(const Feed *feed, Buffer *out, const CharacterState *state, Status status,
                        Reason reason, Tile requested, Tile resolved);

typedef struct {
    int64_t character_no, token_no, last_sequence;
    Detail detail;
    double now, server_time;
    const char *streams; /* JSON. */
    uint64_t stream_serial;
} SnapshotRequest;

/* Appends a world_snapshot for a character that is present, and gives its cursor. False if memory ran out. */
MUST_CHECK bool feed_write_snapshot(Feed *feed, Buffer *out, const SnapshotRequest *request, Cursor *cursor);

/* After a snapshot that replaces a cursor: appends the end of the character's walk, if that came after it. */
bool feed_write_missed_ending(const Feed *feed, Buffer *out, int64_t character_no, Cursor cursor);

typedef enum {
    READ_CAUGHT_UP,
    READ_MORE,           /* The batch is large enough; read again. */
    READ_DEPARTED,       /* The character has left for another world. */
    READ_NEEDS_SNAPSHOT, /* Nothing was added. */
} ReadResult;

typedef struct {
    int64_t character_no, token_no;
    Detail detail;
    double now;
    Cursor cursor;         /* Moves past what was read. */
    const char *new_world; /* For READ_DEPARTED; valid until the feed next changes. */
    bool small_batches;    /* For a socket: its next batch costs no round trip, and what is queued cannot be
                              dropped. */
} Reading;

/* A quick guess at whether a read would find movement, for choosing when to read. */
bool feed_has_news(const Feed *feed, int64_t character_no, Cursor cursor);

/* Whether all that the cursor may be owed is others' changes between steps. */
bool feed_can_wait(const Feed *feed, int64_t character_no, Cursor cursor);

MUST_CHECK ReadResult feed_read(Feed *feed, Reading *reading, Batch *batch);
/* Adds the results that follow a snapshot, if the cursor still owes them. A read does this too. */
void feed_add_results(Feed *feed, Reading *reading, Batch *batch);
#endif
