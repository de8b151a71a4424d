/* Set, clear, fast and urgent. */
#include "stream/codec.h"
#include "stream/stream_channel.h"

#define OUTCOME(outcome, ...) (error_set(__VA_ARGS__), outcome)

bool stream_call_kind_read(const char *name, StreamCallKind *kind) {
    static const char *const names[] = {[STREAM_SET_STATE] = "set_stream_state",
                                        [STREAM_CLEAR_STATE] = "clear_stream_state",
                                        [STREAM_SET_FAST] = "set_stream_fast",
                                        [STREAM_URGENT] = "stream_urgent"};
    for (size_t i = 0; name && i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *kind = (StreamCallKind)i;
            return true;
        }
    }
    return false;
}

static StreamOutcome encode_state(const Stream *stream, const json_t *value, Buffer *json, Buffer *binary,
                                  Error *error) {
    if (!value || json_is_null(value))
        return OUTCOME(STREAM_INVALID, error, "state must not be null: clear the stream instead");
    if (!value_write(value, json))
        return OUTCOME(STREAM_INVALID, error, "state is more than %d levels deep", VALUE_MAX_DEPTH);
    if (json->size > STREAM_MAX_STATE_BYTES)
        return OUTCOME(STREAM_TOO_LARGE, error, "state must be at most %d bytes as JSON, got %zu",
                       STREAM_MAX_STATE_BYTES, json->size);
    if (stream->settings.schema && !codec_encode(stream->settings.schema, value, binary, error))
        return STREAM_INVALID;
    return STREAM_DONE;
}

static StreamState *state_new(Buffer *json, Buffer *binary) {
    StreamState *state = memory_zeroed(1, sizeof *state + json->size + 1 + binary->size);
    state->json_size = json->size;
    state->binary_size = binary->size;
    memcpy(state->bytes, buffer_text(json), json->size);
    memcpy(state->bytes + json->size + 1, buffer_text(binary), binary->size);
    return state;
}

/* Whether the world's limits allow the call's channel, with `more_bytes` of state. */
static StreamOutcome check_room(StreamSet *set, const Stream *stream, const char *character_id,
                                size_t more_bytes, Error *error) {
    const StreamChannel *channel = stream_channel_find(set, stream, character_id);
    size_t freed_bytes = channel ? stream_state_size(channel->state) : 0;
    if (more_bytes > freed_bytes && set->state_bytes + more_bytes - freed_bytes > STREAM_MAX_TOTAL_BYTES)
        return OUTCOME(STREAM_FULL, error, "the world's states would pass %d MiB: clear some",
                       STREAM_MAX_TOTAL_BYTES >> 20);
    if (!channel && set->channel_count >= STREAM_MAX_STATES && list_is_empty(&set->spent))
        return OUTCOME(STREAM_FULL, error, "the world already has %d states: clear some", STREAM_MAX_STATES);
    return STREAM_DONE;
}

static StreamChannel *find_or_add_channel(StreamSet *set, Stream *stream, const char *character_id) {
    StreamChannel *channel = stream_channel_find(set, stream, character_id);
    if (!channel && set->channel_count >= STREAM_MAX_STATES)
        stream_channel_free(set, LIST_FIRST_OF(&set->spent, StreamChannel, in_spent));
    return channel ? channel : stream_channel_new(set, stream, character_id);
}

static StreamOutcome set_state(StreamSet *set, Stream *stream, const StreamCall *call, bool applies,
                               Error *error) {
    Buffer json = {0}, binary = {0};
    StreamOutcome outcome = encode_state(stream, call->value, &json, &binary, error);
    if (outcome == STREAM_DONE)
        outcome = check_room(set, stream, call->character_id, json.size + binary.size, error);
    if (outcome == STREAM_DONE && applies) {
        StreamChannel *channel = find_or_add_channel(set, stream, call->character_id);
        stream_channel_set_state(set, channel, state_new(&json, &binary));
        stream_channel_call(set, channel);
    }
    buffer_free(&json);
    buffer_free(&binary);
    return outcome;
}

static void apply(StreamSet *set, StreamChannel *channel, const StreamCall *call) {
    if (call->kind == STREAM_CLEAR_STATE)
        stream_channel_set_state(set, channel, NULL);
    else if (call->kind == STREAM_URGENT)
        channel->urgent = true;
    else
        channel->fast = json_is_true(call->value);
    stream_channel_call(set, channel);
}

static StreamOutcome check_fast(StreamSet *set, const Stream *stream, const StreamCall *call, Error *error) {
    if (!json_is_boolean(call->value)) {
        value_refuse(error, call->value, "fast must be true or false");
        return STREAM_INVALID;
    }
    if (json_is_true(call->value) && stream->settings.fast_rate == 0)
        return OUTCOME(STREAM_INVALID, error, "stream \"%s\" was defined with no fast rate", stream->name);
    return call->character_id ? check_room(set, stream, call->character_id, 0, error) : STREAM_DONE;
}

static bool check_character(const Stream *stream, const StreamCall *call, Error *error) {
    bool about_state = call->kind == STREAM_SET_STATE || call->kind == STREAM_CLEAR_STATE;
    if (!call->character_id)
        return !stream->settings.per_character || !about_state ||
               FAIL(error, "stream \"%s\" is per character: give a character_id", stream->name);
    if (!stream->settings.per_character)
        return FAIL(error, "stream \"%s\" is not per character: give no character_id", stream->name);
    return (*call->character_id && strlen(call->character_id) <= STREAM_MAX_NAME_BYTES) ||
           FAIL(error, "character_id must be 1 to %d bytes", STREAM_MAX_NAME_BYTES);
}

static StreamOutcome take_call(StreamSet *set, const StreamCall *call, bool applies, Error *error) {
    Stream *stream = table_get(&set->streams_by_name, TEXT_KEY(call->stream));
    if (!stream)
        return OUTCOME(STREAM_UNKNOWN, error, "stream \"%s\" is not defined", call->stream);
    if (!check_character(stream, call, error))
        return STREAM_INVALID;
    if (call->kind == STREAM_SET_STATE)
        return set_state(set, stream, call, applies, error);
    StreamOutcome outcome =
        call->kind == STREAM_SET_FAST ? check_fast(set, stream, call, error) : STREAM_DONE;
    if (outcome != STREAM_DONE || !applies)
        return outcome;
    if (call->kind == STREAM_SET_FAST && call->character_id)
        find_or_add_channel(set, stream, call->character_id);
    else if (call->kind == STREAM_SET_FAST)
        stream->fast = json_is_true(call->value);
    if (call->character_id) {
        StreamChannel *channel = stream_channel_find(set, stream, call->character_id);
        if (channel)
            apply(set, channel, call);
    } else {
        LIST_EACH (StreamChannel, channel, &stream->channels, in_stream)
            apply(set, channel, call);
    }
    return STREAM_DONE;
}

StreamOutcome stream_set_check(StreamSet *set, const StreamCall *call, Error *error) {
    return take_call(set, call, false, error);
}

StreamOutcome stream_set_call(StreamSet *set, const StreamCall *call, Error *error) {
    StreamOutcome outcome = take_call(set, call, true, error);
    if (outcome == STREAM_DONE)
        stream_set_tell_observer(set, call);
    return outcome;
}
