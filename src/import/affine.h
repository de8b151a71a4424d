/* Points of the plane, and the maps between them that keep lines straight. */
#ifndef WAYSTONE_IMPORT_AFFINE_H
#define WAYSTONE_IMPORT_AFFINE_H
#include <math.h>

typedef struct {
    double x, y;
} ShapePoint;

/* As in SVG and a canvas: x becomes a x + c y + e, and y becomes b x + d y + f. */
typedef struct {
    double a, b, c, d, e, f;
} Affine;

static inline Affine affine_scale(double x, double y) {
    return (Affine){x, 0, 0, y, 0, 0};
}

static inline Affine affine_shift(double x, double y) {
    return (Affine){1, 0, 0, 1, x, y};
}

/* Clockwise on a screen, and exact for right angles. */
static inline Affine affine_rotation(double degrees) {
    double sine = sin(degrees * M_PI / 180), cosine = cos(degrees * M_PI / 180);
    if (fmod(degrees, 90) == 0) {
        sine = round(sine);
        cosine = round(cosine);
    }
    return (Affine){cosine, sine, -sine, cosine, 0, 0};
}

static inline ShapePoint affine_apply(Affine map, ShapePoint point) {
    return (ShapePoint){map.a * point.x + map.c * point.y + map.e, map.b * point.x + map.d * point.y + map.f};
}

static inline Affine affine_linear_part(Affine map) {
    return (Affine){map.a, map.b, map.c, map.d, 0, 0};
}

static inline Affine affine_then(Affine first, Affine second) {
    ShapePoint x = affine_apply(affine_linear_part(second), (ShapePoint){first.a, first.b});
    ShapePoint y = affine_apply(affine_linear_part(second), (ShapePoint){first.c, first.d});
    ShapePoint shift = affine_apply(second, (ShapePoint){first.e, first.f});
    return (Affine){x.x, x.y, y.x, y.y, shift.x, shift.y};
}

/* Of a map that flattens nothing. */
static inline Affine affine_inverse(Affine map) {
    double area = map.a * map.d - map.b * map.c;
    return affine_then(affine_shift(-map.e, -map.f),
                       (Affine){map.d / area, -map.b / area, -map.c / area, map.a / area, 0, 0});
}
#endif
