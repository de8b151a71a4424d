/* A batch of messages may be larger than NATS allows, so it goes in parts. A server sends one batch's parts
 * with nothing of its own between them. */
#ifndef WAYSTONE_BUS_PARTS_H
#define WAYSTONE_BUS_PARTS_H
#include "base/buffer.h"
#include "base/table.h"

/* It is the first byte of every part. Raise it for a change that an older server cannot skip. */
enum { BUS_VERSION = 1 };
enum { PART_HEADER_MAX_BYTES = 41, BATCH_MAX_BYTES = 1 << 30 };

typedef struct {
    int64_t sender_id, batch_no;
    const char *bytes;
    size_t size;
} BusBatch;

/* Replaces `part` with as much as fits from that offset on. Returns the next offset. */
size_t part_write(Buffer *part, const BusBatch *batch, size_t offset, size_t most_bytes);

/* The batches that have begun to arrive. A zeroed one has none. */
typedef struct {
    Table by_sender;
    Buffer whole;
} Assembly;

typedef enum { PART_ENDS_BATCH, PART_ENDS_NOTHING, PART_IS_OF_OTHER_VERSION } PartResult;

/* The batch lasts until the next call, and no longer than the part. One that lacks a part never ends. */
PartResult assembly_add(Assembly *assembly, const char *part, size_t size, double now, BusBatch *batch);
void assembly_forget(Assembly *assembly, double added_before);
#endif
