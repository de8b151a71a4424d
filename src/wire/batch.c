#include "wire/batch.h"

#include "base/json.h"
#include "wire/fields.h"

#include <endian.h>
#include <math.h>

enum { HEADER_ROOM = 128, BINARY_BATCH = 255 };
enum { ITEM_JSON, ITEM_TICK, ITEM_RECORDS };

void batch_begin(Batch *batch, bool binary, double server_time) {
    *batch = (Batch){.bytes = batch->bytes, .binary = binary, .server_time = server_time, .tick = -1};
    batch->bytes.size = 0;
    /* The cursor is known last, and written in front. */
    buffer_extend(&batch->bytes, HEADER_ROOM);
}

/* Also for what stands around the message, and for the header, which is first written at the end. */
bool batch_reserve(Batch *batch, size_t size) {
    batch->failed = batch->failed || !buffer_try_reserve(&batch->bytes, size + (size_t)2 * HEADER_ROOM);
    return !batch->failed;
}

void batch_add(Batch *batch, const char *message, size_t size) {
    if (!batch_reserve(batch, size))
        return;
    if (batch->binary) {
        buffer_add_byte(&batch->bytes, ITEM_JSON);
        wire_varint(&batch->bytes, size);
    } else if (batch->count) {
        buffer_add_byte(&batch->bytes, ',');
    }
    buffer_add(&batch->bytes, message, size);
    batch->count++;
}

const char *batch_end(Batch *batch, Cursor cursor, size_t *size) {
    Buffer *bytes = &batch->bytes;
    CursorText text = cursor_write(cursor);
    if (!batch->binary)
        buffer_add_text(bytes, "]}");
    size_t end = bytes->size;
    if (batch->binary) {
        uint64_t time;
        memcpy(&time, &batch->server_time, sizeof time);
        time = htole64(time);
        buffer_add_byte(bytes, BINARY_BATCH);
        wire_varint(bytes, strlen(text.text));
        buffer_add_text(bytes, text.text);
        buffer_add(bytes, &time, sizeof time);
    } else {
        buffer_add_text(bytes, "{\"cursor\":\"");
        buffer_add_text(bytes, text.text);
        buffer_add_text(bytes, "\",\"server_time\":");
        wire_seconds(bytes, batch->server_time);
        buffer_add_text(bytes, ",\"messages\":[");
    }
    size_t header_size = bytes->size - end;
    *size = end - HEADER_ROOM + header_size;
    return memcpy(bytes->data + HEADER_ROOM - header_size, bytes->data + end, header_size);
}

static void write_json_records(Buffer *out, const MapNames *map_names, const RecordSet *set) {
    WIRE_OPEN(out, "movement_records");
    wire_map_id(out, map_names, set->map);
    WIRE_INTEGER(out, "since_revision", set->since_revision);
    WIRE_INTEGER(out, "map_revision", set->revision);
    WIRE_INTEGER(out, "tick", set->tick);
    buffer_add_text(out, ",\"tick_time\":");
    wire_seconds(out, set->tick_time);
    buffer_add_text(out, ",\"records\":[");
    for (size_t i = 0; i < set->count; i++) {
        if (i)
            buffer_add_byte(out, ',');
        wire_record(out, set->changes[i]->record_id, set->changes[i]->record);
    }
    buffer_add_byte(out, ']');
    WIRE_CLOSE(out);
}

static unsigned bits_for(uint32_t largest) {
    return largest ? 32 - (unsigned)__builtin_clz(largest) : 0;
}

static void pack_records(Buffer *out, const RecordSet *set) {
    enum { ID, X, Y, D, FIELD_COUNT };
    Tile least = {INT32_MAX, INT32_MAX};
    for (size_t i = 0; i < set->count; i++) {
        const Record *record = &set->changes[i]->record;
        least = (Tile){record->x < least.x ? record->x : least.x, record->y < least.y ? record->y : least.y};
    }
    uint32_t used[FIELD_COUNT] = {[D] = 0x7F};
    for (size_t i = 0; i < set->count; i++) {
        used[ID] |= set->changes[i]->record_id;
        used[X] |= (uint32_t)(set->changes[i]->record.x - least.x);
        used[Y] |= (uint32_t)(set->changes[i]->record.y - least.y);
    }
    wire_signed_varint(out, least.x);
    wire_signed_varint(out, least.y);
    for (int field = ID; field < D; field++)
        buffer_add_byte(out, bits_for(used[field]));

    uint64_t waiting = 0;
    unsigned waiting_bits = 0;
    for (size_t i = 0; i < set->count; i++) {
        const Record *record = &set->changes[i]->record;
        const uint32_t values[] = {set->changes[i]->record_id, (uint32_t)(record->x - least.x),
                                   (uint32_t)(record->y - least.y), record->d};
        for (int field = ID; field < FIELD_COUNT; field++) {
            waiting |= (uint64_t)values[field] << waiting_bits;
            for (waiting_bits += bits_for(used[field]); waiting_bits >= 8; waiting_bits -= 8, waiting >>= 8)
                buffer_add_byte(out, waiting & 0xFF);
        }
    }
    if (waiting_bits)
        buffer_add_byte(out, waiting & 0xFF);
}

void records_write(Buffer *out, const MapNames *map_names, const RecordSet *set, bool binary) {
    if (!binary) {
        write_json_records(out, map_names, set);
        return;
    }
    buffer_add_byte(out, ITEM_RECORDS);
    wire_varint(out, set->map);
    wire_varint(out, (uint64_t)set->revision);
    wire_varint(out, (uint64_t)(set->revision - set->since_revision));
    wire_varint(out, set->count);
    if (set->count)
        pack_records(out, set);
}

void batch_add_records(Batch *batch, int64_t tick, double tick_time, const char *bytes, size_t size) {
    if (!batch->binary) {
        batch_add(batch, bytes, size);
        return;
    }
    if (!batch_reserve(batch, size))
        return;
    if (batch->tick != tick) {
        buffer_add_byte(&batch->bytes, ITEM_TICK);
        wire_varint(&batch->bytes, (uint64_t)tick);
        wire_signed_varint(&batch->bytes, llround((batch->server_time - tick_time) * 1000));
        batch->tick = tick;
    }
    buffer_add(&batch->bytes, bytes, size);
    batch->count++;
}

size_t batch_write_part(Buffer *out, const char *rest, size_t size) {
    /* Escaping at most doubles JSON, which holds no bare control characters. */
    size_t taken = size < FRAME_MAX_BYTES / 2 - 32 ? size : FRAME_MAX_BYTES / 2 - 32;
    while (taken < size && (rest[taken] & 0xC0) == 0x80)
        taken--;
    json_t *part = json_stringn_nocheck(rest, taken);
    buffer_add_text(out, "{\"part\":");
    buffer_add_json(out, part);
    buffer_add_text(out, taken < size ? ",\"more\":true}" : ",\"more\":false}");
    json_decref(part);
    return taken;
}
