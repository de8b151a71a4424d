#include "unit/unit.h"
#include "world/path_finder.h"

enum { UNREACHED = -1, MAX_GOALS = 100 };

static Navigator *finish(Catalog *catalog) {
    Error error;
    ck_assert_msg(catalog_finish(catalog, &error), "%s", error.message);
    return navigator_new(catalog);
}

static void add_gate(Catalog *catalog, Rect rect, uint8_t *mask) {
    catalog_add_object(catalog, (MapObject){.kind = mask ? OBJECT_AREA : OBJECT_DOOR,
                                            .name = text_format("gate %zu", catalog->objects.count),
                                            .rect = rect,
                                            .mask = mask});
}

static SearchResult run_search(PathFinder *finder, size_t effort, Path *path, size_t *slice_count) {
    SearchResult result = SEARCH_UNFINISHED;
    for (*slice_count = 0; result == SEARCH_UNFINISHED; ++*slice_count)
        result = path_finder_continue(finder, effort, path);
    return result;
}

/* Checks the steps, written as the initials of their facings, or "none". */
static void assert_walk(const Navigator *navigator, const IndexList *closed, Tile start, Tile goal,
                        const char *expected) {
    PathFinder *finder = path_finder_new();
    Path path;
    char initials[64] = "none";
    path_finder_begin(finder, navigator, closed, start, &goal, 1);
    if (path_finder_continue(finder, SIZE_MAX, &path) == SEARCH_FOUND) {
        memset(initials, 0, sizeof initials);
        for (size_t i = 0; i < path.step_count && i + 1 < sizeof initials; i++)
            initials[i] = facing_name(path.steps[i])[0];
    }
    ck_assert_str_eq(initials, expected);
    path_finder_free(finder);
}

START_TEST(vertical_line_comes_first_then_horizontal_then_a_search) {
    Navigator *navigator = finish(unit_catalog("....#.\n"
                                               "......\n"
                                               "#.....\n",
                                               32));
    assert_walk(navigator, NULL, (Tile){1, 0}, (Tile){3, 2}, "ssee");
    assert_walk(navigator, NULL, (Tile){0, 0}, (Tile){3, 2}, "eeess");
    assert_walk(navigator, NULL, (Tile){3, 0}, (Tile){5, 0}, "seen");
    assert_walk(navigator, NULL, (Tile){3, 0}, (Tile){3, 0}, "");
    navigator_release(navigator);
}
END_TEST

START_TEST(solid_and_outside_tiles_have_no_path) {
    Navigator *navigator = finish(unit_catalog(".#.\n", 32));
    const Tile others[] = {{1, 0}, {2, 0}, {-1, 0}, {INT32_MAX, INT32_MIN}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_walk(navigator, NULL, (Tile){0, 0}, others[i], "none");
        assert_walk(navigator, NULL, others[i], (Tile){0, 0}, "none");
    }
    navigator_release(navigator);
}
END_TEST

START_TEST(door_stops_only_the_walker_to_whom_it_is_closed) {
    Catalog *catalog = unit_catalog("...\n"
                                    ".#.\n"
                                    "...\n",
                                    32);
    add_gate(catalog, (Rect){1, 0, 1, 1}, NULL);
    add_gate(catalog, (Rect){1, 2, 1, 1}, NULL);
    Navigator *navigator = finish(catalog);
    uint32_t doors[] = {0, 1};
    assert_walk(navigator, &(IndexList){doors, 1, 1}, (Tile){0, 0}, (Tile){2, 0}, "sseenn");
    assert_walk(navigator, &(IndexList){doors, 2, 2}, (Tile){0, 0}, (Tile){2, 0}, "none");
    assert_walk(navigator, NULL, (Tile){0, 0}, (Tile){2, 0}, "ee");
    navigator_release(navigator);
}
END_TEST

static Tile random_tile(Random *random, Rect rect) {
    int32_t x = (int32_t)random_below(random, (uint32_t)rect.width);
    return (Tile){rect.x + x, rect.y + (int32_t)random_below(random, (uint32_t)rect.height)};
}

