#include "sim/motion.h"

static int32_t floor_divide(int64_t length, int64_t unit) {
    return (int32_t)(length / unit - (length % unit < 0));
}

typedef struct {
    int64_t at, before, after;
} Axis;

typedef struct {
    int64_t tile_size;
    TileCosts costs;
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
            if (!walls->costs.at(walls->costs.context,
                                 horizontal ? (Tile){line, lane} : (Tile){lane, line})) {
                along->at = by > 0 ? line * size - along->after : (line + 1) * size + along->before;
                return;
            }
        }
    }
    along->at += by;
}

int64_t motion_distance(const Motion *motion, PixelPosition position, Direction direction, int32_t speed,
                        TileCosts costs) {
    int64_t distance = motion->steps[2 * direction.run + (direction.dx && direction.dy)];
    unsigned cost = costs.at(costs.context, motion_tile_of(motion, position));
    if (speed == SPEED_NORMAL && cost <= 1)
        return distance;
    distance = distance * speed / ((int64_t)SPEED_NORMAL * (cost ? cost : 1));
    return distance ? distance : 1;
}

PixelPosition motion_slide(const Motion *motion, PixelPosition position, Direction direction,
                           int64_t distance, TileCosts costs) {
    Walls walls = {(int64_t)motion->tile_px * PIXEL, costs};
    Axis x = axis_of(position.x, motion->hitbox_width), y = axis_of(position.y, motion->hitbox_height);
    for (int64_t left = distance; left > 0; left -= MOTION_SUB_STEP) {
        int64_t length = left < MOTION_SUB_STEP ? left : MOTION_SUB_STEP;
        if (direction.dx)
            slide(&walls, &x, &y, true, direction.dx * length);
        if (direction.dy)
            slide(&walls, &y, &x, false, direction.dy * length);
    }
    return (PixelPosition){x.at, y.at};
}

PixelPosition motion_step(const Motion *motion, PixelPosition position, Direction direction, int32_t speed,
                          TileCosts costs) {
    return motion_slide(motion, position, direction,
                        motion_distance(motion, position, direction, speed, costs), costs);
}

Tile motion_step_tiles(Tile tile, int32_t *gained, Direction direction, int32_t speed, TileCosts costs) {
    if (!direction_moves(direction))
        return tile;
    for (*gained += speed;;) {
        Tile next = {tile.x + direction.dx, tile.y + direction.dy};
        int32_t price = (int32_t)costs.at(costs.context, next) * SPEED_NORMAL;
        if (!price)
            *gained = 0;
        if (!price || *gained < price)
            return tile;
        *gained -= price;
        tile = next;
    }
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
