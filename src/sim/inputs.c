/* Applies clients' inputs. */
#include "sim/actions.h"
#include "sim/actor.h"
#include "sim/character.h"
#include "sim/errand.h"
#include "sim/events.h"

static void add_receipt(Sim *sim, const Input *input, ReceiptKind kind) {
    *ARRAY_ADD(&sim->tick->receipts) = (Receipt){.character_no = input->character_no,
                                                 .input_number = input->number,
                                                 .kind = kind,
                                                 .token_no = input->token_no,
                                                 .sequence = input->sequence};
    sim->wants_commit = true;
}

static void hold(Sim *sim, Actor *actor, Direction direction) {
    if (actor->frozen)
        return;
    /* Letting go of a key must not end a walk that a click began. */
    if (direction_moves(direction)) {
        errand_drop(sim, actor);
        actor->tapped = direction;
    }
    if (direction_moves(direction) != direction_moves(actor->held))
        actor->unsaved |= UNSAVED_ROW;
    actor->held = direction;
}

static void detach(Sim *sim, Actor *actor) {
    actor->attached = false;
    hold(sim, actor, (Direction){0});
    if (actor->errand.kind == ERRAND_FOLLOW)
        errand_end(sim, actor, STATUS_BLOCKED, REASON_STOPPED);
}

static void apply_intent(Sim *sim, Actor *actor, const Input *input) {
    bool is_standing = actor->errand.kind == ERRAND_NONE && !direction_moves(actor->held);
    if (input->answer == ANSWER_BLOCKED)
        errand_halt(sim, actor, REASON_NO_PATH);
    else if (input->answer == ANSWER_STARTED || !is_standing)
        errand_start(sim, actor,
                     (Errand){.kind = ERRAND_WALK, .requested = input->requested, .nearest = input->nearest});
}

static void follow(Sim *sim, Actor *actor, Target target) {
    if (target_is_in_view(sim, actor, target))
        errand_start(
            sim, actor,
            (Errand){.kind = ERRAND_FOLLOW,
                     .requested = actor->tile,
                     .target = {.kind = target.kind, .id = text_copy(target.id), .tile = target.tile}});
}

/* The client side refuses these too, but it may have let one through just before a mute. */
static void chat(Sim *sim, Actor *actor, const char *text) {
    if (sim->rules.chat == CHAT_OFF || actor->muted_until > sim->now)
        return;
    change_set_text(sim, actor_announce(sim, actor, CHANGE_CHAT), text);
    if (sim->rules.chat == CHAT_LOGGED) {
        buffer_format(event_begin(sim, "chat", actor), ",\"text\":%s", text);
        event_end(sim);
    }
    sim->wants_commit = true;
}

/* A session's last sequence may have been read before another server's last commit. */
static bool answer_repeated_action(Sim *sim, Actor *actor, const Input *input) {
    if (!input->token_no || input->sequence == SEQUENCE_NONE || input->token_no != actor->sequence_token_no ||
        input->sequence > actor->last_sequence)
        return false;
    const Action *under_way = actor->errand.action;
    if (under_way && under_way->token_no == input->token_no && under_way->sequence == input->sequence)
        actor->errand.input_number = input->number;
    else
        add_receipt(sim, input, RECEIPT_DONE);
    return true;
}

void sim_apply_input(Sim *sim, const Input *input) {
    Actor *actor = table_get(&sim->characters_by_no, VALUE_KEY(input->character_no));
    sim->tick->last_input_number = input->number;
    if (!actor || actor_is_gone(actor)) {
        add_receipt(sim, input, RECEIPT_NOT_HERE);
        return;
    }
    if (input->kind == INPUT_ACTION && answer_repeated_action(sim, actor, input))
        return;
    actor_touch(sim, actor);
    if (input->token_no && input->kind != INPUT_ACTION) {
        actor->sequence_token_no = input->token_no;
        actor->last_sequence = input->sequence;
        actor->unsaved |= UNSAVED_ROW;
    }
    if (input->kind != INPUT_DETACH && input->kind != INPUT_LOGOUT)
        character_arrive(sim, actor);
    switch (input->kind) {
    case INPUT_NOTHING:
        break;
    case INPUT_ATTACH:
        actor->attached = sim->wants_commit = true;
        actor->present_until_tick = 0; /* The client's grace time is counted where its requests arrive. */
        actor->unsaved |= UNSAVED_ROW;
        break;
    case INPUT_DETACH:
        detach(sim, actor);
        break;
    case INPUT_LOGOUT:
        character_leave(sim, actor);
        break;
    case INPUT_INTENT:
        apply_intent(sim, actor, input);
        break;
    case INPUT_DIRECTION:
        hold(sim, actor, input->direction);
        break;
    case INPUT_STOP:
        errand_halt(sim, actor, REASON_STOPPED);
        break;
    case INPUT_FOLLOW:
        follow(sim, actor, input->target);
        break;
    case INPUT_CHAT:
        chat(sim, actor, input->text);
        break;
    case INPUT_ACTION:
        action_begin(sim, actor, input);
        break;
    }
}
