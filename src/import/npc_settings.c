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
    {"flee", "flee|fleeing"},
    {"escort", "escort|escorting"},
    {0},
};

/* Every setting may be written with npc_ before its name, which is the first of the names. */
static const json_t *find_setting(const Draft *draft, const char *names) {
    char prefixed[32];
    snprintf(prefixed, sizeof prefixed, "npc%.*s", (int)strcspn(names, "|"), names);
    const json_t *value = properties_find(draft->properties, prefixed);
    return value ? value : properties_find(draft->properties, names);
}

static const char *choose(const Objects *objects, const Draft *draft, const char *names,
                          const Choice *choices, const char *fallback) {
    const json_t *written = find_setting(draft, names);
    if (!written)
        return fallback;
    for (const Choice *choice = choices; json_is_string(written) && choice->value; choice++)
        if (name_is(json_string_value(written), choice->spellings))
            return choice->value;
    Buffer allowed = {0};
    for (const Choice *choice = choices; choice->value; choice++)
        buffer_format(&allowed, "%s%s",
                      choice == choices ? ""
                      : choice[1].value ? ", "
                                        : " or ",
                      choice->value);
    char *word = json_dumps(written, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(12));
    importer_warn(objects->importer, "npc \"%s\": %.*s is %s, not %s; using %s", draft->unique_name,
                  (int)strcspn(names, "|"), names, word, buffer_text(&allowed), fallback);
    free(word);
    buffer_free(&allowed);
    return fallback;
}

static double measure(const Objects *objects, const Draft *draft, const char *names, double max,
                      double fallback) {
    const json_t *written = find_setting(draft, names);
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
    const char *implied = has_route                          ? "patrol"
                          : find_setting(draft, SIGHT_NAMES) ? "chase"
                          : has_radius                       ? "wander"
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

typedef enum { AS_NAME, AS_NUMBER, AS_WHOLE_NUMBER, AS_SWITCH, AS_OBJECT } Form;

/* These are stored only if they are given, and always as npc_NAME: maps use the plain names for other things.
 */
typedef struct {
    const char *name, *property;
    Form form;
    double least, most;
} OptionalSetting;

static const OptionalSetting optional_settings[] = {
    {"metadata", "npcmetadata", AS_OBJECT, .most = NPC_MAX_METADATA_BYTES},
    {"movement", "npcmovement", .form = AS_NAME},
    {"speed", "npcspeed", AS_NUMBER, MIN_SPEED / 1000.0, MAX_SPEED / 1000.0},
    {"reach", "npcreach", AS_WHOLE_NUMBER, 1, NPC_MAX_REACH},
    {"repeat_ms", "npcrepeatms", AS_WHOLE_NUMBER, NPC_MIN_REPEAT_MS, NPC_MAX_REPEAT_MS},
    {"needs_sight", "npcneedssight", .form = AS_SWITCH},
    {"notices", "npcnotices", .form = AS_SWITCH},
    {"durable", "npcdurable", .form = AS_SWITCH},
};

/* A class of the editor's, or JSON in a text. Its size is counted with blanks, as PostgreSQL writes it. */
static json_t *read_object(const json_t *written, size_t max_bytes) {
    json_t *object =
        json_is_string(written) ? json_loads(json_string_value(written), 0, NULL) : json_deep_copy(written);
    if (json_is_object(object) && json_dumpb(object, NULL, 0, JSON_REAL_PRECISION(15)) <= max_bytes)
        return object;
    json_decref(object);
    return NULL;
}

/* NULL, with what it must be in `problem`, if the value will not do. */
static json_t *read_optional(const OptionalSetting *setting, const json_t *written, Error *problem) {
    double number;
    bool flag, is_whole = setting->form == AS_WHOLE_NUMBER;
    if (setting->form == AS_OBJECT) {
        error_set(problem, "a JSON object of at most %.0f bytes", setting->most);
        return read_object(written, (size_t)setting->most);
    }
    if (setting->form == AS_SWITCH) {
        error_set(problem, "true or false");
        return value_flag(written, &flag) ? json_boolean(flag) : NULL;
    }
    if (setting->form == AS_NAME) {
        error_set(problem, "a name");
        char *name = name_clean(json_is_string(written) ? json_string_value(written) : "", NAME_MAX_BYTES);
        json_t *value = *name ? json_string(name) : NULL;
        free(name);
        return value;
    }
    error_set(problem, "a %snumber from %.10g to %.10g", is_whole ? "whole " : "", setting->least,
              setting->most);
    if (!value_number(written, &number) || number < setting->least || number > setting->most ||
        (is_whole && number != floor(number)))
        return NULL;
    return number == floor(number) ? json_integer((json_int_t)number) : json_real(number);
}

static void add_optional_settings(const Objects *objects, const Draft *draft, json_t *settings) {
    for (size_t i = 0; i < COUNT_OF(optional_settings); i++) {
        const OptionalSetting *setting = &optional_settings[i];
        const json_t *written = properties_find(draft->properties, setting->property);
        /* A number that is not filled in is 0 in the editors. */
        bool is_numeric = setting->form == AS_NUMBER || setting->form == AS_WHOLE_NUMBER;
        if (!written || (is_numeric && json_is_number(written) && json_number_value(written) == 0))
            continue;
        Error problem;
        json_t *value = read_optional(setting, written, &problem);
        if (value)
            json_object_set_new(settings, setting->name, value);
        else
            importer_warn(objects->importer, "npc \"%s\": npc_%s must be %s, and is left out",
                          draft->unique_name, setting->name, problem.message);
    }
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
    bool has_radius = radius && (drawn || find_setting(draft, RADIUS_NAMES));
    const char *behavior = behavior_of(objects, draft, json_array_size(patrol), has_radius);
    const char *facing = choose(objects, draft, "facing|direction|dir", facings, "south");

    const char *written = json_string_value(find_setting(draft, "displayname|label"));
    const char *own = *draft->name ? draft->name : *draft->type ? draft->type : draft->unique_name;
    char *display_name = name_clean(written ? written : own, NAME_MAX_BYTES);
    json_t *settings =
        json_pack("{sosssssssisfsisiso}", "definition_id", definition_of(draft), "display_name", display_name,
                  "facing", facing, "behavior", behavior, "wander_radius", radius, "idle_chance", idle_chance,
                  "sight_range", sight, "leash_range", leash, "patrol", patrol);
    add_optional_settings(objects, draft, settings);
    free(display_name);
    return settings;
}
