/* A tile's level is its walk from a goal plus its Manhattan distance to the start. A step towards the start
 * keeps the level and any other step adds two. So A* needs no queue: a level begins one step beyond the level
 * two below it, and is filled by shifting whole words towards the start.
 *
 * With costs, distances count in steps of the least cost, and a dearer tile waits for as many levels as it is
 * dearer before it spreads. A portal tile waits until nothing else is left, and the levels then run again. */
#include "world/sweep.h"

enum { BLOCK_SIDE = 8, BLOCK_TILES = BLOCK_SIDE * BLOCK_SIDE };
enum { LOAD_WORK = 8, FILL_WORK = 10, WIDEN_WORK = 8, DELAY_WORK = 3 };
enum { LEVELS_AHEAD = 4 * MAX_TILE_COST }; /* More than anything waits. */

#define WEST_COLUMN 0x0101010101010101U
#define EAST_COLUMN 0x8080808080808080U

/* For each direction, the tiles that may step that way. */
typedef struct {
    uint64_t west, east, north, south;
} Movers;

/* In each word, bit 8 * row + column stands for a tile. */
typedef struct {
    uint64_t unreached;
    uint64_t back[2];  /* The two bits of the Facing that leads back towards a goal. */
    uint64_t waiting;  /* Reached at this level, and not yet spread from. */
    uint64_t fresh[2]; /* Reached at the latest even and odd level. Goals may differ in parity. */
    uint64_t slow;     /* Dearer than the least cost, or in a portal. */
    Movers towards;    /* The start. */
    uint16_t column, row;
} Block;

/* Why a block's tiles are slow. */
typedef struct {
    CostBlock costs;
    uint64_t portals;
} SlowBlock;

typedef struct {
    uint64_t tiles;
    uint32_t block;
} TileGroup;

typedef ARRAY(TileGroup) TileGroupList;

typedef struct {
    TileGroup group;
    int64_t level;
} PortalGroup;

typedef enum { STAGE_WIDEN, STAGE_ADD_GOALS, STAGE_FILL, STAGE_TRACE, STAGE_EXHAUSTED } Stage;

struct Sweep {
    Block *blocks; /* Those touched. There is room for all, so that no slice stalls on moving them. */
    uint32_t block_count;
    uint32_t *directory; /* Never cleared: an entry counts only if its block agrees. */
    size_t directory_size;
    int32_t columns, rows;
    IndexList waiting, fresh[2]; /* The blocks that have such tiles. */
    Stage stage;
    int64_t level;
    SlowBlock *slow_blocks; /* Beside `blocks`. NULL until a search has costs or portals. */
    /* Rings, by level. Where the least cost is over 1, `to_widen` takes the place of `fresh`. */
    TileGroupList to_fill[LEVELS_AHEAD], to_widen[LEVELS_AHEAD];
    size_t delayed_count;                /* In both rings. */
    ARRAY(PortalGroup) portals;          /* As they were reached. */
    size_t portals_entered, portals_due; /* Those up to the second belong to this run of the levels. */
    uint32_t portal_count;               /* How often the levels have run again. */
    int64_t traced_cost;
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
    for (size_t i = 0; i < LEVELS_AHEAD; i++) {
        ARRAY_FREE(&sweep->to_fill[i]);
        ARRAY_FREE(&sweep->to_widen[i]);
    }
    ARRAY_FREE(&sweep->portals);
    free(sweep->slow_blocks);
    free(sweep->directory);
    free(sweep);
}

static int compare_distances(const void *a, const void *b, void *start) {
    return tile_distance(*(const Tile *)a, *(Tile *)start) - tile_distance(*(const Tile *)b, *(Tile *)start);
}

static int64_t goal_level(const Search *search, Tile goal) {
    return (int64_t)tile_distance(goal, search->start) * search->least_cost;
}

