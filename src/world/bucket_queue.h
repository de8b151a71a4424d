/* A priority queue of small whole keys for A* and Dijkstra's search. Among equal keys the newest comes first.
 * The keys held at once must differ by less than BUCKET_COUNT. A zeroed queue is ready to be cleared. */
#ifndef WAYSTONE_WORLD_BUCKET_QUEUE_H
#define WAYSTONE_WORLD_BUCKET_QUEUE_H
#include "base/array.h"

#include <stdint.h>

enum { BUCKET_COUNT = 1 << 16 };

/* Entries stay until the queue is cleared, so their parents form a search's trail. Entry 0 is none. */
typedef struct {
    uint32_t node, cost, parent;
    uint32_t next_in_bucket;
} QueueEntry;

typedef struct {
    uint32_t *buckets; /* A ring. */
    ARRAY(QueueEntry) entries;
    uint32_t lowest_key, highest_key; /* No key lies outside these; it is empty when they have crossed. */
} BucketQueue;

static inline void bucket_queue_clear(BucketQueue *queue) {
    if (!queue->buckets)
        queue->buckets = memory_zeroed(BUCKET_COUNT, sizeof(uint32_t));
    for (uint32_t key = queue->lowest_key; key <= queue->highest_key; key++)
        queue->buckets[key % BUCKET_COUNT] = 0;
    queue->lowest_key = UINT32_MAX;
    queue->highest_key = 0;
    queue->entries.count = 0;
    *ARRAY_ADD(&queue->entries) = (QueueEntry){0};
}

static inline void bucket_queue_free(BucketQueue *queue) {
    free(queue->buckets);
    ARRAY_FREE(&queue->entries);
}

static inline void bucket_queue_add(BucketQueue *queue, uint32_t key, QueueEntry entry) {
    entry.next_in_bucket = queue->buckets[key % BUCKET_COUNT];
    queue->buckets[key % BUCKET_COUNT] = (uint32_t)queue->entries.count;
    *ARRAY_ADD(&queue->entries) = entry;
    queue->lowest_key = key < queue->lowest_key ? key : queue->lowest_key;
    queue->highest_key = key > queue->highest_key ? key : queue->highest_key;
}

/* The index of an entry with the lowest key, which lowest_key then holds; or 0. */
static inline uint32_t bucket_queue_take(BucketQueue *queue) {
    for (; queue->lowest_key <= queue->highest_key; queue->lowest_key++) {
        uint32_t *bucket = &queue->buckets[queue->lowest_key % BUCKET_COUNT], index = *bucket;
        if (index) {
            *bucket = queue->entries.items[index].next_in_bucket;
            return index;
        }
    }
    return 0;
}
#endif
