#include "sim/actor.h"

#include "sim/character.h"
#include "sim/errand.h"
#include "sim/events.h"
#include "sim/npc.h"
#include "sim/places.h"
#include "sim/planner.h"
#include "sim/records.h"

static Table *table_of_ids(Sim *sim, const Actor *actor) {
    return profile_is_npc(actor->profile) ? &sim->npcs_by_id : &sim->characters_by_id;
}

Actor *actor_new(Sim *sim, Profile *profile, Tile tile, Facing facing) {
    Actor *actor = NEW(Actor);
    actor->profile = profile;
    actor->character_no = profile->character_no;
    actor->tile = actor->route.at = actor->route.goal = navigator_closest_open(sim->navigator, tile);
    actor->map = catalog_map_at(sim->catalog, actor->tile);
    actor->position = motion_centre_of(&sim->rules.motion, actor->tile);
    actor->facing = facing;
    if (sim->free_record_ids.count) {
        actor->record_id = sim->free_record_ids.items[--sim->free_record_ids.count];
        sim->actors.items[actor->record_id] = actor;
    } else {
        actor->record_id = (uint32_t)sim->actors.count;
        *ARRAY_ADD(&sim->actors) = actor;
    }
    table_put(table_of_ids(sim, actor), TEXT_KEY(profile->id), actor);
    if (actor->character_no)
        table_put(&sim->characters_by_no, VALUE_KEY(actor->character_no), actor);
    return actor;
}

void actor_free(Sim *sim, Actor *actor) {
    /* A new NPC may have taken the id of one that was removed in the same tick. */
    if (table_get(table_of_ids(sim, actor), TEXT_KEY(actor->profile->id)) == actor)
        table_remove(table_of_ids(sim, actor), TEXT_KEY(actor->profile->id));
    table_remove(&sim->characters_by_no, VALUE_KEY(actor->character_no));
    sim->actors.items[actor->record_id] = NULL;
    *ARRAY_ADD(&sim->free_record_ids) = actor->record_id;
    planner_cancel(sim, actor);
    link_remove(&actor->in_map);
    errand_free(&actor->errand);
    access_free(&actor->access);
    npc_free(actor->npc);
    profile_release(actor->profile);
    free(actor->route.steps);
    free(actor);
}

Actor *actor_find(const Sim *sim, Target target) {
    Actor *actor =
        table_get(target.kind == TARGET_NPC ? &sim->npcs_by_id : &sim->characters_by_id, TEXT_KEY(target.id));
    return actor && actor->present ? actor : NULL;
}

void actor_set_profile(Sim *sim, Actor *actor, Profile *profile) {
    table_put(table_of_ids(sim, actor), TEXT_KEY(profile->id), actor);
    profile_release(actor->profile);
    actor->profile = profile;
    actor->unsaved |= UNSAVED_ROW | UNSAVED_PROFILE;
    if (actor->present)
        actor_announce(sim, actor, CHANGE_UPDATED);
}

static Change *add_change(Sim *sim, Change change) {
    if (change_has_map(&change)) {
        change.revision = ++sim->maps[change.map].revision;
        if (change.revision > sim->tick->highest_revision)
            sim->tick->highest_revision = change.revision;
    }
    Change *added = ARRAY_ADD(&sim->tick->changes);
    *added = change;
    return added;
}

Change *sim_announce(Sim *sim, ChangeKind kind, uint32_t map) {
    return add_change(sim, (Change){.kind = kind, .record_id = NO_RECORD, .map = map, .other_map = NO_MAP});
}

void change_set_text(Sim *sim, Change *change, const char *text) {
    change->text_at = buffer_keep_text(&sim->tick->texts, text);
}

static Change describe(const Actor *actor, ChangeKind kind) {
    return (Change){.kind = kind,
                    .character_no = actor->character_no,
                    .record_id = actor->record_id,
                    .map = actor->map,
                    .other_map = NO_MAP,
                    .tile = actor->tile,
                    .previous = actor->tile,
                    .facing = actor->facing};
}

/* The profile, the state and the record are those of the moment at which a change takes its revision. */
static Change *add_change_of(Sim *sim, const Actor *actor, Change change) {
    if (change_has_profile(&change))
        change.profile_at = profile_write(actor->profile, &sim->tick->texts);
    change.record = actor->record;
    change.npc_state = actor->npc ? npc_state(actor) : NPC_IDLE;
    return add_change(sim, change);
}