void sweep_begin(Sweep *sweep, Search *search) {
    sweep->columns = (search->catalog->bounds.width + BLOCK_SIDE - 1) / BLOCK_SIDE;
    sweep->rows = (search->catalog->bounds.height + BLOCK_SIDE - 1) / BLOCK_SIDE;
    size_t size = (size_t)sweep->columns * (size_t)sweep->rows;
    if (size > sweep->directory_size) {
        free(sweep->directory);
        free(sweep->blocks);
        free(sweep->slow_blocks);
        sweep->slow_blocks = NULL;
        sweep->blocks = memory_resize(NULL, size, sizeof(Block));
        sweep->directory = memory_zeroed(size, sizeof(uint32_t));
        sweep->directory_size = size;
    }
    if (!sweep->slow_blocks && (search->costs || search->avoids_portals))
        sweep->slow_blocks = memory_resize(NULL, sweep->directory_size, sizeof(SlowBlock));
    for (size_t i = 0; sweep->delayed_count && i < LEVELS_AHEAD; i++)
        sweep->to_fill[i].count = sweep->to_widen[i].count = 0;
    sweep->delayed_count = sweep->portals.count = sweep->portals_entered = sweep->portals_due = 0;
    sweep->block_count = sweep->portal_count = 0;
    sweep->traced_cost = 0;
    sweep->waiting.count = sweep->fresh[0].count = sweep->fresh[1].count = 0;
    qsort_r(search->goals.items, search->goals.count, sizeof(Tile), compare_distances, &search->start);
    sweep->goals_added = 0;
    sweep->level = goal_level(search, search->goals.items[0]);
    sweep->stage = STAGE_ADD_GOALS;
}

static uint64_t tile_bit(Tile tile) {
    return bit_at(cost_block_place(tile));
}

/* Gives the slow tiles. The start is never one, since nobody steps onto it. */
static uint64_t load_slow_block(SlowBlock *block, Search *search, Tile first) {
    *block = (SlowBlock){.portals = search_portal_tiles(search, first)};
    if (search->costs)
        block->costs = *cost_grid_block(search->costs, first);
    uint64_t slow = block->portals | ~cost_block_tiles_costing(&block->costs, search->least_cost);
    bool has_start = rect_contains((Rect){first.x, first.y, BLOCK_SIDE, BLOCK_SIDE}, search->start);
    return has_start ? slow & ~tile_bit(search->start) : slow;
}

/* The lowest `count` lines of a block, each `bits` wide. */
static uint64_t first_lines(int32_t count, int32_t bits) {
    count = count < 0 ? 0 : count;
    return count >= BLOCK_SIDE ? UINT64_MAX >> (64 - BLOCK_SIDE * bits) : bit_at(count * bits) - 1;
}

static Movers towards_start(const Search *search, int32_t column, int32_t row) {
    Tile start = {search->start.x - column * BLOCK_SIDE, search->start.y - row * BLOCK_SIDE};
    return (Movers){.west = ~(first_lines(start.x + 1, 1) * WEST_COLUMN),
                    .east = first_lines(start.x, 1) * WEST_COLUMN,
                    .north = ~first_lines(start.y + 1, BLOCK_SIDE),
                    .south = first_lines(start.y, BLOCK_SIDE)};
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
                     .towards = towards_start(search, column, row),
                     .column = (uint16_t)column,
                     .row = (uint16_t)row};
    if (search->costs || search->avoids_portals)
        block->slow = load_slow_block(&sweep->slow_blocks[block - sweep->blocks], search, first);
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

/* Gives those of the tiles that nothing had reached. */
static inline uint64_t claim(Block *block, uint64_t tiles, Facing back) {
    tiles &= block->unreached;
    block->unreached ^= tiles;
    block->back[0] |= back & 1 ? tiles : 0;
    block->back[1] |= back & 2 ? tiles : 0;
    return tiles;
}

static inline void add_delayed(Sweep *sweep, TileGroupList *ring, uint32_t levels, TileGroup group) {
    TileGroupList *list = &ring[(uint64_t)(sweep->level + levels) % LEVELS_AHEAD];
    if (list->count && list->items[list->count - 1].block == group.block) {
        list->items[list->count - 1].tiles |= group.tiles;
        return;
    }
    *ARRAY_ADD(list) = group;
    sweep->delayed_count++;
}

