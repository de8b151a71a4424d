/* An object's outline, and the tiles whose centres it covers. */
#ifndef WAYSTONE_IMPORT_SHAPE_H
#define WAYSTONE_IMPORT_SHAPE_H
#include "import/affine.h"
#include "import/document.h"

/* A box or an ellipse has the four corners of its frame as points, in order around it. */
typedef enum { SHAPE_POINT, SHAPE_LINE, SHAPE_POLYGON, SHAPE_BOX, SHAPE_ELLIPSE, SHAPE_CAPSULE } ShapeKind;

typedef struct {
    ShapeKind kind;
    ARRAY(ShapePoint) points; /* At least one. */
} Shape;

/* Where a Tiled object stands on the screen, and how it is turned there. to_screen takes the pixels in which
 * its map counts objects to those of the screen; they differ on an isometric map. */
MUST_CHECK bool shape_read_frame(const json_t *object, Affine to_screen, Affine *frame, Error *error);
/* A Tiled object's outline, on the screen. Free the points after a failure too. */
MUST_CHECK bool shape_read(const json_t *object, Affine to_screen, Shape *shape, Error *error);

/* The caller frees the points of both. A box with no size is a point. */
Shape shape_box(ShapePoint size, Affine place);
Shape shape_copy(const Shape *shape, Affine place);
void shape_transform(Shape *shape, Affine map);

bool shape_has_area(const Shape *shape);
bool shape_is_upright_box(const Shape *shape);
void shape_extent(const Shape *shape, ShapePoint *low, ShapePoint *high);
ShapePoint shape_centre(const Shape *shape);
Tile point_tile(ShapePoint point);

/* The part of clip that can hold covered tiles. It may be empty. */
Rect shape_bounds(const Shape *shape, Rect clip);

/* The same for an upright box, but at least a tile wide and high: a thin strip is still meant to be entered.
 */
Rect shape_touched(const Shape *shape, Rect clip);

/* Calls visit for each stretch of a row's centre line that lies in the shape, for the rows of clip. A shape
 * with no area meets a row in stretches of no length. Both fail only past the importer's limit of work. */
typedef void StretchVisitor(void *context, int32_t row, double from_x, double to_x);
MUST_CHECK bool shape_scan(Importer *importer, const Shape *shape, Rect clip, StretchVisitor *visit,
                           void *context);

/* Calls visit for each run of covered tiles within clip. */
typedef void RunVisitor(void *context, Tile first, int32_t length);
MUST_CHECK bool shape_fill(Importer *importer, const Shape *shape, Rect clip, RunVisitor *visit,
                           void *context);
#endif
