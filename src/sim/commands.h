/* What the files that apply game code's commands share. */
#ifndef WAYSTONE_SIM_COMMANDS_H
#define WAYSTONE_SIM_COMMANDS_H
#include "sim/state.h"

/* Returns the outcome, or NULL if that is reported later. The actor is NULL in a command to the world. */
typedef const char *CommandHandler(Sim *sim, Actor *actor, const GameCommand *command);

typedef struct {
    const char *kind;
    CommandHandler *apply;
    bool is_write; /* It tells of a change that is made already, and raises no command_done. */
} CommandKind;

/* Each ends with an entry that has no kind. */
extern const CommandKind CHARACTER_COMMANDS[], WORLD_COMMANDS[], NPC_COMMANDS[];

extern const char OUTCOME_DONE[], OUTCOME_NOT_FOUND[];

const char *command_text(const GameCommand *command, const char *key); /* Empty if it has none. */
bool command_flag(const GameCommand *command, const char *key);
int32_t command_coordinate(const json_t *value);
Tile command_tile(const GameCommand *command); /* From x and y. */
#endif
