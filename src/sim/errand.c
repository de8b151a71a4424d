#include "sim/errand.h"

#include "base/json.h"
#include "sim/actor.h"
#include "sim/events.h"
#include "sim/planner.h"

void errand_free(Errand *errand) {
    free(errand->target.id);
    free(errand->action);
    *errand = (Errand){0};
}

bool errand_has_destination(const Errand *errand) {
    return errand->kind == ERRAND_WALK || errand->kind == ERRAND_ACTION;
}

static void close_errand(Sim *sim, Actor *actor, const char *outcome, ReceiptKind receipt) {
    Errand *errand = &actor->errand;
    if (errand->command_id)
        event_command_done(sim, errand->command_id, actor->profile->id, outcome);
    if (errand->kind == ERRAND_ACTION)
        *ARRAY_ADD(&sim->tick->receipts) = (Receipt){
            .character_no = actor->character_no, .input_number = errand->input_number, .kind = receipt};
    if (errand_has_destination(errand))
        actor->present_until_tick = sim->tick->number + sim->grace_ticks;
    if (errand->kind != ERRAND_NONE && !actor->npc)
        actor->unsaved |= UNSAVED_ROW;
    errand_free(errand);
}

void errand_drop(Sim *sim, Actor *actor) {
    close_errand(sim, actor, "replaced", RECEIPT_REPLACED);
    planner_cancel(sim, actor);
}

void errand_start(Sim *sim, Actor *actor, Errand errand) {
    close_errand(sim, actor, "replaced", RECEIPT_REPLACED);
    actor->errand = errand;
    actor->held = actor->tapped = (Direction){0};
    if (!actor->npc)
        actor->unsaved |= UNSAVED_ROW;
    if (actor->frozen)
        errand_end(sim, actor, STATUS_BLOCKED, REASON_FROZEN);
    else
        planner_request(sim, actor, true);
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

void errand_end(Sim *sim, Actor *actor, Status status, Reason reason) {
    if (!actor->npc && actor->errand.kind != ERRAND_NONE)
        announce_end(sim, actor, status, reason);
    if (actor->errand.kind == ERRAND_ACTION && status == STATUS_REACHED) {
        buffer_format(event_begin(sim, "action", actor), ",%s", actor->errand.action);
        event_end(sim);
    }
    const char *outcome = reason > REASON_NO_PATH ? reason_name(reason) : status_name(status);
    close_errand(sim, actor, outcome, status == STATUS_BLOCKED ? RECEIPT_BLOCKED : RECEIPT_DONE);
    planner_cancel(sim, actor);
}

void errand_halt(Sim *sim, Actor *actor, Reason reason) {
    if (direction_moves(actor->held))
        actor->unsaved |= UNSAVED_ROW;
    actor->held = actor->tapped = (Direction){0};
    errand_end(sim, actor, STATUS_BLOCKED, reason);
}

static void check_pursuit(Sim *sim, Actor *actor) {
    Errand *errand = &actor->errand;
    const Actor *target = actor_find(sim, errand->target);
    bool arrived = !route_left(&actor->route) && !actor_is_planning(actor);
    if (!target) {
        errand_end(sim, actor, STATUS_BLOCKED, REASON_NO_PATH);
    } else if (tile_distance(actor->tile, target->tile) <= 1) {
        if (errand->kind == ERRAND_ACTION)
            errand_end(sim, actor, STATUS_REACHED, REASON_NONE);
        else
            planner_cancel(sim, actor);
    } else if (!actor_is_planning(actor)) {
        /* With no way to its target, it looks again once a second: a door may have opened. */
        bool waited = (sim->tick->number + actor->record_id) % sim->ticks_a_second == 0;
        if (!tile_equal(target->tile, errand->requested) || (arrived && waited))
            planner_request(sim, actor, true);
    }
}

void errand_check(Sim *sim, Actor *actor) {
    const Errand *errand = &actor->errand;
    if (errand->target.kind == TARGET_CHARACTER || errand->target.kind == TARGET_NPC)
        check_pursuit(sim, actor);
    else if (errand->kind != ERRAND_NONE && !route_left(&actor->route) && !actor_is_planning(actor))
        errand_end(sim, actor,
                   errand->kind == ERRAND_WALK && !tile_equal(actor->tile, errand->requested)
                       ? STATUS_PARTIAL
                       : STATUS_REACHED,
                   REASON_NONE);
}

char *errand_to_json(const Errand *errand) {
    if (!errand->nearest && !errand->command_id && !errand->target.kind)
        return NULL;
    Buffer text = {0};
    buffer_format(&text, "{\"nearest\":%s,\"command_id\":%lld,\"input_number\":%lld,\"action\":",
                  errand->nearest ? "true" : "false", (long long)errand->command_id,
                  (long long)errand->input_number);
    buffer_add_quoted(&text, errand->action);
    if (errand->target.kind) {
        buffer_format(&text, ",\"%s\":", target_key(errand->target.kind));
        buffer_add_quoted(&text, errand->target.id);
    }
    buffer_add_byte(&text, '}');
    return buffer_take(&text);
}

Errand errand_from_row(const CharacterRow *row) {
    json_t *stored = row->errand ? json_loads(row->errand, 0, NULL) : NULL;
    Errand errand = {.kind = row->has_destination ? ERRAND_WALK : ERRAND_NONE,
                     .requested = row->destination,
                     .nearest = json_is_true(json_object_get(stored, "nearest")),
                     .target = target_from(stored),
                     .action = text_copy(json_text_field(stored, "action")),
                     .command_id = json_whole_field(stored, "command_id", 0),
                     .input_number = json_whole_field(stored, "input_number", 0)};
    if (errand.target.kind)
        errand.kind = errand.action ? ERRAND_ACTION : ERRAND_FOLLOW;
    json_decref(stored);
    return errand;
}
