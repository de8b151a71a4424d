/* Tries the cheapest way that can be right: straight lines, then the corner graph, then a sweep.
 * The corner graph knows only the catalog. So on a landscape with few changes, a trial search of the catalog
 * comes first, and its path stands if no change bears on it. */
#include "world/path_finder.h"
#include "world/workspace.h"

#include <assert.h>

/* Each goal costs the corner search a scan of its surroundings; it costs a sweep one bit. */
enum { MAX_CORNER_GOALS = 64, GOAL_WORK = 4, MAX_IDLE_ITEMS = 256 };

#define NO_LINE UINT64_MAX

typedef enum {
    STAGE_LINES,
    STAGE_CORNERS,
    STAGE_SWEEP,
    STAGE_ANSWERED, /* The search has steps, which are still to be checked against the landscape. */
    STAGE_REFUSED,  /* Likewise, it has none. */
    STAGE_FOUND,
    STAGE_NO_PATH,
} Stage;

struct PathFinder {
    const CornerGraph *graph;
    Search search;
    Stage stage;
    size_t tried_count; /* Of goals, for straight lines. */
    Price least_price;
    struct {
        Price price;
        Tile goal;
        LegOrder order;
    } line; /* The cheapest that is clear. */
    /* Only gates or portals block the lines to some goal, which the corner graph cannot know. */
    bool line_is_gated;
    Workspace *workspace; /* NULL unless it is searching past the lines. */

    /* What was asked, for starting again. Without a landscape, none of it is used. */
    Mover mover;
    Tile start;
    TileList goals;
    uint64_t revision, dropped_grid_count; /* The landscape's, at the latest start. */
    bool is_trial;
};

PathFinder *path_finder_new(void) {
    PathFinder *finder = NEW(PathFinder);
    finder->stage = STAGE_NO_PATH;
    return finder;
}

static void release_memory(PathFinder *finder, size_t items_kept) {
    workspace_return(finder->workspace);
    finder->workspace = NULL;
    if (finder->search.closed.capacity > items_kept)
        ARRAY_FREE(&finder->search.closed);
    if (finder->search.goals.capacity > items_kept)
        ARRAY_FREE(&finder->search.goals);
    if (finder->goals.capacity > items_kept)
        ARRAY_FREE(&finder->goals);
}

void path_finder_drop(PathFinder *finder) {
    release_memory(finder, 0);
    buffer_free(&finder->search.steps);
    finder->stage = STAGE_NO_PATH;
}

