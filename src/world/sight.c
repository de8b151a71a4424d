#include "world/sight.h"

static bool blocks(const Landscape *landscape, const IndexList *locked_doors, Tile tile) {
    return !rect_contains(landscape->catalog->bounds, tile) ||
           landscape_terrain(landscape, landscape_terrain_at(landscape, tile)).blocks_sight ||
           catalog_any_covers(landscape->catalog, locked_doors, tile);
}

/* After i columns and j rows, the line meets the next column at (2i + 1) / (2 * width) of its length, and the
 * next row at (2j + 1) / (2 * height). `lead` is the first less the second, times 2 * width * height. */
bool sight_is_clear(const Landscape *landscape, const IndexList *locked_doors, Tile from, Tile to) {
    int64_t width = llabs((int64_t)to.x - from.x), height = llabs((int64_t)to.y - from.y);
    int32_t step_x = to.x > from.x ? 1 : -1, step_y = to.y > from.y ? 1 : -1;
    int64_t lead = height - width;
    for (Tile at = from; !tile_equal(at, to);) {
        bool next_column = lead <= 0, next_row = lead >= 0;
        if (next_column && next_row && blocks(landscape, locked_doors, (Tile){at.x + step_x, at.y}) &&
            blocks(landscape, locked_doors, (Tile){at.x, at.y + step_y}))
            return false;
        if (next_column) {
            at.x += step_x;
            lead += 2 * height;
        }
        if (next_row) {
            at.y += step_y;
            lead -= 2 * width;
        }
        if (!tile_equal(at, to) && blocks(landscape, locked_doors, at))
            return false;
    }
    return true;
}
