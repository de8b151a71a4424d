/* NPCs' state machines. Each decides after its step, so that its record can tell of the next. */
#include "base/json.h"
#include "sim/actor.h"
#include "sim/bodies.h"
#include "sim/errand.h"
#include "sim/footing.h"
#include "sim/npc_mind.h"
#include "sim/planner.h"

#define NOWHERE ((Tile){INT32_MIN, INT32_MIN})

void npc_free(Npc *npc) {
    if (!npc)
        return;
    npc_settings_free(&npc->settings);
    npc_forget(npc);
    free(npc->quarry.id);
    free(npc);
}

NpcState npc_state(const Actor *actor) {
    return actor->npc->state;
}

static NpcState usual_state(const Npc *npc) {
    if (npc->settings.behavior == BEHAVIOR_PATROL && npc->settings.patrol.count)
        return NPC_PATROLLING;
    return npc->settings.behavior == BEHAVIOR_WANDER ? NPC_WANDERING : NPC_IDLE;
}

/* An escort waits where its target left it. */
static bool is_astray(const Actor *actor) {
    const Npc *npc = actor->npc;
    return usual_state(npc) == NPC_IDLE && !tile_equal(actor->tile, npc->home) &&
           !(npc->settings.behavior == BEHAVIOR_ESCORT && npc->settings.target.kind);
}

static Errand move_errand(const NpcSettings *settings) {
    return (Errand){
        .kind = ERRAND_WALK, .requested = settings->move_to, .command_id = settings->move_command_id};
}

static Actor *npc_new(Sim *sim, const char *id, Tile tile, Facing facing, const json_t *settings) {
    Actor *actor = actor_new(sim, npc_profile(id, settings), tile, facing);
    Npc *npc = actor->npc = NEW(Npc);
    npc_settings_read(&npc->settings, settings);
    npc->state = usual_state(npc);
    npc->set_off_from = NOWHERE;
    return actor;
}

void sim_add_npc(Sim *sim, const char *id, Tile tile, Tile home, Facing facing, const char *settings) {
    json_t *parsed = json_loads(settings, 0, NULL);
    if (!parsed)
        parsed = json_object();
    Actor *actor = npc_new(sim, id, tile, facing, parsed);
    json_decref(parsed);
    Npc *npc = actor->npc;
    if (!landscape_cost(sim->landscape, actor->movement, actor->tile))
        actor_fit(sim, actor);
    npc->home = actor_ground(sim, actor, home);
    if (is_astray(actor) || npc->settings.move_command_id)
        npc->state = NPC_RETURNING;
    if (!tile_equal(actor->tile, tile))
        actor->unsaved |= UNSAVED_ROW;
    actor_appear(sim, actor);
    if (npc->settings.move_command_id)
        errand_resume(sim, actor, move_errand(&npc->settings));
}

void npc_spawn(Sim *sim, const char *id, Tile tile, const json_t *settings) {
    Actor *actor = npc_new(sim, id, tile, facing_from_name(json_text_field(settings, "facing")), settings);
    actor_fit(sim, actor);
    actor->npc->home = actor->tile;
    actor->unsaved |= UNSAVED_ROW | UNSAVED_SETTINGS;
    actor_appear(sim, actor);
}

NpcRow npc_save(Actor *actor) {
    const Npc *npc = actor->npc;
    char *settings = actor->unsaved & UNSAVED_SETTINGS ? text_copy(npc->settings.json) : NULL;
    actor->unsaved = 0;
    return (NpcRow){
        profile_retain(actor->profile), actor->tile, npc->home, actor->facing, npc->state, settings};
}

void npc_set_state(Sim *sim, Actor *actor, NpcState state) {
    if (actor->npc->state == state)
        return;
    actor->npc->state = state;
    actor->unsaved |= UNSAVED_POSITION;
    actor_announce(sim, actor, CHANGE_UPDATED);
}

