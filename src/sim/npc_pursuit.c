/* NPCs that chase, escort and flee. */
#include "sim/actor.h"
#include "sim/bodies.h"
#include "sim/errand.h"
#include "sim/footing.h"
#include "sim/npc_mind.h"
#include "sim/planner.h"

static Actor *find(const Sim *sim, Target target) {
    return target.kind ? actor_find(sim, target) : NULL;
}

static Target target_naming(const Actor *actor) {
    return (Target){.kind = actor->npc ? TARGET_NPC : TARGET_CHARACTER,
                    .likely_record_id = actor->record_id,
                    .id = text_copy(actor->profile->id)};
}

static void set_quarry(Npc *npc, const Actor *quarry) {
    free(npc->quarry.id);
    npc->quarry = target_naming(quarry);
    npc->last_seen = quarry->tile;
}

static void follow(Sim *sim, Actor *actor, const Actor *other) {
    errand_start(sim, actor,
                 (Errand){.kind = ERRAND_FOLLOW,
                          .target = target_naming(other),
                          .has_reach = actor->npc->settings.tells_own_tile,
                          .reach = actor->npc->settings.reach});
}

/* Its settings may have changed since it set off. */
static void keep_following(Sim *sim, Actor *actor, const Actor *other) {
    if (actor->errand.kind != ERRAND_FOLLOW)
        follow(sim, actor, other);
    actor->errand.has_reach = actor->npc->settings.tells_own_tile;
    actor->errand.reach = actor->npc->settings.reach;
}

static bool is_in_reach(const Sim *sim, const Actor *actor, const Actor *other) {
    return npc_sees(sim, actor, other, actor->npc->settings.reach.tiles);
}

/* One that was given a reach can strike across water, and beyond the end of its leash. */
static bool may_chase(Sim *sim, const Actor *actor, const Actor *other) {
    const NpcSettings *settings = &actor->npc->settings;
    int32_t farthest = settings->leash_range + (settings->has_reach ? settings->reach.tiles : 0);
    return tile_distance(other->tile, actor->npc->home) <= farthest &&
           ((settings->has_reach && is_in_reach(sim, actor, other)) ||
            npc_can_reach(sim, actor, other->tile));
}

static void start_chase(Sim *sim, Actor *actor, const Actor *quarry) {
    set_quarry(actor->npc, quarry);
    npc_set_state(sim, actor, NPC_CHASING);
    follow(sim, actor, quarry);
}

bool npc_pursue_target(Sim *sim, Actor *actor) {
    const NpcSettings *settings = &actor->npc->settings;
    const Actor *target = find(sim, settings->target);
    if (target && settings->behavior == BEHAVIOR_ESCORT) {
        npc_set_state(sim, actor, NPC_ESCORTING);
        follow(sim, actor, target);
        return true;
    }
    if (!target || settings->behavior != BEHAVIOR_CHASE || !may_chase(sim, actor, target))
        return false;
    start_chase(sim, actor, target);
    return true;
}

void npc_look_for_prey(Sim *sim, Actor *actor) {
    const Actor *nearest = npc_nearest(sim, actor, may_chase);
    if (nearest)
        start_chase(sim, actor, nearest);
}

void npc_escort(Sim *sim, Actor *actor) {
    const Actor *target = find(sim, actor->npc->settings.target);
    if (target) {
        keep_following(sim, actor, target);
        return;
    }
    errand_drop(sim, actor);
    npc_set_state(sim, actor, NPC_IDLE);
}

/* With repeat_ms, nobody is caught sooner for having stepped out of reach and back. */
static void catch_quarry(Sim *sim, Actor *actor, Actor *quarry) {
    Npc *npc = actor->npc;
    int64_t caught_no = quarry->npc ? -1 - (int64_t)quarry->record_id : quarry->character_no;
    double now_ms = (double)sim->tick->number * sim->rules.tick_ms, late_ms = now_ms - npc->next_catch_ms;
    if (npc->settings.repeat_ms ? late_ms > -0.001 : caught_no != npc->caught_no) {
        npc_tell(sim, "npc_caught", actor, quarry);
        /* Time that is lost by waiting for a tick is made up. */
        bool keeps_rhythm = late_ms > 0 && late_ms < sim->rules.tick_ms - 0.001;
        npc->next_catch_ms = (keeps_rhythm ? npc->next_catch_ms : now_ms) + npc->settings.repeat_ms;
    }
    npc->caught_no = caught_no;
}

