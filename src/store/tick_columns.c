#include "store/tick_columns.h"

TileArrays bind_tiles(Statement *statement, const char *x, const char *y) {
    Int32Array xs = bind_int32s(statement, x);
    return (TileArrays){xs, bind_int32s(statement, y)};
}

void add_tile(TileArrays arrays, const Tile *tile) {
    if (tile) {
        add_int32(arrays.x, tile->x);
        add_int32(arrays.y, tile->y);
    } else {
        ADD_NULL(arrays.x);
        ADD_NULL(arrays.y);
    }
}

PositionArrays bind_positions(Statement *statement) {
    RealArray xs = bind_reals(statement, "pixel_xs");
    return (PositionArrays){xs, bind_reals(statement, "pixel_ys")};
}

void add_position(PositionArrays arrays, const PixelPosition *position) {
    if (position) {
        add_real(arrays.x, (double)position->x / PIXEL);
        add_real(arrays.y, (double)position->y / PIXEL);
    } else {
        ADD_NULL(arrays.x);
        ADD_NULL(arrays.y);
    }
}
