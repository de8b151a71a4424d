/* Finds the routes that changed tiles lie on. A step of a route costs one addition and one test of a bit. */
#include "sim/planner.h"
#include "sim/tiles.h"

enum { FILTER_BITS = 1 << 18, FILTER_STRIDE = 9973 };

typedef struct {
    const Landscape *landscape;
    const TileList *changed; /* In reading order. NULL stands for every tile. */
    Rect around;
    uint64_t filter[FILTER_BITS / 64]; /* A tile whose bit is clear has not changed. */
} Review;

static uint32_t bit_of(Tile tile) {
    return (uint32_t)tile.y * FILTER_STRIDE + (uint32_t)tile.x;
}

static int compare_tiles(const void *a, const void *b) {
    const Tile *first = a, *second = b;
    return first->y != second->y ? first->y - second->y : first->x - second->x;
}

static Review *review_new(Sim *sim) {
    TileList *changed = &sim->tiles.changed;
    Review *review = NEW(Review);
    review->landscape = sim->landscape;
    if (sim->tiles.all_routes_in_doubt) {
        review->around = sim->catalog->bounds;
        memset(review->filter, 0xff, sizeof review->filter);
        return review;
    }
    qsort(changed->items, changed->count, sizeof(Tile), compare_tiles);
    review->changed = changed;
    ARRAY_EACH (tile, changed) {
        uint32_t bit = bit_of(*tile) % FILTER_BITS;
        review->filter[bit / 64] |= UINT64_C(1) << bit % 64;
        review->around = rect_around(review->around, (Rect){tile->x, tile->y, 1, 1});
    }
    return review;
}

/* A tile that costs 1 cannot have become dearer. */
static bool has_worsened(const Review *review, MovementId movement, Tile tile) {
    const TileList *changed = review->changed;
    return landscape_cost(review->landscape, movement, tile) != 1 &&
           (!changed || bsearch(&tile, changed->items, changed->count, sizeof tile, compare_tiles));
}

static bool route_has_worsened(const Review *review, const Actor *actor) {
    static const int32_t bit_steps[] = {[FACING_SOUTH] = FILTER_STRIDE,
                                        [FACING_WEST] = -1,
                                        [FACING_EAST] = 1,
                                        [FACING_NORTH] = -FILTER_STRIDE};
    const Route *route = &actor->route;
    Tile tile = route->at;
    if ((uint32_t)tile_distance(tile, rect_clamp(review->around, tile)) > route_left(route))
        return false;
    uint32_t bit = bit_of(tile), known = route->next; /* `tile` is where the steps before `known` lead. */
    for (uint32_t step = route->next; step < route->count; step++) {
        bit = (bit + (uint32_t)bit_steps[route->steps[step]]) % FILTER_BITS;
        if (!(review->filter[bit / 64] >> bit % 64 & 1))
            continue;
        while (known <= step)
            tile = tile_step(tile, route->steps[known++]);
        if (has_worsened(review, actor->movement, tile))
            return true;
    }
    return false;
}

bool tiles_review_routes(Sim *sim) {
    if (!sim->tiles.changed.count && !sim->tiles.all_routes_in_doubt)
        return false;
    Review *review = review_new(sim);
    bool asked = false;
    ARRAY_EACH (slot, &sim->actors) {
        Actor *actor = *slot;
        if (!actor || actor->errand.kind == ERRAND_NONE || !route_left(&actor->route) ||
            !route_has_worsened(review, actor))
            continue;
        Tile next = tile_step(actor->route.at, actor->route.steps[actor->route.next]);
        if (has_worsened(review, actor->movement, next))
            planner_request(sim, actor, false);
        else
            planner_request_later(sim, actor);
        asked = true;
    }
    free(review);
    ARRAY_FREE(&sim->tiles.changed);
    sim->tiles.all_routes_in_doubt = false;
    return asked;
}
