#include "sim/errand.h"

#include "sim/actions.h"
#include "sim/actor.h"
#include "sim/events.h"
#include "sim/npc.h"
#include "sim/planner.h"
#include "sim/reach.h"
#include "sim/tile_walk.h"

void errand_free(Errand *errand) {
    free(errand->target.id);
    action_free(errand->action);
    *errand = (Errand){0};
}

bool errand_has_destination(const Errand *errand) {
    return errand->kind == ERRAND_WALK || errand->kind == ERRAND_ACTION;
}

static void close_errand(Sim *sim, Actor *actor, const char *outcome, ReceiptKind receipt) {
    Errand *errand = &actor->errand;
    if (errand->kind == ERRAND_ACTION && receipt == RECEIPT_DONE)
        action_perform(sim, actor, errand);
    else if (errand->kind == ERRAND_ACTION)
        action_give_up(sim, actor, errand, receipt);
    if (errand->command_id) {
        event_command_done(sim, errand->command_id, actor->npc ? NULL : actor->profile->id, outcome);
        sim->unfinished_commands--;
        sim->wants_commit = true;
    }
    if (errand_has_destination(errand))
        actor->present_until_tick = sim_coming_step(sim) + sim->grace_ticks;
    if (errand->kind != ERRAND_NONE && !actor->npc)
        actor->unsaved |= UNSAVED_ROW;
    errand_free(errand);
}

void errand_drop(Sim *sim, Actor *actor) {
    close_errand(sim, actor, "replaced", RECEIPT_REPLACED);
    planner_cancel(sim, actor);
}

static void take_errand(Sim *sim, Actor *actor, Errand errand) {
    actor->errand = errand;
    actor->body.closed_ticks = 0;
    sim->unfinished_commands += errand.command_id != 0;
    actor_touch(sim, actor);
}

static bool is_same_walk(const Errand *a, const Errand *b) {
    return a->kind == ERRAND_WALK && b->kind == ERRAND_WALK && tile_equal(a->requested, b->requested) &&
           a->nearest == b->nearest;
}

void errand_start(Sim *sim, Actor *actor, Errand errand) {
    /* Or else one who repeats a far intent would never see its search end. */
    bool keeps_search = actor_is_planning(actor) && is_same_walk(&actor->errand, &errand);
    close_errand(sim, actor, "replaced", RECEIPT_REPLACED);
    take_errand(sim, actor, errand);
    actor->held = actor->tapped = (Direction){0};
    if (!actor->npc)
        actor->unsaved |= UNSAVED_ROW;
    if (actor->frozen)
        errand_end(sim, actor, STATUS_BLOCKED, REASON_FROZEN);
    else if (!keeps_search) /* A step that clients expect is still taken. */
        planner_request(sim, actor,
                        sim->rules.free_motion || direction_moves(tile_walk_direction(sim, actor)));
}

void errand_resume(Sim *sim, Actor *actor, Errand errand) {
    if (errand.kind == ERRAND_ACTION)
        action_set_reach(sim, &errand);
    take_errand(sim, actor, errand);
    if (errand.kind != ERRAND_NONE)
        planner_request(sim, actor, false);
}

static void announce_end(Sim *sim, Actor *actor, Status status, Reason reason) {
    /* The step that ends a walk carries its status. */
    bool just_stepped =
        actor->has_pending && actor->pending.status == STATUS_STEPPING && status != STATUS_BLOCKED;
    Change *move = just_stepped ? &actor->pending : actor_announce_move(sim, actor, status);
    move->status = status;
    move->reason = reason;
    move->resolved = actor->tile;

    Buffer *data = event_begin(sim, "walk_ended", actor);
    buffer_format(data, ",\"status\":\"%s\"", status_name(status));
    if (reason)
        buffer_format(data, ",\"reason\":\"%s\"", reason_name(reason));
    event_end(sim);
}

/* The outcome of the command that began the walk. */
static const char *outcome_of(Status status, Reason reason) {
    return reason == REASON_STOPPED || reason == REASON_FROZEN ? reason_name(reason) : status_name(status);
}

void errand_end(Sim *sim, Actor *actor, Status status, Reason reason) {
    if (!actor->npc && actor->errand.kind != ERRAND_NONE)
        announce_end(sim, actor, status, reason);
    close_errand(sim, actor, outcome_of(status, reason),
                 status == STATUS_BLOCKED ? RECEIPT_BLOCKED : RECEIPT_DONE);
    planner_cancel(sim, actor);
    if (actor->npc)
        npc_note_walk_end(sim, actor);
}

void errand_halt(Sim *sim, Actor *actor, Reason reason) {
    if (direction_moves(actor->held))
        actor->unsaved |= UNSAVED_ROW;
    actor->held = actor->tapped = (Direction){0};
    errand_end(sim, actor, STATUS_BLOCKED, reason);
}

static bool needs_new_route(const Sim *sim, const Actor *actor, const MapObject *target) {
    const Errand *errand = &actor->errand;
    if (errand->target.kind != TARGET_OBJECT && !tile_equal(rect_first(target->rect), errand->requested))
        return true;
    if (route_left(&actor->route))
        return false;
    /* With no way to its target, a follower looks again once a second: a door may have opened. */
    return (errand->kind == ERRAND_ACTION && errand->has_reach) ||
           (sim_coming_step(sim) + actor->record_id) % sim->ticks_a_second == 0;
}

static void check_pursuit(Sim *sim, Actor *actor) {
    Errand *errand = &actor->errand;
    MapObject stand_in;
    const MapObject *target = target_locate(sim, errand->target, &stand_in);
    if (!target) {
        errand_end(sim, actor, STATUS_BLOCKED, REASON_NO_PATH);
    } else if (reach_holds(sim, actor->tile, target, errand->has_reach ? errand->reach : REACH_BESIDE)) {
        if (errand->kind == ERRAND_ACTION)
            errand_end(sim, actor, STATUS_REACHED, REASON_NONE);
        else
            planner_cancel(sim, actor);
    } else if (!actor_is_planning(actor) && needs_new_route(sim, actor, target)) {
        planner_request(sim, actor, true);
    }
}

void errand_check(Sim *sim, Actor *actor) {
    const Errand *errand = &actor->errand;
    if (errand->has_reach || target_is_actor(errand->target))
        check_pursuit(sim, actor);
    else if (errand->kind != ERRAND_NONE && !route_left(&actor->route) && !actor_is_planning(actor))
        errand_end(sim, actor,
                   errand->kind == ERRAND_WALK && !tile_equal(actor->tile, errand->requested)
                       ? STATUS_PARTIAL
                       : STATUS_REACHED,
                   REASON_NONE);
}
