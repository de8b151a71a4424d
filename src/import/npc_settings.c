#include "import/conventions.h"
#include "import/names.h"
#include "import/objects.h"
#include "import/properties.h"
#include "world/npc_limits.h"

#include <math.h>

#define RADIUS_NAMES "wanderradius|wanderrange|radius"
#define SIGHT_NAMES "sightrange|sight|sightradius|aggrorange|aggroradius|chaserange"

typedef struct {
    const char *value, *spellings;
} Choice;

static const Choice facings[] = {
    {"south", "south|down|s"},
    {"north", "north|up|n"},
    {"east", "east|right|e"},
    {"west", "west|left|w"},
    {0},
};

static const Choice behaviors[] = {
    {"static", "static|stationary|still|stand|standing|idle|none|fixed"},
    {"wander", "wander|wandering|randomwander|random|randomwalk|roam|roaming"},
    {"patrol", "patrol|patrolling|patrolpath|path|route|waypoints"},
    {"chase", "chase|chasing|chaseplayer|follow|pursue|hunt|aggressive|aggro|hostile"},
    {0},
};

static const char *choose(const Objects *objects, const Draft *draft, const char *names,
                          const Choice *choices, const char *fallback) {
    const json_t *written = properties_find(draft->properties, names);
    if (!written)
        return fallback;
    for (const Choice *choice = choices; json_is_string(written) && choice->value; choice++)
        if (name_is(json_string_value(written), choice->spellings))
            return choice->value;
    char *word = json_dumps(written, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(12));
    importer_warn(objects->importer, "npc \"%s\": %.*s is %s, not %s, %s, %s or %s; using %s",
                  draft->unique_name, (int)strcspn(names, "|"), names, word, choices[0].value,
                  choices[1].value, choices[2].value, choices[3].value, fallback);
    free(word);
    return fallback;
}

static double measure(const Objects *objects, const Draft *draft, const char *names, double max,
                      double fallback) {
    const json_t *written = properties_find(draft->properties, names);
    double value = fallback;
    if (!written || (value_number(written, &value) && value >= 0 && value <= max))
        return value;
    value = fmin(fmax(value, 0), max);
    importer_warn(objects->importer, "npc \"%s\": %.*s must be a number from 0 to %g; using %g",
                  draft->unique_name, (int)strcspn(names, "|"), names, max, value);
    return value;
}

static bool is_route(const Draft *draft) {
    return draft && (draft->shape.kind == SHAPE_LINE || draft->shape.kind == SHAPE_POLYGON);
}

static const Draft *find_named_after(const Objects *objects, const Draft *npc, const char *suffix) {
    char *name = text_format("%s%s", npc->name, suffix);
    const Draft *found = *npc->name ? objects_find(objects, npc->piece, name) : NULL;
    free(name);
    return found && found->piece == npc->piece && found->kind != OBJECT_NPC ? found : NULL;
}

static const Draft *find_route(const Objects *objects, const Draft *npc) {
    static const char *const suffixes[] = {" patrol", "_patrol", " path", "_path", " route", "_route"};
    /* The points of an LDtk field have become the NPC's own shape. */
    const json_t *reference = properties_reference(npc->properties, ROUTE_NAMES);
    bool names_object = json_is_string(reference) || json_is_number(reference);
    const Draft *route = names_object ? objects_find_referenced(objects, npc->piece, reference) : npc;
    for (size_t i = 0; i < COUNT_OF(suffixes) && !is_route(route); i++)
        route = find_named_after(objects, npc, suffixes[i]);
    return is_route(route) ? route : NULL;
}

static void add_stop(const Objects *objects, Tile tile, TileList *stops) {
    tile = objects_open_tile_near(objects, rect_clamp(objects->catalog->bounds, tile));
    if (!stops->count || !tile_equal(stops->items[stops->count - 1], tile))
        *ARRAY_ADD(stops) = tile;
}

/* Objects named "NAME 1", "NAME 2" and so on, walked as a ring. */
static void add_waypoints(const Objects *objects, const Draft *npc, TileList *stops) {
    for (int number = 1; number <= NPC_MAX_PATROL_POINTS; number++) {
        char suffix[16];
        snprintf(suffix, sizeof suffix, " %d", number);
        const Draft *waypoint = find_named_after(objects, npc, suffix);
        if (!waypoint || !name_ends_with(waypoint->type, "waypoint"))
            return;
        add_stop(objects, waypoint->anchor, stops);
    }
}

