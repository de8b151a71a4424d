#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

void buffer_grow(Buffer *buffer, size_t extra) {
    size_t needed = buffer->size + extra + 1;
    buffer->capacity = buffer->capacity < 64 ? 128 : buffer->capacity * 2;
    if (buffer->capacity < needed)
        buffer->capacity = needed;
    buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

bool buffer_try_reserve(Buffer *buffer, size_t extra) {
    if (buffer->data && buffer->capacity - buffer->size > extra)
        return true;
    size_t needed = buffer->size + extra + 1;
    size_t capacity = buffer->capacity * 2 > needed ? buffer->capacity * 2 : needed;
    char *data = realloc(buffer->data, capacity);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){0};
}

void buffer_add_integer(Buffer *buffer, int64_t value) {
    char digits[20];
    size_t first = sizeof digits;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    do
        digits[--first] = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        digits[--first] = '-';
    buffer_add(buffer, digits + first, sizeof digits - first);
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(buffer_extend(buffer, size), size + 1, format, arguments);
    va_end(arguments);
}

char *buffer_text(Buffer *buffer) {
    *buffer_extend(buffer, 0) = '\0';
    return buffer->data;
}

char *buffer_take(Buffer *buffer) {
    char *text = buffer_text(buffer);
    *buffer = (Buffer){0};
    return text;
}
