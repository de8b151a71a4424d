/* Gives a channel what it is owed: answers, the feed from its cursor or else a snapshot, and streams. */
#include "session/delivery.h"

#include "base/clock.h"
#include "session/answers.h"
#include "session/channel.h"
#include "session/forwarding.h"
#include "session/pacing.h"
#include "session/served_world.h"
#include "session/session.h"

#include <math.h>

enum { SNAPSHOTS_A_SECOND = 2, CURSOR_REFRESH_SECONDS = 10, SNAPSHOT_PATIENCE_SECONDS = 5 };

typedef struct {
    Channel *channel;
    Batch *batch;
    Buffer *packets; /* Stream packets that follow the batch, each after its size. */
    double now;
    double retry_at; /* If a snapshot has to wait. */
    bool lacks_snapshot;
} Delivery;

static void add_text(Delivery *delivery) {
    const Buffer *text = &delivery->channel->clients->text;
    batch_add(delivery->batch, text->data, text->size);
}

static Reading begin_reading(const Delivery *delivery) {
    const Channel *channel = delivery->channel;
    return (Reading){.character_no = channel->session->character_no,
                     .token_no = channel->session->token_no,
                     .detail = channel->detail,
                     .now = delivery->now,
                     .cursor = channel->cursor,
                     .small_batches = channel->kind == CHANNEL_SOCKET};
}

/* Into the scratch text. False while the character's presence is not committed, the view may be stale, or
 * snapshots come too fast; and if the batch has failed. */
static bool write_snapshot(Delivery *delivery) {
    Channel *channel = delivery->channel;
    Session *session = channel->session;
    CharacterState state;
    delivery->lacks_snapshot = true;
    if ((session->forwarding && !forwarding_confirms(channel)) ||
        !feed_find(session->world->feed, session->character_no, &state) ||
        !session->world->streams_are_loaded || world_may_be_stale(session->world))
        return false;
    double wait = rate_limit_take(&session->snapshots, SNAPSHOTS_A_SECOND, SNAPSHOTS_A_SECOND);
    if (wait > 0) {
        delivery->retry_at = delivery->now + wait;
        return false;
    }
    Buffer streams = {0};
    stream_set_write_list(session->world->streams, &streams);
    SnapshotRequest request = {session->character_no,
                               session->token_no,
                               session->last_sequence == NO_SEQUENCE ? 0 : session->last_sequence,
                               channel->detail,
                               delivery->now,
                               delivery->batch->server_time,
                               buffer_text(&streams),
                               stream_set_snapshot_serial(session->world->streams)};
    delivery->batch->failed |= !feed_write_snapshot(session->world->feed, clients_text(channel->clients),
                                                    &request, &channel->cursor);
    buffer_free(&streams);
    if (delivery->batch->failed)
        return false;
    channel->clients->snapshots_sent++;
    channel->confirmation_no = 0;
    delivery->lacks_snapshot = false;
    return true;
}

static ServedWorld *world_of_cursor(const Channel *channel) {
    ServedWorld *world = channel->cursor.feed_id ? channel->session->world : NULL;
    for (size_t position = 0;
         world && (uint64_t)feed_rules(world->feed)->world_no != channel->cursor.world_no;)
        world = table_next(&channel->clients->worlds, &position);
    return world;
}

static void add_world_changed(Delivery *delivery, const char *world) {
    Clients *clients = delivery->channel->clients;
    wire_world_changed(clients_text(clients), world, world_url(clients, world));
    add_text(delivery);
    delivery->channel->cursor = (Cursor){0};
}

static void add_stream(const StreamSend *send, void *context) {
    Delivery *delivery = context;
    if (delivery->channel->binary && send->packet.size) {
        buffer_add(delivery->packets, &send->packet.size, sizeof send->packet.size);
        buffer_add(delivery->packets, send->packet.data, send->packet.size);
    } else {
        batch_add(delivery->batch, send->json.data, send->json.size);
    }
}

static void add_streams(Delivery *delivery) {
    const Session *session = delivery->channel->session;
    Cursor *cursor = &delivery->channel->cursor;
    uint64_t serial = stream_set_serial(session->world->streams);
    if (cursor->stream_serial != serial)
        stream_set_visit(session->world->streams, session->stored.profile->id, cursor->stream_serial,
                         add_stream, delivery);
    cursor->stream_serial = serial;
}

/* That world may be gone by now. */
static bool names_a_world(const Channel *channel) {
    uint64_t world_no = channel->cursor.world_no;
    return world_no && (world_no <= (uint64_t)channel->clients->runtime->directory->highest_world_no ||
                        world_no < (uint64_t)feed_rules(channel->session->world->feed)->world_no);
}

