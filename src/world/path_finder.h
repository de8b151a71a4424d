/* Cheapest cardinal paths, in slices of bounded work. No I/O. One thread at a time uses a finder.
 * Between searches it holds little more than its last path. */
#ifndef WAYSTONE_WORLD_PATH_FINDER_H
#define WAYSTONE_WORLD_PATH_FINDER_H
#include "world/mover.h"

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

/* The same on a landscape, which it borrows, for the cheapest walk: the sum of the costs of the tiles stepped
 * onto. The two lines come first when they cost no more.
 *
 * With avoid_portals the path has as few portal tiles as can be, not counting its goal or a portal that
 * covers the start, and is the cheapest such path.
 *
 * The landscape may change between slices. The answer is then still true when it is given: the path can be
 * walked, or there is none. But the change may have made another path cheaper. */
void path_finder_begin_for(PathFinder *finder, const Mover *mover, Tile start, const Tile *goals,
                           size_t goal_count);

/* Works for about `effort` units, of roughly 50 ns each. Fills path on SEARCH_FOUND. */
MUST_CHECK SearchResult path_finder_continue(PathFinder *finder, size_t effort, Path *path);

/* Gives up an unfinished search, or the last path, and its memory. */
void path_finder_drop(PathFinder *finder);
#endif
