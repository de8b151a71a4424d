/* Commands and writes to one character. */
#include "base/json.h"
#include "sim/actions.h"
#include "sim/actor.h"
#include "sim/character.h"
#include "sim/commands.h"
#include "sim/errand.h"
#include "sim/events.h"
#include "sim/places.h"
#include "sim/planner.h"

#include <math.h>

static bool names_another_world(const Sim *sim, const GameCommand *command) {
    return *command_text(command, "world") && strcmp(command_text(command, "world"), sim->rules.world) != 0;
}

static const char *move(Sim *sim, Actor *actor, const GameCommand *command) {
    character_arrive(sim, actor);
    errand_start(sim, actor,
                 (Errand){.kind = ERRAND_WALK,
                          .requested = command_tile(command),
                          .nearest = command_flag(command, "nearest"),
                          .command_id = command->command_id});
    return NULL;
}

static const char *stop(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)command;
    errand_halt(sim, actor, REASON_STOPPED);
    return OUTCOME_DONE;
}

static const char *teleport(Sim *sim, Actor *actor, const GameCommand *command) {
    Tile tile = command_tile(command);
    if (!names_another_world(sim, command)) {
        actor_teleport(sim, actor, tile);
        return "reached";
    }
    places_depart(sim, actor, command_text(command, "world"),
                  json_pack("{sisisI}", "tile_x", tile.x, "tile_y", tile.y, "command_id",
                            (json_int_t)command->command_id));
    return NULL;
}

/* The second half of a change of world: the row is already here. */
static const char *arrive(Sim *sim, Actor *actor, const GameCommand *command) {
    if (command_flag(command, "present"))
        character_arrive(sim, actor);
    if (actor->present)
        actor_announce_move(sim, actor, STATUS_REACHED)->teleported = true;
    character_add_arrival(sim, actor);
    places_note_areas(sim, actor, NULL, &actor->tile);
    int64_t teleport_id = json_whole_field(command->arguments, "command_id", 0);
    if (teleport_id)
        event_command_done(sim, teleport_id, command->character_id, "reached");
    return NULL;
}

static const char *follow(Sim *sim, Actor *actor, const GameCommand *command) {
    Errand errand = {
        .kind = ERRAND_FOLLOW, .requested = actor->tile, .target = target_from(command->arguments)};
    if (!target_is_actor(errand.target) || !actor_find(sim, errand.target)) {
        errand_free(&errand);
        return OUTCOME_NOT_FOUND;
    }
    character_arrive(sim, actor);
    errand_start(sim, actor, errand);
    return actor->frozen ? "frozen" : OUTCOME_DONE;
}

static const char *describe(Sim *sim, Actor *actor, const GameCommand *command) {
    ProfileFields fields = profile_fields(actor->profile);
    const char *name = json_text_field(command->arguments, "display_name");
    fields.display_name = name ? name : fields.display_name;
    fields.detail = command->payload ? command->payload : fields.detail;
    actor_set_profile(sim, actor, profile_from(fields));
    return OUTCOME_DONE;
}

static const char *freeze(Sim *sim, Actor *actor, const GameCommand *command) {
    actor->frozen = command_flag(command, "frozen");
    actor->unsaved |= UNSAVED_ROW;
    if (actor->frozen)
        errand_halt(sim, actor, REASON_FROZEN);
    return OUTCOME_DONE;
}

static const char *set_access(Sim *sim, Actor *actor, const GameCommand *command) {
    if (names_another_world(sim, command))
        return OUTCOME_DONE;
    const MapObject *gate = gates_find(&sim->gates, command_text(command, "name"));
    if (!gate)
        return OUTCOME_NOT_FOUND;
    AccessRule rule = ACCESS_BY_LOCK;
    if (json_is_boolean(json_object_get(command->arguments, "allowed")))
        rule = command_flag(command, "allowed") ? ACCESS_ALLOWED : ACCESS_DENIED;
    access_set(&actor->access, gate->name, rule);
    actor->unsaved |= UNSAVED_ROW;
    Change *change = actor_announce(sim, actor, CHANGE_ACCESS);
    change_set_text(sim, change, gate->name);
    change->setting = rule;
    planner_review_gate(sim, actor, gate);
    return OUTCOME_DONE;
}

static const char *delete_character(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)command;
    character_leave(sim, actor);
    actor->removed = true;
    sim->tick->has_deletions = true;
    return NULL;
}

static const char *set_movement(Sim *sim, Actor *actor, const GameCommand *command) {
    ProfileFields fields = profile_fields(actor->profile);
    const char *movement = json_text_field(command->arguments, "movement");
    const json_t *speed = json_object_get(command->arguments, "speed");
    fields.movement = movement ? movement : fields.movement;
    fields.speed = json_is_number(speed) ? speed_from_factor(json_number_value(speed)) : fields.speed;
    actor_set_profile(sim, actor, profile_from(fields));
    return OUTCOME_DONE;
}

static const char *set_hidden(Sim *sim, Actor *actor, const GameCommand *command) {
    actor_set_hidden(sim, actor, command_flag(command, "hidden"));
    return OUTCOME_DONE;
}

static const char *kick(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)command;
    character_leave(sim, actor);
    return OUTCOME_DONE;
}

static const char *mute(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)sim;
    actor->muted_until = json_number_value(json_object_get(command->arguments, "until"));
    actor->unsaved |= UNSAVED_ROW;
    return OUTCOME_DONE;
}

static const char *set_private_state(Sim *sim, Actor *actor, const GameCommand *command) {
    const char *key = command_text(command, "key");
    const char *value = command->payload && strcmp(command->payload, "null") != 0 ? command->payload : NULL;
    private_values_set(&actor->private_values, key, value);
    character_announce_private_value(sim, actor, key, value, false);
    return OUTCOME_DONE;
}

static const char *give_result(Sim *sim, Actor *actor, const GameCommand *command) {
    const json_t *latest = json_object_get(command->arguments, "cooldown_until");
    if (command_flag(command, "ends_cooldown"))
        action_end_cooldown(sim, actor, command_text(command, "name"),
                            json_is_number(latest) ? json_number_value(latest) : INFINITY);
    if (!command->payload)
        return OUTCOME_DONE;
    ActionResult result = {json_whole_field(command->arguments, "token_no", 0),
                           json_whole_field(command->arguments, "sequence", SEQUENCE_NONE), sim->now,
                           command->payload};
    action_results_add(&actor->results, result);
    character_announce_result(sim, actor, &result, false);
    return OUTCOME_DONE;
}

static const char *send_message(Sim *sim, Actor *actor, const GameCommand *command) {
    change_set_text(sim, actor_announce(sim, actor, CHANGE_PRIVATE_MESSAGE),
                    command->payload ? command->payload : "null");
    return OUTCOME_DONE;
}

const CommandKind CHARACTER_COMMANDS[] = {
    {"private_state", set_private_state, true},
    {"action_result", give_result, true},
    {"move", move, false},
    {"stop", stop, false},
    {"teleport", teleport, false},
    {"arrive", arrive, false},
    {"follow", follow, false},
    {"rename", describe, false},
    {"set_metadata", describe, false},
    {"set_movement", set_movement, false},
    {"set_hidden", set_hidden, false},
    {"freeze", freeze, false},
    {"set_access", set_access, false},
    {"kick", kick, false},
    {"mute", mute, false},
    {"delete", delete_character, false},
    {"message", send_message, false},
    {0},
};