/* A tile may have become cheaper than the least cost since the search began. */
static inline uint32_t extra_cost(const Search *search, uint32_t cost) {
    return cost > search->least_cost ? cost - search->least_cost : 0;
}

/* Makes the dearer of some tiles wait, and gives the others. */
static uint64_t delay_dearer(Sweep *sweep, Search *search, uint32_t block, uint64_t tiles) {
    const CostBlock *costs = &sweep->slow_blocks[block].costs;
    for (uint64_t left = tiles & sweep->blocks[block].slow; left; search->work_left -= DELAY_WORK) {
        uint32_t cost = cost_block_at(costs, __builtin_ctzll(left));
        uint64_t alike = left & cost_block_tiles_costing(costs, cost);
        left ^= alike;
        if (extra_cost(search, cost)) {
            add_delayed(sweep, sweep->to_fill, extra_cost(search, cost), (TileGroup){alike, block});
            tiles ^= alike;
        }
    }
    return tiles;
}

/* Of tiles just reached, gives those that spread at this level. */
static inline uint64_t delay_slow(Sweep *sweep, Search *search, const Block *block, uint64_t tiles) {
    if (!(tiles & block->slow))
        return tiles;
    uint32_t index = (uint32_t)(block - sweep->blocks);
    uint64_t portals = tiles & sweep->slow_blocks[index].portals;
    if (portals)
        *ARRAY_ADD(&sweep->portals) = (PortalGroup){{portals, index}, sweep->level};
    return delay_dearer(sweep, search, index, tiles ^ portals);
}

static inline void add_waiting(Sweep *sweep, Block *block, uint64_t tiles) {
    if (tiles && !block->waiting)
        *ARRAY_ADD(&sweep->waiting) = (uint32_t)(block - sweep->blocks);
    block->waiting |= tiles;
}

__attribute__((always_inline)) static inline void enter_block(Sweep *sweep, Search *search, int32_t column,
                                                              int32_t row, uint64_t tiles, Facing back) {
    if (!tiles || !rect_contains((Rect){0, 0, sweep->columns, sweep->rows}, (Tile){column, row}))
        return;
    Block *block = block_at(sweep, search, column, row);
    add_waiting(sweep, block, delay_slow(sweep, search, block, claim(block, tiles, back)));
}

static inline uint64_t step_within(Block *block, uint64_t tiles, Movers movers) {
    uint64_t reached = claim(block, (tiles & movers.west & ~WEST_COLUMN) >> 1, FACING_EAST);
    reached |= claim(block, (tiles & movers.east & ~EAST_COLUMN) << 1, FACING_WEST);
    reached |= claim(block, (tiles & movers.north) >> BLOCK_SIDE, FACING_SOUTH);
    return reached | claim(block, (tiles & movers.south) << BLOCK_SIDE, FACING_NORTH);
}

__attribute__((always_inline)) static inline void step_out(Sweep *sweep, Search *search, const Block *from,
                                                           uint64_t tiles, Movers movers) {
    int32_t column = from->column, row = from->row;
    enter_block(sweep, search, column - 1, row, (tiles & movers.west & WEST_COLUMN) << 7, FACING_EAST);
    enter_block(sweep, search, column + 1, row, (tiles & movers.east & EAST_COLUMN) >> 7, FACING_WEST);
    enter_block(sweep, search, column, row - 1, (tiles & movers.north) << 56, FACING_SOUTH);
    enter_block(sweep, search, column, row + 1, (tiles & movers.south) >> 56, FACING_NORTH);
}

/* Every step towards the start is already taken. */
static void widen(Sweep *sweep, Search *search, Block *block, uint64_t tiles) {
    Movers away = {~block->towards.west, ~block->towards.east, ~block->towards.north, ~block->towards.south};
    add_waiting(sweep, block, delay_slow(sweep, search, block, step_within(block, tiles, away)));
    step_out(sweep, search, block, tiles, away);
    search->work_left -= WIDEN_WORK;
}

