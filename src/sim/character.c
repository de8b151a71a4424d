#include "sim/character.h"

#include "sim/actor.h"
#include "sim/errand.h"
#include "sim/errand_json.h"
#include "sim/events.h"
#include "sim/free_walk.h"
#include "sim/planner.h"

bool sim_has_character(const Sim *sim, int64_t character_no) {
    return table_get(&sim->characters_by_no, VALUE_KEY(character_no)) != NULL;
}

static void restore_position(Sim *sim, Actor *actor, const CharacterRow *row) {
    const Motion *motion = &sim->rules.motion;
    PixelPosition whole = {(int64_t)motion_round(row->position.x) * PIXEL,
                           (int64_t)motion_round(row->position.y) * PIXEL};
    /* Rounding up may reach the next tile. */
    Tile rounded = motion_tile_of(motion, whole);
    whole.x -= rounded.x > actor->tile.x ? PIXEL : 0;
    whole.y -= rounded.y > actor->tile.y ? PIXEL : 0;
    if (sim->rules.free_motion && row->has_position &&
        tile_equal(motion_tile_of(motion, whole), actor->tile) && free_walk_fits(sim, actor, whole))
        actor->position = whole;
}

void character_announce_private_value(Sim *sim, Actor *actor, const char *key, const char *value,
                                      bool restated) {
    Change *change = actor_announce(sim, actor, CHANGE_PRIVATE_STATE);
    change->restated = restated;
    change_set_text(sim, change, key);
    buffer_keep_text(&sim->tick->texts, value ? value : "null");
}

void character_announce_result(Sim *sim, Actor *actor, const ActionResult *result, bool restated) {
    Change *change = actor_announce(sim, actor, CHANGE_ACTION_RESULT);
    change->restated = restated;
    change->token_no = result->token_no;
    change->sequence = result->sequence;
    change->result_time = result->time;
    change_set_text(sim, change, result->payload);
}

void character_appear(Sim *sim, Actor *actor) {
    actor->present_until_tick = sim_coming_step(sim) + sim->grace_ticks;
    actor->unsaved |= UNSAVED_ROW;
    actor_appear(sim, actor);
    ARRAY_EACH (value, &actor->private_values)
        character_announce_private_value(sim, actor, value->key, value->value, true);
    ARRAY_EACH (result, &actor->results)
        if (result->time >= sim->now - RESULT_KEPT_SECONDS)
            character_announce_result(sim, actor, result, true);
}

Actor *character_new(Sim *sim, const CharacterRow *row) {
    Actor *actor = actor_new(sim, profile_retain(row->profile), row->tile, row->facing);
    actor->frozen = row->frozen;
    actor->hidden = row->hidden;
    actor->muted_until = row->muted_until;
    actor->cooldowns = cooldowns_copy(&row->cooldowns);
    actor->private_values = private_values_copy(&row->private_values);
    actor->results = action_results_copy(&row->results);
    actor->access = access_copy(&row->access);
    actor->sequence_token_no = row->sequence_token_no;
    actor->last_sequence = row->last_sequence;
    return actor;
}

/* Records that a character who was not in play no longer fits its tile, and has been put on another. */
static void add_fitting_step(Sim *sim, Actor *actor, Tile previous, bool crossed) {
    if (actor->fitting_step) {
        Step *step = &sim->tick->steps.items[actor->fitting_step - 1];
        step->tile = actor->tile;
        step->map = actor->map;
        step->crossed |= crossed;
        return;
    }
    character_add_step(sim, actor, STEP_TELEPORTED, previous, crossed);
    actor->fitting_step = (uint32_t)sim->tick->steps.count;
}

/* One who comes from another world never stood on the tile that it did not fit. */
void character_add_arrival(Sim *sim, Actor *actor) {
    uint32_t fitting_step = actor->fitting_step;
    character_add_step(sim, actor, STEP_ARRIVED, actor->tile, true);
    if (fitting_step)
        sim->tick->steps.items[fitting_step - 1] = sim->tick->steps.items[--sim->tick->steps.count];
}

