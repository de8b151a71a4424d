/* Times the path finder on one map as its terrain changes, for terrain_paths.py.
 * Usage: terrain_paths MAP REPEATS. Prints JSON. Fails if a path costs more than the textbook's. */
#include "base/random.h"
#include "bench/paths_textbook.h"
#include "import/import.h"

#include <jansson.h>
#include <sodium.h>
#include <stdio.h>
#include <time.h>

enum { QUERY_COUNT = 60, PATCH_SIDE = 8, SEALINGS = 200 };

typedef struct {
    Tile start, goal;
} Query;

typedef struct {
    Navigator *navigator;
    Mover mover;
    PathFinder *finder;
    Textbook *textbook;
    Random random;
    Query queries[QUERY_COUNT];
    int repeats;
} Contest;

typedef bool Searcher(const Contest *contest, Query query, Path *path);

static bool search_landscape(const Contest *contest, Query query, Path *path) {
    path_finder_begin_for(contest->finder, &contest->mover, query.start, &query.goal, 1);
    return path_finder_continue(contest->finder, SIZE_MAX, path) == SEARCH_FOUND;
}

static bool search_catalog(const Contest *contest, Query query, Path *path) {
    path_finder_begin(contest->finder, contest->navigator, NULL, query.start, &query.goal, 1);
    return path_finder_continue(contest->finder, SIZE_MAX, path) == SEARCH_FOUND;
}

static bool search_textbook(const Contest *contest, Query query, Path *path) {
    return textbook_search(contest->textbook, query.start, query.goal, path);
}

static void require(bool condition, const char *failure) {
    if (condition)
        return;
    fprintf(stderr, "terrain_paths: %s\n", failure);
    exit(EXIT_FAILURE);
}

static double cpu_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static Tile random_tile(Contest *contest) {
    Rect bounds = navigator_catalog(contest->navigator)->bounds;
    int32_t x = (int32_t)random_below(&contest->random, (uint32_t)bounds.width);
    return (Tile){bounds.x + x, bounds.y + (int32_t)random_below(&contest->random, (uint32_t)bounds.height)};
}

static uint64_t cost_of(const Contest *contest, Searcher *search, Query query) {
    Path path;
    require(search(contest, query, &path), "a path was not found");
    uint64_t cost = 0;
    for (size_t i = 0; i < path.step_count; i++) {
        query.start = tile_step(query.start, path.steps[i]);
        cost += landscape_cost(contest->mover.landscape, MOVEMENT_WALK, query.start);
    }
    return cost;
}

static void choose_queries(Contest *contest) {
    for (Query *query = contest->queries; query < contest->queries + QUERY_COUNT; query++) {
        do {
            query->start = random_tile(contest);
            query->goal = random_tile(contest);
        } while (!mover_can_reach(&contest->mover, query->start, query->goal));
        require(cost_of(contest, search_landscape, *query) == cost_of(contest, search_textbook, *query),
                "a path has the wrong cost");
    }
}

static json_t *mean_microseconds(const Contest *contest, Searcher *search) {
    enum { LEAST_MICROSECONDS = 20000 };
    double began = cpu_microseconds(), spent = 0;
    size_t done = 0;
    for (; spent < LEAST_MICROSECONDS; done += QUERY_COUNT) {
        Path path;
        for (size_t i = 0; i < QUERY_COUNT; i++)
            require(search(contest, contest->queries[i], &path), "a path was not found");
        spent = cpu_microseconds() - began;
    }
    return json_real(spent / (double)done);
}

static json_t *compare(Contest *contest, Searcher *other) {
    choose_queries(contest);
    json_t *ours = json_array(), *beside = json_array();
    for (int repeat = 0; repeat < contest->repeats; repeat++) {
        json_array_append_new(ours, mean_microseconds(contest, search_landscape));
        json_array_append_new(beside, mean_microseconds(contest, other));
    }
    return json_pack("{so so}", "ours", ours, "beside", beside);
}

static void set_tile(Contest *contest, Tile tile, TerrainId terrain) {
    if (landscape_set_tile(contest->mover.landscape, tile, terrain))
        textbook_set_cost(contest->textbook, tile,
                          landscape_cost(contest->mover.landscape, MOVEMENT_WALK, tile));
}

