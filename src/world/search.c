#include "world/search.h"

static Tile leg_bend(Tile from, Tile to, LegOrder order) {
    return order == LEG_VERTICAL_FIRST ? (Tile){from.x, to.y} : (Tile){to.x, from.y};
}

static bool line_is_open(Search *search, Rect line) {
    const Catalog *catalog = search->catalog;
    const uint64_t *word = &catalog->open[bit_rows_word(catalog, rect_first(line))];
    const uint64_t *last = &catalog->open[bit_rows_word(catalog, rect_last(line))];
    bool is_row = line.height == 1;
    size_t stride = is_row ? 1 : catalog->words_per_row;
    uint64_t each = is_row ? UINT64_MAX : bit_at(line.x), wanted = each & bits_from(line.x);
    for (; word < last; word += stride, wanted = each) {
        search->work_left--;
        if (~*word & wanted)
            return false;
    }
    return !(~*word & wanted & bits_through(rect_last(line).x));
}

bool search_leg_is_open(Search *search, Tile to, LegOrder order) {
    Tile bend = leg_bend(search->end, to, order);
    Rect first = rect_between(search->end, bend), second = rect_between(bend, to);
    /* The row costs a look for 64 tiles, so it goes first. */
    if (order == LEG_VERTICAL_FIRST)
        return line_is_open(search, second) && line_is_open(search, first);
    return line_is_open(search, first) && line_is_open(search, second);
}

typedef enum { BY_GATES, BY_PORTALS } Cover;

static bool counts_as_cover(const Search *search, uint32_t index, Cover cover) {
    const Catalog *catalog = search->catalog;
    if (cover == BY_GATES)
        return rising_list_has(&search->closed, index);
    return object_is_portal_from(&catalog->objects.items[index], world_tile_of(catalog, search->start));
}

/* For at most 64 tiles within one cell of the catalog's index: a bit each, in reading order. */
static uint64_t covered_tiles(Search *search, Rect local, Cover cover) {
    const Catalog *catalog = search->catalog;
    Tile first = world_tile_of(catalog, rect_first(local));
    Rect rect = {first.x, first.y, local.width, local.height};
    IndexList near = catalog_objects_near(catalog, first);
    uint64_t covered = 0;
    search->work_left -= 2 + (int64_t)near.count;
    ARRAY_EACH (index, &near) {
        const MapObject *object = &catalog->objects.items[*index];
        if (!rect_overlaps(object->rect, rect) || !counts_as_cover(search, *index, cover))
            continue;
        Rect shared = rect_shared(rect, object->rect);
        search->work_left -= (int64_t)shared.width * shared.height;
        for (int32_t y = shared.y; y < shared.y + shared.height; y++)
            for (int32_t x = shared.x; x < shared.x + shared.width; x++)
                if (object_covers(object, (Tile){x, y}))
                    covered |= bit_at((y - rect.y) * rect.width + x - rect.x);
    }
    return covered;
}

uint64_t search_gated_tiles(Search *search, Tile first) {
    return search->closed.count ? covered_tiles(search, (Rect){first.x, first.y, 8, 8}, BY_GATES) : 0;
}

uint64_t search_portal_tiles(Search *search, Tile first) {
    return search->avoids_portals ? covered_tiles(search, (Rect){first.x, first.y, 8, 8}, BY_PORTALS) : 0;
}

/* For gates it stops at the first that it finds. */
static uint32_t covered_in_line(Search *search, Tile from, Tile to, Cover cover) {
    Rect line = rect_between(from, to);
    uint32_t count = 0;
    for (int32_t y = line.y - line.y % CELL_TILES; y < line.y + line.height; y += CELL_TILES) {
        for (int32_t x = line.x - line.x % CELL_TILES; x < line.x + line.width; x += CELL_TILES) {
            count += bits_count(
                covered_tiles(search, rect_shared(line, (Rect){x, y, CELL_TILES, CELL_TILES}), cover));
            if (count && cover == BY_GATES)
                return count;
        }
    }
    return count;
}

bool search_leg_is_gated(Search *search, Tile to, LegOrder order) {
    if (!search->closed.count)
        return false;
    Tile bend = leg_bend(search->end, to, order);
    return covered_in_line(search, search->end, bend, BY_GATES) ||
           covered_in_line(search, bend, to, BY_GATES);
}

uint32_t search_leg_portal_count(Search *search, Tile to, LegOrder order, bool ends_at_goal) {
    if (!search->avoids_portals)
        return 0;
    Tile bend = leg_bend(search->end, to, order);
    uint32_t count = covered_in_line(search, search->end, bend, BY_PORTALS) +
                     covered_in_line(search, bend, to, BY_PORTALS);
    if (!count)
        return 0;
    return count - covered_in_line(search, bend, bend, BY_PORTALS) -
           (ends_at_goal ? covered_in_line(search, to, to, BY_PORTALS) : 0);
}

/* Without the tile that it starts from. */
static uint32_t line_cost(const CostGrid *grid, Tile from, Tile to) {
    Tile step = {(to.x > from.x) - (to.x < from.x), (to.y > from.y) - (to.y < from.y)};
    uint32_t cost = 0;
    while (!tile_equal(from, to)) {
        from = (Tile){from.x + step.x, from.y + step.y};
        cost += cost_block_at(cost_grid_block(grid, from), cost_block_place(from));
    }
    return cost;
}

uint32_t search_leg_cost(Search *search, Tile to, LegOrder order) {
    int32_t length = tile_distance(search->end, to);
    if (!search->costs)
        return (uint32_t)length;
    Tile bend = leg_bend(search->end, to, order);
    search->work_left -= length;
    return line_cost(search->costs, search->end, bend) + line_cost(search->costs, bend, to);
}

enum { STEPS_AT_ONCE = 16 };

/* Writes past the end, which costs less than a call to memset for each short line. */
static char *write_steps(char *steps, Facing facing, int32_t count) {
    int32_t written = 0;
    do {
        memset(steps + written, (int)facing, STEPS_AT_ONCE);
        written += STEPS_AT_ONCE;
    } while (written < count);
    return steps + count;
}

void search_add_leg(Search *search, Tile to, LegOrder order) {
    int32_t east = to.x - search->end.x, south = to.y - search->end.y, length = abs(east) + abs(south);
    Facing across = east > 0 ? FACING_EAST : FACING_WEST, along = south > 0 ? FACING_SOUTH : FACING_NORTH;
    char *steps = buffer_extend(&search->steps, (size_t)length + STEPS_AT_ONCE);
    if (order == LEG_VERTICAL_FIRST)
        write_steps(write_steps(steps, along, abs(south)), across, abs(east));
    else
        write_steps(write_steps(steps, across, abs(east)), along, abs(south));
    search->steps.size -= STEPS_AT_ONCE;
    search->end = to;
    search->work_left -= 2 + length / 64;
}
