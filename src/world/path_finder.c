/* Tries the cheapest way that can be right: straight lines, then the corner graph, then a sweep. */
#include "world/path_finder.h"
#include "world/corner_search.h"
#include "world/sweep.h"

/* Each goal costs the corner search a scan of its surroundings; it costs a sweep one bit. */
enum { MAX_CORNER_GOALS = 64, GOAL_WORK = 4 };

#define NO_LINE UINT32_MAX

typedef enum { STAGE_LINES, STAGE_CORNERS, STAGE_SWEEP, STAGE_FOUND, STAGE_NO_PATH } Stage;

struct PathFinder {
    const CornerGraph *graph;
    Search search;
    Stage stage;
    size_t tried_count; /* Of goals, for straight lines. */
    uint32_t least_distance;
    struct {
        uint32_t length;
        Tile goal;
        LegOrder order;
    } line;             /* The shortest that is clear. */
    bool line_is_gated; /* Only gates block the lines to some goal, which the corner graph cannot know. */
    CornerSearch *corners;
    Sweep *sweep;
};

PathFinder *path_finder_new(void) {
    PathFinder *finder = NEW(PathFinder);
    finder->stage = STAGE_NO_PATH;
    finder->corners = corner_search_new();
    finder->sweep = sweep_new();
    return finder;
}

void path_finder_free(PathFinder *finder) {
    if (!finder)
        return;
    ARRAY_FREE(&finder->search.closed);
    ARRAY_FREE(&finder->search.goals);
    buffer_free(&finder->search.steps);
    corner_search_free(finder->corners);
    sweep_free(finder->sweep);
    free(finder);
}

static void drop_steps(Search *search) {
    search->steps.size = 0;
    search->end = search->start;
}

static void copy_closed(IndexList *copy, const IndexList *closed) {
    copy->count = closed ? closed->count : 0;
    if (!copy->count)
        return;
    copy->items = array_with_room(copy->items, copy->count, &copy->capacity, sizeof(uint32_t));
    memcpy(copy->items, closed->items, copy->count * sizeof(uint32_t));
}

void path_finder_begin(PathFinder *finder, const Navigator *navigator, const IndexList *closed, Tile start,
                       const Tile *goals, size_t goal_count) {
    Search *search = &finder->search;
    search->goals.count = 0;
    for (size_t i = 0; i < goal_count; i++)
        *ARRAY_ADD(&search->goals) = goals[i];
    navigator_keep_reachable(navigator, closed, start, &search->goals);
    finder->stage = search->goals.count ? STAGE_LINES : STAGE_NO_PATH;
    if (finder->stage == STAGE_NO_PATH)
        return;

    search->catalog = navigator_catalog(navigator);
    search->start = local_tile(search->catalog, start);
    ARRAY_EACH (goal, &search->goals)
        *goal = local_tile(search->catalog, *goal);
    copy_closed(&search->closed, closed);
    drop_steps(search);
    finder->graph = navigator_corners(navigator);
    finder->tried_count = 0;
    finder->least_distance = finder->line.length = NO_LINE;
    finder->line_is_gated = false;
}

static void try_lines(PathFinder *finder, Tile goal, uint32_t distance) {
    bool is_open = false;
    for (LegOrder order = LEG_VERTICAL_FIRST; order <= LEG_HORIZONTAL_FIRST; order++) {
        if (!search_leg_is_open(&finder->search, goal, order))
            continue;
        is_open = true;
        if (!search_leg_is_gated(&finder->search, goal, order)) {
            finder->line.length = distance;
            finder->line.goal = goal;
            finder->line.order = order;
            return;
        }
    }
    finder->line_is_gated |= is_open;
}

static Stage take_line(PathFinder *finder) {
    search_add_leg(&finder->search, finder->line.goal, finder->line.order);
    return STAGE_FOUND;
}

static Stage begin_sweep(PathFinder *finder) {
    drop_steps(&finder->search);
    sweep_begin(finder->sweep, &finder->search);
    return STAGE_SWEEP;
}

static Stage continue_lines(PathFinder *finder) {
    Search *search = &finder->search;
    Tile goal = search->goals.items[finder->tried_count++];
    uint32_t distance = (uint32_t)tile_distance(search->start, goal);
    if (distance < finder->least_distance)
        finder->least_distance = distance;
    if (distance < finder->line.length)
        try_lines(finder, goal, distance);
    search->work_left -= GOAL_WORK;
    if (finder->tried_count < search->goals.count)
        return STAGE_LINES;
    if (finder->line.length == finder->least_distance)
        return take_line(finder);
    if (!finder->graph || finder->line_is_gated || search->goals.count > MAX_CORNER_GOALS)
        return begin_sweep(finder);
    corner_search_begin(finder->corners, finder->graph, search, finder->line.length);
    return STAGE_CORNERS;
}

static Stage continue_corners(PathFinder *finder) {
    CornerResult result = corner_search_continue(finder->corners, &finder->search);
    if (result == CORNERS_GATED)
        return begin_sweep(finder);
    if (result == CORNERS_NONE_SHORTER)
        return finder->line.length == NO_LINE ? STAGE_NO_PATH : take_line(finder);
    return result == CORNERS_FOUND ? STAGE_FOUND : STAGE_CORNERS;
}

static Stage continue_sweep(PathFinder *finder) {
    SearchResult result = sweep_continue(finder->sweep, &finder->search);
    if (result != SEARCH_FOUND)
        return result == SEARCH_NO_PATH ? STAGE_NO_PATH : STAGE_SWEEP;
    if (finder->search.steps.size < finder->line.length)
        return STAGE_FOUND;
    drop_steps(&finder->search);
    return take_line(finder);
}

SearchResult path_finder_continue(PathFinder *finder, size_t effort, Path *path) {
    Search *search = &finder->search;
    const size_t most_effort = INT64_MAX / WORK_PER_EFFORT - 1;
    search->work_left = (int64_t)(effort < most_effort ? effort : most_effort) * WORK_PER_EFFORT + 1;
    while (finder->stage < STAGE_FOUND && search->work_left > 0) {
        if (finder->stage == STAGE_LINES)
            finder->stage = continue_lines(finder);
        else
            finder->stage =
                finder->stage == STAGE_CORNERS ? continue_corners(finder) : continue_sweep(finder);
    }
    if (finder->stage != STAGE_FOUND)
        return finder->stage == STAGE_NO_PATH ? SEARCH_NO_PATH : SEARCH_UNFINISHED;
    *path = (Path){(const uint8_t *)search->steps.data, search->steps.size,
                   world_tile_of(search->catalog, search->end)};
    return SEARCH_FOUND;
}
