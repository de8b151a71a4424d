/* A tile's level is its walk from a goal plus its Manhattan distance to the start. A step towards the start
 * keeps the level and any other step adds two. So A* needs no queue: a level begins one step beyond the level
 * two below it, and is filled by shifting whole words towards the start. */
#include "world/sweep.h"

enum { BLOCK_SIDE = 8, LOAD_WORK = 8, FILL_WORK = 10, WIDEN_WORK = 8 };

#define WEST_COLUMN 0x0101010101010101U
#define EAST_COLUMN 0x8080808080808080U

/* In each word, bit 8 * row + column stands for a tile. */
typedef struct {
    uint64_t unreached;
    uint64_t back[2];  /* The two bits of the Facing that leads back towards a goal. */
    uint64_t waiting;  /* Reached at this level, and not yet spread from. */
    uint64_t fresh[2]; /* Reached at the latest even and odd level. Goals may differ in parity. */
    uint16_t column, row;
} Block;

typedef enum { STAGE_WIDEN, STAGE_ADD_GOALS, STAGE_FILL, STAGE_TRACE } Stage;

struct Sweep {
    Block *blocks; /* Those touched. There is room for all, so that no slice stalls on moving them. */
    uint32_t block_count;
    uint32_t *directory; /* Never cleared: an entry counts only if its block agrees. */
    size_t directory_size;
    int32_t columns, rows;
    IndexList waiting, fresh[2]; /* The blocks that have such tiles. */
    Stage stage;
    int32_t level;
    size_t goals_added;
};

Sweep *sweep_new(void) {
    return NEW(Sweep);
}

void sweep_free(Sweep *sweep) {
    if (!sweep)
        return;
    free(sweep->blocks);
    ARRAY_FREE(&sweep->waiting);
    ARRAY_FREE(&sweep->fresh[0]);
    ARRAY_FREE(&sweep->fresh[1]);
    free(sweep->directory);
    free(sweep);
}

static int compare_distances(const void *a, const void *b, void *start) {
    return tile_distance(*(const Tile *)a, *(Tile *)start) - tile_distance(*(const Tile *)b, *(Tile *)start);
}

void sweep_begin(Sweep *sweep, Search *search) {
    sweep->columns = (search->catalog->bounds.width + BLOCK_SIDE - 1) / BLOCK_SIDE;
    sweep->rows = (search->catalog->bounds.height + BLOCK_SIDE - 1) / BLOCK_SIDE;
    size_t size = (size_t)sweep->columns * (size_t)sweep->rows;
    if (size > sweep->directory_size) {
        free(sweep->directory);
        free(sweep->blocks);
        sweep->blocks = memory_resize(NULL, size, sizeof(Block));
        sweep->directory = memory_zeroed(size, sizeof(uint32_t));
        sweep->directory_size = size;
    }
    sweep->block_count = 0;
    sweep->waiting.count = sweep->fresh[0].count = sweep->fresh[1].count = 0;
    qsort_r(search->goals.items, search->goals.count, sizeof(Tile), compare_distances, &search->start);
    sweep->goals_added = 0;
    sweep->level = tile_distance(search->goals.items[0], search->start);
    sweep->stage = STAGE_ADD_GOALS;
}

static Block *load_block(Sweep *sweep, Search *search, int32_t column, int32_t row) {
    const Catalog *catalog = search->catalog;
    Tile first = {column * BLOCK_SIDE, row * BLOCK_SIDE};
    const uint64_t *words = &catalog->open[bit_rows_word(catalog, first)];
    uint64_t open = 0;
    for (int32_t y = 0; y < BLOCK_SIDE && first.y + y < catalog->bounds.height; y++)
        open |= (words[(size_t)y * catalog->words_per_row] >> first.x % 64 & 0xFF) << y * BLOCK_SIDE;
    search->work_left -= LOAD_WORK;
    Block *block = &sweep->blocks[sweep->block_count++];
    *block = (Block){.unreached = open & ~search_gated_tiles(search, first),
                     .column = (uint16_t)column,
                     .row = (uint16_t)row};
    return block;
}

static inline Block *block_at(Sweep *sweep, Search *search, int32_t column, int32_t row) {
    uint32_t *entry = &sweep->directory[row * sweep->columns + column];
    if (*entry < sweep->block_count) {
        Block *block = &sweep->blocks[*entry];
        if (block->column == column && block->row == row)
            return block;
    }
    *entry = sweep->block_count;
    return load_block(sweep, search, column, row);
}

static uint64_t tile_bit(Tile tile) {
    return bit_at(tile.y % BLOCK_SIDE * BLOCK_SIDE + tile.x % BLOCK_SIDE);
}

/* Gives those of the tiles that nothing had reached. */
static inline uint64_t claim(Block *block, uint64_t tiles, Facing back) {
    tiles &= block->unreached;
    block->unreached ^= tiles;
    block->back[0] |= back & 1 ? tiles : 0;
    block->back[1] |= back & 2 ? tiles : 0;
    return tiles;
}

static inline void add_waiting(Sweep *sweep, Block *block, uint64_t tiles) {
    if (tiles && !block->waiting)
        *ARRAY_ADD(&sweep->waiting) = (uint32_t)(block - sweep->blocks);
    block->waiting |= tiles;
}

static inline void enter_block(Sweep *sweep, Search *search, int32_t column, int32_t row, uint64_t tiles,
                               Facing back) {
    if (!tiles || !rect_contains((Rect){0, 0, sweep->columns, sweep->rows}, (Tile){column, row}))
        return;
    Block *block = block_at(sweep, search, column, row);
    add_waiting(sweep, block, claim(block, tiles, back));
}

