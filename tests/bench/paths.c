/* Times the path finder and the textbook A* on one map, for paths.py.
 * Usage: paths MAP, with {"repeats": N, "queries": [[start_x, start_y, goal_x, goal_y, steps], ...]} on
 * standard input. Prints JSON. Fails if any path has another length than its query says. */
#include "bench/paths_textbook.h"
#include "import/import.h"

#include <jansson.h>
#include <sodium.h>
#include <stdio.h>
#include <time.h>

typedef struct {
    Tile start, goal;
    int steps;
} Query;

typedef ARRAY(Query) QueryList;

typedef struct {
    Navigator *navigator;
    PathFinder *finder;
    Textbook *textbook;
} Contest;

typedef bool Searcher(const Contest *contest, const Query *query, Path *path);

static bool search_ours(const Contest *contest, const Query *query, Path *path) {
    path_finder_begin(contest->finder, contest->navigator, NULL, query->start, &query->goal, 1);
    return path_finder_continue(contest->finder, SIZE_MAX, path) == SEARCH_FOUND;
}

static bool search_textbook(const Contest *contest, const Query *query, Path *path) {
    return textbook_search(contest->textbook, query->start, query->goal, path);
}

static _Noreturn void give_up(const char *reason) {
    fprintf(stderr, "paths: %s\n", reason);
    exit(EXIT_FAILURE);
}

static double cpu_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* Adds the mean time of a query to `times`. */
static void measure(const Contest *contest, Searcher *search, const QueryList *queries, json_t *times) {
    enum { LEAST_MICROSECONDS = 50000 };
    double began = cpu_microseconds(), spent = 0;
    size_t done = 0;
    for (size_t passes = 1; spent < LEAST_MICROSECONDS; passes *= 2) {
        for (size_t pass = 0; pass < passes; pass++, done += queries->count) {
            ARRAY_EACH (query, queries) {
                Path path;
                if ((search(contest, query, &path) ? (int)path.step_count : -1) != query->steps)
                    give_up("a path has the wrong length");
            }
        }
        spent = cpu_microseconds() - began;
    }
    json_array_append_new(times, json_real(spent / (double)done));
}

static int read_request(QueryList *reachable, QueryList *unreachable) {
    json_t *request = json_loadf(stdin, 0, NULL), *rows = NULL;
    int repeats = 0;
    if (json_unpack(request, "{si so}", "repeats", &repeats, "queries", &rows))
        give_up("could not read the request on standard input");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        Query query;
        if (json_unpack(json_array_get(rows, i), "[iiiii]", &query.start.x, &query.start.y, &query.goal.x,
                        &query.goal.y, &query.steps))
            give_up("a query is not five whole numbers");
        QueryList *list = query.steps < 0 ? unreachable : reachable;
        *ARRAY_ADD(list) = query;
    }
    json_decref(request);
    if (!reachable->count || !unreachable->count)
        give_up("expected both reachable and unreachable goals");
    return repeats;
}

int main(int argc, char **argv) {
    Import import = {0};
    Error error = {.message = "usage: paths MAP <REQUEST"};
    if (argc != 2 || sodium_init() < 0 || !import_file(argv[1], &(ImportOptions){0}, &import, &error))
        give_up(error.message);
    QueryList reachable = {0}, unreachable = {0};
    int repeats = read_request(&reachable, &unreachable);

    Contest contest = {.finder = path_finder_new(), .textbook = textbook_new(import.catalog)};
    double began = cpu_microseconds();
    contest.navigator = navigator_new(import.catalog);
    double prepare_ms = (cpu_microseconds() - began) / 1e3;
    import.catalog = NULL;

    json_t *ours = json_array(), *textbook = json_array(), *refusals = json_array();
    for (int repeat = 0; repeat < repeats; repeat++) {
        measure(&contest, search_ours, &reachable, ours);
        measure(&contest, search_textbook, &reachable, textbook);
        measure(&contest, search_ours, &unreachable, refusals);
    }
    json_t *result =
        json_pack("{so so so sf sI}", "search_us", ours, "textbook_us", textbook, "unreachable_us", refusals,
                  "prepare_ms", prepare_ms, "bytes", (json_int_t)navigator_bytes(contest.navigator));
    int failed = json_dumpf(result, stdout, 0);

    json_decref(result);
    textbook_free(contest.textbook);
    path_finder_free(contest.finder);
    navigator_release(contest.navigator);
    import_free(&import);
    ARRAY_FREE(&reachable);
    ARRAY_FREE(&unreachable);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
