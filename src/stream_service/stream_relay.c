#include "stream_service/stream_relay.h"

#include "base/json.h"
#include "session/holds.h"

static void send_with_json(Peer *peer, RelayMessage message, const json_t *value) {
    Buffer text = {0};
    if (value)
        buffer_add_json(&text, value);
    message.body = text.data;
    message.body_size = text.size;
    peer->send(peer, message);
    buffer_free(&text);
}

static void relay_definitions(const json_t *definitions, void *peer) {
    send_with_json(peer, (RelayMessage){.kind = RELAY_STREAM_DEFINITIONS}, definitions);
}

void stream_call_relay(const StreamCall *call, Peer *peer) {
    send_with_json(peer,
                   (RelayMessage){.kind = RELAY_STREAM_CALL,
                                  .status = call->kind,
                                  .stream = call->stream,
                                  .character_id = call->character_id},
                   call->value);
}

static void relay_call(const StreamCall *call, void *peer) {
    stream_call_relay(call, peer);
}

void streams_relay_all(const StreamSet *streams, Peer *edge) {
    stream_set_restate(streams, (StreamObserver){relay_definitions, relay_call, edge});
}

void streams_relay_changes(StreamSet *streams, Peer *edges) {
    stream_set_observe(streams,
                       edges ? (StreamObserver){relay_definitions, relay_call, edges} : (StreamObserver){0});
}

/* The sender has checked it, and has logged what was wrong. */
void streams_apply(StreamSet *streams, const RelayMessage *message) {
    if (message->kind != RELAY_STREAM_CALL && message->kind != RELAY_STREAM_DEFINITIONS)
        return;
    Error ignored;
    json_t *value = json_read_any(message->body);
    StreamCall call = {(StreamCallKind)message->status, message->stream,
                       *message->character_id ? message->character_id : NULL, value};
    bool is_done = message->kind == RELAY_STREAM_DEFINITIONS
                       ? stream_set_define(streams, value, &ignored)
                       : message->status >= 0 && message->status <= STREAM_URGENT &&
                             stream_set_call(streams, &call, &ignored) == STREAM_DONE;
    (void)is_done;
    json_decref(value);
}

typedef struct {
    StreamWaiter waiter;
    Peer *edge;
    int64_t request_no;
    Link in_syncs;
} Sync;

static void answer_sync(Peer *edge, int64_t request_no, const Refusal *failure) {
    RelayMessage answer = relay_message_of_refusal(RELAY_STREAM_SYNCED, failure ? *failure : (Refusal){0});
    answer.request_no = request_no;
    edge->send(edge, answer);
}

static void sync_free(Sync *sync) {
    link_remove(&sync->waiter.in_runner);
    link_remove(&sync->in_syncs);
    free(sync);
}

static void finish_sync(StreamWaiter *waiter, const Refusal *failure) {
    Sync *sync = CONTAINER_OF(waiter, Sync, waiter);
    answer_sync(sync->edge, sync->request_no, failure);
    sync_free(sync);
}

void stream_syncs_free(Link *syncs) {
    LIST_EACH (Sync, sync, syncs, in_syncs)
        sync_free(sync);
}

void streams_take_from_edge(ServedWorld *world, Peer *edge, Link *syncs, const RelayMessage *message) {
    if (message->kind == RELAY_STREAM_CALL) {
        stream_runner_apply(world->stream_runner, message);
    } else if (message->kind == RELAY_STREAM_SYNC && !message->flag) {
        answer_sync(edge, message->request_no, NULL);
    } else if (message->kind == RELAY_STREAM_SYNC) {
        Sync *sync = NEW(Sync);
        *sync = (Sync){.waiter = {.resume = finish_sync}, .edge = edge, .request_no = message->request_no};
        list_append(syncs, &sync->in_syncs);
        stream_runner_refresh(world->stream_runner, &sync->waiter);
    }
}
