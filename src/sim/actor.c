#include "sim/actor.h"

#include "sim/bodies.h"
#include "sim/character.h"
#include "sim/errand.h"
#include "sim/events.h"
#include "sim/footing.h"
#include "sim/npc.h"
#include "sim/places.h"
#include "sim/planner.h"
#include "sim/props.h"
#include "sim/records.h"

static Table *table_of_ids(Sim *sim, const Actor *actor) {
    return profile_is_npc(actor->profile) ? &sim->npcs_by_id : &sim->characters_by_id;
}

static void take_profile(Sim *sim, Actor *actor, Profile *profile) {
    MovementId movement = landscape_movement_id(sim->landscape, profile->movement);
    actor->profile = profile;
    actor->movement = movement == NO_MOVEMENT ? MOVEMENT_WALK : movement;
    actor->speed = (uint16_t)profile->speed;
}

void actor_put_on(Sim *sim, Actor *actor, Tile tile) {
    actor->tile = actor->route.at = actor->route.goal = tile;
    actor->map = catalog_map_at(sim->catalog, tile);
    actor->position = motion_centre_of(&sim->rules.motion, tile);
}

void actor_fit(Sim *sim, Actor *actor) {
    Tile landing = actor_landing(sim, actor, actor->tile);
    if (!tile_equal(landing, actor->tile))
        actor_put_on(sim, actor, landing);
}

Actor *actor_new(Sim *sim, Profile *profile, Tile tile, Facing facing) {
    Actor *actor = NEW(Actor);
    take_profile(sim, actor, profile);
    actor->character_no = profile->character_no;
    actor_put_on(sim, actor, catalog_is_open(sim->catalog, tile) ? tile : actor_ground(sim, actor, tile));
    actor->facing = facing;
    actor_touch(sim, actor);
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
    actor->touched = true; /* So that nothing below lists it for the next commit. */
    planner_cancel(sim, actor);
    link_remove(&actor->in_map);
    sim->unfinished_commands -= actor->errand.command_id != 0;
    errand_free(&actor->errand);
    cooldowns_free(&actor->cooldowns);
    private_values_free(&actor->private_values);
    action_results_free(&actor->results);
    access_free(&actor->access);
    npc_free(actor->npc);
    profile_release(actor->profile);
    free(actor->route.steps);
    free(actor);
}

Actor *actor_find(const Sim *sim, Target target) {
    bool is_npc = target.kind == TARGET_NPC;
    Actor *actor =
        target.likely_record_id < sim->actors.count ? sim->actors.items[target.likely_record_id] : NULL;
    if (!actor || !actor->present || is_npc != (actor->npc != NULL) ||
        strcmp(actor->profile->id, target.id) != 0)
        actor = table_get(is_npc ? &sim->npcs_by_id : &sim->characters_by_id, TEXT_KEY(target.id));
    return actor && actor->present && !actor->hidden ? actor : NULL;
}

void actor_set_profile(Sim *sim, Actor *actor, Profile *profile) {
    MovementId old_movement = actor->movement;
    uint16_t old_speed = actor->speed;
    table_put(table_of_ids(sim, actor), TEXT_KEY(profile->id), actor);
    profile_release(actor->profile);
    take_profile(sim, actor, profile);
    actor->unsaved |= UNSAVED_ROW | UNSAVED_PROFILE;
    actor_touch(sim, actor);
    if (!actor->present)
        return;
    actor_announce(sim, actor, CHANGE_UPDATED);
    if (actor->movement != old_movement || actor->speed != old_speed)
        record_outdate(sim, actor);
    if (actor->movement != old_movement) {
        *ARRAY_ADD(&sim->tiles.misplaced) = actor;
        planner_give_up_route(sim, actor);
    }
}

static Change *add_change(Sim *sim, Change change) {
    if (change_has_map(&change)) {
        change.revision = sim->maps[change.map].revision += !change.hidden;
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
                    .facing = actor->facing,
                    .attached = actor->attached};
}

/* The profile, the state and the record are those of the moment at which a change takes its revision. */
static Change *add_change_of(Sim *sim, const Actor *actor, Change change) {
    if (change_has_profile(&change))
        change.profile_at = profile_write(actor->profile, &sim->tick->texts);
    change.record = actor->record;
    change.hidden = actor->hidden && change_has_map(&change);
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
    actor_touch(sim, actor);
    actor_flush_move(sim, actor);
    return add_change_of(sim, actor, describe(actor, kind));
}

