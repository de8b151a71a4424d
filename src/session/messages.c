/* Checks a client's message, hands it to its world, and answers it. */
#include "session/messages.h"

#include "base/clock.h"
#include "base/json.h"
#include "session/actions.h"
#include "session/answers.h"
#include "session/channel.h"
#include "session/forwarding.h"
#include "session/holds.h"
#include "session/served_world.h"
#include "session/session.h"

#include <math.h>

static double take_message_turn(Session *session) {
    const Settings *settings = session->world->clients->settings;
    return rate_limit_take(&session->messages, settings->messages_per_second, settings->message_burst);
}

void message_send_late(Timer *timer) {
    Session *session = CONTAINER_OF(timer, Session, late_timer);
    double wait = take_message_turn(session);
    if (wait > 0)
        loop_set_timer(session->world->clients->loop, timer, clock_seconds() + wait);
    else
        session_send(session, &session->late);
}

static void accept_sequence(Channel *channel, ClientMessage *message) {
    Session *session = channel->session;
    if (message->input.kind == INPUT_DIRECTION)
        session->held_by = channel->origin                   ? channel->origin->socket_hold
                           : channel->kind == CHANNEL_SOCKET ? channel
                                                             : NULL;
    if (message->sequence == NO_SEQUENCE)
        return;
    message->input.token_no = session->token_no;
    message->input.sequence = session->last_sequence = message->sequence;
}

static void keep_for_later(Channel *channel, ClientMessage *message, double wait) {
    Session *session = channel->session;
    accept_sequence(channel, message);
    if (!message->input.token_no) {
        message->input.token_no = session->late.token_no;
        message->input.sequence = session->late.sequence;
    }
    session->late = message->input;
    if (!session->late_timer.when.place)
        loop_set_timer(channel->clients->loop, &session->late_timer, clock_seconds() + wait);
    channel_answer_ack(channel, message->sequence, true);
}

static bool target_is_known(const Session *session, Target target, Error *error) {
    const Feed *feed = session->world->feed;
    CharacterState state = session_character(session);
    if (target.kind == TARGET_OBJECT)
        return catalog_find_object(feed_gates(feed)->catalog, target.id) ||
               FAIL(error, "object \"%s\" does not exist", target.id);
    if (target.kind == TARGET_TILE)
        return feed_can_see_tile(feed, state.tile, target.tile) ||
               FAIL(error, "tile %d,%d is not in view", target.tile.x, target.tile.y);
    if (target.kind == TARGET_CHARACTER && strcmp(target.id, state.profile->id) == 0)
        return FAIL(error, "a character cannot be its own target");
    return (target.kind == TARGET_PROP
                ? feed_can_see_prop(feed, state.tile, target.id)
                : feed_can_see(feed, state.tile, target.kind == TARGET_NPC, target.id)) ||
           FAIL(error, "%s \"%s\" is not in view", target_key(target.kind), target.id);
}

void message_owe_snapshot(Channel *channel, int64_t sequence) {
    if (channel->owes_snapshot)
        channel_answer_ack(channel, channel->snapshot_sequence, true); /* One snapshot serves both. */
    channel->owes_snapshot = true;
    channel->snapshot_sequence = sequence;
    channel->answer_by = clock_seconds();
    channel_wake(channel);
}

static void request_snapshot(Channel *channel, ClientMessage *message) {
    Error reason;
    /* It has no effect to store its sequence with, and a paused world's inbox must not grow. */
    if (message->input.token_no && !world_is_paused(channel->session->world, &reason))
        session_send(channel->session, &message->input);
    if (channel->origin) {
        edge_channel_send(channel, (RelayMessage){.kind = RELAY_SNAPSHOT_DUE});
        channel_free(channel);
    } else {
        message_owe_snapshot(channel, message->sequence);
    }
}