static void add_route(const Objects *objects, const Draft *npc, const Draft *route, TileList *stops) {
    const ShapePoint *points = route->shape.points.items;
    size_t count = route->shape.points.count;
    bool is_ring = route->shape.kind == SHAPE_POLYGON ||
                   tile_equal(point_tile(points[0]), point_tile(points[count - 1]));
    size_t limit = is_ring ? NPC_MAX_PATROL_POINTS : NPC_MAX_PATROL_POINTS / 2 + 1;
    if (count > limit)
        importer_warn(objects->importer, "npc \"%s\": only the first %zu of its route's %zu points are used",
                      npc->unique_name, limit, count);
    for (size_t i = 0; i < count && i < limit; i++)
        add_stop(objects, point_tile(points[i]), stops);
    for (size_t i = stops->count; !is_ring && i > 2; i--) {
        Tile back = stops->items[i - 2];
        *ARRAY_ADD(stops) = back;
    }
    if (stops->count > 1 && tile_equal(stops->items[0], stops->items[stops->count - 1]))
        stops->count--;
}

static json_t *patrol_of(const Objects *objects, const Draft *npc) {
    TileList stops = {0};
    const Draft *route = find_route(objects, npc);
    if (route)
        add_route(objects, npc, route, &stops);
    else
        add_waypoints(objects, npc, &stops);
    json_t *patrol = json_array();
    ARRAY_EACH (stop, &stops)
        json_array_append_new(patrol, json_pack("[ii]", stop->x, stop->y));
    ARRAY_FREE(&stops);
    return patrol;
}

/* An NPC drawn as an area roams that area. */
static int drawn_radius(const Objects *objects, const Draft *draft) {
    if (draft->is_tile_object || draft->shape.kind < SHAPE_BOX)
        return 0;
    Rect rect = shape_bounds(&draft->shape, objects->catalog->bounds);
    int side = rect.width > rect.height ? rect.width : rect.height;
    return side < 3 ? 0 : (int)fmin(floor(side / 2.0), NPC_MAX_WANDER_RADIUS);
}

static const char *behavior_of(const Objects *objects, const Draft *draft, bool has_route, bool has_radius) {
    const char *implied = has_route                                         ? "patrol"
                          : properties_find(draft->properties, SIGHT_NAMES) ? "chase"
                          : has_radius                                      ? "wander"
                                                                            : "static";
    const char *behavior =
        choose(objects, draft, "behavior|behaviour|movementbehavior|movementbehaviour|movement|ai", behaviors,
               implied);
    if (has_route || strcmp(behavior, "patrol") != 0)
        return behavior;
    importer_warn(
        objects->importer,
        "npc \"%s\" has no route to patrol, and stands still; name a polyline in its property \"patrol\"",
        draft->unique_name);
    return "static";
}

static json_t *definition_of(const Draft *draft) {
    const json_t *written = properties_find(draft->properties, DEFINITION_NAMES);
    if (json_is_number(written))
        return json_sprintf("%.15g", json_number_value(written));
    if (!json_is_string(written))
        return json_null();
    char *clean = name_clean(json_string_value(written), NAME_MAX_BYTES);
    json_t *definition = json_string(clean);
    free(clean);
    return definition;
}

json_t *npc_settings(const Objects *objects, const Draft *draft) {
    enum { DEFAULT_RADIUS = 3, DEFAULT_SIGHT = 6 };
    json_t *patrol = patrol_of(objects, draft);
    int drawn = drawn_radius(objects, draft);
    int radius = (int)round(
        measure(objects, draft, RADIUS_NAMES, NPC_MAX_WANDER_RADIUS, drawn ? drawn : DEFAULT_RADIUS));
    int sight = (int)round(measure(objects, draft, SIGHT_NAMES, NPC_MAX_SIGHT_RANGE, DEFAULT_SIGHT));
    int leash =
        (int)round(measure(objects, draft, "leashrange|leash|leashradius", NPC_MAX_LEASH_RANGE, 2 * sight));
    double idle_chance = measure(objects, draft, "idlechance", 1, 0.5);
    bool has_radius = radius && (drawn || properties_find(draft->properties, RADIUS_NAMES));
    const char *behavior = behavior_of(objects, draft, json_array_size(patrol), has_radius);
    const char *facing = choose(objects, draft, "facing|direction|dir", facings, "south");

    const char *written = properties_text(draft->properties, "displayname|label");
    const char *own = *draft->name ? draft->name : *draft->type ? draft->type : draft->unique_name;
    char *display_name = name_clean(written ? written : own, NAME_MAX_BYTES);
    json_t *settings =
        json_pack("{sosssssssisfsisiso}", "definition_id", definition_of(draft), "display_name", display_name,
                  "facing", facing, "behavior", behavior, "wander_radius", radius, "idle_chance", idle_chance,
                  "sight_range", sight, "leash_range", leash, "patrol", patrol);
    free(display_name);
    return settings;
}
