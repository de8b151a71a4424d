/* Applies game code's commands. Each handler returns the outcome, or NULL if that is reported later. */
#include "base/json.h"
#include "sim/actor.h"
#include "sim/character.h"
#include "sim/errand.h"
#include "sim/events.h"
#include "sim/npc.h"
#include "sim/places.h"
#include "sim/planner.h"

typedef const char *Handler(Sim *sim, Actor *actor, const GameCommand *command);

static const char DONE[] = "done", NOT_FOUND[] = "not_found";

static const char *text_of(const GameCommand *command, const char *key) {
    const char *text = json_text_field(command->arguments, key);
    return text ? text : "";
}

static bool flag_of(const GameCommand *command, const char *key) {
    return json_is_true(json_object_get(command->arguments, key));
}

static Tile tile_of(const GameCommand *command) {
    int64_t x = 0, y = 0;
    json_whole_number(json_object_get(command->arguments, "x"), -TARGET_MAX_COORDINATE, TARGET_MAX_COORDINATE,
                      &x);
    json_whole_number(json_object_get(command->arguments, "y"), -TARGET_MAX_COORDINATE, TARGET_MAX_COORDINATE,
                      &y);
    return (Tile){(int32_t)x, (int32_t)y};
}

static bool names_another_world(const Sim *sim, const GameCommand *command) {
    return *text_of(command, "world") && strcmp(text_of(command, "world"), sim->rules.world) != 0;
}

static const char *move(Sim *sim, Actor *actor, const GameCommand *command) {
    character_arrive(sim, actor);
    errand_start(sim, actor,
                 (Errand){.kind = ERRAND_WALK,
                          .requested = tile_of(command),
                          .nearest = flag_of(command, "nearest"),
                          .command_id = command->command_id});
    return NULL;
}

static const char *stop(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)command;
    errand_halt(sim, actor, REASON_STOPPED);
    return DONE;
}

static const char *teleport(Sim *sim, Actor *actor, const GameCommand *command) {
    Tile tile = tile_of(command);
    if (!names_another_world(sim, command)) {
        actor_teleport(sim, actor, tile);
        return "reached";
    }
    places_depart(sim, actor, text_of(command, "world"),
                  json_pack("{sisisI}", "tile_x", tile.x, "tile_y", tile.y, "command_id",
                            (json_int_t)command->command_id));
    return NULL;
}

/* The second half of a change of world: the row is already here. */
static const char *arrive(Sim *sim, Actor *actor, const GameCommand *command) {
    if (flag_of(command, "present"))
        character_arrive(sim, actor);
    if (actor->present)
        actor_announce_move(sim, actor, STATUS_REACHED)->teleported = true;
    character_add_step(sim, actor, STEP_ARRIVED, actor->tile, true);
    places_note_areas(sim, actor, NULL, &actor->tile);
    int64_t teleport_id = json_whole_field(command->arguments, "command_id", 0);
    if (teleport_id)
        event_command_done(sim, teleport_id, command->character_id, "reached");
    return NULL;
}

static const char *follow(Sim *sim, Actor *actor, const GameCommand *command) {
    Errand errand = {
        .kind = ERRAND_FOLLOW, .requested = actor->tile, .target = target_from(command->arguments)};
    if (!errand.target.kind || !actor_find(sim, errand.target)) {
        errand_free(&errand);
        return NOT_FOUND;
    }
    character_arrive(sim, actor);
    errand_start(sim, actor, errand);
    return actor->frozen ? "frozen" : DONE;
}

static const char *describe(Sim *sim, Actor *actor, const GameCommand *command) {
    const Profile *old = actor->profile;
    const char *name = json_text_field(command->arguments, "display_name");
    actor_set_profile(sim, actor,
                      profile_new(old->character_no, old->id, name ? name : old->display_name,
                                  command->payload ? command->payload : old->detail));
    return DONE;
}

static const char *freeze(Sim *sim, Actor *actor, const GameCommand *command) {
    actor->frozen = flag_of(command, "frozen");
    actor->unsaved |= UNSAVED_ROW;
    if (actor->frozen)
        errand_halt(sim, actor, REASON_FROZEN);
    return DONE;
}

static const char *set_access(Sim *sim, Actor *actor, const GameCommand *command) {
    if (names_another_world(sim, command))
        return DONE;
    const MapObject *gate = gates_find(&sim->gates, text_of(command, "name"));
    if (!gate)
        return NOT_FOUND;
    AccessRule rule = ACCESS_BY_LOCK;
    if (json_is_boolean(json_object_get(command->arguments, "allowed")))
        rule = flag_of(command, "allowed") ? ACCESS_ALLOWED : ACCESS_DENIED;
    access_set(&actor->access, gate->name, rule);
    actor->unsaved |= UNSAVED_ROW;
    Change *change = actor_announce(sim, actor, CHANGE_ACCESS);
    change_set_text(sim, change, gate->name);
    change->setting = rule;
    planner_review_gate(sim, actor, gate);
    return DONE;
}

