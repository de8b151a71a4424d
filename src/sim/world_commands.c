/* Commands and writes to a world. */
#include "base/json.h"
#include "sim/actor.h"
#include "sim/commands.h"
#include "sim/events.h"
#include "sim/props.h"

static const char *send_message(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)actor;
    const Map *map = catalog_find_map(sim->catalog, command_text(command, "map_id"));
    if (!map && *command_text(command, "map_id"))
        return OUTCOME_NOT_FOUND;
    Change *change = map ? sim_announce(sim, CHANGE_MAP_MESSAGE, (uint32_t)(map - sim->catalog->maps.items))
                         : sim_announce(sim, CHANGE_WORLD_MESSAGE, NO_MAP);
    change_set_text(sim, change, command->payload ? command->payload : "null");
    return OUTCOME_DONE;
}

static const char *lock(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)actor;
    if (!gates_find(&sim->gates, command_text(command, "name")))
        return OUTCOME_NOT_FOUND;
    sim_set_locked(sim, command_text(command, "name"), command_flag(command, "locked"));
    return OUTCOME_DONE;
}

/* The outcome of a deletion, which ran on another connection. */
static const char *report(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)actor;
    event_command_done_with_reason(sim, json_whole_field(command->arguments, "command_id", 0),
                                   command_text(command, "character_id"), command_text(command, "outcome"),
                                   json_string_value(json_object_get(command->arguments, "reason")));
    return NULL;
}

static const char *set_tiles(Sim *sim, Actor *actor, const GameCommand *command) {
    enum { X, Y, LENGTH, TERRAIN };
    (void)actor;
    size_t index;
    const json_t *run;
    json_array_foreach (json_object_get(command->arguments, "runs"), index, run)
        sim_set_tiles(
            sim,
            (Tile){command_coordinate(json_array_get(run, X)), command_coordinate(json_array_get(run, Y))},
            command_coordinate(json_array_get(run, LENGTH)), json_string_value(json_array_get(run, TERRAIN)));
    return OUTCOME_DONE;
}

static const char *set_prop(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)actor;
    sim_set_prop(sim, command_text(command, "prop_id"), command_tile(command),
                 json_text_field(command->arguments, "type"), command->payload,
                 command_flag(command, "triggers"));
    return OUTCOME_DONE;
}

static const char *remove_prop(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)actor;
    props_remove(sim, command_text(command, "prop_id"));
    return OUTCOME_DONE;
}

static const char *raise_timer(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)actor;
    Buffer *data = event_begin_for_world(sim, "timer");
    buffer_add_text(data, "\"timer_id\":");
    buffer_add_quoted(data, command_text(command, "timer_id"));
    buffer_format(data, ",\"data\":%s", command->payload ? command->payload : "null");
    event_end(sim);
    return OUTCOME_DONE;
}

/* It only wakes the world. The ticker finds for itself that the settings are new. */
static const char *reload(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)sim;
    (void)actor;
    (void)command;
    return OUTCOME_DONE;
}

const CommandKind WORLD_COMMANDS[] = {
    {"tiles", set_tiles, true},   {"prop", set_prop, true},  {"prop_removed", remove_prop, true},
    {"timer", raise_timer, true}, {"reload", reload, true},  {"message", send_message, false},
    {"lock", lock, false},        {"report", report, false}, {0},
};
