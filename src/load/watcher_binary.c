/* Reads the binary batches of docs/protocol.md. */
#include "load/watcher.h"

enum { BINARY_BATCH = 255, D_BITS = 7 };
enum { ITEM_JSON, ITEM_TICK, ITEM_RECORDS };

typedef struct {
    const unsigned char *next, *end;
    bool broken;
} Bytes;

static const unsigned char *take_bytes(Bytes *bytes, uint64_t size) {
    const unsigned char *taken = bytes->next;
    bytes->broken |= size > (uint64_t)(bytes->end - bytes->next);
    bytes->next = bytes->broken ? bytes->end : taken + size;
    return bytes->broken ? NULL : taken;
}

static unsigned take_byte(Bytes *bytes) {
    const unsigned char *byte = take_bytes(bytes, 1);
    return byte ? *byte : 0;
}

static uint64_t take_varint(Bytes *bytes) {
    uint64_t value = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 56; shift += 7) {
        byte = take_byte(bytes);
        value |= (uint64_t)(byte & 0x7F) << shift;
    }
    return value;
}

static uint32_t bits_at(const unsigned char *packed, uint64_t first, unsigned count) {
    uint64_t value = 0;
    for (uint64_t byte = (first + count + 7) / 8; byte > first / 8; byte--)
        value = value << 8 | packed[byte - 1];
    return (uint32_t)(value >> first % 8 & ((UINT64_C(1) << count) - 1));
}

static WatchedMap *map_at(const Watcher *watcher, int64_t index) {
    ARRAY_EACH (map, &watcher->maps)
        if (map->index == index)
            return map;
    return NULL;
}

static void take_records(Watcher *watcher, Bytes *bytes, int64_t tick) {
    WatchedMap *map = map_at(watcher, (int64_t)take_varint(bytes));
    int64_t revision = (int64_t)take_varint(bytes), since_revision = revision - (int64_t)take_varint(bytes);
    uint64_t count = take_varint(bytes);
    bool is_new = watcher_follow(watcher, map, since_revision, revision);
    watcher->player->load->tally.counts[COUNT_MESSAGES]++;
    if (!count)
        return;
    take_varint(bytes); /* The least x and y. */
    take_varint(bytes);
    unsigned id_bits = take_byte(bytes), record_bits = id_bits + D_BITS;
    record_bits += take_byte(bytes);
    record_bits += take_byte(bytes);
    bytes->broken |= id_bits > 32 || count > UINT32_MAX;
    const unsigned char *packed = take_bytes(bytes, (count * record_bits + 7) / 8);
    for (uint64_t i = 0; packed && is_new && i < count; i++)
        watcher_take_record(watcher, tick, bits_at(packed, i * record_bits, id_bits),
                            bits_at(packed, (i + 1) * record_bits - D_BITS, D_BITS));
}

static void take_message(Watcher *watcher, Bytes *bytes) {
    uint64_t size = take_varint(bytes);
    const unsigned char *text = take_bytes(bytes, size);
    json_t *message = text ? json_loadb((const char *)text, size, 0, NULL) : NULL;
    bytes->broken |= !message;
    watcher_take_message(watcher, message);
    json_decref(message);
}

bool watcher_take_binary(Watcher *watcher, const char *frame, size_t size) {
    Bytes bytes = {(const unsigned char *)frame, (const unsigned char *)frame + size, false};
    int64_t tick = 0;
    if (take_byte(&bytes) != BINARY_BATCH)
        return true; /* A stream's packet. */
    take_bytes(&bytes, take_varint(&bytes) + sizeof(double));
    while (!bytes.broken && bytes.next < bytes.end) {
        unsigned tag = take_byte(&bytes);
        if (tag == ITEM_JSON) {
            take_message(watcher, &bytes);
        } else if (tag == ITEM_RECORDS) {
            take_records(watcher, &bytes, tick);
        } else if (tag == ITEM_TICK) {
            tick = (int64_t)take_varint(&bytes);
            take_varint(&bytes);
        } else {
            return false;
        }
    }
    return !bytes.broken;
}
