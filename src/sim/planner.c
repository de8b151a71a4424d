/* Turns errands into routes, in slices between ticks. Each search first gets one slice, so that a storm of
 * long ones never holds up a short one. Long ones queue for a few finders, and share those by turns.
 * Routes that changed tiles have spoiled take what time is left, so a storm of changes stops no walker. */
#include "sim/planner.h"

#include "sim/actor.h"
#include "sim/errand.h"
#include "sim/footing.h"
#include "sim/goal.h"
#include "sim/reach.h"
#include "sim/tiles.h"

enum { SLICE_EFFORT = 4000, TURNS_A_ROUND = 8 };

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

/* With NULL, it finds one that is free. */
static LongSearch *long_search_of(Planner *planner, const Actor *actor) {
    for (size_t i = 0; i < LONG_SEARCHES; i++)
        if (planner->searches[i].actor == actor)
            return &planner->searches[i];
    return NULL;
}

static void end_search(Planner *planner, Actor *actor) {
    LongSearch *search = actor_is_planning(actor) ? long_search_of(planner, actor) : NULL;
    if (search) {
        path_finder_drop(search->finder);
        search->actor = NULL;
    }
    link_remove(&actor->in_planner);
    actor->route_is_stale = false;
}

void planner_free(Planner *planner) {
    path_finder_free(planner->quick_finder);
    for (size_t i = 0; i < LONG_SEARCHES; i++)
        path_finder_free(planner->searches[i].finder);
    ARRAY_FREE(&planner->goals);
}