/* Makes open tiles solid, and solid ones open. */
static void flip_one_in_a_hundred(Contest *contest) {
    const Catalog *catalog = navigator_catalog(contest->navigator);
    for (int32_t i = 0; i < catalog->bounds.width * catalog->bounds.height / 100; i++) {
        Tile tile = random_tile(contest);
        set_tile(contest, tile, catalog_is_open(catalog, tile) ? TERRAIN_SOLID : TERRAIN_OPEN);
    }
}

/* Restores the catalog's walls, and gives each square of open tiles the cost 1, 2 or 4. */
static void paint_three_costs(Contest *contest) {
    Landscape *landscape = contest->mover.landscape;
    require(landscape_define_terrain(landscape, (Terrain){.name = "grass", .cost = 2}) &&
                landscape_define_terrain(landscape, (Terrain){.name = "mud", .cost = 4}),
            "could not define the terrains");
    TerrainId terrains[] = {TERRAIN_OPEN, landscape_terrain_id(landscape, "grass"),
                            landscape_terrain_id(landscape, "mud")};
    const Catalog *catalog = navigator_catalog(contest->navigator);
    Rect bounds = catalog->bounds;
    for (Tile tile = rect_first(bounds); tile.y < bounds.y + bounds.height; tile.y++) {
        for (tile.x = bounds.x; tile.x < bounds.x + bounds.width; tile.x++) {
            Random patch = {(uint64_t)(tile.y / PATCH_SIDE) << 32 | (uint32_t)(tile.x / PATCH_SIDE)};
            set_tile(contest, tile,
                     catalog_is_open(catalog, tile) ? terrains[random_below(&patch, 3)] : NO_TERRAIN);
        }
    }
}

/* Walls a goal in, and asks for a path with no effort to spend on a search. The time includes the repair. */
static double seal_and_refuse(Contest *contest) {
    double spent = 0;
    for (size_t i = 0; i < SEALINGS; i++) {
        Query query = contest->queries[i % QUERY_COUNT];
        if (tile_distance(query.start, query.goal) < 2)
            continue;
        double began = cpu_microseconds();
        for (Facing side = FACING_SOUTH; side <= FACING_NORTH; side++)
            landscape_set_tile(contest->mover.landscape, tile_step(query.goal, side), TERRAIN_SOLID);
        path_finder_begin_for(contest->finder, &contest->mover, query.start, &query.goal, 1);
        Path path;
        require(path_finder_continue(contest->finder, 0, &path) == SEARCH_NO_PATH,
                "a sealed goal took a search");
        /* The first change to a landscape labels all of it. */
        spent += i ? cpu_microseconds() - began : 0;
        for (Facing side = FACING_SOUTH; side <= FACING_NORTH; side++)
            landscape_set_tile(contest->mover.landscape, tile_step(query.goal, side), NO_TERRAIN);
    }
    return spent / (SEALINGS - 1);
}

int main(int argc, char **argv) {
    Import import = {0};
    Error error = {.message = "usage: terrain_paths MAP REPEATS"};
    require(argc == 3 && sodium_init() >= 0 && import_file(argv[1], &(ImportOptions){0}, &import, &error),
            error.message);
    Contest contest = {.finder = path_finder_new(),
                       .textbook = textbook_new(import.catalog),
                       .navigator = navigator_new(import.catalog),
                       .repeats = (int)strtol(argv[2], NULL, 10)};
    import.catalog = NULL;
    contest.mover.landscape = landscape_new(contest.navigator);

    json_t *result = json_pack("{so}", "unchanged", compare(&contest, search_catalog));
    json_object_set_new(result, "sealed_us", json_real(seal_and_refuse(&contest)));
    flip_one_in_a_hundred(&contest);
    json_object_set_new(result, "changed", compare(&contest, search_textbook));
    paint_three_costs(&contest);
    json_object_set_new(result, "weighted", compare(&contest, search_textbook));
    int failed = json_dumpf(result, stdout, 0);

    json_decref(result);
    textbook_free(contest.textbook);
    path_finder_free(contest.finder);
    landscape_free(contest.mover.landscape);
    navigator_release(contest.navigator);
    import_free(&import);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
