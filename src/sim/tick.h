/* One tick's outcome: what to commit, and what to tell clients afterwards. */
#ifndef WAYSTONE_SIM_TICK_H
#define WAYSTONE_SIM_TICK_H
#include "base/buffer.h"
#include "sim/gates.h"
#include "sim/motion.h"
#include "sim/profile.h"

typedef enum { STATUS_STARTED, STATUS_STEPPING, STATUS_REACHED, STATUS_PARTIAL, STATUS_BLOCKED } Status;
typedef enum { REASON_NONE, REASON_NO_PATH, REASON_STOPPED, REASON_FROZEN } Reason;
typedef enum { NPC_IDLE, NPC_WANDERING, NPC_PATROLLING, NPC_CHASING, NPC_RETURNING } NpcState;

const char *status_name(Status status);
const char *reason_name(Reason reason);
const char *npc_state_name(NpcState state);

typedef struct {
    int32_t x, y;
    int64_t tick : 56; /* Ticks stay below 2^53. */
    uint8_t d;
} Record;

typedef enum {
    /* For a map's watchers. Each takes the map's next revision. */
    CHANGE_ENTERED,
    CHANGE_LEFT,
    CHANGE_UPDATED,
    CHANGE_MOVED,
    CHANGE_RECORD, /* A new record, and nothing else. */
    CHANGE_CHAT,
    CHANGE_MAP_MESSAGE,
    /* For one character's client. */
    CHANGE_PRIVATE_MESSAGE,
    CHANGE_ACCESS,
    CHANGE_WORLD_CHANGED,
    /* For everyone. */
    CHANGE_WORLD_MESSAGE,
    CHANGE_LOCK,
} ChangeKind;

#define NO_RECORD UINT32_MAX

/* In a tick's list, those that have a new record come after all that are not movement. */
typedef struct {
    int64_t character_no; /* 0 for an NPC, or if it is about nobody. */
    union {
        /* In the tick's texts. From CHANGE_CHAT on: JSON for a chat or a message; else a gate's or a world's
         * name. */
        size_t text_at;
        size_t profile_at; /* The same, as profile_write leaves it. */
        Tile resolved;     /* For movement. */
    };
    int64_t revision;
    Record record;
    uint32_t record_id;      /* NO_RECORD if it is about nobody. */
    uint32_t map, other_map; /* The other is where it came from, or for CHANGE_LEFT where it went. */
    Tile tile, previous, requested;
    uint8_t kind, facing, status, reason, npc_state;
    uint8_t setting; /* Whether it is locked, or an AccessRule. */
    bool new_record : 1, teleported : 1;
    bool implied : 1; /* Half of a crossing that this tick's record shows too. */
} Change;

typedef ARRAY(Change) Changes;

/* Any other change is about someone whom an earlier one introduced. */
static inline bool change_has_profile(const Change *change) {
    return change->kind == CHANGE_UPDATED || (change->kind == CHANGE_ENTERED && change->other_map == NO_MAP);
}

static inline bool change_has_text(const Change *change) {
    return change->kind >= CHANGE_CHAT;
}

static inline bool change_has_map(const Change *change) {
    return change->kind <= CHANGE_MAP_MESSAGE;
}

/* A row of waystone.characters, with the character's access in this world. */
typedef struct {
    Profile *profile;
    Tile tile, destination;
    uint32_t map; /* When loaded: NO_MAP if the stored map and local tile disagree with the catalog. */
    Facing facing;
    PixelPosition position;
    bool has_position, has_destination, present, frozen;
    bool busy, profile_changed; /* Not stored. */
    char *errand;
    int64_t sequence_token_no, last_sequence;
    AccessList access;
} CharacterRow;

typedef ARRAY(CharacterRow) CharacterRows;

void character_row_free(CharacterRow *row);
void character_rows_free(CharacterRows *rows);

typedef struct {
    Profile *profile;
    Tile tile, home;
    Facing facing;
    NpcState state;
    char *settings; /* JSON; NULL if they did not change. */
} NpcRow;

typedef ARRAY(NpcRow) NpcRows;

/* A row of waystone.npcs, as it is loaded. */
typedef struct {
    char *id, *settings;
    Tile tile, home;
    Facing facing;
} StoredNpc;

void npc_rows_free(NpcRows *rows);

/* A change of position within one map, and of nothing else: most of what a tick writes. */
typedef struct {
    int64_t character_no;
    PixelPosition position;
    Tile tile;
    Facing facing;
    bool is_plain_step; /* One step in a tile world, by a character that no event of the tick names. */
} Move;

typedef ARRAY(Move) Moves;

/* These numbers are stored. */
typedef enum { STEP_WALKED, STEP_TELEPORTED, STEP_SPAWNED, STEP_ARRIVED, STEP_DEPARTED } StepKind;

typedef struct {
    int64_t character_no;
    Tile tile, previous;
    uint32_t map;
    uint8_t kind;
    bool crossed;
} Step;

typedef struct {
    const char *type;
    size_t character_id_at, data_at; /* In event_texts. An empty id is none. */
} Event;

typedef struct {
    int64_t command_id;
    bool accepted;
} TakenCommand;

typedef struct {
    int64_t character_no;
    char *world;
    char *arguments; /* JSON, for waystone.transfer_characters. */
} Transfer;

typedef enum {
    RECEIPT_DONE,
    RECEIPT_BLOCKED,
    RECEIPT_REPLACED,
    RECEIPT_NOT_FOUND,
    RECEIPT_NOT_HERE
} ReceiptKind;

/* How an action ended, or that an input's character is not in this world. */
typedef struct {
    int64_t character_no, input_number;
    ReceiptKind kind;
} Receipt;

typedef ARRAY(Receipt) Receipts;

typedef struct {
    int64_t number, highest_revision;
    int64_t last_input_number;
    double time; /* Unix seconds at which it was due. */
    size_t mover_count, present_count;

    Changes changes;
    Receipts receipts;
    Buffer texts;

    Moves moves;
    CharacterRows rows;
    ARRAY(Step) steps;
    ARRAY(Event) events;
    Buffer event_texts;
    ARRAY(TakenCommand) commands;
    ARRAY(Transfer) transfers;
    ARRAY(char *) removed_npcs;
    NpcRows npcs;
    bool has_deletions;
} Tick;

bool tick_is_empty(const Tick *tick);
size_t tick_row_count(const Tick *tick); /* About how many rows it writes. */
void tick_free(Tick *tick);              /* Accepts NULL. */
#endif
