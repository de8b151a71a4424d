/* The inside of a StreamSet. A channel is one stream to one audience: a state, its clock, its newest send. */
#ifndef WAYSTONE_STREAM_STREAM_CHANNEL_H
#define WAYSTONE_STREAM_STREAM_CHANNEL_H
#include "base/list.h"
#include "base/schedule.h"
#include "base/table.h"
#include "stream/send_clock.h"
#include "stream/stream_set.h"
#include "stream/stream_settings.h"

/* Bytes rather than a tree, which would take tens of times the memory. */
typedef struct {
    size_t json_size, binary_size;
    char bytes[]; /* The JSON, a NUL, then the binary form. */
} StreamState;

typedef struct {
    char *name, *quoted_name;
    int index;
    json_int_t stream_no;
    StreamSettings settings;
    bool fast; /* What a new channel starts with. */
    Link channels;
} Stream;

typedef struct {
    char *character_id; /* NULL for everyone. */
    Link channels;      /* By rising serial. */
    double seen_at;
} Audience;

typedef struct {
    Stream *stream;
    Audience *audience;
    Link in_stream, in_audience, in_spent;
    Appointment appointment;
    SendClock clock;
    StreamState *state, *sent; /* May be one and the same. Either may be NULL. */
    StreamSend send;
    uint64_t serial; /* Of the send; 0 before the first. */
    int64_t sent_unix_ms;
    double called_at;
    bool called;   /* Since its last beat. */
    bool settling; /* It owes the unchanged send that follows a change. */
    bool leaked;   /* A newcomer was given a change that has not been sent. */
    bool urgent, fast;
} StreamChannel;

struct StreamSet {
    Stream *streams[STREAM_MAX_COUNT];
    Table streams_by_name;
    Audience everyone;
    Table characters;
    Schedule schedule;
    Link spent; /* Per-character channels with no state, oldest first: a poll may still be owed their null. */
    size_t channel_count, state_bytes;
    uint64_t serial, definitions_serial;
    StreamSend streams_changed;
    json_t *definitions; /* As last given, or NULL. */
    StreamObserver observer;
    StreamTime now;  /* Of the last step. */
    int64_t unix_ms; /* The same, but it never goes back: clients drop older states. */
};

StreamChannel *stream_channel_find(StreamSet *set, const Stream *stream,
                                   const char *character_id); /* NULL if absent. */
NEVER_NULL StreamChannel *stream_channel_new(StreamSet *set, Stream *stream, const char *character_id);
void stream_channel_free(StreamSet *set, StreamChannel *channel);

void stream_channel_set_state(StreamSet *set, StreamChannel *channel,
                              StreamState *state);                 /* Takes it. NULL clears. */
void stream_channel_call(StreamSet *set, StreamChannel *channel);  /* After any change from outside. */
void stream_channel_reset(StreamSet *set, StreamChannel *channel); /* Clears it without waiting for a step. */

/* Even and above 0, which leaves the others for clients that have only a snapshot. */
static inline uint64_t stream_set_next_serial(StreamSet *set) {
    return set->serial += 2;
}

static inline void stream_set_tell_observer(const StreamSet *set, const StreamCall *call) {
    if (set->observer.called)
        set->observer.called(call, set->observer.context);
}

static inline size_t stream_state_size(const StreamState *state) {
    return state ? state->json_size + state->binary_size : 0;
}

/* Adds a stream_state message. The state may be NULL. */
void stream_write_message(const Stream *stream, const StreamState *state, int64_t unix_ms, Buffer *out);
#endif
