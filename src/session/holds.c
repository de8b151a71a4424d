#include "session/holds.h"

#include "session/admission.h"
#include "session/messages.h"

#include <math.h>

RelayMessage relay_message_of_refusal(RelayKind kind, Refusal refusal) {
    return (RelayMessage){.kind = kind,
                          .status = refusal.status,
                          .code = refusal.code,
                          .reason = refusal.message,
                          .hint = refusal.hint,
                          .retry_after_ms = refusal.retry_after_ms};
}

Refusal refusal_of_relay_message(const RelayMessage *message) {
    return (Refusal){.status =
                         message->status >= 400 && message->status <= 599 ? (unsigned)message->status : 503,
                     .code = message->code,
                     .message = message->reason,
                     .hint = *message->hint ? message->hint : NULL,
                     .retry_after_ms = message->retry_after_ms};
}

void edge_channel_send(const Channel *channel, RelayMessage message) {
    const EdgeOrigin *origin = channel->origin;
    message.token_no = origin->token_no;
    message.hold_no = origin->hold_no;
    message.request_no = origin->request_no;
    origin->holds->edge->send(origin->holds->edge, message);
}

void edge_channel_refuse(const Channel *channel, Refusal refusal) {
    edge_channel_send(
        channel,
        relay_message_of_refusal(channel->kind == CHANNEL_HOLD ? RELAY_HOLD_ENDED : RELAY_REFUSAL, refusal));
}

void edge_channel_forget(Channel *channel) {
    EdgeOrigin *origin = channel->origin;
    if (channel->kind == CHANNEL_HOLD)
        table_remove(&origin->holds->by_token, VALUE_KEY(origin->token_no));
    link_remove(&origin->in_holds);
    free(origin);
}

void hold_confirm(Channel *hold) {
    Error reason;
    const Session *session = hold->session;
    hold->origin->was_admitted = true;
    if (world_may_be_stale(session->world) && world_is_paused(session->world, &reason))
        channel_refuse(hold, REFUSAL(503, "unavailable", reason.message));
    else
        edge_channel_send(hold, (RelayMessage){.kind = RELAY_HELD, .last_sequence = session->last_sequence});
}

static Channel *add_channel(Holds *holds, ChannelKind kind, const RelayMessage *message) {
    Channel *channel = channel_new(holds->world->clients, kind, NULL, NULL);
    channel->origin = NEW(EdgeOrigin);
    *channel->origin = (EdgeOrigin){.channel = channel,
                                    .holds = holds,
                                    .token_no = message->token_no,
                                    .hold_no = message->hold_no,
                                    .request_no = message->request_no};
    list_append(&holds->channels, &channel->origin->in_holds);
    return channel;
}

static void take_hold(Holds *holds, Channel *hold, const RelayMessage *message) {
    if (hold && hold->origin->hold_no == message->hold_no) {
        hold->origin->request_no = message->request_no;
        if (hold->session)
            hold_confirm(hold);
        return;
    }
    if (hold)
        channel_free(hold);
    hold = add_channel(holds, CHANNEL_HOLD, message);
    table_put(&holds->by_token, VALUE_KEY(hold->origin->token_no), hold);
    channel_admit(hold);
}

static void take_client_message(Holds *holds, Channel *hold, const RelayMessage *message) {
    Channel *channel = add_channel(holds, CHANNEL_RELAYED, message);
    channel->origin->socket_hold = message->flag ? hold : NULL;
    session_add_channel(hold->session, channel);
    message_handle(channel, message->body, message->body_size);
}

void holds_take(Holds *holds, const RelayMessage *message) {
    Channel *hold = table_get(&holds->by_token, VALUE_KEY(message->token_no));
    if (message->kind == RELAY_HOLD) {
        take_hold(holds, hold, message);
    } else if (!hold || hold->origin->hold_no != message->hold_no) {
        return; /* The edge is about to hear that it has ended. */
    } else if (message->kind == RELAY_RELEASE) {
        hold->origin->idle_seconds = fmax(0, (double)message->idle_ms / 1000);
        channel_free(hold);
    } else if (message->kind == RELAY_LET_GO && hold->session && hold->session->held_by == hold) {
        session_let_go(hold->session);
    } else if (message->kind == RELAY_CLIENT_MESSAGE && hold->session) {
        take_client_message(holds, hold, message);
    }
}

void holds_free(Holds *holds) {
    LIST_EACH (EdgeOrigin, origin, &holds->channels, in_holds)
        channel_free(origin->channel);
    table_free(&holds->by_token);
}
