#include "world/corners.h"

/* Of a word's tiles, those with a solid diagonal neighbour in the row `beside`, to their west or east. */
static void find_diagonals(const uint64_t *row, const uint64_t *beside, size_t word, size_t word_count,
                           uint64_t *west, uint64_t *east) {
    uint64_t open = row[word] & beside[word];
    *west |= open & bits_to_west(row, word) & ~bits_to_west(beside, word);
    *east |= open & bits_to_east(row, word, word_count) & ~bits_to_east(beside, word, word_count);
}

bool corners_find(Corners *corners, const Catalog *catalog, uint32_t max_count) {
    size_t size = bit_rows_size(catalog), width = catalog->words_per_row;
    *corners =
        (Corners){catalog, memory_zeroed(size, sizeof(CornerWord)), memory_zeroed(size, sizeof(uint32_t)), 0};
    for (size_t start = 0; start < size && corners->count <= max_count; start += width) {
        const uint64_t *row = catalog->open + start;
        for (size_t word = 0; word < width; word++) {
            CornerWord *found = &corners->words[start + word];
            if (start)
                find_diagonals(row, row - width, word, width, &found->rising, &found->falling);
            if (start + width < size)
                find_diagonals(row, row + width, word, width, &found->falling, &found->rising);
            corners->count_before[start + word] = corners->count;
            corners->count += bits_count(found->rising | found->falling);
        }
    }
    return corners->count <= max_count;
}

void corners_free(Corners *corners) {
    free(corners->words);
    free(corners->count_before);
}

static uint64_t corner_bits(CornerWord word, Slopes slopes) {
    return (slopes & SLOPE_RISING ? word.rising : 0) | (slopes & SLOPE_FALLING ? word.falling : 0);
}

Slopes corners_slopes_at(const Corners *corners, Tile tile) {
    CornerWord word = corners->words[bit_rows_word(corners->catalog, tile)];
    return (word.rising & bit_at(tile.x) ? SLOPE_RISING : 0) |
           (word.falling & bit_at(tile.x) ? SLOPE_FALLING : 0);
}

uint32_t corners_number_at(const Corners *corners, Tile corner) {
    size_t word = bit_rows_word(corners->catalog, corner);
    return corners->count_before[word] +
           bits_count(corner_bits(corners->words[word], SLOPE_ANY) & ~bits_from(corner.x));
}

typedef struct {
    int32_t dx, dy;
    Slopes slopes;
} Direction;

/* How many tiles of a row, from `first` on and up to `limit`, are open and not such a corner. */
static inline int32_t clear_length(const Corners *corners, Tile first, Direction direction, int32_t limit) {
    size_t word = bit_rows_word(corners->catalog, first);
    for (int32_t length = 0, bit = first.x % 64;; word += (size_t)direction.dx) {
        uint64_t stops = ~corners->catalog->open[word] | corner_bits(corners->words[word], direction.slopes);
        stops = direction.dx > 0 ? stops >> bit : stops << (63 - bit);
        if (stops)
            length += direction.dx > 0 ? __builtin_ctzll(stops) : __builtin_clzll(stops);
        else
            length += direction.dx > 0 ? 64 - bit : bit + 1;
        if (stops || length >= limit)
            return length < limit ? length : limit;
        bit = direction.dx > 0 ? 0 : 63;
    }
}

/* A scan stopped at this tile, so it is a corner unless it is solid. */
static inline void see_if_open(const Corners *corners, Tile tile, IndexList *seen) {
    if (corners->catalog->open[bit_rows_word(corners->catalog, tile)] & bit_at(tile.x))
        *ARRAY_ADD(seen) = corners_number_at(corners, tile);
}

/* The tiles between one and the edge of the world. */
static int32_t room_beyond(int32_t position, int32_t step, int32_t size) {
    return step > 0 ? size - 1 - position : position;
}

/* The clear tiles beside the scan's own. */
static inline int32_t clear_beside(const Corners *corners, Tile from, Direction direction) {
    int32_t room = room_beyond(from.x, direction.dx, corners->catalog->bounds.width);
    return room ? clear_length(corners, (Tile){from.x + direction.dx, from.y}, direction, room) : 0;
}

static inline void scan_row(const CornerScan *scan, const Corners *corners, Direction direction,
                            IndexList *seen) {
    int32_t x = scan->from.x + direction.dx * (clear_beside(corners, scan->from, direction) + 1);
    if (x >= 0 && x < corners->catalog->bounds.width)
        see_if_open(corners, (Tile){x, scan->from.y}, seen);
}

static inline bool scan_column(CornerScan *scan, const Corners *corners, Direction direction,
                               int64_t *work_left, IndexList *seen) {
    const Catalog *catalog = corners->catalog;
    int32_t room = room_beyond(scan->from.y, direction.dy, catalog->bounds.height);
    while (scan->rows < room) {
        if (--*work_left < 0)
            return false;
        Tile tile = {scan->from.x, scan->from.y + ++scan->rows * direction.dy};
        size_t word = bit_rows_word(catalog, tile);
        if ((~catalog->open[word] | corner_bits(corners->words[word], SLOPE_ANY)) & bit_at(tile.x)) {
            see_if_open(corners, tile, seen);
            break;
        }
    }
    return true;
}

/* Each row can only narrow the view; where a corner narrows it, that corner is seen. */
static inline bool scan_quadrant(CornerScan *scan, const Corners *corners, Direction direction,
                                 int64_t *work_left, IndexList *seen) {
    int32_t room = room_beyond(scan->from.y, direction.dy, corners->catalog->bounds.height);
    if (!scan->rows)
        scan->columns = 1 + clear_beside(corners, scan->from, direction);
    while (scan->columns > 1 && scan->rows < room) {
        if (*work_left <= 0)
            return false;
        Tile first = {scan->from.x, scan->from.y + ++scan->rows * direction.dy};
        int32_t length = clear_length(corners, first, direction, scan->columns);
        if (length && length < scan->columns)
            see_if_open(corners, (Tile){first.x + length * direction.dx, first.y}, seen);
        scan->columns = length;
        *work_left -= 1 + length / 64;
    }
    return true;
}

bool corner_scan_continue(CornerScan *scan, const Corners *corners, int64_t *work_left, IndexList *seen) {
    static const Direction directions[] = {
        {1, 0, SLOPE_ANY},     {-1, 0, SLOPE_ANY},    {0, 1, SLOPE_ANY},     {0, -1, SLOPE_ANY},
        {1, -1, SLOPE_RISING}, {-1, 1, SLOPE_RISING}, {1, 1, SLOPE_FALLING}, {-1, -1, SLOPE_FALLING}};
    for (; scan->direction < COUNT_OF(directions); scan->direction++, scan->rows = 0) {
        Direction direction = directions[scan->direction];
        if (!(direction.slopes & scan->slopes))
            continue;
        if (!direction.dy)
            scan_row(scan, corners, direction, seen);
        else if (!(direction.dx ? scan_quadrant : scan_column)(scan, corners, direction, work_left, seen))
            return false;
        *work_left -= 2;
    }
    return true;
}
