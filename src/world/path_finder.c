/* Tries the cheapest way that can be right: straight lines, then the corner graph, then a sweep. */
#include "world/path_finder.h"
#include "world/corner_search.h"
#include "world/sweep.h"

/* Each goal costs the corner search a scan of its surroundings; it costs a sweep one bit. */
enum { MAX_CORNER_GOALS = 64, GOAL_WORK = 8, GATED_GOAL_WORK = 64 };

#define NO_LINE UINT32_MAX

typedef enum { STAGE_GOALS, STAGE_CORNERS, STAGE_SWEEP, STAGE_FOUND, STAGE_NO_PATH } Stage;

struct PathFinder {
    const Navigator *navigator;
    Search search;
    Stage stage;
    TileList asked; /* World tiles. Those that can be reached become the search's goals. */
    size_t checked_count;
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
    ARRAY_FREE(&finder->asked);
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
    search->catalog = navigator_catalog(navigator);
    if (!catalog_is_open(search->catalog, start)) {
        finder->stage = STAGE_NO_PATH;
        return;
    }
    search->start = local_tile(search->catalog, start);
    search->goals.count = 0;
    drop_steps(search);
    copy_closed(&search->closed, closed);
    finder->asked.count = 0;
    for (size_t i = 0; i < goal_count; i++)
        *ARRAY_ADD(&finder->asked) = goals[i];
    finder->navigator = navigator;
    finder->stage = STAGE_GOALS;
    finder->checked_count = 0;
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

static void check_goal(PathFinder *finder, Tile asked) {
    Search *search = &finder->search;
    search->work_left -= search->closed.count ? GATED_GOAL_WORK : GOAL_WORK;
    if (!navigator_can_reach(finder->navigator, &search->closed,
                             world_tile_of(search->catalog, search->start), asked))
        return;
    Tile goal = local_tile(search->catalog, asked);
    uint32_t distance = (uint32_t)tile_distance(search->start, goal);
    if (distance >= finder->line.length)
        return;
    *ARRAY_ADD(&search->goals) = goal;
    if (distance < finder->least_distance)
        finder->least_distance = distance;
    try_lines(finder, goal, distance);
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

static Stage continue_goals(PathFinder *finder) {
    Search *search = &finder->search;
    if (finder->checked_count < finder->asked.count)
        check_goal(finder, finder->asked.items[finder->checked_count++]);
    if (finder->checked_count < finder->asked.count)
        return STAGE_GOALS;
    if (!search->goals.count)
        return STAGE_NO_PATH;
    if (finder->line.length == finder->least_distance)
        return take_line(finder);
    const CornerGraph *graph = navigator_corners(finder->navigator);
    if (!graph || finder->line_is_gated || search->goals.count > MAX_CORNER_GOALS)
        return begin_sweep(finder);
    corner_search_begin(finder->corners, graph, search, finder->line.length);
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
        if (finder->stage == STAGE_GOALS)
            finder->stage = continue_goals(finder);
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
