/* Commands to NPCs. */
#include "base/json.h"
#include "sim/actor.h"
#include "sim/commands.h"
#include "sim/errand.h"
#include "sim/events.h"
#include "sim/npc.h"

static Actor *find_npc(const Sim *sim, const GameCommand *command) {
    return actor_find(sim, (Target){.kind = TARGET_NPC, .id = (char *)command_text(command, "npc_id")});
}

static const char *spawn_npc(Sim *sim, Actor *actor, const GameCommand *command) {
    if (find_npc(sim, command))
        return "exists";
    if (sim->npcs_by_id.count >= WORLD_MAX_NPCS)
        return "too_many";
    (void)actor;
    npc_spawn(sim, command_text(command, "npc_id"), command_tile(command),
              json_object_get(command->arguments, "settings"));
    return OUTCOME_DONE;
}

static const char *remove_npc(Sim *sim, Actor *actor, const GameCommand *command) {
    actor = find_npc(sim, command);
    if (!actor)
        return OUTCOME_NOT_FOUND;
    errand_drop(sim, actor);
    actor_disappear(sim, actor);
    *ARRAY_ADD(&sim->tick->removed_npcs) = text_copy(actor->profile->id);
    return OUTCOME_DONE;
}

static const char *steer_npc(Sim *sim, Actor *actor, const GameCommand *command) {
    actor = find_npc(sim, command);
    if (!actor)
        return OUTCOME_NOT_FOUND;
    Tile home = command_tile(command);
    bool has_home = json_is_number(json_object_get(command->arguments, "x"));
    npc_steer(sim, actor, has_home ? &home : NULL, json_object_get(command->arguments, "settings"));
    if (!has_home || npc_can_go_home(sim, actor))
        return OUTCOME_DONE;
    /* The home has changed all the same, and released games expect this outcome. */
    event_command_done_with_reason(sim, command->command_id, NULL, OUTCOME_DONE, reason_name(REASON_NO_PATH));
    return NULL;
}

static const char *move_npc(Sim *sim, Actor *actor, const GameCommand *command) {
    actor = find_npc(sim, command);
    if (!actor)
        return OUTCOME_NOT_FOUND;
    if (!rect_contains(sim->catalog->bounds, command_tile(command)))
        return status_name(STATUS_BLOCKED);
    npc_move(sim, actor, command_tile(command), command->command_id);
    return NULL;
}

static const char *teleport_npc(Sim *sim, Actor *actor, const GameCommand *command) {
    actor = find_npc(sim, command);
    if (!actor)
        return OUTCOME_NOT_FOUND;
    npc_teleport(sim, actor, command_tile(command));
    return status_name(STATUS_REACHED);
}

static const char *set_npc_target(Sim *sim, Actor *actor, const GameCommand *command) {
    actor = find_npc(sim, command);
    if (!actor)
        return OUTCOME_NOT_FOUND;
    npc_set_target(sim, actor, json_text_field(command->arguments, "character_id"),
                   json_text_field(command->arguments, "target_npc_id"));
    return OUTCOME_DONE;
}

static const char *set_npc_metadata(Sim *sim, Actor *actor, const GameCommand *command) {
    actor = find_npc(sim, command);
    if (!actor)
        return OUTCOME_NOT_FOUND;
    npc_set_metadata(sim, actor, command->payload ? command->payload : "{}");
    return OUTCOME_DONE;
}

const CommandKind NPC_COMMANDS[] = {
    {"move_npc", move_npc, false},
    {"teleport_npc", teleport_npc, false},
    {"set_npc_target", set_npc_target, false},
    {"set_npc_metadata", set_npc_metadata, false},
    {"spawn_npc", spawn_npc, false},
    {"remove_npc", remove_npc, false},
    {"steer_npc", steer_npc, false},
    {0},
};
