/* Arrays of tiles and of positions, as parameters. For this folder alone. */
#ifndef WAYSTONE_STORE_TICK_COLUMNS_H
#define WAYSTONE_STORE_TICK_COLUMNS_H
#include "sim/motion.h"
#include "store/statement.h"

typedef struct {
    Int32Array x, y;
} TileArrays;

typedef struct {
    RealArray x, y;
} PositionArrays;

TileArrays bind_tiles(Statement *statement, const char *x, const char *y);
PositionArrays bind_positions(Statement *statement); /* As $pixel_xs and $pixel_ys. */

/* NULL is null. */
void add_tile(TileArrays arrays, const Tile *tile);
void add_position(PositionArrays arrays, const PixelPosition *position);
#endif
