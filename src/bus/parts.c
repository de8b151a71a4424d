#include "bus/parts.h"

#include "base/array.h"
#include "bus/bytes.h"

typedef struct {
    int64_t sender_id, batch_no;
    Buffer bytes;
    double added_at;
} Unfinished;

size_t part_write(Buffer *part, const BusBatch *batch, size_t offset, size_t most_bytes) {
    part->size = 0;
    buffer_add_byte(part, BUS_VERSION);
    bytes_add_number(part, batch->sender_id);
    bytes_add_number(part, batch->batch_no);
    bytes_add_number(part, (int64_t)batch->size);
    bytes_add_number(part, (int64_t)offset);
    size_t left = batch->size - offset, room = most_bytes - part->size, taken = left < room ? left : room;
    buffer_add(part, batch->bytes + offset, taken);
    return offset + taken;
}

static void drop(Assembly *assembly, Unfinished *unfinished) {
    table_remove(&assembly->by_sender, VALUE_KEY(unfinished->sender_id));
    buffer_free(&unfinished->bytes);
    free(unfinished);
}

/* NULL unless the part is the next one that it lacks. */
static Unfinished *find_place(Assembly *assembly, const BusBatch *batch, size_t offset) {
    Unfinished *unfinished = table_get(&assembly->by_sender, VALUE_KEY(batch->sender_id));
    if (!offset && (!unfinished || unfinished->batch_no < batch->batch_no)) {
        if (unfinished)
            drop(assembly, unfinished);
        unfinished = NEW(Unfinished);
        *unfinished = (Unfinished){.sender_id = batch->sender_id, .batch_no = batch->batch_no};
        table_put(&assembly->by_sender, VALUE_KEY(unfinished->sender_id), unfinished);
    }
    return unfinished && unfinished->batch_no == batch->batch_no && unfinished->bytes.size == offset
               ? unfinished
               : NULL;
}

PartResult assembly_add(Assembly *assembly, const char *part, size_t size, double now, BusBatch *batch) {
    buffer_free(&assembly->whole);
    if (!size || *part != BUS_VERSION)
        return size ? PART_IS_OF_OTHER_VERSION : PART_ENDS_NOTHING;
    ByteReader reader = {part + 1, part + size, false};
    batch->sender_id = bytes_take_number(&reader);
    batch->batch_no = bytes_take_number(&reader);
    batch->size = (size_t)bytes_check(&reader, bytes_take_number(&reader), 0, BATCH_MAX_BYTES);
    size_t offset = (size_t)bytes_check(&reader, bytes_take_number(&reader), 0, (int64_t)batch->size);
    batch->bytes = reader.at;
    if (reader.failed || bytes_left(&reader) > batch->size - offset)
        return PART_ENDS_NOTHING;
    if (bytes_left(&reader) == batch->size)
        return PART_ENDS_BATCH;

    Unfinished *unfinished = find_place(assembly, batch, offset);
    if (!unfinished || !buffer_try_reserve(&unfinished->bytes, bytes_left(&reader)))
        return PART_ENDS_NOTHING;
    buffer_add(&unfinished->bytes, reader.at, bytes_left(&reader));
    unfinished->added_at = now;
    if (unfinished->bytes.size < batch->size)
        return PART_ENDS_NOTHING;
    assembly->whole = unfinished->bytes;
    unfinished->bytes = (Buffer){0};
    drop(assembly, unfinished);
    batch->bytes = assembly->whole.data;
    return PART_ENDS_BATCH;
}

void assembly_forget(Assembly *assembly, double added_before) {
    ARRAY(Unfinished *) aged = {0};
    Unfinished *unfinished;
    for (size_t position = 0; (unfinished = table_next(&assembly->by_sender, &position));)
        if (unfinished->added_at < added_before)
            *ARRAY_ADD(&aged) = unfinished;
    ARRAY_EACH (each, &aged)
        drop(assembly, *each);
    ARRAY_FREE(&aged);
    buffer_free(&assembly->whole);
    if (!assembly->by_sender.count)
        table_free(&assembly->by_sender);
}
