/* A batch of messages for one client, as JSON or in the binary form of docs/protocol.md. */
#ifndef WAYSTONE_WIRE_BATCH_H
#define WAYSTONE_WIRE_BATCH_H
#include "wire/server_message.h"

enum { FRAME_MAX_BYTES = 60000 };

typedef struct {
    Buffer bytes;
    bool binary;
    bool failed; /* There was no memory for a message. Send none of it. */
    double server_time;
    size_t count;
    int64_t tick; /* That the last binary tick item named. */
} Batch;

void batch_begin(Batch *batch, bool binary, double server_time); /* Reuses the memory of an earlier batch. */
bool batch_reserve(Batch *batch, size_t size);                   /* False once it has failed. */
void batch_add(Batch *batch, const char *message, size_t size);
/* The whole batch, inside the batch's own memory. */
const char *batch_end(Batch *batch, Cursor cursor, size_t *size);

typedef struct {
    uint32_t map;
    int64_t since_revision, revision, tick;
    double tick_time;
    const Change *const *changes;
    size_t count;
} RecordSet;

/* Encodes records once for many batches of the same form. */
void records_write(Buffer *out, const MapNames *map_names, const RecordSet *set, bool binary);
void batch_add_records(Batch *batch, int64_t tick, double tick_time, const char *bytes, size_t size);

/* Appends the next frame of a JSON batch that is too large for one, and returns how many of its bytes that
 * took. */
size_t batch_write_part(Buffer *out, const char *rest, size_t size);
#endif
