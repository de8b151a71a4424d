/* What reaches a simulation from outside: clients' inputs and game code's commands. */
#ifndef WAYSTONE_SIM_INPUT_H
#define WAYSTONE_SIM_INPUT_H
#include "sim/motion.h"

#include <jansson.h>

enum { TARGET_MAX_COORDINATE = 1000000000, GAME_MESSAGE_MAX_BYTES = 16 << 10 };

typedef enum { TARGET_NONE, TARGET_CHARACTER, TARGET_NPC, TARGET_OBJECT } TargetKind;

typedef struct {
    TargetKind kind;
    char *id;
} Target;

const char *target_key(TargetKind kind);  /* "character_id", "npc_id" or "object". */
Target target_from(const json_t *object); /* By the first of those keys that holds a string. */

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
    int64_t token_no, sequence; /* token_no is 0 if the message had no sequence. */
    int64_t number;             /* Rises with each input to a world. */
    Tile requested;
    bool nearest;
    IntentAnswer answer;
    Direction direction;
    Target target;
    char *text; /* A chat's text, or an action's members, as JSON. */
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
