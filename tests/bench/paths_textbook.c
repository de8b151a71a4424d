#include "bench/paths_textbook.h"

typedef struct {
    uint32_t search_number, cost;
    uint8_t step_cost, arrival; /* A cost of 0 is solid. */
} Cell;

typedef struct {
    uint64_t key; /* The estimate of the whole walk, then of what is left. */
    Tile tile;
} HeapItem;

struct Textbook {
    Rect padded; /* A solid rim saves the bounds checks. */
    Cell *cells;
    uint8_t *steps;
    ARRAY(HeapItem) heap;
    uint32_t search_number;
};

static Cell *cell_at(const Textbook *textbook, Tile tile) {
    return &textbook
                ->cells[(tile.y - textbook->padded.y) * textbook->padded.width + tile.x - textbook->padded.x];
}

Textbook *textbook_new(const Catalog *catalog) {
    Textbook *textbook = NEW(Textbook);
    Rect bounds = catalog->bounds;
    textbook->padded = (Rect){bounds.x - 1, bounds.y - 1, bounds.width + 2, bounds.height + 2};
    size_t area = (size_t)textbook->padded.width * (size_t)textbook->padded.height;
    textbook->cells = memory_zeroed(area, sizeof(Cell));
    textbook->steps = memory_zeroed(area, 1);
    for (int32_t y = bounds.y; y < bounds.y + bounds.height; y++)
        for (int32_t x = bounds.x; x < bounds.x + bounds.width; x++)
            cell_at(textbook, (Tile){x, y})->step_cost = catalog_is_open(catalog, (Tile){x, y});
    return textbook;
}

void textbook_set_cost(Textbook *textbook, Tile tile, unsigned cost) {
    cell_at(textbook, tile)->step_cost = (uint8_t)cost;
}

void textbook_free(Textbook *textbook) {
    free(textbook->cells);
    free(textbook->steps);
    ARRAY_FREE(&textbook->heap);
    free(textbook);
}

static void heap_add(Textbook *textbook, HeapItem item) {
    size_t at = textbook->heap.count;
    *ARRAY_ADD(&textbook->heap) = item;
    HeapItem *items = textbook->heap.items;
    for (; at && items[(at - 1) / 2].key > item.key; at = (at - 1) / 2)
        items[at] = items[(at - 1) / 2];
    items[at] = item;
}

static HeapItem heap_take(Textbook *textbook) {
    size_t count = --textbook->heap.count, at = 0;
    HeapItem *items = textbook->heap.items, least = items[0], last = items[count];
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && items[child + 1].key < items[child].key;
        if (items[child].key >= last.key)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return least;
}

static inline void reach(Textbook *textbook, Tile tile, Facing arrival, uint32_t cost, Tile goal) {
    Cell *cell = cell_at(textbook, tile);
    cost += cell->step_cost;
    if (!cell->step_cost || (cell->search_number == textbook->search_number && cell->cost <= cost))
        return;
    *cell = (Cell){textbook->search_number, cost, cell->step_cost, (uint8_t)arrival};
    uint64_t left = (uint64_t)tile_distance(tile, goal);
    heap_add(textbook, (HeapItem){(cost + left) << 32 | left, tile});
}

static Path trace(const Textbook *textbook, Tile start, Tile goal) {
    uint8_t *end = textbook->steps + (size_t)textbook->padded.width * (size_t)textbook->padded.height;
    uint8_t *first = end;
    for (Tile at = goal; !tile_equal(at, start); at = tile_step(at, facing_opposite(*first)))
        *--first = cell_at(textbook, at)->arrival;
    return (Path){first, (size_t)(end - first), goal};
}

bool textbook_search(Textbook *textbook, Tile start, Tile goal, Path *path) {
    textbook->search_number++;
    textbook->heap.count = 0;
    reach(textbook, start, FACING_SOUTH, 0, goal);
    while (textbook->heap.count) {
        HeapItem item = heap_take(textbook);
        uint32_t cost = (uint32_t)(item.key >> 32) - (uint32_t)item.key;
        if (cost > cell_at(textbook, item.tile)->cost)
            continue;
        if (tile_equal(item.tile, goal)) {
            *path = trace(textbook, start, goal);
            return true;
        }
        for (Facing facing = FACING_SOUTH; facing <= FACING_NORTH; facing++)
            reach(textbook, tile_step(item.tile, facing), facing, cost, goal);
    }
    return false;
}
