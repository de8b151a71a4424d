#include "import/conventions.h"
#include "import/names.h"
#include "import/objects.h"
#include "import/properties.h"

#include <math.h>

#define NO_PIECE SIZE_MAX

/* Past this, dest_x or dest_y on a map that is not at hand is taken for pixels. */
enum { LIKELY_MAX_TILES = 512 };

typedef enum { UNIT_NONE, UNIT_TILES, UNIT_PIXELS, UNIT_UNSTATED } Unit;

static const struct {
    Unit unit;
    const char *x, *y;
} position_names[] = {
    {UNIT_TILES, TILE_X_NAMES, "desttiley|destinationtiley|targettiley|totiley|tiley"},
    {UNIT_PIXELS, PIXEL_X_NAMES, "destpixely|targetpixely|pixely"},
    {UNIT_UNSTATED, PLAIN_X_NAMES, "desty|destinationy|targety|toy"},
};

typedef struct {
    char *world;  /* NULL for this one. */
    size_t piece; /* The map of this world that it leads to, or NO_PIECE. */
    bool names_map;
    json_t *target; /* A reference to an object, or NULL. */
    Unit unit;
    ShapePoint position;
} Destination;

/* Whether path ends with these folders and this stem, as in "goldenfields/main". */
static bool path_matches(const char *path, const char *reference) {
    const char *dot = strrchr(path, '.');
    size_t length = dot && !strchr(dot, '/') ? (size_t)(dot - path) : strlen(path),
           wanted = strlen(reference);
    return wanted <= length && strncasecmp(path + length - wanted, reference, wanted) == 0 &&
           (wanted == length || path[length - wanted - 1] == '/');
}

static size_t find_piece(const Objects *objects, const Draft *draft, const char *reference) {
    const PieceList *pieces = objects->pieces;
    if (path_matches(pieces->items[draft->piece].path, reference))
        return draft->piece;
    for (size_t i = 0; i < pieces->count; i++)
        if (path_matches(pieces->items[i].path, reference))
            return i;
    return NO_PIECE;
}

/* From "../maps/cave.tmx", "cave" or "cave.tmj#entry". A map of another file is the world named as its stem.
 */
static void read_map(const Objects *objects, const Draft *draft, const char *text, size_t length,
                     Destination *destination) {
    char *copy = memory_copy(text, length), *entry = strchr(copy, '#');
    if (entry) {
        *entry++ = '\0';
        destination->target = *entry ? json_string(entry) : NULL;
    }
    char *reference = copy + strspn(copy, "./ "), *dot = strrchr(reference, '.');
    if (dot && name_is(dot + 1, "tmx|tmj|json|world|wam"))
        *dot = '\0';
    destination->names_map = *reference;
    destination->piece = *reference ? find_piece(objects, draft, reference) : draft->piece;
    const char *slash = strrchr(reference, '/');
    if (destination->piece == NO_PIECE)
        destination->world = name_clean(slash && slash[1] ? slash + 1 : reference, NAME_MAX_BYTES);
    free(copy);
}

/* "MAP,X,Y", which newer maps put after "player,". */
static void read_action(const Objects *objects, const Draft *draft, const char *action,
                        Destination *destination) {
    action += strncmp(action, "player,", 7) == 0 ? 7 : 0;
    size_t length = strcspn(action, ",");
    read_map(objects, draft, action, length, destination);
    char *comma, *end;
    double x = strtod(action + length + (action[length] != '\0'), &comma);
    double y = strtod(comma + (*comma == ','), &end);
    if (*comma == ',' && end != comma + 1 && isfinite(x) && isfinite(y)) {
        destination->unit = UNIT_TILES;
        destination->position = (ShapePoint){x, y};
    }
}

static Destination read_destination(const Objects *objects, const Draft *draft) {
    const json_t *properties = draft->properties;
    Destination destination = {.piece = draft->piece};
    const char *world = properties_text(properties, DESTINATION_WORLD_NAMES "|world");
    const char *map = properties_text(properties, DESTINATION_MAP_NAMES "|map");
    const char *action = conventions_teleport_action(properties);
    if (world)
        destination = (Destination){.world = name_clean(world, NAME_MAX_BYTES), .piece = NO_PIECE};
    else if (map)
        read_map(objects, draft, map, strlen(map), &destination);
    else if (action)
        read_action(objects, draft, action, &destination);
    const json_t *target = conventions_target(draft);
    if (!destination.target && (json_is_string(target) || json_is_number(target)))
        destination.target = json_incref((json_t *)target);
    if (value_number(json_object_get(target, "cx"), &destination.position.x) &&
        value_number(json_object_get(target, "cy"), &destination.position.y))
        destination.unit = UNIT_TILES;
    for (size_t i = 0; i < COUNT_OF(position_names) && !destination.unit; i++)
        if (value_number(properties_find(properties, position_names[i].x), &destination.position.x) &&
            value_number(properties_find(properties, position_names[i].y), &destination.position.y))
            destination.unit = position_names[i].unit;
    return destination;
}

