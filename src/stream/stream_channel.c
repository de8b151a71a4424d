#include "stream/stream_channel.h"

#include "stream/codec.h"

/* A rate such as 1e-320 must not make the interval infinite. */
#define LONGEST_INTERVAL_SECONDS 1e9

StreamChannel *stream_channel_find(StreamSet *set, const Stream *stream, const char *character_id) {
    Audience *audience = character_id ? table_get(&set->characters, TEXT_KEY(character_id)) : &set->everyone;
    if (!audience)
        return NULL;
    LIST_EACH (StreamChannel, channel, &audience->channels, in_audience) {
        if (channel->stream == stream)
            return channel;
    }
    return NULL;
}

static Audience *audience_of_character(StreamSet *set, const char *character_id) {
    Audience *audience = table_get(&set->characters, TEXT_KEY(character_id));
    if (!audience) {
        audience = NEW(Audience);
        audience->character_id = text_copy(character_id);
        table_put(&set->characters, TEXT_KEY(audience->character_id), audience);
    }
    return audience;
}

StreamChannel *stream_channel_new(StreamSet *set, Stream *stream, const char *character_id) {
    Audience *audience = character_id ? audience_of_character(set, character_id) : &set->everyone;
    StreamChannel *channel = NEW(StreamChannel);
    *channel = (StreamChannel){.stream = stream, .audience = audience, .fast = stream->fast};
    list_append(&stream->channels, &channel->in_stream);
    /* Its serial is 0, so it goes first. */
    list_append(audience->channels.next ? audience->channels.next : &audience->channels,
                &channel->in_audience);
    set->channel_count++;
    return channel;
}

static void release(StreamSet *set, StreamState *state, const StreamState *kept) {
    if (state == kept)
        return;
    set->state_bytes -= stream_state_size(state);
    free(state);
}

void stream_channel_set_state(StreamSet *set, StreamChannel *channel, StreamState *state) {
    release(set, channel->state, channel->sent);
    channel->state = state;
    set->state_bytes += stream_state_size(state);
}

static void free_send(StreamSend *send) {
    buffer_free(&send->json);
    buffer_free(&send->packet);
}

void stream_channel_free(StreamSet *set, StreamChannel *channel) {
    Audience *audience = channel->audience;
    stream_channel_set_state(set, channel, NULL);
    release(set, channel->sent, NULL);
    free_send(&channel->send);
    schedule_remove(&set->schedule, &channel->appointment);
    link_remove(&channel->in_stream);
    link_remove(&channel->in_audience);
    link_remove(&channel->in_spent);
    free(channel);
    set->channel_count--;
    if (audience->character_id && list_is_empty(&audience->channels)) {
        table_remove(&set->characters, TEXT_KEY(audience->character_id));
        free(audience->character_id);
        free(audience);
    }
}

static double interval_of(const StreamChannel *channel) {
    const StreamSettings *settings = &channel->stream->settings;
    return fmin(1 / (channel->fast ? settings->fast_rate : settings->rate), LONGEST_INTERVAL_SECONDS);
}

/* A state at rest skips the beats before its keepalive. */
static double next_due(const StreamSet *set, const StreamChannel *channel) {
    if (!channel->state || !channel->sent || channel->urgent)
        return SEND_CLOCK_AT_ONCE;
    if (channel->called || channel->settling)
        return send_clock_next_beat(&channel->clock, interval_of(channel), set->now.seconds);
    return send_clock_keepalive_beat(&channel->clock, interval_of(channel),
                                     channel->stream->settings.keepalive_seconds, set->now.seconds);
}

void stream_channel_call(StreamSet *set, StreamChannel *channel) {
    channel->called = true;
    link_remove(&channel->in_spent);
    schedule_put(&set->schedule, &channel->appointment, next_due(set, channel));
}

void stream_write_message(const Stream *stream, const StreamState *state, int64_t unix_ms, Buffer *out) {
    buffer_add_text(out, "{\"type\":\"stream_state\",\"payload\":{\"stream\":");
    buffer_add_text(out, stream->quoted_name);
    buffer_add_text(out, ",\"state\":");
    buffer_add_text(out, state ? state->bytes : "null");
    buffer_add_text(out, ",\"server_time\":");
    buffer_add_integer(out, unix_ms / 1000);
    buffer_add_byte(out, '.');
    for (int unit = 100; unit; unit /= 10)
        buffer_add_byte(out, (unsigned)('0' + unix_ms / unit % 10));
    buffer_add_text(out, "}}");
}

