#include "base/json.h"
#include "unit/unit.h"
#include "world/sight.h"

/* A world drawn in the symbols of tests/vectors/sight.json. */
typedef struct {
    Rect bounds;
    const char *symbols;
    Landscape *landscape;
    IndexList locked_doors;
} Scene;

static char symbol_at(const Scene *scene, Tile tile) {
    Rect bounds = scene->bounds;
    return rect_contains(bounds, tile)
               ? scene->symbols[(tile.y - bounds.y) * bounds.width + tile.x - bounds.x]
               : '#';
}

/* Fog comes from the catalog and glass from changes, so that both are seen. */
static Scene scene_new(Rect bounds, const char *symbols) {
    Scene scene = {.bounds = bounds, .symbols = symbols};
    Error error;
    Catalog *catalog = catalog_new(bounds, &error);
    uint8_t fog = 0;
    ck_assert(catalog_add_terrain(catalog, "fog", &fog, &error));
    catalog_add_map(catalog, "map", bounds);
    TileList glass = {0};
    for (Tile tile = rect_first(bounds); tile.y < bounds.y + bounds.height; tile.y++) {
        for (tile.x = bounds.x; tile.x < bounds.x + bounds.width; tile.x++) {
            char symbol = symbol_at(&scene, tile);
            catalog_set_open(catalog, tile, symbol != '#');
            catalog_set_terrain(catalog, tile, symbol == 'f' ? fog : 0);
            if (symbol == 'g')
                *ARRAY_ADD(&glass) = tile;
            if (symbol == 'D')
                *ARRAY_ADD(&scene.locked_doors) = (uint32_t)catalog->objects.count;
            if (symbol == 'D' || symbol == 'd')
                catalog_add_object(catalog, (MapObject){.kind = OBJECT_DOOR,
                                                        .name = text_format("%d,%d", tile.x, tile.y),
                                                        .rect = {tile.x, tile.y, 1, 1}});
        }
    }
    ck_assert(catalog_finish(catalog, &error));
    Navigator *navigator = navigator_new(catalog);
    scene.landscape = landscape_new(navigator);
    navigator_release(navigator);
    ck_assert(
        landscape_define_terrain(scene.landscape, (Terrain){.name = "fog", .blocks_sight = true, .cost = 1}));
    ck_assert(
        landscape_define_terrain(scene.landscape, (Terrain){.name = "glass", .solid = true, .cost = 1}));
    ARRAY_EACH (tile, &glass)
        landscape_set_tile(scene.landscape, *tile, landscape_terrain_id(scene.landscape, "glass"));
    ARRAY_FREE(&glass);
    return scene;
}

static void scene_free(Scene *scene) {
    landscape_free(scene->landscape);
    ARRAY_FREE(&scene->locked_doors);
}

static void check_both_ways(const Scene *scene, Tile a, Tile b, bool expected) {
    if (sight_is_clear(scene->landscape, &scene->locked_doors, a, b) != expected ||
        sight_is_clear(scene->landscape, &scene->locked_doors, b, a) != expected)
        ck_abort_msg("sight between %d,%d and %d,%d should be %d", a.x, a.y, b.x, b.y, expected);
}

START_TEST(sight_follows_the_shared_vectors) {
    json_t *vectors = json_load_file(VECTORS "/sight.json", 0, NULL), *vector, *item;
    size_t i, j, line_count = 0;
    json_array_foreach (json_object_get(vectors, "cases"), i, vector) {
        const json_t *grid = json_object_get(vector, "grid");
        Buffer symbols = {0};
        json_array_foreach (grid, j, item)
            buffer_add_text(&symbols, json_string_value(item));
        Rect bounds = {json_whole_field(vector, "origin_x", 0), json_whole_field(vector, "origin_y", 0),
                       (int32_t)json_string_length(json_array_get(grid, 0)), (int32_t)json_array_size(grid)};
        Scene scene = scene_new(bounds, buffer_text(&symbols));
        json_array_foreach (json_object_get(vector, "lines"), j, item) {
            Tile a, b;
            int expected = 0;
            ck_assert(!json_unpack(item, "[iiiib]", &a.x, &a.y, &b.x, &b.y, &expected));
            check_both_ways(&scene, a, b, expected);
            line_count++;
        }
        scene_free(&scene);
        buffer_free(&symbols);
    }
    ck_assert_uint_gt(line_count, 100);
    json_decref(vectors);
}
END_TEST

static bool blocks(const Scene *scene, Tile tile) {
    return strchr("#fD", symbol_at(scene, tile));
}

/* Tests each square by itself: the line crosses it if its corners lie on both sides. In half tiles. */
static bool geometry_sees(const Scene *scene, Tile a, Tile b) {
    Rect box = rect_between(a, b);
    for (Tile tile = rect_first(box); tile.y < box.y + box.height; tile.y++) {
        for (tile.x = box.x; tile.x < box.x + box.width; tile.x++) {
            if (!blocks(scene, tile) || tile_equal(tile, a) || tile_equal(tile, b))
                continue;
            bool has_left = false, has_right = false, touches_blocker = false;
            for (int corner = 0; corner < 4; corner++) {
                int32_t dx = corner & 1 ? 1 : -1, dy = corner & 2 ? 1 : -1;
                int32_t side =
                    (2 * (tile.x - a.x) + dx) * (b.y - a.y) - (2 * (tile.y - a.y) + dy) * (b.x - a.x);
                has_left |= side < 0;
                has_right |= side > 0;
                touches_blocker |= !side && blocks(scene, (Tile){tile.x + dx, tile.y + dy});
            }
            if ((has_left && has_right) || touches_blocker)
                return false;
        }
    }
    return true;
}

START_TEST(sight_is_the_same_both_ways_and_equals_exact_geometry) {
    enum { SIDE = 20, ROUNDS = 40, LINES = 2000 };
    Random random = unit_random();
    size_t clear_count = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        char symbols[SIDE * SIDE];
        for (size_t i = 0; i < sizeof symbols; i++)
            symbols[i] = "##fDgd."[random_below(&random, 60) < round ? random_below(&random, 6) : 6];
        Scene scene = scene_new((Rect){-9, -12, SIDE, SIDE}, symbols);
        for (int line = 0; line < LINES; line++) {
            Tile ends[2];
            for (size_t end = 0; end < 2; end++) {
                ends[end].x = scene.bounds.x - 1 + (int32_t)random_below(&random, SIDE + 2);
                ends[end].y = scene.bounds.y - 1 + (int32_t)random_below(&random, SIDE + 2);
            }
            bool is_clear = geometry_sees(&scene, ends[0], ends[1]);
            check_both_ways(&scene, ends[0], ends[1], is_clear);
            clear_count += is_clear;
        }
        check_both_ways(&scene, (Tile){INT32_MIN, INT32_MAX}, (Tile){INT32_MAX, 0}, false);
        scene_free(&scene);
    }
    ck_assert(clear_count > ROUNDS * LINES / 10 && clear_count < ROUNDS * LINES * 9 / 10);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, sight_follows_the_shared_vectors);
    tcase_add_test(tests, sight_is_the_same_both_ways_and_equals_exact_geometry);
}
