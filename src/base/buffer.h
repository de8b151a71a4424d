/* Growing bytes. A zeroed Buffer is empty. */
#ifndef WAYSTONE_BASE_BUFFER_H
#define WAYSTONE_BASE_BUFFER_H
#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    char *data;
    size_t size, capacity;
} Buffer;

void buffer_grow(Buffer *buffer, size_t extra);
/* For what may be large and can be refused. After true, adding that much needs no more memory. */
bool buffer_try_reserve(Buffer *buffer, size_t extra);
void buffer_free(Buffer *buffer); /* Leaves it empty and usable. */

/* Makes the buffer longer and returns the new bytes, which are not initialised. */
static inline char *buffer_extend(Buffer *buffer, size_t size) {
    if (!buffer->data || buffer->capacity - buffer->size <= size)
        buffer_grow(buffer, size);
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

static inline void buffer_add(Buffer *buffer, const void *bytes, size_t size) {
    if (size)
        memcpy(buffer_extend(buffer, size), bytes, size);
}

static inline void buffer_add_text(Buffer *buffer, const char *text) {
    buffer_add(buffer, text, strlen(text));
}

/* Adds the text with its NUL, and returns where it starts. */
static inline size_t buffer_keep_text(Buffer *buffer, const char *text) {
    size_t at = buffer->size;
    buffer_add(buffer, text, strlen(text) + 1);
    return at;
}

static inline void buffer_add_byte(Buffer *buffer, unsigned byte) {
    *buffer_extend(buffer, 1) = (char)byte;
}

void buffer_add_integer(Buffer *buffer, int64_t value); /* In decimal. */
PRINTF_LIKE(2) void buffer_format(Buffer *buffer, const char *format, ...);
NEVER_NULL char *buffer_text(Buffer *buffer); /* The content with a NUL after it, until the next change. */
NEVER_NULL char *buffer_take(Buffer *buffer); /* The same, for the caller to free; leaves the buffer empty. */
#endif
