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
    HIDDEN,
    MUTED_UNTIL,
    MOVEMENT,
    SPEED,
    ACCESS,
    PRIVATE_VALUES,
    COOLDOWNS,
    RESULTS
};
_Static_assert(ACCESS + 1 == CHARACTER_COLUMN_COUNT, "CHARACTER_COLUMNS lists these");
_Static_assert(RESULT_KEPT_SECONDS <= 60, "CHARACTER_PRIVATE_COLUMNS reads that far back");

static json_t *json_field(const PGresult *result, int row, int column) {
    const char *text = field_text(result, row, column);
    return text ? json_loads(text, 0, NULL) : NULL;
}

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

static AccessList read_access(const PGresult *result, int row) {
    AccessList list = {0};
    json_t *access = json_field(result, row, ACCESS), *allowed;
    const char *gate;
    json_object_foreach (access, gate, allowed)
        *ARRAY_ADD(&list) = (Access){text_copy(gate), json_is_true(allowed)};
    json_decref(access);
    return list;
}

CharacterRow character_row_read(const PGresult *result, int row, const Catalog *catalog) {
    Tile tile = {field_int32(result, row, X), field_int32(result, row, Y)};
    return (CharacterRow){
        .profile = profile_from((ProfileFields){.character_no = field_integer(result, row, NUMBER),
                                                .id = field_text(result, row, ID),
                                                .display_name = field_text(result, row, NAME),
                                                .detail = field_text(result, row, METADATA),
                                                .movement = field_text(result, row, MOVEMENT),
                                                .speed = speed_from_factor(field_real(result, row, SPEED))}),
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
        .hidden = field_boolean(result, row, HIDDEN),
        .muted_until = field_real(result, row, MUTED_UNTIL),
        .access = read_access(result, row),
    };
}

void character_row_read_private(const PGresult *result, int row, CharacterRow *character) {
    json_t *values = json_field(result, row, PRIVATE_VALUES), *cooldowns = json_field(result, row, COOLDOWNS),
           *results = json_field(result, row, RESULTS), *member;
    const char *key;
    size_t index;
    json_object_foreach (values, key, member)
        private_values_set(&character->private_values, key, json_string_value(member));
    json_object_foreach (cooldowns, key, member)
        cooldowns_set(&character->cooldowns, key, json_number_value(member));
    json_array_foreach (results, index, member)
        action_results_add(&character->results,
                           (ActionResult){json_integer_value(json_array_get(member, 0)),
                                          json_integer_value(json_array_get(member, 1)),
                                          json_number_value(json_array_get(member, 2)),
                                          (char *)json_string_value(json_array_get(member, 3))});
    json_decref(values);
    json_decref(cooldowns);
    json_decref(results);
}
