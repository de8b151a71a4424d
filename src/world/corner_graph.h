/* A world's corners, linked where a taut string can run between them, with their distances from landmarks.
 * It ignores gates. Read-only once made: any thread may use it. */
#ifndef WAYSTONE_WORLD_CORNER_GRAPH_H
#define WAYSTONE_WORLD_CORNER_GRAPH_H
#include "world/corners.h"

enum { CORNER_GRAPH_MAX_NODES = 1 << 20, LANDMARK_COUNT = 16 };

typedef struct {
    uint16_t x, y;
    uint32_t first_link; /* Its links end where the next node's begin. */
} CornerNode;

/* Along the graph, and capped at INT16_MAX. Each component has landmarks of its own. */
typedef struct {
    int16_t from[LANDMARK_COUNT];
} LandmarkDistances;

typedef struct {
    Corners corners;
    CornerNode *nodes;
    IndexList links;      /* The rectangle between linked nodes is open, so a link is as long as it looks. */
    uint32_t *components; /* For each node, the first one that is connected with it. */
    LandmarkDistances *distances;
} CornerGraph;

/* Borrows the catalog. NULL past CORNER_GRAPH_MAX_NODES, or if their links are too many or too long. */
CornerGraph *corner_graph_new(const Catalog *catalog);
void corner_graph_free(CornerGraph *graph); /* Accepts NULL. */
size_t corner_graph_bytes(const CornerGraph *graph);

static inline Tile corner_graph_tile(const CornerGraph *graph, uint32_t node) {
    return (Tile){graph->nodes[node].x, graph->nodes[node].y};
}
#endif
