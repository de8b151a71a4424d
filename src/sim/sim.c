#include "base/json.h"
#include "sim/actor.h"
#include "sim/bodies.h"
#include "sim/character.h"
#include "sim/events.h"
#include "sim/free_walk.h"
#include "sim/npc.h"
#include "sim/places.h"
#include "sim/planner.h"
#include "sim/props.h"
#include "sim/records.h"
#include "sim/tile_walk.h"
#include "sim/tiles.h"

#include <math.h>

/* How much search a step does for walks whose way has just closed, so that they lose no tick. */
enum { REPLANNING_SLICES = 32 };

static void lock_as_drawn(Sim *sim) {
    ARRAY_EACH (object, &sim->catalog->objects) {
        json_t *settings = object_is_gate(object) ? json_loads(object->settings, 0, NULL) : NULL;
        if (json_is_true(json_object_get(settings, "locked")))
            sim_set_locked(sim, object->name, true);
        json_decref(settings);
    }
}

Sim *sim_new(Navigator *navigator, const Rules *rules, SimStart start) {
    Sim *sim = NEW(Sim);
    sim->landscape = landscape_new(navigator);
    sim->catalog = sim->gates.catalog = navigator_catalog(navigator);
    sim->rules = *rules;
    sim->grace_ticks = (int64_t)ceil(start.grace_seconds * 1000 / rules->tick_ms);
    sim->ticks_a_second = (int64_t)ceil(1000 / rules->tick_ms - 1e-3);
    sim->random.state = start.seed;
    sim->tick = NEW(Tick);
    sim->tick->number = start.tick + 1;
    sim->tick->is_step = true;
    /* Every map starts above all that any has used, so no revision ever has two meanings. */
    sim->tick->highest_revision = sim->first_revision = start.highest_revision + 1;
    sim->maps = memory_zeroed(sim->catalog->maps.count, sizeof(MapState));
    for (size_t map = 0; map < sim->catalog->maps.count; map++)
        sim->maps[map].revision = sim->tick->highest_revision;
    places_list_portal_worlds(sim);
    lock_as_drawn(sim);
    return sim;
}

void sim_free(Sim *sim) {
    if (!sim)
        return;
    ARRAY_EACH (actor, &sim->actors)
        if (*actor)
            actor_free(sim, *actor);
    ARRAY_EACH (world, &sim->portal_worlds)
        free(world->name);
    ARRAY_FREE(&sim->portal_worlds);
    table_free(&sim->characters_by_no);
    table_free(&sim->characters_by_id);
    table_free(&sim->npcs_by_id);
    planner_free(&sim->planner);
    tiles_free(&sim->tiles);
    props_free(&sim->props);
    bodies_free(&sim->bodies);
    ARRAY_FREE(&sim->barred);
    ARRAY_FREE(&sim->locked_doors);
    ARRAY_FREE(&sim->touched);
    ARRAY_FREE(&sim->actors);
    ARRAY_FREE(&sim->free_record_ids);
    ARRAY_FREE(&sim->nearby);
    ARRAY_FREE(&sim->gates.locked);
    free(sim->maps);
    tick_free(sim->tick);
    definitions_release(sim->definitions);
    landscape_free(sim->landscape);
    free(sim);
}

int64_t sim_first_revision(const Sim *sim) {
    return sim->first_revision;
}

void sim_set_time(Sim *sim, double now) {
    sim->now = now;
}

bool sim_wants_commit(const Sim *sim) {
    return sim->wants_commit;
}

bool sim_is_idle(const Sim *sim) {
    return !sim->was_visited && !sim->unfinished_commands && !sim->wants_commit;
}

void sim_set_locked(Sim *sim, const char *gate, bool locked) {
    const MapObject *object = gates_find(&sim->gates, gate);
    if (!object || !gates_set_locked(&sim->gates, object, locked))
        return;
    if (object->kind == OBJECT_DOOR)
        gates_set_listed(&sim->gates, &sim->locked_doors, object, locked);
    Change *change = sim_announce(sim, CHANGE_LOCK, NO_MAP);
    change_set_text(sim, change, gate);
    change->setting = locked;
    ARRAY_EACH (actor, &sim->actors)
        if (*actor && locked)
            planner_review_gate(sim, *actor, object);
}

/* A pass over many actors otherwise spends most of its time waiting for memory. Unless it is inlined,
 * GCC finds that the function has no effect and drops it. */
