/* A* on the tiles of a small window. */
#include "world/detour.h"

enum { WINDOW_SIDE = 2 * DETOUR_RADIUS + 1, MAX_ROUTE = 2 * DETOUR_LOOKAHEAD };
_Static_assert((int)MAX_ROUTE <= (int)DETOUR_RADIUS, "the window must hold the route");

typedef enum { CELL_UNSEEN, CELL_CLOSED, CELL_WAITING, CELL_DONE } CellState;

typedef struct {
    uint16_t cost; /* Of the way here. */
    uint8_t state : 2, arrival : 2, is_on_route : 1;
    uint8_t own_cost;
} Cell;

typedef struct {
    Tile tile;
    int32_t key;
} Waiting;

typedef struct {
    const Mover *mover;
    TileSet held;
    Rect window;
    Tile aim;
    Cell cells[WINDOW_SIDE * WINDOW_SIDE];
    Waiting waiting[4 * DETOUR_MAX_TILES + 1]; /* By falling key. New keys are low, so inserting is quick. */
    size_t waiting_count;
} DetourSearch;

static Cell *cell_at(DetourSearch *search, Tile tile) {
    return &search->cells[(tile.y - search->window.y) * WINDOW_SIDE + tile.x - search->window.x];
}

static bool enters_portal(const Catalog *catalog, Tile start, Tile tile) {
    IndexList near = catalog_objects_near(catalog, tile);
    ARRAY_EACH (index, &near) {
        const MapObject *object = &catalog->objects.items[*index];
        if (object_is_portal_from(object, start) && object_covers(object, tile))
            return true;
    }
    return false;
}

static bool is_free(DetourSearch *search, Tile tile) {
    const Mover *mover = search->mover;
    return mover_can_enter(mover, tile) && !tile_set_has(search->held, tile) &&
           !(mover->avoid_portals && !cell_at(search, tile)->is_on_route &&
             enters_portal(mover->landscape->catalog, rect_middle(search->window), tile));
}

static void add_waiting(DetourSearch *search, Tile tile, int32_t cost) {
    Waiting waiting = {tile, cost + tile_distance(tile, search->aim)};
    size_t at = search->waiting_count++;
    for (; at && search->waiting[at - 1].key < waiting.key; at--)
        search->waiting[at] = search->waiting[at - 1];
    search->waiting[at] = waiting;
}

static void offer(DetourSearch *search, Tile tile, Facing arrival, uint16_t cost_before) {
    if (!rect_contains(search->window, tile))
        return;
    Cell *cell = cell_at(search, tile);
    if (cell->state == CELL_UNSEEN) {
        cell->state = is_free(search, tile) ? CELL_WAITING : CELL_CLOSED;
        cell->own_cost = (uint8_t)landscape_cost(search->mover->landscape, search->mover->movement, tile);
        cell->cost = UINT16_MAX;
    }
    if (cell->state != CELL_WAITING || cost_before + cell->own_cost >= cell->cost)
        return;
    cell->cost = (uint16_t)(cost_before + cell->own_cost);
    cell->arrival = arrival;
    add_waiting(search, tile, cell->cost);
}

static void spread(DetourSearch *search, Tile start) {
    cell_at(search, start)->state = CELL_WAITING;
    add_waiting(search, start, 0);
    for (size_t done_count = 0; search->waiting_count && done_count < DETOUR_MAX_TILES;) {
        Tile tile = search->waiting[--search->waiting_count].tile;
        Cell *cell = cell_at(search, tile);
        if (cell->state == CELL_DONE)
            continue;
        cell->state = CELL_DONE;
        done_count++;
        if (tile_equal(tile, search->aim))
            return;
        for (Facing facing = FACING_SOUTH; facing <= FACING_NORTH; facing++)
            offer(search, tile_step(tile, facing), facing, cell->cost);
    }
}

static void trace(DetourSearch *search, Tile start, Tile end, Detour *detour) {
    uint8_t *first = detour->steps + DETOUR_MAX_TILES;
    for (Tile at = end; !tile_equal(at, start); at = tile_step(at, facing_opposite(*first)))
        *--first = cell_at(search, at)->arrival;
    detour->step_count = (size_t)(detour->steps + DETOUR_MAX_TILES - first);
    memmove(detour->steps, first, detour->step_count);
}

bool detour_find(const Mover *mover, Tile start, const uint8_t *steps, size_t step_count, TileSet held,
                 Detour *detour) {
    Tile route[MAX_ROUTE + 1] = {start}; /* After each number of steps. */
    size_t last = 0, first_held = 0;
    while (last < step_count && last < first_held + DETOUR_LOOKAHEAD) {
        route[last + 1] = tile_step(route[last], steps[last]);
        last++;
        if (!first_held && tile_set_has(held, route[last]))
            first_held = last;
    }
    if (!first_held)
        return false;

    DetourSearch search; /* Not zeroed whole, since most of it is the queue. */
    search.mover = mover;
    search.held = held;
    search.window = rect_within(start, DETOUR_RADIUS);
    search.waiting_count = 0;
    memset(search.cells, 0, sizeof search.cells);
    for (size_t i = 1; i <= last; i++)
        cell_at(&search, route[i])->is_on_route = true;
    while (last > first_held && !is_free(&search, route[last]))
        last--;
    if (last == first_held)
        return false;
    search.aim = route[last];
    spread(&search, start);
    while (last > first_held && cell_at(&search, route[last])->state != CELL_DONE)
        last--;
    if (last == first_held)
        return false;
    trace(&search, start, route[last], detour);
    detour->replaced_count = last;
    return true;
}
