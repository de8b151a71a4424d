#include "wire/fields.h"

#include <math.h>

void wire_seconds(Buffer *out, double seconds) {
    int64_t milliseconds = llround(seconds * 1000);
    buffer_add_integer(out, milliseconds / 1000);
    /* The leading 1 keeps the zeros, and becomes the point. */
    buffer_add_integer(out, 1000 + milliseconds % 1000);
    out->data[out->size - 4] = '.';
}

void wire_varint(Buffer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        buffer_add_byte(out, (value & 0x7F) | 0x80);
    buffer_add_byte(out, (unsigned)value);
}

void wire_signed_varint(Buffer *out, int64_t value) {
    wire_varint(out, value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1);
}
