#include "session/actions.h"

#include <stdio.h>

enum { MOST_FAILURES_KEPT = 256 };

bool action_pay(Channel *channel, const ClientMessage *message) {
    Clients *clients = channel->clients;
    int rate = clients->settings->action_bytes_per_second;
    double wait = action_budget_spend(&clients->action_budgets, channel->session->token_no,
                                      strlen(message->input.text), rate);
    if (wait == 0)
        return true;
    Error cause;
    char seconds[16];
    snprintf(seconds, sizeof seconds, "%d", (int)wait + 1);
    error_set(&cause, "this token's actions hold more than %d bytes a second", rate);
    Refusal refusal = REFUSAL(429, "rate_limited", cause.message);
    refusal.hint = seconds;
    channel_answer_refusal(channel, message->sequence, refusal);
    return false;
}

bool action_has_handler(const Session *session, const char *name) {
    const ActionDefinition *action = definitions_find_action(feed_definitions(session->world->feed), name);
    return action && action->has_handler;
}

bool action_target_fits(const Session *session, const Input *input, Error *error) {
    const ActionDefinition *action =
        definitions_find_action(feed_definitions(session->world->feed), input->action_name);
    if (!action || !action->target || action->target == input->target.kind)
        return true;
    error_set(error, "action \"%s\" needs a target of the kind \"%s\"", action->name,
              TARGET_KIND_NAMES[action->target]);
    return false;
}

void action_send(Channel *channel, ClientMessage *message) {
    Session *session = channel->session;
    FailedActions *failed = &session->failed_actions;
    size_t kept = 0;
    /* A sequence that was given back may be used again. */
    ARRAY_EACH (action, failed)
        if (action->sequence != message->sequence)
            failed->items[kept++] = *action;
    failed->count = kept;

    PendingAnswer *awaited = ARRAY_ADD(&channel->awaited);
    snprintf(awaited->action_name, sizeof awaited->action_name, "%s", message->input.action_name);
    message->input.token_no = session->token_no; /* For its result, even if it has no sequence. */
    message->input.sequence = awaited->sequence = message->sequence;
    awaited->input_number = session_send(session, &message->input);
}

static Refusal refusal_of_outcome(ReceiptKind kind) {
    switch (kind) {
    case RECEIPT_NOT_FOUND:
        return REFUSAL(404, "not_found", "the action's target is no longer in view");
    case RECEIPT_BLOCKED:
        return REFUSAL(409, "conflict", "the walk to the action's target was blocked");
    case RECEIPT_REPLACED:
        return REFUSAL(409, "conflict", "the walk to the action's target was replaced");
    default:
        return REFUSAL(409, "conflict", "the action did not happen; send it again with a higher sequence");
    }
}

static int64_t committed_sequence(const Session *session) {
    CharacterState state = session_character(session);
    return state.sequence_token_no == session->token_no ? state.last_sequence : NO_SEQUENCE;
}

static void note_failure(Session *session, const Receipt *receipt) {
    FailedActions *failed = &session->failed_actions;
    if (receipt->token_no != session->token_no || receipt->sequence == NO_SEQUENCE)
        return;
    if (failed->count == MOST_FAILURES_KEPT)
        memmove(failed->items, failed->items + 1, --failed->count * sizeof(FailedAction));
    *ARRAY_ADD(failed) = (FailedAction){receipt->sequence, receipt->kind};
    if (receipt->kind == RECEIPT_COOLING_DOWN && receipt->sequence == session->last_sequence)
        session->last_sequence = committed_sequence(session);
}

void action_settle(Session *session, const Receipt *receipt) {
    if (receipt->kind != RECEIPT_DONE)
        note_failure(session, receipt);
    PendingAnswer awaited;
    Channel *channel = channel_take_awaiting(session, receipt->input_number, &awaited);
    if (!channel)
        return;
    if (receipt->kind == RECEIPT_DONE) {
        buffer_format(clients_text(channel->clients), "{\"type\":\"ack\",\"payload\":{%s}}",
                      action_has_handler(session, awaited.action_name) ? RESULT_FOLLOWS : "");
        channel_answer(channel, awaited.sequence, false);
    } else if (receipt->kind == RECEIPT_COOLING_DOWN) {
        Error cause;
        error_set(&cause, "action \"%s\" is cooling down", awaited.action_name);
        Refusal refusal = REFUSAL(409, "cooling_down", cause.message);
        refusal.retry_after_ms = receipt->retry_after_ms;
        channel_answer_refusal(channel, awaited.sequence, refusal);
    } else {
        channel_answer_refusal(channel, awaited.sequence, refusal_of_outcome(receipt->kind));
    }
}

static bool may_be_under_way(const Session *session, int64_t sequence) {
    int64_t committed = feed_last_input_number(session->world->feed);
    if (session->action_number > committed || (session->attach_number > committed && session->stored.errand))
        return true;
    CharacterState state = session_character(session);
    return state.sequence_token_no == session->token_no && state.action_sequence == sequence;
}

/* A status of 0 if the first one's event was committed. */
static Refusal check_repeat(const Session *session, int64_t sequence) {
    ARRAY_EACH (action, &session->failed_actions)
        if (action->sequence == sequence)
            return refusal_of_outcome(action->kind);
    if (may_be_under_way(session, sequence))
        return REFUSAL(503, "unavailable",
                       "an earlier action is not committed yet; retry this one with the same sequence");
    /* It failed just before this session began, and the world has given its sequence back. */
    int64_t committed = feed_last_input_number(session->world->feed);
    if (session->attach_number <= committed && !session->sequence_number &&
        sequence > committed_sequence(session))
        return refusal_of_outcome(RECEIPT_BLOCKED);
    return (Refusal){0};
}

bool action_refuse_repeat(Channel *channel, int64_t sequence) {
    Refusal refusal = check_repeat(channel->session, sequence);
    if (refusal.status)
        channel_answer_refusal(channel, sequence, refusal);
    return refusal.status != 0;
}
