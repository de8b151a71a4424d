#include "import/shape.h"

#include <math.h>

typedef ARRAY(double) Crossings;

static void add_point(Shape *shape, double x, double y) {
    *ARRAY_ADD(&shape->points) = (ShapePoint){x, y};
}

/* TMX writes "x,y x,y". */
static bool parse_points(const char *text, Shape *shape, Error *error) {
    while (*(text += strspn(text, " \t\r\n"))) {
        char *comma, *end = NULL;
        double x = strtod(text, &comma), y = *comma == ',' ? strtod(comma + 1, &end) : NAN;
        if (comma == text || end == comma + 1 || !(fabs(x) <= MAX_PIXELS && fabs(y) <= MAX_PIXELS))
            return FAIL(error, "point %zu is not two numbers with a comma between", shape->points.count + 1);
        add_point(shape, x, y);
        text = end;
    }
    return true;
}

static bool read_points(const json_t *object, const char *key, Shape *shape, Error *error) {
    if (json_is_string(json_object_get(object, key)))
        return parse_points(node_text(object, key), shape, error);
    json_t *points, *node;
    if (!node_list(object, key, &points, error))
        return false;
    size_t index;
    json_array_foreach (points, index, node) {
        ShapePoint point = {0};
        if (!node_pixels(node, "x", &point.x, error) || !node_pixels(node, "y", &point.y, error))
            return false;
        add_point(shape, point.x, point.y);
    }
    return true;
}

/* Two half circles with straight sides between them, as a polygon that is within 0.03% of the radius. */
static void add_capsule(Shape *shape, ShapePoint size) {
    enum { STEPS_PER_QUARTER = 32 };
    double radius = fmin(fabs(size.x), fabs(size.y)) / 2;
    ShapePoint straight = {fabs(size.x) / 2 - radius, fabs(size.y) / 2 - radius};
    shape->kind = SHAPE_CAPSULE;
    for (int quarter = 0; quarter < 4; quarter++) {
        ShapePoint centre = {size.x / 2 + (quarter % 3 ? -straight.x : straight.x),
                             size.y / 2 + (quarter / 2 ? -straight.y : straight.y)};
        for (int step = 0; step <= STEPS_PER_QUARTER; step++) {
            double angle = (quarter + (double)step / STEPS_PER_QUARTER) * M_PI / 2;
            add_point(shape, centre.x + radius * cos(angle), centre.y + radius * sin(angle));
        }
    }
}

static bool read_outline(const json_t *object, Shape *shape, Error *error) {
    if (json_object_get(object, "polygon") || json_object_get(object, "polyline")) {
        shape->kind = json_object_get(object, "polygon") ? SHAPE_POLYGON : SHAPE_LINE;
        return read_points(object, shape->kind == SHAPE_POLYGON ? "polygon" : "polyline", shape, error);
    }
    ShapePoint size = {0};
    if (!node_pixels(object, "width", &size.x, error) || !node_pixels(object, "height", &size.y, error))
        return false;
    if (node_flag(object, "point", false) || (size.x == 0 && size.y == 0))
        return true;
    if (node_flag(object, "capsule", false)) {
        add_capsule(shape, size);
        return true;
    }
    *shape = shape_box(size, affine_shift(0, 0));
    if (node_flag(object, "ellipse", false))
        shape->kind = SHAPE_ELLIPSE;
    return true;
}

bool shape_read_frame(const json_t *object, Affine to_screen, Affine *frame, Error *error) {
    ShapePoint position = {0};
    double degrees = 0;
    if (!node_pixels(object, "x", &position.x, error) || !node_pixels(object, "y", &position.y, error) ||
        !node_pixels(object, "rotation", &degrees, error))
        return false;
    position = affine_apply(to_screen, position);
    *frame = affine_then(affine_rotation(degrees), affine_shift(position.x, position.y));
    return true;
}

bool shape_read(const json_t *object, Affine to_screen, Shape *shape, Error *error) {
    *shape = (Shape){SHAPE_POINT, {0}};
    Affine frame;
    if (!shape_read_frame(object, to_screen, &frame, error) || !read_outline(object, shape, error))
        return false;
    if (!shape->points.count) {
        shape->kind = SHAPE_POINT;
        add_point(shape, 0, 0);
    }
    ARRAY_EACH (point, &shape->points)
        *point = affine_apply(frame, affine_apply(affine_linear_part(to_screen), *point));
    return true;
}

