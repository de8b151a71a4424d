#include "base/json.h"
#include "sim/profile.h"
#include "unit/unit.h"

typedef struct {
    const json_t *rows;
    Tile origin;
    const json_t *costs; /* By symbol. Without them, # is solid and the rest costs 1. */
} Grid;

static unsigned cost_in_grid(const void *context, Tile tile) {
    const Grid *grid = context;
    const json_t *row = json_array_get(grid->rows, (size_t)(tile.y - grid->origin.y));
    size_t column = (size_t)(tile.x - grid->origin.x);
    if (column >= json_string_length(row))
        return 0;
    char symbol[] = {json_string_value(row)[column], '\0'};
    return grid->costs ? (unsigned)json_whole_field(grid->costs, symbol, 0) : symbol[0] != '#';
}

static int64_t number_at(const json_t *array, size_t index) {
    return json_integer_value(json_array_get(array, index));
}

static void run_vector(const json_t *vector) {
    const json_t *settings = json_object_get(vector, "free_motion"),
                 *record = json_object_get(vector, "record"), *expected;
    Grid grid = {json_object_get(vector, "grid"),
                 {json_whole_field(vector, "origin_x", 0), json_whole_field(vector, "origin_y", 0)},
                 json_object_get(vector, "costs")};
    TileCosts costs = {cost_in_grid, &grid};
    int32_t speed =
        grid.costs ? speed_from_factor(json_number_value(json_object_get(vector, "speed"))) : SPEED_NORMAL;
    Motion motion = {json_whole_field(settings, "tile_px", 0),
                     json_whole_field(settings, "hitbox_width", 0),
                     json_whole_field(settings, "hitbox_height", 0),
                     {0}};
    for (size_t kind = 0; kind < COUNT_OF(motion.steps); kind++)
        motion.steps[kind] = number_at(json_object_get(settings, "steps"), kind);
    int64_t d = number_at(record, 3);
    Direction direction = {(int8_t)((d >> 2 & 3) - 1), (int8_t)((d >> 4 & 3) - 1), d >> 6};
    PixelPosition position = {number_at(record, 1) * PIXEL, number_at(record, 2) * PIXEL};
    Tile tile = {(int32_t)number_at(record, 1), (int32_t)number_at(record, 2)};
    int32_t gained = 0;
    size_t tick;
    json_array_foreach (json_object_get(vector, "positions"), tick, expected) {
        if (json_is_object(settings)) {
            position = motion_step(&motion, position, direction, speed, costs);
        } else {
            tile = motion_step_tiles(tile, &gained, direction, speed, costs);
            position = (PixelPosition){tile.x, tile.y};
        }
        ck_assert_msg(position.x == number_at(expected, 0) && position.y == number_at(expected, 1),
                      "\"%s\" differs after tick %zu", json_text_field(vector, "name"), tick + 1);
    }
}

START_TEST(server_passes_the_vectors_that_clients_pass) {
    json_t *file = json_load_file(VECTORS "/motion.json", 0, NULL), *vector;
    size_t index;
    const json_t *cases = json_object_get(file, _i ? "terrain_cases" : "cases");
    ck_assert_uint_gt(json_array_size(cases), 10);
    json_array_foreach (cases, index, vector)
        run_vector(vector);
    json_decref(file);
}
END_TEST

START_TEST(no_speed_tunnels_through_a_wall) {
    Random random = unit_random();
    json_t *rows = json_pack("[sssss]", "..#..", "..#..", "###..", ".....", ".....");
    Grid grid = {rows, {-1, -1}, NULL};
    for (int round = 0; round < 2000; round++) {
        int32_t tile_px = 4 + (int32_t)random_below(&random, 40);
        Motion motion = {tile_px,
                         1 + (int32_t)random_below(&random, tile_px),
                         1 + (int32_t)random_below(&random, tile_px),
                         {0}};
        for (size_t kind = 0; kind < COUNT_OF(motion.steps); kind++)
            motion.steps[kind] = 1 + random_below(&random, 200 * PIXEL);
        PixelPosition position = motion_centre_of(&motion, (Tile){0, 0});
        for (int tick = 0; tick < 10; tick++) {
            Direction direction = {(int8_t)(random_below(&random, 3) - 1),
                                   (int8_t)(random_below(&random, 3) - 1), tick & 1};
            position =
                motion_step(&motion, position, direction, SPEED_NORMAL, (TileCosts){cost_in_grid, &grid});
            ck_assert(rect_contains((Rect){-1, -1, 2, 2}, motion_tile_of(&motion, position)));
        }
    }
    json_decref(rows);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, server_passes_the_vectors_that_clients_pass, 0, 2);
    tcase_add_test(tests, no_speed_tunnels_through_a_wall);
}