/* Gives the waiting tiles, and all that they lead to within the block at this level. */
static inline uint64_t spread_within(Sweep *sweep, Search *search, Block *block) {
    /* A copy stays in registers. */
    Block own = {.unreached = block->unreached, .back = {block->back[0], block->back[1]}};
    Movers towards = block->towards;
    uint64_t filled = 0;
    for (uint64_t front = block->waiting; front;
         front = delay_slow(sweep, search, block, step_within(&own, front, towards)))
        filled |= front;
    block->unreached = own.unreached;
    block->back[0] = own.back[0];
    block->back[1] = own.back[1];
    block->waiting = 0;
    return filled;
}

/* True if the start is reached. */
static bool fill(Sweep *sweep, Search *search, Block *block) {
    Movers towards = block->towards;
    uint64_t filled = spread_within(sweep, search, block), *fresh = &block->fresh[sweep->level & 1];
    uint32_t index = (uint32_t)(block - sweep->blocks);
    if (search->least_cost > 1) {
        add_delayed(sweep, sweep->to_widen, 2 * search->least_cost, (TileGroup){filled, index});
    } else {
        if (!*fresh)
            *ARRAY_ADD(&sweep->fresh[sweep->level & 1]) = index;
        *fresh |= filled;
    }
    step_out(sweep, search, block, filled, towards);
    search->work_left -= FILL_WORK;
    return filled & ~(towards.west | towards.east | towards.north | towards.south);
}

/* Lets reached tiles go on, even if they are in a portal. */
static void enter_now(Sweep *sweep, Search *search, TileGroup group) {
    Block *block = &sweep->blocks[group.block];
    add_waiting(sweep, block,
                group.tiles & block->slow ? delay_dearer(sweep, search, group.block, group.tiles)
                                          : group.tiles);
}

/* False when this level has no more goals. */
static bool add_goal(Sweep *sweep, Search *search) {
    if (sweep->goals_added == search->goals.count)
        return false;
    Tile goal = search->goals.items[sweep->goals_added];
    if (goal_level(search, goal) > sweep->level)
        return false;
    sweep->goals_added++;
    Block *block = block_at(sweep, search, goal.x / BLOCK_SIDE, goal.y / BLOCK_SIDE);
    enter_now(sweep, search,
              (TileGroup){claim(block, tile_bit(goal), FACING_SOUTH), (uint32_t)(block - sweep->blocks)});
    return true;
}

/* False when this level has no more portals. */
static bool enter_portal(Sweep *sweep, Search *search) {
    if (sweep->portals_entered == sweep->portals_due ||
        sweep->portals.items[sweep->portals_entered].level > sweep->level)
        return false;
    enter_now(sweep, search, sweep->portals.items[sweep->portals_entered++].group);
    return true;
}

/* False at the goal, which is where the path has cost the whole level. */
static bool trace_block(Sweep *sweep, Search *search) {
    Tile at = search->end;
    const Block *block = block_at(sweep, search, at.x / BLOCK_SIDE, at.y / BLOCK_SIDE);
    char *steps = buffer_extend(&search->steps, BLOCK_TILES);
    size_t count = 0;
    int64_t cost_left = sweep->level - sweep->traced_cost;
    while (((at.x ^ search->end.x) | (at.y ^ search->end.y)) < BLOCK_SIDE) {
        int place = cost_block_place(at);
        if (block->slow >> place & 1)
            cost_left -=
                extra_cost(search, cost_block_at(&sweep->slow_blocks[block - sweep->blocks].costs, place));
        if (!cost_left)
            break;
        cost_left -= search->least_cost;
        Facing back = (Facing)((block->back[0] >> place & 1) | (block->back[1] >> place & 1) << 1);
        steps[count++] = (char)back;
        at = tile_step(at, back);
    }
    search->steps.size -= BLOCK_TILES - count;
    search->work_left -= (int64_t)count;
    search->end = at;
    sweep->traced_cost = sweep->level - cost_left;
    return cost_left;
}