Change *actor_announce_move(Sim *sim, Actor *actor, Status status) {
    actor_touch(sim, actor);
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

static void list_on_map(Sim *sim, Actor *actor) {
    MapState *map = &sim->maps[actor->map];
    list_append(actor->npc || actor->hidden ? &map->others : &map->characters, &actor->in_map);
}

static Change *enter_map(Sim *sim, Actor *actor, uint32_t from_map) {
    list_on_map(sim, actor);
    actor_flush_move(sim, actor);
    Change entered = describe(actor, CHANGE_ENTERED);
    entered.other_map = from_map;
    return add_change_of(sim, actor, entered);
}

void actor_appear(Sim *sim, Actor *actor) {
    actor->present = true;
    bodies_enter(sim, actor);
    sim->present_count += !actor->npc;
    sim->was_visited |= !actor->npc;
    actor_touch(sim, actor);
    record_reset(sim, actor, (Direction){0});
    enter_map(sim, actor, NO_MAP);
}

void actor_disappear(Sim *sim, Actor *actor) {
    actor_announce(sim, actor, CHANGE_LEFT);
    planner_cancel(sim, actor);
    link_remove(&actor->in_map);
    bodies_leave(sim, actor);
    actor->present = false;
    sim->present_count -= !actor->npc;
}

void actor_set_hidden(Sim *sim, Actor *actor, bool hidden) {
    if (actor->hidden == hidden)
        return;
    actor_touch(sim, actor);
    actor_flush_move(sim, actor);
    if (actor->present && hidden)
        actor_announce(sim, actor, CHANGE_LEFT)->stays = true;
    actor->hidden = hidden;
    actor->unsaved |= UNSAVED_ROW;
    if (actor->present && hidden) {
        list_on_map(sim, actor);
    } else if (actor->present) {
        /* Its old record would show where it has been. */
        record_outdate(sim, actor);
        record_reset(sim, actor, (Direction){0});
        enter_map(sim, actor, NO_MAP)->stays = true;
    }
}

static void relocate(Sim *sim, Actor *actor, Tile tile, StepKind kind) {
    Tile previous = actor->tile;
    uint32_t previous_map = actor->map, map = catalog_map_at(sim->catalog, tile);
    bool crossed = map != previous_map;
    actor_flush_move(sim, actor);
    if (crossed && actor->present)
        actor_announce(sim, actor, CHANGE_LEFT)->other_map = map;
    size_t crossing_at = crossed ? sim->tick->changes.count : 0;
    if (actor->present)
        bodies_leave(sim, actor);
    actor->tile = tile;
    actor->map = map;
    if (actor->present)
        bodies_enter(sim, actor);
    bool is_only_step = kind == STEP_WALKED && !(actor->unsaved & UNSAVED_STEP);
    actor->unsaved |= is_only_step ? UNSAVED_STEP : UNSAVED_POSITION;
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
    if (kind == STEP_WALKED && sim->props.triggers_by_tile.count)
        props_note_step(sim, actor);
}

void actor_step(Sim *sim, Actor *actor, Tile tile) {
    relocate(sim, actor, tile, STEP_WALKED);
}

static void jump(Sim *sim, Actor *actor, Tile tile) {
    actor->position = motion_centre_of(&sim->rules.motion, tile);
    actor->direction = (Direction){0};
    actor->gained = actor->steps_left = 0;
    relocate(sim, actor, tile, STEP_TELEPORTED);
    planner_cancel(sim, actor);
}

void actor_teleport(Sim *sim, Actor *actor, Tile tile) {
    errand_drop(sim, actor);
    jump(sim, actor, actor_landing(sim, actor, tile));
}

void actor_displace(Sim *sim, Actor *actor, Tile tile) {
    jump(sim, actor, tile);
    actor->unsaved |= actor->npc ? UNSAVED_ROW : 0;
    if (actor->errand.kind == ERRAND_NONE)
        return;
    actor->pending.status = STATUS_STEPPING;
    planner_request(sim, actor, false);
}
