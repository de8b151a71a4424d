/* Applies clients' inputs. */
#include "sim/actor.h"
#include "sim/character.h"
#include "sim/errand.h"
#include "sim/events.h"

static void add_receipt(Sim *sim, const Input *input, ReceiptKind kind) {
    *ARRAY_ADD(&sim->tick->receipts) =
        (Receipt){.character_no = input->character_no, .input_number = input->number, .kind = kind};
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

/* Whether the client has been shown it: following must not find someone whom it cannot see. */
static bool is_in_view(const Sim *sim, const Actor *actor, Target target) {
    if (target.kind == TARGET_OBJECT)
        return catalog_find_object(sim->catalog, target.id) != NULL;
    const Actor *other = actor_find(sim, target);
    return other && other != actor &&
           rect_overlaps(sim->catalog->maps.items[other->map].rect,
                         rect_within(actor->tile, sim->rules.view_distance));
}

static void pursue(Sim *sim, Actor *actor, const Input *input, ErrandKind kind) {
    if (is_in_view(sim, actor, input->target))
        errand_start(sim, actor,
                     (Errand){.kind = kind,
                              .requested = actor->tile,
                              .target = {input->target.kind, text_copy(input->target.id), input->target.tile},
                              .action = text_copy(input->text),
                              .input_number = input->number});
    else if (kind == ERRAND_ACTION)
        add_receipt(sim, input, RECEIPT_NOT_FOUND);
}

static void act(Sim *sim, Actor *actor, const Input *input) {
    if (input->target.kind) {
        pursue(sim, actor, input, ERRAND_ACTION);
        return;
    }
    buffer_format(event_begin(sim, "action", actor), ",%s", input->text);
    event_end(sim);
    add_receipt(sim, input, RECEIPT_DONE);
}

void sim_apply_input(Sim *sim, const Input *input) {
    Actor *actor = table_get(&sim->characters_by_no, VALUE_KEY(input->character_no));
    sim->tick->last_input_number = input->number;
    if (!actor || actor_is_gone(actor)) {
        add_receipt(sim, input, RECEIPT_NOT_HERE);
        return;
    }
    /* A session's last sequence may have been read before another server's last commit. */
    if (input->kind == INPUT_ACTION && input->token_no && input->token_no == actor->sequence_token_no &&
        input->sequence <= actor->last_sequence) {
        add_receipt(sim, input, RECEIPT_DONE);
        return;
    }
    if (input->token_no) {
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
        actor->attached = true;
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
        pursue(sim, actor, input, ERRAND_FOLLOW);
        break;
    case INPUT_CHAT:
        change_set_text(sim, actor_announce(sim, actor, CHANGE_CHAT), input->text);
        break;
    case INPUT_ACTION:
        act(sim, actor, input);
        break;
    }
}
