/* A walker gains its speed in each tick, and steps when it has the next tile's cost. */
#include "sim/tile_walk.h"

#include "sim/actor.h"
#include "sim/errand.h"
#include "sim/footing.h"
#include "sim/places.h"
#include "sim/planner.h"

/* The step that a held direction gives: horizontal if it can be, else vertical. Returns its cost. */
static unsigned held_step(Sim *sim, const Actor *actor, Direction held, Facing *facing) {
    const Direction choices[] = {{held.dx, 0, false}, {0, held.dy, false}};
    unsigned cost = CANNOT_ENTER;
    for (size_t i = 0; i < COUNT_OF(choices) && !cost; i++) {
        *facing = direction_facing(choices[i], FACING_SOUTH);
        if (direction_moves(choices[i]))
            cost = actor_cost(sim, actor, tile_step(actor->tile, *facing));
    }
    return cost;
}

/* The limit keeps one who has pushed towards a dear tile from spending that on a dash over cheap ones. */
static uint8_t steps_a_tick(const Actor *actor) {
    return (uint8_t)((actor->speed + SPEED_NORMAL - 1) / SPEED_NORMAL);
}

void tile_walk_begin(Sim *sim, Actor *actor) {
    if (actor->errand.target.kind)
        errand_check(sim, actor);
    actor->gained += actor->speed;
    actor->steps_left = steps_a_tick(actor);
    actor->held_up = false;
}

static void stop_for_tick(Actor *actor, bool keeps_earlier_gains) {
    if (actor->steps_left < steps_a_tick(actor))
        actor->gained %= SPEED_NORMAL;
    else
        actor->gained = keeps_earlier_gains ? actor->gained - actor->speed : 0;
    actor->steps_left = 0;
    actor->tapped = (Direction){0};
}

void tile_walk_wait(Actor *actor) {
    if (actor->steps_left)
        stop_for_tick(actor, true);
    actor->held_up = true;
}

static void face_wall(Sim *sim, Actor *actor, Direction held) {
    if (direction_facing(held, actor->facing) == actor->facing)
        return;
    actor->facing = direction_facing(held, actor->facing);
    actor->unsaved |= UNSAVED_POSITION;
    actor_announce_move(sim, actor, STATUS_BLOCKED)->reason = REASON_NO_PATH;
}

/* Returns its price, or 0 if there is no step that it can pay for. */
static inline int32_t find_step(Sim *sim, Actor *actor, Facing *facing) {
    if (!actor->steps_left || !actor->present)
        return 0;
    Direction held = direction_moves(actor->held) ? actor->held : actor->tapped;
    unsigned cost = CANNOT_ENTER;
    if (direction_moves(held)) {
        cost = held_step(sim, actor, held, facing);
        if (!cost)
            face_wall(sim, actor, held);
    } else if (route_left(&actor->route)) {
        *facing = actor->route.steps[actor->route.next];
        cost = actor_cost(sim, actor, tile_step(actor->tile, *facing));
        if (!cost)
            planner_give_up_route(sim, actor);
    }
    if (!cost)
        stop_for_tick(actor, actor_is_planning(actor));
    int32_t price = (int32_t)cost * SPEED_NORMAL;
    return price <= actor->gained ? price : 0;
}

bool tile_walk_next(Sim *sim, Actor *actor, Facing *facing) {
    return find_step(sim, actor, facing) != 0;
}

static inline void take_step(Sim *sim, Actor *actor, Facing facing, int32_t price) {
    Tile previous = actor->tile;
    sim->tick->mover_count += actor->steps_left == steps_a_tick(actor);
    actor->gained -= price;
    actor->steps_left--;
    actor->route.next += route_left(&actor->route) != 0;
    actor->tapped = (Direction){0};
    actor->facing = facing;
    actor_step(sim, actor, tile_step(previous, facing));
    actor->route.at = actor->tile;
    errand_check(sim, actor);
    places_use_portal(sim, actor, previous);
}

void tile_walk_take(Sim *sim, Actor *actor, Facing facing) {
    unsigned cost = landscape_cost(sim->landscape, actor->movement, tile_step(actor->tile, facing));
    take_step(sim, actor, facing, (int32_t)cost * SPEED_NORMAL);
}

void tile_walk_advance(Sim *sim, Actor *actor) {
    Facing facing = FACING_SOUTH;
    tile_walk_begin(sim, actor);
    for (int32_t price; (price = find_step(sim, actor, &facing));)
        take_step(sim, actor, facing, price);
}

Direction tile_walk_direction(Sim *sim, const Actor *actor) {
    Facing facing = FACING_SOUTH;
    unsigned cost = CANNOT_ENTER;
    if (route_left(&actor->route)) {
        facing = actor->route.steps[actor->route.next];
        cost = actor_moves_plainly(sim, actor)
                   ? 1
                   : landscape_cost(sim->landscape, actor->movement, tile_step(actor->tile, facing));
    } else if (direction_moves(actor->held)) {
        cost = held_step(sim, actor, actor->held, &facing);
    }
    return cost && cost * SPEED_NORMAL <= actor->speed && !actor->held_up ? direction_of(facing)
                                                                          : (Direction){0};
}
