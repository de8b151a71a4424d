/* Commands to NPCs. */
#include "base/json.h"
#include "sim/actor.h"
#include "sim/commands.h"
#include "sim/npc.h"

static Actor *find_npc(const Sim *sim, const GameCommand *command) {
    return actor_find(sim, (Target){.kind = TARGET_NPC, .id = (char *)command_text(command, "npc_id")});
}

static const char *spawn_npc(Sim *sim, Actor *actor, const GameCommand *command) {
    if (find_npc(sim, command))
        return "exists";
    if (sim->npcs_by_id.count >= WORLD_MAX_NPCS)
        return "too_many";
    const json_t *settings = json_object_get(command->arguments, "settings");
    Buffer text = {0};
    buffer_add_json(&text, settings);
    sim_add_npc(sim, command_text(command, "npc_id"), command_tile(command), command_tile(command),
                facing_from_name(json_text_field(settings, "facing")), buffer_text(&text));
    buffer_free(&text);
    actor = find_npc(sim, command);
    actor->unsaved |= UNSAVED_ROW | UNSAVED_SETTINGS;
    return OUTCOME_DONE;
}

static const char *remove_npc(Sim *sim, Actor *actor, const GameCommand *command) {
    actor = find_npc(sim, command);
    if (!actor)
        return OUTCOME_NOT_FOUND;
    actor_disappear(sim, actor);
    *ARRAY_ADD(&sim->tick->removed_npcs) = text_copy(actor->profile->id);
    return OUTCOME_DONE;
}

static const char *steer_npc(Sim *sim, Actor *actor, const GameCommand *command) {
    actor = find_npc(sim, command);
    if (!actor)
        return OUTCOME_NOT_FOUND;
    Tile home = command_tile(command);
    npc_steer(sim, actor, json_is_number(json_object_get(command->arguments, "x")) ? &home : NULL,
              json_object_get(command->arguments, "settings"));
    return OUTCOME_DONE;
}

const CommandKind NPC_COMMANDS[] = {
    {"spawn_npc", spawn_npc, false},
    {"remove_npc", remove_npc, false},
    {"steer_npc", steer_npc, false},
    {0},
};
