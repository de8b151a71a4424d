#include "sim/goal.h"

void goals_for_tile(const Navigator *navigator, const IndexList *barred, Tile start, Tile requested,
                    bool nearest, TileList *goals) {
    Tile target = rect_clamp(navigator_catalog(navigator)->bounds, requested);
    goals->count = 0;
    if (navigator_can_reach(navigator, barred, start, target))
        *ARRAY_ADD(goals) = target;
    else if (nearest || !tile_equal(target, requested))
        navigator_closest(navigator, barred, start, target, goals);
}

bool goal_is_beside(const MapObject *object, Tile tile) {
    for (Facing facing = FACING_SOUTH; facing <= FACING_NORTH; facing++)
        if (object_covers(object, tile_step(tile, facing)))
            return true;
    return object_covers(object, tile);
}

void goals_beside(const Navigator *navigator, const IndexList *barred, Tile start, const MapObject *object,
                  TileList *goals) {
    /* A large object is approached by its nearest part, which bounds the work. */
    enum { REACH = 8 };
    Rect rect = object->rect;
    Tile nearest = rect_clamp(rect, start);
    Tile first = rect_clamp(rect, (Tile){nearest.x - REACH, nearest.y - REACH});
    Tile last = rect_clamp(rect, (Tile){nearest.x + REACH, nearest.y + REACH});
    goals->count = 0;
    for (Tile tile = {0, first.y - 1}; tile.y <= last.y + 1; tile.y++)
        for (tile.x = first.x - 1; tile.x <= last.x + 1; tile.x++)
            if (!object_covers(object, tile) && goal_is_beside(object, tile) &&
                navigator_can_reach(navigator, barred, start, tile))
                *ARRAY_ADD(goals) = tile;
    if (goals->count)
        return;
    Tile middle = {rect.x + rect.width / 2, rect.y + rect.height / 2};
    goals_for_tile(navigator, barred, start, middle, true, goals);
    size_t kept = 0;
    ARRAY_EACH (goal, goals)
        if (goal_is_beside(object, *goal))
            goals->items[kept++] = *goal;
    goals->count = kept;
}
