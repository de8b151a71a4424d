#include "bus/message.h"

#define AT(field) offsetof(RelayMessage, field)

/* A field's place here is its number, so add only at the end. */
static const size_t NUMBERS[] = {
    AT(kind),     AT(link_no),  AT(ticket),          AT(number),        AT(publication_no),
    AT(serial),   AT(world_no), AT(catalog_version), AT(epoch),         AT(first_revision),
    AT(token_no), AT(hold_no),  AT(request_no),      AT(character_no),  AT(last_sequence),
    AT(idle_ms),  AT(flag),     AT(status),          AT(retry_after_ms)};
static const size_t TEXTS[] = {AT(body), AT(world),  AT(code),        AT(reason),
                               AT(hint), AT(stream), AT(character_id)};

/* A field starts with a tag: 1 and up for the numbers, and -1 and down for the texts. */
enum { END_TAG = 0, BODY_TAG = -1 };

void relay_message_write(Buffer *out, const RelayMessage *message) {
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
        int64_t number = *(const int64_t *)((const char *)message + NUMBERS[i]);
        if (!number)
            continue;
        bytes_add_number(out, (int64_t)i + 1);
        bytes_add_number(out, number);
    }
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++) {
        const char *text = *(const char *const *)((const char *)message + TEXTS[i]);
        int64_t tag = -1 - (int64_t)i;
        size_t size = tag == BODY_TAG ? message->body_size : text ? strlen(text) : 0;
        if (!size)
            continue;
        bytes_add_number(out, tag);
        bytes_add_number(out, (int64_t)size + 1);
        buffer_add(out, text, size);
        buffer_add_byte(out, '\0');
    }
    bytes_add_number(out, END_TAG);
}

static const char **text_field(RelayMessage *message, size_t index) {
    return (const char **)((char *)message + TEXTS[index]);
}

static void read_text(ByteReader *batch, int64_t tag, RelayMessage *message) {
    size_t size = bytes_take_count(batch);
    if (!size || batch->at[size - 1]) {
        bytes_fail(batch);
        return;
    }
    if (tag >= -(int64_t)COUNT_OF(TEXTS))
        *text_field(message, (size_t)(-1 - tag)) = batch->at;
    if (tag == BODY_TAG)
        message->body_size = size - 1;
    batch->at += size;
}

bool relay_message_read(ByteReader *batch, RelayMessage *message) {
    if (!bytes_left(batch))
        return false;
    *message = (RelayMessage){0};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        *text_field(message, i) = "";
    for (int64_t tag; (tag = bytes_take_number(batch)) != END_TAG;) {
        if (tag < 0) {
            read_text(batch, tag, message);
            continue;
        }
        int64_t number = bytes_take_number(batch);
        if (tag <= (int64_t)COUNT_OF(NUMBERS))
            *(int64_t *)((char *)message + NUMBERS[tag - 1]) = number;
    }
    return !batch->failed;
}
