#include "world/corner_search.h"
#include "world/bucket_queue.h"

enum { NODE_WORK = 8, LINK_WORK = 3, UNREACHED = (1 << 30) - 1 };

typedef struct {
    uint32_t search_number; /* The rest counts only in that search, so nothing is cleared between searches. */
    uint32_t cost : 30;
    uint32_t sees_start : 1;
    uint32_t has_goal : 1; /* On a component's first node: a goal sees some node of the component. */
} Visit;

typedef enum { STAGE_SCAN_GOALS, STAGE_SCAN_START, STAGE_SEED, STAGE_EXPAND, STAGE_TRACE } Stage;

struct CornerSearch {
    const CornerGraph *graph;
    Visit *visits;
    uint32_t visit_count, search_number;
    BucketQueue queue;
    Stage stage;
    uint32_t limit;
    CornerScan scan;
    IndexList seen;       /* By each goal in turn, then by the start. */
    IndexList seen_until; /* For each goal, where its part of `seen` ends. */
    size_t seeded_count;  /* Of goals. */
    /* The start is no node, so it has two bounds in place of a distance from each landmark. A node is at
     * least as far from the start as its own distance lies below `least` or above `most`. */
    LandmarkDistances least, most;
    uint32_t trail; /* The next entry to walk to. */
};

CornerSearch *corner_search_new(void) {
    return NEW(CornerSearch);
}

void corner_search_free(CornerSearch *corners) {
    if (!corners)
        return;
    free(corners->visits);
    bucket_queue_free(&corners->queue);
    ARRAY_FREE(&corners->seen);
    ARRAY_FREE(&corners->seen_until);
    free(corners);
}

void corner_search_begin(CornerSearch *corners, const CornerGraph *graph, const Search *search,
                         uint32_t limit) {
    if (graph->corners.count > corners->visit_count || corners->search_number == UINT32_MAX) {
        free(corners->visits);
        corners->visit_count = graph->corners.count;
        corners->visits = memory_zeroed(corners->visit_count, sizeof(Visit));
        corners->search_number = 0;
    }
    corners->search_number++;
    corners->graph = graph;
    corners->limit = limit;
    corners->seen.count = corners->seen_until.count = corners->seeded_count = 0;
    corners->scan = corner_scan_from(search->goals.items[0], SLOPE_ANY);
    corners->stage = STAGE_SCAN_GOALS;
    bucket_queue_clear(&corners->queue);
}

static inline Visit *visit_of(CornerSearch *corners, uint32_t node) {
    Visit *visit = &corners->visits[node];
    if (visit->search_number != corners->search_number)
        *visit = (Visit){.search_number = corners->search_number, .cost = UNREACHED};
    return visit;
}

static bool continue_scan(CornerSearch *corners, Search *search) {
    const Corners *all = &corners->graph->corners;
    if (!corner_scan_continue(&corners->scan, all, &search->work_left, &corners->seen))
        return false;
    if (corners_slopes_at(all, corners->scan.from))
        *ARRAY_ADD(&corners->seen) = corners_number_at(all, corners->scan.from);
    return true;
}

static size_t seen_from(const CornerSearch *corners, size_t goal) {
    return goal ? corners->seen_until.items[goal - 1] : 0;
}

static void finish_goal_scan(CornerSearch *corners, const Search *search) {
    for (size_t i = seen_from(corners, corners->seen_until.count); i < corners->seen.count; i++)
        visit_of(corners, corners->graph->components[corners->seen.items[i]])->has_goal = true;
    *ARRAY_ADD(&corners->seen_until) = (uint32_t)corners->seen.count;
    bool was_last = corners->seen_until.count == search->goals.count;
    corners->scan = corner_scan_from(
        was_last ? search->start : search->goals.items[corners->seen_until.count], SLOPE_ANY);
    corners->stage = was_last ? STAGE_SCAN_START : STAGE_SCAN_GOALS;
}

static void aim_at_start(CornerSearch *corners, Search *search) {
    const CornerGraph *graph = corners->graph;
    int32_t least[LANDMARK_COUNT], most[LANDMARK_COUNT] = {0};
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++)
        least[slot] = INT16_MAX;
    for (size_t i = seen_from(corners, search->goals.count); i < corners->seen.count; i++) {
        uint32_t node = corners->seen.items[i];
        /* Another component's distances are from other landmarks, and would only weaken the bounds. */
        if (!visit_of(corners, graph->components[node])->has_goal)
            continue;
        visit_of(corners, node)->sees_start = true;
        int32_t length = tile_distance(corner_graph_tile(graph, node), search->start);
        for (size_t slot = 0; slot < LANDMARK_COUNT; slot++) {
            int32_t distance = graph->distances[node].from[slot];
            least[slot] = distance + length < least[slot] ? distance + length : least[slot];
            most[slot] = distance - length > most[slot] ? distance - length : most[slot];
        }
        search->work_left -= NODE_WORK;
    }
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++) {
        corners->least.from[slot] = (int16_t)least[slot];
        corners->most.from[slot] = (int16_t)most[slot];
    }
    corners->stage = STAGE_SEED;
}

