/* Turns errands into routes, in slices between ticks. Each search first gets one slice, so that a storm of
 * long ones never holds up a short one. */
#include "sim/planner.h"

#include "sim/actor.h"
#include "sim/errand.h"
#include "sim/goal.h"

enum { SLICE_EFFORT = 4000 };

void route_append(Route *route, const uint8_t *steps, size_t count, Tile goal) {
    uint32_t kept = route_left(route);
    if (kept)
        memmove(route->steps, route->steps + route->next, kept);
    route->next = 0;
    route->count = kept + (uint32_t)count;
    if (route->count > route->capacity || route->capacity > 4 * route->count + 256) {
        route->capacity = route->count;
        route->steps = memory_resize(route->steps, route->capacity, 1);
    }
    if (count)
        memcpy(route->steps + kept, steps, count);
    route->goal = goal;
}

void planner_cancel(Sim *sim, Actor *actor) {
    if (sim->planner.searching == actor)
        sim->planner.searching = NULL;
    link_remove(&actor->in_planner);
    actor->route.count = actor->route.next = 0;
    actor->route.at = actor->route.goal = actor->tile;
}

void planner_request(Sim *sim, Actor *actor, bool keep_next_step) {
    Route before = actor->route;
    planner_cancel(sim, actor);
    if (keep_next_step && route_left(&before)) {
        actor->route = before;
        actor->route.count = before.next + 1;
        actor->route.goal = tile_step(before.at, before.steps[before.next]);
    }
    list_append(&sim->planner.unseen, &actor->in_planner);
}

void planner_give_up_route(Sim *sim, Actor *actor) {
    if (actor->errand.kind != ERRAND_NONE)
        planner_request(sim, actor, false);
    else
        planner_cancel(sim, actor);
}

static bool route_enters(const Route *route, const MapObject *gate) {
    Tile tile = route->at;
    if ((uint32_t)tile_distance(tile, rect_clamp(gate->rect, tile)) > route_left(route))
        return false;
    for (uint32_t step = route->next; step < route->count; step++) {
        tile = tile_step(tile, route->steps[step]);
        if (object_covers(gate, tile))
            return true;
    }
    return false;
}

void planner_review_gate(Sim *sim, Actor *actor, const MapObject *gate) {
    if (actor->errand.kind == ERRAND_NONE || !gates_bar(&sim->gates, &actor->access, actor->tile, gate))
        return;
    const Route *route = &actor->route;
    bool next_is_barred =
        route_left(route) && object_covers(gate, tile_step(route->at, route->steps[route->next]));
    if (sim->planner.searching == actor || route_enters(route, gate))
        planner_request(sim, actor, !next_is_barred);
}

static void list_goals(Sim *sim, Actor *actor) {
    Planner *planner = &sim->planner;
    Errand *errand = &actor->errand;
    Tile start = actor->route.goal;
    gates_list_barred(&sim->gates, &actor->access, start, &planner->barred);
    planner->goals.count = 0;
    if (errand->kind == ERRAND_WALK) {
        goals_for_tile(sim->navigator, &planner->barred, start, errand->requested, errand->nearest,
                       &planner->goals);
        return;
    }
    const Actor *target = errand->target.kind == TARGET_OBJECT ? NULL : actor_find(sim, errand->target);
    MapObject stand_in = {.rect = {target ? target->tile.x : 0, target ? target->tile.y : 0, 1, 1}};
    const MapObject *object = target ? &stand_in : NULL;
    if (errand->target.kind == TARGET_OBJECT)
        object = catalog_find_object(sim->catalog, errand->target.id);
    if (!object)
        return;
    errand->requested = rect_clamp(object->rect, start);
    if (goal_is_beside(object, start))
        *ARRAY_ADD(&planner->goals) = start;
    else if (target && navigator_can_reach(sim->navigator, &planner->barred, start, target->tile))
        *ARRAY_ADD(&planner->goals) = target->tile;
    else
        goals_beside(sim->navigator, &planner->barred, start, object, &planner->goals);
}

static void begin_search(Sim *sim, Actor *actor, PathFinder *finder) {
    Planner *planner = &sim->planner;
    list_goals(sim, actor);
    path_finder_begin(finder, sim->navigator, &planner->barred, actor->route.goal, planner->goals.items,
                      planner->goals.count);
}

static bool finish_search(Sim *sim, Actor *actor, PathFinder *finder) {
    Path path;
    SearchResult result = path_finder_continue(finder, SLICE_EFFORT, &path);
    if (result == SEARCH_UNFINISHED)
        return false;
    link_remove(&actor->in_planner);
    if (result == SEARCH_FOUND) {
        route_append(&actor->route, path.steps, path.step_count, path.goal);
        errand_check(sim, actor);
    } else if (actor->errand.kind != ERRAND_FOLLOW) {
        errand_end(sim, actor, STATUS_BLOCKED, REASON_NO_PATH);
    }
    return true;
}

bool sim_has_plans(const Sim *sim) {
    return !list_is_empty(&sim->planner.unseen) || !list_is_empty(&sim->planner.slow);
}

bool sim_has_unseen_plans(const Sim *sim) {
    return !list_is_empty(&sim->planner.unseen);
}

bool sim_plan(Sim *sim) {
    Planner *planner = &sim->planner;
    Actor *actor = LIST_FIRST_OF(&planner->unseen, Actor, in_planner);
    if (actor) {
        begin_search(sim, actor, planner->quick_finder);
        if (finish_search(sim, actor, planner->quick_finder))
            return true;
        list_append(&planner->slow, &actor->in_planner);
        if (!planner->searching) {
            PathFinder *begun = planner->quick_finder;
            planner->quick_finder = planner->slow_finder;
            planner->slow_finder = begun;
            planner->searching = actor;
        }
        return true;
    }
    actor = planner->searching ? planner->searching : LIST_FIRST_OF(&planner->slow, Actor, in_planner);
    if (!actor)
        return false;
    if (!planner->searching)
        begin_search(sim, actor, planner->slow_finder);
    planner->searching = NULL;
    if (!finish_search(sim, actor, planner->slow_finder))
        planner->searching = actor;
    return true;
}