/* It may stick out of the bounds on any side. */
static Rect random_rect(Random *random, Rect bounds, int32_t max_side) {
    Tile size = random_tile(random, (Rect){1, 1, max_side, max_side}), centre = random_tile(random, bounds);
    return (Rect){centre.x - size.x / 2, centre.y - size.y / 2, size.x, size.y};
}

static Catalog *open_catalog(Rect bounds) {
    Error error;
    Catalog *catalog = catalog_new(bounds, &error);
    for (int32_t y = 0; y < bounds.height; y++)
        for (int32_t x = 0; x < bounds.width; x++)
            catalog_set_open(catalog, (Tile){bounds.x + x, bounds.y + y}, true);
    return catalog;
}

/* Noise, blocks or diamonds, of any density, under gates of any size. */
static Navigator *random_world(Random *random) {
    static const int32_t widths[] = {1, 7, 20, 40, 63, 64, 65, 128, 150}, sides[] = {1, 1, 3, 9, 30};
    Tile origin = random_tile(random, (Rect){-200, -200, 300, 300});
    int32_t width = widths[random_below(random, COUNT_OF(widths))];
    Rect bounds = {origin.x, origin.y, width, 1 + (int32_t)random_below(random, 70)};
    Catalog *catalog = open_catalog(bounds);
    int32_t side = sides[random_below(random, COUNT_OF(sides))];
    bool diamonds = random_below(random, 2);
    for (uint32_t walls =
             random_below(random, (uint32_t)(2 + 2 * width * bounds.height / (side + 1) / (side + 1)));
         walls; walls--) {
        Rect wall = rect_shared(bounds, random_rect(random, bounds, side));
        Tile centre = {wall.x + wall.width / 2, wall.y + wall.height / 2};
        for (int32_t y = wall.y; y < wall.y + wall.height; y++)
            for (int32_t x = wall.x; x < wall.x + wall.width; x++)
                if (!diamonds || tile_distance((Tile){x, y}, centre) <= wall.width / 2)
                    catalog_set_open(catalog, (Tile){x, y}, false);
    }
    for (uint32_t gates = random_below(random, random_below(random, 4) ? 24 : 200); gates; gates--) {
        Rect rect = random_rect(random, bounds, random_below(random, 4) ? 4 : 50);
        size_t size = (size_t)rect.width * (size_t)rect.height / 8 + 1;
        uint8_t *mask = random_below(random, 3) ? NULL : memory_zeroed(size, 1);
        for (size_t i = 0; mask && i < size; i++)
            mask[i] = (uint8_t)random_next(random);
        add_gate(catalog, rect, mask);
    }
    return finish(catalog);
}

/* One walker, and what a breadth-first search knows of its world. */
typedef struct {
    const Navigator *navigator;
    const Catalog *catalog;
    IndexList closed;
    Tile start;
    int32_t *distances;
    TileList reached;
} Walker;

static int32_t *distance_at(const Walker *walker, Tile tile) {
    Rect bounds = walker->catalog->bounds;
    return &walker->distances[(tile.y - bounds.y) * bounds.width + tile.x - bounds.x];
}

static int32_t distance_to(const Walker *walker, Tile tile) {
    return rect_contains(walker->catalog->bounds, tile) ? *distance_at(walker, tile) : UNREACHED;
}

static bool may_enter(const Walker *walker, Tile tile) {
    ARRAY_EACH (gate, &walker->closed)
        if (object_covers(&walker->catalog->objects.items[*gate], tile))
            return false;
    return catalog_is_open(walker->catalog, tile);
}

