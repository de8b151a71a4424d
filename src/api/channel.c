#include "api/channel.h"

#include "api/admission.h"
#include "api/answers.h"
#include "api/auth.h"
#include "api/delivery.h"
#include "api/session.h"
#include "api/waking.h"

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

Channel *channel_new(Api *api, ChannelKind kind, Request *request, const char *token) {
    Channel *channel = NEW(Channel);
    *channel = (Channel){.api = api,
                         .kind = kind,
                         .request = request,
                         .hash = token_hash_of(token),
                         .timer = {.fire = take_timer}};
    /* A client may close its sending side after a POST and still want it applied. */
    if (kind == CHANNEL_POLL) {
        request->hung_up = take_hang_up;
        request->owner = channel;
    }
    list_append(&api->channels, &channel->in_api);
    api->channel_counts[kind]++;
    return channel;
}

void channel_free(Channel *channel) {
    if (channel->session)
        session_remove_channel(channel->session, channel);
    if (channel->lookup)
        lookup_abandon(channel->lookup);
    loop_cancel_timer(channel->api->loop, &channel->timer);
    link_remove(&channel->in_api);
    channel->api->channel_counts[channel->kind]--;
    buffer_free(&channel->answers);
    ARRAY_FREE(&channel->awaited);
    free(channel);
}

void channel_refuse(Channel *channel, Refusal refusal) {
    if (channel->kind == CHANNEL_SOCKET)
        socket_close(channel->socket, 4000 + refusal.status, refusal.code);
    else
        answer_refusal(channel->request, refusal);
    channel_free(channel);
}

void channel_wake(Channel *channel) {
    if (channel->session && !link_is_listed(&channel->in_due))
        list_append(&channel->api->due, &channel->in_due);
}

void channel_answer(Channel *channel, int64_t sequence, bool lazy) {
    Api *api = channel->api;
    wire_reply_to(&api->text, sequence);
    if (channel->kind != CHANNEL_SOCKET) {
        api->bytes_sent += api->text.size;
        answer_json(channel->request, api->text.data, api->text.size);
        channel_free(channel);
        return;
    }
    buffer_add(&channel->answers, buffer_text(&api->text), api->text.size + 1);
    if (lazy)
        channel_wake_later(channel);
    else
        channel_wake(channel);
}

void channel_answer_ack(Channel *channel, int64_t sequence, bool lazy) {
    buffer_add_text(api_text(channel->api), "{\"type\":\"ack\",\"payload\":{}}");
    channel_answer(channel, sequence, lazy);
}

void channel_answer_refusal(Channel *channel, int64_t sequence, Refusal refusal) {
    if (channel->kind != CHANNEL_SOCKET) {
        channel_refuse(channel, refusal);
        return;
    }
    Buffer *text = api_text(channel->api);
    buffer_add_text(text, "{\"type\":\"error\",\"payload\":{");
    wire_error(text, refusal.code, refusal.message, refusal.url);
    buffer_add_text(text, "}}");
    channel_answer(channel, sequence, false);
}

Channel *channel_take_awaiting(Session *session, int64_t input_number, int64_t *sequence) {
    LIST_EACH (Channel, channel, &session->channels, in_session) {
        ARRAY_EACH (awaited, &channel->awaited) {
            if (awaited->input_number == input_number) {
                *sequence = awaited->sequence;
                *awaited = channel->awaited.items[--channel->awaited.count];
                return channel;
            }
        }
    }
    return NULL;
}
