/* What each tile costs one movement, in the forms that searches read. A landscape owns it. */
#ifndef WAYSTONE_WORLD_COST_GRID_H
#define WAYSTONE_WORLD_COST_GRID_H
#include "world/bit_rows.h"
#include "world/block_zones.h"

enum { COST_BITS = 4, MAX_OPENED_RECTS = 64 };

/* The costs of 8 by 8 tiles, less one. Each word has one binary digit of them all, at bit 8 * row + column.
 */
typedef struct {
    uint64_t digits[COST_BITS];
} CostBlock;

typedef struct CostGrid {
    const Catalog *catalog;
    Catalog view;     /* The catalog with open tiles of its own: those that can be entered. */
    CostBlock *costs; /* NULL until a tile costs more than 1. */
    size_t blocks_per_row;
    Rect
        opened[MAX_OPENED_RECTS]; /* They cover every tile that can be entered but is solid in the catalog. */
    size_t opened_count;
    BlockZones *zones; /* NULL until first used. */
} CostGrid;

CostGrid *cost_grid_new(const Catalog *catalog);              /* Borrows it. Its open tiles cost 1. */
void cost_grid_free(CostGrid *grid);                          /* Accepts NULL. */
void cost_grid_set(CostGrid *grid, Tile tile, unsigned cost); /* A cost of 0 closes the tile. */
BlockZones *cost_grid_zones(CostGrid *grid);

static inline CostBlock *cost_grid_block(const CostGrid *grid, Tile local) {
    return &grid->costs[(uint32_t)local.y / 8 * grid->blocks_per_row + (uint32_t)local.x / 8];
}

static inline int cost_block_place(Tile local) {
    return (local.y & 7) * 8 + (local.x & 7);
}

static inline uint32_t cost_block_at(const CostBlock *block, int place) {
    const uint64_t *digits = block->digits;
    return 1 + (uint32_t)((digits[0] >> place & 1) | (digits[1] >> place & 1) << 1 |
                          (digits[2] >> place & 1) << 2 | (digits[3] >> place & 1) << 3);
}

static inline uint64_t cost_block_tiles_costing(const CostBlock *block, uint32_t cost) {
    uint64_t tiles = UINT64_MAX;
    for (int digit = 0; digit < COST_BITS; digit++)
        tiles &= block->digits[digit] ^ (((uint64_t)(cost - 1) >> digit & 1) - 1);
    return tiles;
}
#endif