static Walker walker_at(const Navigator *navigator, Tile start, Random *random, double share_closed) {
    const Catalog *catalog = navigator_catalog(navigator);
    size_t size = (size_t)catalog->bounds.width * (size_t)catalog->bounds.height * sizeof(int32_t);
    Walker walker = {.navigator = navigator,
                     .catalog = catalog,
                     .start = start,
                     .distances = memset(memory_zeroed(size, 1), 0xFF, size)};
    for (uint32_t gate = 0; gate < catalog->objects.count; gate++)
        if (random_fraction(random) < share_closed && !object_covers(&catalog->objects.items[gate], start))
            *ARRAY_ADD(&walker.closed) = gate;
    *distance_at(&walker, start) = 0;
    *ARRAY_ADD(&walker.reached) = start;
    for (size_t i = 0; i < walker.reached.count; i++) {
        Tile from = walker.reached.items[i];
        for (Facing facing = FACING_SOUTH; facing <= FACING_NORTH; facing++) {
            Tile to = tile_step(from, facing);
            if (distance_to(&walker, to) == UNREACHED && may_enter(&walker, to)) {
                *distance_at(&walker, to) = *distance_at(&walker, from) + 1;
                *ARRAY_ADD(&walker.reached) = to;
            }
        }
    }
    return walker;
}

static void walker_free(Walker *walker) {
    ARRAY_FREE(&walker->closed);
    ARRAY_FREE(&walker->reached);
    free(walker->distances);
}

/* Check logs each assertion that passes, which would take most of these tests' time. */
#define REQUIRE(condition) ((condition) ? (void)0 : ck_abort_msg("%s", #condition))

/* True if that line is clear, in which case the path must follow it. */
static bool check_line(const Walker *walker, const Path *path, bool vertical_first) {
    bool follows = true;
    size_t count = 0;
    for (Tile at = walker->start, goal = path->goal; !tile_equal(at, goal); count++) {
        Facing along = goal.y > at.y ? FACING_SOUTH : FACING_NORTH,
               across = goal.x > at.x ? FACING_EAST : FACING_WEST;
        Facing facing = at.x == goal.x || (vertical_first && at.y != goal.y) ? along : across;
        at = tile_step(at, facing);
        if (!may_enter(walker, at))
            return false;
        follows = follows && path->steps[count] == facing;
    }
    REQUIRE(follows);
    return true;
}

/* Gives the number of slices. */
static size_t check_search(const Walker *walker, PathFinder *finder, const Tile *goals, size_t goal_count,
                           size_t effort) {
    int32_t shortest = UNREACHED;
    for (size_t i = 0; i < goal_count; i++) {
        int32_t distance = distance_to(walker, goals[i]);
        Tile goal = goals[i];
        TileList reachable = {.items = &goal, .count = 1};
        navigator_keep_reachable(walker->navigator, &walker->closed, walker->start, &reachable);
        REQUIRE(reachable.count == (distance != UNREACHED));
        if (distance != UNREACHED && (shortest == UNREACHED || distance < shortest))
            shortest = distance;
    }
    Path path;
    size_t slice_count = 0;
    path_finder_begin(finder, walker->navigator, &walker->closed, walker->start, goals, goal_count);
    REQUIRE(run_search(finder, effort, &path, &slice_count) ==
            (shortest == UNREACHED ? SEARCH_NO_PATH : SEARCH_FOUND));
    if (shortest == UNREACHED)
        return slice_count;
    REQUIRE(path.step_count == (size_t)shortest);
    Tile at = walker->start;
    for (size_t i = 0; i < path.step_count; i++) {
        at = tile_step(at, path.steps[i]);
        REQUIRE(distance_to(walker, at) == (int32_t)i + 1);
    }
    bool is_goal = false;
    for (size_t i = 0; i < goal_count; i++)
        is_goal = is_goal || tile_equal(goals[i], at);
    REQUIRE(is_goal && tile_equal(path.goal, at));
    if (!check_line(walker, &path, true))
        check_line(walker, &path, false);
    return slice_count;
}

static void for_random_walkers(int world_count, void (*check)(const Walker *, Random *, PathFinder *)) {
    Random random = unit_random();
    PathFinder *finder = path_finder_new();
    int walker_count = 0;
    for (int world = 0; world < world_count; world++) {
        Navigator *navigator = random_world(&random);
        for (int round = 0; round < 4; round++) {
            Tile start = random_tile(&random, navigator_catalog(navigator)->bounds);
            if (!catalog_is_open(navigator_catalog(navigator), start))
                continue;
            Walker walker = walker_at(navigator, start, &random, round % 2 ? random_fraction(&random) : 0);
            check(&walker, &random, finder);
            walker_free(&walker);
            walker_count++;
        }
        navigator_release(navigator);
    }
    ck_assert_int_gt(walker_count, world_count);
    path_finder_free(finder);
}

