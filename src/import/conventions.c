#include "import/conventions.h"

#include "import/names.h"
#include "import/properties.h"

/* The first row that matches decides. A type counts by its last words: "GuardNpc" is an NPC. */
static const struct {
    ObjectKind kind;
    const char *types, *layers;
} words[] = {
    {OBJECT_NPC, "npc|npcspawn|npcposition|enemy|enemyspawn|monster|monsterspawn|mob|mobspawn|zombie",
     "npc|npcs|npcspawns|enemies|enemyspawns|monsters|monsterspawns|mobs"},
    {OBJECT_PORTAL, "portal|warp|teleport|teleporter", "portals|warps|teleports|teleporters"},
    {OBJECT_DOOR, "door|gate", "doors|gates"},
    {OBJECT_AREA, "area|zone|region|room|trigger", "areas|zones|regions|rooms|trigger|triggers"},
};

#define SPAWN_LAYER_NAMES                                                                                    \
    "start|spawn|spawns|spawner|spawners|spawnpoint|spawnpoints|playerspawn|playerspawns"

const char *conventions_teleport_action(const json_t *properties) {
    static const char action[] = "transition_teleport ";
    const char *name, *arguments = NULL;
    const json_t *value;
    json_object_foreach ((json_t *)properties, name, value) {
        const char *text = json_is_string(value) ? json_string_value(value) : "";
        if (strstr(text, "variable_set"))
            return NULL; /* A scene that depends on the story's state. */
        if (strncmp(text, action, strlen(action)) == 0)
            arguments = text + strlen(action);
    }
    return arguments;
}

/* A door may refer to its key or its lever, so there only a field's name makes it a target. */
const json_t *conventions_target(const Draft *draft) {
    const json_t *target = properties_reference(draft->properties, DESTINATION_OBJECT_NAMES);
    return target || name_ends_with(draft->type, "door|gate") ? target : draft->link;
}

static bool leads_somewhere(const Draft *draft, ObjectKind kind) {
    const json_t *properties = draft->properties;
    if (properties_reference(properties, DESTINATION_MAP_NAMES "|" DESTINATION_WORLD_NAMES) ||
        conventions_teleport_action(properties))
        return true;
    /* On anything else, "target" or "map" may mean something of the game's own. */
    return (kind == OBJECT_PORTAL || kind == OBJECT_DOOR ||
            name_ends_with(draft->type, "exit|stairs|ladder|transition")) &&
           (conventions_target(draft) || properties_reference(properties, "map|world") ||
            properties_find(properties, TILE_X_NAMES "|" PIXEL_X_NAMES "|" PLAIN_X_NAMES));
}

static ObjectKind kind_by_type(const char *type) {
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (name_ends_with(type, words[i].types))
            return words[i].kind;
    return name_is(type, MAIN_SPAWN_NAMES) ? OBJECT_SPAWN : OBJECT_OTHER;
}

static ObjectKind kind_by_layer(const Layer *layer) {
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (name_is(layer->name, words[i].layers))
            return words[i].kind;
    return name_is(layer->name, SPAWN_LAYER_NAMES) ? OBJECT_SPAWN : OBJECT_OTHER;
}

static ObjectKind kind_of_untyped(const Draft *draft, const Layer *layer) {
    if (draft->shape.kind == SHAPE_LINE)
        return OBJECT_OTHER;
    if (name_is(draft->name, MAIN_SPAWN_NAMES))
        return OBJECT_SPAWN;
    ObjectKind kind = kind_by_layer(layer);
    if (kind != OBJECT_OTHER)
        return kind;
    if (name_is(draft->name, "door|npc|portal"))
        return kind_by_type(draft->name);
    return *draft->name && !draft->is_tile_object && shape_has_area(&draft->shape) ? OBJECT_AREA
                                                                                   : OBJECT_OTHER;
}

ObjectKind conventions_kind(const Draft *draft, const Layer *layer) {
    ObjectKind kind = *draft->type ? kind_by_type(draft->type) : kind_of_untyped(draft, layer);
    /* A type of the game's own, such as "Goblin", on a layer that says what it is. */
    if (kind == OBJECT_OTHER && *draft->type && draft->shape.kind != SHAPE_LINE &&
        !name_ends_with(draft->type, "waypoint|path|route|patrol|coordinate"))
        kind = kind_by_layer(layer);
    if (kind == OBJECT_NPC || properties_find(draft->properties, "npcdefinitionid") ||
        (kind == OBJECT_SPAWN && properties_find(draft->properties, DEFINITION_NAMES "|maxbeings")))
        return OBJECT_NPC;
    if (leads_somewhere(draft, kind))
        return OBJECT_PORTAL;
    /* A warp that leads nowhere marks where another arrives. */
    if (kind == OBJECT_PORTAL && !name_is(draft->type, "portal"))
        return OBJECT_OTHER;
    bool may_be_start = kind == OBJECT_AREA || (kind == OBJECT_OTHER && draft->is_tile_object);
    return may_be_start && properties_flag(draft->properties, "start") ? OBJECT_SPAWN : kind;
}

ObjectKind conventions_tile_kind(const json_t *properties) {
    if (properties_text(properties, DESTINATION_MAP_NAMES))
        return OBJECT_PORTAL;
    return properties_flag(properties, "start|startlayer") ? OBJECT_SPAWN : OBJECT_OTHER;
}

ObjectKind conventions_tile_layer_kind(const Layer *layer) {
    if (properties_find(layer->properties, DESTINATION_MAP_NAMES))
        return OBJECT_PORTAL;
    bool is_spawn =
        name_is(layer->name, SPAWN_LAYER_NAMES) || properties_flag(layer->properties, "startlayer");
    return is_spawn ? OBJECT_SPAWN : OBJECT_OTHER;
}