void sim_add_character(Sim *sim, const CharacterRow *row) {
    if (sim_has_character(sim, row->profile->character_no))
        return;
    Actor *actor = character_new(sim, row);
    if (row->present && !landscape_cost(sim->landscape, actor->movement, actor->tile))
        actor_fit(sim, actor);
    restore_position(sim, actor, row);
    if (!tile_equal(actor->tile, row->tile))
        add_fitting_step(sim, actor, rect_clamp(sim->catalog->bounds, row->tile), actor->map != row->map);
    if (!tile_equal(actor->tile, row->tile) || actor->map != row->map ||
        row->has_position != sim->rules.free_motion)
        actor->unsaved |= UNSAVED_ROW;
    if (!row->present)
        return;
    character_appear(sim, actor);
    errand_resume(sim, actor, errand_from_row(row));
}

void character_arrive(Sim *sim, Actor *actor) {
    if (actor->present)
        return;
    Tile previous = actor->tile;
    uint32_t previous_map = actor->map;
    actor_fit(sim, actor);
    if (!tile_equal(actor->tile, previous))
        add_fitting_step(sim, actor, previous, actor->map != previous_map);
    character_appear(sim, actor);
    sim->wants_commit = true;
    event_add(sim, "present", actor, NULL, NULL);
}

void character_leave(Sim *sim, Actor *actor) {
    if (!actor->present)
        return;
    errand_halt(sim, actor, REASON_STOPPED);
    actor->unsaved |= UNSAVED_ROW;
    actor_disappear(sim, actor);
    actor->attached = false;
    event_add(sim, "left", actor, NULL, NULL);
}

void character_check_presence(Sim *sim, Actor *actor) {
    if (!actor->attached && sim->tick->number >= actor->present_until_tick &&
        !errand_has_destination(&actor->errand))
        character_leave(sim, actor);
}

void character_add_step(Sim *sim, Actor *actor, StepKind kind, Tile previous, bool crossed) {
    actor->fitting_step = 0;
    *ARRAY_ADD(&sim->tick->steps) =
        (Step){actor->character_no, actor->tile, previous, actor->map, kind, crossed};
}

static int64_t sequence_under_way(const Actor *actor) {
    const Action *action = actor->errand.action;
    return action && action->token_no && action->token_no == actor->sequence_token_no ? action->sequence
                                                                                      : SEQUENCE_NONE;
}

void character_save(Sim *sim, Actor *actor) {
    if (actor->unsaved & UNSAVED_ROW) {
        *ARRAY_ADD(&sim->tick->rows) = (CharacterRow){
            .profile = profile_retain(actor->profile),
            .tile = actor->tile,
            .destination = actor->errand.requested,
            .map = actor->map,
            .facing = actor->facing,
            .position = actor->position,
            .has_position = sim->rules.free_motion,
            .has_destination = actor->errand.kind == ERRAND_WALK,
            .present = actor->present,
            .frozen = actor->frozen,
            .busy = actor->errand.kind != ERRAND_NONE || direction_moves(actor->held),
            .profile_changed = actor->unsaved & UNSAVED_PROFILE,
            .errand = errand_to_json(&actor->errand),
            .sequence_token_no = actor->sequence_token_no,
            .last_sequence = actor->last_sequence,
            .hidden = actor->hidden,
            .muted_until = actor->muted_until,
            .cooldowns = cooldowns_copy(&actor->cooldowns),
            .action_sequence = sequence_under_way(actor),
            .access = access_copy(&actor->access),
        };
    } else if (actor->unsaved) {
        bool plain = actor->unsaved == UNSAVED_STEP && !actor->named_by_event && !sim->rules.free_motion;
        *ARRAY_ADD(&sim->tick->moves) =
            (Move){actor->character_no, actor->position, actor->tile, actor->facing, plain};
    }
    actor->unsaved = 0;
    actor->named_by_event = false;
    actor->fitting_step = 0;
}