static void check_random_searches(const Walker *walker, Random *random, PathFinder *finder) {
    static const size_t efforts[] = {0, 1, 7, SIZE_MAX}, goal_counts[] = {1, 1, 1, 1, 2, 5, MAX_GOALS};
    for (int round = 0; round < 30; round++) {
        Tile goals[MAX_GOALS] = {0};
        size_t goal_count = goal_counts[random_below(random, COUNT_OF(goal_counts))];
        Rect around = random_rect(random, walker->catalog->bounds, 30);
        for (size_t i = 0; i < goal_count; i++)
            goals[i] = random_tile(random, around);
        check_search(walker, finder, goals, goal_count, efforts[random_below(random, COUNT_OF(efforts))]);
        /* A search that is dropped halfway must leave no trace in the next. */
        Path path;
        path_finder_begin(finder, walker->navigator, NULL, goals[0], &walker->start, 1);
        SearchResult result = path_finder_continue(finder, random_below(random, 40), &path);
        REQUIRE(result != SEARCH_NO_PATH || distance_to(walker, goals[0]) == UNREACHED);
    }
}

START_TEST(paths_are_as_short_as_breadth_first_search_finds) {
    for_random_walkers(600, check_random_searches);
}
END_TEST

static void check_closest(const Walker *walker, Random *random, PathFinder *finder) {
    TileList closest = {0};
    for (int round = 0; round < 10; round++) {
        Tile target = random_tile(random, walker->catalog->bounds);
        navigator_closest_free(walker->navigator, &walker->closed, walker->start, target, NO_TILES, &closest);
        REQUIRE(closest.count > 0);
        int32_t distance = tile_distance(closest.items[0], target);
        size_t tie_count = 0;
        ARRAY_EACH (tile, &walker->reached) {
            REQUIRE(tile_distance(*tile, target) >= distance);
            if (tile_distance(*tile, target) > distance)
                continue;
            size_t listed = 0;
            ARRAY_EACH (found, &closest)
                listed += tile_equal(*found, *tile);
            REQUIRE(listed == 1);
            tie_count++;
        }
        REQUIRE(closest.count == tie_count);
        check_search(walker, finder, closest.items, closest.count, SIZE_MAX);
    }
    ARRAY_FREE(&closest);
}

START_TEST(closest_lists_every_reachable_tile_at_the_least_distance) {
    for_random_walkers(300, check_closest);
}
END_TEST

static void check_region(const Walker *walker, Random *random, PathFinder *finder) {
    (void)finder;
    if (walker->closed.count)
        return;
    const Regions *regions = navigator_regions(walker->navigator);
    uint32_t region = regions_at(regions, walker->start);
    REQUIRE(region < regions_count(regions) && regions_tile_count(regions, region) == walker->reached.count);
    Tile target = random_tile(random, (Rect){-300, -300, 600, 600}), closest, closest_of_any;
    REQUIRE(regions_closest(regions, region, target, &closest) && distance_to(walker, closest) != UNREACHED);
    REQUIRE(regions_closest(regions, NO_REGION, target, &closest_of_any));
    REQUIRE(catalog_is_open(walker->catalog, closest_of_any));
    REQUIRE(tile_distance(closest_of_any, target) <= tile_distance(closest, target));
    ARRAY_EACH (tile, &walker->reached)
        REQUIRE(regions_at(regions, *tile) == region &&
                tile_distance(*tile, target) >= tile_distance(closest, target));
}

START_TEST(region_is_what_a_flood_reaches) {
    for_random_walkers(300, check_region);
}
END_TEST

