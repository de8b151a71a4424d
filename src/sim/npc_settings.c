#include "base/json.h"
#include "sim/actor.h"
#include "sim/commands.h"
#include "sim/npc_mind.h"
#include "world/npc_limits.h"

/* The first release had none of these. A change to them leaves an NPC at what it was doing. */
static const char *const TRAITS[] = {"metadata",  "movement", "speed",   "reach",
                                     "repeat_ms", "notices",  "durable", "needs_sight"};

static size_t count_traits(const json_t *object) {
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(TRAITS); i++)
        count += json_object_get(object, TRAITS[i]) != NULL;
    return count;
}

bool npc_settings_interrupt(const json_t *changes) {
    return !json_object_size(changes) || count_traits(changes) < json_object_size(changes);
}

static int32_t read_range(const json_t *object, const char *key, int32_t least, int32_t most,
                          int32_t otherwise) {
    int64_t number = otherwise;
    json_whole_number(json_object_get(object, key), least, most, &number);
    return (int32_t)number;
}

static Behavior read_behavior(const json_t *object) {
    static const char *const names[] = {"static", "wander", "patrol", "chase", "flee", "escort"};
    const char *name = json_text_field(object, "behavior");
    for (size_t i = 0; name && i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return (Behavior)i;
    return BEHAVIOR_STATIC;
}

static Target read_target(const json_t *object) {
    const char *character_id = json_text_field(object, "target_character_id");
    const char *npc_id = json_text_field(object, "target_npc_id");
    if (character_id)
        return (Target){.kind = TARGET_CHARACTER, .id = text_copy(character_id)};
    return (Target){.kind = npc_id ? TARGET_NPC : TARGET_NONE, .id = text_copy(npc_id)};
}

static Tile read_point(const json_t *point) {
    return (Tile){command_coordinate(json_array_get(point, 0)), command_coordinate(json_array_get(point, 1))};
}

void npc_settings_read(NpcSettings *settings, const json_t *object) {
    const json_t *idle_chance = json_object_get(object, "idle_chance"), *point;
    const json_t *move = json_object_get(object, "move");
    Buffer json = {0};
    if (json_is_object(object))
        buffer_add_json(&json, object);
    else
        buffer_add_text(&json, "{}");
    npc_settings_free(settings);
    *settings = (NpcSettings){
        .behavior = read_behavior(object),
        .wander_radius = read_range(object, "wander_radius", 0, NPC_MAX_WANDER_RADIUS, 3),
        .sight_range = read_range(object, "sight_range", 0, NPC_MAX_SIGHT_RANGE, 6),
        .leash_range = read_range(object, "leash_range", 0, NPC_MAX_LEASH_RANGE, 12),
        .repeat_ms = read_range(object, "repeat_ms", NPC_MIN_REPEAT_MS, NPC_MAX_REPEAT_MS, 0),
        .reach = {(uint8_t)read_range(object, "reach", 1, NPC_MAX_REACH, 1),
                  json_is_true(json_object_get(object, "needs_sight"))},
        .has_reach = json_object_get(object, "reach") != NULL,
        .notices = json_is_true(json_object_get(object, "notices")),
        .durable = json_is_true(json_object_get(object, "durable")),
        .idle_chance = json_is_number(idle_chance) ? json_number_value(idle_chance) : 0.5,
        .target = read_target(object),
        .move_command_id = json_whole_field(move, "command_id", 0),
        .move_to = read_point(json_object_get(move, "to")),
        .json = buffer_take(&json),
    };
    settings->tells_own_tile = count_traits(object) || settings->target.kind;
    size_t index;
    json_array_foreach (json_object_get(object, "patrol"), index, point)
        *ARRAY_ADD(&settings->patrol) = read_point(point);
}

void npc_settings_free(NpcSettings *settings) {
    ARRAY_FREE(&settings->patrol);
    free(settings->target.id);
    free(settings->json);
}

Profile *npc_profile(const char *id, const json_t *settings) {
    const char *name = json_text_field(settings, "display_name");
    const json_t *metadata = json_object_get(settings, "metadata"),
                 *speed = json_object_get(settings, "speed");
    Buffer definition_json = {0}, metadata_json = {0};
    buffer_add_json(&definition_json, json_object_get(settings, "definition_id"));
    buffer_add_json(&metadata_json, metadata);
    Profile *profile = profile_from((ProfileFields){
        .id = id,
        .display_name = name ? name : id,
        .detail = buffer_text(&definition_json),
        .npc_metadata = json_is_object(metadata) ? buffer_text(&metadata_json) : NULL,
        .movement = json_text_field(settings, "movement"),
        .speed = json_is_number(speed) ? speed_from_factor(json_number_value(speed)) : SPEED_NORMAL});
    buffer_free(&definition_json);
    buffer_free(&metadata_json);
    return profile;
}

void npc_change_settings(Sim *sim, Actor *actor, const json_t *changes, bool are_visible) {
    json_t *merged = json_loads(actor->npc->settings.json, 0, NULL), *value;
    const char *key;
    json_object_foreach ((json_t *)changes, key, value) {
        if (json_is_null(value))
            json_object_del(merged, key);
        else
            json_object_set(merged, key, value);
    }
    npc_settings_read(&actor->npc->settings, merged);
    actor->unsaved |= UNSAVED_ROW | UNSAVED_SETTINGS;
    actor_touch(sim, actor);
    if (are_visible)
        actor_set_profile(sim, actor, npc_profile(actor->profile->id, merged));
    json_decref(merged);
}
