/* One world's streams: their states, and when each is sent. No I/O and no clock. One thread uses it. */
#ifndef WAYSTONE_STREAM_STREAM_SET_H
#define WAYSTONE_STREAM_STREAM_SET_H
#include "base/buffer.h"

#include <stdbool.h>

typedef struct StreamSet StreamSet;

/* A send, encoded once for everyone. */
typedef struct {
    Buffer json;   /* The whole stream_state message. */
    Buffer packet; /* The binary form; empty for a stream with no schema. */
} StreamSend;

typedef void StreamVisitor(const StreamSend *send, void *context);

StreamSet *stream_set_new(void);
void stream_set_free(StreamSet *set); /* Accepts NULL. */

/* Rises with each send and each change of definitions. */
uint64_t stream_set_serial(const StreamSet *set);

/* Visits what a character is owed that holds everything up to `serial`: the newest send of each stream,
 * after a streams_changed message if the definitions changed. Serial 0 means that it has only a snapshot:
 * it gets the current states, and no null. */
void stream_set_visit(const StreamSet *set, const char *character_id, uint64_t serial, StreamVisitor *visit,
                      void *context);

void stream_set_write_list(const StreamSet *set, Buffer *out); /* A snapshot's `streams`, as a JSON array. */
#endif