static void destination_free(Destination *destination) {
    free(destination->world);
    json_decref(destination->target);
}

static bool is_too_far_for_tiles(const Objects *objects, const Destination *destination) {
    ShapePoint position = destination->position;
    if (destination->piece == NO_PIECE)
        return fmax(position.x, position.y) > LIKELY_MAX_TILES;
    const Piece *piece = &objects->pieces->items[destination->piece];
    return !rect_contains(
        piece->rect, point_tile((ShapePoint){position.x + piece->origin.x, position.y + piece->origin.y}));
}

/* Games differ on what dest_x counts, but one file does not mix units. */
void portals_settle_units(Objects *objects) {
    size_t unstated[2] = {0};
    for (int counting = 0; counting < 2; counting++) {
        ARRAY_EACH (draft, objects->drafts) {
            if (draft->kind != OBJECT_PORTAL)
                continue;
            Destination destination = read_destination(objects, draft);
            bool *in_pixels = &objects->destinations_in_pixels[draft->piece];
            if (destination.unit == UNIT_UNSTATED && counting)
                unstated[*in_pixels]++;
            else if (destination.unit == UNIT_UNSTATED)
                *in_pixels |= is_too_far_for_tiles(objects, &destination);
            destination_free(&destination);
        }
    }
    for (int in_pixels = 0; in_pixels < 2; in_pixels++)
        if (unstated[in_pixels])
            importer_note(
                objects->importer,
                "the destination of %zu portal%s is read in %s; dest_tile_x or dest_pixel_x would say which",
                unstated[in_pixels], plural(unstated[in_pixels]), in_pixels ? "pixels" : "tiles");
}

static void set_tile(const Objects *objects, const Draft *draft, const Destination *destination,
                     json_t *settings) {
    const Piece *own = &objects->pieces->items[draft->piece];
    ShapePoint position = destination->position;
    if (destination->unit == UNIT_PIXELS ||
        (destination->unit == UNIT_UNSTATED && objects->destinations_in_pixels[draft->piece]))
        position = (ShapePoint){position.x / own->tile_pixels.x, position.y / own->tile_pixels.y};
    Tile origin = destination->world ? (Tile){0} : objects->pieces->items[destination->piece].origin;
    Tile tile = point_tile((ShapePoint){position.x + origin.x, position.y + origin.y});
    if (!destination->world && !catalog_is_open(objects->catalog, tile))
        importer_warn(objects->importer, "portal \"%s\" leads to tile %d,%d, which is not open",
                      draft->unique_name, tile.x, tile.y);
    json_object_set_new(settings, "tile_x", json_integer(tile.x));
    json_object_set_new(settings, "tile_y", json_integer(tile.y));
}

static void set_target(const Objects *objects, const Draft *draft, const Destination *destination,
                       json_t *settings) {
    const json_t *reference = destination->target;
    const Draft *target =
        destination->world ? NULL : objects_find_referenced(objects, destination->piece, reference);
    char *name = target ? text_copy(target->unique_name)
                 : json_is_string(reference)
                     ? name_clean(json_string_value(reference), NAME_MAX_BYTES)
                     : text_format("#%.0f", fmin(json_number_value(reference), INT32_MAX));
    if (!target && !destination->world)
        importer_warn(objects->importer, "portal \"%s\" leads to \"%s\", but no object has that name",
                      draft->unique_name, name);
    json_object_set_new(settings, "target", json_string(name));
    free(name);
}

/* A portal that names only a map of this world leads to that map's spawn, if it has one. */
static void set_spawn(const Objects *objects, const Draft *draft, const Destination *destination,
                      json_t *settings) {
    const Draft *spawn = destination->names_map ? objects_spawn_of(objects, destination->piece) : NULL;
    if (spawn)
        json_object_set_new(settings, "target", json_string(spawn->unique_name));
    else
        importer_warn(objects->importer, "portal \"%s\" names no target or tile, so it leads to the spawn",
                      draft->unique_name);
}

json_t *portal_settings(const Objects *objects, const Draft *draft) {
    Destination destination = read_destination(objects, draft);
    json_t *settings = json_object();
    if (destination.world)
        json_object_set_new(settings, "world", json_string(destination.world));
    if (destination.unit)
        set_tile(objects, draft, &destination, settings);
    else if (destination.target)
        set_target(objects, draft, &destination, settings);
    else if (!destination.world)
        set_spawn(objects, draft, &destination, settings);
    destination_free(&destination);
    return settings;
}
