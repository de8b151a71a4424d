/* Free motion. A tick first moves an actor by the direction that its last record gave, and only then
 * steers it, so that a client's extrapolation is never wrong about a turn. */
#include "sim/free_walk.h"

#include "sim/actor.h"
#include "sim/errand.h"
#include "sim/footing.h"
#include "sim/places.h"
#include "sim/planner.h"

static unsigned real_cost(const void *context, Tile tile) {
    const Walker *walker = context;
    return actor_cost(walker->sim, walker->actor, tile);
}

static unsigned plain_cost(const void *catalog, Tile tile) {
    return catalog_is_open(catalog, tile);
}

static int64_t plain_distance(const Sim *sim, Direction direction) {
    return sim->rules.motion.steps[2 * direction.run + (direction.dx && direction.dy)];
}

static int64_t real_distance(Sim *sim, const Actor *actor, Direction direction) {
    if (actor_moves_plainly(sim, actor))
        return plain_distance(sim, direction);
    return motion_distance(&sim->rules.motion, actor->position, direction, actor->speed,
                           (TileCosts){walker_terrain_cost, &(Walker){sim, actor}});
}

static PixelPosition real_slide(Sim *sim, const Actor *actor, Direction direction, int64_t distance) {
    return motion_slide(&sim->rules.motion, actor->position, direction, distance,
                        (TileCosts){real_cost, &(Walker){sim, actor}});
}

/* By the rule of the first release. */
static PixelPosition plain_step(const Sim *sim, PixelPosition from, Direction direction) {
    return motion_slide(&sim->rules.motion, from, direction, plain_distance(sim, direction),
                        (TileCosts){plain_cost, sim->catalog});
}

bool free_walk_fits(const Sim *sim, const Actor *actor, PixelPosition position) {
    const Motion *motion = &sim->rules.motion;
    PixelPosition corner = {position.x - (int64_t)(motion->hitbox_width / 2) * PIXEL,
                            position.y - (int64_t)(motion->hitbox_height / 2) * PIXEL};
    Tile first = motion_tile_of(motion, corner);
    Tile last =
        motion_tile_of(motion, (PixelPosition){corner.x + (int64_t)motion->hitbox_width * PIXEL - 1,
                                               corner.y + (int64_t)motion->hitbox_height * PIXEL - 1});
    const Tile corners[] = {first, last, {first.x, last.y}, {last.x, first.y}};
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        if (!landscape_cost(sim->landscape, actor->movement, corners[i]))
            return false;
    return true;
}

static int8_t sign_of(int64_t length) {
    return (int8_t)((length > 0) - (length < 0));
}

/* The way to the centre of the route's next tile: first onto its line, then along it. */
static Direction way_on_route(const Sim *sim, const Actor *actor, int64_t *distance) {
    Facing step = actor->route.steps[actor->route.next];
    PixelPosition centre = motion_centre_of(&sim->rules.motion, tile_step(actor->route.at, step));
    int64_t dx = centre.x - actor->position.x, dy = centre.y - actor->position.y;
    bool horizontal = direction_of(step).dx ? dy == 0 : dx != 0;
    *distance = llabs(horizontal ? dx : dy);
    return horizontal ? (Direction){sign_of(dx), 0, false} : (Direction){0, sign_of(dy), false};
}

static void follow_route(Sim *sim, Actor *actor, int64_t left) {
    Route *route = &actor->route;
    while (left > 0 && route_left(route)) {
        Tile next = tile_step(route->at, route->steps[route->next]);
        int64_t distance;
        Direction way = way_on_route(sim, actor, &distance);
        if (distance && (way.dx != actor->direction.dx || way.dy != actor->direction.dy))
            return;
        if (!actor_may_enter(sim, actor, next)) {
            planner_give_up_route(sim, actor);
            return;
        }
        int64_t length = distance < left ? distance : left;
        actor->position.x += way.dx * length;
        actor->position.y += way.dy * length;
        left -= length;
        PixelPosition centre = motion_centre_of(&sim->rules.motion, next);
        if (actor->position.x == centre.x && actor->position.y == centre.y) {
            route->at = next;
            route->next++;
        }
    }
}

