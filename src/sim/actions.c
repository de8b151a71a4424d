#include "sim/actions.h"

#include "sim/actor.h"
#include "sim/errand.h"
#include "sim/events.h"
#include "sim/reach.h"

#include <math.h>

void action_free(Action *action) {
    if (!action)
        return;
    free(action->name);
    free(action->members);
    free(action);
}

static void set_cooldown(Sim *sim, Actor *actor, const char *name, double until) {
    Tick *tick = sim->tick;
    bool may_be_written = actor->unsaved & UNSAVED_COOLDOWN;
    cooldowns_set(&actor->cooldowns, name, until);
    actor->unsaved |= UNSAVED_ROW | UNSAVED_COOLDOWN;
    for (size_t i = tick->cooldown_writes.count; may_be_written && i--;) {
        CooldownWrite *write = &tick->cooldown_writes.items[i];
        if (write->character_no == actor->character_no &&
            strcmp(tick->event_texts.data + write->name_at, name) == 0) {
            write->until = until;
            return;
        }
    }
    *ARRAY_ADD(&tick->cooldown_writes) =
        (CooldownWrite){actor->character_no, buffer_keep_text(&tick->event_texts, name), until};
}

void action_end_cooldown(Sim *sim, Actor *actor, const char *name, double latest) {
    double until = cooldowns_until(&actor->cooldowns, name);
    if (until > sim->now && until <= latest)
        set_cooldown(sim, actor, name, 0);
}

/* An action that is no longer defined, or has no cooldown now, is held back by none. */
static int64_t cooldown_left_ms(const Sim *sim, const Actor *actor, const Action *action) {
    const ActionDefinition *definition = definitions_find_action(sim->definitions, action->name);
    double left = definition && definition->cooldown_ms
                      ? cooldowns_until(&actor->cooldowns, action->name) - sim->now
                      : 0;
    return left > 0 ? (int64_t)ceil(left * 1000) : 0;
}

static Receipt *add_receipt(Sim *sim, const Actor *actor, const Errand *errand, ReceiptKind kind) {
    Receipt *receipt = ARRAY_ADD(&sim->tick->receipts);
    *receipt = (Receipt){.character_no = actor->character_no,
                         .input_number = errand->input_number,
                         .kind = kind,
                         .token_no = errand->action->token_no,
                         .sequence = errand->action->sequence};
    sim->wants_commit = true;
    return receipt;
}

static bool has_last_sequence(const Actor *actor, const Action *action) {
    return action->token_no && action->token_no == actor->sequence_token_no &&
           action->sequence == actor->last_sequence;
}

void action_give_up(Sim *sim, Actor *actor, const Errand *errand, ReceiptKind kind) {
    const Action *action = errand->action;
    Receipt *receipt = add_receipt(sim, actor, errand, kind);
    if (kind == RECEIPT_COOLING_DOWN)
        receipt->retry_after_ms = cooldown_left_ms(sim, actor, action);
    if (!has_last_sequence(actor, action))
        return;
    actor->sequence_token_no = action->earlier_token_no;
    actor->last_sequence = action->earlier_sequence;
}

static void add_target_tile(Sim *sim, const Actor *actor, const Errand *errand, Buffer *data) {
    MapObject stand_in;
    const MapObject *target = target_locate(sim, errand->target, &stand_in);
    Tile aim;
    if (target && reach_aim(actor->tile, target, ACTION_MAX_REACH, &aim))
        buffer_format(data, ",\"target_tile_x\":%d,\"target_tile_y\":%d", aim.x, aim.y);
}

void action_perform(Sim *sim, Actor *actor, const Errand *errand) {
    const Action *action = errand->action;
    if (cooldown_left_ms(sim, actor, action)) {
        action_give_up(sim, actor, errand, RECEIPT_COOLING_DOWN);
        return;
    }
    const ActionDefinition *definition = definitions_find_action(sim->definitions, action->name);
    Buffer *data = event_begin(sim, "action", actor);
    buffer_format(data, ",%s", action->members);
    if (definition) {
        add_target_tile(sim, actor, errand, data);
        event_set_sender(sim, action->token_no, action->sequence);
    }
    event_end(sim);
    if (definition && definition->cooldown_ms)
        set_cooldown(sim, actor, action->name, sim->now + (double)definition->cooldown_ms / 1000);
    if (has_last_sequence(actor, action))
        actor->unsaved |= UNSAVED_ROW;
    add_receipt(sim, actor, errand, RECEIPT_DONE);
}

void action_set_reach(const Sim *sim, Errand *errand) {
    const ActionDefinition *definition = definitions_find_action(sim->definitions, errand->action->name);
    errand->has_reach =
        definition || errand->target.kind == TARGET_PROP || errand->target.kind == TARGET_TILE;
    errand->reach = definition ? (Reach){(uint8_t)definition->reach, definition->needs_sight} : REACH_BESIDE;
}

bool target_is_in_view(const Sim *sim, const Actor *actor, Target target) {
    MapObject stand_in;
    const MapObject *object = target_locate(sim, target, &stand_in);
    if (!object || target.kind == TARGET_OBJECT)
        return object != NULL;
    if (target.kind == TARGET_CHARACTER && strcmp(target.id, actor->profile->id) == 0)
        return false;
    return rect_overlaps(
        sim->catalog->maps.items[catalog_map_at(sim->catalog, rect_first(object->rect))].rect,
        rect_within(actor->tile, sim->rules.view_distance));
}

static Errand errand_of(const Sim *sim, const Actor *actor, const Input *input) {
    Errand errand = {
        .kind = ERRAND_ACTION,
        .requested = actor->tile,
        .target = {.kind = input->target.kind, .id = text_copy(input->target.id), .tile = input->target.tile},
        .action = NEW(Action),
        .input_number = input->number};
    *errand.action = (Action){.name = text_copy(input->action_name),
                              .members = text_copy(input->text),
                              .token_no = input->token_no,
                              .sequence = input->token_no ? input->sequence : SEQUENCE_NONE,
                              .earlier_token_no = actor->sequence_token_no,
                              .earlier_sequence = actor->last_sequence};
    action_set_reach(sim, &errand);
    return errand;
}

static bool needs_no_walk(const Sim *sim, const Actor *actor, const Errand *errand) {
    if (!errand->target.kind)
        return true;
    MapObject stand_in;
    return errand->has_reach && !actor->frozen && actor->errand.kind == ERRAND_NONE &&
           reach_holds(sim, actor->tile, target_locate(sim, errand->target, &stand_in), errand->reach);
}

void action_begin(Sim *sim, Actor *actor, const Input *input) {
    Errand errand = errand_of(sim, actor, input);
    if (errand.action->sequence != SEQUENCE_NONE) {
        actor->sequence_token_no = input->token_no;
        actor->last_sequence = input->sequence;
    }
    if (cooldown_left_ms(sim, actor, errand.action)) {
        action_give_up(sim, actor, &errand, RECEIPT_COOLING_DOWN);
    } else if (errand.target.kind && !target_is_in_view(sim, actor, errand.target)) {
        action_give_up(sim, actor, &errand, RECEIPT_NOT_FOUND);
    } else if (needs_no_walk(sim, actor, &errand)) {
        action_perform(sim, actor, &errand);
    } else {
        errand_start(sim, actor, errand);
        if (errand.has_reach)
            errand_check(sim, actor);
        return;
    }
    errand_free(&errand);
}
