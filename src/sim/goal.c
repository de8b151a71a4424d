#include "sim/goal.h"

void goals_for_walk(const Mover *mover, Tile start, Tile requested, bool nearest, TileList *goals) {
    Tile target = rect_clamp(navigator_catalog(landscape_navigator(mover->landscape))->bounds, requested);
    goals->count = 0;
    if (mover_can_reach(mover, start, target))
        *ARRAY_ADD(goals) = target;
    else if (nearest || !tile_equal(target, requested))
        mover_closest(mover, start, target, goals);
}

bool goal_is_beside(const MapObject *object, Tile tile) {
    for (Facing facing = FACING_SOUTH; facing <= FACING_NORTH; facing++)
        if (object_covers(object, tile_step(tile, facing)))
            return true;
    return object_covers(object, tile);
}

Rect goal_nearest_part(const MapObject *object, Tile start) {
    enum { PART_RADIUS = 8 };
    return rect_shared(object->rect, rect_within(rect_clamp(object->rect, start), PART_RADIUS));
}

void goals_beside(const Mover *mover, Tile start, const MapObject *object, TileList *goals) {
    Rect part = goal_nearest_part(object, start);
    Tile last = rect_last(part);
    goals->count = 0;
    for (Tile tile = {0, part.y - 1}; tile.y <= last.y + 1; tile.y++)
        for (tile.x = part.x - 1; tile.x <= last.x + 1; tile.x++)
            if (!object_covers(object, tile) && goal_is_beside(object, tile))
                *ARRAY_ADD(goals) = tile;
    mover_keep_reachable(mover, start, goals);
    if (goals->count)
        return;
    goals_for_walk(mover, start, rect_middle(object->rect), true, goals);
    size_t kept = 0;
    ARRAY_EACH (goal, goals)
        if (goal_is_beside(object, *goal))
            goals->items[kept++] = *goal;
    goals->count = kept;
}
