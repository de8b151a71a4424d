/* What a walker does about a body in its way. Long paths know nothing of bodies, so it looks only nearby. */
#include "sim/bodies.h"

#include "sim/errand.h"
#include "sim/footing.h"
#include "sim/planner.h"
#include "sim/reach.h"
#include "world/detour.h"

enum {
    NEAR_RADIUS = 10,
    RETRY_TICKS = 8,
    MOST_STEPS_TO_OVERTAKE = 4, /* More than its route has. */
    VISITS_A_TICK = 50000,      /* About 2 ms. Those who come too late for them wait another tick. */
};

typedef struct {
    Sim *sim;
    Detour detour;
    size_t visited_count;
} Detours;

typedef struct {
    const Sim *sim;
    const MapObject *target;
    Reach reach;
} Pursuit;

static bool is_in_reach(void *context, Tile tile) {
    const Pursuit *pursuit = context;
    return reach_holds(pursuit->sim, tile, pursuit->target, pursuit->reach);
}

static bool find_detour(Detours *detours, const Actor *actor, bool (*held)(void *, Tile), int32_t radius) {
    Sim *sim = detours->sim;
    const Errand *errand = &actor->errand;
    MapObject stand_in;
    Pursuit pursuit = {sim, target_locate(sim, errand->target, &stand_in),
                       errand->has_reach ? errand->reach : REACH_BESIDE};
    DetourRequest request = {.mover = actor_mover(sim, actor, actor->tile),
                             .start = actor->tile,
                             .steps = actor->route.steps + actor->route.next,
                             .step_count = route_left(&actor->route),
                             .held = {held, &(BodyQuery){sim, actor}},
                             .ends = {pursuit.target ? is_in_reach : NULL, &pursuit},
                             .radius = radius};
    bool found = detour_find(&request, &detours->detour);
    detours->visited_count += detours->detour.visited_count + (size_t)radius;
    return found;
}

static void take_detour(Detours *detours, Actor *actor) {
    Detour *detour = &detours->detour;
    Route *route = &actor->route;
    size_t kept_count = route_left(route) - detour->replaced_count;
    Tile goal = kept_count ? route->goal : detour->end;
    buffer_add(&detour->steps, route->steps + route->count - kept_count, kept_count);
    bool was_stale = actor->route_is_stale;
    planner_cancel(detours->sim, actor);
    route_append(route, (const uint8_t *)detour->steps.data, detour->steps.size, goal);
    if (was_stale)
        planner_request_later(detours->sim, actor);
    actor->body.closed_ticks = 0;
}

static void overtake(Detours *detours, Actor *actor) {
    const Detour *detour = &detours->detour;
    if (actor->body.waited_ticks % RETRY_TICKS == 2 && detours->visited_count < VISITS_A_TICK &&
        find_detour(detours, actor, tile_is_held, NEAR_RADIUS) &&
        detour->steps.size <= detour->replaced_count + MOST_STEPS_TO_OVERTAKE)
        take_detour(detours, actor);
}

/* It looks far only at the last moment: by then a body that merely paused has gone. */
static void face_closed_way(Detours *detours, Actor *actor) {
    Body *body = &actor->body;
    if (detours->visited_count >= VISITS_A_TICK)
        return;
    bool is_last_try = body->closed_ticks == PATIENCE_TICKS - 1;
    if (find_detour(detours, actor, body->is_in_stuck_ring ? tile_is_held : tile_is_closed,
                    is_last_try ? DETOUR_MAX_RADIUS : NEAR_RADIUS)) {
        take_detour(detours, actor);
        return;
    }
    body->closed_ticks += body->closed_ticks < PATIENCE_TICKS;
    if (is_last_try && actor->errand.kind != ERRAND_FOLLOW)
        errand_end(detours->sim, actor, STATUS_BLOCKED, REASON_OCCUPIED);
}

static void go_round(Detours *detours, Actor *actor) {
    Body *body = &actor->body;
    const Actor *holder = bodies_holder(detours->sim, actor, tile_step(actor->tile, body->facing));
    bool is_closed = body->is_in_stuck_ring || (holder && !body_is_walking(holder));
    if (!is_closed)
        body->closed_ticks = 0;
    if (actor->errand.kind == ERRAND_NONE) { /* A held direction, or an NPC's stroll. */
        body->closed_ticks += is_closed && body->closed_ticks < PATIENCE_TICKS;
        planner_cancel(detours->sim, actor);
    } else if (actor_is_planning(actor) && !actor->errand.target.kind) {
        return; /* The rest of its route is still to come. */
    } else if (!is_closed) {
        overtake(detours, actor);
    } else if (body->closed_ticks < PATIENCE_TICKS) {
        face_closed_way(detours, actor);
    }
}

void bodies_go_round(Sim *sim, const ActorList *held_up) {
    Detours detours = {.sim = sim};
    ARRAY_EACH (actor, held_up)
        go_round(&detours, *actor);
    /* Followers never give up. They look again now and then, with what the others left. */
    ARRAY_EACH (slot, held_up) {
        Actor *actor = *slot;
        if (actor->errand.kind == ERRAND_FOLLOW && actor->body.closed_ticks == PATIENCE_TICKS &&
            (sim->tick->number + actor->record_id) % RETRY_TICKS == 0)
            face_closed_way(&detours, actor);
    }
    buffer_free(&detours.detour.steps);
}
