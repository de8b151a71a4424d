#include "import/footprint.h"

typedef struct {
    Importer *importer;
    Footprint *footprint;
    Rect clip;
    bool is_transposed; /* The shape and the clip have x and y swapped, so that rows are columns. */
    bool within_limit;
} Tracer;

/* A small file can draw millions of these, so each is paid for before it takes memory. */
static bool may_grow(Tracer *tracer) {
    enum { TILES_PER_ITEM = 200 };
    return tracer->within_limit = tracer->within_limit && importer_spend(tracer->importer, TILES_PER_ITEM);
}

void footprint_add_run(Footprint *footprint, Tile first, int32_t length) {
    *ARRAY_ADD(&footprint->runs) = (Rect){first.x, first.y, length, 1};
    footprint->area += (uint64_t)length;
}

static void trace_run(void *context, Tile first, int32_t length) {
    Tracer *tracer = context;
    if (may_grow(tracer))
        footprint_add_run(tracer->footprint, first, length);
}

/* The step from the centre of the tile at x to that of the next. */
static void trace_step(Tracer *tracer, int32_t row, double x, double from_x, double to_x) {
    Rect clip = tracer->clip;
    if (!(x >= clip.x && x + 1 < clip.x + clip.width) || !may_grow(tracer))
        return;
    bool in_second = (fmax(from_x, x + 0.5) + fmin(to_x, x + 1.5)) / 2 >= x + 1;
    int32_t near = (int32_t)x + in_second, far = (int32_t)x + !in_second;
    *ARRAY_ADD(&tracer->footprint->steps) = tracer->is_transposed ? (CrossedStep){{row, near}, {row, far}}
                                                                  : (CrossedStep){{near, row}, {far, row}};
}

/* Steps between the first and the last lie wholly inside the shape, so both their ends are covered. */
static void trace_stretch(void *context, int32_t row, double from_x, double to_x) {
    double first = floor(from_x - 0.5), last = ceil(to_x - 0.5) - 1;
    trace_step(context, row, first, from_x, to_x);
    if (last != first)
        trace_step(context, row, last, from_x, to_x);
}

static bool trace_steps(Tracer *tracer, const Shape *shape) {
    Rect clip = tracer->clip;
    if (!shape_scan(tracer->importer, shape, clip, trace_stretch, tracer))
        return false;
    Shape transposed = shape_copy(shape, (Affine){0, 1, 1, 0, 0, 0});
    tracer->clip = (Rect){clip.y, clip.x, clip.height, clip.width};
    tracer->is_transposed = true;
    bool ok = shape_scan(tracer->importer, &transposed, tracer->clip, trace_stretch, tracer);
    ARRAY_FREE(&transposed.points);
    return ok;
}

bool footprint_add(Importer *importer, Footprint *footprint, const Shape *shape, Rect clip,
                   bool at_least_one) {
    Tracer tracer = {importer, footprint, clip, .within_limit = true};
    uint64_t area_before = footprint->area;
    if (!shape_fill(importer, shape, clip, trace_run, &tracer))
        return false;
    Tile middle = point_tile(shape_centre(shape));
    if (at_least_one && footprint->area == area_before && rect_contains(clip, middle))
        trace_run(&tracer, middle, 1);
    return trace_steps(&tracer, shape) && tracer.within_limit;
}

void footprint_free(Footprint *footprint) {
    ARRAY_FREE(&footprint->runs);
    ARRAY_FREE(&footprint->steps);
    footprint->area = 0;
}
