/* An object's outline, and the tiles whose centres it covers. */
#ifndef WAYSTONE_IMPORT_SHAPE_H
#define WAYSTONE_IMPORT_SHAPE_H
#include "import/document.h"

typedef struct {
    double x, y;
} ShapePoint;

/* A box or an ellipse has the four corners of its frame as points, in order around it. */
typedef enum { SHAPE_POINT, SHAPE_LINE, SHAPE_POLYGON, SHAPE_BOX, SHAPE_ELLIPSE } ShapeKind;

typedef struct {
    ShapeKind kind;
    ARRAY(ShapePoint) points; /* At least one. */
} Shape;

/* In pixels, rotated and in place. alignment says which part of a box lies at the object's position: 0,0 for
 * its top left, 0,1 for its bottom left. Free the points after a failure too. */
MUST_CHECK bool shape_read(const json_t *object, ShapePoint alignment, Shape *shape, Error *error);
void shape_to_tiles(Shape *shape, ShapePoint offset_pixels, ShapePoint tile_pixels, Tile origin);

bool shape_has_area(const Shape *shape);
bool shape_is_upright_box(const Shape *shape);
ShapePoint shape_centre(const Shape *shape);
Tile point_tile(ShapePoint point);

/* The part of clip that can hold covered tiles. It may be empty. */
Rect shape_bounds(const Shape *shape, Rect clip);

/* The same for an upright box, but at least a tile wide and high: a thin strip is still meant to be entered.
 */
Rect shape_touched(const Shape *shape, Rect clip);

/* Calls visit for each run of covered tiles within clip. Fails only past the importer's limit of work. */
typedef void RunVisitor(void *context, Tile first, int32_t length);
MUST_CHECK bool shape_fill(Importer *importer, const Shape *shape, Rect clip, RunVisitor *visit,
                           void *context);
#endif
