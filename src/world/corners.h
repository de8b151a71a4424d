/* The tiles at which a taut string would bend: open, with a solid diagonal neighbour between two open sides.
 * Tiles here are local. Read-only once made: any thread may use it. */
#ifndef WAYSTONE_WORLD_CORNERS_H
#define WAYSTONE_WORLD_CORNERS_H
#include "world/bit_rows.h"

/* A string that runs north-east to south-west can only be bent by a wall to its north-west or south-east: by
 * a rising corner. Falling corners are the mirror image. A tile may be both. */
typedef enum { SLOPE_RISING = 1, SLOPE_FALLING = 2, SLOPE_ANY = 3 } Slopes;

typedef struct {
    uint64_t rising, falling;
} CornerWord;

/* Corners are numbered in reading order. */
typedef struct {
    const Catalog *catalog;
    CornerWord *words;
    uint32_t *count_before; /* For each word. */
    uint32_t count;
} Corners;

/* Borrows the catalog. False if there are more than max_count; free them either way. */
MUST_CHECK bool corners_find(Corners *corners, const Catalog *catalog, uint32_t max_count);
void corners_free(Corners *corners);
Slopes corners_slopes_at(const Corners *corners, Tile tile);

/* Lists the corners that a taut string can reach first from a tile: the next one along each axis, and each
 * that spans an open rectangle with the tile, holding no other corner of that slope. */
typedef struct {
    Tile from;
    Slopes slopes;
    size_t direction;
    int32_t rows, columns; /* In this direction: the rows done, and the columns still in view. */
} CornerScan;

static inline CornerScan corner_scan_from(Tile from, Slopes slopes) {
    return (CornerScan){.from = from, .slopes = slopes};
}

/* Adds to `seen`. False if the work ran out first: it can then be called again. */
MUST_CHECK bool corner_scan_continue(CornerScan *scan, const Corners *corners, int64_t *work_left,
                                     IndexList *seen);
uint32_t corners_number_at(const Corners *corners, Tile corner);
#endif
