#include "wire/cursor.h"

#include "wire/fields.h"

#include <sodium.h>

enum { NUMBER_COUNT = 4, MOST_BYTES = NUMBER_COUNT * 10 };

CursorText cursor_write(Cursor cursor) {
    const uint64_t numbers[NUMBER_COUNT] = {cursor.world_no << 1 | cursor.detail, cursor.feed_id,
                                            cursor.serial, cursor.stream_serial << 1 | cursor.owes_results};
    char room[MOST_BYTES + 1];
    Buffer bytes = {room, 0, sizeof room}; /* It never needs to grow. */
    for (size_t i = 0; i < NUMBER_COUNT; i++)
        wire_varint(&bytes, numbers[i]);
    CursorText text;
    sodium_bin2base64(text.text, sizeof text.text, (unsigned char *)room, bytes.size,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    return text;
}

Cursor cursor_read(const char *text) {
    unsigned char bytes[MOST_BYTES];
    uint64_t numbers[NUMBER_COUNT] = {0};
    size_t size, count = 0;
    if (!text || sodium_base642bin(bytes, sizeof bytes, text, strlen(text), NULL, &size, NULL,
                                   sodium_base64_VARIANT_URLSAFE_NO_PADDING) != 0)
        return (Cursor){0};
    for (size_t at = 0, shift = 0; at < size; at++) {
        if (count == NUMBER_COUNT || shift > 63)
            return (Cursor){0};
        numbers[count] |= (uint64_t)(bytes[at] & 0x7F) << shift;
        shift = bytes[at] & 0x80 ? shift + 7 : 0;
        count += !shift;
    }
    if (count != NUMBER_COUNT)
        return (Cursor){0};
    return (Cursor){numbers[0] >> 1,          numbers[1],    numbers[2], numbers[3] >> 1,
                    (Detail)(numbers[0] & 1), numbers[3] & 1};
}
