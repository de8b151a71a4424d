/* A* on the tiles of a window. */
#include "world/detour.h"

typedef enum { CELL_UNSEEN, CELL_CLOSED, CELL_WAITING, CELL_DONE } CellState;

typedef struct {
    uint32_t cost;         /* Of the way here. */
    uint16_t route_number; /* After how many steps the route is here, or 0. */
    uint8_t state : 2, arrival : 2;
    uint8_t own_cost;
} Cell;

typedef struct {
    Tile tile;
    uint32_t key;
} Waiting;

typedef struct {
    const DetourRequest *request;
    Rect window;
    Cell *cells;
    ARRAY(Waiting) waiting; /* By falling key. New keys are low, so inserting is quick. */
    Tile aim;
    size_t first_held, aim_number; /* In steps of the route. */
} DetourSearch;

static Cell *cell_at(const DetourSearch *search, Tile tile) {
    Rect window = search->window;
    return &search->cells[(tile.y - window.y) * window.width + tile.x - window.x];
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

static bool is_free(const DetourSearch *search, Tile tile) {
    const DetourRequest *request = search->request;
    return mover_can_enter(&request->mover, tile) && !tile_set_has(request->held, tile) &&
           !(request->mover.avoid_portals && !cell_at(search, tile)->route_number &&
             enters_portal(request->mover.landscape->catalog, request->start, tile));
}

/* Numbers the route's tiles, and aims at the last free one within the lookahead. */
static void mark_route(DetourSearch *search) {
    const DetourRequest *request = search->request;
    Tile tile = request->start;
    for (size_t number = 1; number <= request->step_count && number <= UINT16_MAX; number++) {
        tile = tile_step(tile, request->steps[number - 1]);
        if (!rect_contains(search->window, tile))
            return;
        cell_at(search, tile)->route_number = (uint16_t)number;
        if (!search->first_held && tile_set_has(request->held, tile)) {
            search->aim = tile;
            search->first_held = number;
        } else if (search->first_held &&
                   (!search->aim_number || number < search->first_held + DETOUR_LOOKAHEAD) &&
                   is_free(search, tile)) {
            search->aim = tile;
            search->aim_number = number;
        }
    }
}

static void add_waiting(DetourSearch *search, Tile tile, uint32_t cost) {
    Waiting waiting = {tile, cost + (uint32_t)tile_distance(tile, search->aim)};
    size_t at = search->waiting.count;
    *ARRAY_ADD(&search->waiting) = waiting;
    for (; at && search->waiting.items[at - 1].key < waiting.key; at--)
        search->waiting.items[at] = search->waiting.items[at - 1];
    search->waiting.items[at] = waiting;
}

static void offer(DetourSearch *search, Tile tile, Facing arrival, uint32_t cost_before) {
    if (!rect_contains(search->window, tile))
        return;
    const Mover *mover = &search->request->mover;
    Cell *cell = cell_at(search, tile);
    if (cell->state == CELL_UNSEEN) {
        cell->state = is_free(search, tile) ? CELL_WAITING : CELL_CLOSED;
        cell->own_cost = (uint8_t)landscape_cost(mover->landscape, mover->movement, tile);
        cell->cost = UINT32_MAX;
    }
    if (cell->state != CELL_WAITING || cost_before + cell->own_cost >= cell->cost)
        return;
    cell->cost = cost_before + cell->own_cost;
    cell->arrival = arrival;
    add_waiting(search, tile, cell->cost);
}

/* Sets the detour's end: the first at or past the aim, or else the farthest along the route. */
static void spread(DetourSearch *search, Detour *detour) {
    const DetourRequest *request = search->request;
    cell_at(search, request->start)->state = CELL_WAITING;
    add_waiting(search, request->start, 0);
    while (search->waiting.count) {
        Tile tile = search->waiting.items[--search->waiting.count].tile;
        Cell *cell = cell_at(search, tile);
        if (cell->state == CELL_DONE)
            continue;
        cell->state = CELL_DONE;
        detour->visited_count++;
        size_t number = cell->cost && tile_set_has(request->ends, tile) ? SIZE_MAX : cell->route_number;
        if (cell->cost && number > search->first_held && number > detour->replaced_count) {
            detour->end = tile;
            detour->replaced_count = number < request->step_count ? number : request->step_count;
            if (number >= search->aim_number)
                return;
        }
        for (Facing facing = FACING_SOUTH; facing <= FACING_NORTH; facing++)
            offer(search, tile_step(tile, facing), facing, cell->cost);
    }
}

static void trace(const DetourSearch *search, Detour *detour) {
    Buffer *steps = &detour->steps;
    for (Tile at = detour->end; !tile_equal(at, search->request->start);) {
        Facing arrival = cell_at(search, at)->arrival;
        buffer_add_byte(steps, arrival);
        at = tile_step(at, facing_opposite(arrival));
    }
    for (size_t first = 0, last = steps->size - 1; first < last; first++, last--) {
        char step = steps->data[first];
        steps->data[first] = steps->data[last];
        steps->data[last] = step;
    }
}

bool detour_find(const DetourRequest *request, Detour *detour) {
    DetourSearch search = {.request = request, .window = rect_within(request->start, request->radius)};
    search.cells = memory_zeroed((size_t)search.window.width * (size_t)search.window.height, sizeof(Cell));
    detour->steps.size = detour->replaced_count = detour->visited_count = 0;
    mark_route(&search);
    if (search.aim_number || (search.first_held && request->ends.has))
        spread(&search, detour);
    if (detour->replaced_count)
        trace(&search, detour);
    free(search.cells);
    ARRAY_FREE(&search.waiting);
    return detour->replaced_count > 0;
}