/* In 16 bits throughout, so that compilers turn the loop into a few vector instructions. */
static inline uint32_t estimate(const CornerSearch *corners, uint32_t node, int32_t manhattan) {
    const int16_t *distances = corners->graph->distances[node].from;
    int16_t best = 0;
    for (size_t slot = 0; slot < LANDMARK_COUNT; slot++) {
        int16_t below = (int16_t)(corners->least.from[slot] - distances[slot]);
        int16_t above = (int16_t)(distances[slot] - corners->most.from[slot]);
        int16_t bound = (int16_t)(below > above ? below : above);
        best = (int16_t)(bound > best ? bound : best);
    }
    return (uint32_t)(best > manhattan ? best : manhattan);
}

/* Offers each node a walk that goes on from the entry `parent`, which is at the tile `from`. */
static inline void reach_nodes(CornerSearch *corners, Search *search, uint32_t parent, Tile from,
                               const uint32_t *nodes, size_t count) {
    uint32_t parent_cost = corners->queue.entries.items[parent].cost;
    for (size_t i = 0; i < count; i++) {
        uint32_t node = nodes[i];
        Tile tile = corner_graph_tile(corners->graph, node);
        uint32_t cost = parent_cost + (uint32_t)tile_distance(from, tile);
        Visit *visit = visit_of(corners, node);
        if (cost >= visit->cost)
            continue;
        visit->cost = cost & UNREACHED;
        bucket_queue_add(&corners->queue, cost + estimate(corners, node, tile_distance(tile, search->start)),
                         (QueueEntry){.node = node, .cost = cost, .parent = parent});
    }
    search->work_left -= NODE_WORK + LINK_WORK * (int64_t)count;
}

/* A goal's entry has no parent, and holds the goal's index in place of a node. */
static void seed_goal(CornerSearch *corners, Search *search) {
    size_t goal = corners->seeded_count++, first = seen_from(corners, goal);
    uint32_t entry = (uint32_t)corners->queue.entries.count;
    *ARRAY_ADD(&corners->queue.entries) = (QueueEntry){.node = (uint32_t)goal};
    if (corners->seen_until.items[goal] > first)
        reach_nodes(corners, search, entry, search->goals.items[goal], &corners->seen.items[first],
                    corners->seen_until.items[goal] - first);
    if (corners->seeded_count == search->goals.count)
        corners->stage = STAGE_EXPAND;
}

/* False if no walk is under the limit. */
static bool expand(CornerSearch *corners, Search *search) {
    const CornerGraph *graph = corners->graph;
    BucketQueue *queue = &corners->queue;
    while (search->work_left > 0) {
        uint32_t key_before = queue->lowest_key, index = bucket_queue_take(queue);
        if (!index || queue->lowest_key >= corners->limit)
            return false;
        search->work_left -= 1 + (queue->lowest_key - key_before) / 4;
        QueueEntry entry = queue->entries.items[index];
        Visit visit = corners->visits[entry.node];
        if (entry.cost > visit.cost)
            continue;
        if (visit.sees_start) { /* Its estimate was exact. */
            corners->trail = index;
            corners->stage = STAGE_TRACE;
            break;
        }
        const CornerNode *node = &graph->nodes[entry.node];
        reach_nodes(corners, search, index, (Tile){node->x, node->y}, &graph->links.items[node->first_link],
                    node[1].first_link - node->first_link);
    }
    return true;
}

static bool leg_is_barred(Search *search, Tile to, LegOrder order, bool ends_at_goal) {
    return (search->closed.count && search_leg_is_gated(search, to, order)) ||
           (search->avoids_portals && search_leg_portal_count(search, to, order, ends_at_goal));
}

static CornerResult trace(CornerSearch *corners, Search *search) {
    while (corners->trail && search->work_left > 0) {
        QueueEntry entry = corners->queue.entries.items[corners->trail];
        Tile to =
            entry.parent ? corner_graph_tile(corners->graph, entry.node) : search->goals.items[entry.node];
        LegOrder order = LEG_VERTICAL_FIRST;
        if (leg_is_barred(search, to, order, !entry.parent)) {
            order = LEG_HORIZONTAL_FIRST;
            if (leg_is_barred(search, to, order, !entry.parent))
                return CORNERS_GATED;
        }
        search_add_leg(search, to, order);
        corners->trail = entry.parent;
    }
    return corners->trail ? CORNERS_UNFINISHED : CORNERS_FOUND;
}

CornerResult corner_search_continue(CornerSearch *corners, Search *search) {
    while (search->work_left > 0) {
        switch (corners->stage) {
        case STAGE_SCAN_GOALS:
            if (continue_scan(corners, search))
                finish_goal_scan(corners, search);
            break;
        case STAGE_SCAN_START:
            if (continue_scan(corners, search))
                aim_at_start(corners, search);
            break;
        case STAGE_SEED:
            seed_goal(corners, search);
            break;
        case STAGE_EXPAND:
            if (!expand(corners, search))
                return CORNERS_NONE_SHORTER;
            break;
        case STAGE_TRACE:
            return trace(corners, search);
        }
    }
    return CORNERS_UNFINISHED;
}