bool npc_can_reach(Sim *sim, const Actor *actor, Tile tile) {
    Mover mover = actor_mover(sim, actor, actor->tile);
    return mover_can_reach(&mover, actor->tile, tile);
}

bool npc_can_go_home(Sim *sim, const Actor *actor) {
    return npc_can_reach(sim, actor, actor->npc->home);
}

void npc_walk_to(Sim *sim, Actor *actor, Tile tile) {
    errand_start(sim, actor, (Errand){.kind = ERRAND_WALK, .requested = tile, .nearest = true});
}

void npc_go_home(Sim *sim, Actor *actor) {
    actor->npc->set_off_from = actor->tile;
    npc_set_state(sim, actor, NPC_RETURNING);
    npc_walk_to(sim, actor, actor->npc->home);
}

static void change_settings(Sim *sim, Actor *actor, json_t *changes, bool are_visible) {
    npc_change_settings(sim, actor, changes, are_visible);
    json_decref(changes);
}

/* Its row then commits with the command's outcome, so that a restart takes up only a walk that has none. */
void npc_note_walk_end(Sim *sim, Actor *actor) {
    Npc *npc = actor->npc;
    if (!npc->settings.move_command_id)
        return;
    if (tile_equal(actor->tile, npc->settings.move_to))
        npc->home = actor->tile;
    npc->set_off_from = NOWHERE;
    change_settings(sim, actor, json_pack("{sn}", "move"), false);
    if (!is_astray(actor))
        npc_set_state(sim, actor, usual_state(npc));
}

bool npc_must_be_committed(const Actor *actor) {
    return actor->unsaved & UNSAVED_ROW || actor->npc->settings.durable;
}

static void interrupt(Sim *sim, Actor *actor) {
    errand_drop(sim, actor);
    npc_note_walk_end(sim, actor);
    actor->unsaved |= UNSAVED_ROW;
}

static void start_afresh(Sim *sim, Actor *actor) {
    if (npc_pursue_target(sim, actor) || npc_flee(sim, actor))
        return;
    if (is_astray(actor))
        npc_go_home(sim, actor);
    else
        npc_set_state(sim, actor, usual_state(actor->npc));
}

void npc_steer(Sim *sim, Actor *actor, const Tile *home, const json_t *settings) {
    bool interrupts = home || npc_settings_interrupt(settings);
    if (interrupts)
        interrupt(sim, actor);
    if (json_is_object(settings)) {
        if (json_text_field(settings, "facing"))
            actor->facing = facing_from_name(json_text_field(settings, "facing"));
        npc_change_settings(sim, actor, settings, true);
        actor->record_forced = true;
        if (npc_settings_interrupt(settings))
            actor->npc->next_waypoint = 0;
    }
    if (home) {
        actor->npc->home = actor_ground(sim, actor, *home);
        npc_go_home(sim, actor);
    } else if (interrupts) {
        start_afresh(sim, actor);
    }
}

void npc_move(Sim *sim, Actor *actor, Tile tile, int64_t command_id) {
    interrupt(sim, actor);
    change_settings(
        sim, actor,
        json_pack("{s{s[ii]sI}}", "move", "to", tile.x, tile.y, "command_id", (json_int_t)command_id), false);
    npc_set_state(sim, actor, NPC_RETURNING);
    errand_start(sim, actor, move_errand(&actor->npc->settings));
}

void npc_teleport(Sim *sim, Actor *actor, Tile tile) {
    interrupt(sim, actor);
    npc_set_state(sim, actor, usual_state(actor->npc));
    actor_teleport(sim, actor, tile);
    actor->npc->home = actor->tile;
}

