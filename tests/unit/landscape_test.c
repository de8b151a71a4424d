#include "unit/landscape_model.h"
#include "world/detour.h"
#include "world/path_finder.h"

#include <stdio.h>

enum { MAX_GOALS = 80 };

/* Gives how many cases it met of the kind that it is about. */
typedef size_t Checker(Model *model, Visitor *visitor, PathFinder *finder);

static void after_random_changes(int world_count, int change_count, Checker *check) {
    Random random = unit_random();
    PathFinder *finder = path_finder_new();
    size_t case_count = 0;
    for (int world = 0; world < world_count; world++) {
        Model *model = model_new(&random);
        for (int change = 0; change <= change_count; change++) {
            if (change)
                model_change(model);
            Visitor *visitor = visitor_new(model);
            case_count += check(model, visitor, finder);
            visitor_free(visitor);
        }
        model_free(model);
    }
    ck_assert_uint_gt(case_count, (size_t)world_count);
    path_finder_free(finder);
}

static size_t check_tiles(Model *model, Visitor *visitor, PathFinder *finder) {
    (void)finder;
    Rect rect = rect_within(random_tile(model->random, model->map), 50);
    ChangedTileList changes = {0};
    landscape_list_changes(model->landscape, rect, &changes);
    size_t count = 0;
    visitor->barred.count = 0;
    EACH_TILE(tile, rect) {
        size_t terrain = model_terrain_at(model, tile);
        TerrainId id = landscape_terrain_at(model->landscape, tile);
        REQUIRE(strcmp(landscape_terrain(model->landscape, id).name, model->terrains[terrain].name) == 0);
        REQUIRE(landscape_cost(model->landscape, visitor->mover.movement, tile) ==
                visitor_cost(visitor, tile));
        if (!rect_contains(model->map, tile) ||
            terrain == model->imported[catalog_tile_index(model->catalog, tile)])
            continue;
        REQUIRE(count < changes.count && tile_equal(changes.items[count].tile, tile) &&
                changes.items[count].terrain == id);
        count++;
    }
    REQUIRE(count == changes.count);
    ARRAY_FREE(&changes);
    return count;
}

START_TEST(terrain_costs_and_listed_changes_equal_a_plain_array) {
    after_random_changes(15, 10, check_tiles);
}
END_TEST

static size_t check_regions(Model *model, Visitor *visitor, PathFinder *finder) {
    (void)finder;
    TileList goals = {0};
    EACH_TILE(tile, model->catalog->bounds)
    *ARRAY_ADD(&goals) = tile;
    mover_keep_reachable(&visitor->mover, visitor->start, &goals);
    size_t count = 0, cut_off_count = 0;
    EACH_TILE(tile, model->catalog->bounds) {
        if (visitor_price(visitor, tile) == UNREACHED)
            cut_off_count += visitor_cost(visitor, tile) > 0;
        else
            REQUIRE(count < goals.count && tile_equal(goals.items[count++], tile));
    }
    REQUIRE(count == goals.count);
    for (int round = 0; round < 20; round++) {
        Tile goal = random_tile(model->random, rect_within(visitor->start, 100));
        REQUIRE(mover_can_reach(&visitor->mover, visitor->start, goal) ==
                (visitor_price(visitor, goal) != UNREACHED));
    }
    ARRAY_FREE(&goals);
    return count && cut_off_count;
}

START_TEST(regions_equal_a_flood_fill_after_any_changes) {
    after_random_changes(20, 30, check_regions);
}
END_TEST

static size_t check_closest(Model *model, Visitor *visitor, PathFinder *finder) {
    (void)finder;
    TileList closest = {0};
    Tile target = random_tile(model->random, model->catalog->bounds);
    mover_closest(&visitor->mover, visitor->start, target, &closest);
    int32_t distance = closest.count ? tile_distance(closest.items[0], target) : INT32_MAX;
    size_t tie_count = 0;
    EACH_TILE(tile, model->map) {
        if (visitor_price(visitor, tile) == UNREACHED || tile_distance(tile, target) > distance)
            continue;
        size_t listed = 0;
        ARRAY_EACH (found, &closest)
            listed += tile_equal(*found, tile);
        REQUIRE(listed == 1 && tile_distance(tile, target) == distance);
        tie_count++;
    }
    REQUIRE(tie_count == closest.count);
    ARRAY_FREE(&closest);
    return tie_count > 1;
}