Shape shape_box(ShapePoint size, Affine place) {
    Shape shape = {size.x == 0 && size.y == 0 ? SHAPE_POINT : SHAPE_BOX, {0}};
    add_point(&shape, 0, 0);
    if (shape.kind == SHAPE_BOX) {
        add_point(&shape, size.x, 0);
        add_point(&shape, size.x, size.y);
        add_point(&shape, 0, size.y);
    }
    shape_transform(&shape, place);
    return shape;
}

Shape shape_copy(const Shape *shape, Affine place) {
    Shape copy = {shape->kind, {0}};
    ARRAY_EACH (point, &shape->points)
        add_point(&copy, point->x, point->y);
    shape_transform(&copy, place);
    return copy;
}

/* Rounding keeps an edge that was drawn through a tile's centre exactly there, whatever the tile's size. */
void shape_transform(Shape *shape, Affine map) {
    const double fineness = 0x1p28;
    ARRAY_EACH (point, &shape->points) {
        ShapePoint moved = affine_apply(map, *point);
        *point = (ShapePoint){round(moved.x * fineness) / fineness, round(moved.y * fineness) / fineness};
    }
}

static ShapePoint difference(ShapePoint a, ShapePoint b) {
    return (ShapePoint){a.x - b.x, a.y - b.y};
}

static double cross(ShapePoint a, ShapePoint b) {
    return a.x * b.y - a.y * b.x;
}

bool shape_has_area(const Shape *shape) {
    const ShapePoint *points = shape->points.items;
    for (size_t i = 2; shape->kind >= SHAPE_POLYGON && i < shape->points.count; i++)
        if (fabs(cross(difference(points[i - 1], points[0]), difference(points[i], points[0]))) > 1e-7)
            return true;
    return false;
}

bool shape_is_upright_box(const Shape *shape) {
    const ShapePoint *points = shape->points.items;
    return shape->kind == SHAPE_BOX && (points[0].x == points[1].x || points[0].y == points[1].y);
}

void shape_extent(const Shape *shape, ShapePoint *low, ShapePoint *high) {
    *low = *high = shape->points.items[0];
    ARRAY_EACH (point, &shape->points) {
        *low = (ShapePoint){fmin(low->x, point->x), fmin(low->y, point->y)};
        *high = (ShapePoint){fmax(high->x, point->x), fmax(high->y, point->y)};
    }
}

ShapePoint shape_centre(const Shape *shape) {
    ShapePoint low, high;
    shape_extent(shape, &low, &high);
    return (ShapePoint){(low.x + high.x) / 2, (low.y + high.y) / 2};
}

static int32_t clamp(double value, int32_t min, int32_t max) {
    return (int32_t)fmin(fmax(value, min), max);
}

Tile point_tile(ShapePoint point) {
    enum { FAR = 4 * WORLD_MAX_COORDINATE };
    return (Tile){clamp(floor(point.x), -FAR, FAR), clamp(floor(point.y), -FAR, FAR)};
}

/* The first tile whose centre is at or past the edge, kept within start to start + length. */
static int32_t tile_from(double edge, int32_t start, int32_t length) {
    return clamp(ceil(edge - 0.5), start, start + length);
}

Rect shape_bounds(const Shape *shape, Rect clip) {
    ShapePoint low, high;
    shape_extent(shape, &low, &high);
    int32_t x = tile_from(low.x, clip.x, clip.width), y = tile_from(low.y, clip.y, clip.height);
    return (Rect){x, y, tile_from(high.x, clip.x, clip.width) - x,
                  tile_from(high.y, clip.y, clip.height) - y};
}

Rect shape_touched(const Shape *shape, Rect clip) {
    Rect rect = shape_bounds(shape, clip);
    Tile centre = point_tile(shape_centre(shape));
    if (!rect.width && rect.height && centre.x >= clip.x && centre.x < clip.x + clip.width)
        return (Rect){centre.x, rect.y, 1, rect.height};
    if (!rect.height && rect.width && centre.y >= clip.y && centre.y < clip.y + clip.height)
        return (Rect){rect.x, centre.y, rect.width, 1};
    return rect;
}

