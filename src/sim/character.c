#include "sim/character.h"

#include "sim/actor.h"
#include "sim/errand.h"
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
        tile_equal(motion_tile_of(motion, whole), actor->tile) && free_walk_fits(sim, whole))
        actor->position = whole;
}

void sim_add_character(Sim *sim, const CharacterRow *row) {
    if (sim_has_character(sim, row->profile->character_no))
        return;
    Actor *actor = actor_new(sim, profile_retain(row->profile), row->tile, row->facing);
    actor->frozen = row->frozen;
    actor->access = access_copy(&row->access);
    actor->sequence_token_no = row->sequence_token_no;
    actor->last_sequence = row->last_sequence;
    restore_position(sim, actor, row);
    if (!tile_equal(actor->tile, row->tile))
        character_add_step(sim, actor, STEP_TELEPORTED, rect_clamp(sim->catalog->bounds, row->tile),
                           actor->map != row->map);
    if (!tile_equal(actor->tile, row->tile) || actor->map != row->map ||
        row->has_position != sim->rules.free_motion)
        actor->unsaved |= UNSAVED_ROW;
    if (!row->present)
        return;
    actor->present_until_tick = sim->tick->number + sim->grace_ticks;
    actor->unsaved |= UNSAVED_ROW;
    actor_appear(sim, actor);
    actor->errand = errand_from_row(row);
    if (actor->errand.kind != ERRAND_NONE)
        planner_request(sim, actor, false);
}

void character_arrive(Sim *sim, Actor *actor) {
    if (actor->present)
        return;
    actor->present_until_tick = sim->tick->number + sim->grace_ticks;
    actor->unsaved |= UNSAVED_ROW;
    actor_appear(sim, actor);
    event_add(sim, "present", actor, NULL, NULL);
}

void character_leave(Sim *sim, Actor *actor) {
    if (!actor->present)
        return;
    errand_halt(sim, actor, REASON_STOPPED);
    actor->unsaved |= UNSAVED_ROW;
    actor->attached = false;
    actor_disappear(sim, actor);
    event_add(sim, "left", actor, NULL, NULL);
}

void character_check_presence(Sim *sim, Actor *actor) {
    if (!actor->attached && sim->tick->number >= actor->present_until_tick &&
        !errand_has_destination(&actor->errand))
        character_leave(sim, actor);
}

void character_add_step(Sim *sim, const Actor *actor, StepKind kind, Tile previous, bool crossed) {
    *ARRAY_ADD(&sim->tick->steps) =
        (Step){actor->character_no, actor->tile, previous, actor->map, kind, crossed};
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
            .action_sequence = SEQUENCE_NONE,
            .access = access_copy(&actor->access),
        };
    } else if (actor->unsaved) {
        bool plain = actor->unsaved == UNSAVED_STEP && !actor->named_by_event && !sim->rules.free_motion;
        *ARRAY_ADD(&sim->tick->moves) =
            (Move){actor->character_no, actor->position, actor->tile, actor->facing, plain};
    }
    actor->unsaved = 0;
    actor->named_by_event = false;
}
