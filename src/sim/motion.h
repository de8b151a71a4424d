/* The rules of docs/motion.md, which every client runs too. Lengths are thousandths of a pixel. */
#ifndef WAYSTONE_SIM_MOTION_H
#define WAYSTONE_SIM_MOTION_H
#include "world/tile.h"

enum { PIXEL = 1000, MOTION_SUB_STEP = 4 * PIXEL };

/* Speeds are in thousandths. */
enum { SPEED_NORMAL = 1000 };

typedef struct {
    int64_t x, y;
} PixelPosition;

typedef struct {
    int8_t dx, dy;
    bool run;
} Direction;

typedef struct {
    int32_t tile_px, hitbox_width, hitbox_height;
    int64_t steps[4]; /* A tick's distance along an axis, by 2 * run + diagonal. */
} Motion;

/* What each tile costs a mover; 0 if it cannot enter it. */
typedef struct {
    unsigned (*at)(const void *context, Tile tile);
    const void *context;
} TileCosts;

/* How far it moves along an axis in the tick that starts there. */
int64_t motion_distance(const Motion *motion, PixelPosition position, Direction direction, int32_t speed,
                        TileCosts costs);

/* Two slides end where one of their sum does, if the first is a multiple of MOTION_SUB_STEP. */
PixelPosition motion_slide(const Motion *motion, PixelPosition position, Direction direction,
                           int64_t distance, TileCosts costs);

/* One tick of free motion. */
PixelPosition motion_step(const Motion *motion, PixelPosition position, Direction direction, int32_t speed,
                          TileCosts costs);

/* One tick of a tile world. `gained` is 0 at a record's tick. */
Tile motion_step_tiles(Tile tile, int32_t *gained, Direction direction, int32_t speed, TileCosts costs);

Tile motion_tile_of(const Motion *motion, PixelPosition position);
PixelPosition motion_centre_of(const Motion *motion, Tile tile);
int32_t motion_round(int64_t length); /* To pixels. */

static inline bool direction_moves(Direction direction) {
    return direction.dx || direction.dy;
}

static inline Direction direction_of(Facing facing) {
    Tile step = tile_step((Tile){0, 0}, facing);
    return (Direction){(int8_t)step.x, (int8_t)step.y, false};
}

/* Horizontal first. */
static inline Facing direction_facing(Direction direction, Facing otherwise) {
    if (direction.dx)
        return direction.dx > 0 ? FACING_EAST : FACING_WEST;
    if (direction.dy)
        return direction.dy > 0 ? FACING_SOUTH : FACING_NORTH;
    return otherwise;
}
#endif