void planner_cancel(Sim *sim, Actor *actor) {
    actor_touch(sim, actor);
    end_search(&sim->planner, actor);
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

void planner_request_later(Sim *sim, Actor *actor) {
    if (link_is_listed(&actor->in_planner))
        return;
    list_append(&sim->planner.stale, &actor->in_planner);
    actor->route_is_stale = true;
}

static bool next_step_is_closed(const Sim *sim, const Actor *actor) {
    const Route *route = &actor->route;
    return route_left(route) &&
           !landscape_cost(sim->landscape, actor->movement, tile_step(route->at, route->steps[route->next]));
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
    if (long_search_of(&sim->planner, actor) || route_enters(route, gate))
        planner_request(sim, actor, !next_is_barred);
}

static void list_goals(Sim *sim, Actor *actor, const Mover *mover, TileList *goals) {
    Errand *errand = &actor->errand;
    Tile start = actor->route.goal;
    if (errand->kind == ERRAND_WALK) {
        goals_for_walk(mover, start, errand->requested, errand->nearest, goals);
        return;
    }
    MapObject stand_in;
    const MapObject *target = target_locate(sim, errand->target, &stand_in);
    goals->count = 0;
    if (!target)
        return;
    errand->requested = rect_clamp(target->rect, start);
    /* An action goes to the nearest tile in reach. Others head for their target, and stop on the way. */
    bool heads_for_target =
        target_is_actor(errand->target) && !(errand->has_reach && errand->kind == ERRAND_ACTION);
    if (errand->has_reach ? reach_holds(sim, start, target, errand->reach) : goal_is_beside(target, start))
        *ARRAY_ADD(goals) = start;
    else if (heads_for_target && mover_can_reach(mover, start, errand->requested))
        *ARRAY_ADD(goals) = errand->requested;
    else if (errand->has_reach)
        reach_list_goals(sim, mover, start, target, errand->reach, goals);
    else
        goals_beside(mover, start, target, goals);
}

static void begin_search(Sim *sim, Actor *actor, PathFinder **finder) {
    TileList *goals = &sim->planner.goals;
    Mover mover = actor_mover(sim, actor, actor->route.goal);
    list_goals(sim, actor, &mover, goals);
    if (!*finder)
        *finder = path_finder_new();
    path_finder_begin_for(*finder, &mover, actor->route.goal, goals->items, goals->count);
}

/* False if the search needs more than this slice. */
static bool finish_search(Sim *sim, Actor *actor, PathFinder *finder) {
    Path path;
    SearchResult result = path_finder_continue(finder, SLICE_EFFORT, &path);
    if (result == SEARCH_UNFINISHED)
        return false;
    /* The search began from the step that it kept, which has since closed. */
    if (result == SEARCH_NO_PATH && next_step_is_closed(sim, actor)) {
        planner_request(sim, actor, false);
        return true;
    }
    if (result == SEARCH_FOUND)
        route_append(&actor->route, path.steps, path.step_count, path.goal);
    end_search(&sim->planner, actor);
    actor_touch(sim, actor);
    if (result == SEARCH_FOUND)
        errand_check(sim, actor);
    else if (actor->errand.kind != ERRAND_FOLLOW)
        errand_end(sim, actor, STATUS_BLOCKED, REASON_NO_PATH);
    return true;
}

bool sim_has_plans(const Sim *sim) {
    const Planner *planner = &sim->planner;
    return !list_is_empty(&planner->unseen) || !list_is_empty(&planner->waiting) ||
           !list_is_empty(&planner->running) || !list_is_empty(&planner->stale);
}

bool sim_has_unseen_plans(const Sim *sim) {
    return !list_is_empty(&sim->planner.unseen);
}

static void take_long_search(Sim *sim, LongSearch *search, Actor *actor) {
    search->actor = actor;
    list_append(&sim->planner.running, &actor->in_planner);
    if (sim->tick->number - actor->last_search_tick > sim->ticks_a_second)
        actor->search_slices = 0;
}

static void plan_unseen(Sim *sim, Actor *actor) {
    Planner *planner = &sim->planner;
    begin_search(sim, actor, &planner->quick_finder);
    if (finish_search(sim, actor, planner->quick_finder))
        return;
    LongSearch *search = list_is_empty(&planner->waiting) ? long_search_of(planner, NULL) : NULL;
    if (search) {
        PathFinder *begun = planner->quick_finder;
        planner->quick_finder = search->finder;
        search->finder = begun;
        take_long_search(sim, search, actor);
    } else {
        path_finder_drop(planner->quick_finder);
        list_append(&planner->waiting, &actor->in_planner);
    }
}

/* Whoever has had least of late goes first, and slices of a search that it dropped count too. So one who
 * keeps asking takes next to nothing from the others. A turn in each round goes by the queue, so that it is
 * not starved. */
static Actor *next_in_turn(Planner *planner) {
    Actor *next = LIST_FIRST_OF(&planner->running, Actor, in_planner);
    if (++planner->turn % TURNS_A_ROUND == 0)
        return next;
    LIST_EACH (Actor, actor, &planner->running, in_planner)
        if (actor->search_slices < next->search_slices)
            next = actor;
    return next;
}

static bool plan_long(Sim *sim) {
    Planner *planner = &sim->planner;
    Actor *actor = LIST_FIRST_OF(&planner->waiting, Actor, in_planner);
    LongSearch *search = actor ? long_search_of(planner, NULL) : NULL;
    if (search) {
        take_long_search(sim, search, actor);
        begin_search(sim, actor, &search->finder);
    } else if ((actor = next_in_turn(planner))) {
        search = long_search_of(planner, actor);
    }
    if (!search)
        return false;
    list_append(&planner->running, &actor->in_planner);
    actor->search_slices++;
    actor->last_search_tick = sim->tick->number;
    finish_search(sim, actor, search->finder);
    return true;
}

static bool plan_stale(Sim *sim) {
    Actor *actor = LIST_FIRST_OF(&sim->planner.stale, Actor, in_planner);
    if (!actor)
        return false;
    planner_request(sim, actor, true);
    plan_unseen(sim, actor);
    return true;
}

bool sim_plan(Sim *sim) {
    if (!sim_has_plans(sim))
        return false;
    tiles_settle(sim);
    Actor *actor = LIST_FIRST_OF(&sim->planner.unseen, Actor, in_planner);
    if (actor)
        plan_unseen(sim, actor);
    return actor || plan_long(sim) || plan_stale(sim);
}