void path_finder_free(PathFinder *finder) {
    if (finder)
        path_finder_drop(finder);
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

static void copy_goals(TileList *copy, const Tile *goals, size_t goal_count) {
    copy->count = 0;
    for (size_t i = 0; i < goal_count; i++)
        *ARRAY_ADD(copy) = goals[i];
}

/* The search has its goals, each of which can be reached. `grid` is NULL for a search of the catalog. */
static Stage begin_lines(PathFinder *finder, const Navigator *navigator, const CostGrid *grid, Tile start) {
    Search *search = &finder->search;
    search->catalog = grid ? &grid->view : navigator_catalog(navigator);
    search->start = local_tile(search->catalog, start);
    ARRAY_EACH (goal, &search->goals)
        *goal = local_tile(search->catalog, *goal);
    search->costs = NULL;
    search->least_cost = 1;
    drop_steps(search);
    finder->graph = grid ? NULL : navigator_corners(navigator);
    finder->tried_count = 0;
    finder->least_price = finder->line.price = NO_LINE;
    finder->line_is_gated = false;
    return STAGE_LINES;
}

void path_finder_begin(PathFinder *finder, const Navigator *navigator, const IndexList *closed, Tile start,
                       const Tile *goals, size_t goal_count) {
    Search *search = &finder->search;
    finder->mover.landscape = NULL;
    finder->is_trial = search->avoids_portals = false;
    copy_goals(&search->goals, goals, goal_count);
    navigator_keep_reachable(navigator, closed, start, &search->goals);
    if (search->goals.count)
        copy_closed(&search->closed, closed);
    finder->stage = search->goals.count ? begin_lines(finder, navigator, NULL, start) : STAGE_REFUSED;
}

/* A trial is worth its time if a path of about this length is likely to miss the changes, and to have no
 * opened tile in the area where one could shorten it. */
static bool trial_may_stand(const PathFinder *finder, CostSummary summary) {
    uint64_t length = (uint64_t)tile_distance(finder->start, finder->search.goals.items[0]);
    uint64_t risk =
        ((uint64_t)summary.closed_count + summary.dearer_count + summary.opened_count * length / 4) * length;
    return navigator_corners(finder->mover.landscape->navigator) && finder->goals.count <= MAX_CORNER_GOALS &&
           4 * risk <= summary.enterable_count;
}

static Stage begin_on_landscape(PathFinder *finder, bool may_try_catalog) {
    Search *search = &finder->search;
    Landscape *landscape = finder->mover.landscape;
    finder->revision = landscape->revision;
    finder->dropped_grid_count = landscape->dropped_grid_count;
    finder->is_trial = false;
    copy_goals(&search->goals, finder->goals.items, finder->goals.count);
    mover_keep_reachable(&finder->mover, finder->start, &search->goals);
    if (!search->goals.count)
        return STAGE_REFUSED;

    CostSummary summary = landscape_summary(landscape, finder->mover.movement);
    if (!summary.opened_count && !summary.closed_count && !summary.dearer_count)
        return begin_lines(finder, landscape->navigator, NULL, finder->start);
    if (may_try_catalog && trial_may_stand(finder, summary)) {
        finder->is_trial = true;
        navigator_keep_reachable(landscape->navigator, &search->closed, finder->start, &search->goals);
        return search->goals.count ? begin_lines(finder, landscape->navigator, NULL, finder->start)
                                   : STAGE_REFUSED;
    }
    const CostGrid *grid = landscape_grid(landscape, finder->mover.movement);
    Stage stage = begin_lines(finder, landscape->navigator, grid, finder->start);
    if (summary.dearer_count && grid->costs) {
        search->costs = grid;
        search->least_cost = summary.least_cost;
    }
    return stage;
}

void path_finder_begin_for(PathFinder *finder, const Mover *mover, Tile start, const Tile *goals,
                           size_t goal_count) {
    Search *search = &finder->search;
    copy_closed(&search->closed, mover->barred);
    copy_goals(&finder->goals, goals, goal_count);
    finder->mover = *mover;
    finder->mover.barred = &search->closed;
    finder->start = start;
    search->avoids_portals = mover->avoid_portals && navigator_has_portals(mover->landscape->navigator);
    finder->stage = begin_on_landscape(finder, true);
}

static void try_lines(PathFinder *finder, Tile goal, Price least_price) {
    Search *search = &finder->search;
    bool is_open = false;
    for (LegOrder order = LEG_VERTICAL_FIRST; order <= LEG_HORIZONTAL_FIRST; order++) {
        if (!search_leg_is_open(search, goal, order))
            continue;
        is_open = true;
        if (search_leg_is_gated(search, goal, order))
            continue;
        Price price = price_of(search_leg_portal_count(search, goal, order, true),
                               search_leg_cost(search, goal, order));
        if (price < finder->line.price) {
            finder->line.price = price;
            finder->line.goal = goal;
            finder->line.order = order;
        }
        if (price == least_price)
            return;
    }
    finder->line_is_gated |= is_open;
}

static Stage take_line(PathFinder *finder) {
    search_add_leg(&finder->search, finder->line.goal, finder->line.order);
    return STAGE_ANSWERED;
}

static Workspace *workspace_of(PathFinder *finder) {
    return finder->workspace = finder->workspace ? finder->workspace : workspace_borrow();
}

static Stage begin_sweep(PathFinder *finder) {
    if (finder->is_trial) /* A sweep of the landscape itself is no slower. */
        return STAGE_REFUSED;
    drop_steps(&finder->search);
    sweep_begin(workspace_of(finder)->sweep, &finder->search);
    return STAGE_SWEEP;
}

static Stage continue_lines(PathFinder *finder) {
    Search *search = &finder->search;
    Tile goal = search->goals.items[finder->tried_count++];
    Price least_price = price_of(0, (uint32_t)tile_distance(search->start, goal) * search->least_cost);
    if (least_price < finder->least_price)
        finder->least_price = least_price;
    if (least_price < finder->line.price)
        try_lines(finder, goal, least_price);
    search->work_left -= GOAL_WORK;
    if (finder->tried_count < search->goals.count)
        return STAGE_LINES;
    if (finder->line.price == finder->least_price)
        return take_line(finder);
    if (!finder->graph || finder->line_is_gated || search->goals.count > MAX_CORNER_GOALS)
        return begin_sweep(finder);
    corner_search_begin(workspace_of(finder)->corners, finder->graph, search,
                        finder->line.price == NO_LINE ? UINT32_MAX : (uint32_t)finder->line.price);
    return STAGE_CORNERS;
}

static Stage continue_corners(PathFinder *finder) {
    CornerResult result = corner_search_continue(finder->workspace->corners, &finder->search);
    if (result == CORNERS_GATED)
        return begin_sweep(finder);
    if (result == CORNERS_NONE_SHORTER)
        return finder->line.price == NO_LINE ? STAGE_REFUSED : take_line(finder);
    return result == CORNERS_FOUND ? STAGE_ANSWERED : STAGE_CORNERS;
}

static Stage continue_sweep(PathFinder *finder) {
    SearchResult result = sweep_continue(finder->workspace->sweep, &finder->search);
    if (result != SEARCH_FOUND)
        return result == SEARCH_NO_PATH ? STAGE_REFUSED : STAGE_SWEEP;
    if (sweep_price(finder->workspace->sweep) < finder->line.price)
        return STAGE_ANSWERED;
    drop_steps(&finder->search);
    return take_line(finder);
}

/* Whether the start and each step can be entered now, and no step costs more than `most_cost`. */
static bool steps_are_open(PathFinder *finder, unsigned most_cost) {
    const Mover *mover = &finder->mover;
    const Buffer *steps = &finder->search.steps;
    Tile at = finder->start;
    finder->search.work_left -= (int64_t)steps->size;
    for (size_t i = 0; i < steps->size; i++) {
        at = tile_step(at, (Facing)steps->data[i]);
        unsigned cost = landscape_cost(mover->landscape, mover->movement, at);
        if (cost == CANNOT_ENTER || cost > most_cost)
            return false;
    }
    return landscape_cost(mover->landscape, mover->movement, finder->start) != CANNOT_ENTER;
}

/* Whether a walk through some tile that the catalog has as solid might be as short as the steps. */
static bool may_have_shortcut(PathFinder *finder) {
    const CostGrid *grid = landscape_grid(finder->mover.landscape, finder->mover.movement);
    for (size_t i = 0; i < grid->opened_count; i++) {
        Tile via = rect_clamp(grid->opened[i], finder->start);
        ARRAY_EACH (goal, &finder->goals)
            if (rect_contains(grid->catalog->bounds, *goal) &&
                (size_t)tile_distance(finder->start, via) + (size_t)tile_distance(via, *goal) <=
                    finder->search.steps.size)
                return true;
    }
    return false;
}

static bool trial_stands(PathFinder *finder) {
    CostSummary summary = landscape_summary(finder->mover.landscape, finder->mover.movement);
    return !(summary.opened_count && may_have_shortcut(finder)) && steps_are_open(finder, summary.least_cost);
}

/* A change starts a search again only if it spoils the answer: otherwise a busy world would never finish one.
 */
static Stage check_answer(PathFinder *finder) {
    bool has_steps = finder->stage == STAGE_ANSWERED;
    assert(finder->mover.landscape || !finder->is_trial);
    if (finder->is_trial) {
        if (!has_steps || !trial_stands(finder))
            return begin_on_landscape(finder, false);
    } else if (finder->mover.landscape && finder->mover.landscape->revision != finder->revision) {
        if (!has_steps || !steps_are_open(finder, MAX_TILE_COST))
            return begin_on_landscape(finder, true);
    }
    release_memory(finder, MAX_IDLE_ITEMS);
    if (!has_steps)
        return STAGE_NO_PATH;
    finder->search.end = world_tile_of(finder->search.catalog, finder->search.end);
    return STAGE_FOUND;
}

SearchResult path_finder_continue(PathFinder *finder, size_t effort, Path *path) {
    Search *search = &finder->search;
    const size_t most_effort = INT64_MAX / WORK_PER_EFFORT - 1;
    search->work_left = (int64_t)(effort < most_effort ? effort : most_effort) * WORK_PER_EFFORT + 1;
    const Landscape *landscape = finder->stage < STAGE_FOUND ? finder->mover.landscape : NULL;
    if (landscape && landscape->dropped_grid_count != finder->dropped_grid_count)
        finder->stage = begin_on_landscape(finder, true);
    while (finder->stage < STAGE_FOUND && (search->work_left > 0 || finder->stage >= STAGE_ANSWERED)) {
        if (finder->stage == STAGE_LINES)
            finder->stage = continue_lines(finder);
        else if (finder->stage == STAGE_CORNERS)
            finder->stage = continue_corners(finder);
        else
            finder->stage = finder->stage == STAGE_SWEEP ? continue_sweep(finder) : check_answer(finder);
    }
    if (finder->stage != STAGE_FOUND)
        return finder->stage == STAGE_NO_PATH ? SEARCH_NO_PATH : SEARCH_UNFINISHED;
    *path = (Path){(const uint8_t *)search->steps.data, search->steps.size, search->end};
    return SEARCH_FOUND;
}