static void apply(Channel *channel, ClientMessage *message) {
    InputKind kind = message->input.kind;
    if (kind == INPUT_ACTION && !action_pay(channel, message))
        return;
    accept_sequence(channel, message);
    if (message->wants_snapshot) {
        request_snapshot(channel, message);
    } else if (kind == INPUT_INTENT) {
        intent_handle(channel, message);
    } else if (kind == INPUT_ACTION) {
        action_send(channel, message);
    } else {
        session_send(channel->session, &message->input);
        channel_answer_ack(channel, message->sequence, kind == INPUT_DIRECTION);
    }
}

static Refusal check_chat(const Session *session) {
    if (feed_rules(session->world->feed)->chat == CHAT_OFF)
        return REFUSAL(403, "forbidden", "chat is off in this world");
    double muted_seconds = session_character(session).muted_until - clock_unix_seconds();
    if (muted_seconds <= 0)
        return (Refusal){0};
    Refusal refusal = REFUSAL(403, "muted", "the character is muted");
    refusal.retry_after_ms = (int64_t)fmin(ceil(muted_seconds * 1000), (double)JSON_MAX_WHOLE);
    return refusal;
}

/* A status of 0 lets the message through. */
static Refusal check(const Session *session, const ClientMessage *message, Error *error) {
    const char *world = feed_rules(session->world->feed)->world;
    if (!message->wants_snapshot && world_is_paused(session->world, error))
        return REFUSAL(503, "unavailable", error->message);
    if (message->world && strcmp(message->world, world) != 0) {
        error_set(error, "world is \"%s\", but the character is in \"%s\"", message->world, world);
        return REFUSAL(409, "wrong_world", error->message);
    }
    if (message->input.kind == INPUT_ACTION && !action_target_fits(session, &message->input, error))
        return REFUSAL(400, "wrong_target", error->message);
    if (message->input.target.kind && !target_is_known(session, message->input.target, error))
        return REFUSAL(404, "not_found", error->message);
    return message->input.kind == INPUT_CHAT ? check_chat(session) : (Refusal){0};
}

/* To a repeated action, `duplicate` is as good as `ack`. */
static void answer_duplicate(Channel *channel, const ClientMessage *message) {
    const Session *session = channel->session;
    if (message->input.kind == INPUT_ACTION && action_refuse_repeat(channel, message->sequence))
        return;
    buffer_format(clients_text(channel->clients),
                  "{\"type\":\"duplicate\",\"payload\":{\"last_sequence\":%lld%s}}",
                  (long long)session->last_sequence,
                  action_has_handler(session, message->input.action_name) ? "," RESULT_FOLLOWS : "");
    channel_answer(channel, message->sequence, false);
}

static void handle(Channel *channel, ClientMessage *message) {
    Session *session = channel->session;
    InputKind kind = message->input.kind;
    if (message->sequence != NO_SEQUENCE && message->sequence <= session->last_sequence) {
        answer_duplicate(channel, message);
        return;
    }
    Error error;
    Refusal refusal = check(session, message, &error);
    /* What was kept for later has the next turn, so that nothing overtakes it. */
    double wait = refusal.status ? 0 : session->late.kind != INPUT_NOTHING ? 1 : take_message_turn(session);
    if (refusal.status) {
        channel_answer_refusal(channel, message->sequence, refusal);
    } else if (wait == 0) {
        apply(channel, message);
    } else if (kind == INPUT_INTENT || kind == INPUT_DIRECTION || kind == INPUT_STOP) {
        keep_for_later(channel, message, wait);
    } else {
        error_set(&error, "this token sends more than %d messages a second",
                  channel->clients->settings->messages_per_second);
        channel_answer_refusal(channel, message->sequence, REFUSAL(429, "rate_limited", error.message));
    }
}

void message_handle(Channel *channel, const char *bytes, size_t size) {
    ClientMessage message;
    Error error;
    const char *code = client_message_read(bytes, size, &message, &error);
    if (code)
        channel_answer_refusal(channel, message.sequence, REFUSAL(400, code, error.message));
    else if (channel->session->forwarding)
        forwarding_send(channel, &message, bytes, size);
    else
        handle(channel, &message);
    client_message_free(&message);
}
