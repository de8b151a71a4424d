#include "world/cost_grid.h"

CostGrid *cost_grid_new(const Catalog *catalog) {
    CostGrid *grid = NEW(CostGrid);
    grid->catalog = catalog;
    grid->view = *catalog;
    grid->view.open = memory_copy(catalog->open, bit_rows_size(catalog) * sizeof(uint64_t));
    grid->blocks_per_row = ((size_t)catalog->bounds.width + 7) / 8;
    return grid;
}

void cost_grid_free(CostGrid *grid) {
    if (!grid)
        return;
    block_zones_free(grid->zones);
    free(grid->view.open);
    free(grid->costs);
    free(grid);
}

/* A rectangle that covers too much costs only time, so a full list becomes one rectangle. */
static void note_opened(CostGrid *grid, Tile tile) {
    enum { NEAR = 8 };
    Rect rect = {tile.x, tile.y, 1, 1};
    if (grid->opened_count == MAX_OPENED_RECTS)
        while (grid->opened_count)
            rect = rect_around(rect, grid->opened[--grid->opened_count]);
    else if (grid->opened_count &&
             rect_overlaps(grid->opened[grid->opened_count - 1], rect_within(tile, NEAR)))
        rect = rect_around(rect, grid->opened[--grid->opened_count]);
    grid->opened[grid->opened_count++] = rect;
}

void cost_grid_set(CostGrid *grid, Tile tile, unsigned cost) {
    bool is_open = cost > 0;
    if (is_open != catalog_is_open(&grid->view, tile)) {
        catalog_set_open(&grid->view, tile, is_open);
        if (is_open && !catalog_is_open(grid->catalog, tile))
            note_opened(grid, tile);
        if (grid->zones)
            block_zones_note_change(grid->zones, tile);
    }
    if (!grid->costs && cost > 1)
        grid->costs = memory_zeroed(grid->blocks_per_row * (((size_t)grid->view.bounds.height + 7) / 8),
                                    sizeof(CostBlock));
    if (!grid->costs || !is_open)
        return;
    Tile local = local_tile(grid->catalog, tile);
    uint64_t *digits = cost_grid_block(grid, local)->digits, bit = bit_at(cost_block_place(local));
    for (int digit = 0; digit < COST_BITS; digit++)
        digits[digit] = (cost - 1) >> digit & 1 ? digits[digit] | bit : digits[digit] & ~bit;
}

BlockZones *cost_grid_zones(CostGrid *grid) {
    if (!grid->zones)
        grid->zones = block_zones_new(&grid->view);
    return grid->zones;
}
