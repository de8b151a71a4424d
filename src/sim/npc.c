/* NPCs' state machines. Each decides after its step, so that its record can tell of the next. */
#include "sim/npc.h"

#include "base/json.h"
#include "sim/actor.h"
#include "sim/errand.h"
#include "sim/events.h"
#include "sim/footing.h"
#include "sim/planner.h"
#include "world/npc_limits.h"

typedef enum { BEHAVIOR_STATIC, BEHAVIOR_WANDER, BEHAVIOR_PATROL, BEHAVIOR_CHASE } Behavior;

struct Npc {
    Behavior behavior;
    NpcState state;
    Tile home;
    int32_t wander_radius, sight_range, leash_range;
    double idle_chance;
    int64_t rest_until_tick;
    TileList patrol;
    size_t next_waypoint;
    int64_t caught_character_no; /* Caught once, until it gets away. */
    char *settings;
};

void npc_free(Npc *npc) {
    if (!npc)
        return;
    ARRAY_FREE(&npc->patrol);
    free(npc->settings);
    free(npc);
}

NpcState npc_state(const Actor *actor) {
    return actor->npc->state;
}

static int32_t read_range(const json_t *value, int32_t least, int32_t most, int32_t otherwise) {
    int64_t number = otherwise;
    json_whole_number(value, least, most, &number);
    return (int32_t)number;
}

static void read_settings(Npc *npc, const json_t *settings) {
    static const char *const behaviors[] = {"static", "wander", "patrol", "chase"};
    const char *behavior = json_text_field(settings, "behavior");
    const json_t *idle_chance = json_object_get(settings, "idle_chance"), *point;
    npc->behavior = BEHAVIOR_STATIC;
    for (size_t i = 0; behavior && i < COUNT_OF(behaviors); i++)
        if (strcmp(behavior, behaviors[i]) == 0)
            npc->behavior = (Behavior)i;
    npc->wander_radius = read_range(json_object_get(settings, "wander_radius"), 0, NPC_MAX_WANDER_RADIUS, 3);
    npc->sight_range = read_range(json_object_get(settings, "sight_range"), 0, NPC_MAX_SIGHT_RANGE, 6);
    npc->leash_range = read_range(json_object_get(settings, "leash_range"), 0, NPC_MAX_LEASH_RANGE, 12);
    npc->idle_chance = json_is_number(idle_chance) ? json_number_value(idle_chance) : 0.5;
    npc->patrol.count = npc->next_waypoint = 0;
    size_t index;
    json_array_foreach (json_object_get(settings, "patrol"), index, point)
        *ARRAY_ADD(&npc->patrol) = (Tile){
            read_range(json_array_get(point, 0), -TARGET_MAX_COORDINATE, TARGET_MAX_COORDINATE, npc->home.x),
            read_range(json_array_get(point, 1), -TARGET_MAX_COORDINATE, TARGET_MAX_COORDINATE, npc->home.y)};
    Buffer text = {0};
    buffer_add_json(&text, settings);
    free(npc->settings);
    npc->settings = buffer_take(&text);
}

static Profile *profile_of(const char *id, const json_t *settings) {
    const char *name = json_text_field(settings, "display_name");
    Buffer definition = {0};
    buffer_add_json(&definition, json_object_get(settings, "definition_id"));
    Profile *profile = profile_new(0, id, name ? name : id, buffer_text(&definition));
    buffer_free(&definition);
    return profile;
}

static NpcState usual_state(const Npc *npc) {
    if (npc->behavior == BEHAVIOR_PATROL && npc->patrol.count)
        return NPC_PATROLLING;
    return npc->behavior == BEHAVIOR_WANDER ? NPC_WANDERING : NPC_IDLE;
}

void sim_add_npc(Sim *sim, const char *id, Tile tile, Tile home, Facing facing, const char *settings) {
    json_t *parsed = json_loads(settings, 0, NULL);
    if (!parsed)
        parsed = json_object();
    Actor *actor = actor_new(sim, profile_of(id, parsed), tile, facing);
    Npc *npc = actor->npc = NEW(Npc);
    actor_fit(sim, actor);
    npc->home = actor_landing(sim, actor, home);
    read_settings(npc, parsed);
    json_decref(parsed);
    npc->state = usual_state(npc);
    if (npc->state == NPC_IDLE && !tile_equal(actor->tile, npc->home))
        npc->state = NPC_RETURNING;
    if (!tile_equal(actor->tile, tile))
        actor->unsaved |= UNSAVED_ROW;
    actor_appear(sim, actor);
}

NpcRow npc_save(Actor *actor) {
    const Npc *npc = actor->npc;
    char *settings = actor->unsaved & UNSAVED_SETTINGS ? text_copy(npc->settings) : NULL;
    actor->unsaved = 0;
    return (NpcRow){
        profile_retain(actor->profile), actor->tile, npc->home, actor->facing, npc->state, settings};
}

static void set_state(Sim *sim, Actor *actor, NpcState state) {
    if (actor->npc->state == state)
        return;
    actor->npc->state = state;
    actor->unsaved |= UNSAVED_POSITION;
    actor_announce(sim, actor, CHANGE_UPDATED);
}

static bool can_reach(Sim *sim, const Actor *actor, Tile tile) {
    Mover mover = actor_mover(sim, actor, actor->tile);
    return mover_can_reach(&mover, actor->tile, tile);
}