START_TEST(closest_lists_every_reachable_tile_at_the_least_distance) {
    after_random_changes(15, 15, check_closest);
}
END_TEST

/* Bodies on most tiles near one. */
typedef struct {
    Tile centre;
    int32_t radius;
    uint32_t gap_odds;
} Crowd;

static bool crowd_holds(void *context, Tile tile) {
    const Crowd *crowd = context;
    Random random = {(uint64_t)(uint32_t)tile.x << 32 | (uint32_t)tile.y};
    return tile_distance(tile, crowd->centre) <= crowd->radius && random_below(&random, crowd->gap_odds);
}

static size_t check_place(Model *model, Visitor *visitor, PathFinder *finder) {
    (void)finder;
    Crowd crowd = {visitor->start, (int32_t)random_below(model->random, 30),
                   1 + random_below(model->random, 200)};
    int32_t in_region = INT32_MAX, anywhere = INT32_MAX;
    EACH_TILE(tile, model->map) {
        if (!visitor_cost(visitor, tile) || crowd_holds(&crowd, tile))
            continue;
        int32_t distance = tile_distance(tile, visitor->start);
        anywhere = distance < anywhere ? distance : anywhere;
        in_region = distance < in_region && visitor_price(visitor, tile) != UNREACHED ? distance : in_region;
    }
    Tile place;
    bool found = mover_place(&visitor->mover, visitor->start, (TileSet){crowd_holds, &crowd}, &place);
    REQUIRE(found == (anywhere != INT32_MAX));
    if (!found)
        return 0;
    REQUIRE(visitor_cost(visitor, place) && !crowd_holds(&crowd, place));
    if (in_region != INT32_MAX)
        REQUIRE(visitor_price(visitor, place) != UNREACHED &&
                tile_distance(place, visitor->start) == in_region);
    else if (!catalog_is_open(model->catalog, visitor->start))
        REQUIRE(tile_distance(place, visitor->start) == anywhere);
    return in_region != anywhere;
}

START_TEST(place_is_the_closest_free_tile_in_its_own_region_if_it_has_one) {
    after_random_changes(20, 15, check_place);
}
END_TEST

/* UNREACHED if a step cannot be taken. */
static int64_t price_of_steps(const Visitor *visitor, const uint8_t *steps, size_t count, Tile *end) {
    int64_t price = 0;
    *end = visitor->start;
    for (size_t i = 0; i < count; i++) {
        price += visitor_avoids(visitor, *end) ? PORTAL_PRICE : 0;
        *end = tile_step(*end, steps[i]);
        if (!visitor_cost(visitor, *end))
            return UNREACHED;
        price += visitor_cost(visitor, *end);
    }
    return price;
}

/* True if that line to the path's goal costs no more, in which case the path must follow it. */
static bool check_line(const Visitor *visitor, const Path *path, int64_t price, bool vertical_first) {
    uint8_t steps[512];
    size_t count = 0;
    Tile at = visitor->start, goal = path->goal;
    while (!tile_equal(at, goal)) {
        Facing along = goal.y > at.y ? FACING_SOUTH : FACING_NORTH,
               across = goal.x > at.x ? FACING_EAST : FACING_WEST;
        steps[count] = at.x == goal.x || (vertical_first && at.y != goal.y) ? along : across;
        at = tile_step(at, steps[count++]);
    }
    if (price_of_steps(visitor, steps, count, &at) > price)
        return false;
    REQUIRE(path->step_count == count && memcmp(path->steps, steps, count) == 0);
    return true;
}

static size_t random_goals(const Model *model, Tile *goals) {
    static const size_t counts[] = {1, 1, 1, 1, 2, 5, MAX_GOALS};
    size_t count = counts[random_below(model->random, COUNT_OF(counts))];
    Rect around = rect_within(random_tile(model->random, model->map), count == 1 ? 0 : 12);
    for (size_t i = 0; i < count; i++)
        goals[i] = random_tile(model->random, around);
    return count;
}

static int64_t least_price(const Visitor *visitor, const Tile *goals, size_t goal_count) {
    int64_t least = UNREACHED;
    for (size_t i = 0; i < goal_count; i++)
        least = visitor_price(visitor, goals[i]) < least ? visitor_price(visitor, goals[i]) : least;
    return least;
}

static SearchResult finish_search(PathFinder *finder, size_t effort, Path *path) {
    SearchResult result = SEARCH_UNFINISHED;
    while (result == SEARCH_UNFINISHED)
        result = path_finder_continue(finder, effort, path);
    return result;
}