static void add_snapshot(Delivery *delivery) {
    Channel *channel = delivery->channel;
    const Rules *rules = feed_rules(channel->session->world->feed);
    /* Only if its own world could not tell it, as when that one is on another server. */
    if (channel->cursor.world_no != (uint64_t)rules->world_no && names_a_world(channel))
        add_world_changed(delivery, rules->world);
    Cursor replaced = channel->cursor;
    if (!write_snapshot(delivery))
        return;
    if (channel->owes_snapshot)
        wire_reply_to(&channel->clients->text, channel->snapshot_sequence);
    channel->owes_snapshot = false;
    add_text(delivery);
    if (feed_write_missed_ending(channel->session->world->feed, clients_text(channel->clients),
                                 channel->session->character_no, replaced))
        add_text(delivery);
    Reading reading = begin_reading(delivery);
    feed_add_results(channel->session->world->feed, &reading, delivery->batch);
    channel->cursor = reading.cursor;
    add_streams(delivery);
}

static void add_news(Delivery *delivery) {
    Channel *channel = delivery->channel;
    ServedWorld *world = channel->owes_snapshot ? NULL : world_of_cursor(channel);
    Reading reading = begin_reading(delivery);
    ReadResult result = world ? feed_read(world->feed, &reading, delivery->batch) : READ_NEEDS_SNAPSHOT;
    channel->cursor = reading.cursor;
    if (result == READ_DEPARTED) {
        add_world_changed(delivery, reading.new_world);
        channel_wake(channel);
    } else if (result == READ_MORE) {
        channel_wake(channel);
    } else if (result == READ_NEEDS_SNAPSHOT || world != channel->session->world) {
        add_snapshot(delivery);
    } else {
        add_streams(delivery);
    }
}

static Delivery begin_delivery(Channel *channel) {
    Clients *clients = channel->clients;
    link_remove(&channel->in_due);
    link_remove(&channel->in_later);
    batch_begin(&clients->batch, false, clock_unix_seconds());
    clients->packets.size = 0;
    return (Delivery){.channel = channel,
                      .batch = &clients->batch,
                      .packets = &clients->packets,
                      .now = clock_seconds(),
                      .retry_at = INFINITY};
}

static void wait_for_snapshot(Delivery *delivery) {
    Channel *channel = delivery->channel;
    const ServedWorld *world = channel->session->world;
    double give_up_at =
        channel->answer_by + SNAPSHOT_PATIENCE_SECONDS + 2 * feed_rules(world->feed)->tick_ms / 1000;
    Error reason;
    if (delivery->batch->failed)
        channel_refuse(channel, refusal_of_room(ROOM_NONE));
    else if (isinf(delivery->retry_at) && world_is_paused(world, &reason))
        channel_refuse(channel, REFUSAL(503, "unavailable", reason.message));
    else if (delivery->now >= give_up_at)
        channel_refuse(
            channel,
            isinf(delivery->retry_at)
                ? REFUSAL(503, "unavailable", "the character's presence has not been committed yet")
                : REFUSAL(429, "rate_limited", "this token asks for more than 2 snapshots a second"));
    else
        loop_set_timer(channel->clients->loop, &channel->timer, fmin(delivery->retry_at, delivery->now + 1));
}

static void answer_poll(Delivery *delivery) {
    Channel *channel = delivery->channel;
    size_t size;
    const char *bytes = batch_end(delivery->batch, channel->cursor, &size);
    channel->clients->bytes_sent += size;
    if (delivery->batch->count)
        channel->session->polled_at = delivery->now;
    answer_json(channel->request, bytes, size);
    channel_free(channel);
}

/* A poll that comes straight back is paced as a socket is. */
static bool holds_back_new_poll(const Delivery *delivery) {
    Channel *channel = delivery->channel;
    const Session *session = channel->session;
    if (channel->has_read)
        return false;
    channel->has_read = true;
    channel->sent_at = session->polled_at;
    return delivery->now < channel->answer_by &&
           channel->cursor.stream_serial == stream_set_serial(session->world->streams) &&
           feed_can_wait(session->world->feed, session->character_no, channel->cursor) &&
           channel_hold_back(channel, delivery->now);
}

static void deliver_to_poll(Delivery *delivery) {
    Channel *channel = delivery->channel;
    if (holds_back_new_poll(delivery))
        return;
    add_news(delivery);
    if (delivery->batch->failed) {
        channel_refuse(channel, refusal_of_room(ROOM_NONE));
    } else if (!delivery->batch->count && delivery->lacks_snapshot) {
        wait_for_snapshot(delivery);
    } else if (!delivery->batch->count && delivery->now < channel->answer_by) {
        if (!channel->timer.when.place)
            loop_set_timer(channel->clients->loop, &channel->timer, channel->answer_by);
    } else {
        answer_poll(delivery);
    }
}

static void add_answers(Delivery *delivery) {
    const Buffer *answers = &delivery->channel->answers;
    for (size_t at = 0; at < answers->size; at += strlen(answers->data + at) + 1)
        batch_add(delivery->batch, answers->data + at, strlen(answers->data + at));
}

