/* What shapes do to a grid: the tiles whose centres they cover, and the steps between centres that they
 * cross. */
#ifndef WAYSTONE_IMPORT_FOOTPRINT_H
#define WAYSTONE_IMPORT_FOOTPRINT_H
#include "import/shape.h"

typedef struct {
    Tile tile;  /* The end of the step in which the shape lies. */
    Tile other; /* Its other end. */
} CrossedStep;

typedef struct {
    RectList runs; /* Each is one tile high. */
    ARRAY(CrossedStep) steps;
    uint64_t area; /* Of the runs together. */
} Footprint;

/* Adds a shape, in tiles, as far as it lies in clip. With at_least_one, a shape that covers no centre takes
 * the tile under its middle. Fails only past the importer's limit of work. */
MUST_CHECK bool footprint_add(Importer *importer, Footprint *footprint, const Shape *shape, Rect clip,
                              bool at_least_one);
void footprint_add_run(Footprint *footprint, Tile first, int32_t length);
void footprint_free(Footprint *footprint);
#endif