/* Gives the path's price. */
static int64_t check_path(const Visitor *visitor, const Path *path, const Tile *goals, size_t goal_count) {
    Tile end;
    int64_t price = price_of_steps(visitor, path->steps, path->step_count, &end);
    bool is_goal = false;
    for (size_t i = 0; i < goal_count; i++)
        is_goal = is_goal || tile_equal(goals[i], end);
    REQUIRE(price != UNREACHED && is_goal && tile_equal(path->goal, end));
    return price;
}

static size_t check_paths(Model *model, Visitor *visitor, PathFinder *finder) {
    static const size_t efforts[] = {0, 7, SIZE_MAX};
    size_t forced_portal_count = 0;
    for (int round = 0; round < 16; round++) {
        Tile goals[MAX_GOALS];
        size_t goal_count = random_goals(model, goals);
        int64_t least = least_price(visitor, goals, goal_count);
        Path path;
        path_finder_begin_for(finder, &visitor->mover, visitor->start, goals, goal_count);
        SearchResult result =
            finish_search(finder, efforts[random_below(model->random, COUNT_OF(efforts))], &path);
        REQUIRE(result == (least == UNREACHED ? SEARCH_NO_PATH : SEARCH_FOUND));
        if (result == SEARCH_NO_PATH)
            continue;
        REQUIRE(check_path(visitor, &path, goals, goal_count) == least);
        if (!check_line(visitor, &path, least, true))
            check_line(visitor, &path, least, false);
        forced_portal_count += least >= PORTAL_PRICE;
        /* A search that is dropped halfway must leave no trace in the next. */
        path_finder_begin_for(finder, &visitor->mover, path.goal, &visitor->start, 1);
        REQUIRE(path_finder_continue(finder, random_below(model->random, 60), &path) != SEARCH_NO_PATH);
    }
    return forced_portal_count;
}

START_TEST(paths_cost_what_dijkstra_finds_after_any_changes) {
    after_random_changes(40, 10, check_paths);
}
END_TEST

/* With so few changes, the catalog's own path is tried first. */
static size_t check_paths_near_a_change(Model *model, Visitor *visitor, PathFinder *finder) {
    for (int round = 0; round < 5; round++) {
        Tile tile = random_tile(model->random, rect_within(visitor->start, 15));
        model_set_tile(model, tile, random_below(model->random, MODEL_TERRAINS));
        visitor_survey(visitor);
        check_paths(model, visitor, finder);
    }
    return landscape_revision(model->landscape);
}

START_TEST(a_few_changes_leave_paths_cheapest) {
    after_random_changes(60, 0, check_paths_near_a_change);
}
END_TEST

static size_t check_search_across_changes(Model *model, Visitor *visitor, PathFinder *finder) {
    Tile goals[MAX_GOALS];
    size_t goal_count = random_goals(model, goals), change_count = 0;
    Path path;
    SearchResult result = SEARCH_UNFINISHED;
    path_finder_begin_for(finder, &visitor->mover, visitor->start, goals, goal_count);
    for (; result == SEARCH_UNFINISHED; change_count++) {
        model_change(model);
        result = path_finder_continue(finder, random_below(model->random, 20U << change_count / 2), &path);
    }
    visitor_survey(visitor);
    REQUIRE((result == SEARCH_NO_PATH) == (least_price(visitor, goals, goal_count) == UNREACHED));
    if (result == SEARCH_FOUND)
        check_path(visitor, &path, goals, goal_count);
    return change_count > 1;
}

START_TEST(answer_is_true_when_given_though_tiles_change_in_mid_search) {
    after_random_changes(30, 6, check_search_across_changes);
}
END_TEST

static size_t check_same_as_navigator(Model *model, Visitor *visitor, PathFinder *finder) {
    Mover mover = {.landscape = model->landscape, .movement = MOVEMENT_WALK, .barred = &visitor->barred};
    PathFinder *plain = path_finder_new();
    size_t found_count = 0;
    for (int round = 0; round < 20; round++) {
        Tile goals[MAX_GOALS] = {0};
        size_t goal_count = random_goals(model, goals);
        Path path, expected;
        model_set_tile(model, goals[0], random_below(model->random, MODEL_TERRAINS));
        mover_can_reach(&mover, visitor->start, goals[0]);
        model_set_tile(model, goals[0], MODEL_TERRAINS);
        path_finder_begin(plain, landscape_navigator(model->landscape), mover.barred, visitor->start, goals,
                          goal_count);
        path_finder_begin_for(finder, &mover, visitor->start, goals, goal_count);
        SearchResult result = finish_search(plain, SIZE_MAX, &expected);
        REQUIRE(finish_search(finder, SIZE_MAX, &path) == result);
        if (result == SEARCH_FOUND)
            REQUIRE(path.step_count == expected.step_count &&
                    memcmp(path.steps, expected.steps, path.step_count) == 0);
        found_count += result == SEARCH_FOUND;
    }
    path_finder_free(plain);
    return found_count;
}

