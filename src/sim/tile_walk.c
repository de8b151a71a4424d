#include "sim/tile_walk.h"

#include "sim/actor.h"
#include "sim/errand.h"
#include "sim/places.h"
#include "sim/planner.h"

/* The step that a held direction gives: horizontal if it can be, else vertical. */
static bool held_step(Sim *sim, const Actor *actor, Direction held, Facing *facing) {
    const Direction choices[] = {{held.dx, 0, false}, {0, held.dy, false}};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        *facing = direction_facing(choices[i], FACING_SOUTH);
        if (direction_moves(choices[i]) && actor_may_enter(sim, actor, tile_step(actor->tile, *facing)))
            return true;
    }
    return false;
}

static void take_step(Sim *sim, Actor *actor, Facing facing) {
    Tile previous = actor->tile;
    actor->facing = facing;
    actor_step(sim, actor, tile_step(previous, facing));
    actor->route.at = actor->tile;
    sim->tick->mover_count++;
    errand_check(sim, actor);
    places_use_portal(sim, actor, previous);
}

static void follow_held(Sim *sim, Actor *actor, Direction held) {
    Facing facing;
    if (held_step(sim, actor, held, &facing)) {
        take_step(sim, actor, facing);
    } else if (direction_facing(held, actor->facing) != actor->facing) {
        actor->facing = direction_facing(held, actor->facing);
        actor->unsaved |= UNSAVED_POSITION;
        actor_announce_move(sim, actor, STATUS_BLOCKED)->reason = REASON_NO_PATH;
    }
}

void tile_walk_advance(Sim *sim, Actor *actor) {
    Route *route = &actor->route;
    Direction held = direction_moves(actor->held) ? actor->held : actor->tapped;
    actor->tapped = (Direction){0};
    if (actor->errand.target.kind)
        errand_check(sim, actor);
    if (direction_moves(held)) {
        follow_held(sim, actor, held);
    } else if (route_left(route)) {
        if (actor_may_enter(sim, actor, tile_step(actor->tile, route->steps[route->next])))
            take_step(sim, actor, route->steps[route->next++]);
        else
            planner_give_up_route(sim, actor);
    }
}

Direction tile_walk_direction(Sim *sim, const Actor *actor) {
    Facing facing;
    if (route_left(&actor->route))
        return direction_of(actor->route.steps[actor->route.next]);
    return direction_moves(actor->held) && held_step(sim, actor, actor->held, &facing) ? direction_of(facing)
                                                                                       : (Direction){0};
}