__attribute__((always_inline)) static inline void prefetch_after(const Sim *sim, Actor *const *slot) {
    enum { AHEAD = 8, CACHE_LINE = 64 };
    if (sim->actors.items + sim->actors.count - slot <= 2 * AHEAD)
        return;
    const char *far = (const char *)slot[2 * AHEAD];
    const Actor *near = slot[AHEAD];
    for (size_t at = 0; far && at < offsetof(Actor, position); at += CACHE_LINE)
        __builtin_prefetch(far + at);
    if (near && route_left(&near->route))
        __builtin_prefetch(&near->route.steps[near->route.next]);
}

/* Blocks of the last step's sizes are reused, where growing ones would be mapped afresh. */
static void reserve_for_step(Sim *sim) {
    Tick *tick = sim->tick;
    ARRAY_RESERVE(&tick->changes, tick->changes.count + sim->last_step_sizes.changes * 9 / 8);
    ARRAY_RESERVE(&tick->moves, tick->moves.count + sim->last_step_sizes.moves * 9 / 8);
    ARRAY_RESERVE(&tick->steps, tick->steps.count + sim->last_step_sizes.steps * 9 / 8);
}

static void begin_step(Sim *sim) {
    tiles_settle(sim);
    if (tiles_review_routes(sim))
        for (int slice = 0; slice < REPLANNING_SLICES && sim_plan(sim); slice++)
            continue;
    reserve_for_step(sim);
    sim->tick->number = sim_coming_step(sim);
    sim->tick->is_step = sim->advanced = true;
}

void sim_advance(Sim *sim) {
    begin_step(sim);
    if (bodies_block(sim))
        bodies_advance(sim);
    ARRAY_EACH (slot, &sim->actors) {
        Actor *actor = *slot;
        prefetch_after(sim, slot);
        if (!actor || !actor->present)
            continue;
        if (sim->rules.free_motion)
            free_walk_advance(sim, actor);
        else if (!bodies_block(sim))
            tile_walk_advance(sim, actor);
        if (actor->npc)
            npc_think(sim, actor);
        if (sim->rules.free_motion && actor->present)
            free_walk_steer(sim, actor);
        if (!actor->npc)
            character_check_presence(sim, actor);
    }
}

static void finish_actor(Sim *sim, Actor *actor) {
    if (actor->present)
        record_finish_tick(sim, actor);
    if (!actor->npc)
        character_save(sim, actor);
    else if (actor->unsaved && actor->present && npc_must_be_committed(actor))
        *ARRAY_ADD(&sim->tick->npcs) = npc_save(actor);
    if (actor->present)
        actor->touched = false;
    else
        actor_free(sim, actor);
}

static void finish_step(Sim *sim) {
    ARRAY_EACH (slot, &sim->actors) {
        prefetch_after(sim, slot);
        if (*slot)
            finish_actor(sim, *slot);
    }
    sim->last_step_sizes.changes = sim->advanced ? sim->tick->changes.count : 0;
    sim->last_step_sizes.moves = sim->tick->moves.count;
    sim->last_step_sizes.steps = sim->tick->steps.count;
}

static void note_if_empty(Sim *sim) {
    if (sim->present_count || !sim->was_visited)
        return;
    sim->was_visited = false;
    if (sim->rules.is_created) {
        event_begin_for_world(sim, "world_empty");
        event_end(sim);
    }
}

Tick *sim_finish_tick(Sim *sim) {
    Tick *tick = sim->tick;
    tiles_settle(sim);
    if (tick->is_step)
        finish_step(sim);
    else
        for (size_t i = 0; i < sim->touched.count; i++)
            finish_actor(sim, sim->touched.items[i]);
    note_if_empty(sim);
    tiles_finish_tick(&sim->tiles);
    tick->present_count = sim->present_count;
    sim->touched.count = 0;
    sim->advanced = sim->wants_commit = false;
    sim->tick = NEW(Tick);
    sim->tick->number = tick->number;
    sim->tick->highest_revision = tick->highest_revision;
    sim->tick->last_input_number = tick->last_input_number;
    return tick;
}

NpcRows sim_take_unsaved_npcs(Sim *sim) {
    NpcRows rows = {0};
    Actor *npc;
    for (size_t position = 0; (npc = table_next(&sim->npcs_by_id, &position));)
        if (npc->unsaved)
            *ARRAY_ADD(&rows) = npc_save(npc);
    return rows;
}

void sim_save_everything(Sim *sim) {
    ARRAY_EACH (slot, &sim->actors) {
        Actor *actor = *slot;
        /* Every NPC, since a batch that the save worker still holds may never be written. */
        if (actor && (actor->npc || direction_moves(actor->direction))) {
            actor->unsaved |= UNSAVED_ROW;
            actor_touch(sim, actor);
        }
    }
}
