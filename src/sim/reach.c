#include "sim/reach.h"

#include "sim/actor.h"
#include "sim/footing.h"
#include "sim/goal.h"
#include "sim/props.h"

const MapObject *target_locate(const Sim *sim, Target target, MapObject *stand_in) {
    const Tile *tile = NULL;
    if (target_is_actor(target)) {
        const Actor *actor = actor_find(sim, target);
        tile = actor ? &actor->tile : NULL;
    } else if (target.kind == TARGET_OBJECT) {
        return catalog_find_object(sim->catalog, target.id);
    } else if (target.kind == TARGET_PROP) {
        tile = props_find_tile(sim, target.id);
    } else if (target.kind == TARGET_TILE && catalog_map_at(sim->catalog, target.tile) != NO_MAP) {
        tile = &target.tile;
    }
    if (!tile)
        return NULL;
    *stand_in = (MapObject){.rect = {tile->x, tile->y, 1, 1}};
    return stand_in;
}

bool reach_aim(Tile from, const MapObject *target, int32_t within, Tile *aim) {
    *aim = rect_clamp(target->rect, from);
    int32_t distance = tile_distance(from, *aim);
    if (!target->mask)
        return distance <= within;
    for (; distance <= within; distance++) {
        for (int32_t dy = -distance; dy <= distance; dy++) {
            for (int32_t side = -1; side <= 1; side += 2) {
                *aim = (Tile){from.x + side * (distance - abs(dy)), from.y + dy};
                if (object_covers(target, *aim))
                    return true;
            }
        }
    }
    return false;
}

bool reach_holds(const Sim *sim, Tile from, const MapObject *target, Reach reach) {
    Tile aim;
    return reach_aim(from, target, reach.tiles, &aim) && (!reach.needs_sight || sim_can_see(sim, from, aim));
}

static void list_goals_near(const Sim *sim, const Mover *mover, Tile start, const MapObject *target,
                            Rect part, Reach reach, TileList *goals) {
    /* A walk from outside comes to the rim first. Only a wall in the line of sight or a hole can take it
     * further. */
    bool only_rim = !reach.needs_sight && !target->mask;
    Tile last = rect_last(part);
    goals->count = 0;
    for (Tile tile = {0, part.y - reach.tiles}; tile.y <= last.y + reach.tiles; tile.y++) {
        int32_t spare = reach.tiles - abs(tile.y - rect_clamp(part, tile).y);
        for (tile.x = part.x - spare; tile.x <= last.x + spare; tile.x++)
            if ((!only_rim || tile_distance(tile, rect_clamp(target->rect, tile)) == reach.tiles) &&
                mover_can_enter(mover, tile))
                *ARRAY_ADD(goals) = tile;
    }
    mover_keep_reachable(mover, start, goals);
    size_t kept = 0;
    ARRAY_EACH (goal, goals)
        if (reach_holds(sim, *goal, target, reach))
            goals->items[kept++] = *goal;
    goals->count = kept;
}

void reach_list_goals(const Sim *sim, const Mover *mover, Tile start, const MapObject *target, Reach reach,
                      TileList *goals) {
    if (reach_holds(sim, start, target, reach)) {
        goals->count = 0;
        *ARRAY_ADD(goals) = start;
        return;
    }
    Rect part = goal_nearest_part(target, start);
    list_goals_near(sim, mover, start, target, part, reach, goals);
    if (goals->count || (part.width == target->rect.width && part.height == target->rect.height))
        return;
    /* The near part of a large target is walled off. Try the part by the closest that one can get to its
     * middle. */
    goals_for_walk(mover, start, rect_middle(target->rect), true, goals);
    if (goals->count)
        list_goals_near(sim, mover, start, target, goal_nearest_part(target, goals->items[0]), reach, goals);
}
