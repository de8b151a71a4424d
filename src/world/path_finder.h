/* Shortest cardinal paths, in slices of bounded work. No I/O. One thread at a time uses a finder. */
#ifndef WAYSTONE_WORLD_PATH_FINDER_H
#define WAYSTONE_WORLD_PATH_FINDER_H
#include "world/navigator.h"

typedef struct PathFinder PathFinder;

typedef struct {
    const uint8_t *steps; /* A Facing each. The finder reuses the memory: copy before the next search. */
    size_t step_count;
    Tile goal;
} Path;

typedef enum { SEARCH_FOUND, SEARCH_NO_PATH, SEARCH_UNFINISHED } SearchResult;

PathFinder *path_finder_new(void);
void path_finder_free(PathFinder *finder); /* Accepts NULL. */

/* Drops any unfinished search and starts one to whichever goal has the shortest walk. Copies `closed` and
 * `goals`; borrows the navigator until the search ends or is dropped. The path is the
 * vertical-then-horizontal line if that is clear, else the horizontal-then-vertical line, else any shortest
 * path. */
void path_finder_begin(PathFinder *finder, const Navigator *navigator, const IndexList *closed, Tile start,
                       const Tile *goals, size_t goal_count);

/* Works for about `effort` units, of roughly 50 ns each. Fills path on SEARCH_FOUND. */
MUST_CHECK SearchResult path_finder_continue(PathFinder *finder, size_t effort, Path *path);
#endif
