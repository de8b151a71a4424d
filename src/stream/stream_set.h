/* One world's streams: their states, and when each is sent. No I/O and no clock. One thread uses it. */
#ifndef WAYSTONE_STREAM_STREAM_SET_H
#define WAYSTONE_STREAM_STREAM_SET_H
#include "base/buffer.h"
#include "base/error.h"

#include <jansson.h>

enum {
    STREAM_STEPS_PER_SECOND = 60,
    STREAM_MAX_COUNT = 255,
    STREAM_MAX_NAME_BYTES = 200, /* A character's id too. */
    STREAM_MAX_STATE_BYTES = 32 << 10,
    STREAM_MAX_STATES = 200000,
    STREAM_MAX_TOTAL_BYTES = 64 << 20,
    STREAM_UNUSED_SECONDS = 600 /* How long a per-character state outlasts its last call and client. */
};

typedef struct StreamSet StreamSet;

/* A send, encoded once for everyone. */
typedef struct {
    Buffer json;   /* The whole stream_state message. */
    Buffer packet; /* The binary form; if empty, as for a stream with no schema, send the JSON. */
} StreamSend;

/* The send is valid only during the call. */
typedef void StreamVisitor(const StreamSend *send, void *context);

StreamSet *stream_set_new(void);
void stream_set_free(StreamSet *set); /* Accepts NULL. */

/* Rises with each send and each change of definitions. */
uint64_t stream_set_serial(const StreamSet *set);

/* What a snapshot made now holds: like serial 0, but it also learns of later definitions. */
uint64_t stream_set_snapshot_serial(const StreamSet *set);

/* Visits what a character is owed that holds everything up to `serial`: the newest send of each stream,
 * after a streams_changed message if the definitions changed. Serial 0 means that it has only a snapshot:
 * it gets the current states, and no null. */
void stream_set_visit(const StreamSet *set, const char *character_id, uint64_t serial, StreamVisitor *visit,
                      void *context);

void stream_set_write_list(const StreamSet *set, Buffer *out); /* A snapshot's `streams`, as a JSON array. */

/* Replaces all definitions with an array of settings, each also with `name`, `index` and `stream_no`; a
 * new stream_no means that the stream was removed and defined again. Skips and reports wrong ones.
 * If the serial rose, everyone is owed something. */
MUST_CHECK bool stream_set_define(StreamSet *set, const json_t *definitions, Error *error);

typedef enum { STREAM_SET_STATE, STREAM_CLEAR_STATE, STREAM_SET_FAST, STREAM_URGENT } StreamCallKind;

typedef struct {
    StreamCallKind kind;
    const char *stream;
    const char *character_id; /* Or NULL. */
    const json_t *value;      /* The state, or whether to be fast. */
} StreamCall;

typedef enum { STREAM_DONE, STREAM_UNKNOWN, STREAM_INVALID, STREAM_TOO_LARGE, STREAM_FULL } StreamOutcome;

/* From the name of the SQL function, which may be NULL. */
MUST_CHECK bool stream_call_kind_read(const char *name, StreamCallKind *kind);

/* Clients see the effect from the next step. Unless it is done, error says why and nothing changed. */
MUST_CHECK StreamOutcome stream_set_call(StreamSet *set, const StreamCall *call, Error *error);

/* What stream_set_call would answer. It changes nothing. */
MUST_CHECK StreamOutcome stream_set_check(StreamSet *set, const StreamCall *call, Error *error);

/* Hears of what another set must be given to have the same states. */
typedef struct {
    void (*defined)(const json_t *definitions, void *context);
    void (*called)(const StreamCall *call, void *context);
    void *context;
} StreamObserver;

void stream_set_restate(const StreamSet *set, StreamObserver observer); /* For a set that is empty. */
void stream_set_observe(StreamSet *set, StreamObserver observer); /* From now on. A zeroed one ends that. */

typedef struct {
    double seconds; /* Never goes back. Give the time that the step was meant for, free of jitter. */
    double unix_seconds;
} StreamTime;

/* Tells a character, or everyone if it is NULL, that something is owed. Returns whether that character has a
 * client. It must not change the set. */
typedef bool StreamWaker(const char *character_id, void *context);

void stream_set_step(StreamSet *set, StreamTime now, StreamWaker *wake, void *context);

/* False until the next call, once no stream has a state. */
bool stream_set_needs_steps(const StreamSet *set);
#endif