static void update_tile(Sim *sim, Actor *actor) {
    Tile previous = actor->tile, tile = motion_tile_of(&sim->rules.motion, actor->position);
    if (tile_equal(tile, previous))
        return;
    actor_step(sim, actor, tile);
    if (!route_left(&actor->route) && !actor_is_planning(actor))
        actor->route.at = actor->route.goal = tile;
    else if (!route_left(&actor->route) && !tile_equal(actor->route.goal, tile))
        planner_request(sim, actor, false);
    places_use_portal(sim, actor, previous);
}

static void move_shadows(Sim *sim, Actor *actor) {
    actor->plain_shadow = plain_step(sim, actor->plain_shadow, actor->direction);
    actor->shadow = actor_moves_plainly(sim, actor)
                        ? actor->plain_shadow
                        : motion_step(&sim->rules.motion, actor->shadow, actor->direction, actor->speed,
                                      (TileCosts){walker_terrain_cost, &(Walker){sim, actor}});
}

/* One who is sped up goes at most a tile at a time, so that it skips no portal, area or prop. */
static void move(Sim *sim, Actor *actor) {
    bool has_route = route_left(&actor->route);
    int64_t left = real_distance(sim, actor, has_route ? direction_of(FACING_EAST) : actor->direction);
    int64_t most = actor->speed > SPEED_NORMAL
                       ? (int64_t)sim->rules.motion.tile_px * PIXEL / MOTION_SUB_STEP * MOTION_SUB_STEP
                       : left;
    for (; left > 0 && actor->present && direction_moves(actor->direction); left -= most) {
        int64_t length = left < most ? left : most;
        if (has_route)
            follow_route(sim, actor, length);
        else if (!actor->frozen)
            actor->position = real_slide(sim, actor, actor->direction, length);
        update_tile(sim, actor);
    }
}

void free_walk_advance(Sim *sim, Actor *actor) {
    if (direction_moves(actor->direction)) {
        move_shadows(sim, actor);
        move(sim, actor);
        sim->tick->mover_count++;
    }
    errand_check(sim, actor);
}

/* Drops what a door or a wall holds still, where a client could not tell or need not hear. */
static Direction unobstructed(Sim *sim, const Actor *actor, Direction held) {
    PixelPosition from = actor->position,
                  real = real_slide(sim, actor, held, real_distance(sim, actor, held));
    if (real.x == from.x && real.y == from.y)
        return (Direction){0};
    if (real.x == from.x || real.y == from.y) {
        PixelPosition expected = plain_step(sim, from, held);
        if (real.x == from.x && expected.x != from.x)
            held.dx = 0;
        if (real.y == from.y && expected.y != from.y)
            held.dy = 0;
    }
    return held;
}

void free_walk_steer(Sim *sim, Actor *actor) {
    Direction wish = direction_moves(actor->held) ? actor->held : actor->tapped;
    int64_t distance;
    actor->tapped = (Direction){0};
    if (route_left(&actor->route))
        actor->direction = wish = way_on_route(sim, actor, &distance);
    else
        actor->direction = direction_moves(wish) ? unobstructed(sim, actor, wish) : (Direction){0};
    actor->facing = direction_facing(wish, actor->facing);
    if (direction_moves(actor->direction) ||
        (actor->position.x % PIXEL == 0 && actor->position.y % PIXEL == 0))
        return;
    actor->position = (PixelPosition){(int64_t)motion_round(actor->position.x) * PIXEL,
                                      (int64_t)motion_round(actor->position.y) * PIXEL};
    actor->record_forced = true;
    update_tile(sim, actor);
}