static void publish(StreamSet *set, StreamChannel *channel) {
    const Stream *stream = channel->stream;
    const StreamState *state = channel->state;
    StreamSend *send = &channel->send;
    if (stream_state_size(state) < stream_state_size(channel->sent) / 2)
        free_send(send); /* Or room for one large state would be held, uncounted, for good. */
    release(set, channel->sent, state);
    channel->sent = channel->state;

    send->json.size = send->packet.size = 0;
    stream_write_message(stream, state, set->unix_ms, &send->json);
    if (stream->settings.schema) {
        codec_write_header(stream->index, state != NULL, set->unix_ms, &send->packet);
        if (state)
            buffer_add(&send->packet, state->bytes + state->json_size + 1, state->binary_size);
    }
    channel->serial = stream_set_next_serial(set);
    channel->sent_unix_ms = set->unix_ms;
    list_append(&channel->audience->channels, &channel->in_audience);
}

void stream_channel_reset(StreamSet *set, StreamChannel *channel) {
    stream_channel_set_state(set, channel, NULL);
    if (channel->sent)
        publish(set, channel);
    channel->send.packet.size = 0; /* The stream's index or schema may be about to change. */
    stream_channel_call(set, channel);
}

/* Returns whether it sent. */
static bool take_beat(StreamSet *set, StreamChannel *channel, double step_seconds) {
    const StreamSettings *settings = &channel->stream->settings;
    send_clock_take_beat(&channel->clock, interval_of(channel), channel->appointment.due, set->now.seconds,
                         step_seconds);
    bool changed = !channel->sent || channel->leaked ||
                   (channel->state != channel->sent &&
                    value_texts_differ(channel->state->bytes, channel->sent->bytes, settings->epsilon));
    if (!changed && !channel->settling && !channel->urgent &&
        !send_clock_needs_keepalive(&channel->clock, settings->keepalive_seconds))
        return false;
    channel->settling = changed;
    channel->clock.sent_at = channel->clock.beat;
    publish(set, channel);
    return true;
}

/* Returns whether it sent a null. */
static bool retire(StreamSet *set, StreamChannel *channel) {
    schedule_remove(&set->schedule, &channel->appointment);
    if (channel->audience->character_id)
        list_append(&set->spent, &channel->in_spent);
    if (!channel->sent)
        return false;
    publish(set, channel);
    return true;
}

/* Returns whether it sent. */
static bool step_channel(StreamSet *set, StreamChannel *channel, double step_seconds) {
    if (channel->called)
        channel->called_at = set->now.seconds;
    bool sent = channel->state ? take_beat(set, channel, step_seconds) : retire(set, channel);
    channel->called = channel->urgent = channel->leaked = false;
    if (channel->state)
        schedule_put(&set->schedule, &channel->appointment, next_due(set, channel));
    return sent;
}

static bool is_long_ago(const StreamSet *set, double seconds) {
    return set->now.seconds - seconds > STREAM_UNUSED_SECONDS;
}

static void expire(StreamSet *set, StreamChannel *channel) {
    stream_set_tell_observer(
        set, &(StreamCall){STREAM_CLEAR_STATE, channel->stream->name, channel->audience->character_id, NULL});
    stream_channel_free(set, channel);
}

static void forget_spent(StreamSet *set) {
    LIST_EACH (StreamChannel, channel, &set->spent, in_spent) {
        if (!is_long_ago(set, channel->called_at))
            break;
        stream_channel_free(set, channel);
    }
}

void stream_set_step(StreamSet *set, StreamTime now, StreamWaker *wake, void *context) {
    double step_seconds = now.seconds - set->now.seconds;
    int64_t unix_ms = llround(now.unix_seconds * 1000);
    set->now = now;
    if (unix_ms > set->unix_ms)
        set->unix_ms = unix_ms;

    bool sent_to_everyone = false;
    for (Appointment *first;
         (first = schedule_first(&set->schedule)) && send_clock_is_due(first->due, now.seconds);) {
        StreamChannel *channel = CONTAINER_OF(first, StreamChannel, appointment);
        Audience *audience = channel->audience;
        if (!step_channel(set, channel, step_seconds))
            continue;
        if (!audience->character_id)
            sent_to_everyone = true;
        else if (wake(audience->character_id, context))
            audience->seen_at = now.seconds;
        else if (is_long_ago(set, fmax(channel->called_at, audience->seen_at)))
            expire(set, channel);
    }
    forget_spent(set);
    if (sent_to_everyone)
        wake(NULL, context);
}

bool stream_set_needs_steps(const StreamSet *set) {
    return set->schedule.count > 0;
}