static void walk_to(Sim *sim, Actor *actor, Tile tile) {
    errand_start(sim, actor, (Errand){.kind = ERRAND_WALK, .requested = tile, .nearest = true});
}

static void go_home(Sim *sim, Actor *actor) {
    set_state(sim, actor, NPC_RETURNING);
    walk_to(sim, actor, actor->npc->home);
}

void npc_steer(Sim *sim, Actor *actor, const Tile *home, const json_t *settings) {
    Npc *npc = actor->npc;
    if (home)
        npc->home = actor_landing(sim, actor, *home);
    errand_drop(sim, actor);
    if (json_is_object(settings)) {
        json_t *merged = json_loads(npc->settings, 0, NULL);
        json_object_update(merged, (json_t *)settings);
        read_settings(npc, merged);
        if (json_text_field(settings, "facing"))
            actor->facing = facing_from_name(json_text_field(settings, "facing"));
        actor_set_profile(sim, actor, profile_of(actor->profile->id, merged));
        actor->record_forced = true;
        json_decref(merged);
    }
    actor->unsaved |= UNSAVED_ROW | UNSAVED_SETTINGS;
    if (home || (usual_state(npc) == NPC_IDLE && !tile_equal(actor->tile, npc->home)))
        go_home(sim, actor);
    else
        set_state(sim, actor, usual_state(npc));
}

static void rest(Sim *sim, Npc *npc) {
    npc->rest_until_tick = sim->tick->number + (sim->rules.free_motion ? sim->ticks_a_second : 1);
}

static void wander(Sim *sim, Actor *actor) {
    Npc *npc = actor->npc;
    if (tile_distance(actor->tile, npc->home) > npc->wander_radius) {
        if (can_reach(sim, actor, npc->home))
            go_home(sim, actor);
        return;
    }
    uint8_t facing = (uint8_t)random_below(&sim->random, 4);
    Tile next = tile_step(actor->tile, facing);
    if (random_fraction(&sim->random) >= npc->idle_chance &&
        tile_distance(next, npc->home) <= npc->wander_radius && actor_may_enter(sim, actor, next))
        route_append(&actor->route, &facing, 1, next);
    else
        rest(sim, npc);
}

static void patrol(Sim *sim, Actor *actor) {
    Npc *npc = actor->npc;
    if (tile_equal(actor->tile, npc->patrol.items[npc->next_waypoint]))
        npc->next_waypoint = (npc->next_waypoint + 1) % npc->patrol.count;
    walk_to(sim, actor, npc->patrol.items[npc->next_waypoint]);
    npc->next_waypoint = (npc->next_waypoint + 1) % npc->patrol.count;
}

static bool may_chase(Sim *sim, const Actor *actor, const Actor *target, int32_t within) {
    return tile_distance(actor->tile, target->tile) <= within && can_reach(sim, actor, target->tile);
}

static void look_around(Sim *sim, Actor *actor) {
    const Npc *npc = actor->npc;
    int32_t range = npc->sight_range;
    const Actor *nearest = NULL;
    catalog_maps_in(sim->catalog, rect_within(actor->tile, range), &sim->nearby);
    ARRAY_EACH (map, &sim->nearby) {
        LIST_EACH (Actor, character, &sim->maps[*map].characters, in_map) {
            if (tile_distance(character->tile, npc->home) <= npc->leash_range &&
                may_chase(sim, actor, character, range)) {
                nearest = character;
                range = tile_distance(actor->tile, character->tile) - 1;
            }
        }
    }
    if (nearest) {
        set_state(sim, actor, NPC_CHASING);
        errand_start(sim, actor,
                     (Errand){.kind = ERRAND_FOLLOW,
                              .target = {.kind = TARGET_CHARACTER, .id = text_copy(nearest->profile->id)}});
    }
}

static void chase(Sim *sim, Actor *actor) {
    Npc *npc = actor->npc;
    Actor *target = actor->errand.kind == ERRAND_FOLLOW ? actor_find(sim, actor->errand.target) : NULL;
    int64_t caught = target && tile_distance(actor->tile, target->tile) <= 1 ? target->character_no : 0;
    if (caught && caught != npc->caught_character_no) {
        event_add(sim, "npc_caught", target, "npc_id", actor->profile->id);
        actor->unsaved |= UNSAVED_ROW;
    }
    npc->caught_character_no = caught;
    /* Twice the sight range: a target at the edge of it is not lost by one step. */
    if (!caught && (!target || tile_distance(actor->tile, npc->home) >= npc->leash_range ||
                    !may_chase(sim, actor, target, 2 * npc->sight_range))) {
        planner_cancel(sim, actor);
        go_home(sim, actor);
    }
}

void npc_think(Sim *sim, Actor *actor) {
    Npc *npc = actor->npc;
    if (npc->state == NPC_CHASING) {
        chase(sim, actor);
        return;
    }
    if (actor->errand.kind != ERRAND_NONE || route_left(&actor->route) ||
        sim->tick->number < npc->rest_until_tick)
        return;
    if (npc->state == NPC_RETURNING) {
        if (!tile_equal(actor->tile, npc->home) && can_reach(sim, actor, npc->home))
            walk_to(sim, actor, npc->home);
        else
            set_state(sim, actor, usual_state(npc));
    } else if (npc->state == NPC_WANDERING) {
        wander(sim, actor);
    } else if (npc->state == NPC_PATROLLING) {
        patrol(sim, actor);
    } else if (npc->behavior == BEHAVIOR_CHASE) {
        look_around(sim, actor);
    }
}
