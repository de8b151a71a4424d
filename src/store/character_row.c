#include "store/character_row.h"

#include <jansson.h>
#include <math.h>

enum {
    NUMBER,
    ID,
    NAME,
    METADATA,
    X,
    Y,
    MAP_ID,
    LOCAL_X,
    LOCAL_Y,
    FACING,
    PIXEL_X,
    PIXEL_Y,
    DESTINATION_X,
    DESTINATION_Y,
    PRESENT,
    FROZEN,
    ERRAND,
    SEQUENCE_TOKEN,
    SEQUENCE,
    ACCESS
};

static uint32_t checked_map(const PGresult *result, int row, const Catalog *catalog, Tile tile) {
    uint32_t index = catalog ? catalog_map_at(catalog, tile) : NO_MAP;
    if (index == NO_MAP)
        return NO_MAP;
    const Map *map = &catalog->maps.items[index];
    Tile local = {field_int32(result, row, LOCAL_X), field_int32(result, row, LOCAL_Y)};
    bool agrees = strcmp(map->id, field_text(result, row, MAP_ID)) == 0 &&
                  tile_equal(local, (Tile){tile.x - map->rect.x, tile.y - map->rect.y});
    return agrees ? index : NO_MAP;
}

static AccessList read_access(const char *text) {
    AccessList list = {0};
    json_t *access = text ? json_loads(text, 0, NULL) : NULL, *allowed;
    const char *gate;
    json_object_foreach (access, gate, allowed)
        *ARRAY_ADD(&list) = (Access){text_copy(gate), json_is_true(allowed)};
    json_decref(access);
    return list;
}

CharacterRow character_row_read(const PGresult *result, int row, const Catalog *catalog) {
    Tile tile = {field_int32(result, row, X), field_int32(result, row, Y)};
    return (CharacterRow){
        .profile = profile_new(field_integer(result, row, NUMBER), field_text(result, row, ID),
                               field_text(result, row, NAME), field_text(result, row, METADATA)),
        .tile = tile,
        .map = checked_map(result, row, catalog, tile),
        .facing = facing_from_name(field_text(result, row, FACING)),
        .position = {llround(field_real(result, row, PIXEL_X) * PIXEL),
                     llround(field_real(result, row, PIXEL_Y) * PIXEL)},
        .has_position = field_text(result, row, PIXEL_X) != NULL,
        .destination = {field_int32(result, row, DESTINATION_X), field_int32(result, row, DESTINATION_Y)},
        .has_destination = field_text(result, row, DESTINATION_X) != NULL,
        .present = field_boolean(result, row, PRESENT),
        .frozen = field_boolean(result, row, FROZEN),
        .errand = text_copy(field_text(result, row, ERRAND)),
        .sequence_token_no = field_integer(result, row, SEQUENCE_TOKEN),
        .last_sequence = field_integer(result, row, SEQUENCE),
        .access = read_access(field_text(result, row, ACCESS)),
    };
}