static void queue_frames(Channel *channel, Batch *batch) {
    size_t size;
    const char *bytes = batch_end(batch, channel->cursor, &size);
    channel->clients->bytes_sent += size;
    if (size <= FRAME_MAX_BYTES) {
        socket_queue(channel->socket, batch->binary, bytes, size);
        return;
    }
    for (size_t at = 0; at < size;) {
        Buffer *part = clients_text(channel->clients);
        at += batch_write_part(part, bytes + at, size - at);
        socket_queue(channel->socket, false, part->data, part->size);
    }
}

/* Only JSON can be cut into parts, so a binary batch is tried just for what a cursor still reaches. */
static bool try_binary(Delivery *delivery) {
    Channel *channel = delivery->channel;
    Session *session = channel->session;
    Batch *batch = delivery->batch;
    if (!channel->binary || channel->owes_snapshot || channel->cursor.detail != DETAIL_RECORDS)
        return false;
    batch->binary = true;
    add_answers(delivery);
    Reading reading = begin_reading(delivery);
    Cursor before = channel->cursor;
    if (feed_read(session->world->feed, &reading, batch) == READ_CAUGHT_UP) {
        channel->cursor = reading.cursor;
        add_streams(delivery);
        if (batch->bytes.size <= FRAME_MAX_BYTES)
            return true;
    }
    channel->cursor = before;
    delivery->packets->size = 0;
    batch_begin(batch, false, batch->server_time);
    return false;
}

/* False if it freed the channel. */
static bool deliver_to_socket(Delivery *delivery) {
    Channel *channel = delivery->channel;
    if (socket_is_congested(channel->socket))
        return true;
    if (!try_binary(delivery)) {
        add_answers(delivery);
        add_news(delivery);
    }
    buffer_free(&channel->answers);
    size_t queued = delivery->batch->bytes.size + delivery->packets->size;
    Room room = delivery->batch->failed ? ROOM_NONE : socket_make_room(channel->socket, queued);
    if (room != ROOM_FOUND) {
        channel_refuse(channel, refusal_of_room(room));
        return false;
    }
    /* A cursor that only quiet ticks moved is sent now and then, so that it never gets too old to use. */
    bool is_stale = channel->cursor.serial != channel->sent_serial &&
                    delivery->now >= channel->sent_at + CURSOR_REFRESH_SECONDS;
    if (delivery->batch->count || (is_stale && !delivery->lacks_snapshot)) {
        queue_frames(channel, delivery->batch);
        channel->sent_at = delivery->now;
        channel->sent_serial = channel->cursor.serial;
    }
    const Buffer *packets = delivery->packets;
    for (size_t at = 0, size; at < packets->size; at += sizeof size + size) {
        memcpy(&size, packets->data + at, sizeof size);
        socket_queue(channel->socket, true, packets->data + at + sizeof size, size);
        channel->clients->bytes_sent += size;
    }
    socket_flush_soon(channel->socket);
    if (!channel->timer.when.place || delivery->retry_at < channel->timer.when.due)
        loop_set_timer(channel->clients->loop, &channel->timer,
                       fmin(delivery->retry_at, delivery->now + CURSOR_REFRESH_SECONDS));
    return true;
}

void channel_deliver(Channel *channel) {
    Delivery delivery = begin_delivery(channel);
    if (channel->kind == CHANNEL_POLL)
        deliver_to_poll(&delivery);
    else if (channel->kind == CHANNEL_SOCKET)
        deliver_to_socket(&delivery);
    else if (channel->owes_snapshot && write_snapshot(&delivery))
        channel_answer(channel, channel->snapshot_sequence, false);
    else if (channel->owes_snapshot)
        wait_for_snapshot(&delivery);
}

static void deliver_recalled(void *owner) {
    Channel *channel = owner;
    if (channel->session)
        channel_deliver(channel);
}

/* An answer that is made just before it is written is still in the cache. */
bool channel_recall(Channel *channel) {
    const Session *session = channel->session;
    if (channel->kind != CHANNEL_POLL ||
        !feed_has_news(session->world->feed, session->character_no, channel->cursor))
        return false;
    link_remove(&channel->in_due);
    request_recall(channel->request, deliver_recalled);
    return true;
}

void channel_deliver_last(Channel *channel) {
    if (channel->session && channel->kind == CHANNEL_POLL && channel->cursor.feed_id) {
        Delivery delivery = begin_delivery(channel);
        add_news(&delivery);
        if (!delivery.lacks_snapshot && !delivery.batch->failed) {
            answer_poll(&delivery);
            return;
        }
    }
    if (channel->session && channel->kind == CHANNEL_SOCKET) {
        Delivery delivery = begin_delivery(channel);
        if (!deliver_to_socket(&delivery))
            return;
    }
    channel_refuse(channel, REFUSAL(503, "unavailable", "the server is stopping"));
}