static const char *delete_character(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)command;
    character_leave(sim, actor);
    actor->removed = true;
    sim->tick->has_deletions = true;
    return NULL;
}

static const char *send_message(Sim *sim, Actor *actor, const GameCommand *command) {
    const Map *map = catalog_find_map(sim->catalog, text_of(command, "map_id"));
    Change *change;
    if (actor)
        change = actor_announce(sim, actor, CHANGE_PRIVATE_MESSAGE);
    else if (map)
        change = sim_announce(sim, CHANGE_MAP_MESSAGE, (uint32_t)(map - sim->catalog->maps.items));
    else if (*text_of(command, "map_id"))
        return NOT_FOUND;
    else
        change = sim_announce(sim, CHANGE_WORLD_MESSAGE, NO_MAP);
    change_set_text(sim, change, command->payload ? command->payload : "null");
    return DONE;
}

static Actor *find_npc(const Sim *sim, const GameCommand *command) {
    return actor_find(sim, (Target){.kind = TARGET_NPC, .id = (char *)text_of(command, "npc_id")});
}

static const char *spawn_npc(Sim *sim, Actor *actor, const GameCommand *command) {
    if (find_npc(sim, command))
        return "exists";
    if (sim->npcs_by_id.count >= WORLD_MAX_NPCS)
        return "too_many";
    const json_t *settings = json_object_get(command->arguments, "settings");
    Buffer text = {0};
    buffer_add_json(&text, settings);
    sim_add_npc(sim, text_of(command, "npc_id"), tile_of(command), tile_of(command),
                facing_from_name(json_text_field(settings, "facing")), buffer_text(&text));
    buffer_free(&text);
    actor = find_npc(sim, command);
    actor->unsaved |= UNSAVED_ROW | UNSAVED_SETTINGS;
    return DONE;
}

static const char *remove_npc(Sim *sim, Actor *actor, const GameCommand *command) {
    actor = find_npc(sim, command);
    if (!actor)
        return NOT_FOUND;
    actor_disappear(sim, actor);
    *ARRAY_ADD(&sim->tick->removed_npcs) = text_copy(actor->profile->id);
    return DONE;
}

static const char *steer_npc(Sim *sim, Actor *actor, const GameCommand *command) {
    actor = find_npc(sim, command);
    if (!actor)
        return NOT_FOUND;
    Tile home = tile_of(command);
    npc_steer(sim, actor, json_is_number(json_object_get(command->arguments, "x")) ? &home : NULL,
              json_object_get(command->arguments, "settings"));
    return DONE;
}

static const char *lock(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)actor;
    if (!gates_find(&sim->gates, text_of(command, "name")))
        return NOT_FOUND;
    sim_set_locked(sim, text_of(command, "name"), flag_of(command, "locked"));
    return DONE;
}

/* The outcome of a deletion, which ran on another connection. */
static const char *report(Sim *sim, Actor *actor, const GameCommand *command) {
    (void)actor;
    event_command_done(sim, json_whole_field(command->arguments, "command_id", 0),
                       text_of(command, "character_id"), text_of(command, "outcome"));
    return NULL;
}

static const struct {
    const char *kind;
    Handler *apply;
    bool needs_character;
} HANDLERS[] = {
    {"move", move, true},
    {"stop", stop, true},
    {"teleport", teleport, true},
    {"arrive", arrive, true},
    {"follow", follow, true},
    {"rename", describe, true},
    {"set_metadata", describe, true},
    {"freeze", freeze, true},
    {"set_access", set_access, true},
    {"delete", delete_character, true},
    {"message", send_message, false},
    {"spawn_npc", spawn_npc, false},
    {"remove_npc", remove_npc, false},
    {"steer_npc", steer_npc, false},
    {"lock", lock, false},
    {"report", report, false},
};

static const char *dispatch(Sim *sim, Actor *actor, const GameCommand *command) {
    if (command->character_no && (!actor || actor->removed))
        return NOT_FOUND;
    for (size_t i = 0; i < COUNT_OF(HANDLERS); i++)
        if (strcmp(HANDLERS[i].kind, command->kind) == 0 && command->arguments &&
            (actor || !HANDLERS[i].needs_character))
            return HANDLERS[i].apply(sim, actor, command);
    return "invalid";
}

void sim_apply_command(Sim *sim, const GameCommand *command) {
    Actor *actor = table_get(&sim->characters_by_no, VALUE_KEY(command->character_no));
    if (actor && actor->departed)
        return; /* It stays in the table, for the character's new world. */
    if (actor)
        actor->named_by_event = true;
    const char *outcome = dispatch(sim, actor, command);
    if (outcome)
        event_command_done(sim, command->command_id, command->character_id, outcome);
    *ARRAY_ADD(&sim->tick->commands) = (TakenCommand){command->command_id, !outcome || outcome == DONE};
}