/* False once it has lost its quarry. */
static bool stay_on_trail(Sim *sim, Actor *actor, const Actor *quarry, bool is_target) {
    Npc *npc = actor->npc;
    /* Twice the sight range: a quarry at the edge of it is not lost by one step. */
    int32_t range = 2 * npc->settings.sight_range;
    if (tile_distance(actor->tile, npc->home) >= npc->settings.leash_range)
        return false;
    if (is_target || npc_sees(sim, actor, quarry, range)) {
        npc->last_seen = quarry->tile;
        keep_following(sim, actor, quarry);
        return npc_can_reach(sim, actor, quarry->tile);
    }
    if (npc->settings.reach.needs_sight && actor->errand.kind == ERRAND_FOLLOW) {
        planner_cancel(sim, actor);
        npc_walk_to(sim, actor, npc->last_seen);
    }
    return actor->errand.kind == ERRAND_WALK;
}

void npc_chase(Sim *sim, Actor *actor) {
    Npc *npc = actor->npc;
    Actor *quarry = find(sim, npc->quarry), *target = find(sim, npc->settings.target);
    if (target && target != quarry && npc_pursue_target(sim, actor))
        return;
    if (quarry && is_in_reach(sim, actor, quarry)) {
        npc->last_seen = quarry->tile;
        keep_following(sim, actor, quarry);
        catch_quarry(sim, actor, quarry);
        return;
    }
    npc->caught_no = 0;
    if (!quarry || !stay_on_trail(sim, actor, quarry, quarry == target)) {
        planner_cancel(sim, actor);
        npc_go_home(sim, actor);
    }
}

enum { FLIGHT_STEPS = 8, FLIGHT_SIDE = 2 * FLIGHT_STEPS + 1 };

typedef struct {
    Tile tile;
    uint16_t previous; /* In the list of places. */
    uint8_t step_count, facing;
} Refuge;

static int64_t squared_distance(Tile a, Tile b) {
    return (int64_t)(a.x - b.x) * (a.x - b.x) + (int64_t)(a.y - b.y) * (a.y - b.y);
}

/* It keeps to its leash, and does not brush past the threat. */
static bool may_flee_to(Sim *sim, const Actor *actor, Tile threat, Tile tile) {
    const Npc *npc = actor->npc;
    int32_t from_home = tile_distance(tile, npc->home);
    return (from_home <= npc->settings.leash_range || from_home <= tile_distance(actor->tile, npc->home)) &&
           (tile_distance(tile, threat) > 1 || tile_equal(actor->tile, threat)) &&
           actor_may_enter(sim, actor, tile) && !bodies_holder(sim, actor, tile);
}

/* Takes a tick's steps towards the farthest from the threat of the tiles that are a few steps away. */
static void run_from(Sim *sim, Actor *actor, Tile threat) {
    Refuge places[FLIGHT_SIDE * FLIGHT_SIDE];
    bool seen[FLIGHT_SIDE][FLIGHT_SIDE] = {[FLIGHT_STEPS][FLIGHT_STEPS] = true};
    size_t count = 1, best = 0;
    places[0] = (Refuge){.tile = actor->tile};
    for (size_t at = 0; at < count; at++) {
        if (squared_distance(places[at].tile, threat) > squared_distance(places[best].tile, threat))
            best = at;
        for (Facing way = FACING_SOUTH; way <= FACING_NORTH && places[at].step_count < FLIGHT_STEPS; way++) {
            Tile next = tile_step(places[at].tile, way);
            bool *was_seen =
                &seen[next.y - actor->tile.y + FLIGHT_STEPS][next.x - actor->tile.x + FLIGHT_STEPS];
            if (!*was_seen && may_flee_to(sim, actor, threat, next))
                places[count++] = (Refuge){next, (uint16_t)at, (uint8_t)(places[at].step_count + 1), way};
            *was_seen = true;
        }
    }
    while (best && (places[best].step_count - 1) * SPEED_NORMAL >= actor->speed)
        best = places[best].previous;
    uint8_t steps[FLIGHT_STEPS];
    for (size_t at = best; at; at = places[at].previous)
        steps[places[at].step_count - 1] = places[at].facing;
    route_append(&actor->route, steps, places[best].step_count, places[best].tile);
}

bool npc_flee(Sim *sim, Actor *actor) {
    Npc *npc = actor->npc;
    if (npc->settings.behavior != BEHAVIOR_FLEE)
        return false;
    const Actor *threat = find(sim, npc->settings.target);
    if (!threat)
        threat = npc_nearest(sim, actor, NULL);
    else if (!npc_sees(sim, actor, threat, npc->settings.sight_range))
        threat = NULL;
    if (!threat) {
        /* It waits out of range. Going home at once would only take it back to the threat. */
        threat = npc->state == NPC_FLEEING ? find(sim, npc->quarry) : NULL;
        return threat && tile_distance(actor->tile, threat->tile) <= 2 * npc->settings.sight_range;
    }
    set_quarry(npc, threat);
    if (npc->state != NPC_FLEEING)
        errand_drop(sim, actor);
    npc_set_state(sim, actor, NPC_FLEEING);
    if (!route_left(&actor->route))
        run_from(sim, actor, threat->tile);
    return true;
}