void npc_set_target(Sim *sim, Actor *actor, const char *character_id, const char *npc_id) {
    Npc *npc = actor->npc;
    char *before = text_copy(npc->settings.json);
    change_settings(sim, actor,
                    json_pack("{ss?ss?}", "target_character_id", character_id, "target_npc_id", npc_id),
                    false);
    /* A game may name the attacker at every blow. */
    bool is_same = strcmp(before, npc->settings.json) == 0 && npc->state != NPC_RETURNING;
    free(before);
    if (is_same || npc->settings.behavior < BEHAVIOR_CHASE)
        return;
    interrupt(sim, actor);
    if (npc->settings.behavior == BEHAVIOR_CHASE && !npc->settings.target.kind && npc->state == NPC_CHASING) {
        npc_set_state(sim, actor, NPC_IDLE);
        npc_look_for_prey(sim, actor);
        if (npc->state == NPC_CHASING)
            return;
    }
    start_afresh(sim, actor);
}

void npc_set_metadata(Sim *sim, Actor *actor, const char *metadata) {
    change_settings(sim, actor, json_pack("{so?}", "metadata", json_loads(metadata, 0, NULL)), true);
}

static void rest(Sim *sim, Npc *npc) {
    npc->rest_until_tick = sim->tick->number + (sim->rules.free_motion ? sim->ticks_a_second : 1);
}

static void wander(Sim *sim, Actor *actor) {
    Npc *npc = actor->npc;
    int32_t radius = npc->settings.wander_radius;
    if (tile_distance(actor->tile, npc->home) > radius) {
        if (npc_can_go_home(sim, actor))
            npc_go_home(sim, actor);
        return;
    }
    uint8_t facing = (uint8_t)random_below(&sim->random, 4);
    Tile next = tile_step(actor->tile, facing);
    if (random_fraction(&sim->random) >= npc->settings.idle_chance &&
        tile_distance(next, npc->home) <= radius && actor_may_enter(sim, actor, next) &&
        !bodies_holder(sim, actor, next))
        route_append(&actor->route, &facing, 1, next);
    else
        rest(sim, npc);
}

static void patrol(Sim *sim, Actor *actor) {
    Npc *npc = actor->npc;
    const TileList *points = &npc->settings.patrol;
    if (tile_equal(actor->tile, points->items[npc->next_waypoint]))
        npc->next_waypoint = (npc->next_waypoint + 1) % points->count;
    npc_walk_to(sim, actor, points->items[npc->next_waypoint]);
    npc->next_waypoint = (npc->next_waypoint + 1) % points->count;
}

/* It gives up when a walk got nowhere, or one who stood on its home would keep it harmless for ever. */
static void return_home(Sim *sim, Actor *actor) {
    Npc *npc = actor->npc;
    if (!tile_equal(actor->tile, npc->home) && !tile_equal(actor->tile, npc->set_off_from) &&
        npc_can_go_home(sim, actor))
        npc_go_home(sim, actor);
    else
        npc_set_state(sim, actor, usual_state(npc));
}

static void choose_walk(Sim *sim, Actor *actor) {
    Npc *npc = actor->npc;
    if (npc->settings.target.kind && npc_pursue_target(sim, actor))
        return;
    if (npc->state == NPC_RETURNING)
        return_home(sim, actor);
    else if (npc->state == NPC_WANDERING)
        wander(sim, actor);
    else if (npc->state == NPC_PATROLLING)
        patrol(sim, actor);
    else if (npc->settings.behavior == BEHAVIOR_CHASE)
        npc_look_for_prey(sim, actor);
}

void npc_think(Sim *sim, Actor *actor) {
    Npc *npc = actor->npc;
    if (npc->settings.notices || npc->noticed.count)
        npc_notice(sim, actor);
    if (npc->state == NPC_CHASING)
        npc_chase(sim, actor);
    else if (npc->state == NPC_ESCORTING)
        npc_escort(sim, actor);
    else if (npc->settings.behavior == BEHAVIOR_FLEE && !npc->settings.move_command_id &&
             npc_flee(sim, actor))
        return;
    else if (npc->state == NPC_FLEEING)
        start_afresh(sim, actor);
    else if (actor->errand.kind == ERRAND_NONE && !route_left(&actor->route) &&
             sim->tick->number >= npc->rest_until_tick)
        choose_walk(sim, actor);
}
