#include "base/json.h"
#include "sim/actor.h"
#include "sim/character.h"
#include "sim/free_walk.h"
#include "sim/npc.h"
#include "sim/planner.h"
#include "sim/records.h"
#include "sim/tile_walk.h"

#include <math.h>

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
    sim->navigator = navigator_retain(navigator);
    sim->catalog = sim->gates.catalog = navigator_catalog(navigator);
    sim->rules = *rules;
    sim->grace_ticks = (int64_t)ceil(start.grace_seconds * 1000 / rules->tick_ms);
    sim->ticks_a_second = (int64_t)ceil(1000 / rules->tick_ms - 1e-3);
    sim->random.state = start.seed;
    sim->tick = NEW(Tick);
    sim->tick->number = start.tick + 1;
    /* Every map starts above all that any has used, so no revision ever has two meanings. */
    sim->tick->highest_revision = sim->first_revision = start.highest_revision + 1;
    sim->maps = memory_zeroed(sim->catalog->maps.count, sizeof(MapState));
    for (size_t map = 0; map < sim->catalog->maps.count; map++)
        sim->maps[map].revision = sim->tick->highest_revision;
    sim->planner.quick_finder = path_finder_new();
    sim->planner.slow_finder = path_finder_new();
    lock_as_drawn(sim);
    return sim;
}

void sim_free(Sim *sim) {
    if (!sim)
        return;
    ARRAY_EACH (actor, &sim->actors)
        if (*actor)
            actor_free(sim, *actor);
    char *world;
    for (size_t position = 0; (world = table_next(&sim->worlds, &position));)
        free(world);
    table_free(&sim->worlds);
    table_free(&sim->characters_by_no);
    table_free(&sim->characters_by_id);
    table_free(&sim->npcs_by_id);
    path_finder_free(sim->planner.quick_finder);
    path_finder_free(sim->planner.slow_finder);
    ARRAY_FREE(&sim->planner.barred);
    ARRAY_FREE(&sim->planner.goals);
    ARRAY_FREE(&sim->actors);
    ARRAY_FREE(&sim->free_record_ids);
    ARRAY_FREE(&sim->nearby);
    ARRAY_FREE(&sim->gates.locked);
    free(sim->maps);
    tick_free(sim->tick);
    navigator_release(sim->navigator);
    free(sim);
}

int64_t sim_first_revision(const Sim *sim) {
    return sim->first_revision;
}

void sim_add_world(Sim *sim, const char *world) {
    if (table_get(&sim->worlds, TEXT_KEY(world)))
        return;
    char *name = text_copy(world);
    table_put(&sim->worlds, TEXT_KEY(name), name);
}

void sim_set_locked(Sim *sim, const char *gate, bool locked) {
    const MapObject *object = gates_find(&sim->gates, gate);
    if (!object || !gates_set_locked(&sim->gates, object, locked))
        return;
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

void sim_advance(Sim *sim) {
    sim->advanced = true;
    ARRAY_EACH (slot, &sim->actors) {
        Actor *actor = *slot;
        prefetch_after(sim, slot);
        if (!actor || !actor->present)
            continue;
        if (sim->rules.free_motion)
            free_walk_advance(sim, actor);
        else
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
    if (!actor->npc) {
        character_save(sim, actor);
        sim->tick->present_count += actor->present;
    } else if (actor->unsaved & UNSAVED_ROW && actor->present) {
        *ARRAY_ADD(&sim->tick->npcs) = npc_save(actor);
    }
    if (!actor->present)
        actor_free(sim, actor);
}

Tick *sim_finish_tick(Sim *sim) {
    ARRAY_EACH (slot, &sim->actors) {
        prefetch_after(sim, slot);
        if (*slot)
            finish_actor(sim, *slot);
    }
    Tick *tick = sim->tick;
    tick->is_step = true;
    sim->advanced = false;
    sim->tick = NEW(Tick);
    sim->tick->number = tick->number + 1;
    sim->tick->highest_revision = tick->highest_revision;
    sim->tick->last_input_number = tick->last_input_number;
    /* Blocks of the last tick's sizes are reused, where growing ones would be mapped afresh. */
    ARRAY_RESERVE(&sim->tick->changes, tick->changes.count * 9 / 8);
    ARRAY_RESERVE(&sim->tick->moves, tick->moves.count * 9 / 8);
    ARRAY_RESERVE(&sim->tick->steps, tick->steps.count * 9 / 8);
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
        if (actor && (actor->npc || direction_moves(actor->direction)))
            actor->unsaved |= UNSAVED_ROW;
    }
}