START_TEST(restored_landscape_gives_the_paths_of_its_navigator) {
    after_random_changes(40, 0, check_same_as_navigator);
}
END_TEST

static size_t check_detour(Model *model, Visitor *visitor, PathFinder *finder) {
    Tile goal = random_tile(model->random, model->map), end, expected_end;
    Path path;
    Detour detour = {0};
    Crowd crowd = {visitor->start, 12, 2};
    path_finder_begin_for(finder, &visitor->mover, visitor->start, &goal, 1);
    if (finish_search(finder, SIZE_MAX, &path) != SEARCH_FOUND ||
        !detour_find(&(DetourRequest){visitor->mover, visitor->start, path.steps, path.step_count,
                                      .held = {crowd_holds, &crowd}, .radius = 16},
                     &detour))
        return 0;
    const uint8_t *steps = (const uint8_t *)detour.steps.data;
    REQUIRE(detour.replaced_count <= path.step_count);
    int64_t replaced = price_of_steps(visitor, path.steps, detour.replaced_count, &expected_end);
    int64_t price = price_of_steps(visitor, steps, detour.steps.size, &end);
    REQUIRE(price != UNREACHED && tile_equal(end, expected_end));
    REQUIRE(price / PORTAL_PRICE <= replaced / PORTAL_PRICE);
    end = visitor->start;
    for (size_t i = 0; i < detour.steps.size; i++) {
        end = tile_step(end, steps[i]);
        REQUIRE(!crowd_holds(&crowd, end));
    }
    buffer_free(&detour.steps);
    return 1;
}

START_TEST(detour_rejoins_its_route_over_free_tiles) {
    after_random_changes(20, 15, check_detour);
}
END_TEST

static Landscape *landscape_of(Catalog *catalog) {
    Error error;
    ck_assert(catalog_finish(catalog, &error));
    Navigator *navigator = navigator_new(catalog);
    Landscape *landscape = landscape_new(navigator);
    navigator_release(navigator);
    return landscape;
}

static bool has_body(void *rows, Tile tile) {
    return ((const char *)rows)[(size_t)tile.y * (strcspn(rows, "\n") + 1) + (size_t)tile.x] == 'b';
}

/* For a route along the middle row, past bodies drawn as b. The steps are the initials of their facings. */
static void assert_detour(const char *rows, const char *expected, size_t replaced_count) {
    Mover mover = {.landscape = landscape_of(unit_catalog(rows, 32))};
    const uint8_t route[] = {FACING_EAST, FACING_EAST, FACING_EAST, FACING_EAST};
    Detour detour = {0};
    DetourRequest request = {mover, {0, 1}, route, COUNT_OF(route), {has_body, (void *)rows}, .radius = 16};
    char initials[16] = "";
    if (detour_find(&request, &detour))
        for (size_t i = 0; i < detour.steps.size; i++)
            initials[i] = facing_name((Facing)detour.steps.data[i])[0];
    buffer_free(&detour.steps);
    ck_assert_str_eq(initials, expected);
    ck_assert_uint_eq(detour.replaced_count, replaced_count);
    landscape_free(mover.landscape);
}

START_TEST(detour_goes_as_far_past_the_bodies_as_it_can) {
    assert_detour("...##\n"
                  ".b...\n"
                  ".b...\n",
                  "neesee", 4);
    assert_detour("...##\n"
                  ".b.b.\n"
                  ".b.#.\n",
                  "nees", 2);
    assert_detour(".#...\n"
                  ".b...\n"
                  ".b...\n",
                  "", 0);
    assert_detour(".b...\n"
                  ".....\n"
                  ".....\n",
                  "", 0);
}
END_TEST

