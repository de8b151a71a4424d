#include "world/corner_graph.h"
#include "world/bucket_queue.h"

enum { MAX_LINKS = 4 * CORNER_GRAPH_MAX_NODES, MAX_SCAN_WORK = 1 << 26 };

/* A maze needs two links for each node. Far more means scattered obstacles, among which a sweep is faster. */
static size_t link_limit(const Corners *corners) {
    enum { TILES_PER_LINK = 4, ALWAYS_CHEAP = 4096 };
    Rect bounds = corners->catalog->bounds;
    size_t limit = 2 * (size_t)corners->count +
                   (size_t)bounds.width * (size_t)bounds.height / TILES_PER_LINK + ALWAYS_CHEAP;
    return limit < MAX_LINKS ? limit : MAX_LINKS;
}

static bool link_nodes(CornerGraph *graph) {
    const Corners *corners = &graph->corners;
    const CornerWord *words = corners->words;
    CornerNode *node = graph->nodes = memory_zeroed((size_t)corners->count + 1, sizeof(CornerNode));
    int64_t work_left = MAX_SCAN_WORK;
    size_t max_links = link_limit(corners);
    for (int32_t y = 0; y < corners->catalog->bounds.height; y++) {
        for (size_t word = 0; word < corners->catalog->words_per_row; word++, words++) {
            for (uint64_t bits = words->rising | words->falling; bits; bits &= bits - 1) {
                Tile tile = {bits_first(word, bits), y};
                CornerScan scan = corner_scan_from(tile, corners_slopes_at(corners, tile));
                *node++ = (CornerNode){(uint16_t)tile.x, (uint16_t)y, (uint32_t)graph->links.count};
                if (!corner_scan_continue(&scan, corners, &work_left, &graph->links) ||
                    graph->links.count > max_links)
                    return false;
            }
        }
    }
    node->first_link = (uint32_t)graph->links.count;
    graph->links.capacity = graph->links.count;
    graph->links.items = memory_resize(graph->links.items, graph->links.count, sizeof(uint32_t));
    return true;
}

/* The work of placing landmarks, one component at a time. */
typedef struct {
    CornerGraph *graph;
    BucketQueue queue;
    IndexList members;
    uint32_t *costs;       /* From the latest source. */
    uint32_t *to_landmark; /* The least cost from any source so far. */
} Survey;

static void list_component(Survey *survey, uint32_t first) {
    CornerGraph *graph = survey->graph;
    survey->members.count = 0;
    *ARRAY_ADD(&survey->members) = graph->components[first] = first;
    for (size_t i = 0; i < survey->members.count; i++) {
        const CornerNode *node = &graph->nodes[survey->members.items[i]];
        for (uint32_t link = node->first_link; link < node[1].first_link; link++) {
            uint32_t other = graph->links.items[link];
            if (graph->components[other] != first) {
                graph->components[other] = first;
                *ARRAY_ADD(&survey->members) = other;
            }
        }
    }
}

/* Dijkstra's search. */
static void measure_from(Survey *survey, uint32_t source) {
    const CornerGraph *graph = survey->graph;
    BucketQueue *queue = &survey->queue;
    ARRAY_EACH (member, &survey->members)
        survey->costs[*member] = UINT32_MAX;
    survey->costs[source] = 0;
    bucket_queue_clear(queue);
    bucket_queue_add(queue, 0, (QueueEntry){.node = source});
    for (uint32_t index = bucket_queue_take(queue); index; index = bucket_queue_take(queue)) {
        QueueEntry entry = queue->entries.items[index];
        if (entry.cost > survey->costs[entry.node])
            continue;
        const CornerNode *node = &graph->nodes[entry.node];
        for (uint32_t link = node->first_link; link < node[1].first_link; link++) {
            uint32_t other = graph->links.items[link];
            uint32_t cost = entry.cost + (uint32_t)tile_distance((Tile){node->x, node->y},
                                                                 corner_graph_tile(graph, other));
            if (cost < survey->costs[other]) {
                survey->costs[other] = cost;
                bucket_queue_add(queue, cost, (QueueEntry){.node = other, .cost = cost});
            }
        }
    }
}

/* Each landmark is the node farthest from those before it. */
static void place_landmarks(Survey *survey) {
    uint32_t landmark = survey->members.items[survey->members.count - 1];
    ARRAY_EACH (member, &survey->members)
        survey->to_landmark[*member] = UINT32_MAX;
    for (size_t slot = 0; slot < LANDMARK_COUNT && slot < survey->members.count; slot++) {
        measure_from(survey, landmark);
        uint32_t farthest = 0;
        ARRAY_EACH (member, &survey->members) {
            uint32_t cost = survey->costs[*member], *least = &survey->to_landmark[*member];
            survey->graph->distances[*member].from[slot] = (int16_t)(cost < INT16_MAX ? cost : INT16_MAX);
            *least = cost < *least ? cost : *least;
            if (*least > farthest) {
                farthest = *least;
                landmark = *member;
            }
        }
    }
}

static void survey_components(CornerGraph *graph) {
    uint32_t count = graph->corners.count;
    Survey survey = {.graph = graph,
                     .costs = memory_zeroed(count, sizeof(uint32_t)),
                     .to_landmark = memory_zeroed(count, sizeof(uint32_t))};
    graph->distances = memory_zeroed(count, sizeof(LandmarkDistances));
    graph->components = memory_resize(NULL, count, sizeof(uint32_t));
    memset(graph->components, 0xFF, count * sizeof(uint32_t));
    for (uint32_t node = 0; node < count; node++) {
        if (graph->components[node] != UINT32_MAX)
            continue;
        list_component(&survey, node);
        place_landmarks(&survey);
    }
    bucket_queue_free(&survey.queue);
    ARRAY_FREE(&survey.members);
    free(survey.costs);
    free(survey.to_landmark);
}

CornerGraph *corner_graph_new(const Catalog *catalog) {
    CornerGraph *graph = NEW(CornerGraph);
    if (!corners_find(&graph->corners, catalog, CORNER_GRAPH_MAX_NODES) || !link_nodes(graph)) {
        corner_graph_free(graph);
        return NULL;
    }
    survey_components(graph);
    return graph;
}

void corner_graph_free(CornerGraph *graph) {
    if (!graph)
        return;
    corners_free(&graph->corners);
    free(graph->nodes);
    ARRAY_FREE(&graph->links);
    free(graph->components);
    free(graph->distances);
    free(graph);
}

size_t corner_graph_bytes(const CornerGraph *graph) {
    return bit_rows_size(graph->corners.catalog) * (sizeof(CornerWord) + sizeof(uint32_t)) +
           graph->corners.count * (sizeof(CornerNode) + sizeof(uint32_t) + sizeof(LandmarkDistances)) +
           graph->links.count * sizeof(uint32_t);
}
