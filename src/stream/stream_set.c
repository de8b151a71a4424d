/* Definitions, and what each client is owed. */
#include "stream/stream_channel.h"

/* A stamp wraps at 65 s, so further from now than this, only JSON can say when a state was sent. */
enum { STAMP_REACH_SECONDS = 20 };

StreamSet *stream_set_new(void) {
    StreamSet *set = NEW(StreamSet);
    stream_set_next_serial(set);
    return set;
}

static void remove_stream(StreamSet *set, Stream *stream) {
    LIST_EACH (StreamChannel, channel, &stream->channels, in_stream)
        stream_channel_free(set, channel);
    table_remove(&set->streams_by_name, TEXT_KEY(stream->name));
    stream_settings_free(&stream->settings);
    free(stream->name);
    free(stream->quoted_name);
    free(stream);
}

void stream_set_free(StreamSet *set) {
    if (!set)
        return;
    for (int i = 0; i < STREAM_MAX_COUNT; i++) {
        if (set->streams[i])
            remove_stream(set, set->streams[i]);
    }
    table_free(&set->streams_by_name);
    table_free(&set->characters);
    ARRAY_FREE(&set->schedule);
    buffer_free(&set->streams_changed.json);
    json_decref(set->definitions);
    free(set);
}

uint64_t stream_set_serial(const StreamSet *set) {
    return set->serial;
}

uint64_t stream_set_snapshot_serial(const StreamSet *set) {
    return set->serial + 1;
}

void stream_set_write_list(const StreamSet *set, Buffer *out) {
    const char *separator = "";
    buffer_add_byte(out, '[');
    for (int i = 0; i < STREAM_MAX_COUNT; i++) {
        const Stream *stream = set->streams[i];
        if (!stream)
            continue;
        buffer_format(out, "%s{\"name\":%s,\"index\":%d,\"schema\":%s}", separator, stream->quoted_name, i,
                      stream->settings.schema_text);
        separator = ",";
    }
    buffer_add_byte(out, ']');
}

static Stream *add_stream(StreamSet *set, const char *name) {
    Stream *stream = NEW(Stream);
    Buffer quoted = {0};
    buffer_add_quoted(&quoted, name);
    stream->name = text_copy(name);
    stream->quoted_name = buffer_take(&quoted);
    stream->index = -1;
    table_put(&set->streams_by_name, TEXT_KEY(stream->name), stream);
    return stream;
}

/* Takes the settings. */
static void redefine(StreamSet *set, Stream *stream, int index, json_int_t stream_no,
                     StreamSettings settings) {
    StreamSettings old = stream->settings;
    bool replaced = stream->index != index || stream->stream_no != stream_no;
    bool reshaped = replaced || old.per_character != settings.per_character ||
                    strcmp(old.schema_text, settings.schema_text) != 0;
    bool may_stay_fast = !replaced && settings.fast_rate > 0;
    stream->index = index;
    stream->stream_no = stream_no;
    stream->settings = settings;
    stream->fast &= may_stay_fast;
    if (reshaped || old.rate != settings.rate || old.fast_rate != settings.fast_rate ||
        old.keepalive_seconds != settings.keepalive_seconds || old.epsilon != settings.epsilon) {
        LIST_EACH (StreamChannel, channel, &stream->channels, in_stream) {
            channel->fast &= may_stay_fast;
            if (reshaped)
                stream_channel_reset(set, channel);
            else
                stream_channel_call(set, channel);
        }
    }
    stream_settings_free(&old);
}

static bool define_one(StreamSet *set, const json_t *definition, Stream **defined, Error *error) {
    const char *name = json_string_value(json_object_get(definition, "name"));
    const json_t *given_index = json_object_get(definition, "index");
    if (!name || !value_is_whole(given_index, 0, STREAM_MAX_COUNT - 1))
        return FAIL(error, "a stream has no name or no index");
    int index = (int)json_number_value(given_index);
    Stream *stream = table_get(&set->streams_by_name, TEXT_KEY(name));
    if (defined[index] || (stream && defined[stream->index] == stream))
        return FAIL(error, "stream \"%s\" repeats a name or an index", name);
    StreamSettings settings;
    if (!stream_settings_read(definition, &settings, error)) {
        error_prefix(error, "stream \"%s\"", name);
        return false;
    }
    defined[index] = stream ? stream : add_stream(set, name);
    redefine(set, defined[index], index, json_integer_value(json_object_get(definition, "stream_no")),
             settings);
    return true;
}