START_TEST(someone_walled_in_stays_on_their_own_side_of_an_old_wall) {
    Mover mover = {.landscape = landscape_of(unit_catalog("....#.\n", 32))};
    for (int32_t x = 1; x < 4; x++)
        landscape_set_tile(mover.landscape, (Tile){x, 0}, TERRAIN_SOLID);
    Tile place;
    ck_assert(mover_place(&mover, (Tile){3, 0}, NO_TILES, &place) && place.x == 0);
    landscape_set_tile(mover.landscape, (Tile){0, 0}, TERRAIN_SOLID);
    ck_assert(mover_place(&mover, (Tile){3, 0}, NO_TILES, &place) && place.x == 5);
    landscape_set_tile(mover.landscape, (Tile){5, 0}, TERRAIN_SOLID);
    ck_assert(!mover_place(&mover, (Tile){INT32_MAX, INT32_MIN}, NO_TILES, &place));
    landscape_free(mover.landscape);
}
END_TEST

START_TEST(imported_terrain_starts_solid_only_if_all_its_tiles_are) {
    Catalog *catalog = unit_catalog("##.\n", 32);
    const char *names[] = {"rock", "reeds", "reeds"};
    for (int32_t x = 0; x < 3; x++) {
        uint8_t number = 0;
        Error error;
        ck_assert(catalog_add_terrain(catalog, names[x], &number, &error));
        catalog_set_terrain(catalog, (Tile){x, 0}, number);
    }
    Mover mover = {.landscape = landscape_of(catalog)};
    ck_assert(!mover_can_enter(&mover, (Tile){0, 0}));
    ck_assert(mover_can_reach(&mover, (Tile){2, 0}, (Tile){1, 0}));
    landscape_free(mover.landscape);
}
END_TEST

START_TEST(definitions_past_a_limit_are_refused) {
    Catalog *catalog = unit_catalog(".\n", 32);
    char name[16];
    Error error;
    for (int i = 0; i <= CATALOG_MAX_TERRAINS; i++) {
        uint8_t number = 0;
        snprintf(name, sizeof name, "%d", i);
        REQUIRE(catalog_add_terrain(catalog, name, &number, &error) == (i < CATALOG_MAX_TERRAINS));
    }
    ck_assert_str_eq(error.message,
                     "cannot add terrain \"255\": a world's maps may name at most 255 terrains");
    Landscape *landscape = landscape_of(catalog);
    ck_assert(!landscape_define_terrain(landscape, (Terrain){.name = "0", .cost = MAX_TILE_COST + 1}));
    ck_assert(
        !landscape_define_movement(landscape, "walk", &(CostOverride){"0", MAX_TILE_COST + 1}, 1, true));
    for (int i = 0; i < MAX_TERRAINS; i++) {
        snprintf(name, sizeof name, "%d", i);
        REQUIRE(landscape_define_terrain(landscape, (Terrain){.name = name, .cost = 1}) ==
                (i + 2 < MAX_TERRAINS));
    }
    for (int i = 0; i < MAX_MOVEMENTS; i++) {
        snprintf(name, sizeof name, "%d", i);
        REQUIRE(landscape_define_movement(landscape, name, NULL, 0, false) == (i + 1 < MAX_MOVEMENTS));
    }
    ck_assert(!landscape_movement_blocks(landscape, landscape_movement_id(landscape, "7")));
    landscape_free(landscape);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, terrain_costs_and_listed_changes_equal_a_plain_array);
    tcase_add_test(tests, regions_equal_a_flood_fill_after_any_changes);
    tcase_add_test(tests, closest_lists_every_reachable_tile_at_the_least_distance);
    tcase_add_test(tests, place_is_the_closest_free_tile_in_its_own_region_if_it_has_one);
    tcase_add_test(tests, paths_cost_what_dijkstra_finds_after_any_changes);
    tcase_add_test(tests, a_few_changes_leave_paths_cheapest);
    tcase_add_test(tests, answer_is_true_when_given_though_tiles_change_in_mid_search);
    tcase_add_test(tests, restored_landscape_gives_the_paths_of_its_navigator);
    tcase_add_test(tests, detour_rejoins_its_route_over_free_tiles);
    tcase_add_test(tests, detour_goes_as_far_past_the_bodies_as_it_can);
    tcase_add_test(tests, someone_walled_in_stays_on_their_own_side_of_an_old_wall);
    tcase_add_test(tests, imported_terrain_starts_solid_only_if_all_its_tiles_are);
    tcase_add_test(tests, definitions_past_a_limit_are_refused);
}