void actor_flush_move(Sim *sim, Actor *actor) {
    if (actor->has_pending)
        add_change_of(sim, actor, actor->pending);
    actor->has_pending = false;
    actor->crossing_at = 0;
}

Change *actor_announce(Sim *sim, Actor *actor, ChangeKind kind) {
    actor_flush_move(sim, actor);
    return add_change_of(sim, actor, describe(actor, kind));
}

Change *actor_announce_move(Sim *sim, Actor *actor, Status status) {
    actor_flush_move(sim, actor);
    bool has_errand = actor->errand.kind != ERRAND_NONE;
    actor->has_pending = true;
    actor->pending = describe(actor, CHANGE_MOVED);
    actor->pending.status = status;
    actor->pending.other_map = actor->map;
    actor->pending.requested = has_errand ? actor->errand.requested : actor->tile;
    actor->pending.resolved = has_errand ? actor->route.goal : actor->tile;
    return &actor->pending;
}

static void enter_map(Sim *sim, Actor *actor, uint32_t from_map) {
    if (!actor->npc)
        list_append(&sim->maps[actor->map].characters, &actor->in_map);
    actor_flush_move(sim, actor);
    Change entered = describe(actor, CHANGE_ENTERED);
    entered.other_map = from_map;
    add_change_of(sim, actor, entered);
}

void actor_appear(Sim *sim, Actor *actor) {
    actor->present = true;
    record_reset(sim, actor, (Direction){0});
    enter_map(sim, actor, NO_MAP);
}

void actor_disappear(Sim *sim, Actor *actor) {
    actor_announce(sim, actor, CHANGE_LEFT);
    planner_cancel(sim, actor);
    link_remove(&actor->in_map);
    actor->present = false;
}

static void relocate(Sim *sim, Actor *actor, Tile tile, StepKind kind) {
    Tile previous = actor->tile;
    uint32_t previous_map = actor->map, map = catalog_map_at(sim->catalog, tile);
    bool crossed = map != previous_map;
    actor_flush_move(sim, actor);
    if (crossed && actor->present)
        actor_announce(sim, actor, CHANGE_LEFT)->other_map = map;
    size_t crossing_at = crossed ? sim->tick->changes.count : 0;
    actor->tile = tile;
    actor->map = map;
    actor->unsaved |= kind == STEP_WALKED ? UNSAVED_STEP : UNSAVED_POSITION;
    actor->unsaved |= crossed && !actor->npc ? UNSAVED_ROW : 0;
    actor->record_forced |= crossed || kind == STEP_TELEPORTED;
    if (kind == STEP_TELEPORTED)
        record_reset(sim, actor, (Direction){0});
    if (actor->present) {
        if (crossed)
            enter_map(sim, actor, previous_map);
        Change *move =
            actor_announce_move(sim, actor, kind == STEP_WALKED ? STATUS_STEPPING : STATUS_REACHED);
        move->previous = previous;
        move->other_map = previous_map;
        move->teleported = kind == STEP_TELEPORTED;
        actor->crossing_at = crossing_at;
    }
    if (actor->npc)
        return;
    character_add_step(sim, actor, kind, previous, crossed);
    if (crossed)
        event_add(sim, "map_crossed", actor, "previous_map_id", sim->catalog->maps.items[previous_map].id);
    places_note_areas(sim, actor, &previous, &tile);
}

void actor_step(Sim *sim, Actor *actor, Tile tile) {
    relocate(sim, actor, tile, STEP_WALKED);
}

void actor_teleport(Sim *sim, Actor *actor, Tile tile) {
    tile = navigator_closest_open(sim->navigator, tile);
    errand_drop(sim, actor);
    actor->position = motion_centre_of(&sim->rules.motion, tile);
    actor->direction = (Direction){0};
    relocate(sim, actor, tile, STEP_TELEPORTED);
    planner_cancel(sim, actor);
}

bool actor_may_enter(Sim *sim, const Actor *actor, Tile tile) {
    if (!catalog_is_open(sim->catalog, tile))
        return false;
    if (!sim->gates.locked.count && !actor->access.count)
        return true;
    catalog_objects_at(sim->catalog, tile, &sim->nearby);
    ARRAY_EACH (index, &sim->nearby)
        if (gates_bar(&sim->gates, &actor->access, actor->tile, &sim->catalog->objects.items[*index]))
            return false;
    return true;
}
