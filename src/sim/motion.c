#include "sim/motion.h"

enum { SUB_STEP = 4 * PIXEL };

static int32_t floor_divide(int64_t length, int64_t unit) {
    return (int32_t)(length / unit - (length % unit < 0));
}

typedef struct {
    int64_t at, before, after;
} Axis;

typedef struct {
    int64_t tile_size;
    TileTest *is_open;
    const void *context;
} Walls;

static Axis axis_of(int64_t at, int64_t hitbox_px) {
    return (Axis){at, hitbox_px / 2 * PIXEL, (hitbox_px - hitbox_px / 2) * PIXEL};
}

static void slide(const Walls *walls, Axis *along, const Axis *across, bool horizontal, int64_t by) {
    int64_t size = walls->tile_size, edge = by > 0 ? along->after - 1 : -along->before;
    int32_t line = floor_divide(along->at + by + edge, size);
    if (line != floor_divide(along->at + edge, size)) {
        int32_t last = floor_divide(across->at + across->after - 1, size);
        for (int32_t lane = floor_divide(across->at - across->before, size); lane <= last; lane++) {
            if (!walls->is_open(walls->context, horizontal ? (Tile){line, lane} : (Tile){lane, line})) {
                along->at = by > 0 ? line * size - along->after : (line + 1) * size + along->before;
                return;
            }
        }
    }
    along->at += by;
}

PixelPosition motion_step(const Motion *motion, PixelPosition position, Direction direction,
                          TileTest *is_open, const void *context) {
    Walls walls = {(int64_t)motion->tile_px * PIXEL, is_open, context};
    Axis x = axis_of(position.x, motion->hitbox_width), y = axis_of(position.y, motion->hitbox_height);
    for (int64_t left = motion->steps[2 * direction.run + (direction.dx && direction.dy)]; left > 0;
         left -= SUB_STEP) {
        int64_t length = left < SUB_STEP ? left : SUB_STEP;
        if (direction.dx)
            slide(&walls, &x, &y, true, direction.dx * length);
        if (direction.dy)
            slide(&walls, &y, &x, false, direction.dy * length);
    }
    return (PixelPosition){x.at, y.at};
}

Tile motion_tile_of(const Motion *motion, PixelPosition position) {
    int64_t size = (int64_t)motion->tile_px * PIXEL;
    return (Tile){floor_divide(position.x, size), floor_divide(position.y, size)};
}

PixelPosition motion_centre_of(const Motion *motion, Tile tile) {
    int64_t size = motion->tile_px;
    return (PixelPosition){(tile.x * size + size / 2) * PIXEL, (tile.y * size + size / 2) * PIXEL};
}

int32_t motion_round(int64_t length) {
    return floor_divide(length + PIXEL / 2, PIXEL);
}
