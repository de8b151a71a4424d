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

/* For at most 64 tiles within one cell of the catalog's index: a bit each, in reading order. */
static uint64_t gated_tiles(Search *search, Rect local) {
    const Catalog *catalog = search->catalog;
    Tile first = world_tile_of(catalog, rect_first(local));
    Rect rect = {first.x, first.y, local.width, local.height};
    IndexList near = catalog_objects_near(catalog, first);
    uint64_t gated = 0;
    search->work_left -= 2 + (int64_t)near.count;
    ARRAY_EACH (index, &near) {
        const MapObject *gate = &catalog->objects.items[*index];
        if (!rect_overlaps(gate->rect, rect) || !rising_list_has(&search->closed, *index))
            continue;
        Rect shared = rect_shared(rect, gate->rect);
        search->work_left -= (int64_t)shared.width * shared.height;
        for (int32_t y = shared.y; y < shared.y + shared.height; y++)
            for (int32_t x = shared.x; x < shared.x + shared.width; x++)
                if (object_covers(gate, (Tile){x, y}))
                    gated |= bit_at((y - rect.y) * rect.width + x - rect.x);
    }
    return gated;
}

uint64_t search_gated_tiles(Search *search, Tile first) {
    return search->closed.count ? gated_tiles(search, (Rect){first.x, first.y, 8, 8}) : 0;
}

static bool line_is_gated(Search *search, Rect line) {
    for (int32_t y = line.y - line.y % CELL_TILES; y < line.y + line.height; y += CELL_TILES)
        for (int32_t x = line.x - line.x % CELL_TILES; x < line.x + line.width; x += CELL_TILES)
            if (gated_tiles(search, rect_shared(line, (Rect){x, y, CELL_TILES, CELL_TILES})))
                return true;
    return false;
}

bool search_leg_is_gated(Search *search, Tile to, LegOrder order) {
    if (!search->closed.count)
        return false;
    Tile bend = leg_bend(search->end, to, order);
    return line_is_gated(search, rect_between(search->end, bend)) ||
           line_is_gated(search, rect_between(bend, to));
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