static int compare_numbers(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void cross_polygon(const Shape *shape, double y, Crossings *crossings) {
    ShapePoint from = shape->points.items[shape->points.count - 1];
    ARRAY_EACH (to, &shape->points) {
        if ((from.y <= y) != (to->y <= y))
            *ARRAY_ADD(crossings) = from.x + (y - from.y) / (to->y - from.y) * (to->x - from.x);
        from = *to;
    }
    if (crossings->count)
        qsort(crossings->items, crossings->count, sizeof(double), compare_numbers);
}

/* The outline is centre + u cos t + v sin t, where u and v are half the frame's sides. */
static void cross_ellipse(const Shape *shape, double y, Crossings *crossings) {
    const ShapePoint *corners = shape->points.items;
    ShapePoint centre = shape_centre(shape);
    ShapePoint u = {(corners[1].x - corners[0].x) / 2, (corners[1].y - corners[0].y) / 2};
    ShapePoint v = {(corners[3].x - corners[0].x) / 2, (corners[3].y - corners[0].y) / 2};
    double reach_squared = u.y * u.y + v.y * v.y, rise = y - centre.y;
    if (rise * rise >= reach_squared)
        return;
    double middle = centre.x + rise * (u.x * u.y + v.x * v.y) / reach_squared;
    double half = fabs(cross(u, v)) * sqrt(reach_squared - rise * rise) / reach_squared;
    *ARRAY_ADD(crossings) = middle - half;
    *ARRAY_ADD(crossings) = middle + half;
}

enum { TILES_PER_EDGE = 16 }; /* What crossing and sorting an edge costs, roughly. */

static bool scan_edge(Importer *importer, ShapePoint from, ShapePoint to, Rect clip, StretchVisitor *visit,
                      void *context) {
    int32_t first = tile_from(fmin(from.y, to.y), clip.y, clip.height);
    int32_t end = clamp(floor(fmax(from.y, to.y) + 0.5), clip.y, clip.y + clip.height);
    if (!importer_spend(importer, TILES_PER_EDGE * (uint64_t)(1 + abs(end - first))))
        return false;
    for (int32_t y = first; y < end && from.y != to.y; y++) {
        double x = from.x + (y + 0.5 - from.y) / (to.y - from.y) * (to.x - from.x);
        visit(context, y, x, x);
    }
    return true;
}

bool shape_scan(Importer *importer, const Shape *shape, Rect clip, StretchVisitor *visit, void *context) {
    const ShapePoint *points = shape->points.items;
    if (!shape_has_area(shape)) {
        for (size_t i = 1; i < shape->points.count; i++)
            if (!scan_edge(importer, points[i - 1], points[i], clip, visit, context))
                return false;
        return true;
    }
    Rect bounds = shape_bounds(shape, clip);
    if (!importer_spend(importer, (uint64_t)bounds.height * TILES_PER_EDGE * shape->points.count))
        return false;
    Crossings crossings = {0};
    for (int32_t y = bounds.y; y < bounds.y + bounds.height; y++) {
        crossings.count = 0;
        (shape->kind == SHAPE_ELLIPSE ? cross_ellipse : cross_polygon)(shape, y + 0.5, &crossings);
        for (size_t i = 0; i + 1 < crossings.count; i += 2)
            visit(context, y, crossings.items[i], crossings.items[i + 1]);
    }
    ARRAY_FREE(&crossings);
    return true;
}

typedef struct {
    Rect bounds;
    RunVisitor *visit;
    void *context;
} Fill;

static void fill_stretch(void *context, int32_t row, double from_x, double to_x) {
    const Fill *fill = context;
    int32_t first = tile_from(from_x, fill->bounds.x, fill->bounds.width);
    int32_t end = tile_from(to_x, fill->bounds.x, fill->bounds.width);
    if (first < end)
        fill->visit(fill->context, (Tile){first, row}, end - first);
}

bool shape_fill(Importer *importer, const Shape *shape, Rect clip, RunVisitor *visit, void *context) {
    Fill fill = {shape_bounds(shape, clip), visit, context};
    return !shape_has_area(shape) ||
           (importer_spend(importer, (uint64_t)fill.bounds.height * (uint64_t)fill.bounds.width) &&
            shape_scan(importer, shape, clip, fill_stretch, &fill));
}
