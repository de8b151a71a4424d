/* One tick's outcome: what to commit, and what to tell clients afterwards. */
#ifndef WAYSTONE_SIM_TICK_H
#define WAYSTONE_SIM_TICK_H
#include "base/buffer.h"
#include "sim/gates.h"
#include "sim/motion.h"
#include "sim/private_data.h"
#include "sim/profile.h"

typedef enum { STATUS_STARTED, STATUS_STEPPING, STATUS_REACHED, STATUS_PARTIAL, STATUS_BLOCKED } Status;
typedef enum {
    REASON_NONE,
    REASON_NO_PATH,
    REASON_STOPPED,
    REASON_FROZEN,
    REASON_REFUSED,
    REASON_OCCUPIED
} Reason;
typedef enum {
    NPC_IDLE,
    NPC_WANDERING,
    NPC_PATROLLING,
    NPC_CHASING,
    NPC_RETURNING,
    NPC_FLEEING,
    NPC_ESCORTING
} NpcState;

const char *status_name(Status status);
const char *reason_name(Reason reason);
const char *npc_state_name(NpcState state);

typedef struct {
    int32_t x, y;
    int64_t tick : 56; /* Ticks stay below 2^53. */
    uint8_t d;
} Record;

typedef enum {
    /* For a map's watchers. Each takes the map's next revision, unless it is hidden. */
    CHANGE_ENTERED,
    CHANGE_LEFT,
    CHANGE_UPDATED,
    CHANGE_MOVED,
    CHANGE_RECORD, /* A new record, and nothing else. */
    CHANGE_TILES,
    CHANGE_CHAT, /* Text: JSON. */
    CHANGE_PROP, /* Texts: its id, and "prop_id":…,"type":…,"metadata":…. It replaces one of that id. */
    CHANGE_PROP_REMOVED, /* Text: its id. */
    CHANGE_MAP_MESSAGE,  /* Text: JSON, as for the other messages. */
    /* For one character's client. The character need not be present. */
    CHANGE_PRIVATE_MESSAGE,
    CHANGE_ACCESS,        /* Text: the gate's name. */
    CHANGE_PRIVATE_STATE, /* Texts: the key, and the value as JSON. `null` removes it. */
    CHANGE_ACTION_RESULT, /* Text: the message's payload, as JSON. */
    CHANGE_WORLD_CHANGED, /* Text: the world's name. */
    /* For everyone. */
    CHANGE_WORLD_MESSAGE,
    CHANGE_LOCK,        /* Text: the gate's name. */
    CHANGE_DEFINITIONS, /* Text: for definitions_from_json. */
} ChangeKind;

/* Tiles of one map, eastward from the first, that now have one terrain. It may be the catalog's again. */
typedef struct {
    Tile first;
    uint32_t length;
    uint32_t map;
    size_t terrain_at; /* Its name, in the tick's texts. A tick has each name once. */
} TileRun;

typedef ARRAY(TileRun) TileRuns;

#define NO_RECORD UINT32_MAX

/* In a tick's list, those that have a new record come after all that are not movement. */
typedef struct {
    int64_t character_no; /* 0 for an NPC, or if it is about nobody. */
    union {
        size_t text_at;    /* In the tick's texts. A second text follows the first one's NUL. */
        size_t profile_at; /* The same, as profile_write leaves it. */
        Tile resolved;     /* For movement. */
        struct {
            uint32_t first_run,
                run_count; /* CHANGE_TILES: in the tick's tile_runs, to be applied in order. */
        };
    };
    union {
        int64_t revision;
        double result_time; /* CHANGE_ACTION_RESULT: Unix seconds. */
    };
    union {
        Record record;
        struct {
            int64_t token_no, sequence; /* CHANGE_ACTION_RESULT. The sequence may be SEQUENCE_NONE. */
        };
    };
    uint32_t record_id;      /* NO_RECORD if it is about nobody. */
    uint32_t map, other_map; /* The other is where it came from, or for CHANGE_LEFT where it went. */
    Tile tile, previous, requested;
    uint8_t kind, facing, status, reason, npc_state;
    uint8_t setting; /* Whether it is locked, or an AccessRule. */
    bool new_record : 1, teleported : 1;
    bool implied : 1; /* Half of a crossing that this tick's record shows too. */
    /* On a map, but only for its character's own clients. Its revision is the map's, unraised. */
    bool hidden : 1;
    /* A CHANGE_LEFT of one who becomes hidden, or a CHANGE_ENTERED of one who ceases to be. It is present
     * before and after. Such a change is not itself hidden, so its own clients are owed the revision too. */
    bool stays : 1;
    /* Private state or a result that is not new. All of them follow the entry of one who becomes present. */
    bool restated : 1;
    bool attached : 1; /* Whether a client held its character present. */
} Change;

