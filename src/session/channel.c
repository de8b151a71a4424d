#include "session/channel.h"

#include "session/admission.h"
#include "session/answers.h"
#include "session/delivery.h"
#include "session/holds.h"
#include "session/session.h"
#include "session/waking.h"

static void take_hang_up(void *owner) {
    channel_refuse(owner, REFUSAL(503, "unavailable", "the client has closed its side of the connection"));
}

static void take_timer(Timer *timer) {
    Channel *channel = CONTAINER_OF(timer, Channel, timer);
    if (channel->session)
        channel_deliver(channel);
    else
        channel_admit(channel);
}

Channel *channel_new(Clients *clients, ChannelKind kind, Request *request, const char *token) {
    Channel *channel = NEW(Channel);
    *channel = (Channel){.clients = clients, .kind = kind, .request = request, .timer = {.fire = take_timer}};
    if (request) {
        channel->hash = token_hash_of(token);
        request_set_account(request, &channel->hash);
    }
    /* A client may close its sending side after a POST and still want it applied. */
    if (request && kind == CHANNEL_POLL) {
        request->hung_up = take_hang_up;
        request->owner = channel;
    }
    list_append(&clients->channels, &channel->in_clients);
    clients->channel_counts[kind]++;
    return channel;
}

void channel_free(Channel *channel) {
    if (channel->session)
        session_remove_channel(channel->session, channel);
    if (channel->lookup)
        lookup_abandon(channel->lookup);
    if (channel->origin)
        edge_channel_forget(channel);
    loop_cancel_timer(channel->clients->loop, &channel->timer);
    link_remove(&channel->in_clients);
    channel->clients->channel_counts[channel->kind]--;
    buffer_free(&channel->answers);
    ARRAY_FREE(&channel->awaited);
    free(channel);
}

void channel_refuse(Channel *channel, Refusal refusal) {
    if (channel->kind == CHANNEL_SOCKET)
        socket_close(channel->socket, 4000 + refusal.status, refusal.code);
    else if (channel->origin)
        edge_channel_refuse(channel, refusal);
    else
        answer_refusal(channel->request, refusal);
    channel_free(channel);
}

void channel_wake(Channel *channel) {
    if (channel->session && !channel->origin && !link_is_listed(&channel->in_due))
        list_append(&channel->clients->due, &channel->in_due);
}

void channel_answer(Channel *channel, int64_t sequence, bool lazy) {
    Clients *clients = channel->clients;
    if (channel->origin) {
        edge_channel_send(channel, (RelayMessage){.kind = RELAY_ANSWER,
                                                  .flag = lazy,
                                                  .body = clients->text.data,
                                                  .body_size = clients->text.size});
        channel_free(channel);
        return;
    }
    wire_reply_to(&clients->text, sequence);
    if (channel->kind != CHANNEL_SOCKET) {
        clients->bytes_sent += clients->text.size;
        answer_json(channel->request, clients->text.data, clients->text.size);
        channel_free(channel);
        return;
    }
    buffer_add(&channel->answers, buffer_text(&clients->text), clients->text.size + 1);
    if (lazy)
        channel_wake_later(channel);
    else
        channel_wake(channel);
}

void channel_answer_ack(Channel *channel, int64_t sequence, bool lazy) {
    buffer_add_text(clients_text(channel->clients), "{\"type\":\"ack\",\"payload\":{}}");
    channel_answer(channel, sequence, lazy);
}

void channel_answer_refusal(Channel *channel, int64_t sequence, Refusal refusal) {
    if (channel->kind != CHANNEL_SOCKET) {
        channel_refuse(channel, refusal);
        return;
    }
    Buffer *text = clients_text(channel->clients);
    buffer_add_text(text, "{\"type\":\"error\",\"payload\":{");
    refusal_write(text, refusal);
    buffer_add_text(text, "}}");
    channel_answer(channel, sequence, false);
}

Channel *channel_take_awaiting(Session *session, int64_t input_number, PendingAnswer *taken) {
    LIST_EACH (Channel, channel, &session->channels, in_session) {
        ARRAY_EACH (awaited, &channel->awaited) {
            if (awaited->input_number == input_number) {
                *taken = *awaited;
                *awaited = channel->awaited.items[--channel->awaited.count];
                return channel;
            }
        }
    }
    return NULL;
}
