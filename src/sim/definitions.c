#include "sim/definitions.h"

#include "base/json.h"
#include "base/log.h"

#include <stdatomic.h>

typedef struct {
    char *name;
    ARRAY(CostOverride) costs;
    bool blocks;
} MovementDefinition;

struct Definitions {
    atomic_uint references;
    int64_t version;
    char *text;
    ARRAY(ActionDefinition) actions;
    Table actions_by_name;
    ARRAY(Terrain) terrains;
    ARRAY(MovementDefinition) movements;
};

static int64_t number_or(const json_t *value, int64_t least, int64_t most, int64_t otherwise) {
    json_whole_number(value, least, most, &otherwise);
    return otherwise;
}

static bool flag_or(const json_t *object, const char *key, bool otherwise) {
    const json_t *value = json_object_get(object, key);
    return json_is_boolean(value) ? json_is_true(value) : otherwise;
}

const char *const TARGET_KIND_NAMES[] = {[TARGET_CHARACTER] = "character",
                                         [TARGET_NPC] = "npc",
                                         [TARGET_OBJECT] = "object",
                                         [TARGET_PROP] = "prop",
                                         [TARGET_TILE] = "tile"};

static TargetKind read_target_kind(const char *name) {
    for (TargetKind kind = TARGET_CHARACTER; name && kind <= TARGET_TILE; kind++)
        if (strcmp(name, TARGET_KIND_NAMES[kind]) == 0)
            return kind;
    return TARGET_NONE;
}

static ActionDefinition read_action(const char *name, const json_t *action) {
    return (ActionDefinition){text_copy(name),
                              (int32_t)number_or(json_object_get(action, "reach"), 0, ACTION_MAX_REACH, 1),
                              flag_or(action, "needs_sight", false),
                              flag_or(action, "has_handler", false),
                              number_or(json_object_get(action, "cooldown_ms"), 0, JSON_MAX_WHOLE, 0),
                              read_target_kind(json_string_value(json_object_get(action, "target")))};
}

static Terrain read_terrain(const char *name, const json_t *terrain) {
    bool solid = flag_or(terrain, "solid", false);
    return (Terrain){.name = text_copy(name),
                     .solid = solid,
                     .blocks_sight = flag_or(terrain, "blocks_sight", solid),
                     .cost = (uint8_t)number_or(json_object_get(terrain, "cost"), 1, MAX_TILE_COST, 1)};
}

static MovementDefinition read_movement(const char *name, const json_t *movement) {
    MovementDefinition definition = {.name = text_copy(name), .blocks = flag_or(movement, "blocks", true)};
    const char *terrain;
    json_t *cost;
    json_object_foreach (json_object_get(movement, "costs"), terrain, cost)
        *ARRAY_ADD(&definition.costs) =
            (CostOverride){text_copy(terrain), (uint8_t)number_or(cost, 1, MAX_TILE_COST, CANNOT_ENTER)};
    return definition;
}

Definitions *definitions_from_json(const char *text) {
    Definitions *definitions = NEW(Definitions);
    json_t *root = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL), *value;
    const char *name;
    atomic_init(&definitions->references, 1);
    definitions->text = text_copy(text);
    definitions->version = number_or(json_object_get(root, "version"), 0, JSON_MAX_WHOLE, 0);
    json_object_foreach (json_object_get(root, "actions"), name, value)
        *ARRAY_ADD(&definitions->actions) = read_action(name, value);
    json_object_foreach (json_object_get(root, "terrains"), name, value)
        *ARRAY_ADD(&definitions->terrains) = read_terrain(name, value);
    json_object_foreach (json_object_get(root, "movements"), name, value)
        *ARRAY_ADD(&definitions->movements) = read_movement(name, value);
    json_decref(root);
    ARRAY_EACH (action, &definitions->actions)
        table_put(&definitions->actions_by_name, TEXT_KEY(action->name), action);
    return definitions;
}

Definitions *definitions_retain(Definitions *definitions) {
    if (definitions)
        atomic_fetch_add_explicit(&definitions->references, 1, memory_order_relaxed);
    return definitions;
}

void definitions_release(Definitions *definitions) {
    if (!definitions || atomic_fetch_sub_explicit(&definitions->references, 1, memory_order_acq_rel) != 1)
        return;
    ARRAY_EACH (action, &definitions->actions)
        free(action->name);
    ARRAY_EACH (terrain, &definitions->terrains)
        free((char *)terrain->name);
    ARRAY_EACH (movement, &definitions->movements) {
        ARRAY_EACH (cost, &movement->costs)
            free((char *)cost->terrain);
        ARRAY_FREE(&movement->costs);
        free(movement->name);
    }
    table_free(&definitions->actions_by_name);
    ARRAY_FREE(&definitions->actions);
    ARRAY_FREE(&definitions->terrains);
    ARRAY_FREE(&definitions->movements);
    free(definitions->text);
    free(definitions);
}

int64_t definitions_version(const Definitions *definitions) {
    return definitions->version;
}

const char *definitions_json(const Definitions *definitions) {
    return definitions->text;
}

const ActionDefinition *definitions_find_action(const Definitions *definitions, const char *name) {
    return definitions && name ? table_get(&definitions->actions_by_name, TEXT_KEY(name)) : NULL;
}

void definitions_apply(const Definitions *definitions, Landscape *landscape) {
    ARRAY_EACH (terrain, &definitions->terrains)
        if (!landscape_define_terrain(landscape, *terrain))
            log_warning("cannot define terrain \"%s\": there are too many", terrain->name);
    ARRAY_EACH (movement, &definitions->movements)
        if (!landscape_define_movement(landscape, movement->name, movement->costs.items,
                                       movement->costs.count, movement->blocks))
            log_warning("cannot define movement \"%s\": there are too many", movement->name);
}
