#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void *checked(void *memory) {
    if (!memory) {
        fputs("waystone: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *memory_zeroed(size_t count, size_t size) {
    if (count != 1)
        return checked(calloc(count ? count : 1, size));
    /* glibc's calloc skips the thread's cache, and a compiler would turn malloc and memset back into it. */
    void *memory = checked(malloc(size));
    explicit_bzero(memory, size);
    return memory;
}

void *memory_resize(void *memory, size_t count, size_t size) {
    return checked(reallocarray(memory, count ? count : 1, size));
}

void *memory_copy(const void *memory, size_t size) {
    char *copy = checked(malloc(size + 1));
    if (size)
        memcpy(copy, memory, size);
    copy[size] = '\0';
    return copy;
}

char *text_copy(const char *text) {
    return text ? checked(strdup(text)) : NULL;
}

char *text_format(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

void memory_trim(void) {
    malloc_trim(0);
}
