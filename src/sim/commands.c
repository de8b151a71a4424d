/* Finds a command's handler, and reports its outcome. */
#include "sim/commands.h"

#include "base/json.h"
#include "sim/events.h"
#include "sim/refusal.h"

const char OUTCOME_DONE[] = "done", OUTCOME_NOT_FOUND[] = "not_found";

const char *command_text(const GameCommand *command, const char *key) {
    const char *text = json_text_field(command->arguments, key);
    return text ? text : "";
}

bool command_flag(const GameCommand *command, const char *key) {
    return json_is_true(json_object_get(command->arguments, key));
}

int32_t command_coordinate(const json_t *value) {
    int64_t coordinate = 0;
    json_whole_number(value, -TARGET_MAX_COORDINATE, TARGET_MAX_COORDINATE, &coordinate);
    return (int32_t)coordinate;
}

Tile command_tile(const GameCommand *command) {
    return (Tile){command_coordinate(json_object_get(command->arguments, "x")),
                  command_coordinate(json_object_get(command->arguments, "y"))};
}

static const CommandKind *find_in(const CommandKind *kinds, const char *kind) {
    while (kinds->kind && strcmp(kinds->kind, kind) != 0)
        kinds++;
    return kinds->kind ? kinds : NULL;
}

static const CommandKind *find_kind(const GameCommand *command) {
    const CommandKind *kind = command->character_no ? find_in(CHARACTER_COMMANDS, command->kind) : NULL;
    kind = kind ? kind : find_in(WORLD_COMMANDS, command->kind);
    return kind ? kind : find_in(NPC_COMMANDS, command->kind);
}

bool command_can_be_refused(const GameCommand *command) {
    const CommandKind *kind = find_kind(command);
    return kind && !kind->is_write && strcmp(command->kind, "arrive") != 0;
}

const char *command_npc_id(const GameCommand *command) {
    return find_in(NPC_COMMANDS, command->kind) ? command_text(command, "npc_id") : NULL;
}

static const char *dispatch(Sim *sim, Actor *actor, const GameCommand *command, const CommandKind *kind) {
    if (command->character_no && (!actor || actor->removed))
        return OUTCOME_NOT_FOUND;
    return kind && command->arguments ? kind->apply(sim, actor, command) : "invalid";
}

void sim_apply_command(Sim *sim, const GameCommand *command) {
    Actor *actor = table_get(&sim->characters_by_no, VALUE_KEY(command->character_no));
    if (actor && actor->departed)
        return; /* It stays in the table, for the character's new world. */
    const CommandKind *kind = find_kind(command);
    bool is_write = kind && kind->is_write;
    if (actor) {
        actor->named_by_event |= !is_write;
        actor_touch(sim, actor);
    }
    const char *outcome = dispatch(sim, actor, command, kind);
    if (outcome && !is_write)
        event_command_done(sim, command->command_id, command->character_id, outcome);
    *ARRAY_ADD(&sim->tick->commands) =
        (TakenCommand){command->command_id, !outcome || outcome == OUTCOME_DONE};
    sim->wants_commit = true;
}
