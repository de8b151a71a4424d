/* Allocation that cannot fail: out of memory ends the process, which loses nothing that was sent.
 * Bound a size that comes from input before asking for it. Release with free(). */
#ifndef WAYSTONE_BASE_MEMORY_H
#define WAYSTONE_BASE_MEMORY_H
#include <stddef.h>
#include <stdlib.h>

#define NEVER_NULL __attribute__((returns_nonnull))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, Type, member) ((Type *)((char *)(pointer)-offsetof(Type, member)))
#define NEW(Type) ((Type *)memory_zeroed(1, sizeof(Type)))

NEVER_NULL void *memory_zeroed(size_t count, size_t size);
NEVER_NULL void *memory_resize(void *memory, size_t count, size_t size);
NEVER_NULL void *memory_copy(const void *memory, size_t size); /* Adds a NUL after the copy. */
char *text_copy(const char *text);                             /* NULL gives NULL. */
NEVER_NULL PRINTF_LIKE(1) char *text_format(const char *format, ...);

/* Gives free pages back to the system. Other threads' allocations may wait for it, so call it seldom. */
void memory_trim(void);
#endif