bool stream_set_define(StreamSet *set, const json_t *definitions, Error *error) {
    Buffer before = {0}, after = {0};
    stream_set_write_list(set, &before);
    Stream *defined[STREAM_MAX_COUNT] = {0};
    bool all_right = true;
    for (size_t i = 0; i < json_array_size(definitions); i++)
        all_right &= define_one(set, json_array_get(definitions, i), defined, error);
    for (int i = 0; i < STREAM_MAX_COUNT; i++) {
        if (set->streams[i] && defined[set->streams[i]->index] != set->streams[i])
            remove_stream(set, set->streams[i]);
        set->streams[i] = defined[i];
    }
    stream_set_write_list(set, &after);
    if (strcmp(buffer_text(&before), buffer_text(&after)) != 0) {
        set->definitions_serial = stream_set_next_serial(set);
        set->streams_changed.json.size = 0;
        buffer_format(&set->streams_changed.json,
                      "{\"type\":\"streams_changed\",\"payload\":{\"streams\":%s}}", after.data);
    }
    buffer_free(&before);
    buffer_free(&after);
    json_decref(set->definitions);
    set->definitions = json_deep_copy(definitions);
    if (set->observer.defined)
        set->observer.defined(definitions, set->observer.context);
    return all_right;
}

void stream_set_observe(StreamSet *set, StreamObserver observer) {
    set->observer = observer;
}

static void restate_stream(const Stream *stream, StreamObserver observer) {
    if (stream->fast)
        observer.called(&(StreamCall){STREAM_SET_FAST, stream->name, NULL, json_true()}, observer.context);
    LIST_EACH (StreamChannel, channel, &stream->channels, in_stream) {
        const char *character_id = channel->audience->character_id;
        if (character_id && channel->fast != stream->fast)
            observer.called(
                &(StreamCall){STREAM_SET_FAST, stream->name, character_id, json_boolean(channel->fast)},
                observer.context);
        json_t *state = channel->state ? json_read_any(channel->state->bytes) : NULL;
        if (state)
            observer.called(&(StreamCall){STREAM_SET_STATE, stream->name, character_id, state},
                            observer.context);
        json_decref(state);
    }
}

void stream_set_restate(const StreamSet *set, StreamObserver observer) {
    if (set->definitions)
        observer.defined(set->definitions, observer.context);
    for (int i = 0; i < STREAM_MAX_COUNT; i++)
        if (set->streams[i])
            restate_stream(set->streams[i], observer);
}

/* The first of the audience's channels that has sent since `serial`, found from the newest backwards. */
static StreamChannel *first_sent_after(const Audience *audience, uint64_t serial) {
    if (!audience || list_is_empty(&audience->channels))
        return NULL;
    StreamChannel *first = NULL;
    for (Link *link = audience->channels.previous; link != &audience->channels; link = link->previous) {
        StreamChannel *channel = CONTAINER_OF(link, StreamChannel, in_audience);
        if (channel->serial <= serial)
            break;
        first = channel;
    }
    return first;
}

/* A newcomer gets the state as it is, even one that is waiting for its beat. */
static void visit_current(const StreamSet *set, StreamChannel *channel, StreamVisitor *visit, void *context) {
    if (!channel->state || !channel->sent)
        return;
    if (channel->state == channel->sent) {
        visit(&(StreamSend){.json = channel->send.json}, context);
        return;
    }
    StreamSend send = {0};
    channel->leaked |=
        value_texts_differ(channel->state->bytes, channel->sent->bytes, channel->stream->settings.epsilon);
    stream_write_message(channel->stream, channel->state, set->unix_ms, &send.json);
    visit(&send, context);
    buffer_free(&send.json);
}

void stream_set_visit(const StreamSet *set, const char *character_id, uint64_t serial, StreamVisitor *visit,
                      void *context) {
    Audience *character = table_get(&set->characters, TEXT_KEY(character_id));
    if (character)
        character->seen_at = set->now.seconds;
    /* A packet is a frame of its own, so it could overtake the list that explains it. */
    bool knows_list = serial >= set->definitions_serial;
    if (serial && !knows_list)
        visit(&set->streams_changed, context);
    if (serial % 2)
        serial = 0;

    /* In the order sent: a stream that became per character has a null in one list, a state in the other. */
    StreamChannel *shared = first_sent_after(&set->everyone, serial),
                  *own = first_sent_after(character, serial);
    while (shared || own) {
        StreamChannel **next = !own || (shared && shared->serial < own->serial) ? &shared : &own;
        StreamChannel *channel = *next;
        *next = LIST_NEXT_OF(&channel->audience->channels, channel, StreamChannel, in_audience);
        double age_seconds = set->now.unix_seconds - (double)channel->sent_unix_ms / 1000;
        if (!serial)
            visit_current(set, channel, visit, context);
        else if (knows_list && fabs(age_seconds) < STAMP_REACH_SECONDS)
            visit(&channel->send, context);
        else
            visit(&(StreamSend){.json = channel->send.json}, context);
    }
}