static Block *take_block(Sweep *sweep, IndexList *list) {
    return &sweep->blocks[list->items[--list->count]];
}

static bool take_delayed(Sweep *sweep, TileGroupList *ring, TileGroup *group) {
    TileGroupList *list = &ring[(uint64_t)sweep->level % LEVELS_AHEAD];
    if (!list->count)
        return false;
    *group = list->items[--list->count];
    sweep->delayed_count--;
    return true;
}

/* False when this level has no more to begin from. */
static bool begin_level(Sweep *sweep, Search *search) {
    TileGroup group;
    IndexList *fresh = &sweep->fresh[sweep->level & 1];
    if (fresh->count) {
        group.block = fresh->items[--fresh->count];
        group.tiles = sweep->blocks[group.block].fresh[sweep->level & 1];
        sweep->blocks[group.block].fresh[sweep->level & 1] = 0;
    } else if (take_delayed(sweep, sweep->to_fill, &group)) {
        add_waiting(sweep, &sweep->blocks[group.block], group.tiles);
        return true;
    } else if (!take_delayed(sweep, sweep->to_widen, &group)) {
        return false;
    }
    widen(sweep, search, &sweep->blocks[group.block], group.tiles);
    return true;
}

/* False if nothing is left to reach. */
static bool next_level(Sweep *sweep, const Search *search) {
    if (!search->costs && !sweep->fresh[(sweep->level + 1) & 1].count &&
        sweep->fresh[sweep->level & 1].count && sweep->goals_added == search->goals.count &&
        sweep->portals_entered == sweep->portals_due) {
        sweep->level += 2; /* Nothing has the other parity. */
        return true;
    }
    if (sweep->fresh[0].count || sweep->fresh[1].count || sweep->delayed_count ||
        sweep->goals_added < search->goals.count || sweep->portals_entered < sweep->portals_due) {
        sweep->level++;
        return true;
    }
    if (sweep->portals_due == sweep->portals.count)
        return false;
    sweep->level = sweep->portals.items[sweep->portals_due].level;
    sweep->portals_due = sweep->portals.count;
    sweep->portal_count++;
    return true;
}

/* Each stage returns the next. It returns itself if the slice is spent. */
static Stage widen_level(Sweep *sweep, Search *search) {
    for (; search->work_left > 0; search->work_left--)
        if (!begin_level(sweep, search))
            return STAGE_ADD_GOALS;
    return STAGE_WIDEN;
}

static Stage add_goals(Sweep *sweep, Search *search) {
    for (; search->work_left > 0; search->work_left--)
        if (!add_goal(sweep, search) && !enter_portal(sweep, search))
            return STAGE_FILL;
    return STAGE_ADD_GOALS;
}

static Stage fill_level(Sweep *sweep, Search *search) {
    for (; sweep->waiting.count; search->work_left--) {
        if (search->work_left <= 0)
            return STAGE_FILL;
        if (fill(sweep, search, take_block(sweep, &sweep->waiting)))
            return STAGE_TRACE;
    }
    return next_level(sweep, search) ? STAGE_WIDEN : STAGE_EXHAUSTED;
}

SearchResult sweep_continue(Sweep *sweep, Search *search) {
    for (; search->work_left > 0; search->work_left--) {
        if (sweep->stage == STAGE_WIDEN)
            sweep->stage = widen_level(sweep, search);
        if (sweep->stage == STAGE_ADD_GOALS)
            sweep->stage = add_goals(sweep, search);
        if (sweep->stage == STAGE_FILL)
            sweep->stage = fill_level(sweep, search);
        if (sweep->stage == STAGE_EXHAUSTED)
            return SEARCH_NO_PATH;
        if (sweep->stage == STAGE_TRACE && !trace_block(sweep, search))
            return SEARCH_FOUND;
    }
    return SEARCH_UNFINISHED;
}

Price sweep_price(const Sweep *sweep) {
    return price_of(sweep->portal_count, (uint64_t)sweep->level);
}
