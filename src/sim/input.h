/* What reaches a simulation from outside: clients' inputs and game code's commands. */
#ifndef WAYSTONE_SIM_INPUT_H
#define WAYSTONE_SIM_INPUT_H
#include "base/buffer.h"
#include "sim/motion.h"

#include <jansson.h>

enum { TARGET_MAX_COORDINATE = 1000000000, GAME_MESSAGE_MAX_BYTES = 16 << 10 };

typedef enum {
    TARGET_NONE,
    TARGET_CHARACTER,
    TARGET_NPC,
    TARGET_OBJECT,
    TARGET_PROP,
    TARGET_TILE
} TargetKind;

typedef struct {
    TargetKind kind;
    char *id;                  /* NULL for a tile. */
    Tile tile;                 /* Only for a tile. */
    uint32_t likely_record_id; /* If an actor is still there, finding it takes no hash of its id. */
} Target;

/* "character_id", "npc_id", "object", "prop_id" or "world_tile_x". */
const char *target_key(TargetKind kind);
/* By the first of those keys that holds a string, or else by whole numbers in world_tile_x and world_tile_y.
 */
Target target_from(const json_t *object);
void target_write(Buffer *out, Target target); /* As the members that target_from reads. */

static inline bool target_is_actor(Target target) {
    return target.kind == TARGET_CHARACTER || target.kind == TARGET_NPC;
}

typedef enum {
    INPUT_NOTHING, /* Only its sequence is to be stored. */
    INPUT_ATTACH,  /* A client holds the character present. */
    INPUT_DETACH,
    INPUT_LOGOUT,
    INPUT_INTENT,
    INPUT_DIRECTION,
    INPUT_STOP,
    INPUT_FOLLOW,
    INPUT_CHAT,
    INPUT_ACTION,
} InputKind;

/* What the client was told about an intent. */
typedef enum { ANSWER_STARTED, ANSWER_ARRIVED, ANSWER_BLOCKED } IntentAnswer;

typedef struct {
    InputKind kind;
    int64_t character_no;
    /* With no sequence, an action has SEQUENCE_NONE, and any other message has a token_no of 0. */
    int64_t token_no, sequence;
    int64_t number; /* Rises with each input to a world. */
    Tile requested;
    bool nearest;
    IntentAnswer answer;
    Direction direction;
    Target target;
    char *text;        /* A chat's text, or an action's members, as JSON. */
    char *action_name; /* As plain text. */
} Input;

typedef ARRAY(Input) InputList;

void input_free(Input *input);
void input_list_clear(InputList *inputs); /* Keeps the array. */

typedef struct {
    int64_t command_id, character_no; /* character_no is 0 for a command to the world. */
    char *character_id, *kind;
    json_t *arguments; /* Without data and metadata. */
    char *payload;     /* Either of those two, as JSON. */
} GameCommand;

typedef ARRAY(GameCommand) CommandList;

void command_list_free(CommandList *commands);
#endif