START_TEST(solid_world_has_no_closest_tile) {
    Navigator *navigator = finish(unit_catalog("##\n", 32));
    Tile closest;
    ck_assert_uint_eq(regions_count(navigator_regions(navigator)), 0);
    ck_assert(!regions_closest(navigator_regions(navigator), NO_REGION, (Tile){INT32_MIN, 0}, &closest));
    navigator_release(navigator);
}
END_TEST

/* Searches from the north-west corner to tiles all over a world, which it frees. Gives the most slices. */
static size_t check_large_world(Catalog *catalog, double share_closed, bool has_corner_graph) {
    Random random = unit_random();
    Navigator *navigator = finish(catalog);
    ck_assert_int_eq(navigator_corners(navigator) != NULL, has_corner_graph);
    Walker walker = walker_at(navigator, (Tile){0, 0}, &random, share_closed);
    PathFinder *finder = path_finder_new();
    size_t most_slices = 0;
    for (int round = 0; round < 10; round++) {
        Tile goal = random_tile(&random, catalog->bounds);
        size_t slice_count = check_search(&walker, finder, &goal, 1, 10);
        most_slices = slice_count > most_slices ? slice_count : most_slices;
    }
    path_finder_free(finder);
    walker_free(&walker);
    navigator_release(navigator);
    return most_slices;
}

/* One corridor of 90,000 tiles, which is past the 16 bits of a landmark's distance and of the queue's ring.
 * In the second round its walls are gates. */
START_TEST(long_walk_is_found_in_many_slices) {
    enum { WIDTH = 300, HEIGHT = 599 };
    bool of_gates = _i;
    Catalog *catalog = open_catalog((Rect){0, 0, WIDTH, HEIGHT});
    for (int32_t y = 1; y < HEIGHT; y += 2) {
        Rect wall = {y / 2 % 2, y, WIDTH - 1, 1};
        if (of_gates)
            add_gate(catalog, wall, NULL);
        for (int32_t x = wall.x; !of_gates && x < wall.x + wall.width; x++)
            catalog_set_open(catalog, (Tile){x, y}, false);
    }
    ck_assert_uint_gt(check_large_world(catalog, 1, true), 20);
}
END_TEST

/* The smaller world has too many links for a corner graph, and the larger too many corners. */
START_TEST(world_of_scattered_obstacles_has_shortest_paths) {
    const int32_t side = _i ? 1500 : 200;
    Catalog *catalog = open_catalog((Rect){0, 0, side, side});
    for (int32_t y = 1; y < side; y++)
        for (int32_t x = 1 + y * 3 % 7; x < side; x += 7)
            catalog_set_open(catalog, (Tile){x, y}, false);
    check_large_world(catalog, 0, false);
}
END_TEST

START_TEST(paths_cross_the_widest_and_the_tallest_world) {
    Rect bounds = _i ? (Rect){0, 0, WORLD_MAX_SIDE, 3} : (Rect){0, 0, 3, WORLD_MAX_SIDE};
    Catalog *catalog = open_catalog(bounds);
    for (int32_t across = 0; across < 3; across++) {
        int32_t along = 2 + 2 * across;
        catalog_set_open(catalog, _i ? (Tile){along, across} : (Tile){across, along}, false);
    }
    check_large_world(catalog, 0, true);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, vertical_line_comes_first_then_horizontal_then_a_search);
    tcase_add_test(tests, solid_and_outside_tiles_have_no_path);
    tcase_add_test(tests, door_stops_only_the_walker_to_whom_it_is_closed);
    tcase_add_test(tests, paths_are_as_short_as_breadth_first_search_finds);
    tcase_add_test(tests, closest_lists_every_reachable_tile_at_the_least_distance);
    tcase_add_test(tests, region_is_what_a_flood_reaches);
    tcase_add_test(tests, solid_world_has_no_closest_tile);
    tcase_add_loop_test(tests, long_walk_is_found_in_many_slices, 0, 2);
    tcase_add_loop_test(tests, world_of_scattered_obstacles_has_shortest_paths, 0, 2);
    tcase_add_loop_test(tests, paths_cross_the_widest_and_the_tallest_world, 0, 2);
}