typedef ARRAY(Change) Changes;

/* Any other change is about someone whom an earlier one introduced. */
static inline bool change_has_profile(const Change *change) {
    return change->kind == CHANGE_UPDATED || (change->kind == CHANGE_ENTERED && change->other_map == NO_MAP);
}

static inline bool change_has_text(const Change *change) {
    return change->kind >= CHANGE_CHAT;
}

static inline const char *change_second_text(const char *first) {
    return first + strlen(first) + 1;
}

static inline bool change_has_second_text(const Change *change) {
    return change->kind == CHANGE_PROP || change->kind == CHANGE_PRIVATE_STATE;
}

/* The bytes of all its texts, with their NULs. */
static inline size_t change_text_size(const Change *change, const char *first) {
    return strlen(first) + 1 + (change_has_second_text(change) ? strlen(change_second_text(first)) + 1 : 0);
}

static inline bool change_has_map(const Change *change) {
    return change->kind <= CHANGE_MAP_MESSAGE;
}

/* A row of waystone.characters, with the character's access in this world. The movement and the speed are in
 * the profile. */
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
    bool hidden;
    double muted_until;           /* Unix seconds, or 0. It may be infinite. */
    Cooldowns cooldowns;          /* A tick stores them from its cooldown_writes, not from here. */
    PrivateValues private_values; /* Only when loaded. */
    ActionResults results;        /* Only when loaded. */
    int64_t action_sequence;      /* Not stored; see CharacterStatus. */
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

typedef ARRAY(StoredNpc) StoredNpcs;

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
    /* Who sent a defined action; token_no is 0 for any other event. The sequence may be SEQUENCE_NONE. */
    int64_t token_no, sequence;
    int64_t character_no; /* Who caused it, or 0. */
    int64_t command_id;   /* Whose end it reports, or 0. */
} Event;

/* A tick has at most one for each character and name. */
typedef struct {
    int64_t character_no;
    size_t name_at; /* In event_texts. */
    double until;   /* Unix seconds; 0 if it has ended early. */
} CooldownWrite;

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
    RECEIPT_COOLING_DOWN,
    RECEIPT_NOT_HERE
} ReceiptKind;

/* How an action ended, or that an input's character is not in this world. */
typedef struct {
    int64_t character_no, input_number;
    ReceiptKind kind;
    int64_t token_no, sequence; /* The action's own. */
    int64_t retry_after_ms;     /* RECEIPT_COOLING_DOWN. */
} Receipt;

typedef ARRAY(Receipt) Receipts;

typedef struct {
    int64_t number, highest_revision;
    int64_t last_input_number;
    double time;  /* Unix seconds at which it was due. */
    bool is_step; /* Whether it has a new number. Otherwise it comes between steps, with the last one's. */
    size_t mover_count, present_count;

    Changes changes;
    Receipts receipts;
    TileRuns tile_runs;
    Buffer texts;

    Moves moves;
    CharacterRows rows;
    CharacterRows refused_rows; /* The game will not store them, but clients still need their statuses. */
    ARRAY(Step) steps;
    ARRAY(Event) events;
    Buffer event_texts;
    ARRAY(CooldownWrite) cooldown_writes;
    ARRAY(TakenCommand) commands;
    ARRAY(Transfer) transfers;
    ARRAY(char *) removed_npcs;
    NpcRows npcs;
    bool has_deletions;
} Tick;

/* One row of a tick that a constraint or a trigger of the game refuses. */
typedef struct {
    int64_t character_no; /* Whose row it is, or who caused the event; or 0. */
    char *npc_id;         /* Whose row it is, or NULL. */
    bool is_event;
    size_t event_index;
    char *reason;
} RuleRefusal;

typedef ARRAY(RuleRefusal) RuleRefusals;

void rule_refusals_free(RuleRefusals *refusals);

bool tick_is_empty(const Tick *tick);
size_t tick_row_count(const Tick *tick); /* About how many rows it writes. */
void tick_free(Tick *tick);              /* Accepts NULL. */
#endif
