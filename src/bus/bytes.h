/* The numbers and texts that messages between servers are made of. */
#ifndef WAYSTONE_BUS_BYTES_H
#define WAYSTONE_BUS_BYTES_H
#include "base/buffer.h"

enum { NUMBER_MAX_BYTES = 10 };

/* Seven bits to a byte, the lowest first, with the sign in the lowest bit. Returns where it ends. */
static inline char *number_put(char *at, int64_t number) {
    uint64_t bits = (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0);
    for (; bits >= 0x80; bits >>= 7)
        *at++ = (char)(bits | 0x80);
    *at++ = (char)bits;
    return at;
}

static inline void bytes_add_number(Buffer *out, int64_t number) {
    char *end = number_put(buffer_extend(out, NUMBER_MAX_BYTES), number);
    out->size = (size_t)(end - out->data);
}

/* After its first failure, it gives only zeros and empty texts. */
typedef struct {
    const char *at, *end;
    bool failed;
} ByteReader;

static inline size_t bytes_left(const ByteReader *reader) {
    return (size_t)(reader->end - reader->at);
}

static inline int64_t bytes_fail(ByteReader *reader) {
    reader->failed = true;
    reader->at = reader->end;
    return 0;
}

static inline int64_t bytes_take_number(ByteReader *reader) {
    uint64_t bits = 0;
    for (unsigned shift = 0; shift < 64 && bytes_left(reader); shift += 7) {
        unsigned char byte = (unsigned char)*reader->at++;
        bits |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return (int64_t)(bits >> 1 ^ (bits & 1 ? UINT64_MAX : 0));
    }
    return bytes_fail(reader);
}

/* The range must hold 0. */
static inline int64_t bytes_check(ByteReader *reader, int64_t number, int64_t least, int64_t most) {
    return number >= least && number <= most ? number : bytes_fail(reader);
}

/* Of things that each take a byte or more. */
static inline size_t bytes_take_count(ByteReader *reader) {
    int64_t count = bytes_take_number(reader);
    return (size_t)bytes_check(reader, count, 0, (int64_t)bytes_left(reader));
}

/* As buffer_keep_text wrote it. It is borrowed. */
static inline const char *bytes_take_text(ByteReader *reader) {
    const char *text = reader->at, *end = bytes_left(reader) ? memchr(text, '\0', bytes_left(reader)) : NULL;
    if (!end) {
        bytes_fail(reader);
        return "";
    }
    reader->at = end + 1;
    return text;
}
#endif