/* For each direction, the tiles that may step that way. */
typedef struct {
    uint64_t west, east, north, south;
} Movers;

static inline uint64_t step_within(Block *block, uint64_t tiles, Movers movers) {
    uint64_t reached = claim(block, (tiles & movers.west & ~WEST_COLUMN) >> 1, FACING_EAST);
    reached |= claim(block, (tiles & movers.east & ~EAST_COLUMN) << 1, FACING_WEST);
    reached |= claim(block, (tiles & movers.north) >> BLOCK_SIDE, FACING_SOUTH);
    return reached | claim(block, (tiles & movers.south) << BLOCK_SIDE, FACING_NORTH);
}

static inline void step_out(Sweep *sweep, Search *search, const Block *from, uint64_t tiles, Movers movers) {
    int32_t column = from->column, row = from->row;
    enter_block(sweep, search, column - 1, row, (tiles & movers.west & WEST_COLUMN) << 7, FACING_EAST);
    enter_block(sweep, search, column + 1, row, (tiles & movers.east & EAST_COLUMN) >> 7, FACING_WEST);
    enter_block(sweep, search, column, row - 1, (tiles & movers.north) << 56, FACING_SOUTH);
    enter_block(sweep, search, column, row + 1, (tiles & movers.south) >> 56, FACING_NORTH);
}

/* Every step towards the start is already taken, so any step that reaches something leads away. */
static void widen(Sweep *sweep, Search *search, Block *block) {
    const Movers all = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    uint64_t tiles = block->fresh[sweep->level & 1];
    block->fresh[sweep->level & 1] = 0;
    add_waiting(sweep, block, step_within(block, tiles, all));
    step_out(sweep, search, block, tiles, all);
    search->work_left -= WIDEN_WORK;
}

/* The lowest `count` lines of a block, each `bits` wide. */
static uint64_t first_lines(int32_t count, int32_t bits) {
    count = count < 0 ? 0 : count;
    return count >= BLOCK_SIDE ? UINT64_MAX >> (64 - BLOCK_SIDE * bits) : bit_at(count * bits) - 1;
}

/* True if the start is reached. */
static bool fill(Sweep *sweep, Search *search, Block *block) {
    Tile start = {search->start.x - block->column * BLOCK_SIDE, search->start.y - block->row * BLOCK_SIDE};
    Movers towards = {.west = ~(first_lines(start.x + 1, 1) * WEST_COLUMN),
                      .east = first_lines(start.x, 1) * WEST_COLUMN,
                      .north = ~first_lines(start.y + 1, BLOCK_SIDE),
                      .south = first_lines(start.y, BLOCK_SIDE)};
    uint64_t filled = 0, *fresh = &block->fresh[sweep->level & 1];
    for (uint64_t front = block->waiting; front; front = step_within(block, front, towards))
        filled |= front;
    block->waiting = 0;
    if (!*fresh)
        *ARRAY_ADD(&sweep->fresh[sweep->level & 1]) = (uint32_t)(block - sweep->blocks);
    *fresh |= filled;
    step_out(sweep, search, block, filled, towards);
    search->work_left -= FILL_WORK;
    return filled & ~(towards.west | towards.east | towards.north | towards.south);
}

/* False when this level has no more goals. */
static bool add_goal(Sweep *sweep, Search *search) {
    if (sweep->goals_added == search->goals.count)
        return false;
    Tile goal = search->goals.items[sweep->goals_added];
    if (tile_distance(goal, search->start) > sweep->level)
        return false;
    sweep->goals_added++;
    enter_block(sweep, search, goal.x / BLOCK_SIDE, goal.y / BLOCK_SIDE, tile_bit(goal), FACING_SOUTH);
    return true;
}

static void trace_step(Sweep *sweep, Search *search) {
    const Block *block = block_at(sweep, search, search->end.x / BLOCK_SIDE, search->end.y / BLOCK_SIDE);
    uint64_t bit = tile_bit(search->end);
    Facing back = (block->back[0] & bit ? 1 : 0) | (block->back[1] & bit ? 2 : 0);
    buffer_add_byte(&search->steps, back);
    search->end = tile_step(search->end, back);
}

static Block *take_block(Sweep *sweep, IndexList *list) {
    return &sweep->blocks[list->items[--list->count]];
}

SearchResult sweep_continue(Sweep *sweep, Search *search) {
    for (; search->work_left > 0; search->work_left--) {
        switch (sweep->stage) {
        case STAGE_WIDEN:
            if (sweep->fresh[sweep->level & 1].count)
                widen(sweep, search, take_block(sweep, &sweep->fresh[sweep->level & 1]));
            else
                sweep->stage = STAGE_ADD_GOALS;
            break;
        case STAGE_ADD_GOALS:
            if (!add_goal(sweep, search))
                sweep->stage = STAGE_FILL;
            break;
        case STAGE_FILL:
            if (sweep->waiting.count) {
                if (fill(sweep, search, take_block(sweep, &sweep->waiting)))
                    sweep->stage = STAGE_TRACE;
            } else if (sweep->fresh[0].count || sweep->fresh[1].count ||
                       sweep->goals_added < search->goals.count) {
                sweep->level++;
                sweep->stage = STAGE_WIDEN;
            } else {
                return SEARCH_NO_PATH;
            }
            break;
        case STAGE_TRACE:
            if (search->steps.size == (size_t)sweep->level)
                return SEARCH_FOUND;
            trace_step(sweep, search);
            break;
        }
    }
    return SEARCH_UNFINISHED;
}
