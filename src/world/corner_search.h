/* A* on the corner graph, guided by its landmarks. */
#ifndef WAYSTONE_WORLD_CORNER_SEARCH_H
#define WAYSTONE_WORLD_CORNER_SEARCH_H
#include "world/search.h"

typedef struct CornerSearch CornerSearch;

typedef enum {
    CORNERS_UNFINISHED,
    CORNERS_FOUND,
    CORNERS_NONE_SHORTER,
    CORNERS_GATED, /* The shortest walk that it found enters a closed gate, or a portal to avoid. */
} CornerResult;

CornerSearch *corner_search_new(void);
void corner_search_free(CornerSearch *corners); /* Accepts NULL. */

/* Looks for a walk of under `limit` steps. It misses one that passes no corner: try straight lines first. */
void corner_search_begin(CornerSearch *corners, const CornerGraph *graph, const Search *search,
                         uint32_t limit);
CornerResult corner_search_continue(CornerSearch *corners, Search *search);
#endif
